"""Runs that are interrupted or killed, in whole or in part. The `ground` checks what is left."""

import json
import os
import signal
import time

import psutil
import pytest

from tests.arena.faults.ground import PROMPTLY, Ground, fake, until

# It leaves processes about, and ignores `quit`, the end of its input and every polite signal.
CLINGING = ("start:stubborn", "start:child", "start:daemon", "quit:hang", "eof:hang")


def write_league(ground, *script):
    """Four games, of which the third hangs until the file `free` exists."""
    third = ("isready#2:out=readyok", "isready#2:stall=free")
    ground.league({"one": fake(*script, *third), "two": fake()})


def start_hung_run(ground, *script):
    """A run that has stored two games and hangs in the third. The next run won't hang."""
    write_league(ground, *script)
    process = ground.start_run()
    ground.await_file("hung")
    until(lambda: ground.stored() == 2)
    (ground.path / "free").touch()
    return process


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The standings and the games of that league when nothing goes wrong."""
    ground = Ground(tmp_path_factory.mktemp("unbroken"))
    write_league(ground)
    (ground.path / "free").touch()
    return ground.run().out, ground.export()


def hung_bots_supervisor(ground):
    return psutil.Process(int(until((ground.path / "hung").read_text))).parent()


def test_clinging_processes_are_gone_when_the_run_ends(ground):
    ground.league({"one": fake(*CLINGING), "two": fake(*CLINGING, "go%2:exit")})
    ground.run()
    assert ground.processes() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_a_hung_game_unscored_and_says_how_to_go_on(ground, number):
    process = start_hung_run(ground, *CLINGING)
    os.killpg(process.pid, number)
    outcome = ground.finish(process, PROMPTLY)
    assert outcome.status == 130
    assert "run the same command again" in outcome.err
    assert ground.stored() == 2


def test_quick_games_are_stored_while_a_long_one_of_brisk_answers_goes_on(ground):
    # From its third game each process takes 4 ms for each of several hundred answers.
    script = ("newgame#3:touch=slow", "go?slow:sleep=0.004")
    ground.league({"one": fake(*script), "two": fake(*script)}, deals=40, rules={"magazine": 20})
    process = ground.start_run()
    ground.await_file("slow")
    assert until(lambda: (stored := ground.stored()) >= 4 and stored) == 4
    os.killpg(process.pid, signal.SIGINT)
    assert ground.finish(process, PROMPTLY).status == 130


def test_ctrl_c_held_down_is_one_clean_stop(ground):
    process = start_hung_run(ground, *CLINGING)
    deadline = time.monotonic() + PROMPTLY
    while process.poll() is None and time.monotonic() < deadline:
        process.send_signal(signal.SIGINT)
        time.sleep(0.0005)
    outcome = ground.finish(process, 1)
    assert outcome.status == 130
    assert outcome.err.count("run the same command again") == 1
    assert ground.stored() == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("stage", ["build", "command"])
def test_a_stop_during_a_build_or_a_handshake_leaves_nothing(ground, stage, number):
    stuck = fake(*CLINGING, "start:touch=stuck", "start:hang")
    ground.league({"one": {"command": fake(), stage: stuck}, "two": fake()})
    process = ground.start_run()
    ground.await_file("stuck")
    os.killpg(process.pid, number)
    assert ground.finish(process, PROMPTLY).status == (130 if number == signal.SIGINT else -9)


def test_a_hangup_under_nohup_stops_nothing(ground):
    ground.league({"one": fake("go:touch=asked", "go:wait=answer"), "two": fake()}, deals=1)
    process = ground.start_run(before=["nohup"])
    ground.await_file("asked")
    os.killpg(process.pid, signal.SIGHUP)
    (ground.path / "answer").touch()
    assert ground.finish(process).status == 0


@pytest.mark.parametrize("victims", ["the arena's group", "the arena and its worker"])
def test_after_sigkill_nothing_is_left_and_the_next_run_ends_the_same(ground, unbroken, victims):
    process = start_hung_run(ground, *CLINGING)
    workers = ground.processes(".worker") if "worker" in victims else []
    for worker in workers:
        worker.suspend()  # so that it can't tidy up in the meantime
        worker.kill()
    os.killpg(process.pid, signal.SIGKILL)
    ground.await_no_process()
    assert (ground.run().out, ground.export()) == unbroken


@pytest.mark.parametrize("victim", ["worker", "supervisor"])
def test_a_game_that_loses_a_process_of_ours_is_played_again(ground, unbroken, victim):
    process = start_hung_run(ground, *CLINGING)
    supervisor = hung_bots_supervisor(ground)
    (supervisor.parent().parent() if victim == "worker" else supervisor).kill()
    outcome = ground.finish(process, 30)
    assert (outcome.status, outcome.out, ground.export()) == (0, *unbroken)


def test_losing_the_launcher_costs_no_game(ground):
    ground.league({"one": fake("go:touch=asked", "go:wait=answer"), "two": fake()})
    process = ground.start_run()
    ground.await_file("asked")
    (worker,) = ground.processes(".worker")
    (launcher,) = worker.children()
    launcher.kill()
    (ground.path / "answer").touch()
    outcome = ground.finish(process)
    assert [row["faults"] for row in json.loads(outcome.out)["standings"]] == [0, 0]
    assert (outcome.status, ground.stored()) == (0, 4)


def test_workers_that_keep_dying_end_the_run_with_an_error_and_no_loss(ground):
    ground.league({"one": fake("go:count=asked", "go:hang"), "two": fake()})
    asked = ground.path / "asked"
    asked.touch()
    process = ground.start_run()
    for killed in range(5):
        until(lambda killed=killed: len(asked.read_text().split()) > killed)
        (worker,) = ground.processes(".worker")
        worker.kill()
    outcome = ground.finish(process, 30)
    assert (outcome.status, ground.stored()) == (2, 0)
    assert "5 workers in a row died during a game between one, two" in outcome.err


def test_a_referee_that_raises_ends_the_run_with_its_error_and_no_loss(ground, monkeypatch):
    (ground.path / "sitecustomize.py").write_text(
        "from grabuge_protocol.wire.session import Session\nSession.closing = lambda *_: 1 / 0\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(ground.path))
    ground.league({"one": fake(*CLINGING), "two": fake()})
    assert "the referee has a bug: ZeroDivisionError" in ground.run(status=2).err
    assert ground.stored() == 0
