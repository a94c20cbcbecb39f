"""Edits that make a new version, and other changes to a folder that must not."""

import os
import shutil
import sys

import pytest

from grabuge_arena import Arena
from grabuge_arena.config import kinds
from grabuge_arena.entrants import folder
from grabuge_protocol import GrabugeError
from tests.arena.entrants.projects import PROJECTS, files_of, python_bot, write
from tests.league_folder import PYTHON
from tests.tools import needs

NO_EDITS = [
    *(".git/index", ".gitignore", ".idea/workspace.xml", ".mypy_cache/x.json", ".DS_Store"),
    *("notes~", "#notes#", ".notes.swp", "notes.bak", "notes.orig", "logs/debug.log"),
    *("__pycache__/x.pyc", "node_modules/x/index.js", "target/CACHEDIR.TAG", "target/debug/x.txt"),
    *("env/pyvenv.cfg", "env/lib/x.py", "kept/results.sqlite", "kept/lock", "league.yaml"),
]


@pytest.mark.parametrize(
    "project",
    [pytest.param(x, id=name, marks=needs(*x.programs)) for name, x in PROJECTS.items()],
)
def test_a_folder_of_its_own_is_its_sources_and_data(mine, project):
    home = mine.folder / "mine"
    sources = {**project.sources, "data/weights.bin": "1", ".env": "A=1\n", "prompt.md": "Win."}
    write(home, sources)
    mine.set(cwd="mine", **project.keys)
    before = files_of(home)
    assert mine.run() == 1
    assert files_of(home) == before

    write(home, {**dict.fromkeys(NO_EDITS, "x"), **sources})
    assert mine.foretold() == ""
    for name, text in sources.items():
        write(home, {name: f"{text}\n"})
        assert f"has changed (file {name})" in mine.foretold()
        (home / name).unlink()
        assert f"file {name}" in mine.foretold()
        write(home, {name: text})
    write(home, {"data/more.bin": ""})
    assert "has changed (file data/more.bin)" in mine.foretold()


def test_an_edit_that_keeps_a_files_size_and_date_is_one_and_a_touch_is_none(mine):
    net = mine.folder / "mine/net.bin"
    write(mine.folder, {"mine/net.bin": "1"})
    mine.set(cwd="mine", command=python_bot(net.parent))
    mine.run()
    os.utime(net, (1000, 1000))
    assert mine.run() == 1
    net.write_text("2")
    os.utime(net, (1000, 1000))
    assert (mine.run(), (mine.copy / "net.bin").read_text()) == (2, "2")
    net.write_text("1")
    assert (mine.run(), (mine.copy / "net.bin").read_text()) == (1, "1")


def test_an_environment_is_linked_and_never_read(mine, monkeypatch):
    home = mine.folder / "mine"
    write(home, dict.fromkeys(["env/pyvenv.cfg", "env/lib/a.py", "node_modules/a/b.js"], ""))
    mine.set(cwd="mine", command=python_bot(home))
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(str(path)) or scandir(path))
    mine.run()
    read = {
        os.path.relpath(x, home) for x in listed if x.startswith(str(home)) and os.path.exists(x)
    }
    assert read == {".", "env", "node_modules"}
    assert [os.readlink(mine.copy / x) for x in sorted(read - {"."})] == [
        str(home / "env"),
        str(home / "node_modules"),
    ]


@pytest.mark.parametrize(
    "keys",
    [
        {"env": {"NET": "../net.bin"}},
        {"options": {"Net": "../net.bin"}},
        {"command": [*PYTHON, "bot.py", "--net=../net.bin"]},
        {"command": ["sh", "-c", f"exec {sys.executable} -S bot.py ../net.bin"]},
        {"command": [*PYTHON, "bot.py", "lib:../net.bin"]},
        {"build": "cat ../net.bin"},
        {"watch": ["../*.bin"]},
        {"include": "../net.bin"},
    ],
)
def test_a_file_that_a_key_names_is_copied_to_the_same_place(mine, keys):
    write(mine.folder, {"net.bin": "1", "other.txt": ""})
    lines = "open('../net.bin')", "print('option name Net type string default none')"
    mine.set(**{"command": python_bot(mine.folder / "mine", *lines), "cwd": "mine", **keys})
    mine.run()
    write(mine.folder, {"net.bin": "2"})
    assert mine.run() == 2
    assert "has changed (file ../net.bin)" in mine.said
    assert sorted(os.listdir(mine.copy.parent)) == ["mine", "net.bin"]


def test_what_no_key_names_is_missing_until_it_is_included(mine):
    write(mine.folder, {"common/names.py": ""})
    imports = "import sys; sys.path.append('../common'); import names"
    keys = {"cwd": "mine", "command": python_bot(mine.folder / "mine", imports)}
    mine.set(**keys)
    with pytest.raises(GrabugeError, match=r'(?s)"include".*No module named .names'):
        mine.run()
    mine.set(**keys, include=["../comon"])
    with pytest.raises(GrabugeError, match=r'include: there is no "\.\./comon"'):
        mine.run()
    mine.set(**keys, include=["../common"])
    assert mine.run() == 1
    write(mine.folder, {"common/names.py": "# edited"})
    assert mine.run() == 2


def test_links_are_followed_out_of_the_folder_and_kept_within_it(mine):
    home = mine.folder / "mine"
    write(mine.folder, {"nets/1": "one", "mine/src/word.py": ""})
    command = python_bot(home, "import word", name="src/main.py")
    links = {
        "net": "../nets/1",
        "bot.py": "src/main.py",
        "loop": "loop",
        "up": "..",
        "dead": "/x/y",
    }
    for name, target in links.items():
        (home / name).symlink_to(target)
    (mine.folder / "nets/again").symlink_to(".")
    (home / "nets").symlink_to("../nets")
    mine.set(cwd="mine", command=[*command[:-1], "bot.py"])
    mine.run()
    write(mine.folder, {"nets/1": "two"})
    assert (mine.copy / "net").read_text() == "one"
    assert (mine.run(), (mine.copy / "net").read_text()) == (2, "two")
    assert sorted(os.listdir(mine.copy)) == ["bot.py", "loop", "net", "nets", "src"]


def test_watch_narrows_what_counts_and_a_version_plays_what_it_stored(mine):
    home = mine.folder / "mine"
    write(home, {"notes.txt": "old", "net.bin": "1"})
    keys = {"cwd": "mine", "command": python_bot(home)}
    mine.set(**keys)
    mine.run()
    mine.set(**keys, watch=["*.bin"])
    assert mine.run() == 1
    write(home, {"notes.txt": "new"})
    assert (mine.run(), (mine.copy / "notes.txt").read_text()) == (1, "old")
    assert 'without the changes to notes.txt, which its "watch" leaves out' in mine.said
    python_bot(home, "# What its command names always counts.")
    assert (mine.run(), (mine.copy / "notes.txt").read_text()) == (2, "new")
    mine.set(**keys, watch=["*.bin", "*.pyy"])
    write(home, {"notes.txt": "newer"})
    assert mine.run() == 3
    assert 'watch "*.pyy" matches no file, so all its files count' in mine.said


def test_past_the_limit_the_way_out_is_named_and_links_data_but_never_code(mine, monkeypatch):
    monkeypatch.setattr(kinds, "MAX_FILES", 15)
    monkeypatch.setattr(folder, "BULK_FILES", 3)
    home = mine.folder / "mine"
    write(home, {f"data/{n}.bin": "" for n in range(14)} | {f"lib/{n}.py": "" for n in range(5)})
    keys = {"cwd": "mine", "command": python_bot(home)}
    mine.set(**keys)
    with pytest.raises(GrabugeError, match=rf'{home} is over the limit of 15 files.*"watch"'):
        mine.run()
    assert not any(x.endswith(".bin") for x in os.listdir(mine.results.copies.path / "files"))
    mine.set(**keys, watch="bot.py")
    mine.run()
    assert [(mine.copy / name).is_symlink() for name in ("data", "lib")] == [True, False]


def test_a_huge_file_is_refused_before_it_is_read(mine):
    mine.set(cwd="mine", command=python_bot(mine.folder / "mine"))
    with open(mine.folder / "mine/huge", "wb") as file:
        file.truncate(1 << 40)
    with pytest.raises(GrabugeError, match="over the limit of 100,000 files or 4 GiB"):
        mine.run()


def test_a_script_in_a_folder_of_its_own_is_that_folder(mine):
    write(mine.folder, {"mine/strategy.py": ""})
    mine.set(command=python_bot(mine.folder, "import strategy", name="mine/bot.py"))
    mine.run()
    write(mine.folder, {"notes.txt": ""})
    assert mine.run() == 1
    write(mine.folder, {"mine/strategy.py": "# edited"})
    assert mine.run() == 2


def test_a_bot_in_the_leagues_folder_has_all_that_is_no_other_bots(mine):
    def neighbour(name):
        return {"name": name, "command": python_bot(mine.folder, name=f"{name}.py")}

    command, ann, bob = python_bot(mine.folder, "import strategy"), *map(neighbour, ("ann", "bob"))
    write(mine.folder, {"strategy.py": ""})
    mine.set(ann, command=command)
    mine.run()
    own = {"name": "own", "cwd": "own", "command": python_bot(mine.folder / "own")}
    write(mine.folder, {"cup.yaml": "bots: [book]", "game.txt": "grabuge-record 1\n"})
    for others in [ann, bob, own, neighbour("cat")], [bob, own]:
        mine.set(*others, command=command)
        assert mine.run() == 1, mine.said
        assert "changed" not in mine.said and "WARNING" not in mine.said
    python_bot(mine.folder, "# edited", name="bob.py")
    assert mine.run() == 1 and '"bob" has changed' in mine.said and '"cwd"' not in mine.said
    write(mine.folder, {"strategy.py": "# edited"})
    assert mine.run() == 2
    assert "file strategy.py" in mine.said and 'give the bot a "cwd" of its own' in mine.said


def test_a_bot_that_imports_one_that_joins_must_include_it(mine):
    rival = {"name": "rival", "command": [*PYTHON, "rival.py"]}
    python_bot(mine.folder, "if __name__ != '__main__': raise ImportWarning", name="rival.py")
    imports = "try: import rival\nexcept ImportWarning: pass"
    mine.set(command=(command := python_bot(mine.folder, imports)))
    mine.run()
    mine.set(rival, command=command)
    with pytest.raises(GrabugeError, match=r'without rival\.py.*"include"'):
        mine.run()
    mine.set(rival, command=command, include="rival.py")
    assert mine.run() == 1


def test_a_program_that_lives_elsewhere_takes_nothing_from_the_leagues_folder(mine):
    write(mine.folder, {"notes.txt": ""})
    mine.set(command="grabuge-bot greedy")
    mine.run()
    assert mine.snapshot.files == {}


WRITES = """\
import sys
class Input:
    def __iter__(self, lines=sys.stdin):
        for line in lines:
            if line.startswith("gameover"):
                open({file!r}, "a").write("# " + line)
            yield line
sys.stdin = Input()"""


@pytest.mark.parametrize("file", ["memory.json", "bot.py"])
def test_what_the_bot_writes_stays_in_its_copy_until_the_next_run(mine, file):
    home = mine.folder / "mine"
    mine.set("greedy", cwd="mine", command=[*python_bot(home, WRITES.format(file=file)), file])
    before = files_of(home)
    mine.run(play=True)
    assert "\n# gameover" in (mine.copy / file).read_text()
    assert (mine.run(play=True), mine.played) == (1, 0)
    assert "WARNING" not in mine.said and files_of(home) == before
    assert {x: data for x, (_, data) in files_of(mine.copy).items()} == {
        "bot.py": before["bot.py"][1]
    }


@pytest.mark.parametrize("absolute", [False, True])
def test_the_folder_may_be_deleted_in_mid_run(mine, absolute):
    home = mine.folder / "mine"
    write(home, {"strategy.py": ""})
    *python, script = python_bot(home, "import strategy")
    mine.set("greedy", cwd="mine", command=[*python, str(home / script) if absolute else script])
    with Arena(mine.league) as arena:
        shutil.rmtree(home)
        assert [game.offender for game in arena.play()] == [None, None]


def test_no_game_is_kept_that_a_file_at_an_absolute_path_changed_under(mine, tmp_path_factory):
    far = tmp_path_factory.mktemp("far")
    write(far, {"strategy.py": ""})
    *python, script = python_bot(far, "import strategy")
    mine.set("greedy", command=[*python, str(far / script)])
    assert mine.run() == 1
    write(far, {"strategy.py": "# edited"})
    assert mine.run() == 2 and f"(file {far}/strategy.py)" in mine.said
    python_bot(far, WRITES.format(file=str(far / "strategy.py")).replace("gameover", "newgame"))
    assert (mine.run(play=True), mine.played) == (3, 0)
    assert f"its file {far}/strategy.py has changed since this run began" in mine.said


def test_a_folder_that_is_anybodys_is_no_part_of_a_bot_that_names_it(mine, tmp_path_factory):
    write(shared := tmp_path_factory.mktemp("shared"), {"anothers.py": ""})
    mine.set(cwd="mine", command=[*python_bot(mine.folder / "mine"), str(shared)])
    for mode, pinned in (0o755, [f"{shared}/anothers.py"]), (0o1777, []):
        shared.chmod(mode)
        mine.run()
        assert list(mine.snapshot.pinned) == pinned


def test_a_league_that_moves_is_unchanged(mine, tmp_path_factory):
    write(mine.folder, {"net.bin": "", "mine/strategy.py": ""})
    keys = {"cwd": "mine", "command": [*python_bot(mine.folder / "mine"), "../net.bin"]}
    mine.set(**keys)
    mine.run()
    mine.folder = shutil.move(mine.folder, tmp_path_factory.mktemp("moved") / "league")
    mine.set(**keys)
    assert mine.run() == 1 and "WARNING" not in mine.said


def test_results_that_lie_among_the_bots_files_are_no_part_of_it(mine):
    mine.set("greedy", command=python_bot(mine.folder))
    for played in (2, 0):
        with Arena(mine.league, out=mine.folder) as arena:
            assert len(list(arena.play())) == played
