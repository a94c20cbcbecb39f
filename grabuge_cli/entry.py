"""How failures and interrupts reach the user, and the exit statuses.

Ctrl-C gives a traceback until this module has loaded, so it imports little.
"""

import os
import re
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

FAILED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERRUPTED = 130
CLOSED_PIPE = 141

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")  # by name, since Windows lacks the last
_STOP_SECONDS = 2.0


@contextmanager
def plain_failures() -> Iterator[None]:
    """Turn an interrupt, or a failure of the machine, into a message and an exit status."""
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except BrokenPipeError:
        _abandon_output()
        sys.exit(CLOSED_PIPE)
    except KeyboardInterrupt as interrupt:
        _exit_interrupted(getattr(interrupt, "__notes__", ()))
    except OSError as error:
        _abandon_output()
        where = f"{error.filename}: " if error.filename else ""
        warn(f"Error: {where}{error.strerror or error}")
        sys.exit(BAD_INPUT)
    except UnicodeEncodeError as error:
        if error.encoding == "utf-8":
            raise
        warn(f"Error: {error.object!r} can't be spelt in this locale: set LC_ALL=C.UTF-8")
        sys.exit(BAD_INPUT)
    except MemoryError:
        warn("Error: out of memory: free some, or raise ulimit -v. Any stored games are whole")
        sys.exit(BAD_INPUT)
    except Exception:
        if _interrupter.is_stopping():  # An import may turn an interrupt into another error.
            _exit_interrupted(())
        raise


def _exit_interrupted(notes: Sequence[str]) -> None:
    _on_stop_signals(signal.SIG_IGN)
    warn(" ".join(["Interrupted.", *notes]))
    sys.exit(INTERRUPTED)


class _Interrupter:
    """Raises KeyboardInterrupt, but not into the tidying up after the last one.

    People press Ctrl-C twice, and `timeout` and a closing terminal send their signals twice.
    """

    def __init__(self) -> None:
        self._quiet_until = 0.0

    def is_stopping(self) -> bool:
        return time.monotonic() < self._quiet_until

    def __call__(self, *_: object) -> None:
        if not self.is_stopping():
            self._quiet_until = time.monotonic() + _STOP_SECONDS
            raise KeyboardInterrupt


_interrupter = _Interrupter()


def take_stop_signals() -> None:
    """Have each signal that asks us to stop raise KeyboardInterrupt."""
    _on_stop_signals(_interrupter)


def _on_stop_signals(handler: _Interrupter | signal.Handlers) -> None:
    for name in _STOP_SIGNALS:
        if signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(signal.Signals[name], handler)


def with_flags(message: str) -> str:
    """A message of the library's, with each keyword such as `out=` spelt as its flag."""
    return re.sub(r"`([a-z_]+)=(?:True)?`", lambda key: f"--{key[1].replace('_', '-')}", message)


def warn(message: str) -> None:
    """Write to standard error, which may have gone with its terminal."""
    try:
        print(message, file=sys.stderr, flush=True)
    except OSError:
        _abandon_output(2)


def _abandon_output(descriptor: int = 1) -> None:
    """Keep Python from complaining at exit of output that it can't flush."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
