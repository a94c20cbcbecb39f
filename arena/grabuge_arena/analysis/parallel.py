"""Mapping a function over a stream on all cores, in order and in flat memory."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from itertools import islice
from typing import TypeVar

from grabuge_arena import progress
from grabuge_arena.config.dates import duration
from grabuge_protocol import GrabugeError

_Item = TypeVar("_Item")
_Value = TypeVar("_Value")

_BATCH = 4  # few, since Ctrl-C waits for the batches that are under way
_QUIET_SECONDS = 2.0  # so that publishing during a run doesn't make the run's own line flicker


def map_with_progress(
    function: Callable[[_Item], _Value],
    items: Iterable[_Item],
    total: int,
    processes: int,
    words: str,
) -> Generator[_Value, None, None]:
    """`map` over `total` items, in other processes if that is more than one.

    Its progress is logged as `words`, such as "Analysed {} games", once it has lasted a while.
    """
    values = map_in_processes(function, items, processes) if processes > 1 else map(function, items)
    timer = progress.ProgressTimer()
    for done, value in enumerate(values, 1):
        yield value
        if timer.seconds > _QUIET_SECONDS and (level := timer.due()):
            left = duration((total - done) * timer.seconds / done)
            progress.log.log(level, f"{words.format(f'{done:,}/{total:,}')}, {left} left")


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
