"""Builds: from clean, once for each version, and never in the author's folder."""

import os
import shutil
import subprocess

import pytest

from grabuge_protocol import GrabugeError
from tests.arena.entrants.projects import PROJECTS, files_of, python_bot, write
from tests.league_folder import PYTHON
from tests.tools import needs

STAMPED = "sh -c 'cat main.txt > built.py; echo \\# $$ $CFLAGS >> built.py'"  # Each build differs.


@pytest.fixture
def home(mine):
    python_bot(mine.folder / "mine", name="main.txt")
    mine.set(cwd="mine", command=[*PYTHON, "built.py"], build=STAMPED)
    return mine.folder / "mine"


def test_each_version_is_built_once_and_every_run_starts_from_that_build(mine, home):
    def run(**keywords):
        return (
            mine.run(**keywords),
            mine.said.count("Building"),
            (mine.copy / "built.py").read_text(),
        )

    _, builds, first = run()
    assert (builds, os.listdir(home)) == (1, ["main.txt"])
    (mine.copy / "built.py").write_text("spoilt")
    assert run() == (1, 0, first)
    python_bot(home, "# edited", name="main.txt")
    assert run()[:2] == (2, 1)
    python_bot(home, name="main.txt")
    assert run() == (1, 0, first)
    assert run(replace="mine")[:2] == (3, 1)


def test_only_the_bots_own_variables_can_shape_its_build(mine, home, monkeypatch):
    monkeypatch.setenv("CFLAGS", "-Oshell")
    mine.run()
    assert "-Oshell" not in (mine.copy / "built.py").read_text()
    mine.set(cwd="mine", command=[*PYTHON, "built.py"], build=STAMPED, env={"CFLAGS": "-Oown"})
    assert mine.run() == 2 and "-Oown" in (mine.copy / "built.py").read_text()


def test_bots_of_one_folder_share_a_build_only_if_it_is_the_same(mine, home):
    keys = {"cwd": "mine", "command": [*PYTHON, "built.py"], "build": STAMPED}
    other = {
        **keys,
        "name": "other",
        "build": "sh -c 'cp main.txt built.py; echo \\#x >> built.py'",
    }
    mine.set({**keys, "name": "deep", "options": {"Depth": 3}}, other, **keys)
    mine.run()
    assert mine.said.count("Building") == 2
    assert "#x" not in (mine.copy / "built.py").read_text()


@needs("make", "cc")
@pytest.mark.parametrize("build", ["make", "sh -c 'test -x bot || cc main.c -o bot'"])
def test_a_program_that_lies_in_the_folder_is_no_edit_and_never_plays(mine, build):
    home = mine.folder / "mine"
    write(home, PROJECTS["c"].sources)
    mine.set(cwd="mine", command="./bot", build=build)
    mine.run()
    subprocess.run(["make"], cwd=home, check=True, capture_output=True)
    assert mine.run() == 1 and "Building" not in mine.said
    write(home, {"main.c": "not C"})
    os.utime(home / "main.c", (1000, 1000))
    with pytest.raises(GrabugeError, match="failed to build"):
        mine.run()


@needs("make")
@pytest.mark.parametrize("folder", ["", "out: ; mkdir out"])
def test_make_takes_nothing_that_was_made_by_hand_for_up_to_date(mine, home, folder):
    made = "table.py" if not folder else "built.py"
    rules = "built.py: main.txt table.py | out; cp main.txt $@\ntable.py: table.txt; cp $< $@\n"
    write(
        home,
        {"Makefile": rules + folder, "table.txt": "new", "out/x": "", made: "raise SystemExit"},
    )
    mine.set(cwd="mine", command=[*PYTHON, "built.py"], build="make")
    assert mine.run() == 1
    assert (mine.copy / "table.py").read_text() == "new"


def test_a_build_that_installs_packages_never_writes_in_the_authors_environment(mine, home):
    install = (
        "# npm install\nmkdir -p node_modules && touch node_modules/new && cp main.txt built.py"
    )
    write(home, {"node_modules/old": "", "build.sh": install})
    before = files_of(home)
    mine.set(cwd="mine", command=[*PYTHON, "built.py"], build="sh build.sh")
    mine.run()
    assert (files_of(home), os.listdir(mine.copy / "node_modules")) == (before, ["new"])


def test_whatever_a_bot_leaves_in_its_copy_is_cleared_and_no_link_is_followed(mine, home):
    mine.run()
    copy, outside = mine.copy, mine.folder / "outside"
    write(outside, {"main.txt": "kept"})
    clean = {name: data for name, (_, data) in files_of(copy).items()}
    shutil.rmtree(copy)
    copy.symlink_to(outside)
    (copy.parent / "a/b").mkdir(parents=True)
    os.mkfifo(copy.parent / "a/b/pipe")
    (copy.parent / "a").chmod(0)
    mine.run()
    assert {name: data for name, (_, data) in files_of(copy).items()} == clean
    assert (os.listdir(copy.parent), (outside / "main.txt").read_text()) == (["mine"], "kept")
