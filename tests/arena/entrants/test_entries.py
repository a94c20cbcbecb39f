import os
from pathlib import Path

import pytest

from grabuge_arena import League
from grabuge_arena.config.spec import BotSpec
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


def test_an_entry_is_confined_and_takes_its_folders_name(tmp_path):
    enter("zoé b", "name: Ace\ncommand: ./bot\ncwd: src\nwatch: ['**/*.c']\nmemory: 64")
    enter("ann", "builtin: greedy")
    enter(".trash")
    enter("absent", None)
    students = tmp_path / "students"
    assert load().bots[1:] == (
        BotSpec("ann", "greedy", cwd=students / "ann", confined=True),
        BotSpec(
            "Ace",
            None,
            ("./bot",),
            students / "zoé b/src",
            (),
            ("**/*.c",),
            memory=64,
            confined=True,
        ),
    )
    assert load().unreadable == {}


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
        (f"{SOUND}cwd: link", "cwd leads outside"),
        (f"{SOUND}watch: ../../league.yaml", "leads outside"),
        (f"{SOUND}watch: ['*/../..']", "leads outside"),
        (f"{SOUND}watch: /etc/*", "leads outside"),
        (f"{SOUND}watch: link/*", "links outside"),
        (f"{SOUND}name: Book", "belongs to a bot of the league file"),
        (f"{SOUND}name: ANN", "belongs to the folder of students/ann/bot.yaml"),
        (f"{SOUND}name: zoe", "belongs to the folder of students/zoe/bot.yaml"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_broken_entry_is_its_own_problem(text, cause):
    enter("ann")
    enter("zoe")
    (enter("eve", text).parent / "link").symlink_to("../ann")
    league = load()
    assert names(league) == ["book", "ann", "zoe"]
    assert list(league.unreadable) == ["eve"]
    assert league.unreadable["eve"].startswith("students/eve/bot.yaml:")
    assert cause in league.unreadable["eve"]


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
    league = load()
    assert (names(league), list(league.unreadable)) == (["book", "ann"], ["eve"])


def test_a_linked_folder_may_not_be_another_entrys_or_leave_its_authors():
    enter("ann/final", "name: Ace\ncommand: x")
    Path("students/eve").mkdir()
    Path("students/eve/final").symlink_to("../ann/final")
    Path("students/ian").symlink_to("ann")
    league = load("students/*/final/bot.yaml")
    assert names(league) == ["book", "Ace"]
    eve, ian = league.unreadable.values()
    assert "leads outside" in eve
    assert "another entry's folder" in ian


def test_the_organiser_may_link_a_folder_in(tmp_path):
    enter("ann").parent.rename("elsewhere")
    Path("students/ann").symlink_to("../elsewhere")
    assert (load().bots[1].name, load().bots[1].cwd) == ("ann", tmp_path / "elsewhere")


def test_a_name_that_two_entries_claim_goes_to_neither():
    enter("ann", f"{SOUND}name: Ace")
    enter("bob", f"{SOUND}name: ace")
    enter("zoe")
    league = load()
    assert names(league) == ["book", "zoe"]
    assert "also claimed by students/bob/bot.yaml" in league.unreadable["ann"]
    assert "also claimed by students/ann/bot.yaml" in league.unreadable["bob"]


def test_a_broken_entry_is_never_listed_under_another_bots_name():
    enter("book")
    assert list(load().unreadable) == ["students/book/bot.yaml"]


def test_a_partnership_may_name_a_broken_entry():
    enter("ann")
    enter("eve", "name: Ace\ncommand: [")
    league = load(more="partners: [[book, book], [ann, ann], [Ace, ann]]")
    assert league.partners == (("book", "book"), ("ann", "ann"), ("Ace", "ann"))


def test_entries_count_towards_the_limit_on_bots():
    for number in range(500):
        enter(str(number))
    with pytest.raises(GrabugeError, match=r"league\.yaml:2: over the limit of 500 bots"):
        load()
