"""Mapping a function over a stream on all cores, in order and in flat memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

from grabuge_protocol import GrabugeError

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")

_BATCH = 4  # few, since Ctrl-C waits for the batches that are under way


def map_in_processes(
    function: Callable[[_Item], _Value], items: Iterable[_Item], processes: int
) -> Iterator[_Value]:
    """`map(function, items)`. Unlike an executor's own `map`, it reads only a little ahead."""
    stream = iter(items)
    waiting: deque[Future[list[_Value]]] = deque()
    context = multiprocessing.get_context("spawn")
    executor = ProcessPoolExecutor(processes, context, initializer=_exit_with_parent)
    try:
        while batch := list(islice(stream, _BATCH)):
            # A process that starts here inherits the mask, so that Ctrl-C is left to us.
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
            try:
                waiting.append(executor.submit(_map_batch, function, batch))
            finally:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)
            if len(waiting) > 2 * processes:
                yield from waiting.popleft().result()
        for future in waiting:
            yield from future.result()
    except BrokenExecutor:
        raise GrabugeError("a worker process was killed: is the machine out of memory?") from None
    finally:
        executor.shutdown(cancel_futures=True)


def _map_batch(function: Callable[[_Item], _Value], batch: list[_Item]) -> list[_Value]:
    return list(map(function, batch))


def _exit_with_parent() -> None:
    """An executor's workers would otherwise wait for ever once it has been killed."""
    parent = multiprocessing.parent_process()
    assert parent is not None

    def watch() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
