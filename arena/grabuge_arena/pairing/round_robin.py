"""The pairing of a league: a fixed number of deals in every match."""

from collections.abc import Container, Iterator, Sequence

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import Sides
from grabuge_arena.pairing.interface import Progress
from grabuge_arena.pairing.matches import new_matches
from grabuge_arena.progress import duration
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import MAX_JOB_DEALS, GameId, Job, Match, make_job


class RoundRobin:
    """Plays the league's matches in rounds, so that a league which is stopped is still balanced."""

    command = "run"
    finished = False  # No result ends it early.

    def __init__(self, league: League) -> None:
        self.deals = league.deals
        self._league = league

    def choose(self, ready: Sequence[str], stored: Sequence[Sides]) -> list[Sides]:
        """The stored matches, which always count, and those that the league adds."""
        return sorted([*stored, *new_matches(self._league, ready, stored)])

    def jobs(self, matches: Sequence[Match], suspended: Container[str]) -> Iterator[Job]:
        """A few deals of each match in turn."""
        for first in range(1, self.deals + 1, MAX_JOB_DEALS):
            matches = [match for match in matches if match.key not in suspended]
            if not matches:
                return
            deals = range(first, min(first + MAX_JOB_DEALS, self.deals + 1))
            yield from (make_job(match, deals) for match in matches if match.key not in suspended)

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
