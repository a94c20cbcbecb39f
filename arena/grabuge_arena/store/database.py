"""Opening the SQLite file: its schema, its version, and what to say when it fails."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from grabuge_protocol import GrabugeError

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"Grab")

_SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE bots (name TEXT PRIMARY KEY, generation INTEGER NOT NULL, fingerprint TEXT NOT NULL);
CREATE TABLE matches (sides TEXT PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE records (id INTEGER PRIMARY KEY, cause TEXT, wire TEXT, log TEXT, text BLOB NOT NULL);
CREATE TABLE games (
    number INTEGER, fixture TEXT, leg INTEGER,
    seats TEXT NOT NULL, winner INTEGER, reason TEXT NOT NULL, offender INTEGER,
    magazine0 INTEGER NOT NULL, magazine1 INTEGER NOT NULL,
    turns INTEGER NOT NULL, requests INTEGER NOT NULL, record INTEGER NOT NULL REFERENCES records,
    PRIMARY KEY (number, fixture, leg)
) WITHOUT ROWID;
CREATE TABLE time_use (
    bot TEXT, generation INTEGER, turns INTEGER NOT NULL, clock REAL NOT NULL, cpu REAL NOT NULL,
    PRIMARY KEY (bot, generation)
);
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""


@contextmanager
def plain_errors(path: Path) -> Iterator[None]:
    """Turn a failure of SQLite, or a value that can't be decoded, into a GrabugeError."""
    try:
        yield
    except sqlite3.OperationalError as error:
        code = getattr(error, "sqlite_errorcode", 0)  # Text that isn't UTF-8 has none.
        advice = {
            sqlite3.SQLITE_FULL: "the disk is full",
            sqlite3.SQLITE_IOERR: "is the disk full?",
            sqlite3.SQLITE_READONLY: "is its folder read-only?",
            sqlite3.SQLITE_CANTOPEN: "is its folder read-only?",
            sqlite3.SQLITE_BUSY: "another program is writing to it",
        }.get(code & 0xFF)
        if advice is None:
            raise _damaged(path, error) from None
        raise GrabugeError(f"{path}: {error} ({advice}). The stored games are whole") from None
    except (sqlite3.DatabaseError, zlib.error, ValueError) as error:
        raise _damaged(path, error) from None


def require(sound: bool, what: str) -> None:
    """Within `plain_errors`: refuse a value that SQLite finds sound and we can't have written."""
    if not sound:
        raise ValueError(f"{what} makes no sense")


def _damaged(path: Path, why: object) -> GrabugeError:
    return GrabugeError(
        f"{path} is damaged ({why}), and has been left as it is."
        " Restore a copy, or run with `fresh=True` to set it aside"
    )


def open_to_read(path: Path) -> sqlite3.Connection | None:
    """A snapshot of the file, which a run may be writing to. None if it holds nothing yet."""
    if not path.exists():
        return None
    with plain_errors(path):
        try:
            return _snapshot(path, "mode=ro")
        except sqlite3.OperationalError:
            # SQLite can't make its index files in a folder that is read-only or full. With nothing
            # in the log there is nothing to recover, so the file can be read without them.
            log = Path(f"{path}-wal")
            if log.exists() and log.stat().st_size:
                raise
            return _snapshot(path, "immutable=1")


def _snapshot(path: Path, flag: str) -> sqlite3.Connection | None:
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?{flag}", uri=True)
    try:
        connection.execute("BEGIN")
        if _has_schema(connection, path):
            return connection
    except BaseException:
        connection.close()
        raise
    connection.close()
    return None


def open_empty() -> sqlite3.Connection:
    """A store in memory, with nothing in it."""
    connection = sqlite3.connect(":memory:")
    connection.executescript(_SCHEMA)
    return connection


def open_to_write(path: Path) -> sqlite3.Connection:
    """The file, made if need be. One that is damaged or too new is not touched."""
    with plain_errors(path):
        reader = open_to_read(path)
        if reader:
            try:
                (verdict,) = reader.execute("PRAGMA quick_check(1)").fetchone()
            finally:
                reader.close()
            if verdict != "ok":
                raise _damaged(path, verdict.split("\n")[-1])
        connection = sqlite3.connect(path)
        try:
            # With a log, readers never hold up the run, and a commit needs no wait for the disk
            # to survive a kill. A power cut may lose the last games, which are then played again.
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            if not reader:
                connection.executescript(_SCHEMA)
        except BaseException:
            connection.close()
            raise
        return connection


def _has_schema(connection: sqlite3.Connection, path: Path) -> bool:
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchone():
        return False
    if connection.execute("PRAGMA application_id").fetchone() != (_APPLICATION_ID,):
        raise _damaged(path, "it is some other program's database")
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if version != FORMAT_VERSION:
        raise GrabugeError(
            f"{path} has format {version}, from a newer release, and this one reads format"
            f" {FORMAT_VERSION}: upgrade grabuge. The file has been left as it is"
        )
    return True
