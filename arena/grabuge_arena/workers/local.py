"""Worker processes on this machine. worker.py is the other end."""

import contextlib
import logging
import os
import resource
import selectors
import socket
import subprocess
import sys
import time
from collections.abc import Collection, Mapping, Sequence
from multiprocessing.connection import Connection

from grabuge_arena.events import Event, FinishedGame
from grabuge_arena.schedule import LEGS, Job
from grabuge_arena.workers.backlog import Backlog
from grabuge_arena.workers.interface import Failure, Setup, Update, WorkerConfig
from grabuge_arena.workers.pool import pool_capacity
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

_STOP_SECONDS = 1.2  # for workers that are in the middle of a job
_FINISH_SECONDS = 30.0  # otherwise: a hundred bots take a while to quit and tell their time use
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

    def __init__(self, number: int, env: Mapping[str, str] | None) -> None:
        ours, theirs = socket.socketpair()
        with ours, theirs:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", f"{__package__}.worker", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                env=env or os.environ,
                pass_fds=[theirs.fileno()],
                process_group=0,  # Ctrl-C is for the arena, which then stops its workers in order.
            )
            self.connection = Connection(ours.detach())
        self.number = number
        self.job: Job | None = None

    def send(self, message: Setup | Job | None) -> None:
        """None has it leave its job, if it has one, after the game under way."""
        with contextlib.suppress(ConnectionError):  # Its death shows when we next read from it.
            self.connection.send(message)

    def ask_to_stop(self) -> None:
        assert self.process.stdin is not None
        self.process.stdin.close()

    def kill(self) -> None:
        self.ask_to_stop()
        self.connection.close()
        self.process.kill()
        self.process.wait()


class LocalWorkers:
    """Workers that are each started when there is a job for them, and replaced if they die."""

    _config: WorkerConfig
    _capacity: int

    def __init__(
        self,
        cores: Sequence[set[int] | None],
        on_machine: int | None = None,
        env: Mapping[str, str] | None = None,
    ) -> None:
        """`cores` has each worker's affinity, if it has one.

        `on_machine` is how many workers share the memory, if these are not all of them. `env` is
        the environment of the workers and their bots, if that is not ours.
        """
        self._env = env
        self._cores, self._on_machine = cores, on_machine or len(cores)
        self._workers: dict[int, _Worker] = {}
        self._idle: list[_Worker] = []
        self._selector = selectors.PollSelector()
        self._backlog = Backlog()

    def start(self, config: WorkerConfig) -> None:
        """Get ready for jobs. Workers that are running stay, with their bots."""
        self._config, self._backlog = config, Backlog()
        self._capacity = pool_capacity(config.settings.rules.players, self._on_machine)

    def needs_job(self) -> bool:
        """Whether a worker is idle, or has yet to be started."""
        return bool(self._idle) or len(self._workers) < len(self._cores)

    def submit(self, job: Job, later: int) -> None:
        """Take a job, after which at most `later` games will come."""
        self._backlog.add(job, later)
        self._hand_out()

    def receive(self) -> list[Event]:
        """The events since the last call, after a short wait for some."""
        events: list[Event] = []
        for key, _ in self._selector.select(_TICK):
            events += self._read(key.data)
        self._hand_out()
        return events

    def _hand_out(self) -> None:
        while self._backlog.waiting and self.needs_job():
            worker = self._idle.pop() if self._idle else self._start_worker()
            # Short jobs near the end keep every worker busy to the last.
            deals = max(1, self._backlog.left // len(LEGS) // (4 * len(self._cores)))
            worker.job = job = self._backlog.take_job(len(LEGS) * deals)
            log.debug("Worker %d plays %s to %s", worker.number, job.games[0][0], job.games[-1][0])
            worker.send(job)

    def _start_worker(self) -> _Worker:
        number = next(n for n in range(len(self._cores)) if n not in self._workers)
        worker = self._workers[number] = _Worker(number, self._env)
        cores = self._cores[number]
        log.debug(
            "Worker %d is process %d, on cores: %s", number, worker.process.pid, cores or "all"
        )
        self._selector.register(worker.connection, selectors.EVENT_READ, worker)
        worker.send(Setup(self._config, self._capacity, cores))
        return worker

    def _read(self, worker: _Worker) -> list[Event]:
        try:
            message: Update | Failure = worker.connection.recv()
        except (EOFError, OSError):
            log.debug("Worker %d has died", worker.number)
            self._remove(worker)
            if worker.job and worker.job.games:
                self._backlog.count_loss(worker.job)
                self._backlog.take_back([worker.job])
            return []
        if isinstance(message, Failure):
            raise GrabugeError(message.text)
        if message.job_done:
            worker.job = None
            self._idle.append(worker)
        elif worker.job:
            played = {event.id for event in message.events if isinstance(event, FinishedGame)}
            worker.job = worker.job.without(played)
        return message.events

    def _remove(self, worker: _Worker) -> None:
        if worker in self._idle:
            self._idle.remove(worker)
        del self._workers[worker.number]
        with contextlib.suppress(KeyError):  # An interrupt may have come before it was registered.
            self._selector.unregister(worker.connection)
        worker.kill()

    @property
    def busy(self) -> bool:
        """Whether any worker has a job."""
        return len(self._idle) < len(self._workers)

    def cancel(self, matches: Collection[str]) -> None:
        """End the jobs of the matches with these keys, after their present games."""
        self._backlog.cancel(matches)
        for worker in self._workers.values():
            if worker.job and worker.job.games and worker.job.match in matches:
                worker.job = worker.job._replace(games=())
                worker.send(None)

    def stop(self) -> list[Event]:
        """Abandon unfinished games, end every bot, and give the events that were still to come."""
        events: list[Event] = []
        playing = any(worker.job and worker.job.games for worker in self._workers.values())
        deadline = time.monotonic() + (_STOP_SECONDS if playing else _FINISH_SECONDS)
        try:
            for worker in self._workers.values():
                worker.ask_to_stop()
            while self._workers and (left := deadline - time.monotonic()) > 0:
                for key, _ in self._selector.select(left):
                    if not _read_last(key.data, events):
                        self._remove(key.data)
        finally:
            for worker in list(self._workers.values()):
                self._remove(worker)
        return events


def _read_last(worker: _Worker, events: list[Event]) -> bool:
    """Take one message from a worker that is stopping. Returns whether more may follow."""
    try:
        message = worker.connection.recv()
    except Exception:  # Its end, or the rest of a message whose reading was interrupted.
        return False
    if isinstance(message, Update):
        events += message.events
    return True
