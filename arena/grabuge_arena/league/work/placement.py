"""Keeping a worker and its bots on one core, for as long as those bots answer at once.

Only one of them runs at a time. Left to itself, Linux wakes each on another core, which costs more
than a quick bot's whole move. A bot that thinks gains nothing and may want threads, so it is left
free. Other systems have no such setting.
"""

import os
import socket
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

from grabuge_arena.referee.player import BotProcess
from grabuge_arena.referee.usage import present_core

# A bot is quick while its turns have lately taken less than this on average. What it saves or
# overspends is carried on up to a limit, so that one hiccup of the machine changes nothing.
QUICK_TURN = 0.001  # seconds
_MOST_CREDIT = 0.05
# Seconds until a game is played freely, so that the system can lead us off a core that something
# else has come to want.
LEASE = 5.0
CLAIMS = "grabuge-core"  # how the name of each claim on a core begins
_GRACE = 0.1  # seconds that a game may run beyond what quick bots would take


class Placement:
    """Decides where each of one worker's games runs."""

    def __init__(self) -> None:
        self._cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
        self._credit: WeakKeyDictionary[BotProcess, float] = WeakKeyDictionary()
        self._claim: Claim | None = None
        self._held: set[BotProcess] = set()
        self._spared: set[int] = set()  # threads whose cores somebody else had chosen
        # The game under way:
        self._table: dict[BotProcess, tuple[int, float]] = {}  # with turns and clock at its start
        self._begun = 0.0

    def begin(self, table: Sequence[BotProcess], *, complete: bool) -> None:
        """A game begins. `table` holds the processes that it has so far."""
        if len(self._cores) < 2:
            return
        self._table = {process: (process.turns, process.clock) for process in table}
        self._begun = time.monotonic()
        quick = complete and all(self._credit.get(process, 0) > 0 for process in table)
        if not quick or (self._claim and self._begun > self._claim.expiry):
            self.release()
            return
        if not self._claim and (claim := _claim_a_core(self._cores)):
            self._claim = claim
            self._hold([os.getpid()], claim.core)
        for process in table:
            if self._claim and process not in self._held:
                self._held.add(process)
                self._hold(process.threads(), self._claim.core)

    def review(self) -> None:
        """During a game: let go as soon as it is plain that some bot has begun to think."""
        if self._claim:
            turns = sum(process.turns - before for process, (before, _) in self._table.items())
            if time.monotonic() - self._begun > _GRACE + 2 * QUICK_TURN * turns:
                self.release()

    def end(self) -> None:
        """The game is over: note how quick its bots were."""
        for process, (turns, clock) in self._table.items():
            saved = QUICK_TURN * (process.turns - turns) - (process.clock - clock)
            credit = self._credit.get(process, 0) + saved
            self._credit[process] = max(-_MOST_CREDIT, min(credit, _MOST_CREDIT))
        self._table = {}

    def release(self) -> None:
        """Give every thread its cores back, and the claimed core to whoever wants it."""
        if not self._claim:
            return
        held = {self._claim.core}
        for thread in [os.getpid(), *(x for process in self._held for x in process.threads())]:
            with suppress(OSError):
                if thread not in self._spared and os.sched_getaffinity(thread) == held:
                    os.sched_setaffinity(thread, self._cores)
        self._claim.close()
        self._claim = None
        self._held.clear()
        self._spared.clear()

    def _hold(self, threads: Iterable[int], core: int) -> None:
        for thread in threads:
            with suppress(OSError):
                if os.sched_getaffinity(thread) == self._cores:
                    os.sched_setaffinity(thread, {core})
                else:
                    self._spared.add(thread)


class Claim:
    """A core that no other worker on this machine takes, whichever arena it works for."""

    def __init__(self, core: int) -> None:
        """Raises OSError if it is taken."""
        self.core, self.expiry = core, time.monotonic() + LEASE
        # A name in Linux's abstract namespace needs no file, and is free once its process dies.
        # Nothing listens on it.
        self._name = socket.socket(socket.AF_UNIX)
        try:
            self._name.bind(f"\0{CLAIMS}-{core}")
        except OSError:
            self.close()
            raise

    def close(self) -> None:
        """Give it up."""
        self._name.close()


def _claim_a_core(cores: set[int]) -> Claim | None:
    """The core that the system has chosen for us, or else the next that is free."""
    with suppress(OSError):
        here = present_core()
        for core in sorted(cores, key=lambda core: (core < here, core)):
            with suppress(OSError):
                return Claim(core)
    return None
