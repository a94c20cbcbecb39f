"""Runs that are interrupted or killed, in whole or in part. The fixture checks what is left."""

import json
import os
import signal
import time

import psutil
import pytest

from tests.league_folder import PROMPTLY, LeagueFolder, fake, until

# It leaves processes about, and ignores `quit`, the end of its input and every polite signal.
CLINGING = ("start:stubborn", "start:child", "start:daemon", "quit:hang", "eof:hang")


def write_league(league, *script):
    """Four games, of which the third hangs until the file `free` exists."""
    third = ("isready#2:out=readyok", "isready#2:stall")
    league.write({"one": fake(*script, *third), "two": fake()})


def start_hung_run(league, *script):
    """A run that has stored two games and hangs in the third. The next run won't hang."""
    write_league(league, *script)
    process = league.start_run()
    league.await_file("hung")
    until(lambda: league.stored() == 2)
    (league.path / "free").touch()
    return process


@pytest.fixture(scope="module")
def unbroken(tmp_path_factory):
    """The standings and the games of that league when nothing goes wrong."""
    league = LeagueFolder(tmp_path_factory.mktemp("unbroken"))
    write_league(league)
    (league.path / "free").touch()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GRABUGE_TEST_SIGNALS", str(league.path))
        return league.run().stdout, league.export()


def hung_bots_supervisor(league):
    return psutil.Process(int(until((league.path / "hung").read_text))).parent()


def test_clinging_processes_are_gone_when_the_run_ends(league):
    league.write({"one": fake(*CLINGING), "two": fake(*CLINGING, "go%2:exit")})
    league.run()
    assert league.processes() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_a_hung_game_unscored_and_says_how_to_go_on(league, number):
    process = start_hung_run(league, *CLINGING)
    os.killpg(process.pid, number)
    outcome = league.finish(process, PROMPTLY)
    assert outcome.returncode == 130
    assert "run the same command again" in outcome.stderr
    assert league.stored() == 2


def test_quick_games_are_stored_while_a_long_one_of_brisk_answers_goes_on(league):
    # From its third game each process takes 4 ms for each of several hundred answers.
    script = ("newgame#3:touch=slow", "go?slow:sleep=0.004")
    league.write({"one": fake(*script), "two": fake(*script)}, deals=40, rules={"magazine": 20})
    process = league.start_run()
    league.await_file("slow")
    assert until(lambda: (stored := league.stored()) >= 4 and stored) == 4
    os.killpg(process.pid, signal.SIGINT)
    assert league.finish(process, PROMPTLY).returncode == 130


def test_ctrl_c_held_down_is_one_clean_stop(league):
    process = start_hung_run(league, *CLINGING)
    deadline = time.monotonic() + PROMPTLY
    while process.poll() is None and time.monotonic() < deadline:
        process.send_signal(signal.SIGINT)
        time.sleep(0.0005)
    outcome = league.finish(process, 1)
    assert outcome.returncode == 130
    assert outcome.stderr.count("run the same command again") == 1
    assert league.stored() == 2


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("stage", ["build", "command"])
def test_a_stop_during_a_build_or_a_handshake_leaves_nothing(league, stage, number):
    stuck = fake(*CLINGING, "start:touch=stuck", "start:hang")
    league.write({"one": {"command": fake(), stage: stuck}, "two": fake()})
    process = league.start_run()
    league.await_file("stuck")
    os.killpg(process.pid, number)
    assert league.finish(process, PROMPTLY).returncode == (130 if number == signal.SIGINT else -9)


def test_a_hangup_under_nohup_stops_nothing(league):
    league.write({"one": fake("go:touch=asked", "go:wait=answer"), "two": fake()}, deals=1)
    process = league.start_run(before=["nohup"])
    league.await_file("asked")
    os.killpg(process.pid, signal.SIGHUP)
    (league.path / "answer").touch()
    assert league.finish(process).returncode == 0


@pytest.mark.parametrize("victims", ["the arena's group", "the arena and its worker"])
def test_after_sigkill_nothing_is_left_and_the_next_run_ends_the_same(league, unbroken, victims):
    process = start_hung_run(league, *CLINGING)
    workers = league.processes(".worker") if "worker" in victims else []
    for worker in workers:
        worker.suspend()  # so that it can't tidy up in the meantime
        worker.kill()
    os.killpg(process.pid, signal.SIGKILL)
    league.await_no_process()
    assert (league.run().stdout, league.export()) == unbroken


@pytest.mark.parametrize("victim", ["worker", "supervisor"])
def test_a_game_that_loses_a_process_of_ours_is_played_again(league, unbroken, victim):
    process = start_hung_run(league, *CLINGING)
    supervisor = hung_bots_supervisor(league)
    (supervisor.parent().parent() if victim == "worker" else supervisor).kill()
    outcome = league.finish(process, 30)
    assert (outcome.returncode, outcome.stdout, league.export()) == (0, *unbroken)


def test_losing_the_launcher_costs_no_game(league):
    league.write({"one": fake("go:touch=asked", "go:wait=answer"), "two": fake()})
    process = league.start_run()
    league.await_file("asked")
    (worker,) = league.processes(".worker")
    (launcher,) = worker.children()
    launcher.kill()
    (league.path / "answer").touch()
    outcome = league.finish(process)
    assert [row["faults"] for row in json.loads(outcome.stdout)["standings"]] == [0, 0]
    assert (outcome.returncode, league.stored()) == (0, 4)


def test_workers_that_keep_dying_end_the_run_with_an_error_and_no_loss(league):
    league.write({"one": fake("go:count=asked", "go:hang"), "two": fake()})
    asked = league.path / "asked"
    asked.touch()
    process = league.start_run()
    for killed in range(5):
        until(lambda killed=killed: len(asked.read_text().split()) > killed)
        (worker,) = league.processes(".worker")
        worker.kill()
    outcome = league.finish(process, 30)
    assert (outcome.returncode, league.stored()) == (2, 0)
    assert "5 workers in a row died during a game between one, two" in outcome.stderr


def test_a_referee_that_raises_ends_the_run_with_its_error_and_no_loss(league, monkeypatch):
    (league.path / "sitecustomize.py").write_text(
        "from grabuge_protocol.wire.session import Session\nSession.closing = lambda *_: 1 / 0\n"
    )
    monkeypatch.setenv("PYTHONPATH", str(league.path))
    league.write({"one": fake(*CLINGING), "two": fake()})
    process = league.start_run()
    _, told = process.communicate()
    assert process.returncode == 2
    assert told.count("Traceback") == 1
    for part in ("a bug in Grabuge", "worker.py", "in referee_game", "ZeroDivisionError"):
        assert part in told
    assert league.stored() == 0
