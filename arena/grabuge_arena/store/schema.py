"""The tables of the store. Format 2 is format 1 with other tables for the bots, and more facts.

Dates are seconds since 1970, and a column that holds a list or a mapping holds it as JSON.
"""

import sqlite3

FORMAT_VERSION = 2
APPLICATION_ID = int.from_bytes(b"Grab")

# `fixture` is a match's key, and `generation` a bot's version.
_GAME_COLUMNS = """
    number INTEGER, fixture TEXT, leg INTEGER,
    seats TEXT NOT NULL, winner INTEGER, reason TEXT NOT NULL, offender INTEGER,
    magazine0 INTEGER NOT NULL, magazine1 INTEGER NOT NULL, turns INTEGER NOT NULL,
    requests INTEGER NOT NULL, record INTEGER NOT NULL REFERENCES records
"""
FORMAT_1_TABLES = {
    "settings": "(name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "matches": "(sides TEXT PRIMARY KEY) WITHOUT ROWID",
    "records": "(id INTEGER PRIMARY KEY, cause TEXT, wire TEXT, log TEXT, text BLOB NOT NULL)",
    "games": f"({_GAME_COLUMNS}, PRIMARY KEY (number, fixture, leg)) WITHOUT ROWID",
    "time_use": """(
        bot TEXT, generation INTEGER,
        turns INTEGER NOT NULL, clock REAL NOT NULL, cpu REAL NOT NULL,
        PRIMARY KEY (bot, generation)
    )""",
}
FORMAT_2_TABLES = {
    "current": "(bot TEXT PRIMARY KEY, version INTEGER NOT NULL, generated TEXT NOT NULL)",
    "versions": """(
        bot TEXT, version INTEGER, fingerprint TEXT, keys TEXT, changed TEXT,
        replaces INTEGER NOT NULL, PRIMARY KEY (bot, version)
    )""",
    "runs": """(
        id INTEGER PRIMARY KEY, started REAL NOT NULL, last_seen REAL NOT NULL,
        finished INTEGER NOT NULL, league TEXT NOT NULL
    )""",
    "run_bots": """(
        run INTEGER, bot TEXT, version INTEGER,
        status TEXT NOT NULL, summary TEXT NOT NULL, cause TEXT NOT NULL, PRIMARY KEY (run, bot)
    )""",
    # For the matches that have had a game. Those of format 1 are worked out from their keys.
    "match_versions": "(match TEXT PRIMARY KEY, versions TEXT NOT NULL) WITHOUT ROWID",
    # A game of format 1 has no row here.
    "game_facts": """(
        record INTEGER PRIMARY KEY, run INTEGER NOT NULL, date REAL NOT NULL,
        clocks TEXT NOT NULL, cpus TEXT NOT NULL, disturbed_by TEXT NOT NULL
    )""",
    # Each time that a deal got new cards, and the games that were then set aside.
    "redeals": """(
        match TEXT NOT NULL, number INTEGER NOT NULL, date REAL NOT NULL, cause TEXT NOT NULL
    )""",
    "redealt_games": f"({_GAME_COLUMNS}, date REAL NOT NULL)",
}


def create_tables(connection: sqlite3.Connection, tables: dict[str, str], schema: str) -> None:
    """`schema` is "main" for the file, or "temp" for this connection alone."""
    for name, columns in tables.items():
        connection.execute(f"CREATE TABLE {schema}.{name} {columns}")
