"""Opening the SQLite file: to read it without writing anything, or to write it."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from grabuge_arena.store.errors import damaged, plain_errors
from grabuge_arena.store.schema import APPLICATION_ID, FORMAT_VERSION
from grabuge_arena.store.upgrade import upgrade
from grabuge_protocol import GrabugeError


class Database(NamedTuple):
    """An open store, whose failures are GrabugeErrors."""

    connection: sqlite3.Connection
    path: Path

    def rows(self, query: str, *values: object) -> Iterator[Any]:
        """The answer to a query."""
        with plain_errors(self.path):
            # Not `yield from`, which would close the cursor late, maybe after the connection.
            for row in self.connection.execute(query, values):  # noqa: UP028
                yield row

    @contextmanager
    def transaction(self) -> Iterator[sqlite3.Connection]:
        """All that the block writes is saved, or none of it."""
        with plain_errors(self.path), self.connection:
            yield self.connection

    def decoding(self, what: str) -> AbstractContextManager[None]:
        """A block in which a value of the wrong shape means damage."""
        return plain_errors(self.path, what)


def log_files(path: Path) -> tuple[Path, Path]:
    """SQLite's write-ahead log, and its index of that."""
    return Path(f"{path}-wal"), Path(f"{path}-shm")


@contextmanager
def reading(path: Path | None) -> Iterator[Database]:
    """A snapshot of the file, in the present format. It is empty if there is no file."""
    if path and path.exists():
        with _snapshot(path) as connection:
            with plain_errors(path, "a setting"):
                if 0 < (version := _format(connection, path)) < FORMAT_VERSION:
                    upgrade(connection, version, in_place=False)
            if version:
                yield Database(connection, path)
                return
    with closing(sqlite3.connect(":memory:")) as connection:
        upgrade(connection, 0, in_place=True)
        yield Database(connection, path or Path())


@contextmanager
def _snapshot(path: Path) -> Iterator[sqlite3.Connection]:
    """Readers and a run share the log files, which the run leaves behind for that purpose.

    Where they are missing, SQLite would make them as ours, and their owner's next run would fail.
    With nothing in the log there is nothing to recover, so the file is then read without them.
    """
    log, index = log_files(path)
    logged, before, connection = log.exists() and log.stat().st_size, path.stat(), None
    with plain_errors(path):
        if logged or (log.exists() and index.exists()):
            try:
                connection = _connect(path, "mode=ro")
            except sqlite3.OperationalError:  # The folder may be read-only or full.
                if logged:
                    raise
        unlocked = connection is None
        connection = connection or _connect(path, "immutable=1")
    with closing(connection):
        try:
            yield connection
        finally:
            if unlocked and path.exists() and path.stat().st_mtime_ns != before.st_mtime_ns:
                raise GrabugeError(f"a run wrote to {path} while it was being read: try again")


def _connect(path: Path, flag: str) -> sqlite3.Connection:
    connection = sqlite3.connect(f"{path.absolute().as_uri()}?{flag}", uri=True)
    try:
        connection.execute("PRAGMA temp_store = MEMORY")
        connection.execute("BEGIN")
        connection.execute("SELECT 1 FROM sqlite_master").fetchone()
    except BaseException:
        connection.close()
        raise
    return connection


@contextmanager
def writing(path: Path) -> Iterator[Database]:
    """The file, made or migrated if need be. One that is damaged or too new is not touched."""
    with reading(path) as database:
        (verdict,) = next(database.rows("PRAGMA main.quick_check(1)"))
    if verdict != "ok":
        raise damaged(path, verdict.split("\n")[-1])
    _remove_foreign_log_files(path)
    with plain_errors(path):
        connection = sqlite3.connect(path)
    try:
        with plain_errors(path, "a bot"):
            # With a log, readers never hold up the run, and a commit needs no wait for the disk
            # to survive a kill. A power cut may lose the last games, which are then played again.
            connection.execute("PRAGMA journal_mode = WAL")
            connection.execute("PRAGMA synchronous = NORMAL")
            if (version := _format(connection, path)) < FORMAT_VERSION:
                with connection:  # A kill leaves the file whole, in one format or the other.
                    connection.execute("BEGIN IMMEDIATE")
                    upgrade(connection, version, in_place=True)
        yield Database(connection, path)
    finally:
        connection.close()
        with suppress(sqlite3.Error):
            _connect(path, "mode=ro").close()  # This leaves the log files, empty and ours.


def _remove_foreign_log_files(path: Path) -> None:
    """Those that another user's SQLite left on reading. They hold nothing, and would stop us."""
    log, index = log_files(path)
    foreign = any(file.exists() and not os.access(file, os.W_OK) for file in (log, index))
    if foreign and os.access(path, os.W_OK):
        with suppress(OSError):
            index.unlink(missing_ok=True)
            if not log.stat().st_size:
                log.unlink()


def _format(connection: sqlite3.Connection, path: Path) -> int:
    """The file's format, or 0 if it holds nothing yet."""
    if not connection.execute("SELECT 1 FROM sqlite_master").fetchall():
        return 0
    (version,) = connection.execute("PRAGMA user_version").fetchone()
    if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,) or version < 1:
        raise damaged(path, "it is some other program's database")
    if version > FORMAT_VERSION:
        raise GrabugeError(
            f"{path} has format {version}, from a newer release, and this one reads format"
            f" {FORMAT_VERSION}: upgrade grabuge. The file has been left as it is"
        )
    return int(version)
