"""`grabuge game` and `grabuge replay`, with real processes and real pipes."""

import json
import re
import shlex
import subprocess
from itertools import pairwise

import pytest

from tests.league_folder import PLAIN, PYTHON, fake
from tests.programs import command

pytestmark = pytest.mark.slow

BOT = shlex.join([*PYTHON, str(PLAIN)])
SHORT = ["--seed", "7", "--magazine", "3"]


def game(*words, **how):
    return command("grabuge", "game", *words, **how)


def shell(line, **how):
    return command("bash", "-o", "pipefail", "-c", line, **how)


def test_a_piped_record_tells_the_same_game():
    piped = shell("grabuge game book greedy --seed 7 --record - | grabuge replay -")
    assert piped.stdout == game("book", "greedy", "--seed", 7).stdout
    assert "wins by emptying its magazine" in piped.stdout


@pytest.mark.parametrize("players", [2, 4, 8])
def test_wire_gives_back_exactly_what_each_seat_was_sent(tmp_path, players):
    notes = tmp_path / "notes"
    notes.mkdir()
    spy = f"env NOTES={shlex.quote(str(notes))} {BOT}"
    game("greedy", spy, "--players", players, *SHORT, "--record", tmp_path / "game.txt")
    replayed = {
        command("grabuge", "replay", tmp_path / "game.txt", "--wire", seat).stdout
        for seat in range(1, players, 2)
    }
    assert replayed == {file.read_text() for file in notes.iterdir()}


def test_a_bot_answers_its_wire_as_it_did_in_the_game(tmp_path):
    trace = game("greedy", "book", *SHORT, "--trace", "--record", "game.txt", cwd=tmp_path).stdout
    again = shell("grabuge replay game.txt --wire 1 | grabuge-bot book", cwd=tmp_path).stdout
    assert re.findall("^bestmove.*", again, re.M) == re.findall("^1< (bestmove.*)", trace, re.M)
    assert "bestmove 1 " in again


def test_a_trace_marks_both_directions_and_standard_error_by_seat():
    noisy = shlex.join(["sh", "-c", rf"printf 'hi\033[2J\n' >&2; echo chatter; exec {BOT}"])
    lines = game("greedy", noisy, *SHORT, "--trace").stdout.splitlines()
    assert {"0> grabuge 1", "1< grabugeok", "1< chatter", r"1! hi\x1b[2J", "0> quit"} <= set(lines)


@pytest.mark.parametrize(("clock", "first"), [("10+0.1", 10_100), ("200.7+0.07", 200_770)])
def test_go_shows_the_whole_clock_at_first_and_then_what_is_left(clock, first):
    slow = shlex.join(fake("go:sleep=0.005"))
    record = game(slow, slow, *SHORT, "--time", clock, "--record", "-").stdout
    turn = next(line for line in record.splitlines() if line.startswith("turn 1 "))
    times = list(map(int, re.findall(r"@(\d+)", turn)))
    assert times[0] == first
    assert len(times) > 2
    assert all(later <= earlier - 4 for earlier, later in pairwise(times))


def test_json_is_alone_on_standard_output():
    result = json.loads(game("book", BOT, "--players", 4, *SHORT, "--json", "--trace").stdout)
    assert result["seats"] == ["book", "plain"] * 2
    assert (result["reason"], result["offender"]) == ("magazine", None)
    assert result["magazines"][result["winner"]] == 0


def test_without_a_seed_it_prints_one_that_repeats_the_game():
    told = game("greedy", "random", "--magazine", 2).stdout
    seed = re.match(r"Seed (\d+)", told)[1]
    assert game("greedy", "random", "--magazine", 2, "--seed", seed).stdout == told


def test_the_dash_seat_is_played_over_the_commands_own_pipes():
    words = ["grabuge", "game", "greedy", "-", *SHORT, "--json"]
    pipe = subprocess.PIPE
    with (
        subprocess.Popen(shlex.split(BOT), stdin=pipe, stdout=pipe) as bot,
        subprocess.Popen(words, stdin=bot.stdout, stdout=bot.stdin, stderr=pipe) as referee,
    ):
        said = referee.stderr.read().decode()
    assert referee.returncode == 0
    expected = json.loads(game("greedy", BOT, *SHORT, "--json").stdout)
    assert json.loads(re.search("^{.*", said, re.M)[0]) == expected | {"seats": ["greedy", "stdio"]}


def test_a_fault_exits_1_with_its_cause_and_still_leaves_a_record(tmp_path):
    typed = "grabugeok\nreadyok\nbestmove 1 t7d\n"
    done = game("greedy", "-", *SHORT, "--record", tmp_path / "game.txt", typed=typed, status=1)
    cause = 'seat 1 (stdio) forfeits (illegal): "t7d" is not legal, because there is no seat 7'
    assert cause in done.stderr
    assert done.stdout.endswith("gameover result loss reason illegal magazines 3,3\n")
    assert cause in command("grabuge", "replay", tmp_path / "game.txt").stdout


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["book"], "one BOT for each"),
        (["book"] * 4 + ["--players", 6], "each of 6 seats"),
        (["book", "-", "--players", 4], "only one seat"),
        (["book", "bok"], 'Did you mean "book"?'),
        (["book", "a 'b"], "can't be split"),
        (["book", "./missing"], "was not found"),
        (["book", "book", "--time", "fast"], "not a time control"),
        (["book", "book", "--magazine", 61], "from 1 to 60"),
        (["book", "book", "--record", "no/such/game.txt"], "does not exist"),
        (["book", "book", "--record", "/dev/full"], "can't write /dev/full"),
        (["book", "book", "--record", "-", "--json"], "both want standard output"),
    ],
)
def test_bad_input_exits_2_and_names_the_cause(words, cause):
    said = game(*words, status=2).stderr
    assert cause in said
    assert "Traceback" not in said


def test_an_edited_record_is_refused_at_its_line(tmp_path):
    lines = game("greedy", "greedy", *SHORT, "--record", "-").stdout.splitlines()
    lines[7] = re.sub(r"(@\d+) \S+", r"\1 t0d", lines[7], count=1)
    said = command("grabuge", "replay", "-", typed="\n".join(lines), status=2).stderr
    assert said.startswith('Error: <stdin>:8: "t0d" is not legal')


def test_a_closed_pipe_ends_the_game_quietly():
    assert shell("grabuge game random random --trace | head -1", status=141).stderr == ""


def test_closed_standard_streams_are_no_error(tmp_path):
    shell("grabuge game greedy greedy --magazine 1 --record game.txt <&- >&- 2>&-", cwd=tmp_path)
    assert "wins" in shell("grabuge replay game.txt <&-", cwd=tmp_path).stdout
    assert "not a game record" in shell("grabuge replay - <&-", status=2).stderr
