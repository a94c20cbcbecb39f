"""What a bot can do in one game, and what it costs that bot."""

import json
import signal
import time

import pytest

from tests.league_folder import PROMPTLY, fake, under, until


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        (["go#2:exit=3"], "exited with status 3"),
        (["go#2:kill=9"], "killed by signal 9"),
        (["start:child", "start:daemon", "go#2:exit"], "exited with status 0"),
        (["go#2:close=1", "go#2:hang"], "closed its standard output"),
        (["replied:exit=4"], "exited with status 4"),
    ],
    ids=["exits", "killed", "children hold the pipe", "closes its output", "dies while it waits"],
)
def test_a_death_is_a_crash_with_no_wait_for_the_clock(league, script, cause):
    process = league.start_game(fake("go:touch=asked", *script))
    league.await_file("asked")
    outcome = league.finish(process, PROMPTLY)
    game = json.loads(outcome.stdout)
    assert (outcome.returncode, game["reason"], game["offender"], game["winner"]) == (
        1,
        "crash",
        0,
        1,
    )
    assert cause in outcome.stderr


@pytest.mark.parametrize(
    ("script", "hint"),
    [
        (["go:hang"], "too slow, stuck, or not flushing"),
        (["go:write=bestmove {id} {move}", "go:hang"], "no line ending"),
        (["go:trickle=x"], "no line ending"),
        ([r"go:trickle=info thinking\n"], "too slow"),
        (["go:child=flood_log=noise", "go:hang"], "too slow"),
        ([f"go:kill={int(signal.SIGSTOP)}"], "too slow"),
    ],
    ids=["hangs", "half a line", "trickles bytes", "trickles info", "floods its log", "stopped"],
)
def test_no_reply_is_a_timeout_on_time(league, script, hint):
    bot = fake("go:touch=asked", *script)
    other = fake("gameover:touch=ended")
    game, told = league.game(bot, "--time", "0.1+0", "--margin", "0.4", other=other)
    asked, ended = ((league.path / name).stat().st_mtime for name in ("asked", "ended"))
    assert (game["reason"], game["offender"]) == ("timeout", 0)
    assert hint in told
    assert 0.2 < ended - asked < 1


def test_a_bot_that_never_reads_its_input_cannot_block_the_referee(league):
    # An option larger than any pipe, so that the referee's write would block.
    declared = r"start:out=option name Book type string default\ngrabugeok\nreadyok"
    deaf = {"command": fake(declared, "start:hang"), "options": {"Book": "x" * 500_000}}
    league.write({"deaf": deaf, "plain": fake()}, startup=1, deals=1)
    assert "It isn't reading its input" in league.run(status=1).stderr


@pytest.mark.parametrize("then", ["isready:hang", "isready:close=0"])
def test_a_bot_that_stops_reading_loses_on_time(league, then):
    bot = fake("isready:out=readyok", then, "isready:hang")
    game, _ = league.game(bot, "--time", "0.1+0", "--margin", "0.4")
    assert (game["reason"], game["offender"]) == ("timeout", 0)


def test_a_doubled_reply_is_not_the_next_answer(league):
    game, told = league.game(fake("go#1:out=bestmove {id} {move}"))
    assert (game["reason"], game["offender"]) == ("protocol", 0)
    assert "second or late answer" in told


def test_a_reply_after_the_game_does_not_reach_the_next_one(league):
    league.write({"late": fake("gameover:out=bestmove 1 m"), "plain": fake()}, deals=3)
    league.run()
    assert [game["offender"] for game in league.export()] == [None] * 6


def test_a_late_reply_costs_one_game_and_does_not_reach_the_next(league):
    late = fake("go?slow:skip", "gameover:out=bestmove 1 m")
    (league.path / "slow").touch()
    prompt = fake("gameover?slow:remove=slow")
    league.write({"late": late, "plain": prompt}, time="1.5+0")
    league.run()
    assert [game["reason"] for game in league.export()] == ["timeout", *["magazine"] * 3]


@pytest.mark.parametrize(
    ("text", "cause"), [("x", "a line of over 65,536 bytes"), (r"info x\n", "over 1 MiB")]
)
def test_a_flood_is_a_protocol_fault_in_bounded_memory(league, text, cause):
    process = league.start_game(fake(f"go:flood={text}"), before=under("-d 100000"))
    outcome = league.finish(process)
    assert json.loads(outcome.stdout)["reason"] == "protocol"
    assert cause in outcome.stderr
    assert len(outcome.stderr) < 10_000


def test_an_illegal_move_names_the_legal_ones(league):
    game, told = league.game(fake("go:out=bestmove {id} p7", "go:skip"))
    assert (game["reason"], game["offender"]) == ("illegal", 0)
    assert "Legal: " in told


def test_untidy_output_plays_the_same_game(league):
    untidy = fake(
        r"start:write=\xef\xbb\xbfid name untidy\r\nloading...\r\n\r\n",
        r"start:out=option name\noption name Depth type spin default many\noption\nid",
        r"grabuge:write=grabugeok\r\n",
        "grabuge:skip",
        r"go:out=\xff\xfe\x00\x1b[0m\ninfo\ninfo \xc3\x28\nDEBUG bestmove 1 m\nBESTMOVE 1 m",
        r"go:log=bestmove {id} p7\nsay hello\nreadyok",
        r"go:write= bestmove\t{id}  {move} \r\n",
        "go:skip",
    )
    game, _ = league.game(untidy)
    clean, _ = league.game(fake())
    assert game["reason"] == "magazine"
    assert {**game, "seats": None} == {**clean, "seats": None}


def test_a_slow_start_is_not_on_the_game_clock(league):
    slow = fake("start:sleep=0.8", "isready:sleep=0.8")
    game, _ = league.game(slow, "--time", "0.7+0", "--margin", "0", "--turn-limit", "2")
    assert game["offender"] is None


@pytest.mark.parametrize("with_bots", [False, True], ids=["the referee", "the whole machine"])
def test_time_that_the_referee_spends_suspended_is_nobodys(league, with_bots):
    bot = fake("go#1:touch=asked", "go#1:wait=answer")
    process = league.start_game(bot, "--time", "2+0", "--turn-limit", "4", "--record", "game.txt")
    league.await_file("asked")
    frozen = [x for x in league.processes() if with_bots or x.pid == process.pid]
    for each in frozen:
        each.suspend()
    until(lambda: all(each.status() == "stopped" for each in frozen))
    (league.path / "answer").touch()
    time.sleep(2.2)  # longer than the clock and its margin
    for each in frozen:
        each.resume()
    outcome = league.finish(process)
    assert json.loads(outcome.stdout)["offender"] is None, outcome.stderr


def test_a_bots_words_stay_text(league):
    nasty = r"\x1b[2J\xe2\x80\xa8bestmove 1 m\xc2\x85\x0b\r[red]<b>=1+1"
    talker = fake(f"start:out=id name {nasty}", f"go:out=info {nasty}", f"go#1:out=say {nasty}")
    listener = fake(f"heard:log={nasty}", f"heard:out=bestmove {nasty}")
    process = league.start_game(talker, "--trace", "--record", "game.txt", other=listener)
    told = league.finish(process).stderr
    record = (league.path / "game.txt").read_text()
    assert "heard 0 [2Jbestmove 1 m[red]<b>=1+1\n" in told
    assert r"\x1b[2J\u2028" in told
    assert all(line.isprintable() for line in (told + record).split("\n"))
