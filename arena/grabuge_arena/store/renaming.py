"""Moving a bot's versions, with their games, to another name. No id or card changes."""

import json
import logging
import sqlite3
import zlib
from collections.abc import Mapping, Sequence

from grabuge_arena.store.catalog import BotHistory, Catalog
from grabuge_arena.store.database import writing
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol.record.reader import read_record
from grabuge_protocol.record.writer import format_record

log = logging.getLogger(__name__)


def rename_versions(folder: ResultsFolder, old: str, new: str, numbers: Sequence[int]) -> None:
    """These versions of `old`, which include its current one, become the latest of `new`."""
    with writing(folder.database) as database, database.transaction() as connection:
        catalog = Catalog(database)
        settings, histories = catalog.settings(), catalog.bots()
        assert settings
        own = histories.get(new, BotHistory())
        moved = {number: number + max([*own.versions, own.spent]) for number in numbers}
        for key, versions in catalog.match_versions().items():
            if versions.get(old) in moved and new not in versions:
                versions[new] = moved[versions.pop(old)]
                _rename_in_games(connection, key, old, new)
            connection.execute(
                "REPLACE INTO match_versions VALUES (?, ?)", (key, json.dumps(versions))
            )
        for sides in catalog.matches({*histories} - {new}):
            renamed = sorted(sorted(new if name == old else name for name in x) for x in sides)
            connection.execute("INSERT OR IGNORE INTO matches VALUES (?)", (json.dumps(renamed),))
        for table in ("versions", "run_bots", "time_use"):
            connection.executemany(
                f"UPDATE OR REPLACE {table} SET bot = ?, version = ? WHERE bot = ? AND version = ?",
                [(new, now, old, number) for number, now in moved.items()],
            )
        # No bot may go on from the versions that are left, since their owner is unknown.
        connection.execute("UPDATE versions SET fingerprint = NULL WHERE bot = ?", (old,))
        left = histories[old].versions.keys() - moved.keys()
        current = {old: max(left, default=0), new: moved[histories[old].current]}
        connection.executemany("REPLACE INTO current VALUES (?, ?)", current.items())
        former: Mapping[str, object] = {f"{new}#{now}": (old, x) for x, now in moved.items()}
        text = json.dumps({**settings.former, **former})
        connection.execute("REPLACE INTO settings VALUES ('former', ?)", (text,))
        for path_of in (folder.log, folder.build_log):
            # With versions left behind, it may hold what another entry wrote under that name.
            certain = not left and not path_of(new).exists()
            if (path := path_of(old)).exists():
                path.rename(path_of(new) if certain else path.with_suffix(".former"))
    log.info(f'The games that were stored as "{old}" now count for "{new}"')


def _rename_in_games(connection: sqlite3.Connection, key: str, old: str, new: str) -> None:
    for table in ("games", "redealt_games"):
        query = f"SELECT number, leg, record, text FROM {table} JOIN records ON id = record"
        for number, leg, row, text in connection.execute(
            f"{query} WHERE match = ?", (key,)
        ).fetchall():
            record = read_record(zlib.decompress(text), f"a game of {key}")
            seats = tuple(x._replace(name=new) if x.name == old else x for x in record.seats)
            text = zlib.compress(format_record(record._replace(seats=seats)).encode())
            connection.execute("UPDATE records SET text = ? WHERE id = ?", (text, row))
            connection.execute(
                f"UPDATE {table} SET seats = ? WHERE number = ? AND match = ? AND leg = ?",
                (json.dumps([seat.name for seat in seats]), number, key, leg),
            )
