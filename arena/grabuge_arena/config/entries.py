"""`bots_from`: bots that strangers describe, each in a file of its own."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.bot import MAX_BOTS, folder_name, name_key, read_entry
from grabuge_arena.config.fields import Fields
from grabuge_arena.config.spec import BotSpec
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

_WILDCARD = re.compile(r"[*?[]")


class _Entry(NamedTuple):
    path: Path
    root: Path  # the outermost folder that its author may have written
    file: str  # for messages

    @property
    def folder_name(self) -> str:
        return folder_name(self.path.parent)


def read_entries(
    fields: Fields, folder: Path, listed: Sequence[BotSpec]
) -> tuple[list[BotSpec], dict[str, str], tuple[Path, ...]]:
    """The sound entries, the problem of each broken one, and the broken ones' folders.

    `listed` are the league's own bots.
    """
    entries = _find(fields, folder, MAX_BOTS - len(listed))
    bots: dict[_Entry, BotSpec] = {}
    problems: dict[_Entry, str] = {}
    folders = [_real(entry.path.parent) for entry in entries if not entry.root.is_symlink()]
    for entry in entries:
        try:
            bots[entry] = _read(entry, folders)
        except GrabugeError as error:
            problems[entry] = str(error)
    problems |= _clashes(entries, bots, listed)
    sound = [bot for entry, bot in bots.items() if entry not in problems]
    taken = {name_key(bot.name) for bot in (*listed, *sound)}
    unreadable = {}
    for entry in filter(problems.__contains__, entries):
        name = entry.folder_name
        if name_key(name) in taken:
            name = entry.file
        while name_key(name) in taken:
            name += "'"
        taken.add(name_key(name))
        unreadable[name] = problems[entry]
    return sound, unreadable, tuple(x.root for x in problems if not x.root.is_symlink())


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _find(fields: Fields, folder: Path, room: int) -> list[_Entry]:
    found: dict[Path, _Entry] = {}
    for pattern in fields.texts("bots_from") or ():
        entry = None
        try:
            for entry in _matches(folder, Path(os.path.expanduser(pattern))):
                found.setdefault(entry.path, entry)
                if len(found) > room:
                    raise fields.error("bots_from", f"over the limit of {MAX_BOTS} bots")
        except (OSError, ValueError, RecursionError) as error:
            cause = f"bots_from {quoted(pattern)} can't be searched: {printable(str(error))}"
            raise fields.error("bots_from", cause) from None
        if not entry:
            cause = f"bots_from {quoted(pattern)} matches no file, from {printable(str(folder))}"
            raise fields.error("bots_from", cause)
    return sorted(found.values())


def _matches(folder: Path, pattern: Path) -> Iterator[_Entry]:
    parts = pattern.parts
    wild = next((i for i, part in enumerate(parts) if _WILDCARD.search(part)), len(parts))
    start, rest = folder.joinpath(*parts[:wild]), parts[wild:]
    if not rest:
        paths = iter([start])
    elif _WILDCARD.search(rest[-1]):
        paths = start.glob("/".join(rest))
    else:  # A glob would pass over a dead link or a closed folder in silence.
        paths = (parent / rest[-1] for parent in start.glob("/".join(rest[:-1])))
    for path in paths:
        below = path.relative_to(start).parts
        if any(part.startswith(".") and part not in rest for part in below):
            continue
        try:
            path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            pass  # Reading it will tell the cause.
        root = start / below[0] if len(below) > 1 else path.parent
        yield _Entry(path, root, printable(os.path.normpath(Path(*parts[:wild], *below))))


def _read(entry: _Entry, unlinked_folders: list[Path]) -> BotSpec:
    folder = _real(entry.path.parent)
    if not folder.is_relative_to(_real(entry.root)):
        raise GrabugeError(f"{entry.file}: a symbolic link leads outside the entry's folder")
    if entry.root.is_symlink() and folder in unlinked_folders:
        raise GrabugeError(f"{entry.file}: a symbolic link leads to another entry's folder")
    return read_entry(entry.path, entry.file, entry.folder_name)


def _clashes(
    entries: list[_Entry], bots: dict[_Entry, BotSpec], listed: Sequence[BotSpec]
) -> dict[_Entry, str]:
    """A name belongs to the league's own bot, then to the folder so called, and else to nobody."""
    own = {name_key(bot.name) for bot in listed}
    folders = {name_key(entry.folder_name): entry for entry in entries}
    problems = {}
    claims = {}
    for entry, bot in bots.items():
        key = name_key(bot.name)
        if key in own:
            problems[entry] = "belongs to a bot of the league file"
        elif key in folders and key != name_key(entry.folder_name):
            problems[entry] = f"belongs to the folder of {folders[key].file}"
        else:
            claims[entry] = key
    claimed = Counter(claims.values())
    for entry, key in claims.items():
        if claimed[key] > 1:
            rival = next(other for other in claims if claims[other] == key and other != entry)
            problems[entry] = f"is also claimed by {rival.file}"
    return {
        entry: f'{entry.file}: the name {quoted(bots[entry].name)} {problem}: set another "name"'
        for entry, problem in problems.items()
    }
