"""The start of both programs. It imports little, for the same reason as `entry`."""

import gc
import io
import os
import sys
from collections.abc import Sequence

from grabuge_cli.entry import plain_failures, take_stop_signals


class Program:
    """A program with subcommands. It takes charge of Ctrl-C before it imports anything slow."""

    def __init__(self, name: str, commands: Sequence[str], help: str) -> None:
        self._name, self._commands, self._help = name, commands, help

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
                take_stop_signals()
                _limit_threads()
                from grabuge_cli.group import CommandGroup

                CommandGroup(self._name, self._commands, self._help).main(prog_name=self._name)
        finally:
            gc.freeze()


def _limit_threads() -> None:
    """NumPy's OpenBLAS would start a thread for each core, which reserves memory and spins.

    `putenv` leaves `os.environ` as it is, so the bots don't get this.
    """
    os.putenv("OPENBLAS_NUM_THREADS", os.environ.get("OPENBLAS_NUM_THREADS", "1"))
