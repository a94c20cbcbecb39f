"""Walking a folder for its sources and data, and their digests."""

import hashlib
import os
import re
from collections import deque
from collections.abc import Container
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from grabuge_protocol.record.writer import MAGIC

MAX_ENTRIES = 20_000  # files and folders that one walk looks at
_MOST_HASHED = 256 << 10  # bytes, for a file that may have nothing to do with the bot

_SOURCE = re.compile(
    r".*\.(pyx?|[cm]?[jt]sx?|[ch]([ch]|pp|xx)?|rs|go|java|kts?|scala|clj|[cf]s|swift|zig|nim|d|ml"
    r"|hs|exs?|erl|rb|p[lm]|php|lua|jl|r|tcl|lisp|scm|rkt|awk|(ba|z)?sh|mk|cmake|gradle|f90|pas"
    r"|dart|asm|s)|(gnu)?makefile|cmakelists\.txt|cargo\.toml|go\.mod|package\.json|pom\.xml",
    re.IGNORECASE,
)
_COMPILED = re.compile(r".*\.(jar|class|pyz|wasm|so|dylib|dll|exe)")
# Hidden files, editors' backups, logs, object files and documents.
_IGNORED_FILE = re.compile(
    r"(?!\.env)\..*|#.*#|.*~|.*___jb_.*|.*\.(sw[a-p]|bak|orig|rej|tmp|log|py[co]|o|obj|md|rst|pdf"
    r"|html)|(readme|licen[cs]e|copying)(\.txt)?|thumbs\.db|desktop\.ini|nohup\.out"
    r"|(bot|league)\.ya?ml",
    re.IGNORECASE,
)
_IGNORED_FOLDER = re.compile(
    r"(?!\.cargo$)\..*|__pycache__|__MACOSX|node_modules|target|venv|.*\.(egg-info|results)"
)
# A folder that holds one of these is an environment, a cache, a build tree or a league's results.
_MARKERS = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "results.sqlite"}


class Walk(NamedTuple):
    """What a walk found."""

    sizes: dict[str, int]  # by absolute path
    complete: bool  # False if it stopped at MAX_ENTRIES


def walk(root: Path, skipped: Container[str], *, follow_links: bool) -> Walk:
    """The sources and data below a folder, nearest first. `skipped` holds real paths."""
    sizes: dict[str, int] = {}
    folders, seen, room = deque([str(root)]), {os.path.realpath(root)}, MAX_ENTRIES
    while folders and room > 0:
        folder = folders.popleft()
        try:
            with os.scandir(folder) as listing:
                entries = sorted((x for x, _ in zip(listing, range(room), strict=False)), key=_name)
        except OSError:
            continue  # What we can't list, a bot that runs as we do can't either.
        if folder != str(root) and not _MARKERS.isdisjoint(map(_name, entries)):
            continue
        room -= len(entries)
        for entry in entries:
            with suppress(OSError):
                if not entry.is_dir(follow_symlinks=follow_links):
                    if entry.is_file() and entry.path not in skipped and not _is_ignored(entry):
                        sizes[entry.path] = entry.stat().st_size
                elif not _is_ignored_folder(entry):
                    real = os.path.realpath(entry.path)
                    if real not in seen and real not in skipped:
                        seen.add(real)
                        folders.append(entry.path)
    return Walk(sizes, room > 0)


def _name(entry: os.DirEntry[str]) -> str:
    return entry.name


def _is_ignored_folder(entry: os.DirEntry[str]) -> bool:
    if not _IGNORED_FOLDER.fullmatch(entry.name):
        return False
    return not os.path.exists(f"{entry.path}/__init__.py")  # a Python package called `target`


def _is_ignored(entry: os.DirEntry[str]) -> bool:
    if _IGNORED_FILE.fullmatch(entry.name):
        return True
    if _SOURCE.fullmatch(entry.name):
        return False
    for descriptor in (1, 2):  # Our own output, as in `run > standings.txt`.
        with suppress(OSError):
            if os.path.samestat(entry.stat(), os.fstat(descriptor)):
                return True
    return _starts_with(entry.path, MAGIC.encode())  # a saved game


def _starts_with(path: str | Path, start: bytes) -> bool:
    with open(path, "rb", buffering=0) as file:
        return file.read(len(start)) == start


def is_source(path: Path) -> bool:
    """Whether a file is code that people write, by its name or by a `#!` line."""
    if _SOURCE.fullmatch(path.name):
        return True
    with suppress(OSError):
        return not path.suffix and path.is_file() and _starts_with(path, b"#!")
    return False


def is_program(path: Path) -> bool:
    """Whether a file is code of any kind, and so not a log or other data."""
    compiled = _COMPILED.fullmatch(path.name) or (not path.suffix and os.access(path, os.X_OK))
    return bool(compiled) or is_source(path)


def digest(path: Path) -> str | None:
    """The SHA-256 of an ordinary file, or None if there is none. Raises OSError."""
    if not os.path.isfile(path):
        return None
    status = path.stat()
    return _read_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


def quick_digest(path: Path) -> str | None:
    """The `digest` of a small file, and the size and date of a large one. None if unreadable."""
    with suppress(OSError):
        status = path.stat()
        if status.st_size > _MOST_HASHED:
            return f"{status.st_size} bytes at {status.st_mtime_ns}"
        return digest(path)
    return None


@lru_cache(maxsize=1 << 16)
def _read_digest(path: Path, *_signature: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
