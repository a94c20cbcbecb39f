"""The log of hand-ins: what each entry's folder held, and when the arena first saw that.

It is a SQLite file of its own beside the copies. So it outlives `--fresh`, and a process that
doesn't hold the results' lock may write to it. Its format is 1.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import NamedTuple

from grabuge_arena.store.errors import plain_errors
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol import GrabugeError

FORMAT_VERSION = 1
REMOVED = "its folder is gone"

_TABLES = f"""
    CREATE TABLE IF NOT EXISTS hand_ins (
        entry TEXT NOT NULL, seen REAL NOT NULL, after REAL, digest TEXT, snapshot TEXT,
        problem TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS spans (start REAL PRIMARY KEY, end REAL NOT NULL);
    PRAGMA user_version = {FORMAT_VERSION};
"""


class HandIn(NamedTuple):
    """One state of an entry's folder."""

    entry: str
    seen: float  # when the arena first saw it
    after: float | None = None  # when it last looked before that, if it ever had
    digest: str | None = None
    snapshot: str | None = None  # its id
    problem: str = ""  # why it has neither: the folder is empty, ambiguous, too large or REMOVED


class HandIns:
    """One league's log. Reading it makes no file."""

    def __init__(self, folder: ResultsFolder) -> None:
        self._path = folder.copies.path / "hand-ins.sqlite"

    @contextmanager
    def _open(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        name = self._path if write or self._path.exists() else ":memory:"
        with plain_errors(self._path), closing(sqlite3.connect(name, timeout=60)) as connection:
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise GrabugeError(f"{self._path} is from a newer release: upgrade grabuge")
            if not version:
                connection.executescript(_TABLES)
            with connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                yield connection

    def all(self) -> dict[str, list[HandIn]]:
        """Each entry's, oldest first."""
        found: dict[str, list[HandIn]] = {}
        with self._open() as connection:
            for row in connection.execute("SELECT * FROM hand_ins ORDER BY rowid"):
                found.setdefault(row[0], []).append(HandIn(*row))
        return found

    def spans(self) -> list[tuple[float, float]]:
        """When the arena was watching, in order. A run without `--follow` looks for an instant."""
        with self._open() as connection:
            return connection.execute("SELECT * FROM spans ORDER BY start").fetchall()

    def note(self, found: Iterable[HandIn], span: tuple[float, float] | None) -> dict[str, HandIn]:
        """Log those that are news, and that the arena has watched. Gives each entry's latest."""
        with self._open(write=True) as connection:
            query = "SELECT *, max(rowid) FROM hand_ins GROUP BY entry"
            latest = {row[0]: HandIn(*row[:-1]) for row in connection.execute(query)}
            for new in found:
                last = latest.get(new.entry, HandIn("", 0, problem=REMOVED))
                differs = (new.digest, new.problem) != (last.digest, last.problem)
                if differs and new.seen > last.seen:
                    query = "SELECT max(min(end, :seen)) FROM spans WHERE start < :seen"
                    (looked,) = connection.execute(query, {"seen": new.seen}).fetchone()
                    latest[new.entry] = new = new._replace(after=new.after or looked)
                    connection.execute("INSERT INTO hand_ins VALUES (?, ?, ?, ?, ?, ?)", new)
            if span:
                connection.execute("REPLACE INTO spans VALUES (?, ?)", span)
        return latest
