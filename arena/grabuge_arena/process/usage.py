"""The processes of a bot that is still running. Only Linux tells: elsewhere none is found."""

import os
from collections.abc import Iterator
from contextlib import suppress


def cpu_seconds(bot: int) -> float:
    """What the process `bot` and all the others below its supervisor have used so far."""
    ticks = 0
    for pid in _family(bot):
        with suppress(OSError):
            ticks += sum(map(int, _status(pid)[11:15]))
    return ticks / os.sysconf("SC_CLK_TCK")


def _family(bot: int) -> Iterator[int]:
    """The bot's supervisor and each process below it."""
    waiting = []
    with suppress(OSError, IndexError):
        waiting.append(int(_status(bot)[1]))
    while waiting:
        pid = waiting.pop()
        with suppress(OSError):
            threads = os.listdir(f"/proc/{pid}/task")
            yield pid
            for thread in threads:
                waiting += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())


def _status(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat that follow the program's name."""
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
