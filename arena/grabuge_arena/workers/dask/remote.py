"""What runs on a Dask worker: a `RemoteRun` for each run, which keeps its bots between batches.

A run is known by the key of a result that the arena holds on this worker. The scheduler drops that
result as soon as the arena has gone, however it went, and the run then closes.
"""

import asyncio
import contextlib
import os
import pickle
import shutil
import subprocess
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import psutil
from distributed import Status, Worker, get_worker

from grabuge_arena.schedule import Job
from grabuge_arena.workers.dask import preflight
from grabuge_arena.workers.dask.batch_runner import BatchRunner
from grabuge_arena.workers.dask.preflight import RunSpec
from grabuge_arena.workers.events import Event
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


class Closed:
    """The worker doesn't have this run, or no longer has."""


class BatchResult(NamedTuple):
    """What came of a batch. Games that it doesn't mention were not played."""

    events: list[Event]
    seconds: float = 0.0


class RemoteRun:
    """One run's bots on one worker. Any thread may call it."""

    _config: WorkerConfig

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self.closing = threading.Event()
        self._lock = threading.Lock()
        self._idle: list[BatchRunner] = []

    def check(self, spec: RunSpec) -> Ready | Closed | Failure:
        """Check the bots, unless the run closes first."""
        command = [sys.executable, "-P", "-m", preflight.__name__]
        pipe = subprocess.PIPE
        with (
            ThreadPoolExecutor(1) as reader,
            subprocess.Popen(
                command, stdin=pipe, stdout=pipe, env=self._env, process_group=0
            ) as process,
        ):
            assert process.stdin is not None and process.stdout is not None
            pickle.dump(spec, process.stdin)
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
        with ThreadPoolExecutor(len(runners) or 1) as pool:
            return [event for events in pool.map(BatchRunner.close, runners) for event in events]


_runs: dict[str, RemoteRun] = {}


def open_run(key: str, spec: RunSpec) -> Ready | Closed | Failure:
    """A task: check that this worker can play."""
    run = RemoteRun(_started_with(get_worker()))
    if earlier := _runs.get(key):  # Dask has run this task again.
        earlier.close()
    _runs[key] = run
    threading.Thread(target=_watch, args=(get_worker(), key, run, spec), daemon=True).start()
    try:
        return run.check(spec)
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


def _watch(worker: Worker, key: str, run: RemoteRun, spec: RunSpec) -> None:
    while key in worker.data and worker.status not in _LEAVING:
        time.sleep(_WATCH_SECONDS)
    if _runs.get(key) is run:
        del _runs[key]
    with contextlib.suppress(RuntimeError):  # Python is exiting, which ends the bots too.
        run.close()
    if worker.status not in _LEAVING:  # Then the run is over, and not just this worker.
        spec.build_notes.unlink(missing_ok=True)
        shutil.rmtree(spec.revisions, ignore_errors=True)
