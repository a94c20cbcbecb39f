"""What a run would play, worked out without starting a bot."""

from contextlib import suppress
from typing import NamedTuple

from grabuge_arena.league.matches import Match, new_matches
from grabuge_arena.league.results import NoResultsError, open_results
from grabuge_arena.league.schedule import LEGS
from grabuge_arena.league.settings import League
from grabuge_arena.league.store.folder import Folder
from grabuge_arena.league.work.crew import usable_cores
from grabuge_protocol import GrabugeError


class Plan(NamedTuple):
    """A league's size."""

    matches: list[Match]
    games: int
    stored: int
    concurrency: int
    longest_game: float  # seconds, if every seat uses all its time up to the turn limit

    @property
    def longest(self) -> float:
        """The seconds that the missing games could take."""
        return -((self.stored - self.games) // self.concurrency) * self.longest_game


def make_plan(league: League, folder: Folder) -> Plan:
    """Raises GrabugeError where a run would refuse the league without trying its bots."""
    if league.unreadable and league.broken == "stop":
        raise GrabugeError("\n".join(league.unreadable.values()))
    terms = league.terms
    matches: list[Match] = []
    stored = 0
    with suppress(NoResultsError), open_results(league, folder) as results:
        if results.terms == terms:
            matches = [fixture.sides for fixture in results.fixtures]
            stored = results.scheduled_games()
    matches = sorted(matches + new_matches(league, [bot.name for bot in league.bots], matches))
    on_clocks = terms.rules.players * terms.clock.time + terms.rules.turn_limit * terms.clock.inc
    return Plan(
        matches,
        len(matches) * league.deals * len(LEGS),
        stored,
        league.concurrency or usable_cores(),
        on_clocks / 1000 + terms.rules.players * terms.margin,
    )
