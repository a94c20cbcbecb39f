"""What runs on a Dask worker: a `RemoteRun` for each run, which keeps its bots between batches.

A run is known by the key of a result that the arena holds on this worker. The scheduler drops that
result as soon as the arena has gone, however it went, and the run then closes.
"""

import asyncio
import contextlib
import os
import pickle
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import psutil
from distributed import Status, Worker, get_worker

from grabuge_arena.entrants.cache import cached_copies, working_folder
from grabuge_arena.events import Event
from grabuge_arena.schedule import Job
from grabuge_arena.workers.dask import preflight
from grabuge_arena.workers.dask.batch_runner import BatchRunner
from grabuge_arena.workers.dask.preflight import RunSpec
from grabuge_arena.workers.interface import Failure, WorkerConfig

_WATCH_SECONDS = 0.2
_LEAVING = (Status.closing, Status.closed, Status.failed)
_SET_BY_NANNY = {
    "MALLOC_TRIM_THRESHOLD_": "65536",
    "MKL_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "6640",
}


class Ready:
    """The worker has passed its checks."""


class Lacking(NamedTuple):
    """The worker needs these of the bots' files."""

    digests: set[str]


class Piece(NamedTuple):
    """Some of a file that a worker lacks."""

    data: bytes
    last: bool


class Received:
    """The worker has stored some pieces, and awaits the next."""


class Closed:
    """The worker doesn't have this run, or no longer has."""


class BatchResult(NamedTuple):
    """What came of a batch. Games that it doesn't mention were not played."""

    events: list[Event]
    seconds: float = 0.0


class RemoteRun:
    """One run's bots on one worker. Any thread may call it."""

    _config: WorkerConfig

    def __init__(self, spec: RunSpec, env: Mapping[str, str]) -> None:
        self._spec, self._env = spec, env
        self._copies, self._resources = cached_copies(), contextlib.ExitStack()
        self._resources.enter_context(self._copies.using())
        self._folder = self._resources.enter_context(working_folder(self._copies, spec.id))
        self._arriving = tempfile.TemporaryFile(dir=self._copies.path)  # noqa: SIM115
        self._resources.enter_context(self._arriving)
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._idle: list[BatchRunner] = []

    def lacking(self) -> set[str]:
        """The digests of the bots' files that this machine has yet to fetch."""
        return {
            x for each in self._spec.snapshots.values() for x in self._copies.lacking(each.files)
        }

    def receive(self, pieces: Sequence[Piece]) -> Received:
        """Store each file once it is whole."""
        for data, last in pieces:
            self._arriving.write(data)
            if last:
                self._arriving.seek(0)
                self._copies.add(self._arriving)
                self._arriving.seek(0)
                self._arriving.truncate()
        return Received()

    def check(self) -> Ready | Closed | Failure:
        """Build and try the bots, unless the run closes first."""
        command = [sys.executable, "-P", "-m", preflight.__name__]
        pipe = subprocess.PIPE
        with (
            ThreadPoolExecutor(1) as reader,
            subprocess.Popen(
                command, stdin=pipe, stdout=pipe, env=self._env, process_group=0
            ) as process,
        ):
            assert process.stdin is not None and process.stdout is not None
            pickle.dump((self._spec, self._copies, self._folder), process.stdin)
            process.stdin.flush()
            output = reader.submit(process.stdout.read)
            while not (output.done() or self.closing.wait(0.05)):
                pass
            process.kill()
        if self.closing.is_set():
            return Closed()
        if not output.result():
            return Failure("its check of the bots died: see that worker's own output")
        answer: WorkerConfig | Failure = pickle.loads(output.result())
        if isinstance(answer, Failure):
            return answer
        self._config = answer
        return Ready()

    def play(self, batch: Sequence[Job], seconds: float) -> BatchResult:
        """Play the batch with an idle runner, for about `seconds` at most."""
        with self._lock:
            idle = self._idle.pop() if self._idle else None
        runner = idle or BatchRunner(self._config, self._env, self.closing)
        started = time.monotonic()
        try:
            events = runner.play(batch, seconds)
        except BaseException:
            runner.close()
            raise
        with self._lock:
            if not self.closing.is_set():
                self._idle.append(runner)
                return BatchResult(events, time.monotonic() - started)
        return BatchResult(events + runner.close(), time.monotonic() - started)

    def close(self) -> list[Event]:
        """End the idle bots, and give their last events. A batch under way ends its own."""
        with self._lock:
            self.closing.set()
            runners, self._idle = self._idle, []
        with self._resources, ThreadPoolExecutor(len(runners) or 1) as pool:
            return [event for events in pool.map(BatchRunner.close, runners) for event in events]


_runs: dict[str, RemoteRun] = {}


def open_run(key: str, spec: RunSpec) -> Lacking | Ready | Closed | Failure:
    """A task: say which files this worker lacks, or else check that it can play."""
    try:
        if earlier := _runs.get(key):  # Dask has run this task again.
            earlier.close()
        _runs[key] = run = RemoteRun(spec, _started_with(get_worker()))
        threading.Thread(target=_watch, args=(get_worker(), key, run), daemon=True).start()
        return Lacking(digests) if (digests := run.lacking()) else run.check()
    except Exception as error:
        return Failure.of(error)


def supply(key: str, pieces: Sequence[Piece]) -> Received | Ready | Closed | Failure:
    """A task: take some of those files. With none, it has them all, and checks that it can play."""
    run = _runs.get(key)
    if run is None or run.closing.is_set():
        return Closed()
    try:
        return run.receive(pieces) if pieces else run.check()
    except Exception as error:
        return Failure.of(error)


def play_batch(key: str, batch: Sequence[Job], seconds: float) -> BatchResult | Closed | Failure:
    """A task: play some jobs."""
    run = _runs.get(key)
    if run is None or run.closing.is_set():
        return Closed()
    try:
        return run.play(batch, seconds)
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
