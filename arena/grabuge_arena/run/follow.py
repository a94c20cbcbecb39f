"""Watching a league's files, so that one run after another plays what has been handed in."""

import logging
import os
import time
from dataclasses import replace
from pathlib import Path

from grabuge_arena.config.league import League
from grabuge_arena.entrants.entries import TooFewBotsError
from grabuge_arena.entrants.numbering import BotHistory
from grabuge_arena.entrants.prepare import inspect_bots
from grabuge_arena.entrants.scan import Layout
from grabuge_arena.run.lineup import Following
from grabuge_arena.store import read_store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

SETTLE_SECONDS = 3.0  # for which a bot's files must stay the same before it plays
_LOOK_SECONDS = 1.0
_MOST_BUSY = 0.01  # the share of a core that looking may take
_RETRY_SECONDS = 60.0

_LEAGUE = ""  # stands among the bots' names for the league's own settings


class Follower:
    """Tells when a league has something new to play. It takes no lock, and writes nothing."""

    league: League  # as it was last read

    def __init__(self, path: Path, out: Path | None) -> None:
        """Raises GrabugeError for a mistake in the league file. A later mistake is only logged."""
        if str(path) == "-":
            raise GrabugeError("a league on standard input can't be followed: name its file")
        self._path, self._out = path, out
        self._states: dict[str, object] = {}  # of each bot, at the last look
        self._since: dict[str, float] = {}  # when each was first seen
        self._played: dict[str, object] = {}  # the states at the start of the last run
        self._last = Following((), {})
        self._problem = ""
        self._retry: float | None = None
        self._look(tolerated=TooFewBotsError)

    def has_news(self) -> bool:
        """Whether something has changed since the last run began, and has settled. It is cheap."""
        if time.monotonic() >= self._next_look:
            self._look(tolerated=GrabugeError)
        if self._problem or _LEAGUE in (unsettled := self._unsettled()):
            return False
        retry = self._retry is not None and time.monotonic() >= self._retry
        return retry or not self._changed() <= unsettled

    def wait(self) -> Following:
        """Wait for news, and give what the run that plays it should know."""
        while not self.has_news():
            time.sleep(max(0.0, self._next_look - time.monotonic()))
        changed, unsettled = self._changed(), self._unsettled()
        changed.update(bot.name for bot in self.league.bots if bot.revision)  # It may have moved.
        known = {} if _LEAGUE in changed else self._last.known
        self._last = Following(unsettled, {x: known[x] for x in known.keys() - changed - unsettled})
        self._played = self._states | dict.fromkeys(unsettled)  # Those have their turn later.
        self._retry = None
        return self._last

    def failed(self, error: GrabugeError) -> None:
        """Note that the run failed, for a cause that may pass."""
        log.error(f"Error: {error}\nTrying again in {_RETRY_SECONDS:g} s, or after a change")
        self._retry = time.monotonic() + _RETRY_SECONDS

    def _changed(self) -> set[str]:
        now, before = self._states, self._played
        return {name for name in now | before if now.get(name) != before.get(name)}

    def _unsettled(self) -> set[str]:
        return {x for x in self._states if self._since[x] > self._looked - SETTLE_SECONDS}

    def _look(self, tolerated: type[GrabugeError]) -> None:
        started, self._looked = time.process_time(), time.monotonic()
        try:
            self.league = replace(League.load(self._path), broken="skip")
            states = _states(self.league, ResultsFolder.of(self.league, self._out))
        except tolerated as error:
            if str(error) != self._problem:
                log.error(f"Waiting, because {error}")
            self._problem = str(error)
        else:
            self._since |= {x: self._looked for x in states if states[x] != self._states.get(x)}
            self._states, self._problem = states, ""
        cost = time.process_time() - started
        self._next_look = time.monotonic() + max(_LOOK_SECONDS, cost / _MOST_BUSY)


def _states(league: League, folder: ResultsFolder) -> dict[str, object]:
    """For each bot, something that differs once it needs to be built or looked at again."""
    with read_store(folder.database) as store:
        stored = store.catalog.bots()
    histories = {bot.name: stored.get(bot.name, BotHistory()) for bot in league.bots}
    found = inspect_bots(Layout(league.folder, folder.private(league), league.bots), histories)
    settings = replace(league, bots=(), unreadable={}, passed_over={}, absent_folders=())
    settings = replace(settings, entries=(), labels=None, private_warnings=())
    states: dict[str, object] = {
        _LEAGUE: settings,
        **dict.fromkeys(league.private_warnings, True),
        **league.unreadable,
        **league.passed_over,
        **found.broken,
    }
    for name, bot in found.ready.items():
        deleted = [x for x in bot.generated.built if not os.path.exists(bot.spec.cwd / x)]
        states[name] = bot.spec, bot.fingerprint().files, deleted
    return states
