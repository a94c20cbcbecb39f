"""The stored games, with their records and the time that the bots took."""

import heapq
import json
import math
import time
import zlib
from collections import Counter
from collections.abc import Collection, Container, Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, takewhile
from operator import itemgetter
from typing import Any, NamedTuple

from grabuge_arena.config.spec import Sides
from grabuge_arena.events import FinishedGame, TimeUse
from grabuge_arena.referee.game import Evidence
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import LEGS, GameId, Job
from grabuge_arena.store.database import Database
from grabuge_arena.store.errors import require
from grabuge_protocol.record.metrics import Metric, Metrics, add_metrics

_GAME = "number, match, leg, seats, winner, reason, offender, magazine0, magazine1, turns, requests"
_AT_ID = "match = ? AND number = ? AND leg = ?"


class GameFacts(NamedTuple):
    """When a game was played, and what each seat used. Format 1 kept none of it."""

    date: float | None = None
    clocks: list[float] | None = None  # seconds
    cpus: list[float | None] | None = None
    disturbed_by: str = ""  # an opponent whose computing may have caused its timeout
    metrics: Mapping[str, Metrics] = {}  # for each bot that reported any


class DatedGame(NamedTuple):
    """A stored game, and what tells it from another that had or will have its id."""

    id: GameId
    summary: Summary
    record: int
    date: float | None
    size: int


class Games:
    """The queries of those tables."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def last_record(self) -> int:
        """A number that grows with each stored game, and is 0 before the first."""
        return int(next(self._database.rows("SELECT coalesce(max(id), 0) FROM records"))[0])

    def last_record_by(self, date: float) -> int:
        """What `last_record` was at a date since the first run in format 2."""
        query = "SELECT min(record) - 1 FROM game_facts WHERE date > ?"
        (last,) = next(self._database.rows(query, date))
        return self.last_record() if last is None else int(last)

    def counts(self, deals: int) -> Counter[str]:
        """The number of games for each match's key, within its first `deals` deals."""
        rows = self._database.rows("SELECT match FROM games WHERE number <= ?", deals)
        return Counter(key for (key,) in rows)  # GROUP BY would sort all the rows first.

    def half_deals(self) -> list[str]:
        """The ids of the deals that have only one of their games."""
        query = "SELECT match, number FROM games GROUP BY number, match HAVING count(*) = 1"
        return [GameId(key, number, 0).deal for key, number in self._database.rows(query)]

    def bots(self, last_record: int) -> set[str]:
        """The bots that have a game up to `last_record`, in any of their versions."""
        with self._database.decoding("a game"):
            rows = self._database.rows(
                "SELECT DISTINCT seats FROM games WHERE record <= ?", last_record
            )
            return {name for (seats,) in rows for name in _read_seats(seats)}

    def matches(self, runs: Collection[int], last_record: int) -> dict[str, Sides]:
        """The sides of each match that these runs played up to `last_record`, by its key."""
        if not runs:
            return {}
        rows = self._database.rows(
            "SELECT DISTINCT run, match, seats FROM games JOIN game_facts USING (record)"
            " WHERE record <= ?",
            last_record,
        )
        with self._database.decoding("a game"):
            return {key: _sides(_read_seats(seats)) for run, key, seats in rows if run in runs}

    def latest(self, runs: Container[int]) -> list[GameId]:
        """The games that these runs have stored since any other stored one, oldest first."""
        rows = self._database.rows(
            "SELECT run, match, number, leg FROM games JOIN game_facts USING (record)"
            " ORDER BY record DESC"
        )
        return [GameId(*row[1:]) for row in takewhile(lambda row: row[0] in runs, rows)][::-1]

    def first_dates(self) -> dict[str, float | None]:
        """For each match's key, the date of its first game."""
        return dict(
            self._database.rows(
                "SELECT match, date FROM (SELECT match, min(record) AS record FROM games"
                " GROUP BY match) LEFT JOIN game_facts USING (record)"
            )
        )

    def last_date(self) -> float | None:
        """When the latest game was stored, if any has a date."""
        (date,) = next(self._database.rows("SELECT max(date) FROM game_facts"))
        return None if date is None else float(date)

    def with_dates(self, bots: Mapping[str, set[str]]) -> Iterator[DatedGame]:
        """The games of these matches, as in `of_matches`. The two of a deal are adjacent."""
        query = (
            f"SELECT {_GAME}, record, date, length(text) FROM games JOIN records ON id = record"
            " LEFT JOIN game_facts USING (record) ORDER BY number, match, leg"
        )
        with self._database.decoding("a game"):
            for row in self._database.rows(query):
                if row[1] in bots:
                    yield DatedGame(*_game(row[:-3], bots[row[1]]), *row[-3:])

    def of_job(self, job: Job) -> dict[GameId, tuple[Summary, float | None]]:
        """Those of a job's games that are stored, each with team 0's luck if it was measured."""
        numbers = {game.number for game, _ in job.games}
        marks = ",".join("?" * len(numbers))
        query = f"SELECT {_GAME}, luck FROM games WHERE match = ? AND number IN ({marks})"
        bots = {version.name for version in job.versions}
        found = {}
        with self._database.decoding("a game"):
            for *row, luck in self._database.rows(query, job.match, *numbers):
                require(luck is None or math.isfinite(luck))
                game_id, game = _game(row, bots)
                found[game_id] = game, luck
        return found

    def have_luck(self) -> bool | None:
        """Whether the games' luck was measured: it is for all or none. None if there is no game."""
        row = next(self._database.rows("SELECT luck IS NOT NULL FROM games LIMIT 1"), None)
        return bool(row[0]) if row else None

    def of_matches(
        self,
        bots: Mapping[str, set[str]],
        last_record: int,
        *,
        forfeits_only: bool = False,
        date: float = math.inf,
    ) -> Iterator[tuple[GameId, Summary]]:
        """The games up to `last_record`, deal by deal across the matches.

        `bots` has the names in each match, by its key, in the order that is wanted. A deal that
        got new cards after `date` gives the games that it had before.
        """
        rank = {key: index for index, key in enumerate(bots)}
        where = "record <= ?" + " AND offender IS NOT NULL" * forfeits_only
        rows = self._database.rows(
            f"SELECT {_GAME} FROM games WHERE {where} ORDER BY number", last_record
        )
        query = f"SELECT {_GAME} FROM redealt_games WHERE {where} AND date > ? ORDER BY number"
        if redealt := list(self._database.rows(query, last_record, date)):
            rows = iter(heapq.merge(rows, redealt, key=itemgetter(0)))
        with self._database.decoding("a game"):
            for _, group in groupby(rows, itemgetter(0)):
                current = [row for row in group if row[1] in rank]
                current.sort(key=lambda row: (rank[row[1]], row[2]))
                for row in current:
                    yield _game(row, bots[row[1]])

    def record(self, game: GameId) -> bytes | None:
        """The text of a game's record, even if the game no longer counts."""
        with self._database.decoding("a record"):
            row = self._joined("text", "records ON id = record", game)
            return zlib.decompress(row[0]) if row else None

    def forfeit(self, game: GameId) -> tuple[str, Evidence]:
        """The cause of a stored forfeit, and its evidence."""
        row = self._joined("cause, wire, log", "records ON id = record", game)
        with self._database.decoding("a forfeit"):
            require({*map(type, row)} == {str})
        cause, wire, log = row
        return cause, Evidence(wire, log)

    def facts(self, game: GameId) -> GameFacts:
        """A stored game's."""
        columns = "date, clocks, cpus, disturbed_by, metrics"
        if not (row := self._joined(columns, "game_facts USING (record)", game)):
            return GameFacts()
        with self._database.decoding("a game"):
            return GameFacts(
                row[0], json.loads(row[1]), json.loads(row[2]), row[3], _metrics(row[4])
            )

    def metrics(self, matches: Container[str], last_record: int) -> dict[str, Metrics]:
        """For each bot that reported any, its figures over the matches with these keys."""
        query = (
            "SELECT match, metrics FROM games JOIN game_facts USING (record)"
            " WHERE metrics IS NOT NULL AND record <= ? ORDER BY number, match, leg"
        )
        bots: dict[str, Metrics] = {}
        with self._database.decoding("a game"):
            for key, text in self._database.rows(query, last_record):
                for bot, found in _metrics(text).items() if key in matches else ():
                    add_metrics(bots.setdefault(bot, {}), found)
        return bots

    def _joined(self, columns: str, table: str, game: GameId) -> Sequence[Any]:
        query = f"SELECT {columns} FROM games JOIN {table} WHERE {_AT_ID}"
        return next(self._database.rows(query, *game), ())

    def add(self, games: Iterable[FinishedGame], run: int, versions: Mapping[str, int]) -> None:
        """Store games in one transaction. `versions` has each bot's in this run."""
        now, played = time.time(), {}
        with self._database.transaction() as connection:
            for game in games:
                key, number, leg = game.id
                _, _, seats, winner, reason, offender, magazines, turns, requests = game.summary
                forfeit = (game.cause, *game.evidence) if game.evidence else (None, None, None)
                record = connection.execute(
                    "INSERT INTO records VALUES (NULL, ?, ?, ?, ?)", (*forfeit, game.record)
                ).lastrowid
                row = (number, key, leg, json.dumps(seats), winner, reason, offender)
                connection.execute(
                    "INSERT INTO games VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*row, *magazines, turns, requests, record, game.luck),
                )
                times = _seconds(game.clocks), _seconds(game.cpus)
                metrics = json.dumps(game.metrics) if game.metrics else None
                connection.execute(
                    "INSERT INTO game_facts VALUES (?, ?, ?, ?, ?, ?, ?)",
                    (record, run, now, *times, game.disturbed_by, metrics),
                )
                played[key] = {name: versions[name] for name in seats}
            connection.executemany(
                "INSERT OR IGNORE INTO match_versions VALUES (?, ?)",
                zip(played, map(json.dumps, played.values()), strict=True),
            )

    def withdraw(self, games: Sequence[GameId]) -> None:
        """Take back games of this run that a single worker would never have begun."""
        record = f"(SELECT record FROM games WHERE {_AT_ID})"
        with self._database.transaction() as connection:
            connection.executemany(f"DELETE FROM game_facts WHERE record = {record}", games)
            connection.executemany(f"DELETE FROM records WHERE id = {record}", games)
            connection.executemany(f"DELETE FROM games WHERE {_AT_ID}", games)

    def redeal(self, key: str, number: int, cause: str) -> None:
        """Set a deal's games aside, so that it is played with new cards. Their records stay."""
        deal = "FROM games WHERE match = ? AND number = ?"
        now = time.time()
        with self._database.transaction() as connection:
            connection.execute("INSERT INTO redeals VALUES (?, ?, ?, ?)", (key, number, now, cause))
            connection.execute(f"INSERT INTO redealt_games SELECT *, ? {deal}", (now, key, number))
            connection.execute(f"DELETE {deal}", (key, number))

    def redeals(self) -> Counter[tuple[str, int]]:
        """How often each deal has had new cards, by its match's key and its number."""
        return Counter(self._database.rows("SELECT match, number FROM redeals"))

    def redeal_dates(self) -> list[tuple[GameId, float]]:
        """Each time that a deal got new cards, the latest first, with the id of its first game."""
        rows = self._database.rows("SELECT match, number, date FROM redeals ORDER BY rowid DESC")
        return [(GameId(key, number, 0), date) for key, number, date in rows]

    def add_time_use(self, use: TimeUse) -> None:
        """Add to the totals of a bot's current version."""
        with self._database.transaction() as connection:
            connection.execute(
                "INSERT INTO time_use"
                " SELECT bot, version, :turns, :clock, :cpu FROM current WHERE bot = :bot"
                " ON CONFLICT (bot, version) DO UPDATE"
                " SET turns = turns + :turns, clock = clock + :clock, cpu = cpu + :cpu",
                use._asdict(),
            )

    def time_use(self) -> dict[tuple[str, int], TimeUse]:
        """The totals, by bot and version."""
        rows = self._database.rows("SELECT * FROM time_use")
        return {(bot, version): TimeUse(bot, *rest) for bot, version, *rest in rows}


def _game(row: Sequence[Any], bots: set[str]) -> tuple[GameId, Summary]:
    number, key, leg, seats, winner, reason, offender, even, odd, turns, requests = row
    names, game_id = _read_seats(seats), GameId(key, number, leg)
    require(leg in LEGS and set(names) == bots and winner in (0, 1, None))
    require(isinstance(reason, str) and (offender is None or offender in range(len(names))))
    require({*map(type, (even, odd, turns, requests))} == {int})
    outcome = (names, winner, reason, offender, (even, odd), turns, requests)
    return game_id, Summary(str(game_id), game_id.deal, *outcome)


def _metrics(text: str | None) -> dict[str, Metrics]:
    bots = {} if text is None else json.loads(text)
    return {bot: {name: Metric(*found[name]) for name in found} for bot, found in bots.items()}


def _sides(seats: tuple[str, ...]) -> Sides:
    teams = tuple(sorted(seats[0::2])), tuple(sorted(seats[1::2]))
    return min(teams), max(teams)


def _seconds(values: Iterable[float | None]) -> str:
    return f"[{','.join(['null' if x is None else f'{x:.4f}' for x in values])}]"


@lru_cache(maxsize=4096)
def _read_seats(text: str) -> tuple[str, ...]:
    names = json.loads(text)
    require(isinstance(names, list) and all(isinstance(x, str) for x in names))
    return tuple(names)
