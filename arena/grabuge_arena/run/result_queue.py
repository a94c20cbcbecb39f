"""A played deal, as a mode sees it."""

from typing import NamedTuple

from grabuge_arena.events import StartFailed
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import GameId, Job


class PlayedGame(NamedTuple):
    """A stored game."""

    id: GameId
    summary: Summary
    new: bool  # whether this run played it
    luck: float | None = None  # team 0's, if it was measured

    @property
    def points(self) -> int:
        """The first side's: 2 for a win and 1 for a draw. It is team 0 in leg 0, and 1 in leg 1."""
        winner = self.summary.winner
        return 1 if winner is None else 2 * (winner == self.id.leg)


class PlayedDeal(NamedTuple):
    """A deal, and those of its games that are stored."""

    job: Job  # for just this deal
    games: list[PlayedGame]
    failure: StartFailed | None = None  # which keeps it from being completed

    @property
    def score(self) -> float:
        """The first side's in a complete deal, from 0 for two losses to 1 for two wins."""
        return sum(game.points for game in self.games) / 4

    @property
    def luck(self) -> float | None:
        """What the cards added to that score, if it was measured."""
        first, second = (game.luck for game in self.games)
        return None if first is None or second is None else (first - second) / 2
