"""Every query of the store. Nothing here deletes a game."""

import json
import sqlite3
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

from grabuge_arena.events import FinishedGame, TimeUse
from grabuge_arena.pairing.matches import Sides
from grabuge_arena.referee.game import Evidence
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import LEGS, GameId, Match
from grabuge_arena.store.database import plain_errors, require
from grabuge_arena.versions.fingerprint import Fingerprint

_GAME = (
    "number, fixture, leg, seats, winner, reason, offender, magazine0, magazine1, turns, requests"
)
_AT_SLOT = "fixture = ? AND number = ? AND leg = ?"


class StoredBot(NamedTuple):
    """A bot as it last played. Its generation goes up when it changes."""

    generation: int
    fingerprint: Fingerprint


class Store:
    """The tables of one results file."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self.path = path

    def close(self) -> None:
        """Release the file."""
        self._connection.close()

    def _rows(self, query: str, *values: object) -> Iterator[Any]:
        with plain_errors(self.path):
            # Not `yield from`, which would close the cursor late, maybe after the connection.
            for row in self._connection.execute(query, values):  # noqa: UP028
                yield row

    def settings(self) -> dict[str, Any]:
        """The seed, rules and clock of the stored games. Empty before the first run."""
        with plain_errors(self.path):
            return {key: _decode(text) for key, text in self._rows("SELECT * FROM settings")}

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
        settings: Mapping[str, object],
        bots: Mapping[str, StoredBot],
        matches: Iterable[Sides],
    ) -> None:
        """Save all that a run is about to play, or none of it."""
        with plain_errors(self.path), self._connection as connection:
            connection.executemany(
                "REPLACE INTO settings VALUES (?, ?)",
                [(key, json.dumps(value)) for key, value in settings.items()],
            )
            connection.executemany(
                "REPLACE INTO bots VALUES (?, ?, ?)",
                [(name, number, json.dumps(parts)) for name, (number, parts) in bots.items()],
            )
            connection.executemany(
                "INSERT OR IGNORE INTO matches VALUES (?)", ((json.dumps(x),) for x in matches)
            )

    def has_games(self) -> bool:
        """Whether any game is stored, set aside or not."""
        return any(self._rows("SELECT 1 FROM games LIMIT 1"))

    def counts(self, deals: int | None = None) -> dict[str, int]:
        """The number of games for each fixture's key, within its first `deals` deals."""
        counts: dict[str, int] = {}
        for (key,) in self._rows("SELECT fixture FROM games WHERE number <= ?", deals or 2**62):
            counts[key] = counts.get(key, 0) + 1  # GROUP BY would sort all the rows first.
        return counts

    def slots(self, key: str, numbers: range) -> set[GameId]:
        """Which games of these deals of one fixture are stored."""
        marks = ",".join("?" * len(numbers))
        query = f"SELECT fixture, number, leg FROM games WHERE fixture = ? AND number IN ({marks})"
        return set(map(GameId._make, self._rows(query, key, *numbers)))

    def add(self, games: Iterable[FinishedGame]) -> list[FinishedGame]:
        """Store games in one transaction, and give those that weren't there already."""
        added = []
        with plain_errors(self.path), self._connection as connection:
            for game in games:
                (key, number, leg), summary, record, cause, evidence = game
                _, _, seats, winner, reason, offender, magazines, turns, requests = summary
                row = (number, key, leg, _write_seats(seats), winner, reason, offender)
                if connection.execute(
                    "INSERT OR IGNORE INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?,"
                    " (SELECT coalesce(max(id), 0) + 1 FROM records))",
                    (*row, *magazines, turns, requests),
                ).rowcount:
                    forfeit = (cause, *evidence) if evidence else (None, None, None)
                    connection.execute(
                        "INSERT INTO records VALUES (NULL, ?, ?, ?, ?)", (*forfeit, record)
                    )
                    added.append(game)
        return added

    def games(
        self, fixtures: Sequence[Match], *, forfeits_only: bool = False
    ) -> Iterator[tuple[GameId, Summary]]:
        """The games of these fixtures in schedule order: deal by deal across the fixtures."""
        rank = {fixture.key: index for index, fixture in enumerate(fixtures)}
        bots = {fixture.key: fixture.bots for fixture in fixtures}
        where = "WHERE offender IS NOT NULL" if forfeits_only else ""
        rows = self._rows(f"SELECT {_GAME} FROM games {where} ORDER BY number")
        with plain_errors(self.path):
            for _, group in groupby(rows, itemgetter(0)):
                current = [row for row in group if row[1] in rank]
                current.sort(key=lambda row: (rank[row[1]], row[2]))
                for number, key, leg, seats, winner, reason, offender, even, odd, *rest in current:
                    require(leg in LEGS, "a game")
                    slot = GameId(key, number, leg)
                    outcome = (_read_seats(seats), winner, reason, offender, (even, odd))
                    game = Summary(slot.id, slot.deal, *outcome, *rest)
                    require(_is_game(game, bots[key]), "a game")
                    yield slot, game

    def record(self, slot: GameId) -> bytes | None:
        """The text of a game's record, even if the game has been set aside."""
        with plain_errors(self.path):
            for (text,) in self._rows(self._from_record("text"), *slot):
                return zlib.decompress(text)
        return None

    def forfeit(self, slot: GameId) -> tuple[str, Evidence]:
        """The cause of a stored forfeit, and its evidence."""
        row: Sequence[Any] = next(self._rows(self._from_record("cause, wire, log"), *slot), ())
        with plain_errors(self.path):
            require({*map(type, row)} == {str}, "a forfeit")
        cause, wire, log = row
        return cause, Evidence(wire, log)

    @staticmethod
    def _from_record(columns: str) -> str:
        return f"SELECT {columns} FROM games JOIN records ON id = record WHERE {_AT_SLOT}"

    def add_time_use(self, use: TimeUse) -> None:
        """Add to the totals of a bot's present generation."""
        with plain_errors(self.path), self._connection as connection:
            connection.execute(
                "INSERT INTO time_use"
                " SELECT name, generation, :turns, :clock, :cpu FROM bots WHERE name = :bot"
                " ON CONFLICT (bot, generation) DO UPDATE"
                " SET turns = turns + :turns, clock = clock + :clock, cpu = cpu + :cpu",
                use._asdict(),
            )

    def time_use(self) -> dict[str, TimeUse]:
        """The totals of each bot's present generation."""
        rows = self._rows(
            "SELECT bot, turns, clock, cpu FROM time_use"
            " JOIN bots ON name = bot AND bots.generation = time_use.generation"
        )
        return {row[0]: TimeUse(*row) for row in rows}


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
