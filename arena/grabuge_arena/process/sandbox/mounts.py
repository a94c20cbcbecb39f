"""The files that one sandbox holds, as arguments for bwrap."""

import os
import re
from collections.abc import Iterable, Iterator
from enum import Enum
from functools import cache
from pathlib import Path

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

MAX_MOUNTS = 1000

_DEVICES = ("null", "zero", "full", "random", "urandom")
_MAX_LINKS = 40


class Access(Enum):
    """What a bot may do with a path, and with all under it that has no rule of its own."""

    NONE = 0
    READ = 1
    WRITE = 2


def real(path: Path) -> Path:
    """The path without links. Unlike `Path.resolve`, it doesn't raise on a loop."""
    return Path(os.path.realpath(path))


def plan_mounts(
    shown: Iterable[Path],
    hidden: tuple[Path, ...],
    folders: tuple[Path, ...],
    own: Path | None,
    writable: bool,
    scratch_size: int,
) -> tuple[list[str], Path]:
    """bwrap's arguments, and the scratch folder. Of nested paths, the innermost decides."""
    if own == Path("/"):
        raise GrabugeError("a bot's folder can't be /: give it a \"cwd\" of its own")
    rules = dict.fromkeys(_real_folders(folders), Access.NONE)
    links: dict[Path, str] = {}
    for path in shown:
        target, on_the_way = _trace(path)
        rules[target] = Access.READ
        links.update(on_the_way)
    if own:
        rules[own] = Access.WRITE if writable else Access.READ
    rules.update(dict.fromkeys(_secrets(hidden), Access.NONE))
    plan = _Mounts(rules, links)
    if writable:
        _channels.cache_clear()
    elif own:
        inner = frozenset(str(path) for path in rules if path != own)
        for path in _channels(own, inner):
            plan.cover(path)
    if len(plan.mounts) > MAX_MOUNTS:
        raise GrabugeError(
            f"hiding what lies in {printable(str(own or 'the system'))} takes over {MAX_MOUNTS:,}"
            ' mounts: give the bot a "cwd" that holds only its own files'
        )
    return plan.arguments(scratch_size)


def forget_paths() -> None:
    """Look at the file system afresh: one process may play many runs."""
    for cached in (_real_folders, _trace, _channels):
        cached.cache_clear()


class _Mounts:
    def __init__(self, rules: dict[Path, Access], links: dict[Path, str]) -> None:
        self._rules = {str(path): access for path, access in rules.items()}
        self.mounts: dict[Path, tuple[str, ...]] = {}
        rebuilt = set()
        for path, access in rules.items():
            around = self._access(path.parent)
            if access is around:
                continue
            if access is not Access.NONE:
                self._bind(path)
            elif around is Access.READ:
                rebuilt.add(path.parent)
            else:
                self.cover(path)
            # A mount point can't be renamed, so a build can't carry off what it may not touch.
            for parent in path.parents if around is Access.WRITE else ():
                if self._access(parent) is Access.WRITE and parent.is_dir():
                    self._bind(parent)
        for folder in sorted(rebuilt):
            self._rebuild(folder)
        for link, target in links.items():
            if self._access(link.parent) is Access.NONE:
                self.mounts[link] = ("--symlink", target)

    def _access(self, path: Path) -> Access:
        name = str(path)
        while name and name not in self._rules:
            name = name.rpartition("/")[0]
        return self._rules.get(name, Access.NONE)

    def _bind(self, path: Path) -> None:
        flag = "--bind" if self._access(path) is Access.WRITE else "--ro-bind-try"
        self.mounts[path] = (flag, str(path))

    def cover(self, path: Path) -> None:
        """Put something empty over a path."""
        if os.path.isdir(path):
            self.mounts[path] = ("--tmpfs",)
        elif os.path.exists(path):
            self.mounts[path] = ("--ro-bind", os.devnull)

    def _rebuild(self, folder: Path) -> None:
        """Make a folder anew from its visible parts.

        A cover would fall off when an editor replaces the file under it.
        """
        if not folder.is_dir():
            return
        self.mounts[folder] = ("--tmpfs",)
        for child in folder.iterdir():
            if self._access(child) is Access.NONE:
                continue
            if child.is_symlink():
                self.mounts[child] = ("--symlink", os.readlink(child))
            elif child.is_file() or child.is_dir():
                self._bind(child)

    def arguments(self, scratch_size: int) -> tuple[list[str], Path]:
        scratch = ("--perms", "1777", "--size", str(scratch_size * 2**20), "--tmpfs")
        mounts = {
            Path("/tmp"): scratch,
            Path("/dev/shm"): scratch,
            **self.mounts,
            Path("/proc"): ("--proc",),
            Path("/dev/fd"): ("--symlink", "/proc/self/fd"),
        }
        for device in _DEVICES:
            mounts[Path("/dev", device)] = ("--dev-bind", f"/dev/{device}")
        for number, stream in enumerate(("stdin", "stdout", "stderr")):
            mounts[Path("/dev", stream)] = ("--symlink", f"/proc/self/fd/{number}")
        arguments: list[str] = []
        for path in sorted(mounts):  # which puts a folder before all that it holds
            arguments += (*mounts[path], str(path))
        for path in (*(path for path in mounts if mounts[path] == ("--tmpfs",)), Path("/")):
            arguments += ("--remount-ro", str(path))
        return arguments, Path("/tmp" if mounts[Path("/tmp")] is scratch else "/dev/shm")


@cache
def _real_folders(folders: tuple[Path, ...]) -> tuple[Path, ...]:
    return tuple(map(real, folders))


@cache
def _trace(path: Path) -> tuple[Path, tuple[tuple[Path, str], ...]]:
    """Where a path leads, and the symbolic links on the way, which the sandbox needs too."""
    here = Path("/")
    ahead = list(path.parts)
    links: list[tuple[Path, str]] = []
    while ahead:
        part = ahead.pop(0)
        step = here.parent if part == ".." else here / part
        if os.path.islink(step) and len(links) < _MAX_LINKS:
            links.append((step, os.readlink(step)))
            ahead[:0] = Path(links[-1][1]).parts
        else:
            here = step
    return here, tuple(links)


def _secrets(hidden: tuple[Path, ...]) -> Iterator[Path]:
    """The hidden paths, and the copies that editors leave beside a file."""
    for path in map(real, hidden):
        yield path
        if not path.is_dir() and os.access(path.parent, os.R_OK):
            copy = re.compile(rf"[.#]*{re.escape(path.name)}([~#]|\..+)")
            names = filter(copy.fullmatch, os.listdir(path.parent))
            yield from (
                path.parent / name for name in names if not (path.parent / name).is_symlink()
            )


@cache
def _channels(folder: Path, skipped: frozenset[str]) -> tuple[Path, ...]:
    """FIFOs and sockets carry notes even when read-only, and a closed folder may hold some."""
    found: list[str] = []
    ahead = [str(folder)]
    while ahead:
        current = ahead.pop()
        try:
            with os.scandir(current) as entries:
                for entry in entries:
                    if entry.path in skipped or entry.is_symlink() or entry.is_file():
                        continue
                    if len(os.fsencode(entry.path)) > 2000:  # too long for bwrap to cover
                        raise GrabugeError(f"{printable(str(folder))} is nested too deeply")
                    (ahead if entry.is_dir() else found).append(entry.path)
        except OSError:
            found.append(current)
    return tuple(map(Path, found))
