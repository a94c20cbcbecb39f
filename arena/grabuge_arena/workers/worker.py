"""A local worker process: `python -m grabuge_arena.workers.worker DESCRIPTOR`.

Its standard input is its lifeline. The arena never writes there, and closes it to stop the worker,
as the system does if the arena is killed. On DESCRIPTOR it receives (config, capacity), then jobs,
or None to drop the present one. It sends lists of events, None after each job, or an error's text.
"""

import contextlib
import gc
import select
import sys
import time
import traceback
from multiprocessing.connection import Connection

from grabuge_arena.events import Event, FinishedGame
from grabuge_arena.process.spawner import SupervisorLostError
from grabuge_arena.workers.job_runner import JobRunner, StoppedError
from grabuge_protocol import GrabugeError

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

    def send(self) -> None:
        if self._held:
            held, self._held = self._held, []
            self._arena.send(held)
            self._due = time.monotonic() + _MOST_HELD


def main() -> None:
    """Play jobs until the lifeline closes."""
    gc.freeze()  # No collection, the one at exit included, need look at the modules.
    arena = Connection(int(sys.argv[1]))
    outbox = _Outbox(arena)
    with contextlib.suppress(ConnectionError, EOFError):
        config, capacity = arena.recv()
        runner = JobRunner(config, capacity, lifeline=sys.stdin.fileno(), chore=outbox.send_if_due)
        try:
            try:
                _serve(arena, outbox, runner)
            finally:
                outbox.send()
        except (StoppedError, SupervisorLostError):
            pass  # If the arena still wants this job played, it will start another worker.
        except (ConnectionError, EOFError):
            raise
        except (GrabugeError, OSError) as error:
            arena.send(f"a worker can't go on: {error}")
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            arena.send(f"the referee has a bug: {error!r} at {place.filename}:{place.lineno}")
        finally:
            arena.send(runner.close())


def _serve(arena: Connection, outbox: _Outbox, runner: JobRunner) -> None:
    orders = select.poll()
    orders.register(arena, select.POLLIN)
    anything = select.poll()
    anything.register(arena, select.POLLIN)
    anything.register(runner.poller, select.POLLIN)
    while True:
        anything.poll()
        runner.poller.serve()
        if orders.poll(0) and (job := arena.recv()):
            for events in runner.play(job):
                outbox.add(events)
                if orders.poll(0):
                    break
            outbox.send()
            arena.send(None)


if __name__ == "__main__":
    main()
