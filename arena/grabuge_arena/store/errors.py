"""What to say when the store fails, or holds what we can't have written."""

import re
import shutil
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from grabuge_protocol import GrabugeError

NEEDS_LOCAL_DISK = (
    "its file system can't lock or share files as SQLite needs, as is usual over a network:"
    " keep the results on a local disk, with --out"
)

_FULL = 1 << 20  # bytes that are left on a disk which counts as full
_ADVICE = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk or its file system failed, or a quota or size limit is reached",
    sqlite3.SQLITE_PROTOCOL: NEEDS_LOCAL_DISK,
    sqlite3.SQLITE_READONLY: "is it read-only, or another user's?",
    sqlite3.SQLITE_CANTOPEN: "is its folder read-only, or another user's?",
    sqlite3.SQLITE_PERM: "is it another user's?",
    sqlite3.SQLITE_BUSY: "another program is writing to it",
    sqlite3.SQLITE_LOCKED: "another program is writing to it",
}


@contextmanager
def plain_errors(path: Path, decoding: str = "") -> Iterator[None]:
    """Turn a failure of SQLite into a GrabugeError.

    If the block is `decoding` something, such as "a game", a value of the wrong shape is damage.
    """
    try:
        yield
    except sqlite3.OperationalError as error:
        code = getattr(error, "sqlite_errorcode", 0)  # Text that isn't UTF-8 has none.
        advice = _ADVICE.get(code) or _ADVICE.get(code & 0xFF)
        if advice is None:
            raise damaged(path, error) from None
        if re.fullmatch(r"SQLITE_IOERR_(\w*LOCK|SHMMAP)", error.sqlite_errorname):
            advice = NEEDS_LOCAL_DISK
        with suppress(OSError):
            if code & 0xFF == sqlite3.SQLITE_IOERR and shutil.disk_usage(path.parent).free < _FULL:
                advice = _ADVICE[sqlite3.SQLITE_FULL]
        raise GrabugeError(f"{path}: {error} ({advice}). The stored games are whole") from None
    except sqlite3.ProgrammingError as error:  # It says nothing about the file.
        if "thread" not in str(error):
            raise
        raise GrabugeError(
            f"{path} was opened by another thread: enter an Arena's `with` block in the thread"
            " that plays. The stored games are whole"
        ) from None
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise damaged(path, error) from None
    except (KeyError, TypeError, AttributeError, ValueError):
        if not decoding:
            raise
        raise damaged(path, f"{decoding} makes no sense") from None


def require(sound: bool) -> None:
    """While decoding: refuse a value that SQLite finds sound and we can't have written."""
    if not sound:
        raise ValueError


def damaged(path: Path, why: object) -> GrabugeError:
    """The error for a file that can't be trusted."""
    return GrabugeError(
        f"{path} is damaged ({why}), and has been left as it is."
        " Restore a copy, or run with --fresh to set it aside"
    )
