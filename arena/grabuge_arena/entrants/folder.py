"""An author's bot: its folder, and what its keys name outside that. See docs/versions.md."""

import glob
import logging
import os
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from grabuge_arena.config import kinds
from grabuge_arena.config.bot import bot_file_in
from grabuge_arena.config.command import command_paths
from grabuge_arena.config.kinds import (
    is_code,
    is_compiled,
    is_source,
    lies_in,
    read_start,
    within,
)
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.entrants.layout import Layout, program_of
from grabuge_arena.entrants.listing import Listing, is_build_tree
from grabuge_arena.store.copies import Copies
from grabuge_arena.store.snapshot import File, Files, Snapshot, key_digests, keys_of
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import listed, quoted

log = logging.getLogger(__name__)

BULK_FILES, BULK_BYTES = 1000, 64 << 20  # past which a data folder outside `watch` is linked

_INSTALLS = re.compile(
    rb"(-m|uv) +venv|virtualenv|(pip3?|poetry) +install|uv +sync|\bp?npm +(ci|i|install)\b|\byarn\b"
)
_ADVICE = (
    'give the bot a "cwd" of its own, or list its code in "watch", so that large folders of data'
    " are linked and not copied"
)
_STRANGERS_ADVICE = 'under the sandbox, only the league file can allow that, with "include"'


def with_relative_program(spec: BotSpec, layout: Layout) -> BotSpec:
    """A program that is named by an absolute path, and lies where it can be copied, is copied."""
    program = program_of(spec)
    if not program or program not in spec.command or spec.revision:
        return spec
    real = os.path.join(os.path.realpath(os.path.dirname(program)), os.path.basename(program))
    if not any(within(real, str(x)) for x in (spec.own_folder or spec.cwd, layout.folder)):
        return spec
    relative = os.path.join(".", os.path.relpath(real, spec.cwd))
    return replace(spec, command=tuple(relative if x == program else x for x in spec.command))


class AuthorsFolder:
    """The listing of one bot's files. Making it raises GrabugeError if they can't be copied."""

    def __init__(self, spec: BotSpec, layout: Layout, sandbox: bool, mirror: str = "") -> None:
        """With a `mirror`, each path is sought below that folder, which holds a revision."""
        self._live, self._layout, self._mirror = spec, layout, mirror
        own = spec.own_folder and Path(f"{mirror}{spec.own_folder}")
        self._spec = spec = replace(spec, cwd=Path(f"{mirror}{spec.cwd}"), own_folder=own)
        self._guarded = sandbox and own is not None  # A stranger may have written its bot.yaml.
        if not (spec.cwd.is_dir() and (spec.command or spec.builtin)):  # or it didn't a moment ago
            raise GrabugeError(f"its folder {self._live.cwd} does not exist")
        if self._guarded and spec.folder_include:
            raise GrabugeError(f'its bot.yaml has "include": {_STRANGERS_ADVICE}')
        self._included = [self._path(x) for x in spec.included]
        for name, path in zip(spec.included, self._included, strict=True):
            if not os.path.exists(path):
                raise GrabugeError(f"include: there is no {quoted(name)}")
        self._unmatched: list[str] = []  # patterns of `watch`
        self._matched: set[str] = set()
        self._named = self._named_paths()
        self._watched = self._watched_paths()
        self.listing = self._list()

    def _path(self, name: str) -> str:
        return os.path.normpath(self._spec.cwd / name)

    def _named_paths(self) -> list[str]:
        """Not a plain word that happens to be another bot's folder, nor what a build will make."""
        spec, named = self._spec, []
        for name in spec.named_paths:
            path = self._path(name)
            mistaken = "/" not in name and name not in (".", "..") and self._is_others(path)
            folders = (path, *map(str, Path(path).parents[: name.count("/")]))
            made = spec.build and any(is_build_tree(kinds.names_in(x)) for x in folders)
            if name[0] != "/" and within(path, self._mirror or "/") and not (mistaken or made):
                named.append(path)
        return named

    def _is_others(self, path: str) -> bool:
        live = path.removeprefix(self._mirror)
        return self._layout.is_home(live) and live != self._layout.home(self._live)

    def _watched_paths(self) -> set[str] | None:
        """None if every file counts. What is included, and code that the keys name, always do."""
        if self._spec.watch is None:
            return None
        for pattern in self._spec.watch:
            found = glob.iglob(pattern, root_dir=self._spec.cwd, recursive=True)
            if not (matches := list(map(self._path, islice(found, kinds.MAX_FILES)))):
                self._unmatched.append(pattern)
            self._matched.update(matches)
        return (
            None
            if self._unmatched
            else {*self._matched, *filter(is_code, self._named), *self._included}
        )

    def _list(self) -> Listing:
        spec, mirror, layout = self._spec, self._mirror, self._layout
        root, home = str(spec.own_folder or spec.cwd), layout.home(self._live)
        granted = (os.path.realpath(self._path(x)) for x in spec.include)
        listing = Listing(
            root,
            _STRANGERS_ADVICE if self._guarded else _ADVICE,
            hidden=layout.hidden,
            allowed=(root, root.removeprefix(mirror), *granted) if self._guarded else None,
            environments="omit" if self._installs() else "copy" if self._guarded else "link",
            mirror=mirror,
            is_bulk=None if self._watched is None else partial(_is_bulk, self._watched),
        )
        is_foreign = layout.foreign(self._live)

        def skipped(path: str) -> bool:
            return is_foreign(path.removeprefix(mirror))

        watched = (x for x in self._watched or () if not _is_left_out_below(x, root))
        for path in dict.fromkeys([*([mirror + home] if home else []), *self._named, *watched]):
            if path not in listing.sources and path not in listing.others:
                listing.add(path, skipped)
            if not os.path.lexists(path) and os.path.isdir(os.path.dirname(path)):
                listing.others.setdefault(os.path.dirname(path), File("folder"))  # to write in
        for path in self._included:
            around = within(mirror + layout.folder, path)
            listing.add(path, skipped if around else lambda path: False)
        return listing

    def _installs(self) -> bool:
        """Whether the build makes an environment, and would write through a link to one."""
        spec = self._spec
        scripts = spec.from_cwd([*command_paths(spec.build), "Makefile"] if spec.build else [])
        texts = [os.fsencode(" ".join(spec.build)), *(read_start(x, 1 << 16) for x in scripts)]
        return any(map(_INSTALLS.search, texts))

    def snapshot(self, copies: Copies) -> Snapshot:
        """Copy the files."""
        for pattern in self._unmatched:
            log.warning(
                f'bot "{self._spec.name}": watch {quoted(pattern)} matches no file, so all its'
                " files count"
            )
        spec, listing, name = self._spec, self.listing, namer(str(self._spec.cwd))
        files = copies.take({name(x): found for x, found in listing.sources.items()}, spec.name)
        others = listing.others.items()
        files |= {name(x): file for x, file in others if not within(str(spec.cwd), x)}
        outputs = outputs_in(files, spec, copies) - set(map(name, self._included))
        files = {x: file for x, file in files.items() if x not in outputs}
        watched = None
        # A `watch` of what the build makes says nothing of what that is made from.
        if self._watched is not None and self._matched.isdisjoint(map(self._path, outputs)):
            # The target of a link is in the copy too.
            real = {*self._watched, *map(os.path.realpath, self._watched)}
            watched = sorted(x for x in files if lies_in(self._path(x), real))
        omitted = sorted(x for x in map(name, listing.omitted) if x not in files)
        lacks = [*sorted(outputs), *sorted(map(name, listing.trees)), *omitted]
        bot_file = spec.own_folder and bot_file_in(spec.own_folder)
        return Snapshot(
            keys_of(replace(spec, confined=self._guarded)),
            key_digests(spec),
            files,
            place_of(self._live.cwd, [*files, *spec.named_paths]),
            bot_file=name(str(bot_file)) if bot_file else "",
            watched=watched,
            omitted=omitted,
            notes=[
                "it runs in a copy of its files"
                + (f", without {listed(lacks)}" if lacks else "")
                + '. If it needs any others, list them in its "include"'
            ],
        )


def namer(cwd: str) -> Callable[[str], str]:
    """`os.path.relpath` from `cwd`, which is quick for the paths inside it."""
    prefix = f"{cwd}/"
    return lambda x: x[len(prefix) :] if x.startswith(prefix) else os.path.relpath(x, cwd)


def place_of(cwd: Path, names: Sequence[str]) -> str:
    """The end of `cwd`, with a folder for each ".." that these paths climb."""
    climbs = max((x.split("/").count("..") for x in names if x.startswith("..")), default=0)
    parts = ["_"] * (climbs + 1) + list(cwd.parts[1:])
    return "/".join(parts[-max(climbs + (climbs > 0), 1) :])


def outputs_in(files: Files, spec: BotSpec, copies: Copies) -> set[str]:
    """What an earlier build has left: its program, and each compiled file beside its source."""
    if not spec.build:
        return set()
    named = set(command_paths(spec.command)).intersection(files)
    sources = {_stem(name) for name in files if is_source(name)}
    beside = (x for x in files if os.path.splitext(x)[1] in ("", ".o", ".class", ".exe"))
    program = command_paths(spec.command)[:1] + list(set(command_paths(spec.build)) & named)
    found = {*(x for x in beside if _stem(x) in sources), *named.intersection(program)}
    stored = (name for name in found if files[name].is_stored and not name.endswith(".jar"))
    return {name for name in stored if is_compiled(name, copies.read(files[name].value, 4))}


def _stem(name: str) -> str:
    return re.split(r"[.$]", os.path.basename(name))[0]  # as in main.c.o and Bot$1.class


def _is_left_out_below(path: str, root: str) -> bool:
    return any(map(kinds.is_left_out, os.path.relpath(path, root).split("/")))


def _is_bulk(watched: set[str], path: str, source: str) -> bool:
    """Whether a folder is large, holds no code, and has nothing in it that counts."""
    if lies_in(path, watched) or any(within(x, path) for x in watched):
        return False
    count = size = 0
    files = (f"{folder}/{name}" for folder, _, names in os.walk(source) for name in names)
    for count, file in enumerate(islice(files, kinds.MAX_FILES), 1):
        if is_code(file):
            return False
        if count <= BULK_FILES and os.path.exists(file):
            size += os.path.getsize(file)
    return count > BULK_FILES or size > BULK_BYTES
