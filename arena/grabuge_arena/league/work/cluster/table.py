"""What one of a Dask worker's threads plays on: a local worker process, with its warm bots.

The umpire is in that process, and not in the thread, so that no bot's clock runs while it waits
for Python's lock behind Dask or behind another game.
"""

import threading
from collections import deque

from grabuge_arena.league.events import Benched, Event, Played
from grabuge_arena.league.schedule import Job, Slot
from grabuge_arena.league.work.crew import Crew, usable_cores
from grabuge_arena.league.work.local import LocalWorkers

_MOST_REMEMBERED = 50_000  # games, after which new bots cost less than the memory


class Table:
    """Plays one job at a time, and keeps its bots between them."""

    def __init__(self, crew: Crew, closing: threading.Event) -> None:
        self._crew, self._closing = crew, closing
        self._seat_anew()

    def _seat_anew(self) -> None:
        self._seen: set[Slot] = set()
        self._jobs: deque[Job] = deque()
        self._worker = LocalWorkers(1, on_machine=usable_cores())
        # Never run to its end: it is resumed only while a job of ours is unfinished.
        self._events = self._worker.play(self._crew, iter(self._next_job, None))

    def _next_job(self) -> Job:
        return self._jobs.popleft()

    def play(self, job: Job) -> list[Event]:
        """The job's events. It ends early if a bot won't start, or once `closing` is set."""
        events: list[Event] = []
        left = {slot for slot, _ in job.games}
        # Dask may run a task twice, and the arena may send a game again. The bots that are here
        # would know its cards.
        if not self._seen.isdisjoint(left) or len(self._seen) > _MOST_REMEMBERED:
            events += self.close()
            self._seat_anew()
        self._seen |= left
        self._jobs.append(job)
        while left and not self._closing.is_set():
            for event in next(self._events):
                events.append(event)
                if isinstance(event, Played):
                    left.discard(event.slot)
                elif isinstance(event, Benched):
                    left.clear()
        return events

    def close(self) -> list[Event]:
        """End the bots, and give the last events."""
        self._events.close()
        return self._worker.stop()
