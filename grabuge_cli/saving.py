"""Files that a command writes where the user says."""

import os
from pathlib import Path
from typing import Any

import click

from grabuge_cli.flags import NamedPath
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.writer import MAGIC


class OutputFile(NamedPath):
    """A file to write, checked before the work. It may replace only a file of its own kind."""

    def __init__(self, kind: str, start: str) -> None:
        """Every file of this `kind` begins with `start`."""
        super().__init__(dir_okay=False, writable=True, allow_dash=True)
        self._kind, self._start = kind, start.encode()

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if (name := super().convert(value, param, ctx)) == "-":
            return name
        path = Path(name)
        if not path.exists() and not os.access(path.parent, os.W_OK):
            raise GrabugeError(f"can't write {path}: its folder does not exist, or is read-only")
        if path.is_file():
            with open(path, "rb") as file:
                if file.read(len(self._start)) not in (b"", self._start):
                    raise GrabugeError(
                        f"{path} exists and is not {self._kind}: name another file, or delete it"
                    )
        return name


RECORD_FILE = OutputFile("a game's record", MAGIC)


def save(data: bytes, path: str | Path) -> None:
    """Write a file. Raises GrabugeError, naming it: a full disk's own error doesn't."""
    try:
        Path(path).write_bytes(data)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise GrabugeError(f"can't write {path}: {error.strerror}") from None
