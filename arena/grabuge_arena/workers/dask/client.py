"""All the arena's talk with Dask. It goes on in a thread, so that no call can hold up Ctrl-C."""

import asyncio
import concurrent.futures
import pickle
import secrets
import threading
from collections.abc import Awaitable, Callable, Coroutine
from concurrent.futures import Future
from typing import Any, NamedTuple, TypeVar

import dask.config
import distributed
from dask.utils import parse_timedelta

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

ANY_WORKER = ""

_T = TypeVar("_T")
_MOST_CONNECT_SECONDS = 10.0
_CLOSE_SECONDS = 0.5
_TLS_SETTINGS = ", ".join(
    f"DASK_DISTRIBUTED__COMM__TLS__{name}" for name in ("CA_FILE", "CLIENT__CERT", "CLIENT__KEY")
)


class WorkerList(NamedTuple):
    """The scheduler's workers, by their addresses."""

    threads: dict[str, int]
    running: set[str]  # those that are given tasks. Dask pauses one that is short of memory.


class _Call:
    """Makes its call when it is unpickled.

    A task is then only `pickle.loads` and some bytes. The scheduler needs no Grabuge, and a worker
    without ours fails the task, where it would drop out of the cluster on a task it can't read.
    """

    def __init__(self, function: Callable[..., object], *arguments: object) -> None:
        self._call = (function, arguments)

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return self._call


class _Client(distributed.Client):
    def __del__(self) -> None:
        """Dask's would hold up our exit, and print a traceback, if the scheduler is silent."""


class DaskClient:
    """A connection to a scheduler. All traffic goes through it, and none straight to a worker."""

    def __init__(self, address: str) -> None:
        """Raises GrabugeError if the scheduler can't be reached."""
        self.address = address
        self.patience = float(parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))
        self._held: dict[str, dict[str, Any]] = {}  # Dask's futures, by worker and key
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._run_loop, daemon=True)
        self._thread.start()
        try:
            self._client: Any = self._start(self._connect()).result()
        except BaseException:
            self._loop.call_soon_threadsafe(self._loop.stop)
            raise

    def _run_loop(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop):  # which ends the tasks that are left
            self._loop.run_forever()

    def _start(self, work: Coroutine[Any, Any, _T]) -> Future[_T]:
        return asyncio.run_coroutine_threadsafe(work, self._loop)

    async def _connect(self) -> Any:
        security = _security(self.address)
        seconds = min(self.patience, _MOST_CONNECT_SECONDS)
        client_class: Callable[..., Awaitable[Any]] = _Client
        try:
            # Dask's own limit doesn't cover a server that accepts and then says nothing.
            async with asyncio.timeout(seconds + 1):
                return await client_class(
                    self.address,
                    timeout=seconds,
                    security=security,
                    name="grabuge",
                    asynchronous=True,
                    set_as_default=False,
                    direct_to_workers=False,
                )
        except Exception as error:
            advice = "Is `dask scheduler` running there, and " + (
                "with these certificates?" if self.address.startswith("tls") else "without TLS?"
            )
            raise GrabugeError(
                f"can't reach the scheduler at {self.address}: {_root_cause(error)}. {advice}"
            ) from None

    @property
    def connected(self) -> bool:
        """Whether the connection holds, as far as is known."""
        return bool(self._client.status == "running")

    def workers(self) -> Future[WorkerList]:
        """Ask the scheduler for its workers."""

        async def ask() -> WorkerList:
            threads = dict(await self._client.nthreads())
            return WorkerList(threads, set(await self._client.scheduler.ncores_running()))

        return self._start(ask())

    def request_worker(self) -> None:
        """Submit an empty task, since an adaptive cluster starts no worker until it sees one.

        The result is held until `release(ANY_WORKER)`, so that the worker isn't retired as idle.
        """

        async def run() -> None:
            key = f"grabuge_request-{secrets.token_hex(16)}"
            self._held.setdefault(ANY_WORKER, {})[key] = self._client.submit(int, key=key)

        self._start(run())

    def submit(
        self, worker: str, function: Callable[..., _T], *arguments: object, keep_as: str = ""
    ) -> Future[_T | None]:
        """Run a task on that worker alone. It gives None if Dask lost it.

        With `keep_as`, the result stays there under that key until `release`, or until we go.
        """
        payload = pickle.dumps(_Call(pickle.dumps, _Call(function, *arguments)))
        key = keep_as or f"grabuge_{function.__name__}-{secrets.token_hex(16)}"

        async def run() -> Any:
            held = self._held.setdefault(worker, {})
            held[key] = task = self._client.submit(pickle.loads, payload, key=key, workers=[worker])
            try:
                return pickle.loads(await task)
            except (distributed.KilledWorker, concurrent.futures.CancelledError):
                return None
            finally:
                if not keep_as:
                    held.pop(key, None)
                    task.release()

        return self._start(run())

    def interrupt(
        self, worker: str, function: Callable[[str], Awaitable[bytes]], argument: str
    ) -> Future[Any]:
        """Call a worker at once, even if its threads are busy, and unpickle its answer."""

        async def run() -> Any:
            answers = await self._client.run(function, argument, workers=[worker])
            return pickle.loads(answers[worker])

        return self._start(run())

    def release(self, worker: str) -> None:
        """Give up all our tasks on a worker, which would wait for ever for it to come back."""

        async def run() -> None:
            for task in self._held.pop(worker, {}).values():
                task.release()

        self._start(run())

    def close(self) -> None:
        """Leave. If that is slow it goes on in the thread, or until this process ends."""

        async def run() -> None:
            await self._client.close()

        closed = self._start(run())
        closed.add_done_callback(lambda _: self._loop.call_soon_threadsafe(self._loop.stop))
        self._thread.join(_CLOSE_SECONDS)


def _security(address: str) -> Any:
    """Dask's own TLS settings, tried now so that a bad one is named."""
    security_class: Callable[[], Any] = distributed.Security
    try:
        security = security_class()
        context = security.get_connection_args("client")["ssl_context"]
    except (OSError, ValueError, TypeError) as error:
        raise GrabugeError(
            f"Dask's TLS settings can't be used: {_root_cause(error)}. Check {_TLS_SETTINGS}"
        ) from None
    if address.startswith("tls") and context is None:
        raise GrabugeError(f"{address} needs certificates: set {_TLS_SETTINGS}")
    if address.startswith("tcp") and security.require_encryption:
        raise GrabugeError(f"Dask's settings require encryption, and {address} is not tls://")
    return security


def _root_cause(error: BaseException) -> str:
    while error.__cause__ and str(error.__cause__):
        error = error.__cause__
    text = getattr(error, "strerror", None) or str(error) or "it doesn't answer as one"
    return printable(text[-300:]).rstrip(".")
