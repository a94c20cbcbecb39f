"""The pairing of a league: a fixed number of deals in every match."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any

from grabuge_arena.config.dates import duration
from grabuge_arena.config.league import League
from grabuge_arena.config.spec import Sides
from grabuge_arena.modes.interface import Progress
from grabuge_arena.modes.matches import in_gauntlet, new_matches
from grabuge_arena.modes.order import balanced_order
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import MAX_JOB_DEALS, GameId, Job, Match, make_job

_LEAST_JOBS = 100  # for each bot, if it has the deals: one job then upsets the balance little


class RoundRobin:
    """Plays the league's matches in rounds, so that a league which is stopped is still balanced."""

    command = "run"
    finished = False  # No result ends it early.

    def __init__(self, league: League) -> None:
        self.deals = league.deals
        self.terms: Mapping[str, Any] = {}
        self._league = league

    def choose(self, ready: Sequence[str], stored: Sequence[Sides]) -> list[Sides]:
        """The stored matches, less those outside a gauntlet, and those that the league adds."""
        kept = (match for match in stored if in_gauntlet(self._league, match))
        return sorted([*kept, *new_matches(self._league, ready, stored)])

    def jobs(self, matches: Sequence[Match], suspended: Container[str]) -> Iterator[Job | None]:
        """A few deals of each match in turn, with the matches in an order that keeps them even."""
        counts = Counter(version.name for match in matches for version in match.versions)
        size = min(counts.values(), default=0) * self.deals // _LEAST_JOBS
        size = max(1, min(size, MAX_JOB_DEALS))
        order: Iterable[Match] = balanced_order(matches)
        for first in range(1, self.deals + 1, size):
            deals, playing = range(first, min(first + size, self.deals + 1)), []
            for match in order:
                if match.key not in suspended:
                    playing.append(match)
                    yield make_job(match, deals)
            if not (order := playing):
                return

    def see(self, game_id: GameId, game: Summary) -> None:
        """No result changes the schedule."""

    def describe(self, progress: Progress) -> str:
        """The games so far, the speed, and the time that is left."""
        stored, total, rate = progress
        text = f"{stored:,}/{total:,} games"
        if not rate:
            return text
        speed = f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"
        return f"{text}, {speed} games/s, {duration((total - stored) / rate)} left"
