"""`grade`. tests/cli/test_course.py takes a whole class through it."""

import re
import shutil
from datetime import datetime

import pytest

from grabuge_arena import League, Results, grade
from grabuge_arena.modes.grade import grader
from grabuge_arena.run.lineup import take_in
from grabuge_arena.store.folder import ResultsFolder
from grabuge_bots.starters import write_starter
from grabuge_protocol import GrabugeError
from tests.tools import needs

# Its discards depend on its seed, and on how many requests its process has had.
REMEMBERS = """
import sys
count = {start}
for line in sys.stdin:
    word, *rest = line.split()
    if word == "newgame":
        count += int(rest[rest.index("seed") + 1])
    elif word == "legal":
        count += 1
        move = rest[count % len(rest) if rest[0][0] == "d" else 0]
    elif word == "go":
        print("bestmove", rest[rest.index("id") + 1], move, flush=True)
    elif word == "quit":
        break
    elif word in ("grabuge", "isready"):
        print("grabugeok 1" if word == "grabuge" else "readyok", flush=True)
"""
ONE, OTHER = (REMEMBERS.format(start=start) for start in (0, 1))
NEVER_READY = ONE.replace('"readyok"', "sys.exit(1)")
CRASHES = ONE.replace("count += 1", "sys.exit(1)")


@pytest.fixture
def course(league, monkeypatch):
    monkeypatch.setattr(grader, "_REFERENCES", {"built-in/master": "master"})  # to save time
    league.write(["book"], bots_from="in/*", anchor="book", seed=None, broken="skip")
    return league


def hand_in(course, name, source, file="bot.py"):
    shutil.rmtree(folder := course.path / "in" / name, ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / file).write_text(source)


def look(course):
    """Let the arena see the folders, as a run would."""
    league = League.load(course.file)
    take_in(league, ResultsFolder.of(league, None))


def rows(course, **flags):
    return {row["name"]: row for row in grade(course.file, **flags).to_dict()["grades"]}


def moves(results, bot):
    records = (results.record(game.id) for game in results.games(bot))
    return [
        (x.seed, [seat.seed for seat in x.seats], [r.moves for r in x.replies]) for x in records
    ]


def test_the_same_program_plays_the_same_games_however_the_grading_is_cut_up(course):
    hand_in(course, "early", ONE)
    rows(course, deals=3)
    hand_in(course, "twin", f"{ONE}# another try")
    sheet = rows(course, deals=27, concurrency=2)
    results = Results.open(course.results / "grading")
    assert len(moves(results, "twin")) == 54 and moves(results, "early") == moves(results, "twin")
    assert sheet["early"]["summary"] == sheet["twin"]["summary"]
    assert re.fullmatch(r"won \d+% against book, from \d+% to \d+%", sheet["twin"]["summary"])
    assert (sheet["early"]["plays_like"], sheet["twin"]["plays_like"]) == (["twin"], ["early"])
    assert not course.database.exists()


def test_each_kind_of_failure_has_its_status_and_nobody_is_benched(course):
    for name in "stale", "stale-unready", "emptied":
        hand_in(course, name, ONE)
    look(course)
    hand_in(course, "stale", "syntax error")
    hand_in(course, "stale-unready", NEVER_READY)
    (course.path / "in/emptied/bot.py").unlink()
    hand_in(course, "unbuilt", "not C", "bot.c")
    hand_in(course, "unready", NEVER_READY)
    hand_in(course, "essay", "words", "essay.txt")
    hand_in(course, "crashes", CRASHES)
    (course.path / "in/nothing").mkdir()
    sheet = rows(course, deals=11)
    assert {name: row["status"] for name, row in sheet.items()} == {
        **dict.fromkeys(("crashes", "emptied"), "ok"),
        **dict.fromkeys(("stale", "stale-unready"), "stale"),
        **dict.fromkeys(("essay", "unready"), "does not start"),
        "unbuilt": "build failed",
        "nothing": "no hand-in",
    }
    assert [sheet["crashes"][key] for key in ("games", "forfeits", "score")] == [22, 22, 0]
    assert (
        sheet["stale"]["digest"] == sheet["stale-unready"]["digest"] == sheet["emptied"]["digest"]
    )
    assert sheet["unbuilt"]["score"] is None


def test_a_deadline_that_nobody_watched_is_not_guessed_at(course):
    hand_in(course, "prompt", ONE)
    hand_in(course, "unsure", ONE)
    look(course)
    hand_in(course, "unsure", OTHER)
    hand_in(course, "new", OTHER)
    with pytest.raises(GrabugeError, match="by then: new and unsure") as refusal:
        grade(course.file, at=datetime.now())
    counting, without = (rows(course, at=x) for x in re.findall('"(.*?)"', str(refusal.value)))
    assert (counting["new"]["status"], without["new"]["status"]) == ("ok", "late")
    assert counting["unsure"]["digest"] == counting["new"]["digest"]
    assert without["unsure"]["digest"] == without["prompt"]["digest"]


def test_a_graded_version_outlives_pruning_and_a_pruned_one_is_named(course):
    dates = []
    for source in ONE, OTHER, f"{ONE}#":
        hand_in(course, "ada", source)
        look(course)
        dates.append(datetime.now())
        look(course)  # which shows that nothing had changed by then
    course.run("--fresh")
    graded = rows(course, at=dates[0])
    course.arena("prune", "--keep", 1)
    assert rows(course, at=dates[0]) == graded
    course.arena("export", "--bot", "ada", "--version", graded["ada"]["digest"], "--files", "kept")
    with pytest.raises(GrabugeError, match=r"no longer in .*: ada"):
        grade(course.file, at=dates[1])


def test_an_opponent_stays_as_it_was_until_fresh(course):
    hand_in(course, "ada", ONE)
    (course.path / "model").mkdir()
    (course.path / "model/bot.py").write_text(CRASHES)
    course.update(
        bots=[{"name": "model", "cwd": "model", "command": "python3 bot.py"}], anchor=None
    )
    with pytest.raises(GrabugeError, match="give --against"):
        grade(course.file)
    assert rows(course, against="model")["ada"]["score"] == 1
    (course.path / "model/bot.py").write_text("syntax error")
    hand_in(course, "ben", OTHER)
    assert rows(course, against="model")["ben"]["score"] == 1
    with pytest.raises(GrabugeError, match="SyntaxError"):
        grade(course.file, against="model", fresh=True)


def test_copies_are_named_and_honest_bots_are_not(course, monkeypatch):
    monkeypatch.undo()
    course.update(deals=6, rules={"magazine": 10})
    for name in "untouched", "commented":
        write_starter("python", course.path / "in" / name)
    course.edit("in/commented/bot.py")
    hand_in(course, "wrapper", "a=grabuge-; exec ${a}bot master", "bot.sh")
    hand_in(course, "one", ONE)
    hand_in(course, "other", OTHER)
    hand_in(course, "renamed", ONE.replace("count", "n"))
    sheet = grade(course.file).to_dict()
    assert {row["name"]: row["plays_like"] for row in sheet["grades"]} == {
        "untouched": ["starter"],
        "commented": ["greedy"],
        "wrapper": ["master"],
        "one": ["renamed"],
        "renamed": ["one"],
        "other": [],
    }
    assert all(x["same"] == x["positions"] >= 50 for x in sheet["evidence"])


def test_a_student_keeps_their_row_whatever_becomes_of_the_folder(course):
    (course.path / "roll.csv").write_text("folder,id\nada_*,1\nben_*,2\ncleo_*,3\n")
    course.update(roster="roll.csv")
    for name in "ada_1", "ben_1", "guest":
        hand_in(course, name, ONE)
    look(course)
    for name in "ada_1", "ben_1":
        shutil.rmtree(course.path / "in" / name)
    hand_in(course, "ben_2", "syntax error")
    sheet = rows(course)
    found = [(name, row["id"], row["status"]) for name, row in sheet.items()]
    assert found == [("ada_1", "1", "ok"), ("ben_2", "2", "stale"), ("cleo_*", "3", "no hand-in")]
    shutil.rmtree(course.path / "in")
    assert rows(course) == sheet
    course.arena("export", "--bot", "ben_2", "--version", sheet["ben_2"]["digest"], "--files", "x")
    assert (course.path / "x/bot.py").read_text() == ONE


@needs("cc")
def test_a_starter_that_searches_needs_no_bot_file_and_is_untouched_only_if_its_core_is(course):
    for name, language in ("kit", "python"), ("core", "c"):
        write_starter(language, course.path / "in" / name, search=True)
        (course.path / "in" / name / "bot.yaml").unlink()
    course.edit("in/kit/league.yaml")
    with open(course.path / "in/core/core/planner.c", "a") as file:
        file.write("// my own\n")
    found = {name: (row["status"], row["plays_like"]) for name, row in rows(course).items()}
    assert found == {"kit": ("ok", ["starter"]), "core": ("ok", [])}


def test_fewer_deals_or_an_earlier_deadline_give_the_answer_that_they_gave_before(course):
    hand_in(course, "ada", f"import random\n{REMEMBERS.format(start='random.randrange(999)')}")
    first = rows(course, deals=3)
    deadline = datetime.now()
    look(course)
    hand_in(course, "ada", OTHER)
    assert rows(course, deals=5, against=["book", "greedy"])["ada"]["games"] == 20
    stored = course.stored("league.results/grading")
    assert rows(course, deals=3, at=deadline) == first
    assert course.stored("league.results/grading") == stored
