"""A league's stored results, to read. This works during a run, and starts no bot."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import TYPE_CHECKING, NamedTuple

from grabuge_arena.config.league import League
from grabuge_arena.events import TimeUse
from grabuge_arena.ratings.rated_game import RatedGame
from grabuge_arena.referee.game import Evidence
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import make_matches, parse_game_id
from grabuge_arena.store.database import open_to_read
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.queries import Store
from grabuge_arena.store.settings import StoredSettings
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

if TYPE_CHECKING:
    from grabuge_arena.ratings.standings import Standings


class Forfeit(NamedTuple):
    """A game that was lost by a fault."""

    game: Summary
    seat: int
    cause: str
    evidence: Evidence


class Results:
    """One snapshot of the games that count: those among the league's present bots."""

    def __init__(self, league: League, folder: ResultsFolder, store: Store) -> None:
        identity = StoredSettings.stored(store.settings(), store.path)
        generations = {name: bot.generation for name, bot in store.bots().items()}
        self.league = league
        self.folder = folder
        self.settings = identity.terms(league.settings)  # as the games were played
        self.names = [bot.name for bot in league.bots if bot.name in generations]
        self.fixtures = make_matches(
            identity.seed, identity.play, store.matches(self.names), generations
        )
        self._store = store

    def games(self) -> Iterator[Summary]:
        """Every game, in schedule order. The two games of a deal are adjacent."""
        return (summary for _, summary in self._store.games(self.fixtures))

    def forfeits(self) -> Iterator[Forfeit]:
        """Every forfeit, in schedule order."""
        for slot, game in self._store.games(self.fixtures, forfeits_only=True):
            assert game.offender is not None
            yield Forfeit(game, game.offender, *self._store.forfeit(slot))

    def standings(self) -> "Standings":
        """Rate the games."""
        from grabuge_arena.ratings.standings import compute_standings  # loads NumPy

        outcomes = (RatedGame(g.deal, g.seats, g.winner, g.offender) for g in self.games())
        return compute_standings(self.names, outcomes)

    def record(self, game_id: str) -> bytes:
        """The text of any stored game's record, even one that no longer counts."""
        slot = parse_game_id(game_id)
        text = self._store.record(slot) if slot else None
        if text is None:
            raise GrabugeError(
                f"{self.folder.path} holds no game {quoted(game_id)}:"
                " `grabuge-arena export` lists the ids"
            )
        return text

    def time_use(self) -> dict[str, TimeUse]:
        """By bot. A bot is missing until one of its processes has ended."""
        return {name: use for name, use in self._store.time_use().items() if name in self.names}


@contextmanager
def open_results(league: League, folder: ResultsFolder) -> Iterator[Results]:
    """Raises GrabugeError if there are none, or if they can't be read."""
    connection = open_to_read(folder.database)
    if connection:
        with closing(Store(connection, folder.database)) as store:
            if store.settings():
                yield Results(league, folder, store)
                return
    raise GrabugeError(
        f"there are no results in {folder.path} yet: `grabuge-arena run` plays the league"
    )
