"""A local worker process: `python -m grabuge_arena.workers.worker DESCRIPTOR`.

It exchanges the messages of interface.py on DESCRIPTOR. The arena never writes to its standard
input, and closes that to stop it, as the system does if the arena is killed.
"""

import contextlib
import gc
import os
import select
import sys
import time
from multiprocessing.connection import Connection

from grabuge_arena.events import Event, FinishedGame
from grabuge_arena.process.spawner import SupervisorLostError
from grabuge_arena.schedule import Job
from grabuge_arena.workers.interface import Failure, Setup, Update
from grabuge_arena.workers.job_runner import JobRunner, StoppedError

_MOST_HELD = 0.2  # seconds


class _Outbox:
    """Holds finished games for a moment: waking the arena costs as much as a dozen quick moves."""

    def __init__(self, arena: Connection) -> None:
        self._arena = arena
        self._held: list[Event] = []
        self._due = 0.0

    def add(self, events: list[Event]) -> None:
        """Logs can be large, and a forfeit may bench a bot, so only a clean game waits."""
        self._held += events
        match events:
            case [FinishedGame(evidence=None)]:
                self.send_if_due()
            case _:
                self.send()

    def send_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self.send()

    def send(self, *, job_done: bool = False) -> None:
        if self._held or job_done:
            held, self._held = self._held, []
            self._arena.send(Update(held, job_done))
            self._due = time.monotonic() + _MOST_HELD


def main() -> None:
    """Play jobs until standard input closes."""
    gc.freeze()  # No collection, the one at exit included, need look at the modules.
    arena = Connection(int(sys.argv[1]))
    with contextlib.suppress(ConnectionError, EOFError):  # The arena has gone.
        try:
            _work(arena, arena.recv())
        except (StoppedError, SupervisorLostError):
            pass  # If the arena still wants this job played, it will start another worker.
        except (ConnectionError, EOFError):
            raise
        except Exception as error:
            arena.send(Failure.of(error))


def _work(arena: Connection, setup: Setup) -> None:
    if setup.cores:
        os.sched_setaffinity(0, setup.cores)  # The bots inherit it.
    outbox = _Outbox(arena)
    runner = JobRunner(setup.config, setup.capacity, sys.stdin.fileno(), outbox.send_if_due)
    try:
        _serve(arena, outbox, runner)
    finally:
        try:
            outbox.send()
        finally:
            arena.send(Update(runner.close()))


def _serve(arena: Connection, outbox: _Outbox, runner: JobRunner) -> None:
    messages = select.poll()
    messages.register(arena, select.POLLIN)
    anything = select.poll()
    anything.register(arena, select.POLLIN)
    anything.register(runner.poller, select.POLLIN)
    while True:
        anything.poll()
        runner.poller.serve()
        if messages.poll(0) and isinstance(job := arena.recv(), Job):
            for events in runner.play(job):
                outbox.add(events)
                if messages.poll(0):  # Only a Cancel comes during a job.
                    break
            outbox.send(job_done=True)


if __name__ == "__main__":
    main()
