"""Bots that compute out of turn, hang after a game, or are slow to quit."""

import contextlib
import json
import shutil

import psutil
import pytest

from grabuge_arena import Arena, League
from grabuge_arena.analysis.check.probe import Probe
from grabuge_arena.analysis.check.steps import STEPS
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.launcher import BotLauncher
from grabuge_arena.process.tree import system_lists_children
from tests.league_folder import PLAIN, PYTHON, fake, until
from tests.tools import needs

needs_proc = pytest.mark.skipif(not system_lists_children(), reason="needs /proc")
NAMED = 'Warning: bot "rude" computes out of turn'
SHORT = {"deals": 1, "rules": {"turn_limit": 4}}
SLOW = fake("go#1:sleep=0.3", "go:sleep=0.01")
WAITER = fake("go?moved:wait=paused", "go#1:sleep=0.3")


def rude(league, habit):
    shutil.copy(PLAIN.with_name("rude.py"), league.path)
    return [*PYTHON, "rude.py", habit]


def facts(league, column):
    return [json.loads(text) for (text,) in league.rows(f"SELECT {column} FROM game_facts")]


def states(league):
    """Of the processes that run rude.py, and not of a sandbox around them."""
    found = []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.cmdline()[3:4] == ["rude.py"] and process.cwd().startswith(str(league.path)):
                found.append(process.status())
    return found


def run_past_a_pause(league, habit):
    """The rude bot's opponent holds up its move until the arena has paused that bot."""
    league.write({"rude": rude(league, habit), "slow": WAITER}, **SHORT)
    process = league.start_run()
    until(lambda: psutil.STATUS_STOPPED in states(league))
    (league.path / "paused").touch()
    outcome = league.finish(process)
    assert outcome.returncode == 0, outcome.stderr
    return outcome.stderr


@needs_proc
@pytest.mark.parametrize("habit", ["thread", "daemon", "ponder"])
def test_a_bot_that_computes_out_of_turn_is_named_and_still_told_everything(league, habit):
    told = run_past_a_pause(league, habit)
    assert told.count(NAMED) == 1 and '"slow"' not in told
    assert [game["offender"] for game in league.export()] == [None, None]
    assert league.log("rude").count("gameover\nquit\n") == 2
    # Its next process, which plays the second game, gets no time out of turn.
    seat = league.export()[1]["seats"].index("rude")
    assert facts(league, "cpus")[1][seat] < facts(league, "clocks")[1][seat] + 0.1


@needs_proc
@pytest.mark.parametrize("sandbox", [False, pytest.param(True, marks=needs("bwrap"))])
def test_a_busy_bot_stands_still_on_the_clock_of_another_and_dies_with_the_arena(league, sandbox):
    stuck = {"command": [*PYTHON, "scripted.py", "go:hang"]}
    shutil.copy(PLAIN.with_name("scripted.py"), league.path)
    league.write({"rude": rude(league, "daemon"), "stuck": stuck}, sandbox=sandbox, **SHORT)
    process = league.start_run()
    until(lambda: states(league).count(psutil.STATUS_STOPPED) == 2)
    process.kill()
    until(lambda: not states(league))


@needs_proc
def test_a_burst_like_a_compilers_is_waited_for_and_not_named(league):
    assert "Warning" not in run_past_a_pause(league, "compiler")
    assert max(facts(league, "cpus")[0]) >= 0.3


@needs_proc
@pytest.mark.parametrize("second", ["rude", "twin"])
def test_a_paused_process_that_holds_a_lock_makes_nobody_lose(league, second):
    bots = {"rude": rude(league, "locks"), second: rude(league, "locks"), "slow": SLOW}
    if second == "twin":
        del bots["slow"]
    league.write(bots, players=4, partners="same", time="30+0", deals=2, rules={"turn_limit": 8})
    league.run()
    assert [game["offender"] for game in league.export()] == [None] * 4


@needs_proc
@pytest.mark.parametrize(("busy", "replayed"), [("opponent", True), ("late", False)])
def test_only_an_opponents_computing_earns_a_timeout_a_new_deal(league, busy, replayed):
    bots = {"late": fake("go:hang"), "opponent": fake()}
    bots[busy] += ["isready#1:child=burn=0.4"]
    bots["late"] = {"command": bots["late"], "time": "0.1+0"}
    league.write(bots, players=4, partners="same", **SHORT)
    told = league.run().stderr
    assert told.count("is played again with new cards") == replayed
    assert [game["reason"] for game in league.export()] == ["timeout"] * 2


@needs_proc
def test_each_seat_has_its_clock_time_and_cpu_time_for_each_game(league):
    worker = fake("start:burn=0.3", "go#1:burn=0.1", "go#1:child=burn=0.1", "go#1:reap")
    league.write({"worker": worker, "sleeper": fake("go#1:sleep=0.2")}, **SHORT)
    assert "Warning" not in league.run().stderr
    rows = zip(league.export(), facts(league, "clocks"), facts(league, "cpus"), strict=True)
    for game, clocks, cpus in rows:
        seat = game["seats"].index("worker")
        assert 0.18 <= cpus[seat] < 0.3 and cpus[1 - seat] < 0.05
        assert min(clocks) > 0.15


def test_without_proc_a_game_has_clocks_and_no_cpu_times(league, monkeypatch):
    site = "import os.path as p; e = p.exists; p.exists = lambda x: '/proc' not in str(x) and e(x)"
    (league.path / "site").mkdir()
    (league.path / "site" / "sitecustomize.py").write_text(site)
    monkeypatch.setenv("PYTHONPATH", str(league.path / "site"))
    league.write({"one": SLOW, "two": fake()}, **SHORT)
    with Arena(League.load(league.file)) as arena:
        assert [game.offender for game in arena.play()] == [None, None]
    assert facts(league, "cpus") == [[None, None]] * 2
    assert all(max(clocks) > 0.2 for clocks in facts(league, "clocks"))


def test_a_bot_that_hangs_after_a_game_is_named_and_waited_for_only_twice(league):
    staller = fake("newgame#2:count=waits", "newgame#2:hang")
    league.write({"staller": staller, "plain": fake()}, deals=4, startup=3)
    told = league.run().stderr
    assert told.count('Warning: bot "staller" hung after a game') == 1 and "killed" not in told
    assert [game["offender"] for game in league.export()] == [None] * 8
    assert len((league.path / "waits").read_text().split()) == 2  # It would be 6.


def test_a_bot_that_is_killed_while_quitting_is_named_and_check_notes_it(league):
    saver = fake("quit:sleep=0.8")
    league.write({"saver": fake("quit:hang"), "plain": fake()}, **SHORT)
    told = league.run().stderr
    assert told.count('bot "saver" was killed: it was still running 0.5 s after "quit"') == 1
    assert '"plain"' not in told
    with BotLauncher() as launcher:
        step = next(step for step in STEPS if step.name == "quit")
        remark = step.run(
            Probe(launcher, BotSpec("saver", command=tuple(saver), cwd=league.path), 60, {})
        )
    assert "a league kills it after 0.5 s" in remark
