"""Where a worker's bots run. The bots are real; how long their turns took is set by hand."""

import os
import secrets
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

from grabuge_arena.league.events import TimeUse
from grabuge_arena.league.schedule import Job, Slot
from grabuge_arena.league.work import placement as module
from grabuge_arena.league.work.crew import Crew, usable_cores
from grabuge_arena.league.work.placement import Placement
from grabuge_arena.league.work.umpire import Umpire
from grabuge_arena.referee.room import Room
from grabuge_arena.referee.spec import BotSpec, Terms
from grabuge_protocol import Rules
from grabuge_protocol.wire.clock import TimeControl

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or usable_cores() < 2, reason="needs Linux and two cores"
)

QUICK, SLOW = 0.0001, 0.02  # seconds a turn

# It has a second thread and a child, and answers with the first legal move. While the file `think`
# exists it first thinks for as long as that says. It notes how many cores it may use in the file
# `ready` before each game, and in `thought` after each thought.
BOT = """
import os, subprocess, sys, threading, time
threading.Thread(target=time.sleep, args=(200,), daemon=True).start()
child = subprocess.Popen(["sleep", "200"], stdin=subprocess.DEVNULL)
def note(name):
    with open(name, "a") as file:
        print(len(os.sched_getaffinity(0)), file=file)
for word, *rest in map(str.split, sys.stdin):
    if word == "grabuge":
        print("id name", os.getpid(), child.pid, "\\ngrabugeok", flush=True)
    elif word == "isready":
        note("ready")
        print("readyok", flush=True)
    elif word == "legal":
        move = rest[0]
    elif word == "go":
        if os.path.exists("think"):
            end = time.process_time() + float(open("think").read())
            while time.process_time() < end:
                pass
            note("thought")
        print("bestmove", rest[1], move, flush=True)
"""


def spec(name, folder):
    return BotSpec(name, command=(sys.executable, "-I", "-S", "-c", BOT), cwd=Path(folder))


@pytest.fixture(autouse=True)
def everywhere(monkeypatch):
    """The cores of this process. Other tests' leagues can't claim them from it."""
    monkeypatch.setattr("grabuge_arena.league.work.cores.CLAIMS", secrets.token_hex(8))
    cores = frozenset(os.sched_getaffinity(0))
    yield cores
    os.sched_setaffinity(0, cores)


@pytest.fixture
def table(tmp_path):
    with Room() as room:
        bots = [room.start(spec(name, tmp_path)) for name in "ab"]
        for bot in bots:
            bot.greet(60)
        yield bots


@pytest.fixture
def placement():
    placement = Placement()
    yield placement
    placement.release()


def threads_of(bot):
    pids = map(int, bot.handshake.name.split())
    threads = [thread.id for pid in pids for thread in psutil.Process(pid).threads()]
    assert len(threads) == 3
    return threads


def cores_in_use(table):
    """The different sets of cores among this process and every thread of the bots."""
    threads = [0, *(thread for bot in table for thread in threads_of(bot))]
    return {frozenset(os.sched_getaffinity(thread)) for thread in threads}


def play(placement, table, *seconds_a_turn):
    """Whether a game of ten turns each, at these speeds, was all on one core."""
    placement.begin(table, complete=True)
    (cores,) = cores_in_use(table)
    for bot, seconds in zip(table, seconds_a_turn, strict=True):
        bot.turns += 10
        bot.clock += 10 * seconds
    placement.spoilt = placement.end()
    return len(cores) == 1


def test_quick_bots_share_a_core_from_their_second_game(placement, table, everywhere):
    assert [play(placement, table, QUICK, QUICK) for _ in range(3)] == [False, True, True]
    placement.release()
    assert cores_in_use(table) == {everywhere}


def test_one_bot_that_thinks_keeps_the_whole_table_free(placement, table):
    assert not any(play(placement, table, QUICK, SLOW) for _ in range(3))


@pytest.mark.parametrize("computes", [True, False])
def test_a_bot_that_turns_slow_is_replaced_and_stays_free_only_if_it_computes(
    placement, table, monkeypatch, computes
):
    for _ in range(100):
        play(placement, table, QUICK, QUICK)
    assert play(placement, table, QUICK, 0.003)  # a hiccup
    assert play(placement, table, QUICK, SLOW)
    if computes:
        monkeypatch.setattr(table[1], "cpu_so_far", lambda: 99.0)
    assert not play(placement, table, QUICK, SLOW)
    assert placement.spoilt == (table[1:] if computes else [])
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: time.monotonic() + 999))
    assert any(play(placement, table, QUICK, QUICK) for _ in range(20)) != computes


def test_a_bot_that_is_quick_only_while_it_is_free_is_held_ever_more_rarely(
    placement, table, monkeypatch
):
    held = []
    clock = SimpleNamespace(monotonic=lambda: 0.02 * len(held))
    monkeypatch.setattr(module, "time", clock)
    for _ in range(200):
        placement.begin(table, complete=True)
        held.append(len(os.sched_getaffinity(0)) == 1)
        for bot in table:
            bot.turns += 10
            bot.clock += 0.065 if held[-1] else 0.001
        assert not placement.end()
    assert sum(held[:100]) > 3 >= sum(held[100:])


def test_a_seat_that_still_needs_a_process_frees_the_table(placement, table, everywhere):
    for _ in range(2):
        play(placement, table, QUICK, QUICK)
    placement.begin(table[:1], complete=False)
    assert cores_in_use(table) == {everywhere}


def test_a_game_is_played_freely_when_the_lease_ends(placement, table, monkeypatch):
    monkeypatch.setattr(module, "LEASE", 0.0)
    assert [play(placement, table, QUICK, QUICK) for _ in range(4)] == [False, True] * 2


def test_cores_that_a_bot_chose_for_itself_are_left_alone(placement, table, everywhere):
    chosen = dict(zip((threads_of(bot)[0] for bot in table), everywhere, strict=False))
    play(placement, table, QUICK, QUICK)
    for thread, core in chosen.items():
        os.sched_setaffinity(thread, {core})
    placement.begin(table, complete=True)
    assert len(os.sched_getaffinity(0)) == 1
    assert all(os.sched_getaffinity(thread) == {core} for thread, core in chosen.items())
    placement.release()
    assert all(os.sched_getaffinity(thread) == {core} for thread, core in chosen.items())


def test_no_two_workers_take_one_core(everywhere):
    workers = [Placement() for _ in range(len(everywhere) + 1)]
    taken = []
    for worker in workers:
        worker.begin([], complete=True)
        taken.append(sorted(os.sched_getaffinity(0)))
        os.sched_setaffinity(0, everywhere)
    assert sorted(taken[:-1]) == [[core] for core in sorted(everywhere)]
    assert taken[-1] == sorted(everywhere)
    workers[0].release()
    workers[-1].begin([], complete=True)
    assert sorted(os.sched_getaffinity(0)) == taken[0]
    for worker in workers:
        worker.release()


@pytest.mark.parametrize(("seconds", "most_held"), [(0.3, 0), (0.01, 4)])
def test_a_bot_that_begins_to_think_soon_has_its_cores_back_and_then_a_new_process(
    tmp_path, monkeypatch, everywhere, seconds, most_held
):
    monkeypatch.setattr(module, "QUICK_TURN", 60.0)  # No load can make these bots slow.
    monkeypatch.setattr(module, "_MOST_SLACK", 60.0)
    monkeypatch.setattr(module, "LEASE", 600.0)
    bots = {name: spec(name, tmp_path) for name in "ab"}
    rules = Rules(2, turn_limit=2 if seconds > 0.1 else 40, discard="one")
    terms = Terms(rules, TimeControl(30_000, 0), startup=60)
    lifeline = os.pipe()
    umpire = Umpire(Crew(terms, bots, {"a": {}, "b": {}}, None), 4, lifeline[0], lambda: None)
    try:
        games = umpire.play(Job((("a",), ("b",)), [(Slot("f", n, 0), n) for n in range(1, 6)]))
        for _ in range(3):
            next(games)
        monkeypatch.setattr(module, "QUICK_TURN", 0.0)
        monkeypatch.setattr(module, "_MOST_SLACK", 0.02)
        (tmp_path / "think").write_text(str(seconds))
        next(games)
        (tmp_path / "think").unlink()
        ended = [event.bot for event in next(games) if isinstance(event, TimeUse)]
    finally:
        umpire.close()
        for descriptor in lifeline:
            os.close(descriptor)
    ready, thought = ((tmp_path / name).read_text().split() for name in ("ready", "thought"))
    free = str(len(everywhere))
    assert ready[:6] == [free] * 4 + ["1"] * 2 and ready[8:] == [free] * 2
    assert thought.count("1") <= most_held < len(thought)
    assert sorted(ended) == ["a", "b"]
    assert os.sched_getaffinity(0) == everywhere
