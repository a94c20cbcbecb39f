"""The user's cache, which holds the copies of single games, of tests and of a cluster's workers.

It is a store of copies, and numbered folders for working copies: one for each command under way.
"""

import fcntl
import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from itertools import count
from pathlib import Path

from grabuge_arena.config.league import League
from grabuge_arena.entrants.freeze import Freezer, stored_bot
from grabuge_arena.store.copies import Copies, CopyError, remove
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol.text import printable

KEPT_DAYS = 7  # since a copy was last used
_DAY = 86_400


def cached_copies() -> Copies:
    """The cache's store. Once a day, what has long been unused is deleted. Raises CopyError."""
    base = os.environ.get("XDG_CACHE_HOME", "")
    folder = Path(base if os.path.isabs(base) else os.path.expanduser("~/.cache"), "grabuge")
    copies, swept = Copies(folder / "copies"), folder / "swept"
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if not swept.exists() or _days(swept) > 1:
            swept.touch()
            with suppress(BlockingIOError), copies.using(fcntl.LOCK_EX | fcntl.LOCK_NB):
                used = (x for x in copies.path.glob("snapshots/*") if _days(x) < KEPT_DAYS)
                copies.prune([path.name for path in used])
    except OSError as error:
        cause = printable(f"can't write {error.filename or folder}: {error.strerror}")
        raise CopyError(f"{cause}. XDG_CACHE_HOME moves the cache") from None
    return copies


def _days(path: Path) -> float:
    return (time.time() - path.lstat().st_mtime) / _DAY


@contextmanager
def working_folder(copies: Copies, shared_by: str = "") -> Iterator[Path]:
    """A folder for working copies, which is kept from all but those who give the same `shared_by`.

    It is the first that is free, so that a command which is repeated finds its builds again.
    """
    work = copies.path.with_name("work")
    work.mkdir(exist_ok=True)
    with ExitStack() as stack:
        with open(work / "choosing", "a") as choosing:
            fcntl.flock(choosing, fcntl.LOCK_EX)
            sharing = [x for x in work.glob("*.lock") if shared_by and x.read_text() == shared_by]
            numbered = (work / f"{number}.lock" for number in count(1))
            path = sharing[0] if sharing else next(filter(_is_free, numbered))
            fcntl.flock(stack.enter_context(open(path, "a")), fcntl.LOCK_SH)
            path.write_text(shared_by)
            for each in [] if sharing else list(path.with_suffix("").glob("*")):
                if _days(each) > KEPT_DAYS:
                    remove(each)
        yield path.with_suffix("")


def _is_free(path: Path) -> bool:
    with open(path, "a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


@contextmanager
def temporary_results(*, cached: bool) -> Iterator[str]:
    """A results folder that is deleted. If its copies are `cached`, their builds outlive it."""
    with tempfile.TemporaryDirectory() as path, ExitStack() as stack:
        if cached:
            folder, copies = ResultsFolder(Path(path)), cached_copies()
            folder.copies.path.symlink_to(copies.path)
            folder.working_copies.symlink_to(stack.enter_context(working_folder(copies)))
        yield path


def described(league: League) -> League:
    """The league with every bot's keys known: its entries and revisions are frozen here and now."""
    bots = list(league.bots)
    for index, bot in enumerate(bots):
        if bot.is_entry or bot.revision:
            with (copies := cached_copies()).using():
                private = (*ResultsFolder.of(league, None).private(league), copies.path.parent)
                freezer = Freezer(league, private, copies)
                bots[index] = stored_bot(bot.name, copies, copies.save(freezer.freeze(bot)))
            bots[index] = replace(bots[index], search_path=bot.search_path)
    return replace(league, bots=tuple(bots))
