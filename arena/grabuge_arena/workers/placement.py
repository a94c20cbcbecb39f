"""Keeping a worker and its bots on one core, for as long as those bots answer at once.

Only one of them runs at a time. Left to itself, Linux wakes each on another core, which costs more
than a quick bot's whole move. A bot that thinks gains nothing and may want threads, so it is left
free. Other systems have no such setting.
"""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from weakref import WeakKeyDictionary

from grabuge_arena.process.player import BotProcess
from grabuge_arena.workers.cores import Claim, claim_a_core

# A bot is quick while its turns have lately taken less than this on average. What it saves or
# overspends is carried on up to a limit, so that one hiccup of the machine changes nothing.
QUICK_TURN = 0.001  # seconds
_MOST_CREDIT = 0.05
_MOST_SLACK = 0.02  # seconds that a game may fall behind the pace of quick bots
# Seconds until a game is played freely, so that the system can lead us off a core that something
# else has come to want.
LEASE = 5.0
# Seconds without a core, once a table has proved too slow on one. They double until a lease runs
# its course: a bot that computes between its turns is quick only while it is free.
FIRST_PAUSE, _LONGEST_PAUSE = 0.02, 60.0
_MOST_PASSES = 5


class Placement:
    """Decides where each of one worker's games runs."""

    def __init__(self) -> None:
        self._cores = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else set()
        self._credit: WeakKeyDictionary[BotProcess, float] = WeakKeyDictionary()
        # Each process's turns and CPU time when it was last let go:
        self._freed: WeakKeyDictionary[BotProcess, tuple[int, float]] = WeakKeyDictionary()
        self._thinkers: set[str] = set()  # bots that seemed quick, and then thought
        self._pause, self._paused_until = FIRST_PAUSE, 0.0
        self._claim: Claim | None = None
        self._expiry = 0.0
        self._held: set[BotProcess] = set()
        self._spared: set[int] = set()  # threads whose cores somebody else had chosen
        # The game under way:
        self._table: dict[BotProcess, tuple[int, float]] = {}  # with turns and clock at its start
        self._turns, self._deadline = 0, 0.0  # as of the last review

    def begin(self, table: Sequence[BotProcess], *, complete: bool) -> None:
        """A game begins. `table` holds the processes that it has so far."""
        if len(self._cores) < 2:
            return
        now = time.monotonic()
        self._table = {process: (process.turns, process.clock) for process in table}
        self._turns, self._deadline = sum(process.turns for process in table), now + _MOST_SLACK
        if not complete or now < self._paused_until or not all(map(self._is_quick, table)):
            self.release()
        elif self._claim and now > self._expiry:
            self._pause = FIRST_PAUSE
            self.release()
        else:
            self._gather(table)

    def _is_quick(self, process: BotProcess) -> bool:
        return self._credit.get(process, 0) > 0 and process.spec.name not in self._thinkers

    def _gather(self, table: Sequence[BotProcess]) -> None:
        if not self._claim:
            self._claim = claim_a_core(self._cores)
            if not self._claim:
                return
            self._expiry = time.monotonic() + LEASE
            self._hold([os.getpid()], self._claim.core)
        for process in table:
            if process not in self._held:
                self._held.add(process)
                self._hold(process.threads(), self._claim.core)

    def review(self) -> None:
        """During a game: let go as soon as it is plain that some bot has begun to think."""
        if self._claim:
            now, turns = time.monotonic(), sum(process.turns for process in self._table)
            deadline = self._deadline + 2 * QUICK_TURN * (turns - self._turns)
            self._turns, self._deadline = turns, min(deadline, now + _MOST_SLACK)
            if now > deadline:
                self._back_off()

    def end(self) -> list[BotProcess]:
        """The game is over. Gives the processes that should not play again.

        They have taken to thinking, and may have sized a pool of threads while they had one core.
        """
        spoilt = []
        for process, (turns, clock) in self._table.items():
            saved = QUICK_TURN * (process.turns - turns) - (process.clock - clock)
            credit = self._credit.get(process, 0) + saved
            self._credit[process] = max(-_MOST_CREDIT, min(credit, _MOST_CREDIT))
            if credit <= 0 and self._claim:
                self._back_off()
            if credit < -_MOST_CREDIT and self._has_computed(process):
                self._thinkers.add(process.spec.name)
                spoilt.append(process)
        self._table = {}
        return spoilt

    def _has_computed(self, process: BotProcess) -> bool:
        """Since it was let go. Its clock can't tell, as a loaded machine makes any bot slow."""
        if process not in self._freed:
            return False
        turns, cpu = self._freed[process]
        return process.cpu_so_far() - cpu > _MOST_CREDIT + QUICK_TURN * (process.turns - turns)

    def _back_off(self) -> None:
        self.release()
        self._paused_until = time.monotonic() + self._pause
        self._pause = min(2 * self._pause, _LONGEST_PAUSE)

    def release(self) -> None:
        """Give every thread its cores back, and the claimed core to whoever wants it."""
        if not self._claim:
            return
        self._free([os.getpid()], self._claim.core)
        for process in self._held:
            self._freed[process] = process.turns, process.cpu_so_far()
            # A thread that is born during one pass inherits the single core, and needs another.
            for _ in range(_MOST_PASSES):
                if not self._free(process.threads(), self._claim.core):
                    break
        self._claim.close()
        self._claim = None
        self._held.clear()
        self._spared.clear()

    def _free(self, threads: Iterable[int], core: int) -> bool:
        """Returns whether any of them was held."""
        found = False
        for thread in threads:
            with suppress(OSError):
                if thread not in self._spared and os.sched_getaffinity(thread) == {core}:
                    os.sched_setaffinity(thread, self._cores)
                    found = True
        return found

    def _hold(self, threads: Iterable[int], core: int) -> None:
        for thread in threads:
            with suppress(OSError):
                if os.sched_getaffinity(thread) == self._cores:
                    os.sched_setaffinity(thread, {core})
                else:
                    self._spared.add(thread)
