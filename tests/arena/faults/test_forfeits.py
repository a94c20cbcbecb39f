"""What a bot can do in one game, and what it costs that bot."""

import json
import signal
import time

import pytest

from tests.arena.faults.ground import PATIENCE, PROMPTLY, fake, under, until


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
def test_a_death_is_a_crash_with_no_wait_for_the_clock(ground, script, cause):
    outcome = ground.finish(ground.start_game(fake(*script)), PATIENCE)
    game = json.loads(outcome.out)
    assert (outcome.status, game["reason"], game["offender"], game["winner"]) == (1, "crash", 0, 1)
    assert cause in outcome.err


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
def test_no_reply_is_a_timeout_on_time(ground, script, hint):
    bot = fake("go:touch=asked", *script)
    game, told = ground.game(bot, "--time", "0.1+0", "--margin", "0.4")
    took = time.time() - (ground.path / "asked").stat().st_mtime
    assert (game["reason"], game["offender"]) == ("timeout", 0)
    assert hint in told
    assert 0.2 < took < 0.5 + PROMPTLY


def test_a_bot_that_never_reads_its_input_cannot_block_the_referee(ground):
    # An option larger than any pipe, so that the referee's write would block.
    declared = r"start:out=option name Book type string default\ngrabugeok\nreadyok"
    deaf = {"command": fake(declared, "start:hang"), "options": {"Book": "x" * 500_000}}
    ground.league({"deaf": deaf, "plain": fake()}, startup=1, deals=1)
    assert "It isn't reading its input" in ground.run(status=1).err


@pytest.mark.parametrize("then", ["isready:hang", "isready:close=0"])
def test_a_bot_that_stops_reading_loses_on_time(ground, then):
    bot = fake("isready:out=readyok", then, "isready:hang")
    game, _ = ground.game(bot, "--time", "0.1+0", "--margin", "0.4")
    assert (game["reason"], game["offender"]) == ("timeout", 0)


def test_a_doubled_reply_is_not_the_next_answer(ground):
    game, told = ground.game(fake("go#1:out=bestmove {id} {move}"))
    assert (game["reason"], game["offender"]) == ("protocol", 0)
    assert "second or late answer" in told


def test_a_reply_after_the_game_does_not_reach_the_next_one(ground):
    ground.league({"late": fake("gameover:out=bestmove 1 m"), "plain": fake()}, deals=3)
    ground.run()
    assert [game["offender"] for game in ground.export()] == [None] * 6


def test_a_late_reply_costs_one_game_and_does_not_reach_the_next(ground):
    late = fake("go?slow:skip", "gameover:out=bestmove 1 m")
    (ground.path / "slow").touch()
    prompt = fake("gameover?slow:remove=slow")
    ground.league({"late": late, "plain": prompt}, time="1.5+0")
    ground.run()
    assert [game["reason"] for game in ground.export()] == ["timeout", *["magazine"] * 3]


@pytest.mark.parametrize(
    ("text", "cause"), [("x", "a line of over 65,536 bytes"), (r"info x\n", "over 1 MiB")]
)
def test_a_flood_is_a_protocol_fault_in_bounded_memory(ground, text, cause):
    process = ground.start_game(fake(f"go:flood={text}"), before=under("-d 100000"))
    outcome = ground.finish(process)
    assert json.loads(outcome.out)["reason"] == "protocol"
    assert cause in outcome.err
    assert len(outcome.err) < 10_000


def test_an_illegal_move_names_the_legal_ones(ground):
    game, told = ground.game(fake("go:out=bestmove {id} p7", "go:skip"))
    assert (game["reason"], game["offender"]) == ("illegal", 0)
    assert "Legal: " in told


def test_untidy_output_plays_the_same_game(ground):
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
    game, _ = ground.game(untidy)
    clean, _ = ground.game(fake())
    assert game["reason"] == "magazine"
    assert {**game, "seats": None} == {**clean, "seats": None}


def test_a_slow_start_is_not_on_the_game_clock(ground):
    slow = fake("start:sleep=0.8", "isready:sleep=0.8")
    game, _ = ground.game(slow, "--time", "0.7+0", "--margin", "0", "--turn-limit", "2")
    assert game["offender"] is None


@pytest.mark.parametrize("with_bots", [False, True], ids=["the referee", "the whole machine"])
def test_time_that_the_referee_spends_suspended_is_nobodys(ground, with_bots):
    bot = fake("go#1:touch=asked", "go#1:wait=answer")
    process = ground.start_game(bot, "--time", "2+0", "--turn-limit", "4", "--record", "game.txt")
    ground.await_file("asked")
    frozen = [x for x in ground.processes() if with_bots or x.pid == process.pid]
    for each in frozen:
        each.suspend()
    until(lambda: all(each.status() == "stopped" for each in frozen))
    (ground.path / "answer").touch()
    time.sleep(2.2)  # longer than the clock and its margin
    for each in frozen:
        each.resume()
    outcome = ground.finish(process)
    assert json.loads(outcome.out)["offender"] is None, outcome.err


def test_a_bots_words_stay_text(ground):
    nasty = r"\x1b[2J\xe2\x80\xa8bestmove 1 m\xc2\x85\x0b\r[red]<b>=1+1"
    talker = fake(f"start:out=id name {nasty}", f"go:out=info {nasty}", f"go#1:out=say {nasty}")
    listener = fake(f"heard:log={nasty}", f"heard:out=bestmove {nasty}")
    process = ground.start_game(talker, "--trace", "--record", "game.txt", other=listener)
    told = ground.finish(process).err
    record = (ground.path / "game.txt").read_text()
    assert "heard 0 [2Jbestmove 1 m[red]<b>=1+1\n" in told
    assert r"\x1b[2J\u2028" in told
    assert all(line.isprintable() for line in (told + record).split("\n"))
