"""Results in the order in which their deals were given out, whichever finishes first."""

from collections import OrderedDict
from collections.abc import Container, Mapping
from itertools import groupby
from typing import NamedTuple

from grabuge_arena.events import FinishedGame, StartFailed
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import LEGS, GameId, Job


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


class ResultQueue:
    """Holds a place for each deal, and lets one out once it and all before it are complete."""

    def __init__(self) -> None:
        self._deals: OrderedDict[tuple[str, int], PlayedDeal] = OrderedDict()

    def __len__(self) -> int:
        return len(self._deals)

    def add(
        self,
        job: Job,
        stored: Mapping[GameId, tuple[Summary, float | None]],
        *,
        first: bool = False,
    ) -> None:
        """Add a job's deals, with the games that earlier runs have played."""
        for key, games in groupby(job.games, lambda game: (game[0].match, game[0].number)):
            deal = job._replace(games=tuple(games))
            found = [(x, *stored[x]) for x, _ in deal.games if x in stored]
            known = [PlayedGame(x, game, new=False, luck=luck) for x, game, luck in found]
            self._deals[key] = PlayedDeal(deal, known)
            self._deals.move_to_end(key, last=not first)

    def fill(self, game: FinishedGame) -> bool:
        """Take a new result. Returns False if it has come before, or is no longer wanted."""
        deal = self._deals.get((game.id.match, game.id.number))
        if deal is None or any(known.id == game.id for known in deal.games):
            return False
        deal.games.append(PlayedGame(game.id, game.summary, new=True, luck=game.luck))
        return True

    def fail(self, failure: StartFailed) -> None:
        """Take a failure to start in place of its deal's missing games."""
        key = failure.game.match, failure.game.number
        if (deal := self._deals.get(key)) and not deal.failure:
            self._deals[key] = deal._replace(failure=failure)

    def pop(self) -> PlayedDeal | None:
        """The first deal, with its legs in order, if both have come or it has failed."""
        deal = next(iter(self._deals.values()), None)
        if deal is None or (len(deal.games) < len(LEGS) and not deal.failure):
            return None
        self._deals.popitem(last=False)
        deal.games.sort(key=lambda known: known.id.leg)
        return deal

    def remove(self, matches: Container[str] | None = None) -> list[GameId]:
        """Remove the deals of these matches, or of all. Gives their games that this run played."""
        keys = [key for key in self._deals if matches is None or key[0] in matches]
        return [known.id for key in keys for known in self._deals.pop(key).games if known.new]
