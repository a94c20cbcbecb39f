"""Running a BOT_FILE's script that was saved on Windows, without changing its file."""

import os
from contextlib import suppress
from pathlib import Path

_SHELLS = ("sh", "bash", "dash")
_WITHOUT_RETURNS = 'eval "$(tr -d \'\\r\' < "$0")"'  # A shell takes "\r" for part of a word.


def runnable(command: tuple[str, ...], cwd: Path) -> tuple[str, ...]:
    """The command, or one that runs its script in spite of CRLF line ends."""
    line = _windows_line(cwd, command[0]) if command and "/" in command[0] else ""
    if line.startswith("#!"):
        command = (*line[2:].split(), *command)
    at = 1 if command and os.path.basename(command[0]) == "env" else 0
    shell, script = (*command[at : at + 2], "", "")[:2]
    if os.path.basename(shell) in _SHELLS and _windows_line(cwd, script):
        return (*command[: at + 1], "-c", _WITHOUT_RETURNS, *command[at + 1 :])
    return command


def _windows_line(cwd: Path, name: str) -> str:
    """The first line of a file in the folder, if that ends in CRLF."""
    with suppress(OSError, ValueError):
        path = Path(os.path.realpath(cwd / name))
        if path.is_relative_to(cwd) and path.is_file():
            with open(path, "rb") as file:
                line = os.fsdecode(file.readline(256))
            return line if line.endswith("\r\n") else ""
    return ""
