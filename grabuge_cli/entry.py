"""What both programs share: commands that load on demand, and how failures reach the user."""

import gc
import io
import os
import re
import signal
import sys
import time
from collections.abc import Sequence
from importlib import import_module

import click

from grabuge_protocol import GrabugeError

FAILED = 1
BAD_INPUT = 2
UNDECIDED = 3
INTERRUPTED = 130
CLOSED_PIPE = 141

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP")  # by name, since Windows lacks the last
_STOP_SECONDS = 2.0
_KEYWORDS = ("bot", "fresh", "insecure", "max_deals", "out", "partner", "replace", "scheduler")


class Program(click.Group):
    """A group whose command NAME is the function NAME in grabuge_cli/commands/NAME.py."""

    def __init__(self, name: str, commands: Sequence[str], help: str) -> None:
        super().__init__(name, help=help, context_settings={"help_option_names": ["-h", "--help"]})
        self._names = list(commands)
        click.version_option(package_name="grabuge")(self)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return self._names

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self._names:
            return None
        module = import_module(f"grabuge_cli.commands.{cmd_name}")
        command: click.Command = getattr(module, cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> None:
        """Run the command, turning each failure into a message and an exit status."""
        try:
            try:
                super().invoke(ctx)
            finally:
                sys.stdout.flush()
        except BrokenPipeError:
            _abandon_output()
            sys.exit(CLOSED_PIPE)
        except KeyboardInterrupt as interrupt:
            _on_stop_signals(signal.SIG_IGN)
            warn(" ".join(["Interrupted.", *getattr(interrupt, "__notes__", ())]))
            sys.exit(INTERRUPTED)
        except GrabugeError as error:
            warn(f"Error: {with_flags(str(error))}")
            sys.exit(BAD_INPUT)
        except OSError as error:
            _abandon_output()
            where = f"{error.filename}: " if error.filename else ""
            warn(f"Error: {where}{error.strerror or error}")
            sys.exit(BAD_INPUT)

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
        _on_stop_signals(_Interrupter())
        # Imports make no garbage, and looking for it, now and at exit, slows a short command.
        gc.set_threshold(20_000)
        try:
            self.main(prog_name=self.name)
        finally:
            gc.freeze()


class _Interrupter:
    """Raises KeyboardInterrupt, but not into the tidying up after the last one.

    People press Ctrl-C twice, and `timeout` and a closing terminal send their signals twice.
    """

    def __init__(self) -> None:
        self._quiet_until = 0.0

    def __call__(self, *_: object) -> None:
        if time.monotonic() >= self._quiet_until:
            self._quiet_until = time.monotonic() + _STOP_SECONDS
            raise KeyboardInterrupt


def _on_stop_signals(handler: _Interrupter | signal.Handlers) -> None:
    for name in _STOP_SIGNALS:
        if signal.getsignal(signal.Signals[name]) != signal.SIG_IGN:  # Respect nohup.
            signal.signal(signal.Signals[name], handler)


def with_flags(message: str) -> str:
    """A message of the library's, with each keyword such as `out=` spelt as its flag."""
    keyword = rf"`({'|'.join(_KEYWORDS)})=(?:True)?`"
    return re.sub(keyword, lambda found: f"--{found[1].replace('_', '-')}", message)


def warn(message: str) -> None:
    """Write to standard error, which may have gone with its terminal."""
    try:
        print(message, file=sys.stderr, flush=True)
    except OSError:
        _abandon_output(2)


def _abandon_output(descriptor: int = 1) -> None:
    """Keep Python from complaining at exit of output that it can't flush."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
