"""One of a Dask worker's threads plays through a local worker process, with its warm bots.

The referee is in that process, and not in the thread, so that no bot's clock runs while it waits
for Python's lock behind Dask or behind another game.
"""

import sys
import threading
import time
from collections.abc import Mapping, Sequence

from grabuge_arena.events import Event, Logged, StartFailed
from grabuge_arena.schedule import Job
from grabuge_arena.workers.cores import usable_cores
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_arena.workers.local import LocalWorkers

_MOST_LOG = 4 << 20  # bytes, after which a batch is cut short


class BatchRunner:
    """Plays one batch at a time, and keeps its bots between them."""

    def __init__(
        self, config: WorkerConfig, env: Mapping[str, str], closing: threading.Event
    ) -> None:
        self._config, self._closing = config, closing
        self._worker = LocalWorkers([None], on_machine=usable_cores(), env=env)

    def play(self, batch: Sequence[Job], seconds: float) -> list[Event]:
        """The batch's events.

        It ends with the game under way after `seconds`, so that results are never long held, or if
        a bot won't start. It ends at once when `closing` is set.
        """
        events: list[Event] = []
        deadline, logged = time.monotonic() + seconds, 0
        self._worker.start(self._config)
        for job in batch:
            self._worker.submit(job, later=sys.maxsize)  # The arena has cut the jobs to size.
        while self._worker.busy and not self._closing.is_set():
            new = self._worker.receive()
            events += new
            logged += sum(len(event.data) for event in new if isinstance(event, Logged))
            failed = any(isinstance(event, StartFailed) for event in new)
            if failed or logged > _MOST_LOG or time.monotonic() > deadline:
                self._worker.cancel({job.match for job in batch})
        return events

    def close(self) -> list[Event]:
        """End the bots, and give the last events. A later batch gets new ones."""
        return self._worker.stop()
