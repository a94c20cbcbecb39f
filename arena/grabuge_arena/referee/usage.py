"""The CPU time of a bot that is still running. Only Linux tells: elsewhere it is 0."""

import os
from contextlib import suppress


def cpu_seconds(bot: int) -> float:
    """What the process `bot` and all the others below its keeper have used so far."""
    ticks = 0
    waiting = []
    with suppress(OSError, IndexError):
        waiting.append(int(_status(bot)[1]))
    while waiting:
        pid = waiting.pop()
        with suppress(OSError):
            ticks += sum(map(int, _status(pid)[11:15]))
            for thread in os.listdir(f"/proc/{pid}/task"):
                waiting += map(int, _read(f"/proc/{pid}/task/{thread}/children").split())
    return ticks / os.sysconf("SC_CLK_TCK")


def _status(pid: int) -> list[bytes]:
    """The fields of /proc/PID/stat that follow the program's name."""
    return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()


def _read(path: str) -> bytes:
    with open(path, "rb", buffering=0) as file:
        return file.read()
