"""Reading stored results. This works during a run, and starts no bot."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from grabuge_arena.config.league import League, check_names
from grabuge_arena.events import TimeUse
from grabuge_arena.ratings.rated_game import RatedGame
from grabuge_arena.referee.game import Evidence
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import BotVersion, make_matches, parse_game_id
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.queries import Store, read_store
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.reader import read_record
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
    """The games that counted when it was opened: those among the bots' present versions.

    It holds no file open between calls, so it needs no closing. Only `open`, `standings`, `games`
    and `record` are public.
    """

    def __init__(self, league: League, folder: ResultsFolder) -> None:
        self.league, self.folder = league, folder
        self._file = folder.database.absolute()
        with read_store(folder.database) as store:
            if not (stored := store.settings()):
                raise GrabugeError(
                    f"there are no results in {folder.path} yet:"
                    " `grabuge-arena run` plays the league"
                )
            versions = {name: BotVersion(name, bot.version) for name, bot in store.bots().items()}
            self.settings = stored.applied_to(league.settings)  # as the games were played
            self.names = [bot.name for bot in league.bots if bot.name in versions]
            self.matches = make_matches(
                stored.seed, stored.play, store.matches(self.names), versions
            )
            self._last_record = store.last_record()
        self._inode = self._file.stat().st_ino

    @staticmethod
    def open(
        source: League | str | os.PathLike[str], *, out: str | os.PathLike[str] | None = None
    ) -> "Results":
        """The results of a league or a league file. Raises GrabugeError if there are none."""
        league = source if isinstance(source, League) else League.load(source)
        return Results(league, ResultsFolder.of(league, out))

    @contextmanager
    def _store(self) -> Iterator[Store]:
        if not self._file.exists() or self._file.stat().st_ino != self._inode:
            raise GrabugeError(
                f"the results in {self.folder.path} have been moved or set aside: open them again"
            )
        with read_store(self._file) as store:
            yield store

    def standings(self) -> "Standings":
        """Rate the games."""
        from grabuge_arena.ratings.standings import compute_standings  # loads NumPy

        games = (RatedGame(g.deal, g.seats, g.winner, g.offender) for g in self.iter_games())
        return compute_standings(self.names, games)

    def games(self, bot: str | None = None) -> list[Summary]:
        """Every game, or those in which `bot` plays. The two games of a deal are adjacent."""
        return list(self.iter_games(bot))

    def record(self, game_id: str) -> Record:
        """The record of any stored game, even one that no longer counts."""
        return read_record(self.record_text(game_id), f"game {game_id}")

    def iter_games(self, bot: str | None = None) -> Iterator[Summary]:
        """`games`, one at a time."""
        if bot is not None:
            check_names([bot], [each.name for each in self.league.bots], "bot", self.league.label)
        return self._iter_games(bot)

    def _iter_games(self, bot: str | None) -> Iterator[Summary]:
        with self._store() as store:
            for _, game in store.games(self.matches, self._last_record):
                if bot is None or bot in game.seats:
                    yield game

    def iter_record_texts(self, bot: str | None = None) -> Iterator[tuple[Summary, bytes]]:
        """`games`, one at a time, each with the text of its record."""
        with self._store() as store:
            for game in self.iter_games(bot):
                game_id = parse_game_id(game.id)
                if game_id and (text := store.record(game_id)):
                    yield game, text

    def forfeits(self) -> Iterator[Forfeit]:
        """Every forfeit, in the order of `games`."""
        with self._store() as store:
            for game_id, game in store.games(self.matches, self._last_record, forfeits_only=True):
                assert game.offender is not None
                yield Forfeit(game, game.offender, *store.forfeit(game_id))

    def record_text(self, game_id: str) -> bytes:
        """The text of a `record`."""
        parsed = parse_game_id(str(game_id))
        with self._store() as store:
            text = store.record(parsed) if parsed else None
        if text is None:
            raise GrabugeError(
                f"{self.folder.path} holds no game {quoted(str(game_id))}:"
                " `grabuge-arena export` lists the ids"
            )
        return text

    def time_use(self) -> dict[str, TimeUse]:
        """By bot. A bot is missing until one of its processes has ended."""
        with self._store() as store:
            return {name: use for name, use in store.time_use().items() if name in self.names}
