"""Every query of the store."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from grabuge_arena.config.spec import Sides
from grabuge_arena.events import FinishedGame, TimeUse
from grabuge_arena.referee.game import Evidence
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import LEGS, GameId, Job, Match
from grabuge_arena.store.database import (
    open_empty,
    open_to_read,
    open_to_write,
    plain_errors,
    require,
)
from grabuge_arena.store.settings import StoredSettings
from grabuge_arena.versions.fingerprint import Fingerprint

_GAME = (
    "number, fixture, leg, seats, winner, reason, offender, magazine0, magazine1, turns, requests"
)
_AT_ID = "fixture = ? AND number = ? AND leg = ?"


class StoredBot(NamedTuple):
    """A bot as it last played. Its version goes up when it changes."""

    version: int
    fingerprint: Fingerprint


class Store:
    """The tables of one results file."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self.path = path

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with plain_errors(self.path):
            # Not `yield from`, which would close the cursor late, maybe after the connection.
            for row in self._connection.execute(query, values):  # noqa: UP028
                yield row

    def settings(self) -> StoredSettings | None:
        """The seed, rules and clock of the stored games. None before the first run."""
        with plain_errors(self.path):
            values = {key: _decode(text) for key, text in self._rows("SELECT * FROM settings")}
        return StoredSettings.read(values, self.path) if values else None

    def bots(self) -> dict[str, StoredBot]:
        """Every bot that has been entered."""
        with plain_errors(self.path):
            rows = self._rows("SELECT * FROM bots")
            bots = {name: StoredBot(number, _decode(text)) for name, number, text in rows}
            require(all(tuple(map(type, bot)) == (int, dict) for bot in bots.values()), "a bot")
        return bots

    def matches(self, names: Iterable[str]) -> list[Sides]:
        """The stored matches among these bots, sorted."""
        present = set(names)
        with plain_errors(self.path):
            every = [_decode(text) for (text,) in self._rows("SELECT sides FROM matches")]
            require(all(map(_is_match, every)), "a match")
        return sorted((tuple(a), tuple(b)) for a, b in every if present.issuperset(a + b))

    def enter(
        self,
        settings: StoredSettings,
        bots: Mapping[str, StoredBot],
        matches: Iterable[Sides],
    ) -> None:
        """Save all that a run is about to play, or none of it."""
        with plain_errors(self.path), self._connection as connection:
            connection.executemany(
                "REPLACE INTO settings VALUES (?, ?)",
                [(key, json.dumps(value)) for key, value in settings._asdict().items()],
            )
            connection.executemany(
                "REPLACE INTO bots VALUES (?, ?, ?)",
                [(name, number, json.dumps(parts)) for name, (number, parts) in bots.items()],
            )
            connection.executemany(
                "INSERT OR IGNORE INTO matches VALUES (?)", ((json.dumps(x),) for x in matches)
            )

    def last_record(self) -> int:
        """A number that grows with each stored game, and is 0 before the first."""
        return int(next(self._rows("SELECT coalesce(max(id), 0) FROM records"))[0])

    def counts(self, deals: int | None = None) -> dict[str, int]:
        """The number of games for each match's key, within its first `deals` deals."""
        counts: dict[str, int] = {}
        for (key,) in self._rows("SELECT fixture FROM games WHERE number <= ?", deals or 2**62):
            counts[key] = counts.get(key, 0) + 1  # GROUP BY would sort all the rows first.
        return counts

    def results_of(self, job: Job) -> dict[GameId, Summary]:
        """Those of a job's games that are stored."""
        numbers = {game.number for game, _ in job.games}
        marks = ",".join("?" * len(numbers))
        query = f"SELECT {_GAME} FROM games WHERE fixture = ? AND number IN ({marks})"
        bots = {version.name for version in job.versions}
        with plain_errors(self.path):
            return dict(_game(row, bots) for row in self._rows(query, job.match, *numbers))

    def add(self, games: Iterable[FinishedGame]) -> None:
        """Store games in one transaction."""
        with plain_errors(self.path), self._connection as connection:
            for (key, number, leg), summary, record, cause, evidence, *_ in games:
                _, _, seats, winner, reason, offender, magazines, turns, requests = summary
                forfeit = (cause, *evidence) if evidence else (None, None, None)
                record_id = connection.execute(
                    "INSERT INTO records VALUES (NULL, ?, ?, ?, ?)", (*forfeit, record)
                ).lastrowid
                row = (number, key, leg, _write_seats(seats), winner, reason, offender)
                connection.execute(
                    "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*row, *magazines, turns, requests, record_id),
                )

    def withdraw(self, games: Sequence[GameId]) -> None:
        """Take back games of this run that a single worker would never have begun."""
        with plain_errors(self.path), self._connection as connection:
            connection.executemany(
                f"DELETE FROM records WHERE id = (SELECT record FROM games WHERE {_AT_ID})", games
            )
            connection.executemany(f"DELETE FROM games WHERE {_AT_ID}", games)

    def games(
        self, matches: Sequence[Match], last_record: int, *, forfeits_only: bool = False
    ) -> Iterator[tuple[GameId, Summary]]:
        """These matches' games up to `last_record`, deal by deal across the matches."""
        rank = {match.key: index for index, match in enumerate(matches)}
        bots = {match.key: match.bots for match in matches}
        where = "record <= ?" + " AND offender IS NOT NULL" * forfeits_only
        rows = self._rows(f"SELECT {_GAME} FROM games WHERE {where} ORDER BY number", last_record)
        with plain_errors(self.path):
            for _, group in groupby(rows, itemgetter(0)):
                current = [row for row in group if row[1] in rank]
                current.sort(key=lambda row: (rank[row[1]], row[2]))
                for row in current:
                    yield _game(row, bots[row[1]])

    def check_games(self, matches: Sequence[Match]) -> None:
        """Read these matches' games, so that damage shows before anything is written."""
        for _ in self.games(matches, self.last_record()):
            pass

    def record(self, game_id: GameId) -> bytes | None:
        """The text of a game's record, even if the game has been set aside."""
        with plain_errors(self.path):
            for (text,) in self._rows(self._from_record("text"), *game_id):
                return zlib.decompress(text)
        return None

    def forfeit(self, game_id: GameId) -> tuple[str, Evidence]:
        """The cause of a stored forfeit, and its evidence."""
        row: Sequence[Any] = next(self._rows(self._from_record("cause, wire, log"), *game_id), ())
        with plain_errors(self.path):
            require({*map(type, row)} == {str}, "a forfeit")
        cause, wire, log = row
        return cause, Evidence(wire, log)

    @staticmethod
    def _from_record(columns: str) -> str:
        return f"SELECT {columns} FROM games JOIN records ON id = record WHERE {_AT_ID}"

    def add_time_use(self, use: TimeUse) -> None:
        """Add to the totals of a bot's present version."""
        with plain_errors(self.path), self._connection as connection:
            connection.execute(
                "INSERT INTO time_use"
                " SELECT name, generation, :turns, :clock, :cpu FROM bots WHERE name = :bot"
                " ON CONFLICT (bot, generation) DO UPDATE"
                " SET turns = turns + :turns, clock = clock + :clock, cpu = cpu + :cpu",
                use._asdict(),
            )

    def time_use(self) -> dict[str, TimeUse]:
        """The totals of each bot's present version."""
        rows = self._rows(
            "SELECT bot, turns, clock, cpu FROM time_use"
            " JOIN bots ON name = bot AND bots.generation = time_use.generation"
        )
        return {row[0]: TimeUse(*row) for row in rows}


@contextmanager
def read_store(path: Path | None) -> Iterator[Store]:
    """A snapshot of the file, which a run may be writing to. It is empty if there is no file."""
    with closing((path and open_to_read(path)) or open_empty()) as connection:
        yield Store(connection, path or Path())


@contextmanager
def write_store(path: Path) -> Iterator[Store]:
    """The file, made if need be. The caller holds the folder's lock."""
    with closing(open_to_write(path)) as connection:
        yield Store(connection, path)


def _game(row: Sequence[Any], bots: set[str]) -> tuple[GameId, Summary]:
    number, key, leg, seats, winner, reason, offender, even, odd, turns, requests = row
    require(leg in LEGS, "a game")
    game_id = GameId(key, number, leg)
    outcome = (_read_seats(seats), winner, reason, offender, (even, odd), turns, requests)
    game = Summary(str(game_id), game_id.deal, *outcome)
    require(_is_game(game, bots), "a game")
    return game_id, game


def _decode(text: object) -> Any:
    require(isinstance(text, str), "a value")
    return json.loads(str(text))


def _is_match(sides: object) -> bool:
    match sides:
        case [[*first], [*second]]:
            return len(first) == len(second) and {type(x) for x in first + second} == {str}
    return False


def _is_game(game: Summary, bots: set[str]) -> bool:
    return (
        set(game.seats) == bots
        and game.winner in (0, 1, None)
        and (game.offender is None or game.offender in range(len(game.seats)))
        and isinstance(game.reason, str)
        and {*map(type, (*game.magazines, game.turns, game.requests))} == {int}
    )


@lru_cache(maxsize=1024)
def _write_seats(seats: tuple[str, ...]) -> str:
    return json.dumps(seats)


@lru_cache(maxsize=4096)
def _read_seats(text: str) -> tuple[str, ...]:
    names = _decode(text)
    require(isinstance(names, list) and all(isinstance(x, str) for x in names), "a seating")
    return tuple(names)
