"""Bots at a git revision, from real repositories."""

import json
import os
import shutil
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from grabuge_arena import Arena, League, Results
from grabuge_arena.config.arguments import read_bots
from grabuge_arena.entrants.revisions import copied_again
from grabuge_protocol import GrabugeError
from tests.league_folder import FOR_EVER, GRABUGE, PLAIN, PYTHON
from tests.repositories import commit, git
from tests.tools import needs

pytestmark = needs("git")


def files_of(folder):
    return {
        str(path.relative_to(folder)): (path.stat().st_mtime_ns, path.read_bytes())
        for path in folder.rglob("*")
        if path.is_file()
    }


def at(argument, league=None):
    [bot] = read_bots([argument], league)
    return bot


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def mine(league, cache, monkeypatch):
    """A committed bot's folder, in a repository that is the current folder."""
    monkeypatch.chdir(league.path)
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    folder = league.path / "mine"
    folder.mkdir()
    shutil.copy(PLAIN, folder / "bot.py")
    keys = {"command": [*PYTHON, "built.py"], "build": "cp bot.py built.py"}
    (folder / "bot.yaml").write_text(json.dumps(keys))
    (league.path / ".gitignore").write_text("built.py\n*.results\n")
    git("init", "-b", "main")
    commit()
    return folder


def play(league):
    with Arena(League.load(league.file)) as arena:
        return len(list(arena.play()))


def test_the_last_commit_plays_and_the_repository_is_neither_touched_nor_obeyed(league, mine):
    trap = f"touch {league.path.parent / 'ran'}"
    (league.path / ".gitattributes").write_text("* filter=trap diff=trap\n")
    commit()
    (mine / "bot.py").write_text("raise SystemExit('not committed')")
    for key in "core.fsmonitor", "filter.trap.smudge", "filter.trap.clean", "diff.trap.textconv":
        git("config", key, trap)
    for hook in "post-checkout", "reference-transaction", "post-index-change":
        (league.path / ".git/hooks" / hook).write_text(f"#!/bin/sh\n{trap}\n")
        (league.path / ".git/hooks" / hook).chmod(0o755)
    before = files_of(league.path)
    words = ["game", "mine@HEAD", "mine@main", "--magazine", 2, "--time", FOR_EVER, "--json"]
    outcome = league.finish(league.start(GRABUGE, *words))
    assert json.loads(outcome.stdout)["seats"] == ["mine@HEAD", "mine@main"]
    assert outcome.returncode == 0
    assert files_of(league.path) == before
    assert not (league.path.parent / "ran").exists()


def test_a_branch_makes_a_new_version_only_when_the_folders_files_differ(league, mine, cache):
    league.write([{"cwd": "mine"}, {"name": "old", "cwd": "mine", "revision": "main"}], deals=1)
    assert "built.py, at revision main (commit " in league.arena("plan").stdout
    assert not cache.exists()
    assert play(league) == 2
    (mine / "README.md").write_text("No part of the bot.")
    commit()
    assert play(league) == 0
    league.edit("mine/bot.py")
    assert play(league) == 2
    commit()
    assert '"old" has changed (file bot.py)' in league.arena("plan").stderr
    assert play(league) == 2
    shutil.rmtree(cache)
    assert play(league) == 0
    shutil.rmtree(cache)
    shutil.rmtree(".git")
    assert len(Results.open(league.file).games()) == 2
    assert not cache.exists()


def test_a_leagues_keys_lie_over_those_of_the_revisions_own_file(league, mine):
    (mine / "bot.yaml").write_text("command: ./old\noptions: {A: 1, B: 2}")
    commit()
    shutil.rmtree(mine)
    keys = {"cwd": "mine", "revision": "HEAD"}
    listed = [{**keys, "options": {"B": 3}}, {**keys, "name": "own", "command": "./x"}]
    bots = read_bots(["mine@HEAD", "own"], League.from_dict({"bots": listed}))
    expected = [(("./old",), {"A": "1", "B": "3"}), (("./x",), {})]
    assert [(bot.command, bot.options) for bot in bots] == expected


def test_a_bad_revision_is_a_broken_bot_and_an_entry_may_have_none(league, mine):
    (mine / "bot.yaml").write_text("command: ./bot\nrevision: main")
    old = {"name": "old", "cwd": "mine", "revision": "v9"}
    league.write([league.bot("a"), league.bot("b"), old], bots_from="mine/bot.yaml", broken="skip")
    with Arena(League.load(league.file)) as arena:
        assert 'revision "v9": no commit, branch or tag' in arena.skipped["old"]
        assert 'only a bot of the league file may have a "revision"' in arena.skipped["mine"]


@pytest.mark.parametrize("revision", ["", "v9", "--output=x", "HEAD:mine", "main..main", "^HEAD"])
def test_what_names_no_commit_is_refused(mine, revision):
    with pytest.raises(GrabugeError, match="no commit, branch or tag"):
        at(f"mine@{revision}")


def test_a_folder_that_the_revision_lacks_is_refused(mine, tmp_path, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path))
    for folder, message in ("new", 'no file in "new"'), (tmp_path / "x", "not a git repository"):
        shutil.copytree(mine, folder)
        with pytest.raises(GrabugeError, match=message):
            at(f"{folder}@HEAD")


def test_the_bots_folder_may_be_the_root_and_either_part_may_hold_an_at_sign(mine, monkeypatch):
    folder = shutil.copytree(mine, "me@home")
    git("init", cwd=folder)
    commit(folder)
    monkeypatch.setenv("GIT_DIR", os.path.abspath(".git"))  # as in a hook
    assert sorted(os.listdir(at("me@home@HEAD@{0}").cwd)) == ["bot.py", "bot.yaml"]


@pytest.mark.parametrize(("file", "build"), [("bot.py", None), ("built.py", "cp bot.py built.py")])
def test_an_absolute_path_to_a_working_file_is_refused(mine, file, build):
    keys = {"command": ["python3", str(mine / file)], "build": build}
    (mine / "bot.yaml").write_text(json.dumps(keys))
    commit()
    with pytest.raises(GrabugeError, match="is in the work tree, and not in the revision"):
        at("mine@HEAD")


def test_links_submodules_and_odd_names(league, mine, caplog):
    (league.path / "shared").mkdir()
    (league.path / "shared" / "lib.py").write_text("shared")
    odd = os.fsdecode(b'-a "b"\n\t*\xc3\xa9')
    (mine / odd).write_text("odd")
    (mine / odd).chmod(0o755)
    (mine / "big").write_text("version https://git-lfs.github.com/spec/v1\n")
    for name, target in {"near": "bot.py", "lib": "../shared", "far": "/tmp", "up": ".."}.items():
        (mine / name).symlink_to(target)
    for name in "sub", "gone":
        git("init", mine / name)
        (mine / name / "part.py").write_text(name)
        commit(mine / name)
    commit()
    shutil.rmtree(mine / "gone")
    for edited in league.path / "shared" / "lib.py", mine / "sub" / "part.py":
        edited.write_text("edited")
    copy = at("mine@HEAD").cwd
    texts = [(copy / name).read_text() for name in (odd, "lib/lib.py", "sub/part.py")]
    assert texts == ["odd", "shared", "sub"]
    assert os.access(copy / odd, os.X_OK)
    assert {x.name: os.readlink(x) for x in copy.iterdir() if x.is_symlink()} == {"near": "bot.py"}
    assert all(f"goes without {name}:" in caplog.text for name in ("far", "up", "gone", "big"))


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["040000 tree {tree}\t.."], "unsafe path"),
        (["040000 tree {tree}\t.GIT"], "unsafe path"),
        (["120000 blob {link}\tx", "040000 tree {tree}\tx"], "two of its files"),
    ],
)
def test_a_tree_that_git_would_never_write_is_refused(mine, cache, lines, message):
    ids = {"tree": git("rev-parse", "HEAD:mine")}
    ids["link"] = git("hash-object", "-w", "--stdin", text="y")
    inner = git("mktree", text="\n".join(lines).format(**ids) + "\n")
    root = git("mktree", text=f"040000 tree {inner}\tmine\n")
    with pytest.raises(GrabugeError, match=message):
        at(f"mine@{git('commit-tree', '-m', 'Odd', root)}")
    assert all(x.parent.name in ("x", "mine") for x in cache.rglob("bot.py"))


def test_the_copy_lacks_the_league_file_which_may_hold_the_seed(league, mine):
    bots = ["book", {"name": "old", "revision": "HEAD"}]
    (mine / "class.yaml").write_text(json.dumps({"seed": 1, "bots": bots}))
    commit()
    assert "class.yaml" not in os.listdir(at("old", League.load("mine/class.yaml")).cwd)


def test_in_a_sandboxed_league_the_copy_lacks_the_other_bots_folders(league, mine):
    (league.path / "bot.yaml").write_text("command: ./bot\ncwd: src")
    shutil.copytree(mine, "src")
    commit()
    bots = [{"cwd": "."}, {"cwd": "mine"}, {"name": "old", "revision": "HEAD"}]
    bot = at("old", League.from_dict({"sandbox": True, "bots": bots}))
    assert sorted(os.listdir(bot.cwd.parent)) == [".gitignore", "bot.yaml", "src"]


def test_the_cache_keeps_outputs_mends_edits_and_is_not_shared_between_runs(mine, cache):
    copy = at("mine@HEAD").cwd
    (copy / "built.py").write_text("kept")
    assert (at("mine@HEAD").cwd / "built.py").read_text() == "kept"
    (copy / "bot.py").write_text("edited")
    assert (at("mine@HEAD").cwd / "bot.py").read_text() == PLAIN.read_text()
    code = "from grabuge_arena.config.arguments import *; print(read_bots(['mine@HEAD'])[0].cwd)"
    other = subprocess.check_output([sys.executable, "-c", code], text=True).strip()
    assert other != str(copy)
    assert "bot.py" in os.listdir(other)
    for slot in (cache / "grabuge" / "revisions").iterdir():
        os.utime(slot, (0, time.time() - 31 * 86_400))
    (mine / "more.py").touch()
    commit()
    at("mine@HEAD")
    assert (copy.exists(), os.path.exists(other)) == (True, False)


def test_another_machine_copies_the_same_commit_from_its_own_clone(league, mine, tmp_path):
    bot = at("mine@HEAD")
    league.edit("mine/bot.py")
    commit()
    git("clone", league.path, tmp_path / "clone")
    there = [copied_again(bot, tmp_path / "clone" / "mine", tmp_path / "run") for _ in range(2)]
    assert there[0].cwd == there[1].cwd == tmp_path / "run" / "league" / "mine"
    assert (there[0].cwd / "bot.py").read_text() == PLAIN.read_text()
    unknown = replace(bot, revision=replace(bot.revision, commit="1" * 40))
    with pytest.raises(GrabugeError, match="lacks commit 1111"):
        copied_again(unknown, tmp_path / "clone" / "mine", tmp_path / "other")
