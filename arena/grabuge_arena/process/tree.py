"""All the processes of one running bot: their CPU time, and pausing them. It needs Linux."""

import os
import signal
from collections.abc import Iterable
from contextlib import suppress
from time import clock_gettime

from grabuge_arena.process.spawner import Child

_TICKS = os.sysconf("SC_CLK_TCK")
_MOST_PASSES = 5


def system_lists_children() -> bool:
    """Whether a ProcessTree can find anything here."""
    return os.path.exists(f"/proc/self/task/{os.getpid()}/children")


class ProcessTree:
    """The processes below a bot's supervisor, daemons included, as of the last `scan`."""

    def __init__(self, child: Child, wrappers: int) -> None:
        """The first `wrappers` levels are the sandbox's own, and are neither counted nor paused."""
        self._child, self._wrappers = child, wrappers
        self._pids: list[int] = []  # parents first
        self._threads: list[str] = []  # their folders in /proc
        self._reaped = 0.0  # the CPU seconds of the processes that have ended
        self._cpu = 0.0
        self.wrapper_cpu = 0.0
        self.paused: list[int] = []

    def scan(self) -> bool:
        """Find the processes anew, which is slow. Returns whether any has come or gone."""
        before = self._pids, self._reaped
        self._pids, self._threads, self.wrapper_cpu = [], [], 0.0
        level: list[int] = []
        if not self._child.has_ended():  # Or else its id may be another program's by now.
            level = [int(parent) for parent in _status(f"/proc/{self._child.pid}")[1:2]]
        ticks = depth = 0
        while level:
            children: list[int] = []
            for pid in level:
                threads = _entries(f"/proc/{pid}/task")
                ticks += sum(map(int, _status(f"/proc/{pid}")[13:15]))
                for thread in threads:
                    children += map(int, _read(f"{thread}/children").split())
                if depth > self._wrappers:
                    self._pids.append(pid)
                    self._threads += threads
                elif depth:
                    self.wrapper_cpu += _cpu_seconds([pid])
            level, depth = children, depth + 1
        self._reaped = ticks / _TICKS
        return before != (self._pids, self._reaped)

    def cpu(self) -> float:
        """The seconds that they have used so far. This is quick, and never goes down."""
        if (cpu := self._reaped + _cpu_seconds(self._pids)) > self._cpu:
            self._cpu = cpu
        return self._cpu

    def is_runnable(self) -> bool:
        """Whether any thread is running or waiting for a core."""
        return any(_status(thread)[:1] == [b"R"] for thread in self._threads)

    def pause(self) -> None:
        """Stop them all. One that is born during a pass needs another."""
        self.paused = []
        for _ in range(_MOST_PASSES):
            self.scan()
            if not (running := [pid for pid in self._pids if pid not in self.paused]):
                return
            self.paused += running
            _signal(running, signal.SIGSTOP)

    def resume(self) -> None:
        """Undo `pause`, children first, so that no parent finds its child stopped."""
        if self.paused and not self._child.has_ended():
            _signal(reversed(self.paused), signal.SIGCONT)
        self.paused = []

    def holds_awaited_lock(self) -> bool:
        """Whether some process is blocked on a file lock that these hold."""
        # /proc/locks can take milliseconds to read, so it is only read for a holder.
        files = (path for pid in self._pids for path in _entries(f"/proc/{pid}/fdinfo"))
        held = {
            line.split()[6]  # the locked file's device and inode
            for path in files
            for line in _read(path).splitlines()
            if line.startswith(b"lock:")
        }
        locks = map(bytes.split, _read("/proc/locks").splitlines()) if held else ()
        return any(b"->" in fields and not held.isdisjoint(fields) for fields in locks)


def _cpu_seconds(pids: list[int]) -> float:
    seconds = 0.0
    for pid in pids:
        try:  # noqa: SIM105 (`suppress` costs more than the call)
            seconds += clock_gettime(~pid << 3 | 2)  # the id that clock_getcpuclockid(3) gives
        except OSError:
            pass
    return seconds


def _signal(pids: Iterable[int], number: int) -> None:
    for pid in pids:
        with suppress(OSError):
            os.kill(pid, number)


def _status(folder: str) -> list[bytes]:
    """The fields of a process's or a thread's `stat` that follow the program's name."""
    return _read(f"{folder}/stat").rpartition(b")")[2].split()


def _entries(folder: str) -> list[str]:
    try:
        return [f"{folder}/{name}" for name in os.listdir(folder)]
    except OSError:
        return []


def _read(path: str) -> bytes:
    """A file of /proc, which is empty if its process has gone."""
    try:
        with open(path, "rb", buffering=0) as file:
            return file.read()
    except OSError:
        return b""
