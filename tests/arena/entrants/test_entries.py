import os
import sys
from pathlib import Path

import pytest

from grabuge_arena import League
from grabuge_arena.run.lineup import Lineup
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol import GrabugeError

SOUND = "command: ./bot\n"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def enter(folder, text=SOUND):
    path = Path("students", folder, "bot.yaml")
    path.parent.mkdir(parents=True, exist_ok=True)
    if text is not None:
        path.write_text(text)
    return path


def load(pattern="students/*/bot.yaml", more=""):
    Path("league.yaml").write_text(f"bots: [book]\nbots_from: '{pattern}'\n{more}")
    return League.load(Path("league.yaml"))


def names(league):
    return [bot.name for bot in league.bots]


def frozen(league):
    """The snapshots of those that can be copied, and the problems of the others."""
    folder = ResultsFolder.of(league, None)
    lineup = Lineup(league, folder, folder.copies)
    with folder.copies.using():
        lineup.freeze()
    return lineup.snapshots, {name: problem.cause for name, problem in lineup.broken.items()}


def test_an_entry_is_its_folder_whatever_its_file_says():
    file = enter("zoe\u0301 b", "name: ann\ncommand: ./bot\ncwd: src\nwatch: [a.c]\nmemory: 64")
    (file.parent / "src").mkdir()
    for name in "src/a.c", "data", "node_modules":
        (file.parent / name).touch()
    enter("ann", 'builtin: greedy\nname: "\\e"')
    enter(".trash")
    enter("absent", None)
    snapshots, problems = frozen(load())
    assert (list(snapshots), problems) == (["book", "ann", "zo\xe9 b"], {})
    zoe = snapshots["zo\xe9 b"]
    assert (zoe.claimed_name, zoe.keys["memory"], zoe.keys["confined"]) == ("ann", 64, True)
    assert sorted(zoe.counted) == ["../data", "../node_modules", "a.c"]


@pytest.mark.parametrize(
    ("pattern", "file"),
    [
        ("in/*/final/bot.yaml", "in/ann/final/bot.yaml"),
        ("in/*/**/bot.yaml", "in/ann/v2/star/bot.yaml"),
        ("in/*.yaml", "in/ann.yaml"),
    ],
)
def test_its_name_is_what_the_wildcard_matched(pattern, file):
    Path(file).parent.mkdir(parents=True)
    Path(file).write_text(SOUND)
    assert list(frozen(load(pattern))[0]) == ["book", "ann"]


def test_entries_that_could_read_each_other_play_only_without_the_sandbox():
    folder = enter("all", None).parent
    for name in "ann", "zoe":
        (folder / f"{name}.yaml").write_text(SOUND)
    causes = load("students/all/*.yaml").unreadable
    assert list(causes) == ["ann", "zoe"] and "a folder of its own" in causes["ann"]
    assert names(load("students/all/*.yaml", "sandbox: false")) == ["book", "ann", "zoe"]


@pytest.mark.parametrize("pattern", ["**/bot.yaml", "students/*/*.yaml", "students/ann/bot.yaml"])
def test_other_globs_work(pattern, tmp_path):
    enter("ann")
    assert names(load(pattern)) == names(load(tmp_path / pattern)) == ["book", "ann"]


def test_a_folders_control_characters_are_spelt_out():
    enter("a\x1b[2J\n")
    assert names(load()) == ["book", r"a\x1b[2J\n"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("command: [", "not valid YAML"),
        ("book", '"key: value" pairs'),
        ("#" * 70_000, "limit of 64 KiB"),
        (f"{SOUND}sandbox: false", "belongs to the league"),
        (f"{SOUND}memory: 1025", "can't raise its memory"),
        (f"{SOUND}cwd: ../ann", "cwd leads outside"),
        (f"{SOUND}cwd: /", "cwd leads outside"),
        (f"{SOUND}cwd: nowhere", "is no folder with files"),
        (f"{SOUND}include: ../ann", 'an entry has no "include"'),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_entry_is_its_own_problem(text, cause):
    enter("ann")
    enter("zoe")
    enter("eve", text)
    snapshots, problems = frozen(load())
    assert (list(snapshots), list(problems)) == (["book", "ann", "zoe"], ["eve"])
    assert problems["eve"].startswith("students/eve") and cause in problems["eve"]


@pytest.mark.parametrize("target", ["../ann", "../../league.yaml", "/etc/passwd", "/dev/zero"])
def test_no_link_may_leave_an_entrys_folder(target):
    enter("ann")
    (enter("eve").parent / "link").symlink_to(target)
    assert 'the symbolic link "link" leads outside' in frozen(load())[1]["eve"]


def test_an_entrys_environment_is_copied_and_may_link_to_an_interpreter():
    venv = enter("ann").parent / ".venv"
    (venv / "bin").mkdir(parents=True)
    (venv / "pyvenv.cfg").touch()
    (venv / "bin/python3").symlink_to(sys.executable)
    files = frozen(load())[0]["ann"].files
    assert (files[".venv/pyvenv.cfg"].kind, files[".venv/bin/python3"].kind) == ("file", "linked")


@pytest.mark.parametrize(
    "make",
    [
        os.mkfifo,
        Path.mkdir,
        lambda path: path.symlink_to("/dev/zero"),
        lambda path: path.symlink_to("../ann/bot.yaml"),
        lambda path: path.symlink_to("gone"),
        lambda path: path.symlink_to("bot.yaml"),
    ],
    ids=["fifo", "folder", "device", "another's", "dead link", "loop"],
)
def test_an_entry_that_is_no_file_of_its_own_is_broken(make):
    enter("ann")
    make(enter("eve", None))
    snapshots, problems = frozen(load())
    assert (list(snapshots), list(problems)) == (["book", "ann"], ["eve"])


def test_a_linked_folder_may_not_be_another_entrys_or_leave_its_authors():
    enter("ann/final", "command: x")
    Path("students/eve").mkdir()
    Path("students/eve/final").symlink_to("../ann/final")
    Path("students/ian").symlink_to("ann")
    league = load("students/*/final/bot.yaml")
    assert names(league) == ["book", "ann"]
    eve, ian = league.unreadable.values()
    assert "leads outside" in eve
    assert "another entry's folder" in ian


def test_the_organiser_may_link_a_folder_in(tmp_path):
    enter("ann").parent.rename("elsewhere")
    Path("students/ann").symlink_to("../elsewhere")
    assert (load().bots[1].name, load().bots[1].cwd) == ("ann", tmp_path / "elsewhere")


def test_two_folders_whose_names_differ_only_in_unicode_form_are_both_refused():
    for name in "zoe\u0301", "zo\xe9", "ann":
        enter(name)
    league = load()
    assert names(league) == ["book", "ann"]
    assert ["belongs to another entry too" in x for x in league.unreadable.values()] == [True] * 2


def test_a_broken_entry_is_never_listed_under_another_bots_name():
    enter("book")
    assert list(load().unreadable) == ["students/book/bot.yaml"]


def test_a_partnership_may_name_a_broken_entry():
    enter("ann")
    enter("eve", "name: Ace\ncommand: [")
    league = load(more="partners: [[book, book], [ann, ann], [eve, ann]]")
    assert league.partners == (("book", "book"), ("ann", "ann"), ("ann", "eve"))


def test_entries_count_towards_the_limit_on_bots():
    for number in range(500):
        enter(str(number))
    with pytest.raises(GrabugeError, match=r"league\.yaml:2: over the limit of 500 bots"):
        load()
