"""Bots at a git revision, from real repositories."""

import json
import os
import shutil
import sys
from hashlib import sha256
from pathlib import Path

import pytest

from grabuge_arena import Arena, League, Results, sprt
from grabuge_arena.entrants.arguments import league_of_bots
from grabuge_arena.entrants.cache import cached_copies, described
from grabuge_arena.entrants.stored import export_files
from grabuge_protocol import GrabugeError
from tests.arena.entrants.projects import files_of, write
from tests.league_folder import FOR_EVER, GRABUGE, PLAIN, PYTHON
from tests.repositories import commit, git
from tests.tools import needs

pytestmark = needs("git")


def at(argument, league=None):
    """A folder with the files of this BOT."""
    [bot], copies = described(league_of_bots("test", [argument], league)).bots, cached_copies()
    target = Path.cwd().with_name("copy")
    shutil.rmtree(target, ignore_errors=True)
    return export_files(copies.load(bot.stored.snapshot), copies, target)


@pytest.fixture
def mine(league, monkeypatch):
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


def test_a_branch_makes_a_new_version_only_when_the_folders_files_differ(league, mine):
    league.write([{"cwd": "mine"}, {"name": "old", "cwd": "mine", "revision": "main"}], deals=1)
    assert "built.py, at revision main (commit " in league.arena("plan").stdout
    assert not league.results.exists()
    assert play(league) == 2
    (league.path / "README.md").write_text("No part of the bot.")
    commit()
    assert play(league) == 0
    league.edit("mine/bot.py")
    assert play(league) == 2
    commit()
    assert '"old" has changed (file bot.py)' in league.arena("plan").stderr
    assert play(league) == 2
    shutil.rmtree(".git")
    assert len(Results.open(league.file).games()) == 2


def test_a_leagues_keys_lie_over_those_of_the_revisions_own_file(league, mine):
    (mine / "bot.yaml").write_text("command: ./old\noptions: {A: 1, B: 2}")
    commit()
    shutil.rmtree(mine)
    keys = {"cwd": "mine", "revision": "HEAD"}
    listed = [{**keys, "options": {"B": 3}}, {**keys, "name": "own", "command": "./x"}]
    bots = described(League.from_dict({"bots": listed})).bots
    expected = [(("./old",), {"A": "1", "B": "3"}), (("./x",), {})]
    assert [(bot.command, bot.options) for bot in bots] == expected


def test_a_bad_revision_is_a_broken_bot_and_an_entry_may_have_none(league, mine):
    (mine / "bot.yaml").write_text("command: ./bot\nrevision: main")
    old = {"name": "old", "cwd": "mine", "revision": "v9"}
    league.write([league.bot("a"), league.bot("b"), old], bots_from="mine/bot.yaml", broken="skip")
    (mine / "bot.py").unlink()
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
    assert sorted(os.listdir(at("me@home@HEAD@{0}"))) == ["bot.py", "bot.yaml"]


def test_a_test_of_an_edit_that_changes_no_move_says_so(league, mine, caplog):
    test = {"players": 2, "magazine": 2, "turn_limit": 8, "max_deals": 2, "concurrency": 1}
    league.edit("mine/bot.py")
    sprt("mine", "mine@HEAD", **test)
    assert caplog.text.count("both sides made the same moves in every game") == 1
    (mine / "bot.py").write_text(PLAIN.read_text().replace('"last" in', '"last" not in'))
    sprt("mine", "mine@HEAD", **test)
    assert caplog.text.count("both sides made the same moves in every game") == 1


def test_a_name_that_is_both_a_tag_and_a_branch_is_refused(mine):
    git("tag", "v1")
    git("branch", "v1")
    with pytest.raises(GrabugeError, match="both a tag and a branch: write refs/tags/v1 or"):
        at("mine@v1~0")
    assert (at("mine@refs/tags/v1") / "bot.py").exists()


@pytest.mark.parametrize(
    "way", ["command", "output", "env", "shell", "source", "link", "npm", "pip"]
)
def test_a_way_to_todays_code_is_refused_and_named(league, mine, monkeypatch, way):
    write(league.path, {"lib/names.py": ""})
    path, keys = league.path / "lib", {"command": [sys.executable, "bot.py"]}
    if way in ("command", "output"):
        path = mine / ("bot.py" if way == "command" else "made")
        keys = {"command": ["python3", str(path)], "build": "true"}
    elif way == "env":
        keys["env"] = {"PYTHONPATH": str(path)}
    elif way == "shell":
        monkeypatch.setenv("PYTHONPATH", str(path))
    elif way == "source":
        write(mine, {"more.py": f"sys.path.append('{path}')"})
    elif way == "link":
        (mine / "lib").symlink_to(path)
    elif way == "npm":
        write(mine, {".gitignore": "node_modules", "node_modules/x": ""})
        (mine / "node_modules/lib").symlink_to("../../lib")
    else:
        origin = json.dumps({"url": path.as_uri(), "dir_info": {"editable": True}})
        record = ".venv/lib/python3.11/site-packages/lib-1.dist-info/direct_url.json"
        write(mine, {".gitignore": ".venv", ".venv/pyvenv.cfg": "", record: origin})
    (mine / "bot.yaml").write_text(json.dumps(keys))
    commit()
    with pytest.raises(GrabugeError, match=f'"{path}" is in the work tree'):
        at("mine@HEAD")


def test_links_submodules_line_ends_includes_and_odd_names_are_the_commits(league, mine, tmp_path):
    odd = os.fsdecode(b'-a "b"\n\t*\xc3\xa9')
    shared = {"library/lib.py": "shared", "common/names.py": "common", "mine/sub/part.py": "sub"}
    write(league.path, {**shared, ".gitattributes": "*.dos text eol=crlf", "mine/a.dos": "a\n"})
    write(mine, {odd: "#!odd", "bot.yaml": "command: ./bot\ninclude: ../common", "gone/x": ""})
    write(tmp_path, {"far.bin": "far"})
    links = {"near": "bot.py", "lib": "../library", "far": "../../far.bin", "up": ".."}
    for name, target in links.items():
        (mine / name).symlink_to(target)
    for name in "sub", "gone":
        git("init", mine / name)
        commit(mine / name)
    commit()
    shutil.rmtree(mine / "gone")
    write(league.path, dict.fromkeys(shared, "edited"))
    copy = at("mine@HEAD")
    names = odd, "lib/lib.py", "../common/names.py", "sub/part.py", "far", "a.dos"
    texts = [b"#!odd", b"shared", b"common", b"sub", b"far", b"a\r\n"]
    assert [(copy / name).read_bytes() for name in names] == texts
    assert os.access(copy / odd, os.X_OK) and os.listdir(copy / "gone") == []
    assert {x.name: os.readlink(x) for x in copy.iterdir() if x.is_symlink()} == {"near": "bot.py"}


def test_a_file_in_lfs_is_its_content_or_else_a_refusal(league, mine):
    digest = sha256(b"weights").hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 7\n"
    write(mine, {"net.bin": pointer})
    commit()
    write(mine, {"net.bin": "today's weights"})
    with pytest.raises(GrabugeError, match=r'LFS lacks that commit\'s "mine/net\.bin"'):
        at("mine@HEAD")
    write(league.path, {f".git/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}": "weights"})
    assert (at("mine@HEAD") / "net.bin").read_text() == "weights"


def test_ignored_data_comes_from_the_work_tree_and_ignored_code_never(league, mine, caplog):
    caplog.set_level("INFO")
    write(mine, {".gitignore": "*.bin\nlocal*\nnets\n.venv"})
    commit()
    files = [
        "net.bin",
        "nets/a",
        "local.py",
        "local/x.py",
        "local/x.txt",
        ".venv/pyvenv.cfg",
        "new",
    ]
    write(mine, dict.fromkeys(files, "today's"))
    copy = at("mine@HEAD")
    assert sorted(files_of(copy)) == ["bot.py", "bot.yaml", "local/x.txt", "net.bin", "nets/a"]
    assert os.readlink(copy / ".venv") == str(mine / ".venv")
    assert "has local/x.txt, net.bin and nets from the work tree" in caplog.text


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["040000 tree {tree}\t.."], "invalid path"),
        (["040000 tree {tree}\t.GIT"], "invalid path"),
    ],
)
def test_a_tree_that_git_would_never_write_is_refused(mine, lines, message):
    ids = {"tree": git("rev-parse", "HEAD:mine")}
    inner = git("mktree", text="\n".join(lines).format(**ids) + "\n")
    root = git("mktree", text=f"040000 tree {inner}\tmine\n")
    with pytest.raises(GrabugeError, match=message):
        at(f"mine@{git('commit-tree', '-m', 'Odd', root)}")


def test_the_copy_lacks_the_league_file_which_may_hold_the_seed(league, mine):
    bots = ["book", {"name": "old", "revision": "HEAD"}]
    (mine / "class.yaml").write_text(json.dumps({"seed": 1, "bots": bots}))
    commit()
    assert "class.yaml" not in os.listdir(at("old", League.load("mine/class.yaml")))


def test_the_copy_lacks_the_other_bots_folders(league, mine):
    (league.path / "bot.yaml").write_text("command: ./bot\ncwd: src")
    shutil.copytree(mine, "src")
    commit()
    bots = [{"cwd": "."}, {"cwd": "mine"}, {"name": "old", "revision": "HEAD"}]
    assert sorted(os.listdir(at("old", League.from_dict({"bots": bots})).parent)) == [
        "bot.yaml",
        "src",
    ]
