"""How games are cut into batches, and what a table makes of one. No cluster is needed."""

import threading
from pathlib import Path

from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_arena.events import FinishedGame
from grabuge_arena.schedule import GameId, Job
from grabuge_arena.workers.dask.backlog import Backlog
from grabuge_arena.workers.dask.batch_runner import BatchRunner
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_protocol import Rules
from grabuge_protocol.wire.clock import TimeControl
from tests.league_folder import fake

SIDES = (("a",), ("b",))


def job(*numbers):
    return Job(SIDES, tuple((GameId("f00d", n, leg), n) for n in numbers for leg in (0, 1)))


def slots(batch):
    return [slot for each in batch for slot, _ in each.games]


def test_the_backlog_counts_what_is_waiting_and_gives_unplayed_games_first():
    backlog = Backlog(iter([job(1, 2), job(3, 4)]), 8)
    batch = backlog.take(5)
    assert (slots(batch), backlog.games) == (slots([job(1, 2, 3)])[:5], 3)
    backlog.take_back(batch, [FinishedGame(slot, None, b"", "", None) for slot in slots([job(1)])])
    assert backlog.games == 6
    assert (slots(backlog.take(99)), backlog.games) == (slots([job(2, 3, 4)]), 0)


def test_a_table_leaves_a_batch_when_its_time_is_up_and_plays_the_rest_with_warm_bots(tmp_path):
    command = tuple(fake("start:count=started", "newgame:sleep=0.1"))
    bots = {name: BotSpec(name, command=command, cwd=Path(tmp_path)) for name in "ab"}
    terms = GameSettings(Rules(2, magazine=1), TimeControl(200_000, 0), startup=60)
    table = BatchRunner(WorkerConfig(terms, bots, {"a": {}, "b": {}}, None), threading.Event())
    batch = [job(*range(1, 9)), job(9)]
    try:
        first = table.play(batch, 0.0)
        backlog = Backlog(iter(()), 0)
        backlog.take_back(batch, first)
        second = table.play(backlog.take(99), 200.0)
    finally:
        table.close()
    played = [[x.slot for x in events if isinstance(x, FinishedGame)] for events in (first, second)]
    assert 1 <= len(played[0]) < 16
    assert played[0] + played[1] == slots(batch)
    assert len((tmp_path / "started").read_text().split()) == 4  # two bots, for either leg
