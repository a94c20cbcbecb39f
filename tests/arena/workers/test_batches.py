"""How games are cut into batches, and what a runner makes of one. No cluster is needed."""

import re
import threading
import zlib
from pathlib import Path

from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_arena.events import FinishedGame
from grabuge_arena.schedule import BotVersion, GameId, Job
from grabuge_arena.workers.backlog import Backlog
from grabuge_arena.workers.dask.remote import play_batch
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_arena.workers.local import LocalWorkers
from grabuge_protocol import Rules
from grabuge_protocol.wire.clock import TimeControl
from tests.league_folder import PLAIN, PYTHON, fake

SIDES = (("a",), ("b",))
VERSIONS = (BotVersion("a", 1), BotVersion("b", 1))


def job(*numbers):
    return Job(
        SIDES, VERSIONS, tuple((GameId("f00d", n, leg), n) for n in numbers for leg in (0, 1))
    )


def play(worker, batch, seconds):
    return play_batch(worker, batch, seconds, threading.Event())


def ids(batch):
    return [game for each in batch for game, _ in each.games]


def test_the_backlog_counts_what_is_waiting_and_gives_unplayed_games_first():
    backlog = Backlog()
    backlog.add(job(1, 2), later=4)
    backlog.add(job(3, 4), later=0)
    batch = backlog.take_batch(5)
    assert (ids(batch), backlog.left) == (ids([job(1, 2, 3)])[:5], 3)
    backlog.take_back(batch, [FinishedGame(game, None, b"", "", None) for game in ids([job(1)])])
    assert backlog.left == 6
    assert (ids(backlog.take_batch(99)), backlog.left) == (ids([job(2, 3, 4)]), 0)


def test_a_worker_leaves_a_batch_when_its_time_is_up_and_plays_the_rest_with_warm_bots(tmp_path):
    command = tuple(fake("start:count=started", "newgame:sleep=0.1"))
    bots = {name: BotSpec(name, command=command, cwd=Path(tmp_path)) for name in "ab"}
    settings = GameSettings(Rules(2, magazine=1), TimeControl(200_000, 0), startup=60)
    worker = LocalWorkers([None])
    worker.start(WorkerConfig(settings, bots, None))
    batch = [job(*range(1, 9)), job(9)]
    try:
        first = play(worker, batch, 0.0)
        backlog = Backlog()
        backlog.take_back(batch, first)
        worker.start(WorkerConfig(settings, bots, None))
        second = play(worker, backlog.take_batch(99), 200.0)
    finally:
        worker.stop()
    played = [[x.id for x in events if isinstance(x, FinishedGame)] for events in (first, second)]
    assert 1 <= len(played[0]) < 16
    assert played[0] + played[1] == ids(batch)
    assert len((tmp_path / "started").read_text().split()) == 4  # two bots, for either leg


def test_each_job_is_played_with_its_own_options(tmp_path):
    bots = {name: BotSpec(name, command=(*PYTHON, str(PLAIN)), cwd=tmp_path) for name in "ab"}
    settings = GameSettings(Rules(2, magazine=1), TimeControl(200_000, 0), startup=60)
    worker = LocalWorkers([None])
    worker.start(WorkerConfig(settings, bots, None))
    versions = [(BotVersion("a", 1, (("Depth", depth),)), VERSIONS[1]) for depth in "23"]
    try:
        events = play(worker, [job(n)._replace(versions=versions[n - 1]) for n in (1, 2)], 200.0)
    finally:
        worker.stop()
    records = [zlib.decompress(x.record) for x in events if isinstance(x, FinishedGame)]
    assert [re.findall(rb"option Depth (.)", text) for text in records] == [
        [depth] for depth in (b"2", b"2", b"3", b"3")
    ]
