"""What one of a Dask worker's threads plays on: a local worker process, with its warm bots.

The runner is in that process, and not in the thread, so that no bot's clock runs while it waits
for Python's lock behind Dask or behind another game.
"""

import threading
import time
from collections.abc import Sequence
from contextlib import closing
from itertools import takewhile

from grabuge_arena.events import Benched, Event, FinishedGame, Logged
from grabuge_arena.schedule import GameId, Job
from grabuge_arena.workers.interface import WorkerConfig, usable_cores
from grabuge_arena.workers.local import LocalWorkers

_MOST_REMEMBERED = 50_000  # games, after which new bots cost less than the memory
_MOST_LOG = 4 << 20  # bytes, after which a batch is cut short


class BatchRunner:
    """Plays one batch at a time, and keeps its bots between them."""

    def __init__(self, config: WorkerConfig, closing: threading.Event) -> None:
        self._config, self._closing = config, closing
        self._seen: set[GameId] = set()
        self._worker = LocalWorkers(1, on_machine=usable_cores())

    def play(self, batch: Sequence[Job], seconds: float) -> list[Event]:
        """The batch's events.

        It ends with the game under way after `seconds`, so that results are never long held, or if
        a bot won't start. It ends at once when `closing` is set.
        """
        events: list[Event] = []
        # Dask may run a task twice, and the arena may send a game again. The bots that are here
        # would know its cards.
        slots = [slot for job in batch for slot, _ in job.games]
        if not self._seen.isdisjoint(slots) or len(self._seen) > _MOST_REMEMBERED:
            events += self.close()
        deadline, logged, enough = time.monotonic() + seconds, 0, False
        jobs = takewhile(lambda _: not enough, batch)
        with closing(self._worker.play(self._config, jobs, len(slots))) as rounds:
            for new in rounds:
                events += new
                self._seen.update(event.slot for event in new if isinstance(event, FinishedGame))
                logged += sum(len(event.data) for event in new if isinstance(event, Logged))
                if self._closing.is_set():
                    break
                benched = any(isinstance(event, Benched) for event in new)
                if benched or logged > _MOST_LOG or time.monotonic() > deadline:
                    enough = True
                    self._worker.drop()
        return events

    def close(self) -> list[Event]:
        """End the bots, and give the last events. A later batch gets new ones."""
        self._seen.clear()
        return self._worker.stop()
