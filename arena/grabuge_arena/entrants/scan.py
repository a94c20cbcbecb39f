"""Which files make a bot, and which others lie so near that they might."""

import os
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from pathlib import Path

from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.files import Walk, digest, is_program, is_source, quick_digest, walk
from grabuge_arena.entrants.named import (
    MAX_MATCHES,
    argument_paths,
    command_paths,
    imported_words,
    watch_matches,
)
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

MAX_WATCHED_FILES, MAX_WATCHED_BYTES = 10_000, 16 << 30
MAX_FOLDER_FILES, MAX_FOLDER_BYTES = 5_000, 1 << 30  # for a folder to be a bot's as a whole


@dataclass(frozen=True)
class Layout:
    """Where a league's files lie."""

    folder: Path  # the league's own, which is no bot's
    private: Sequence[Path]  # the league's file and results, which are no part of any bot
    bots: Sequence[BotSpec]


@dataclass
class Scan:
    """A bot's files at one moment. Each is named from the bot's folder, and has its digest."""

    files: dict[str, str] = field(default_factory=dict)  # those that make the bot
    nearby: dict[str, str] = field(default_factory=dict)  # those that might
    named: list[str] = field(default_factory=list)  # those of `files` that its command names
    others: set[str] = field(default_factory=set)  # those of `nearby` that are other bots' alone
    imported: set[str] = field(default_factory=set)  # words by which it may load a nearby file
    warnings: list[str] = field(default_factory=list)

    @property
    def digests(self) -> dict[str, str]:
        """Of both kinds of file."""
        return self.nearby | self.files

    def changed_since(self, earlier: "Scan") -> list[str]:
        """The files that are new or different."""
        before = earlier.digests
        return [name for name, found in self.digests.items() if before.get(name) != found]


class Scanner:
    """Scans a league's bots at one moment: it walks no folder twice."""

    def __init__(self, layout: Layout) -> None:
        self._layout = layout
        self._private = [Path(os.path.realpath(path)) for path in layout.private]
        self._walks: dict[tuple[Path, frozenset[str], bool], Walk] = {}

    def scan(self, spec: BotSpec, unread: Container[str] = ()) -> Scan:
        """Files that a walk finds among `unread` are left out. Raises GrabugeError."""
        try:
            return self._by_default(spec, unread) if spec.watch is None else self._by_watch(spec)
        except OSError as error:
            raise GrabugeError(
                printable(f'bot "{spec.name}": can\'t read {error.filename}: {error.strerror}')
            ) from None

    def allows(self, spec: BotSpec, name: str) -> bool:
        """Whether this path may be read as a part of the bot."""
        path = Path(os.path.realpath(spec.cwd / name))
        inside = not spec.confined or path.is_relative_to(os.path.realpath(spec.cwd))
        return inside and not any(map(path.is_relative_to, self._private))

    def command_files(self, spec: BotSpec) -> list[str]:
        """The files that the bot's command names."""
        return self._files(spec, command_paths(spec.command, spec.cwd))

    def format_1_files(self, spec: BotSpec) -> dict[str, str | None]:
        """The digests that a store of format 1 kept of a bot without `watch`."""
        names = (x for x in argument_paths(spec.command, spec.cwd) if self._is_file(spec, x))
        return {name: digest(spec.cwd / name) for name in names}

    def _is_file(self, spec: BotSpec, name: str) -> bool:
        return os.path.isfile(spec.cwd / name) and self.allows(spec, name)

    def _files(self, spec: BotSpec, names: Iterable[str]) -> list[str]:
        return list(dict.fromkeys(self._name(spec, x) for x in names if self._is_file(spec, x)))

    def _name(self, spec: BotSpec, path: str) -> str:
        """A path in the league, from the bot's folder: no fingerprint changes when they move."""
        if path.startswith((f"{spec.cwd}/", f"{self._layout.folder}/")):
            return os.path.relpath(path, spec.cwd)
        return os.path.normpath(path)

    def _by_watch(self, spec: BotSpec) -> Scan:
        scan, names = Scan(), list[str]()
        for pattern in spec.watch or ():
            matches = islice(watch_matches(spec, pattern), MAX_MATCHES)
            if not (found := [name for name in matches if self._is_file(spec, name)]):
                scan.warnings.append(
                    f'bot "{spec.name}": watch {quoted(pattern)} matches no file, so it notices'
                    " no edit"
                )
            names += found
        names = list(dict.fromkeys(names))
        sizes = ((spec.cwd / name).stat().st_size for name in names)
        if len(names) > MAX_WATCHED_FILES or sum(sizes) > MAX_WATCHED_BYTES:
            raise GrabugeError(
                f'bot "{spec.name}" watches over {MAX_WATCHED_FILES:,} files or'
                f' {MAX_WATCHED_BYTES >> 30} GiB: narrow its "watch"'
            )
        scan.files = _digests(spec, names)
        return scan

    def _by_default(self, spec: BotSpec, unread: Container[str]) -> Scan:
        scan = Scan(named=self.command_files(spec))
        paths = self._named_paths(spec)
        named = self._files(spec, paths)
        scan.files = _digests(spec, (x for x in named if x not in unread or x in scan.named))
        if spec.builtin:
            return scan
        own = self._own_folders[spec.name] + [
            _real(spec, name) for name in paths if self._is_inner_folder(spec, name)
        ]
        sources = [_real(spec, name) for name in scan.named if is_source(spec.cwd / name)]
        near = [spec.cwd, *(path.parent for path in sources if not path.is_relative_to(spec.cwd))]
        near = [folder for folder in near if folder not in own]
        scan.imported = imported_words(spec.cwd / name for name in named) if near else set()
        for folder in dict.fromkeys(own + near):
            found = self.walk(spec, folder, scan.imported)
            sizes = {self._name(spec, path): size for path, size in found.sizes.items()}
            sizes = {name: size for name, size in sizes.items() if name not in unread}
            names = [x for x in sizes if not spec.confined or self.allows(spec, x)]
            small = len(sizes) <= MAX_FOLDER_FILES and sum(sizes.values()) <= MAX_FOLDER_BYTES
            if folder in own and small and found.complete:
                scan.files |= _digests(spec, (x for x in names if os.access(spec.cwd / x, os.R_OK)))
            else:
                digests = ((x, quick_digest(spec.cwd / x)) for x in names if x not in scan.files)
                scan.nearby |= {name: found for name, found in digests if found}
            if not found.complete:
                scan.warnings.append(
                    f'bot "{spec.name}": {printable(str(folder))} is too large to look through, so'
                    ' an edit there may go unnoticed: list the bot\'s files in "watch"'
                )
        scan.others = {
            name
            for name in scan.nearby
            if os.path.normpath(spec.cwd / name) in self._claimed
            and Path(name).stem not in scan.imported
        }
        return scan

    def walk(self, spec: BotSpec, folder: Path, imported: Container[str] = ()) -> Walk:
        """A folder's files, without the other bots' folders that the bot doesn't import from."""
        skipped = {str(path) for path in self._private}
        skipped.update(
            home
            for home in self._homes
            if home.startswith(f"{folder}/") and os.path.basename(home) not in imported
        )
        skipped.difference_update(map(str, self._own_folders.get(spec.name, ())))
        key = folder, frozenset(skipped), spec.confined
        if key not in self._walks:
            self._walks[key] = walk(folder, skipped, follow_links=not spec.confined)
        return self._walks[key]

    def _named_paths(self, spec: BotSpec) -> list[str]:
        """All that its keys name. Only `command` and `options` count beyond the league's folder."""
        anywhere = chain(
            command_paths(spec.command, spec.cwd),
            command_paths(["", *spec.options.values()], spec.cwd),
        )
        local = chain(
            command_paths(spec.build, spec.cwd), command_paths(["", *spec.env.values()], spec.cwd)
        )
        return [*anywhere, *(name for name in local if self._is_local(spec, _real(spec, name)))]

    def _is_local(self, spec: BotSpec, path: Path) -> bool:
        return path.is_relative_to(spec.cwd) or path.is_relative_to(self._layout.folder)

    def _is_inner_folder(self, spec: BotSpec, name: str) -> bool:
        if not (os.path.isdir(spec.cwd / name) and self.allows(spec, name)):
            return False
        path = _real(spec, name)
        around = spec.cwd.is_relative_to(path) or self._layout.folder.is_relative_to(path)
        return self._is_local(spec, path) and not around

    @cached_property
    def _own_folders(self) -> dict[str, list[Path]]:
        """By bot: its `cwd` and its script's folder, unless the league or another program is there.

        Bots that differ only in their options or arguments have the folder together.
        """
        wanted: dict[str, list[Path]] = {}
        programs: dict[Path, set[Path | None]] = {}
        for spec in self._layout.bots:
            paths = (_real(spec, name) for name in self.command_files(spec))
            program = next(filter(is_program, paths), None)
            folders = [] if spec.builtin else [spec.cwd]
            if program and is_source(program) and self._is_inner_folder(spec, str(program.parent)):
                folders.append(program.parent)
            wanted[spec.name] = folders
            for folder in folders:
                programs.setdefault(folder, set()).add(program)
        return {
            spec.name: [
                folder
                for folder in wanted[spec.name]
                if (spec.own_folder and folder == spec.cwd)
                or (len(programs[folder]) == 1 and not self._layout.folder.is_relative_to(folder))
            ]
            for spec in self._layout.bots
        }

    @cached_property
    def _homes(self) -> set[str]:
        return {str(folder) for folders in self._own_folders.values() for folder in folders}

    @cached_property
    def _claimed(self) -> set[str]:
        """The files that any bot names or watches."""
        claimed: set[str] = set()
        for spec in self._layout.bots:
            watched = (islice(watch_matches(spec, x), MAX_MATCHES) for x in spec.watch or ())
            names = chain(self._named_paths(spec), *watched)
            claimed.update(os.path.normpath(spec.cwd / name) for name in names)
        return claimed


def _real(spec: BotSpec, name: str) -> Path:
    return Path(os.path.realpath(spec.cwd / name))


def _digests(spec: BotSpec, names: Iterable[str]) -> dict[str, str]:
    return {name: found for name in names if (found := digest(spec.cwd / name))}
