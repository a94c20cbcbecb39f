"""The pairing of `sprt`: one match, until a sequential test has a verdict."""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import Any

from grabuge_arena.config.spec import Sides
from grabuge_arena.modes.interface import Progress
from grabuge_arena.ratings.sprt import SequentialTest
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import MAX_JOB_DEALS, GameId, Job, Match, make_job


class SequentialPairing:
    """Tests the deals in order: those that finish first are short, and so no fair sample."""

    command = "sprt"

    def __init__(self, sides: Sides, test: SequentialTest, deals: int) -> None:
        """The first of `sides` is the new bot's."""
        self.deals = deals
        self.terms: Mapping[str, Any] = {}  # Other hypotheses can use the same games.
        self.games = [0, 0, 0]  # the new bot's losses, draws and wins
        self._sides, self._test = sides, test
        self._first_leg = 0  # the new bot's points in it

    @property
    def finished(self) -> bool:
        """Whether the test has a verdict."""
        return self._test.verdict is not None

    def choose(self, ready: Sequence[str], stored: Sequence[Sides]) -> list[Sides]:
        """The one match."""
        return [self._sides]

    def jobs(self, matches: Sequence[Match], suspended: Container[str]) -> Iterator[Job]:
        """Its deals, in order."""
        (match,) = matches
        for first in range(1, self.deals + 1, MAX_JOB_DEALS):
            if match.key in suspended:
                return
            yield make_job(match, range(first, min(first + MAX_JOB_DEALS, self.deals + 1)))

    def see(self, game_id: GameId, game: Summary) -> None:
        """Count a deal once its second leg comes."""
        # The new bot's side is team 0 in leg 0, and team 1 in leg 1.
        points = 1 if game.winner is None else 2 * (game.winner == game_id.leg)
        self.games[points] += 1
        if game_id.leg == 0:
            self._first_leg = points
        else:
            self._test.add(self._first_leg + points)

    def describe(self, progress: Progress) -> str:
        """The state of the test."""
        return str(self._test)
