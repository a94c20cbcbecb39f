"""Measuring each seat's time, and keeping a bot's computing off the other bots' clocks.

While a clock runs, the CPU time of every process that isn't being asked is sampled. One that is
busy is paused at once. When that turn is over it is resumed, and the game waits until it rests, on
nobody's clock: so a compiler or a garbage collector costs no bot anything. A process that needs
more than an allowance in this way gets its bot named, and from then on that bot's processes run
only while they are asked.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from time import monotonic

from grabuge_arena.events import Misconduct
from grabuge_arena.process.pipes import Poller
from grabuge_arena.process.player import BotProcess
from grabuge_arena.process.tree import system_lists_children

_INTERVAL = 0.01  # seconds between samples
_BUSY_SHARE = 0.1  # of a core
_BUSY_LEAST = 0.002  # CPU seconds between two samples
_ALLOWANCE = 1.5  # CPU seconds out of turn for each process,
_ALLOWANCE_SHARE = 0.25  # and this much more for each second on its own clock
_LONGEST_WAIT = 10.0  # seconds for a busy process to rest
_SCAN_AGE = 1.0  # seconds after which a bot's new child processes are looked for,
_SLOW_SCAN_AGE = 0.1  # or at the table, when a turn is keeping the referee waiting anyway,
_SLOW_TURN = 0.03  # which it is after this long
_SCANNED_GAMES = 4  # A process's first games each end with such a look.
_LONG_TURN = 0.05  # of the mover's clock
_DISTURBING = 0.01  # CPU seconds of an opponent's, for each second on the offender's clock


@dataclass(eq=False, slots=True)
class _Watched:
    """A process, and its last sample."""

    process: BotProcess
    cpu: float = 0.0
    sampled: float = 0.0
    turns: int = -1  # the process's at that time, or -1 if it was being asked
    scanned: float = -inf
    forks: bool = False  # whether its children come and go, so that each sample needs a scan
    out_of_turn: float = 0.0  # CPU seconds in all

    def sample(self, now: float, scan_age: float = _SCAN_AGE) -> float:
        """The CPU seconds since the last sample, if it was busy and was not asked, or else 0."""
        process, unasked = self.process, self.turns == self.process.turns
        if self.forks or now - self.scanned > scan_age:
            if process.tree.scan() and not self.forks:
                # What was found may have been done in its turn.
                self.forks, unasked = self.scanned > -inf, False
            self.scanned = now
        cpu = process.tree.cpu()
        used, elapsed = cpu - self.cpu, now - self.sampled
        self.cpu, self.sampled, self.turns = cpu, now, process.turns
        return used if unasked and used > _BUSY_LEAST and used > _BUSY_SHARE * elapsed else 0.0


class CpuWatch:
    """Follows one worker's processes through its games. Without /proc it only adds up clocks."""

    clocks: tuple[float, ...]  # of the last game, by seat
    cpus: tuple[float | None, ...]

    def __init__(self, poller: Poller) -> None:
        self._named: set[str] = set()  # the bots that run only while they are asked
        self._suspects: list[_Watched] = []  # were busy, and have yet to be seen at rest
        self.events: list[Misconduct] = []
        self._poller = poller
        self._enabled = system_lists_children()
        self._watched: dict[BotProcess, _Watched] = {}
        self._seats: dict[int, _Watched] = {}
        self._at_start: list[tuple[float, float]] = []  # each seat's clock time and CPU time
        self._disturbances: dict[tuple[int, str], float] = {}  # CPU seconds, by mover and busy bot
        self._mover: int | None = None  # the seat whose clock is running
        self._mover_clock = 0.0
        self._due = 0.0
        self._seen_turn: tuple[_Watched, int] | None = None  # as of the last review
        self._seen_since = 0.0

    def seat(self, seat: int, process: BotProcess) -> None:
        """The process is about to be told of a game."""
        if (watched := self._watched.get(process)) is None:
            self._watched = {x: kept for x, kept in self._watched.items() if not x.ended}
            watched = self._watched[process] = _Watched(process)
        elif self._enabled and (used := watched.sample(monotonic())):
            self._suspect(watched, used)
        process.tree.resume()
        self._seats[seat] = watched

    def begin(self) -> None:
        """Every seat is ready."""
        now = monotonic()
        self._at_start, self._disturbances = [], {}
        for seat in range(len(self._seats)):
            watched = self._seats[seat]
            watched.turns = -1
            if self._enabled:
                watched.sample(now)
            self._at_start.append((watched.process.clock, watched.cpu))

    def turn(self, seat: int, clock: float) -> None:
        """The seat's clock is about to run, with this many seconds on it."""
        if self._named or self._suspects:
            self._mover = None
            self._run_only(self._seats[seat])
        self._mover, self._mover_clock = seat, clock

    def end(self) -> None:
        """The game is over, and nobody has been told yet."""
        now = monotonic()
        clocks: list[float] = []
        cpus: list[float | None] = []
        for seat, (clock, cpu) in enumerate(self._at_start):
            watched = self._seats[seat]
            process = watched.process
            if process.ending:
                watched.cpu = max(watched.cpu, process.ending.cpu - process.tree.wrapper_cpu)
            elif self._enabled and not process.ended:
                watched.turns = -1
                watched.sample(now, 0.0 if process.games < _SCANNED_GAMES else _SCAN_AGE)
            clocks.append(process.clock - clock)
            cpus.append(watched.cpu - cpu if self._enabled else None)
        self.clocks, self.cpus, self._mover = tuple(clocks), tuple(cpus), None

    def disturber(self, offender: int) -> str:
        """The opponent, if any, that computed enough on this seat's clock to matter."""
        names = [self._seats[seat].process.spec.name for seat in range(len(self._seats))]
        own = names[offender % 2 :: 2]
        opponents = [name for name in names if name not in own]
        used = {name: self._disturbances.get((offender, name), 0.0) for name in opponents}
        worst = max(used, key=used.__getitem__, default="")
        return worst if worst and used[worst] > _DISTURBING * self.clocks[offender] else ""

    def paused_bots(self) -> set[str]:
        """The bots that have a paused process, or are bound to."""
        return self._named | {process.spec.name for process in self._watched if process.tree.paused}

    def review(self) -> None:
        """Call this while waiting for a bot. It pauses whichever others are busy."""
        if self._mover is None or not self._enabled or (now := monotonic()) < self._due:
            return
        self._due = now + _INTERVAL
        mover = self._seats[self._mover]
        if self._seen_turn != (turn := (mover, mover.process.turns)):
            self._seen_turn, self._seen_since = turn, now
        waited = now - self._seen_since
        table = self._seats.values()
        # While turns are quick, the processes that wait for other games aren't worth the cost.
        for watched in self._watched.values() if waited or self._named else table:
            process = watched.process
            if watched is mover or process.ended:
                continue
            is_urgent = waited > _SLOW_TURN and watched in table
            used = watched.sample(now, _SLOW_SCAN_AGE if is_urgent else _SCAN_AGE)
            if used and not _may_wait_for(mover.process, process):
                key = self._mover, process.spec.name
                self._disturbances[key] = self._disturbances.get(key, 0.0) + used
                self._suspect(watched, used)
            if watched in self._suspects or process.spec.name in self._named:
                if _is_needed(process, mover.process, waited, self._mover_clock):
                    process.tree.resume()
                elif used or not process.tree.paused:
                    process.tree.pause()

    def _suspect(self, watched: _Watched, used: float) -> None:
        watched.out_of_turn += used
        if watched not in self._suspects:
            self._suspects.append(watched)

    def _run_only(self, mover: _Watched) -> None:
        living = [watched for process, watched in self._watched.items() if not process.ended]
        suspects, self._suspects = [x for x in self._suspects if x in living], []
        self._pause_named(living, mover)
        for watched in suspects:
            if (name := watched.process.spec.name) in self._named:
                continue
            copies = [each for each in suspects if each.process.spec.name == name]
            if not self._await_rest(watched, copies):
                self._named.add(name)
                text = "computes out of turn, so it is paused whenever it isn't asked"
                self.events.append(Misconduct(name, "computes", text))
                self._pause_named(living, mover)
        mover.process.tree.resume()

    def _pause_named(self, living: Sequence[_Watched], mover: _Watched) -> None:
        for watched in living:
            process = watched.process
            if process.spec.name in self._named and not (watched is mover or process.tree.paused):
                process.tree.pause()

    def _await_rest(self, watched: _Watched, copies: Sequence[_Watched]) -> bool:
        """Let a suspect finish its work. Returns whether it did so within its allowance."""
        for copy in copies:  # It may need a lock that one of them holds.
            copy.process.tree.resume()
        process, start = watched.process, monotonic()
        while watched.out_of_turn < _ALLOWANCE + _ALLOWANCE_SHARE * process.clock:
            due = monotonic() + _INTERVAL
            while (now := monotonic()) < due:
                self._poller.serve(due - now)
            self._poller.call_on_wait()
            used = watched.sample(now, scan_age=0.0)
            watched.out_of_turn += used
            if not (used or process.tree.is_runnable()):
                return True
            if now - start > _LONGEST_WAIT:
                break
        return False


def _may_wait_for(mover: BotProcess, process: BotProcess) -> bool:
    """Whether the mover is a copy of the process, and asleep, as on a lock or a shared server."""
    return process.spec.name == mover.spec.name and not mover.tree.is_runnable()


def _is_needed(process: BotProcess, mover: BotProcess, waited: float, clock: float) -> bool:
    """Whether pausing the process may be holding up a move, through a lock that it has.

    Only file locks can be seen. For other kinds, a copy of the mover runs if the mover is asleep
    or slow, which is on that bot's own clock.
    """
    is_slow = waited > _LONG_TURN * clock and process.spec.name == mover.spec.name
    return is_slow or _may_wait_for(mover, process) or process.tree.holds_awaited_lock()
