"""Where a worker's bots run. The bots are real; how long their turns took is set by hand."""

import os
import secrets
import sys
from pathlib import Path

import psutil
import pytest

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

# It has a second thread and a child. It answers with the first legal move, but first logs how many
# cores it may use, and once the file `think` exists it waits until that is more than one.
BOT = """
import os, subprocess, sys, threading, time
threading.Thread(target=time.sleep, args=(200,), daemon=True).start()
child = subprocess.Popen(["sleep", "200"], stdin=subprocess.DEVNULL)
for word, *rest in map(str.split, sys.stdin):
    if word == "grabuge":
        print("id name", os.getpid(), child.pid, "\\ngrabugeok", flush=True)
    elif word == "isready":
        print(len(os.sched_getaffinity(0)), end=" ", file=sys.stderr, flush=True)
        print("readyok", flush=True)
    elif word == "legal":
        move = rest[0]
    elif word == "go":
        while os.path.exists("think") and len(os.sched_getaffinity(0)) == 1:
            time.sleep(0.01)
        print("bestmove", rest[1], move, flush=True)
"""


def spec(name, folder):
    return BotSpec(name, command=(sys.executable, "-I", "-S", "-c", BOT), cwd=Path(folder))


@pytest.fixture(autouse=True)
def everywhere(monkeypatch):
    """The cores of this process. Other tests' leagues can't claim them from it."""
    monkeypatch.setattr(module, "CLAIMS", secrets.token_hex(8))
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
    placement.end()
    return len(cores) == 1


def test_quick_bots_share_a_core_from_their_second_game(placement, table, everywhere):
    assert [play(placement, table, QUICK, QUICK) for _ in range(3)] == [False, True, True]
    placement.release()
    assert cores_in_use(table) == {everywhere}


def test_one_bot_that_thinks_keeps_the_whole_table_free(placement, table):
    assert not any(play(placement, table, QUICK, SLOW) for _ in range(3))


def test_a_hiccup_is_forgiven_and_thinking_is_not(placement, table):
    for _ in range(100):
        play(placement, table, QUICK, QUICK)
    speeds = (0.003, QUICK, SLOW, QUICK, QUICK)
    assert [play(placement, table, QUICK, x) for x in speeds] == [True, True, True, False, False]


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


def test_a_bot_that_begins_to_think_gets_its_cores_back_in_mid_move(
    tmp_path, monkeypatch, everywhere
):
    monkeypatch.setattr(module, "QUICK_TURN", 60.0)  # No load can make these bots slow.
    monkeypatch.setattr(module, "LEASE", 600.0)
    bots = {name: spec(name, tmp_path) for name in "ab"}
    terms = Terms(Rules(2, magazine=2), TimeControl(30_000, 0), startup=60)
    lifeline = os.pipe()
    umpire = Umpire(Crew(terms, bots, {"a": {}, "b": {}}, None), 4, lifeline[0], lambda: None)
    try:
        games = umpire.play(Job((("a",), ("b",)), [(Slot("f", n, 0), n) for n in range(1, 5)]))
        logs = [next(games)[0].data for _ in range(3)]
        monkeypatch.setattr(module, "QUICK_TURN", 0.001)
        (tmp_path / "think").touch()
        log, *_, last = next(games)
    finally:
        umpire.close()
        for descriptor in lifeline:
            os.close(descriptor)
    assert [int(text) for text in (*logs, log.data)] == [len(everywhere)] * 2 + [1, 1]
    assert last.summary.offender is None
    assert os.sched_getaffinity(0) == everywhere
