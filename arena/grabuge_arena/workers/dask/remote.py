"""What runs on a Dask worker: a station for each run, which holds its tables between batches.

A station is named by its *anchor*, the key of a result that the arena holds on this worker. The
scheduler drops that result as soon as the arena has gone, however it went, and the station closes.
"""

import asyncio
import contextlib
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from distributed import Status, Worker, get_worker

from grabuge_arena.events import Event
from grabuge_arena.schedule import Job
from grabuge_arena.workers.dask import preflight
from grabuge_arena.workers.dask.batch_runner import BatchRunner
from grabuge_arena.workers.dask.preflight import RunSpec
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_protocol import GrabugeError

_WATCH_SECONDS = 0.2
_LEAVING = (Status.closing, Status.closed, Status.failed)


class Report(NamedTuple):
    """What came of a batch. Games that it doesn't mention were not played."""

    events: list[Event]
    seconds: float


class RemoteRun:
    """One run's bots on one worker. Any thread may call it."""

    def __init__(self, order: RunSpec) -> None:
        self.closing = threading.Event()
        self._order = order
        self._config: WorkerConfig | None = None
        self._lock = threading.Lock()
        self._idle: list[BatchRunner] = []

    def admit(self) -> bool:
        """Check the bots, unless it closes first. Raises GrabugeError if they won't do."""
        command = [sys.executable, "-P", "-m", preflight.__name__]
        pipe = subprocess.PIPE
        with (
            ThreadPoolExecutor(1) as reader,
            subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0) as process,
        ):
            assert process.stdin is not None and process.stdout is not None
            pickle.dump(self._order, process.stdin)
            process.stdin.flush()
            output = reader.submit(process.stdout.read)
            while not (output.done() or self.closing.wait(0.05)):
                pass
            process.kill()
        if self.closing.is_set():
            return False
        if not output.result():
            raise GrabugeError("its check of the bots died: see that worker's own output")
        answer = pickle.loads(output.result())
        if isinstance(answer, str):
            raise GrabugeError(answer)
        self._config = answer
        return True

    def play(self, batch: Sequence[Job], seconds: float) -> Report:
        """Play the batch on an idle table, for about `seconds` at most."""
        assert self._config is not None
        with self._lock:
            table = self._idle.pop() if self._idle else BatchRunner(self._config, self.closing)
        started = time.monotonic()
        try:
            events = table.play(batch, seconds)
        except BaseException:
            table.close()
            raise
        with self._lock:
            if not self.closing.is_set():
                self._idle.append(table)
                return Report(events, time.monotonic() - started)
        return Report(events + table.close(), time.monotonic() - started)

    def close(self) -> list[Event]:
        """End the idle bots, and give their last events. A batch under way ends its own."""
        with self._lock:
            self.closing.set()
            tables, self._idle = self._idle, []
        with ThreadPoolExecutor(len(tables) or 1) as closers:
            return [event for events in closers.map(BatchRunner.close, tables) for event in events]


_stations: dict[str, RemoteRun] = {}


def open_run(anchor: str, order: RunSpec) -> bool | str | None:
    """A task: True if this worker is fit to play, or why not, or None if the anchor has gone."""
    station = RemoteRun(order)
    if earlier := _stations.get(anchor):  # Dask has run this task again.
        earlier.close()
    _stations[anchor] = station
    threading.Thread(
        target=_watch, args=(get_worker(), anchor, station, order), daemon=True
    ).start()
    try:
        return station.admit() or None
    except GrabugeError as error:
        return str(error)


def play_batch(anchor: str, batch: Sequence[Job], seconds: float) -> Report | str | None:
    """A task: a report, or why this worker can't go on, or None if it has no such station."""
    station = _stations.get(anchor)
    if station is None or station.closing.is_set():
        return None
    try:
        return station.play(batch, seconds)
    except GrabugeError as error:
        return str(error)


async def close_run(anchor: str) -> bytes:
    """Not a task, which would wait for a thread: the station's last events, pickled."""
    station = _stations.get(anchor)
    return pickle.dumps(await asyncio.to_thread(station.close) if station else [])


def _watch(worker: Worker, anchor: str, station: RemoteRun, order: RunSpec) -> None:
    while anchor in worker.data and worker.status not in _LEAVING:
        time.sleep(_WATCH_SECONDS)
    if _stations.get(anchor) is station:
        del _stations[anchor]
    with contextlib.suppress(RuntimeError):  # Python is exiting, which ends the bots too.
        station.close()
    if worker.status not in _LEAVING:  # Then the run is over, and not just this worker.
        order.ledger.unlink(missing_ok=True)
