"""Leagues on a healthy cluster."""

import itertools
import json
import logging
import math
import random
import re
import signal
import sys
import time
from contextlib import closing, contextmanager
from hashlib import sha256

import psutil
import pytest

from grabuge_arena import Arena, League
from grabuge_arena.entrants import cache
from grabuge_arena.schedule import BotVersion, GameId, Job
from grabuge_arena.workers.dask.client import DaskClient
from grabuge_arena.workers.dask.cluster import BATCHES_PER_THREAD, DaskWorkers
from grabuge_arena.workers.dask.remote import RemoteRun, call
from tests.arena.modes.tune.test_tune import FLAGS, tunable
from tests.arena.workers.dask.processes import ended
from tests.arena.workers.dask.witnesses import Witnesses
from tests.league_folder import PROMPTLY, LeagueFolder, until
from tests.repositories import commit, git
from tests.tools import needs

THREADS = 4
SIDES = (("first",), ("last",))


def is_free(lock):
    return not lock.exists() or cache._is_free(lock)


def assert_workers_left_empty(cluster):
    for worker in cluster.workers:
        until(lambda worker=worker: not psutil.Process(worker.pid).children(recursive=True), 10)


def test_two_leagues_at_once_each_get_the_games_of_a_local_run(cluster, started, tmp_path):
    # The same names, seed and so game ids, but in one league "first" is another bot.
    other = {"builtin": "greedy", "command": None}
    one, two = leagues = [LeagueFolder(tmp_path / name) for name in ("one", "two")]
    witnesses = [Witnesses(one, deals=30), Witnesses(two, deals=30, first=other)]
    for bots in witnesses:
        bots.hold()
    arenas = [started.arena("run", x.file, "--scheduler", cluster.address) for x in leagues]
    until(lambda: all("Playing" in arena.said() for arena in arenas))
    for bots in witnesses:
        bots.let_go()
    for arena in arenas:
        assert "Games at a time: 4" in ended(arena, 0)
    assert_workers_left_empty(cluster)

    # Bots stay warm, though a batch that a slow machine cuts short needs new ones for its rest.
    served = list(map(len, witnesses[0].seeds_by_process()))
    assert sum(served) > 2 * len(served)
    turns = one.query("SELECT sum(turns) FROM time_use")
    assert turns == sum(game["turns"] for game in one.export())
    assert "witness here" in one.log("last")

    exports = [league.export() for league in leagues]
    assert exports[0] != exports[1]
    for league, from_cluster in zip(leagues, exports, strict=True):
        local = league.path / "local"
        ended(started.arena("run", league.file, "--out", local, "--concurrency", 1), 0)
        assert len(from_cluster) == 60
        assert from_cluster == league.export("--out", local)


@pytest.mark.quick
def test_sprt_reaches_the_verdict_of_a_local_run(cluster, started):
    test = ["sprt", "greedy", "random", "--players", 2, "--magazine", 3, "--seed", 5, "--json"]
    test += ["--elo1", 100, "--time", "600+1", "--startup", 60]
    runs = [
        started.arena(*test, "--scheduler", cluster.address),
        started.arena(*test, "--concurrency", 1),
    ]
    assert "Games at a time: 4" in ended(runs[0], 0)
    ended(runs[1], 0)
    assert json.loads(runs[0].printed()) == json.loads(runs[1].printed())
    assert_workers_left_empty(cluster)


def test_tune_ends_as_a_local_run_does_though_some_values_fail(cluster, started, tmp_path):
    test = ["tune", tunable("go:Aim > 38", "isready:Idle < 35"), *FLAGS, "--deals", 24, "--json"]
    runs = [
        started.arena(*test, "--out", tmp_path / "far", "--scheduler", cluster.address),
        started.arena(*test, "--out", tmp_path / "near", "--concurrency", 1),
    ]
    assert "Games at a time: 4" in ended(runs[0], 0)
    ended(runs[1], 0)
    far, near = (json.loads(run.printed()) for run in runs)
    assert far == near
    assert {failure["reason"] for failure in far["failures"]} == {"crash", "start"}
    assert_workers_left_empty(cluster)


def test_a_sweep_that_began_here_goes_on_there(cluster, started, tmp_path):
    def scores(*flags):
        run = started.arena("sweep", tunable(), "--param=Aim=10,70", *FLAGS, "--json", *flags)
        ended(run, 0)
        return [(row["deals"], row["score"]) for row in json.loads(run.printed())["rows"]]

    scores("--deals", 2, "--out", tmp_path / "far")
    far = scores("--deals", 8, "--out", tmp_path / "far", "--scheduler", cluster.address)
    assert far == scores("--deals", 8, "--out", tmp_path / "near")


def test_workers_on_one_machine_build_a_bot_once(cluster, started, league):
    builds = league.path / "builds.log"
    build = f"echo begun >> {builds}; sleep 0.3; echo done >> {builds}"
    Witnesses(league, deals=1, first={"build": ["sh", "-c", build]})
    for deals in (1, 2):
        assert_workers_left_empty(cluster)
        until(lambda: is_free(cluster.folder / "cache/grabuge/work/1.lock"))
        league.update(deals=deals)
        ended(started.arena("run", league.file, "--scheduler", cluster.address), 0)
    # The arena's own build, and then one for both workers.
    assert builds.read_text().split() == ["begun", "done"] * 2


@needs("bwrap")
def test_the_sandbox_holds_on_the_workers(cluster, started, league):
    Witnesses(league, deals=1, sandbox=True, seed=1 << 100)
    shy = f"test -e {league.file} || exec {sys.executable} -S witness.py /tmp 0"
    league.update(bots=["greedy", {"name": "shy", "cwd": "bots", "command": ["sh", "-c", shy]}])
    ended(started.arena("run", league.file, "--scheduler", cluster.address), 0)
    assert [game["offender"] for game in league.export()] == [None, None]


def test_a_bot_that_stops_starting_is_benched(cluster, started, league):
    # It passes the checks, in which no game begins, and fails at every "newgame".
    quitter = {"command": ["sh", "-c", "read x; echo grabugeok; read x"]}
    Witnesses(league, deals=10**6, first=quitter)
    said = ended(started.arena("run", league.file, "--scheduler", cluster.address), 1)
    assert 'Bot "first" is benched for this run: it failed to start' in said


def test_a_paused_worker_is_named_and_holds_up_nobody(cluster, started, league):
    def pause_at(fraction, dask_worker):
        dask_worker.memory_manager.memory_pause_fraction = fraction

    bots = Witnesses(league, deals=12)
    bots.hold()
    with cluster.client() as client:
        first, second = client.nthreads()
        try:
            client.run(pause_at, 1e-9, workers=[first])
            arena = started.arena("run", league.file, "--scheduler", cluster.address)
            until(lambda: bots.held() == 2)
            assert f"Warning: Dask has paused worker {first}" in arena.said()
            client.run(pause_at, 0.8, workers=[first])
            until(lambda: bots.held() == THREADS)
            client.run(pause_at, 1e-9, workers=[second])  # with two games, and two batches to come
            until(lambda: f"paused worker {second}" in arena.said())
            bots.let_go()
            assert f"Worker {first} has joined" in ended(arena, 0)
        finally:
            client.run(pause_at, 0.8)
    assert league.stored() == 24
    assert_workers_left_empty(cluster)


LIBRARY_USER = """
import json, logging, sys, threading, warnings
import distributed
from grabuge_arena import Arena, League

def state():
    names = "distributed distributed.client distributed.core dask tornado asyncio".split()
    loggers = [logging.root, *map(logging.getLogger, names)]
    return {
        "threads": sorted(thread.name for thread in threading.enumerate()),
        "loggers": [repr((x, x.disabled, x.propagate, x.handlers, x.filters)) for x in loggers],
        "filters": list(map(repr, warnings.filters)),
    }

before = state()
with Arena(League.load(sys.argv[1]), scheduler=sys.argv[2]) as arena:
    for game in arena.play():
        break
    missing = arena.missing
    rest = len(list(arena.play()))
for thread in set(threading.enumerate()) - {threading.main_thread()}:
    thread.join(5)  # On a busy machine it may still be closing.
print(json.dumps([before, state(), missing, rest, arena.missing]))
"""


def test_a_script_can_stop_and_go_on_and_is_left_as_it_was(cluster, started, league):
    Witnesses(league, deals=40, concurrency=None)
    script = started.start(["-c", LIBRARY_USER, league.file, cluster.address], {})
    assert ended(script, 0) == ""
    before, after, missing, rest, at_last = json.loads(script.printed())
    assert after == before
    assert (rest, at_last, league.stored()) == (missing, 0, 80)
    assert rest > 0
    assert_workers_left_empty(cluster)


# Gives the workers a setting that their referees can't use.
BUGGY_ARENA = """
from dataclasses import replace
from grabuge_arena.workers.dask.cluster import DaskWorkers
from grabuge_cli.arena import main

start = DaskWorkers.start
def start_spoilt(self, config):
    start(self, replace(config, settings=replace(config.settings, margin=None)))
DaskWorkers.start = start_spoilt
main()
"""


def test_a_bug_in_a_worker_comes_with_its_whole_traceback(cluster, started, league):
    Witnesses(league)
    arena = started.start(
        ["-c", BUGGY_ARENA, "run", league.file, "--scheduler", cluster.address], {}
    )
    assert arena.wait(120) == 2
    message, traceback = arena.said().split("Traceback (most recent call last):")
    assert re.search(r"on worker tcp://127.0.0.1:\d+: this is a bug in Grabuge", message)
    assert re.search(r"(?s)worker\.py.* in main\n.*game\.py.*\n\w+Error: .*None", traceback)
    assert league.stored() == 0
    assert_workers_left_empty(cluster)


def test_ctrl_c_ends_the_run_and_its_bots(cluster, started, league):
    bots = Witnesses(league, deals=10**6)
    bots.hold(game=4)
    arena = started.arena("run", league.file, "--scheduler", cluster.address)
    until(lambda: bots.held() == THREADS)
    begun = len({seed for seeds in bots.seeds_by_process() for seed in seeds}) // 2
    arena.send_signal(signal.SIGINT)
    arena.wait(PROMPTLY)
    assert "run the same command again" in ended(arena, 130)
    until(lambda: not bots.living(), PROMPTLY)
    assert 0 < len(league.export()) <= begun - THREADS
    assert all(game["offender"] is None for game in league.export())


def test_killing_the_arena_ends_its_bots(cluster, started, league):
    bots = Witnesses(league)
    bots.hold()
    arena = started.arena("run", league.file, "--scheduler", cluster.address)
    until(lambda: bots.held() == THREADS)
    arena.kill()
    until(lambda: not bots.living(), PROMPTLY)
    assert_workers_left_empty(cluster)


def test_killing_the_arena_ends_a_build_on_a_worker(cluster, started, league):
    bots = Witnesses(league)
    built = league.path / "built.log"
    build = f"test -e {built} && touch {bots.notes}/$$ && exec sleep 500; touch {built}"
    first, last = bots.entries
    league.update(bots=[first | {"build": ["sh", "-c", build]}, last])
    arena = started.arena("run", league.file, "--scheduler", cluster.address)
    until(bots.living)
    arena.kill()
    assert_workers_left_empty(cluster)
    until(lambda: not bots.living(), PROMPTLY)


@contextmanager
def started_workers(cluster, league):
    with Arena(League.load(league.file)) as arena, closing(DaskClient(cluster.address)) as client:
        workers = DaskWorkers(client)
        workers.start(arena._lineup.worker_config())
        yield client, workers
        workers.stop()


def deal(number):
    versions = tuple(BotVersion(name, 1) for (name,) in SIDES)
    return Job(SIDES, versions, tuple((GameId("f00d", number, leg), number) for leg in (0, 1)))


def test_an_endless_schedule_is_drawn_on_only_as_games_finish(cluster, league):
    bots = Witnesses(league)
    bots.hold()
    numbers = itertools.count()
    with started_workers(cluster, league) as (_, workers):
        deadline = math.inf
        while time.monotonic() < deadline:
            while workers.needs_job():
                workers.submit(deal(next(numbers)), later=10**9)
            workers.receive()
            if bots.held() == THREADS:
                deadline = min(deadline, time.monotonic() + 1)
    assert next(numbers) == THREADS * BATCHES_PER_THREAD + 1  # and one that waits in the arena


def test_a_batch_that_runs_again_gets_bots_that_have_not_seen_it(cluster, league):
    bots = Witnesses(league)
    with started_workers(cluster, league) as (client, workers):
        while not workers._begun:
            workers.receive()
        member = next(iter(workers._members.values()))
        for number in (1, 2, 1, 3):
            task = client.submit(
                member.address, call, member.key, RemoteRun.play, [deal(number)], 60
            )
            assert task.result(60).events
    processes = bots.seeds_by_process()
    assert len(processes) == 8  # warm for the second deal and the last, and new for the repeat
    assert all(len(seeds) == len(set(seeds)) == 2 for seeds in processes)


@needs("git")
def test_workers_fetch_each_file_once_and_need_none_of_the_authors(cluster, league, caplog):
    caplog.set_level(logging.DEBUG, "grabuge_arena.workers")
    league.write([league.bot("new"), league.bot("old", revision="HEAD")], deals=1)
    git("init", cwd=league.path)
    commit(league.path)
    weights = random.Random(1).randbytes(9 << 20)  # which takes several tasks
    check = f"assert sha256(open('net', 'rb').read()).digest() == {sha256(weights).digest()}"
    (league.path / "net").write_bytes(weights)
    source = f"from hashlib import sha256; {check}\n{(league.path / 'new.py').read_text()}"
    for deals in (1, 2):
        caplog.clear()
        league.update(deals=deals)
        (league.path / "new.py").write_text(source)
        with Arena(League.load(league.file), scheduler=cluster.address) as arena:
            (league.path / "new.py").unlink()
            assert [game.offender for game in arena.play()] == [None] * 2
        assert ("fetches" in caplog.text) == (deals == 1)
