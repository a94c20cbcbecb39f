"""What runs on a Dask worker: a `RemoteRun` for each run, which keeps its bots between batches.

A run is known by the key of a result that the arena holds on this worker. The scheduler drops that
result as soon as the arena has gone, however it went, and the run then closes.
"""

import asyncio
import contextlib
import os
import pickle
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from multiprocessing.connection import wait
from subprocess import PIPE, Popen
from typing import Literal, NamedTuple

import psutil
from distributed import Status, Worker, get_worker

from grabuge_arena.entrants.cache import cached_copies, working_folder
from grabuge_arena.events import Event, Logged, StartFailed
from grabuge_arena.schedule import Job
from grabuge_arena.workers.cores import usable_cores
from grabuge_arena.workers.dask import preflight
from grabuge_arena.workers.dask.preflight import RunSpec
from grabuge_arena.workers.interface import Failure, WorkerConfig
from grabuge_arena.workers.local import LocalWorkers

_WATCH_SECONDS = 0.2
_MOST_LOG = 4 << 20  # bytes, after which a batch is cut short
_LEAVING = (Status.closing, Status.closed, Status.failed)
_SET_BY_NANNY = {
    "MALLOC_TRIM_THRESHOLD_": "65536",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "6640",
}


class Piece(NamedTuple):
    """Some of a file that a worker lacks."""

    data: bytes
    last: bool


class BatchResult(NamedTuple):
    """What came of a batch. Games that it doesn't mention were not played."""

    events: list[Event]
    seconds: float = 0.0


class RemoteRun:
    """One run's bots on one worker. Any thread may call it."""

    _config: WorkerConfig

    def __init__(self, spec: RunSpec, env: Mapping[str, str]) -> None:
        self._spec, self._env = spec, env
        self.copies, self._resources = cached_copies(), contextlib.ExitStack()
        self._resources.enter_context(self.copies.using())
        self._folder = self._resources.enter_context(working_folder(self.copies, spec.id))
        self._arriving = tempfile.TemporaryFile(dir=self.copies.path)  # noqa: SIM115
        self._resources.enter_context(self._arriving)
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._idle: list[LocalWorkers] = []

    def receive(self, pieces: Sequence[Piece]) -> int:
        """Store each file once it is whole. Gives the number of pieces."""
        for data, last in pieces:
            self._arriving.write(data)
            if last:
                self._arriving.seek(0)
                self.copies.add(self._arriving)
                self._arriving.seek(0)
                self._arriving.truncate()
        return len(pieces)

    def check(self) -> Literal[True] | Failure | None:
        """Build and try the bots. Gives True if they can play, and None if the run closes first."""
        command = [sys.executable, "-P", "-m", preflight.__name__]
        with Popen(command, stdin=PIPE, stdout=PIPE, env=self._env, process_group=0) as process:
            assert process.stdin is not None and process.stdout is not None
            pickle.dump((self._spec, self.copies, self._folder), process.stdin)
            process.stdin.flush()
            while not wait([process.stdout.fileno()], _WATCH_SECONDS):
                if self.closing.is_set():
                    process.kill()
                    return None
            output = process.stdout.read()
        if not output:
            return Failure("its check of the bots died: see that worker's own output")
        if isinstance(answer := pickle.loads(output), Failure):
            return answer
        self._config = answer
        return True

    def play(self, batch: Sequence[Job], seconds: float) -> BatchResult:
        """Play through an idle worker process, which keeps its bots for a later batch.

        The referee is in that process, and not in this thread, so that no bot's clock runs while it
        waits for Python's lock behind Dask or behind another game.
        """
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        worker = idle or LocalWorkers([None], on_machine=usable_cores(), env=self._env)
        started = time.monotonic()
        try:
            worker.start(self._config)
            events = play_batch(worker, batch, seconds, self.closing)
        except BaseException:
            worker.stop()
            raise
        with self._lock:
            if not self.closing.is_set():
                self._idle.append(worker)
                return BatchResult(events, time.monotonic() - started)
        return BatchResult(events + worker.stop(), time.monotonic() - started)

    def close(self) -> list[Event]:
        """End the idle bots, and give their last events. A batch under way ends its own."""
        with self._lock:
            self.closing.set()
            workers, self._idle = self._idle, []
        with self._resources, ThreadPoolExecutor(len(workers) or 1) as pool:
            return [event for events in pool.map(LocalWorkers.stop, workers) for event in events]


def play_batch(
    worker: LocalWorkers, batch: Sequence[Job], seconds: float, closing: threading.Event
) -> list[Event]:
    """The batch's events.

    It ends with the game under way after `seconds`, so that results are never long held, or if a
    bot won't start. It ends at once when `closing` is set.
    """
    events: list[Event] = []
    deadline, logged = time.monotonic() + seconds, 0
    for job in batch:
        worker.submit(job, later=sys.maxsize)  # The arena has cut the jobs to size.
    while worker.busy and not closing.is_set():
        new = worker.receive()
        events += new
        logged += sum(len(event.data) for event in new if isinstance(event, Logged))
        failed = any(isinstance(event, StartFailed) for event in new)
        if failed or logged > _MOST_LOG or time.monotonic() > deadline:
            worker.cancel({job.match for job in batch})
    return events


_runs: dict[str, RemoteRun] = {}


def open_run(key: str, spec: RunSpec) -> set[str] | Failure:
    """A task: begin a run. Gives the digests of the bots' files that this machine lacks."""
    try:
        if earlier := _runs.get(key):  # Dask has run this task again.
            earlier.close()
        _runs[key] = run = RemoteRun(spec, _started_with(get_worker()))
        threading.Thread(target=_watch, args=(get_worker(), key, run), daemon=True).start()
        return {x for each in spec.snapshots.values() for x in run.copies.lacking(each.files)}
    except Exception as error:
        return Failure.of(error)


def call(key: str, method: Callable[..., object], *arguments: object) -> object:
    """A task: call a method of the run. Gives None if that has closed, or a Failure."""
    run = _runs.get(key)
    try:
        return method(run, *arguments) if run and not run.closing.is_set() else None
    except Exception as error:
        return Failure.of(error)


async def close_run(key: str) -> bytes:
    """Not a task, which would wait for a thread: the run's last BatchResult, pickled."""
    run = _runs.get(key)
    return pickle.dumps(BatchResult(await asyncio.to_thread(run.close) if run else []))


def _started_with(worker: Worker) -> dict[str, str]:
    """The environment without what Dask and its nanny add, which could change a bot's play."""
    env = {name: value for name, value in os.environ.items() if name != "__DASK_PARENT_PID"}
    if worker.nanny:
        added = [name for name, value in _SET_BY_NANNY.items() if env.get(name) == value]
        for name in added:
            del env[name]
        with contextlib.suppress(psutil.Error):  # The user may have set the very same value.
            original = psutil.Process(os.getppid()).environ()
            env |= {name: original[name] for name in added if name in original}
    return env


def _watch(worker: Worker, key: str, run: RemoteRun) -> None:
    while key in worker.data and worker.status not in _LEAVING:
        time.sleep(_WATCH_SECONDS)
    if _runs.get(key) is run:
        del _runs[key]
    with contextlib.suppress(RuntimeError):  # Python is exiting, which ends the bots too.
        run.close()
