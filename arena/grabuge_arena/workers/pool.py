"""One worker's bot processes, kept alive between games."""

import os
import resource
from collections import Counter
from collections.abc import Container, Iterable
from dataclasses import replace
from typing import NamedTuple

from grabuge_arena.entrants.pinned import changed_file
from grabuge_arena.events import Event, Logged, Misconduct, TimeUse
from grabuge_arena.process.launcher import QUIT_GRACE, BotLauncher, quit_all
from grabuge_arena.process.player import BotProcess, StartError
from grabuge_arena.schedule import BotVersion, GameId
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

_DESCRIPTORS_EACH = 4
_DESCRIPTORS_SPARE = 16
_MEMORY_EACH = 128 << 20  # a guess, which only bounds how many wait idle
_MOST = 128
_MOST_HANGS = 2  # after which a bot has a new process for each game


class EditedError(StartError):
    """A file that a bot reads where it is, and not in its copy, has changed."""


class PoolKey(NamedTuple):
    """Which process plays a seat.

    Both legs of a deal have the same cards, so each has processes of its own.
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
        # For each process, the last deal that it saw of each match, or of the shared cards.
        self._seen: dict[BotProcess, dict[str, int]] = {}
        self._specs = dict(config.bots)  # with the options of the latest job
        self.seated: list[BotProcess] = []  # in the game under way
        self._events: list[Event] = []
        self._hangs: Counter[str] = Counter()

    def use(self, versions: Iterable[BotVersion]) -> None:
        """Play these versions from now on. A process takes its options only when it starts."""
        for name, _, options in versions:
            if self._specs[name].options != dict(options):
                self._specs[name] = replace(self._specs[name], options=dict(options))
                self.release_bots([name])

    def process(self, key: PoolKey, game: GameId, seat: int, *, shared: bool) -> BotProcess:
        """The key's process, or a new one if it has none alive. Raises StartError.

        No process sees the same cards twice, because each meets deals only in rising order. That
        holds for a game that is sent again, and across the matches whose cards are `shared`.
        """
        cards = "shared" if shared else game.match
        if (used := self._processes.get(key)) and self._seen[used].get(cards, 0) >= game.number:
            self.release([key])
        process = self._processes.pop(key, None)
        if process and self._hangs and self._hangs[key.bot] >= _MOST_HANGS:
            process.end()
        if process and process.ended:
            self._account(process)
            process = None
        if process is None:
            if len(self._processes) >= self._capacity:
                self.release([next(iter(self._processes))])
            process = self._start(key.bot)
        self._collect_log(process)
        process.mark_log(f"game {game}, seat {seat}")
        self._seen.setdefault(process, {})[cards] = game.number
        self._processes[key] = process
        self.seated.append(process)
        return process

    def edit_of(self, name: str) -> str:
        """How a bot's pinned files show that it may no longer be the version that plays."""
        copy = self._specs[name].copy
        if not (edited := copy and changed_file(copy.pinned)):
            return ""
        return (
            f"its file {printable(edited)} has changed since this run began. A file that is named"
            " by a path from the bot's folder is copied, and may change"
        )

    def _start(self, name: str) -> BotProcess:
        spec = self._specs[name]
        if edit := self.edit_of(name):
            raise EditedError(spec, edit)
        return self._launcher.start(spec)

    def release(self, keys: list[PoolKey] | None = None) -> None:
        """End the processes of these keys, or of all."""
        keys = list(self._processes) if keys is None else keys
        leaving = [self._processes.pop(key) for key in keys if key in self._processes]
        # One that is in the middle of a game, or is known to hang, may not get to read `quit`.
        idle = [x for x in leaving if not (x.ended or x in self.seated or self._hangs[x.spec.name])]
        quit_all(leaving)
        for process in leaving:
            self._account(process)
        for process in idle:
            if process.killed_quitting:
                text = f'was killed: it was still running {QUIT_GRACE:g} s after "quit"'
                self._events.append(Misconduct(process.spec.name, "killed", text))

    def restart(self) -> None:
        """End every process, and forget which bots have hung."""
        self.release()
        self._hangs.clear()

    def release_bots(self, names: Container[str]) -> None:
        """End every process of these bots."""
        self.release([key for key in self._processes if key.bot in names])

    def _account(self, process: BotProcess) -> None:
        self._seen.pop(process, None)
        self._collect_log(process)
        if process.hung:
            self._hangs[process.spec.name] += 1
            text = (
                f'hung after a game: no "readyok" came within {self._config.settings.startup:g} s.'
                " If that happens again, it gets a new process for each game"
            )
            self._events.append(Misconduct(process.spec.name, "hangs", text))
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
