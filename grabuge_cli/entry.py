"""What both programs share: their start, and how failures reach the user.

Ctrl-C gives a traceback until this module has loaded, so it imports little.
"""

import gc
import io
import os
import re
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

TYPE_CHECKING = False
if TYPE_CHECKING:
    from grabuge_cli.group import CommandGroup

FAILED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERRUPTED = 130
CLOSED_PIPE = 141

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")  # by name, since Windows lacks the last
_STOP_SECONDS = 2.0


class Program:
    """A program with subcommands. It takes charge of Ctrl-C before it imports anything slow."""

    def __init__(self, name: str, commands: Sequence[str], help: str) -> None:
        self._name, self._commands, self._help = name, commands, help

    def group(self) -> "CommandGroup":
        """Its commands, as click sees them."""
        from grabuge_cli.group import CommandGroup

        return CommandGroup(self._name, self._commands, self._help)

    def run(self) -> None:
        """The program's entry point."""
        if sys.platform == "win32":
            sys.exit("Grabuge needs Linux or macOS. On Windows, run it in WSL: wsl --install")
        for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
            if getattr(sys, name) is None:  # It was closed, and a pipe must not get its descriptor.
                setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115
                os.set_inheritable(getattr(sys, name).fileno(), True)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        # Imports make no garbage, and looking for it, now and at exit, slows a short command.
        gc.set_threshold(20_000)
        try:
            with plain_failures():
                _on_stop_signals(_interrupter)
                _limit_threads()
                self.group().main(prog_name=self._name)
        finally:
            gc.freeze()


def _limit_threads() -> None:
    """NumPy's OpenBLAS reserves memory for each core, and ends the process if it gets none."""
    import resource  # which Windows lacks

    kinds = (resource.RLIMIT_AS, resource.RLIMIT_DATA)
    if any(resource.getrlimit(kind)[0] != resource.RLIM_INFINITY for kind in kinds):
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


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
