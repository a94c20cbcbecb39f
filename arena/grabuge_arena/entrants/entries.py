"""`bots_from`: bots that strangers describe, each in a file or a folder of its own."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.bot import MAX_BOTS, folder_name, name_key, read_entry
from grabuge_arena.config.fields import Fields
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.hand_in import find_bot_file, is_archive, is_visible
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

_WILDCARD = re.compile(r"[*?[]")


class TooFewBotsError(GrabugeError):
    """The league lacks two bots that can play, which hand-ins may yet mend."""


class Entries(NamedTuple):
    """What the patterns found."""

    bots: list[BotSpec]
    unreadable: dict[str, str]  # the problem of each broken entry
    passed_over: dict[str, str]  # why a hand-in beside the entries is none
    absent_folders: tuple[Path, ...]  # of both those kinds
    strays: list[str]  # a warning for each file that lies among the folders


class _Entry(NamedTuple):
    path: Path  # a file, or a folder
    root: Path  # the outermost folder that its author may have written
    file: str  # for messages
    stray: bool  # a file that only a closing wildcard matched

    @property
    def folder(self) -> Path:
        return self.path if _is_folder(self.path) else self.path.parent

    @property
    def folder_name(self) -> str:
        return folder_name(self.folder)


def read_entries(fields: Fields, folder: Path, listed: Sequence[BotSpec]) -> Entries:
    """`listed` are the league's own bots."""
    entries, others = _find(fields, folder, listed)
    strays = [_why_passed_over(entry) for entry in (*entries, *others) if entry.stray]
    entries, others = ([x for x in found if not x.stray] for found in (entries, others))
    bots: dict[_Entry, BotSpec] = {}
    problems: dict[_Entry, str] = {}
    folders = [_real(entry.folder) for entry in entries if not entry.root.is_symlink()]
    for entry in entries:
        try:
            bots[entry] = _read(entry, folders)
        except GrabugeError as error:
            problems[entry] = str(error)
    problems |= _clashes(entries, bots, listed)
    sound = [bot for entry, bot in bots.items() if entry not in problems]
    taken = {name_key(bot.name) for bot in (*listed, *sound)}

    def free_name(entry: _Entry) -> str:
        name = entry.file if name_key(entry.folder_name) in taken else entry.folder_name
        while name_key(name) in taken:
            name += "'"
        taken.add(name_key(name))
        return name

    unreadable = {free_name(entry): problems[entry] for entry in entries if entry in problems}
    passed_over = {free_name(entry): _why_passed_over(entry) for entry in others}
    absent = [x.root for x in (*problems, *others)]
    # A nested entry's folder is hidden from the others whole.
    absent += (x.root for x in bots if x.path == x.root and bots[x].cwd != _real(x.root))
    hidden = tuple(x for x in absent if not x.is_symlink())
    return Entries(sound, unreadable, passed_over, hidden, strays)


def _is_folder(path: Path) -> bool:
    """One that stands where a pattern wants an entry's file is only a broken file."""
    return os.path.isdir(path) and path.suffix not in (".yaml", ".yml")


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _find(
    fields: Fields, folder: Path, listed: Sequence[BotSpec]
) -> tuple[list[_Entry], list[_Entry]]:
    """The entries, and the folders and archives beside them that gave none."""
    found: dict[Path, _Entry] = {}
    beside: dict[Path, _Entry] = {}
    own = {bot.cwd for bot in listed}
    for pattern in fields.texts("bots_from") or ():
        entry, path = None, Path(os.path.expanduser(pattern))
        try:
            for entry in _matches(folder, path):
                found.setdefault(entry.path, entry)
                if len(found) + len(listed) > MAX_BOTS:
                    raise fields.error("bots_from", f"over the limit of {MAX_BOTS} bots")
            beside |= {x.path: x for x in _hand_ins(folder, path) if _real(x.path) not in own}
        except (OSError, ValueError, RecursionError) as error:
            cause = f"bots_from {quoted(pattern)} can't be searched: {printable(str(error))}"
            raise fields.error("bots_from", cause) from None
        if not entry:
            cause = f"bots_from {quoted(pattern)} matches no file, from {printable(str(folder))}"
            if beside:
                cause += f". {_why_passed_over(min(beside.values()))}"
            raise TooFewBotsError(str(fields.error("bots_from", cause)))
    roots = {path for entry in found.values() for path in (entry.path, *entry.path.parents)}
    return sorted(found.values()), sorted(x for x in beside.values() if x.path not in roots)


def _split(pattern: Path) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The parts before the first wildcard, and the rest."""
    parts = pattern.parts
    wild = next((i for i, part in enumerate(parts) if _WILDCARD.search(part)), len(parts))
    return parts[:wild], parts[wild:]


def _matches(folder: Path, pattern: Path) -> Iterator[_Entry]:
    fixed, rest = _split(pattern)
    start = folder.joinpath(*fixed)
    if not rest:
        paths = iter([start])
    elif _WILDCARD.search(rest[-1]):
        paths = start.glob("/".join(rest))
    else:  # A glob would pass over a dead link or a closed folder in silence.
        paths = (parent / rest[-1] for parent in start.glob("/".join(rest[:-1])))
    for path in paths:
        below = path.relative_to(start).parts
        if any(not is_visible(part) and part not in rest for part in below):
            continue
        try:
            path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            pass  # Reading it will tell the cause.
        if (is_folder := _is_folder(path)) and path.suffix == ".results":
            continue
        root = start / below[0] if len(below) > 1 else path if is_folder else path.parent
        any_name = bool(rest) and rest[-1].endswith("*") and not (below[1:] and path.stem == "bot")
        stray = os.path.isfile(path) and (any_name or is_archive(path.name))
        yield _Entry(path, root, printable(os.path.normpath(Path(*fixed, *below))), stray)


def _hand_ins(folder: Path, pattern: Path) -> Iterator[_Entry]:
    """For a pattern such as `students/*/bot.yaml`, the folders and archives in `students`."""
    fixed, rest = _split(pattern)
    if len(rest) > 1:
        for entry in _matches(folder, Path(*fixed, "*" if rest[0] == "**" else rest[0])):
            if _is_folder(entry.path) or is_archive(entry.path.name):
                yield entry


def _why_passed_over(entry: _Entry) -> str:
    if entry.stray:
        mend = "unpack it into a folder" if is_archive(entry.path.name) else "each is a folder"
        return f"{entry.file}: this file is no entry: {mend}"
    try:
        file = _bot_file(entry).relative_to(entry.path)
    except GrabugeError as error:
        return str(error)
    folders = quoted(os.path.join(os.path.dirname(entry.file), "*"))
    return f"{entry.file}: bots_from doesn't match its {quoted(str(file))}, as {folders} would"


def _bot_file(entry: _Entry) -> Path:
    if _is_folder(entry.path):
        return find_bot_file(entry.path, entry.file)
    return entry.path


def _read(entry: _Entry, unlinked_folders: list[Path]) -> BotSpec:
    folder = _real(entry.folder)
    if not folder.is_relative_to(_real(entry.root)):
        raise GrabugeError(f"{entry.file}: a symbolic link leads outside the entry's folder")
    if entry.root.is_symlink() and folder in unlinked_folders:
        raise GrabugeError(f"{entry.file}: a symbolic link leads to another entry's folder")
    path = _bot_file(entry)
    file = os.path.normpath(f"{entry.file}/{printable(str(path.relative_to(entry.path)))}")
    return read_entry(path, file, entry.folder_name)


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
