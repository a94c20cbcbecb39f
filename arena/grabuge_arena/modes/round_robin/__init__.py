"""`run`: a fixed number of deals in every match."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import Sides
from grabuge_arena.modes.round_robin.matches import in_gauntlet, new_matches
from grabuge_arena.modes.round_robin.order import balanced_order
from grabuge_arena.run.mode import Mode, Ready
from grabuge_arena.schedule import MAX_JOB_DEALS, Job, Match, make_job, shared_rounds

_LEAST_JOBS = 100  # for each bot, if it has the deals: one job then upsets the balance little


class RoundRobin(Mode):
    """Plays the league's matches in rounds, so that a league which is stopped is still balanced."""

    command = "run"
    is_league = True

    def __init__(self, league: League) -> None:
        self.deals = league.deals
        self._league = league

    def choose(self, ready: Ready, stored: Sequence[Sides]) -> list[Sides]:
        """The stored matches, less those outside a gauntlet, and those that the league adds."""
        kept = (match for match in stored if in_gauntlet(self._league, match))
        return sorted([*kept, *new_matches(self._league, list(ready), stored)])

    def jobs(self, matches: Sequence[Match], closed: Container[str]) -> Iterator[Job | None]:
        """A few deals of each match in turn, with the matches in an order that keeps them even."""
        order: Iterable[Match] = balanced_order(matches)
        for deals in self._rounds(matches):
            playing = []
            for match in order:
                if match.key not in closed:
                    playing.append(match)
                    yield make_job(match, deals)
            if not (order := playing):
                return

    def _rounds(self, matches: Sequence[Match]) -> Iterator[range]:
        if self._league.cards == "shared":
            return shared_rounds(self.deals)
        counts = Counter(version.name for match in matches for version in match.versions)
        size = min(counts.values(), default=0) * self.deals // _LEAST_JOBS
        size, end = max(1, min(size, MAX_JOB_DEALS)), self.deals + 1
        return (range(first, min(first + size, end)) for first in range(1, end, size))

    @property
    def settled(self) -> bool | None:
        """Whether the order of the top places is settled. A round robin doesn't ask."""
        return None
