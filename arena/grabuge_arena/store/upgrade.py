"""Bringing a file to the present format: in place for a run, or in temporary views for a reader.

Format 1 kept only each bot's last fingerprint, and nothing of the runs. Format 2 kept no copies of
the bots. Both had other names for two columns.
"""

import json
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import closing
from functools import cache
from itertools import combinations_with_replacement, product

from grabuge_arena.config.spec import Sides
from grabuge_arena.schedule import BotVersion, make_matches
from grabuge_arena.store.errors import require
from grabuge_arena.store.schema import APPLICATION_ID, FORMAT_VERSION, TABLES

_FORMER_COLUMNS = {"match": "fixture", "version": "generation"}


def upgrade(connection: sqlite3.Connection, version: int, *, in_place: bool) -> None:
    """Give the connection today's tables. `version` is the file's format, or 0 if it is empty."""
    schema = "main" if in_place else "temp"
    for table, definition in TABLES.items():
        found = _columns(connection, table)
        if not found:
            connection.execute(f"CREATE TABLE {schema}.{table} {definition}")
        elif found != (columns := _present_columns(table)):
            selection = ", ".join(f"{_source(name, found)} AS {name}" for name in columns)
            if in_place:
                connection.execute(f"ALTER TABLE {table} RENAME TO former")
                connection.execute(f"CREATE TABLE {table} {definition}")
                connection.execute(f"INSERT INTO {table} SELECT {selection} FROM former")
                connection.execute("DROP TABLE former")
            else:
                connection.execute(
                    f"CREATE TEMP VIEW {table} AS SELECT {selection} FROM main.{table}"
                )
    if version == 1:
        _read_bots_of_format_1(connection, schema)
    if in_place:
        connection.execute("DROP TABLE IF EXISTS bots")
        connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
        connection.execute(f"PRAGMA user_version = {FORMAT_VERSION}")


def _columns(connection: sqlite3.Connection, table: str) -> list[str]:
    return [row[1] for row in connection.execute(f"PRAGMA main.table_info({table})")]


@cache
def _present_columns(table: str) -> list[str]:
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE {table} {TABLES[table]}")
        return _columns(connection, table)


def _source(column: str, found: list[str]) -> str:
    """Which of the columns that were `found` holds one of today's."""
    return next((x for x in (column, _FORMER_COLUMNS.get(column)) if x and x in found), "NULL")


def _read_bots_of_format_1(connection: sqlite3.Connection, schema: str) -> None:
    for name, current, text in connection.execute("SELECT * FROM bots").fetchall():
        parts = json.loads(text)
        require(isinstance(current, int) and isinstance(parts, dict))
        files = {x.removeprefix("file "): parts.pop(x) for x in [*parts] if x.startswith("file ")}
        fingerprint = json.dumps({"keys": parts, "files": files})
        connection.execute("INSERT INTO current VALUES (?, ?)", (name, current))
        connection.executemany(
            "INSERT INTO versions (bot, version, fingerprint, replaces) VALUES (?, ?, ?, 0)",
            ((name, n, fingerprint if n == current else None) for n in range(1, current + 1)),
        )
    if connection.execute("""SELECT 1 FROM settings WHERE value = '"sprt"'""").fetchone():
        # `sprt` left its match out.
        found = {json.dumps(sides) for _, sides, _ in unlisted_matches(connection)}
        if schema == "temp":
            connection.execute("CREATE TABLE temp.matches (sides TEXT)")
        connection.executemany("INSERT OR IGNORE INTO matches VALUES (?)", zip(found))


def unlisted_matches(connection: sqlite3.Connection) -> Iterator[tuple[str, Sides, dict[str, int]]]:
    """The key, sides and versions of each match that has games, and no row in `match_versions`.

    A key is a hash of the rest. In format 1 a bot's version only ever went up, so in the order
    of their first games, each match is found a few steps on from the one before.
    """
    settings = {
        name: json.loads(text) for name, text in connection.execute("SELECT * FROM settings")
    }
    newest = dict(connection.execute("SELECT bot, max(version) FROM versions GROUP BY bot"))
    reached = dict.fromkeys(newest, 1)
    for key, leg, seats, _ in connection.execute(
        "SELECT match, leg, seats, min(record) AS first FROM games"
        " WHERE match NOT IN (SELECT match FROM match_versions) GROUP BY match ORDER BY first"
    ).fetchall():
        names = json.loads(seats)
        require(leg in (0, 1) and isinstance(names, list) and {*names} <= {*newest})
        orders = list(product(_orders(names[leg::2]), _orders(names[1 - leg :: 2])))
        found = next(
            (
                match
                for versions in _later_versions({x: reached[x] for x in names}, newest)
                for match in make_matches(settings["seed"], settings["play"], orders, versions)
                if match.key == key
            ),
            None,
        )
        if found is None:
            raise sqlite3.DataError("a game belongs to no match")
        reached |= {name: number for name, number, _ in found.versions}
        yield key, found.sides, {name: reached[name] for name in names}


def _orders(side: list[str]) -> set[tuple[str, ...]]:
    """A league sorts a side, and `sprt` has its bot first, wherever that now sits."""
    return {tuple(sorted(side)), *(tuple(side[i:] + side[:i]) for i in range(len(side)))}


def _later_versions(
    least: Mapping[str, int], newest: Mapping[str, int]
) -> Iterator[dict[str, BotVersion]]:
    """Every choice of versions from `least` up, the nearest first."""
    changing = [name for name in least if least[name] < newest[name]]
    for steps in range(sum(newest[name] - least[name] for name in least) + 1):
        for raised in combinations_with_replacement(changing, steps):
            numbers = {name: number + raised.count(name) for name, number in least.items()}
            if all(numbers[name] <= newest[name] for name in changing):
                yield {name: BotVersion(name, number) for name, number in numbers.items()}
