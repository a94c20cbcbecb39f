"""The library's log on standard error, with its progress as a live line on a terminal."""

import logging
import shutil
import sys
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from grabuge_arena import progress
from grabuge_cli.entry import warn, with_flags

ONCE = ("fresh", "replace", "redo")  # flags that a resumed or following run must not repeat

_ERASE = "\r\x1b[K"


@contextmanager
def showing_log(*, kept: bool = True) -> Iterator[None]:
    """Show the arena's messages, as the present command's flags ask.

    After an interrupt, a command that plays says how to resume, if its games are `kept`.
    """
    context = click.get_current_context()
    if (given := context.params).get("scheduler"):
        _silence_dask()
    logger, handler = logging.getLogger("grabuge_arena"), _Handler()
    logger.setLevel(logging.DEBUG if context.meta.get("verbose") else logging.INFO)
    logger.propagate = False
    if handler.live:
        progress.log.setLevel(progress.LIVE)
    logger.addHandler(handler)
    try:
        yield
    except KeyboardInterrupt as interrupt:
        if "fresh" in given:
            once = " and ".join(f"--{name}" for name in ONCE if given.get(name))
            again = f"run the same command again{f' (without {once})' * bool(once)} to resume"
            note = f"Finished games are kept: {again}." if kept else "With --out it could resume."
            interrupt.add_note(note)
        raise
    finally:
        handler.clear()
        logger.removeHandler(handler)


class _Handler(logging.Handler):
    """Keeps one line that is redrawn in place, with the other messages scrolling above it."""

    def __init__(self) -> None:
        super().__init__()
        self.live = sys.stderr.isatty()
        self._drawn = False

    def emit(self, record: logging.LogRecord) -> None:
        text = with_flags(record.getMessage())
        if record.name == progress.log.name and self.live:
            width = shutil.get_terminal_size().columns - 1
            self._drawn = True
            self._write(_ERASE + text[:width])
        elif record.levelno >= logging.DEBUG:
            self.clear()
            clock = time.strftime("%H:%M:%S", time.localtime(record.created))
            prefixes = {logging.WARNING: "Warning: ", logging.DEBUG: f"{clock} "}
            warn(prefixes.get(record.levelno, "") + text)

    def clear(self) -> None:
        if self._drawn:
            self._drawn = False
            self._write(_ERASE)

    def _write(self, text: str) -> None:
        with suppress(OSError):  # The terminal has gone.
            print(text, end="", file=sys.stderr, flush=True)


def _silence_dask() -> None:
    """We say what went wrong in our own words. Dask's are in its scheduler's and workers' logs."""
    with suppress(ImportError):  # The arena says what to install.
        import distributed  # noqa: F401 (importing it sets its loggers' levels)
    libraries = ("distributed", "dask", "tornado", "asyncio")
    for name in [*libraries, *logging.root.manager.loggerDict]:
        if name.partition(".")[0] in libraries:
            logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", module="|".join(libraries))
    warnings.filterwarnings("ignore", "coroutine .* was never awaited")
