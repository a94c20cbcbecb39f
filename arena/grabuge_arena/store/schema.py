"""The tables of the store, in format 3. `upgrade` brings the earlier formats to this one.

Dates are seconds since 1970, a match is known by its key, and a column that holds a list or a
mapping holds it as JSON. A column that an earlier format lacked may be NULL.
"""

FORMAT_VERSION = 3
APPLICATION_ID = int.from_bytes(b"Grab")

_GAME_COLUMNS = """
    number INTEGER, match TEXT, leg INTEGER,
    seats TEXT NOT NULL, winner INTEGER, reason TEXT NOT NULL, offender INTEGER,
    magazine0 INTEGER NOT NULL, magazine1 INTEGER NOT NULL, turns INTEGER NOT NULL,
    requests INTEGER NOT NULL, record INTEGER NOT NULL REFERENCES records, luck REAL
"""
TABLES = {
    "settings": "(name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    "current": "(bot TEXT PRIMARY KEY, version INTEGER NOT NULL)",
    # A version from before frozen copies has a `fingerprint`, and no digest or snapshot.
    "versions": """(
        bot TEXT, version INTEGER, fingerprint TEXT, keys TEXT, changed TEXT,
        replaces INTEGER NOT NULL, digest TEXT, snapshot TEXT, handed_in REAL,
        PRIMARY KEY (bot, version)
    )""",
    "runs": "(id INTEGER PRIMARY KEY, started REAL NOT NULL, league TEXT NOT NULL)",
    "run_bots": """(
        run INTEGER, bot TEXT, version INTEGER,
        status TEXT NOT NULL, summary TEXT NOT NULL, cause TEXT NOT NULL, PRIMARY KEY (run, bot)
    )""",
    "matches": "(sides TEXT PRIMARY KEY) WITHOUT ROWID",
    # For the matches that have had a game. Those of format 1 are worked out from their keys.
    "match_versions": "(match TEXT PRIMARY KEY, versions TEXT NOT NULL) WITHOUT ROWID",
    "games": f"({_GAME_COLUMNS}, PRIMARY KEY (number, match, leg)) WITHOUT ROWID",
    "records": "(id INTEGER PRIMARY KEY, cause TEXT, wire TEXT, log TEXT, text BLOB NOT NULL)",
    # A game of format 1 has no row here. `metrics` has, by bot and name, a `Metric`'s fields.
    "game_facts": """(
        record INTEGER PRIMARY KEY, run INTEGER NOT NULL, date REAL NOT NULL,
        clocks TEXT NOT NULL, cpus TEXT NOT NULL, disturbed_by TEXT NOT NULL, metrics TEXT
    )""",
    # Each time that a deal got new cards, and the games that were then set aside.
    "redeals": """(
        match TEXT NOT NULL, number INTEGER NOT NULL, date REAL NOT NULL, cause TEXT NOT NULL
    )""",
    "redealt_games": f"({_GAME_COLUMNS}, date REAL NOT NULL)",
    "time_use": """(
        bot TEXT, version INTEGER,
        turns INTEGER NOT NULL, clock REAL NOT NULL, cpu REAL NOT NULL,
        PRIMARY KEY (bot, version)
    )""",
}
