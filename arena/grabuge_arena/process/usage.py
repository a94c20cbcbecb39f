"""The processes of a bot that is still running. Only Linux tells: elsewhere none is found."""

import os
from collections.abc import Iterator
from contextlib import suppress


def cpu_seconds(bot: int) -> float:
    """What the process `bot` and all the others below its supervisor have used so far."""
    ticks = 0
    for pid, _ in _family(bot):
        with suppress(OSError):
            ticks += sum(map(int, _status(pid)[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def threads(bot: int) -> list[int]:
    """The threads of those same processes."""
    return [thread for _, ids in _family(bot) for thread in ids]


def present_core() -> int:
    """The core that this process is running on. Raises OSError."""
    return int(_status(os.getpid())[36])


def _family(bot: int) -> Iterator[tuple[int, list[int]]]:
    """The bot's supervisor and each process below it, with its threads."""
    waiting = []
    with suppress(OSError, IndexError):
        waiting.append(int(_status(bot)[1]))
    while waiting:
        pid = waiting.pop()
        with suppress(OSError):
            ids = list(map(int, os.listdir(f"/proc/{pid}/task")))
            yield pid, ids
            for thread in ids:
                waiting += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())


def _status(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat that follow the program's name."""
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
