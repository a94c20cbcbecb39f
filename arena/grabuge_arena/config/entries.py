"""`bots_from`: finding the entries. Each is only a name and a folder until a run copies it."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from grabuge_arena.config.bot import MAX_BOTS, folder_name, name_key
from grabuge_arena.config.fields import Fields
from grabuge_arena.config.kinds import is_archive
from grabuge_arena.config.spec import BotSpec
from grabuge_protocol.text import printable, quoted

_WILDCARD = re.compile(r"[*?[]")
_NOT_HANDED_IN = re.compile(r"\..*|__MACOSX|__pycache__|.*\.results|Thumbs\.db|desktop\.ini")


class Entries(NamedTuple):
    """What the patterns found."""

    bots: list[BotSpec]
    unreadable: dict[str, str]  # the problem of each entry whose name or place won't do
    passed_over: dict[str, str]  # why a folder beside the entries is none
    folders: tuple[Path, ...]  # all that belongs to hand-ins, and so to no other bot
    strays: list[str]  # a notice of each file that lies among the folders
    unmatched: list[str]  # an error for each pattern that finds no entry


class _Match(NamedTuple):
    path: Path  # a folder, or a bot's file
    root: Path  # what the last wildcard for a folder matched, or else the folder or file itself
    label: str  # for messages

    @property
    def folder(self) -> Path:
        is_file = self.path.suffix.lower() in (".yaml", ".yml") or not os.path.isdir(self.path)
        return self.path.parent if is_file else self.path

    @property
    def name(self) -> str:
        loose = self.root == self.path != self.folder  # as in entries/*.yaml
        return folder_name(self.root.with_suffix("") if loose else self.root)


def read_entries(fields: Fields, folder: Path, listed: Sequence[BotSpec]) -> Entries:
    """`listed` are the league's own bots."""
    found: dict[Path, _Match] = {}
    beside: dict[Path, _Match] = {}
    unmatched = []
    for pattern in fields.texts("bots_from") or ():
        entries, others = _search(fields, folder, pattern, MAX_BOTS - len(listed) - len(found))
        found, beside = found | entries, beside | others
        if not entries:
            cause = f"bots_from {quoted(pattern)} matches no file, from {printable(str(folder))}"
            cause += f". {_why_passed_over(min(others.values()))}" if others else ""
            unmatched.append(str(fields.error("bots_from", cause)))
    taken = {x for entry in found.values() for x in (entry.path, *entry.path.parents)}
    own = {bot.own_folder or bot.cwd for bot in listed}
    rest = sorted(x for path, x in beside.items() if path not in taken and _real(path) not in own)
    names = Counter(name_key(x.name) for x in found.values())
    keys = {name_key(bot.name) for bot in listed}
    plain = {_real(x.folder) for x in found.values() if not x.root.is_symlink()}
    confined = bool(found) and fields.value("sandbox", True)
    sharing = Counter(x.folder for x in found.values() if confined)
    bots, unreadable = [], {}
    for entry in sorted(found.values()):
        if names[key := name_key(entry.name)] > 1 or key in keys:
            owner = "a bot of the league file" if key in keys else "another entry too"
            cause = f"the name {quoted(entry.name)} belongs to {owner}: rename the folder"
            unreadable[entry.label] = f"{entry.label}: {cause}"
        elif sharing[entry.folder] > 1:
            cause = "it could read the other entries in its folder: give each a folder of its own"
            unreadable[entry.name] = f"{entry.label}: {cause}"
        elif cause := _misleading_link(entry, plain):
            unreadable[entry.name] = f"{entry.label}: {cause}"
        else:
            file = "" if entry.folder == entry.path else entry.path.name
            label = os.path.dirname(entry.label) or "." if file else entry.label
            cwd = _real(entry.folder)
            bots.append(BotSpec(entry.name, cwd=cwd, confined=True, entry_file=file, label=label))
    passed_over = {
        x.label if name_key(x.name) in names.keys() | keys else x.name: _why_passed_over(x)
        for x in rest
        if os.path.isdir(x.path)
    }
    strays = [_why_passed_over(x) for x in rest if not os.path.isdir(x.path)]
    places = {x.root for x in (*found.values(), *rest)}
    places |= {x.parent for x in places if not folder.is_relative_to(x.parent)}
    return Entries(bots, unreadable, passed_over, tuple(sorted(places)), strays, unmatched)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))


def _search(
    fields: Fields, folder: Path, typed: str, room: int
) -> tuple[dict[Path, _Match], dict[Path, _Match]]:
    """A pattern's entries, and the folders and files beside them that may be meant as entries."""
    parts = Path(os.path.expanduser(typed)).parts
    wild = next((i for i, part in enumerate(parts) if _WILDCARD.search(part)), len(parts))
    fixed, rest = parts[:wild], parts[wild:]
    found, beside = dict[Path, _Match](), dict[Path, _Match]()
    try:
        for match in _matches(folder, fixed, rest):
            (beside if _is_stray(match.path, rest) else found)[match.path] = match
            if len(found) > room:
                raise fields.error("bots_from", f"over the limit of {MAX_BOTS} bots")
        for match in _matches(folder, fixed, (rest[0].replace("**", "*"),)) if rest[1:] else ():
            if fixed or os.path.isdir(match.path):  # The league's own folder has other files.
                beside[match.path] = match
    except (OSError, ValueError, RecursionError) as error:
        cause = f"bots_from {quoted(typed)} can't be searched: {printable(str(error))}"
        raise fields.error("bots_from", cause) from None
    return found, beside


def _is_stray(path: Path, wild: tuple[str, ...]) -> bool:
    """Whether it is a file that only a closing "*" has matched, or an archive."""
    any_name = bool(wild) and wild[-1].endswith("*") and not (wild[1:] and path.stem == "bot")
    return os.path.isfile(path) and (any_name or is_archive(path.name))


def _matches(folder: Path, fixed: tuple[str, ...], rest: tuple[str, ...]) -> Iterator[_Match]:
    start = folder.joinpath(*fixed)
    if not rest:
        paths = iter([start])
    elif _WILDCARD.search(rest[-1]):
        paths = start.glob("/".join(rest))
    else:  # A glob would pass over a dead link or a closed folder in silence.
        paths = (parent / rest[-1] for parent in start.glob("/".join(rest[:-1])))
    for path in paths:
        below = path.relative_to(start).parts
        if any(_NOT_HANDED_IN.fullmatch(part) and part not in rest for part in below):
            continue
        try:
            path.lstat()
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:
            pass  # Reading it will tell the cause.
        match = _Match(path, path, printable(os.path.normpath(Path(*fixed, *below))))
        root, patterns = match.folder, list(rest if match.folder == path else rest[:-1])
        if "**" in patterns[1:]:  # The entry's author names the folders that this matches.
            patterns = patterns[: patterns.index("**", 1)]
            root = start.joinpath(*below[: len(patterns)])
        while patterns and not _WILDCARD.search(patterns.pop()):
            root = root.parent
        loose = len(rest) == 1 and match.folder != path
        yield match if loose else match._replace(root=root)


def _misleading_link(entry: _Match, unlinked_folders: set[Path]) -> str:
    folder = _real(entry.folder)
    if entry.root.is_dir() and not folder.is_relative_to(_real(entry.root)):
        return "a symbolic link leads outside the entry's folder"
    if entry.root.is_symlink() and entry.root.is_dir() and folder in unlinked_folders:
        return "a symbolic link leads to another entry's folder"
    return ""


def _why_passed_over(match: _Match) -> str:
    if not os.path.isdir(match.path):
        return f"{match.label}: this file is no entry: put it in a folder with its author's name"
    folders = quoted(os.path.join(os.path.dirname(match.label), "*"))
    return f"{match.label}: bots_from matches no file in it. With {folders} it would be an entry"
