"""The cache of copies of revisions, which keeps their builds' outputs from one run to the next.

A copy belongs to one process until that ends, so no run builds in a folder where another plays.
"""

import fcntl
import hashlib
import os
import shutil
import time
from contextlib import suppress
from itertools import count
from pathlib import Path

from grabuge_arena.entrants.revisions.tree import Tree
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

KEPT_DAYS = 30  # since a copy was last used

_held: dict[Path, int] = {}  # this process's slots, with the descriptors that lock them


def cached_copy(tree: Tree, place: Path, variant: object) -> Path:
    """A folder with the tree's files, whose path ends in `place`. Raises GrabugeError.

    Each `variant` has a copy of its own. One whose files have been changed is written anew.
    """
    files = [(name, entry.mode, entry.id) for name, entry in tree.files.items()]
    key = _digest([files, tree.links, str(place), variant])[:20]
    base = os.environ.get("XDG_CACHE_HOME", "")
    base = base if os.path.isabs(base) else os.path.expanduser("~/.cache")
    cache = Path(os.path.realpath(base), "grabuge", "revisions")
    try:
        cache.mkdir(mode=0o700, parents=True, exist_ok=True)
        slot = next(filter(_take, (cache / f"{key}-{number}" for number in count(1))))
        folder, stamp = slot / "files" / place, slot / "stamp"
        if not _is_intact(tree, folder, stamp):
            _remove_unused(cache)
            if (slot / "files").exists():
                shutil.rmtree(slot / "files")
            tree.write(folder)
            stamp.write_text(_stamp(tree, folder))
        os.utime(slot)
    except OSError as error:
        cause = f"can't write {error.filename or cache}: {error.strerror}"
        raise GrabugeError(f"{printable(cause)}. XDG_CACHE_HOME moves the cache") from None
    return folder


def _digest(value: object) -> str:
    return hashlib.sha256(ascii(value).encode()).hexdigest()


def _stamp(tree: Tree, folder: Path) -> str:
    found = [(folder / name).lstat() for name in (*tree.files, *tree.links)]
    return _digest([(status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in found])


def _is_intact(tree: Tree, folder: Path, stamp: Path) -> bool:
    try:
        return stamp.read_text() == _stamp(tree, folder)
    except OSError:
        return False


def _take(slot: Path) -> bool:
    """Lock a slot for this process, unless another has it."""
    slot.mkdir(exist_ok=True)
    if slot in _held and _is_open(slot, _held[slot]):
        return True
    descriptor = os.open(slot, os.O_RDONLY)
    with suppress(BlockingIOError):
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        if _is_open(slot, descriptor):  # Whoever had it may have removed it.
            _held[slot] = descriptor
            return True
    os.close(descriptor)
    return False


def _is_open(slot: Path, descriptor: int) -> bool:
    return slot.exists() and os.path.samestat(slot.stat(), os.fstat(descriptor))


def _remove_unused(cache: Path) -> None:
    for slot in cache.iterdir():
        with suppress(OSError):
            old = slot.lstat().st_mtime < time.time() - KEPT_DAYS * 86_400
            if old and slot not in _held and _take(slot):
                shutil.rmtree(slot, ignore_errors=True)
                os.close(_held.pop(slot))
