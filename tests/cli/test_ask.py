"""`grabuge ask`, and the reading of its positions."""

import io
import json
import shlex

import pytest

from grabuge_arena.analysis.ask import read_positions
from grabuge_protocol import GrabugeError, Rules, read_record
from grabuge_protocol.record.replay import wire_lines
from grabuge_protocol.wire.position import format_position
from tests.league_folder import fake
from tests.programs import command
from tests.protocol.playouts import recorded_game

pytestmark = pytest.mark.slow

POSITION = (
    "position seat 0 turn 3 phase play hand 5K centre 4 magazines 7:9,Q:9"
    " tables 6/-/-/-,-/-/-/- hands 2,5 stock 90 idle 0"
)


def read(text, encoding="utf-8", **fixed):
    file = io.BytesIO(text.encode(encoding))
    file.name = "my.txt"
    return list(read_positions(io.BufferedReader(file), Rules(), fixed))


def ask(*words, **how):
    return command("grabuge", "ask", *words, **how)


def test_a_bot_gives_the_replies_that_it_gave_in_a_game():
    game = command(
        "grabuge", "game", "planner", "book", "--seed", 4, "--magazine", 5, "--record", "-"
    )
    decisions = [each for each in read_record(game.stdout).decisions() if each.seat == 0]
    typed = "".join(f"{json.dumps(each._asdict())}\n" for each in decisions)
    answers = map(json.loads, ask("planner", "--json", typed=typed).stdout.splitlines())
    assert list(answers) == [
        {"position": each.position, "reply": each.reply, "info": each.info, "fault": None}
        for each in decisions
    ]


def test_a_file_gets_a_line_for_each_position_and_options_reach_the_bot(tmp_path):
    (tmp_path / "my.txt").write_text(f"{POSITION}\n" * 2)
    done = ask("planner", tmp_path / "my.txt", "--option", "Nodes=50", "--trace")
    first, second = done.stdout.splitlines()
    assert first == second
    assert first.startswith("h5 t0a m  # reaches the magazine's 7")
    assert "> setoption name Nodes value 50" in done.stderr


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("go#2:exit=3", "crash: it exited with status 3"),
        ("go#2:out=bestmove {id} hK", 'illegal: "hK" is not legal'),
        ("go#2:sleep=60", 'timeout: no "bestmove" in 2 s'),
    ],
)
def test_a_fault_is_told_and_a_new_process_goes_on(script, cause):
    bot = shlex.join(fake("go#2:log=last words", script))
    done = ask(bot, "--json", "--time", 2, typed=f"{POSITION}\n" * 3, status=1)
    answers = list(map(json.loads, done.stdout.splitlines()))
    assert [answer["reply"] for answer in answers] == [["h5"], [], ["h5"]]
    assert answers[1]["fault"].startswith(cause)
    assert f"<stdin>:2: {cause}" in done.stderr
    assert "last words" in done.stderr


def test_a_bad_line_stops_it_after_the_replies_so_far():
    done = ask("greedy", typed=f"{POSITION}\n\nposition seat 0\n", status=2)
    assert done.stdout == "h5\n"
    assert done.stderr.startswith('Error: <stdin>:3: the position has no "turn"')


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_file_is_read_however_it_was_saved(encoding, ending):
    questions = read(ending.join([POSITION, "# é", "", f"  {POSITION}\t"]), encoding)
    assert [each[:2] for each in questions] == [("my.txt:1", POSITION), ("my.txt:4", POSITION)]


@pytest.mark.parametrize("players", [2, 4, 8])
@pytest.mark.parametrize("discard", ["one", "many"])
def test_every_position_of_a_real_wire_is_taken_with_its_rules(players, discard):
    rules = Rules(players, 60, discard, 80)
    record, _ = recorded_game(rules, players)
    wire = b"".join(wire_lines(record, 1)).decode()
    games = [question.game for question in read(wire)]
    assert [(format_position(x.view()), x.legal_moves()) for x in games] == [
        (each.position, each.legal) for each in record.decisions() if each.seat == 1
    ]
    assert {game.rules for game in games} == {rules}
    assert read(wire, talk="forfeit")[0].game.rules.talk == "forfeit"


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("position", "postion", 'is not a line that starts with "position"'),
        ("position", "grabuge-record", "this is a record"),
        ("position", "{", 'is not a JSON object with a "position" line'),
        (" idle 0", "", 'has no "idle"'),
        ("idle 0", "idle 0 hand 5Q", 'has "hand" twice'),
        ("hand 5K", "hand 510", '"hand" must be cards of A23456789TJQK, or -, not "510"'),
        ("hand 5K", "hand K5", "ascending order"),
        ("hand 5K", "hand 5", "hands must give 1 for seat 0"),
        ("centre 4", "centre K", '"centre" must be cards of A23456789TJQ,'),
        ("centre 4", "centre " + "A" * 13, "13 cards of rank A, and the pack has 12"),
        ("6/-/-/-", "6/-/-", '"tables" must be four piles for each seat'),
        ("hands 2,5", "hands 2,5,5", "2, 4, 6 or 8 seats, not 3"),
        ("hands 2,5", "hands 2,5,5,5", "must each list 4 seats"),
        ("7:9", "7:0", "a count of 1 or more"),
        ("seat 0", "seat 2", "there is no seat 2"),
        ("turn 3", "turn 1001", "the turn limit, 1000"),
        ("stock 90", "stock 999", "larger than the pack"),
        ("stock 90", "stock -1", '"stock" must be a whole number'),
        ("idle 0", "idle 2", "idle must be below 2"),
        ("idle 0", "idle 0" + " x" * 600_000, "the limit for a line"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_position_is_refused_with_its_line_and_the_cause(old, new, cause):
    with pytest.raises(GrabugeError, match=r"^my\.txt:2: ") as error:
        read(f"{POSITION}\n{POSITION.replace(old, new)}\n")
    assert cause in str(error.value)


def test_a_file_with_no_position_is_refused():
    with pytest.raises(GrabugeError, match=r"my\.txt holds no position"):
        read("# nothing\n")
