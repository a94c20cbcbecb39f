"""Worker processes on this machine. worker.py is the other end."""

import contextlib
import resource
import selectors
import socket
import subprocess
import sys
import time
from collections import deque
from collections.abc import Generator, Iterator
from multiprocessing.connection import Connection

from grabuge_arena.events import Benched, Event, FinishedGame
from grabuge_arena.schedule import Job
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_arena.workers.pool import pool_capacity
from grabuge_protocol import GrabugeError

_MOST_LOSSES = 5  # workers in a row that may die before they finish a game
_STOP_SECONDS = 1.2
_TICK = 0.2
_DESCRIPTORS_EACH = 2
_DESCRIPTORS_SPARE = 16


def most_workers() -> int:
    """How many workers this process has descriptors for."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if limit == resource.RLIM_INFINITY:
        return sys.maxsize
    return max(1, (limit - _DESCRIPTORS_SPARE) // _DESCRIPTORS_EACH)


class _Worker:
    """One process, and what is left of its job."""

    def __init__(self) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Ctrl-C is for the arena, which then stops its workers in order.
            )
            self.connection = Connection(ours.detach())
        self.job: Job | None = None
        self.losses = 0  # of the workers before it that had this job and got nowhere

    def send(self, message: object) -> None:
        with contextlib.suppress(ConnectionError):  # Its death shows when we next read from it.
            self.connection.send(message)

    def cut_lifeline(self) -> None:
        assert self.process.stdin is not None
        self.process.stdin.close()

    def bury(self) -> None:
        self.cut_lifeline()
        self.connection.close()
        self.process.kill()
        self.process.wait()


class LocalWorkers:
    """Up to `size` workers, each started when there is a job for it, and replaced if it dies."""

    def __init__(self, size: int, on_machine: int | None = None) -> None:
        """`on_machine` is how many workers share the memory, if these are not all of them."""
        self._size, self._on_machine = size, on_machine or size
        self._workers: list[_Worker] = []
        self._selector = selectors.PollSelector()
        self._again: deque[tuple[Job, int]] = deque()  # the jobs of dead workers, with their losses

    def size(self) -> int:
        """How many games it plays at a time."""
        return self._size

    def play(
        self, config: WorkerConfig, jobs: Iterator[Job], games: int
    ) -> Generator[list[Event], None, None]:
        """Play the jobs, and give the events as they come. The workers stay for more."""
        capacity = pool_capacity(config.settings.rules.players, self._on_machine)
        idle = [worker for worker in self._workers if not worker.job]
        while True:
            while idle or len(self._workers) < self._size:
                job, losses = self._again.popleft() if self._again else (next(jobs, None), 0)
                if job is None:
                    break
                worker = idle.pop() if idle else self._hire(config, capacity)
                worker.job, worker.losses = job, losses
                worker.send(job)
            if len(idle) == len(self._workers):
                return
            events: list[Event] = []
            for key, _ in self._selector.select(_TICK):
                self._hear(key.data, events, idle)
            yield events

    def _hire(self, config: WorkerConfig, capacity: int) -> _Worker:
        worker = _Worker()
        self._workers.append(worker)
        self._selector.register(worker.connection, selectors.EVENT_READ, worker)
        worker.send((config, capacity))
        return worker

    def _hear(self, worker: _Worker, events: list[Event], idle: list[_Worker]) -> None:
        try:
            message = worker.connection.recv()
        except (EOFError, OSError):
            if worker in idle:
                idle.remove(worker)
            self._dismiss(worker)
            self._play_again(worker)
            return
        if isinstance(message, str):
            raise GrabugeError(f"{message}. The stored games are whole")
        if message is None:
            worker.job = None
            idle.append(worker)
            return
        events += message
        if worker.job and message and isinstance(message[-1], FinishedGame | Benched):
            played = sum(isinstance(event, FinishedGame) for event in message)
            rest = worker.job.games[played:] if isinstance(message[-1], FinishedGame) else ()
            worker.job, worker.losses = Job(worker.job.sides, rest), 0

    def _dismiss(self, worker: _Worker) -> None:
        self._selector.unregister(worker.connection)
        self._workers.remove(worker)
        worker.bury()

    def _play_again(self, worker: _Worker) -> None:
        if not (worker.job and worker.job.games):
            return
        if worker.losses + 1 >= _MOST_LOSSES:
            bots = ", ".join(sorted({name for side in worker.job.sides for name in side}))
            raise GrabugeError(
                f"{_MOST_LOSSES} workers in a row died during a game between {bots}. Is the machine"
                " out of memory or processes? The stored games are whole"
            )
        self._again.append((worker.job, worker.losses + 1))

    def drop(self, bot: str | None = None) -> None:
        """End the jobs in which `bot` plays, or else all jobs, after their present games."""
        for worker in self._workers:
            if worker.job and worker.job.games:
                first, second = worker.job.sides
                if bot is None or bot in first + second:
                    worker.job = Job(worker.job.sides, ())
                    worker.send(None)

    def stop(self) -> list[Event]:
        """Abandon unfinished games, end every bot, and give the events that were still to come."""
        events: list[Event] = []
        deadline = time.monotonic() + _STOP_SECONDS
        try:
            for worker in self._workers:
                worker.cut_lifeline()
            while self._workers and (left := deadline - time.monotonic()) > 0:
                for key, _ in self._selector.select(left):
                    if not _read_last(key.data, events):
                        self._dismiss(key.data)
        finally:
            for worker in self._workers[:]:
                self._dismiss(worker)
        return events


def _read_last(worker: _Worker, events: list[Event]) -> bool:
    """Take one message from a worker that is stopping. Returns whether more may follow."""
    try:
        message = worker.connection.recv()
    except Exception:  # Its end, or the rest of a message whose reading was interrupted.
        return False
    if isinstance(message, list):
        events += message
    return True
