"""Watching a league's files, so that one run after another plays what has been handed in.

A thread does the watching, so that a hand-in is logged on time while games and builds go on.
"""

import logging
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, Self

from grabuge_arena.config.league import League, TooFewBotsError
from grabuge_arena.entrants.freeze import Freezer
from grabuge_arena.run.lineup import Following, Lineup
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.hand_ins import HandIns
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

SETTLE_SECONDS = 3.0  # for which a bot's files must stay the same before it plays
_LOOK_SECONDS = 0.5
_MOST_BUSY = 0.05  # the share of a core that looking may take while nothing changes
_HURRY = 4  # It looks this many times as often while a hand-in waits to be logged.
_MOST_UNLOGGED = 20.0  # seconds for which a hand-in may keep changing before it is logged as it is
_MOST_LATE = 3.0  # seconds for which looks may be late or fail, and not break the watch
_RETRY_SECONDS = 60.0

_LEAGUE = ""  # stands among the bots' names for the league's own settings


class _Sight(NamedTuple):
    """A bot as it has been since some look."""

    state: object
    seen: float
    after: float | None  # the look before that one. What the first look finds needn't settle


class Follower:
    """Tells when a league has something new to play. Use it in a `with` block."""

    league: League  # as it was when `wait` last returned
    _league: League  # at the last look

    def __init__(self, path: Path, out: Path | None) -> None:
        """Raises GrabugeError for a mistake in the league file. A later mistake is only logged."""
        if str(path) == "-":
            raise GrabugeError("a league on standard input can't be followed: name its file")
        self._path, self._out = path, out
        self._changed, self._stopping = threading.Condition(), threading.Event()
        self._sights: dict[str, _Sight] = {}
        self._played: dict[str, object] = {}  # the states at the start of the last run
        self._unlogged: dict[str, float] = {}  # for an entry that has changed: the look before
        self._last = Following((), {})
        self._problem, self._retry = "", float("inf")
        self._looked = self._due = self._owed = self._watching_since = 0.0
        self.look(tolerated=(TooFewBotsError,))

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stopping.set()

    def _watch(self) -> None:
        while not self._stopping.wait(max(0.0, self._due - time.time())):
            self.look()

    def has_news(self) -> bool:
        """Whether something has changed since the last run began, and has settled. It is cheap."""
        return self._news or (time.time() >= self._retry and not self._problem)

    def wait(self) -> Following:
        """Wait for news, and give what the run that plays it should know."""
        with self._changed:
            while not self.has_news():
                self._changed.wait(_LOOK_SECONDS)
            unsettled, states = self._unsettled(), {x: y.state for x, y in self._sights.items()}
            same = self._played.get(_LEAGUE) == states[_LEAGUE]
            # A bot whose files were only touched is tried again, which mends a passing failure.
            tried = self._last.tried.items() if same else ()
            known = {key: x for key, x in tried if self._played.get(key[0]) == states.get(key[0])}
            self._last, self.league = Following(unsettled, known), self._league
            self._played = states | dict.fromkeys(unsettled)  # Those have their turn later.
            self._news, self._retry = False, float("inf")
        return self._last

    def failed(self, error: GrabugeError) -> None:
        """Note that the run failed, for a cause that may pass."""
        log.error(f"Error: {error}\nTrying again in {_RETRY_SECONDS:g} s, or after a change")
        self._retry = time.time() + _RETRY_SECONDS

    def _unsettled(self) -> set[str]:
        recent = self._looked - SETTLE_SECONDS
        return {name for name, sight in self._sights.items() if sight.after and sight.seen > recent}

    def look(self, tolerated: tuple[type[Exception], ...] = (GrabugeError, OSError)) -> None:
        """Look at every bot's files once, and log the hand-ins that have stopped changing."""
        started, now, problem = time.thread_time(), time.time(), ""
        try:
            league = replace(League.load(self._path), broken="skip")
            folder = ResultsFolder.of(league, self._out)
            self._compare(league, _states(league, folder), now)
            cost = time.thread_time() - started
            self._log_hand_ins(league, folder)
        except tolerated as error:
            if (problem := str(error)) != self._problem:
                log.error(f"Waiting, because {error}")
            cost = time.thread_time() - started
        with self._changed:
            self._problem, unsettled = problem, self._unsettled()
            states = {name: sight.state for name, sight in self._sights.items()}
            changed = {x for x in states | self._played if states.get(x) != self._played.get(x)}
            self._news = not (problem or _LEAGUE in unsettled or changed <= unsettled)
            self._changed.notify()
        settling = [self._sights[x].seen + SETTLE_SECONDS for x in unsettled if not problem]
        rest = max(_LOOK_SECONDS, cost / _MOST_BUSY) / (_HURRY if self._unlogged else 1)
        self._due = min([now + rest, *settling])
        self._owed = self._owed if problem else self._due  # since when a good look has been due

    def _compare(self, league: League, states: dict[str, object], now: float) -> None:
        if now > self._owed + _MOST_LATE:
            self._watching_since = now
        before = self._looked or None
        sights = {name: _Sight(state, now, before) for name, state in states.items()}
        sights |= {name: x for name, x in self._sights.items() if states.get(name) == x.state}
        for name in sights | self._sights:
            entry = name in league.entries or (name not in sights and name in self._league.entries)
            if entry and sights.get(name) is not self._sights.get(name):
                self._unlogged.setdefault(name, before or now)
        with self._changed:
            self._league, self._sights, self._looked = league, sights, now

    def _is_due(self, name: str, since: float) -> bool:
        """A hand-in is logged once two looks agree, since another may replace it before it plays.

        A folder that has gone may only be on its way back, as when a download is unpacked anew.
        """
        if not (sight := self._sights.get(name)):
            return self._looked > since + SETTLE_SECONDS
        return not sight.after or sight.seen < self._looked or self._looked > since + _MOST_UNLOGGED

    def _log_hand_ins(self, league: League, folder: ResultsFolder) -> None:
        """The watch is logged only up to the earliest change that isn't, in case of a kill."""
        if not league.entries:
            return
        now, found = self._looked, []
        due = [name for name, since in self._unlogged.items() if self._is_due(name, since)]
        folder.create()
        with folder.copies.using():
            lineup = Lineup(league, folder, folder.copies)
            lineup.freeze(due)
            again = _states(league, folder) if due else {}
            for name in due:
                sight = self._sights.get(name, _Sight(None, now, self._unlogged[name]))
                # A copy of what came after the look must not get the look's time.
                same = again.get(name) == sight.state
                hand_ins = lineup.hand_ins([name], sight.seen if same else time.time())
                found += [x._replace(after=sight.after) for x in hand_ins]
            end = min([now, *(at for name, at in self._unlogged.items() if name not in due)])
            start = self._watching_since
            HandIns(folder).note(found, (start, end) if start <= end else None)
        self._unlogged = {name: at for name, at in self._unlogged.items() if name not in due}


def _states(league: League, folder: ResultsFolder) -> dict[str, object]:
    """For each bot, something that differs once it may have changed."""
    freezer = Freezer(league, folder.private(league), folder.copies)
    settings = replace(league, bots=(), unreadable={}, passed_over={}, absent_folders=())
    settings = replace(settings, entries=(), labels=None, private_warnings=())
    states = {_LEAGUE: settings, **{bot.name: freezer.state(bot) for bot in league.bots}}
    strays = dict.fromkeys(league.private_warnings, True)
    return {**states, **strays, **league.unreadable, **league.passed_over}
