"""Results in the order in which their games were given out, whichever finishes first."""

from collections import OrderedDict
from collections.abc import Container
from typing import NamedTuple

from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import GameId


class QueuedResult(NamedTuple):
    """A stored game."""

    id: GameId
    game: Summary
    new: bool  # whether this run played it


class ResultQueue:
    """Holds a place for each game, and lets a result out once all before it have come."""

    def __init__(self) -> None:
        self._places: OrderedDict[GameId, QueuedResult | None] = OrderedDict()

    def __len__(self) -> int:
        return len(self._places)

    def append(self, game_id: GameId, stored: Summary | None) -> None:
        """Add a game at the end, with its result if an earlier run has played it."""
        self._places[game_id] = stored and QueuedResult(game_id, stored, new=False)

    def fill(self, game_id: GameId, game: Summary) -> bool:
        """Take a new result. Returns False if it has come before, or is no longer wanted."""
        wanted = game_id in self._places and self._places[game_id] is None
        if wanted:
            self._places[game_id] = QueuedResult(game_id, game, new=True)
        return wanted

    def pop(self) -> QueuedResult | None:
        """The first game's result, if it has come."""
        if result := next(iter(self._places.values()), None):
            del self._places[result.id]
        return result

    def remove(self, matches: Container[str] | None = None) -> list[QueuedResult]:
        """Remove the games of these matches, or of all. Gives those that this run has played."""
        ids = [game for game in self._places if matches is None or game.match in matches]
        return [result for result in map(self._places.pop, ids) if result and result.new]
