"""One worker's bot processes, kept alive between games."""

import os
import resource
import time
from collections.abc import Container, Iterable
from dataclasses import replace
from typing import NamedTuple

from grabuge_arena.events import Event, Logged, TimeUse
from grabuge_arena.process.launcher import BotLauncher, quit_all
from grabuge_arena.process.player import BotProcess, StartError
from grabuge_arena.schedule import BotVersion
from grabuge_arena.versions.fingerprint import edited_file
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

_DESCRIPTORS_EACH = 4
_DESCRIPTORS_SPARE = 16
_MEMORY_EACH = 128 << 20  # a guess, which only bounds how many wait idle
_MOST = 128
_CHECK_SECONDS = 1.0  # seconds between two looks at the idle processes
_MOST_IDLE_CPU = 0.03  # the share of a core that an idle process may use


class PoolKey(NamedTuple):
    """Which process plays a seat.

    Both legs of a deal have the same cards, so with a process for each none sees a deal twice.
    """

    bot: str
    copy: int  # how many earlier seats the bot has in this game
    leg: int


def pool_capacity(players: int, workers: int) -> int:
    """How many processes each of a machine's `workers` may keep."""
    limit = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    by_descriptors = (limit - _DESCRIPTORS_SPARE) // _DESCRIPTORS_EACH
    if limit == resource.RLIM_INFINITY:
        by_descriptors = _MOST
    if by_descriptors < players:
        needed = players * _DESCRIPTORS_EACH + _DESCRIPTORS_SPARE
        raise GrabugeError(
            f"a table of {players} needs {needed} open files, and the limit is {limit}:"
            " raise it with ulimit -n"
        )
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return min(by_descriptors, _MOST, max(2 * players, memory // _MEMORY_EACH // workers))


class BotPool:
    """Starts processes when they are needed, and ends the longest idle when there are too many."""

    def __init__(self, config: WorkerConfig, launcher: BotLauncher, capacity: int) -> None:
        self._config, self._launcher, self._capacity = config, launcher, capacity
        self._processes: dict[PoolKey, BotProcess] = {}  # the longest idle first
        self._specs = dict(config.bots)  # with the options of the latest job
        self._events: list[Event] = []
        self._checked = time.monotonic()
        self._idle_cpu: dict[tuple[BotProcess, int], float] = {}  # by process and games played

    def use(self, versions: Iterable[BotVersion]) -> None:
        """Play these versions from now on. A process takes its options only when it starts."""
        for name, _, options in versions:
            if self._specs[name].options != dict(options):
                self._specs[name] = replace(self._specs[name], options=dict(options))
                self.release([key for key in self._processes if key.bot == name])

    def process(self, key: PoolKey) -> BotProcess:
        """The key's process, or a new one if it has none alive. Raises StartError."""
        process = self._processes.pop(key, None)
        if process and process.ended:
            self._account(process)
            process = None
        if process is None:
            if len(self._processes) >= self._capacity:
                self.release([next(iter(self._processes))])
            process = self._start(key.bot)
        self._processes[key] = process
        return process

    def edit_of(self, name: str) -> str:
        """How a bot's files show that it is no longer the version that plays, if they do."""
        spec, config = self._specs[name], self._config
        # A sandboxed bot can't write its data, and a hand-in that is followed is often replaced.
        data_too = bool(config.sandbox) or (config.following and spec.confined)
        edited = edited_file(spec, config.fingerprints[name], data_too=data_too)
        return f"its file {printable(edited)} has changed since this run began" if edited else ""

    def _start(self, name: str) -> BotProcess:
        spec = self._specs[name]
        if edit := self.edit_of(name):
            raise StartError(spec, edit)
        return self._launcher.start(spec)

    def release(self, keys: list[PoolKey] | None = None) -> None:
        """End the processes of these keys, or of all."""
        keys = list(self._processes) if keys is None else keys
        leaving = [self._processes.pop(key) for key in keys if key in self._processes]
        quit_all(leaving)
        for process in leaving:
            self._account(process)

    def release_busy(self, playing: Container[str]) -> None:
        """End the processes that compute while other bots play, which is on those bots' clocks.

        Stopping them would keep them warm, but one might hold a lock that another copy needs.
        """
        elapsed = time.monotonic() - self._checked
        if elapsed < _CHECK_SECONDS:
            return
        self._checked += elapsed
        before, self._idle_cpu = self._idle_cpu, {}
        busy = []
        for key, process in self._processes.items():
            if key.bot not in playing:
                cpu = self._idle_cpu[process, process.games] = process.cpu_so_far()
                if cpu - before.get((process, process.games), cpu) > _MOST_IDLE_CPU * elapsed:
                    busy.append(key)
        self.release(busy)

    def _account(self, process: BotProcess) -> None:
        self._collect_log(process)
        if process.ending and process.turns:
            self._events.append(
                TimeUse(process.spec.name, process.turns, process.clock, process.ending.cpu)
            )

    def _collect_log(self, process: BotProcess) -> None:
        if data := process.take_log():
            self._events.append(Logged(process.spec.name, data))

    def take_events(self, keys: list[PoolKey]) -> list[Event]:
        """The time use since the last call, and the logs of these keys and of ended processes."""
        for key in keys:
            if process := self._processes.get(key):
                self._collect_log(process)
        events, self._events = self._events, []
        return events
