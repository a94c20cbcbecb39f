"""Walking a folder for what a copy of it holds. Nothing is read or copied here."""

import os
import stat
from collections.abc import Callable, Container, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from grabuge_arena.config import kinds
from grabuge_arena.config.kinds import is_environment, is_interpreter, is_left_out, within
from grabuge_arena.store.copies import Source
from grabuge_arena.store.snapshot import File, Files
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

_MAX_DEPTH = 60  # of folders


@dataclass
class Listing:
    """The files, links and folders of one copy, by their absolute paths as the bot sees them.

    Its fields say how the folders are walked. Their paths have no link in them.
    """

    root: str  # a link to a place in here stays a link
    advice: str  # what to do about a copy that would be too large
    most_bytes: int = kinds.MAX_BYTES
    hidden: Container[str] = ()  # never copied
    allowed: Sequence[str] | None = None  # for a stranger's bot: the only folders that are read
    environments: str = "link"  # or "copy", or "omit" where the build makes them
    build_trees: bool = False  # whether they are copied
    mirror: str = ""  # a folder that stands for "/". It will be gone, so nothing in it is linked
    is_bulk: Callable[[str, str], bool] | None = None  # by a folder's path and its source

    def __post_init__(self) -> None:
        self.sources: dict[str, Source] = {}
        self.others: Files = {}  # the folders and links
        self.omitted: set[str] = set()
        self.trees: set[str] = set()  # the build trees that are left out
        self._bytes = 0
        self._skipped: Callable[[str], bool] = lambda path: False

    def add(self, path: str, skipped: Callable[[str], bool] = lambda path: False) -> None:
        """Add what is at `path`, whatever its name, without what is `skipped` below it.

        Raises GrabugeError past a limit, or for a link that a stranger's bot may not have.
        """
        self._skipped, root = skipped, self.root
        above = os.path.commonpath([root, path])
        for part in path[len(above) :].strip("/").split("/")[:-1]:
            above = os.path.join(above, part)
            if os.path.islink(above) and within(os.path.realpath(above), root):
                self.others[above] = _link(above, os.path.realpath(above))
                return self.add(os.path.realpath(path), skipped)
            if is_environment(part, kinds.names_in(above)) and above not in self.others:
                return self.add(above)
            if self.others.get(above, File("folder")).kind != "folder":
                return None
        folder, name = os.path.split(path)
        source = os.path.join(os.path.realpath(folder), name)
        if self._may_read(source):
            self._visit(path, source, (), named=True)

    def _may_read(self, source: str) -> bool:
        hidden = kinds.lies_in(source.removeprefix(self.mirror), self.hidden)
        return not hidden and (self.allowed is None or any(within(source, x) for x in self.allowed))

    def _visit(self, path: str, source: str, around: tuple[str, ...], *, named: bool) -> None:
        """`source` is where it really is, and `around` the folders that were walked to reach it."""
        try:
            status = os.lstat(source)
        except OSError:
            return
        if stat.S_ISLNK(status.st_mode):
            self._visit_link(path, source, around, named)
        elif stat.S_ISDIR(status.st_mode):
            self._visit_folder(path, source, around, named)
        elif stat.S_ISREG(status.st_mode) and path not in self.sources:
            self.sources[path] = Source(source, status)
            self._bytes += status.st_size
        if len(self.sources) + len(self.others) > kinds.MAX_FILES or self._bytes > self.most_bytes:
            raise too_large(around[0] if around else source, self.most_bytes, self.advice)

    def _visit_link(self, path: str, source: str, around: tuple[str, ...], named: bool) -> None:
        target = os.path.realpath(source)
        if path == source and within(target, self.root):
            if path not in self.others:
                self.others[path] = _link(path, target)
                if not (target in self.others or os.path.islink(target)):  # A loop ends in a link.
                    self.add(target, self._skipped)
        elif is_interpreter(path) and is_interpreter(target) and not os.path.isdir(target):
            self.others[path] = File("linked", target)
        elif self._may_read(target):
            if not (os.path.islink(target) or any(within(x, target) for x in (self.root, *around))):
                self._visit(path, target, around, named=named)
        elif self.allowed is not None:
            link = quoted(os.path.relpath(path, self.root))
            raise GrabugeError(f"the symbolic link {link} leads outside its folder: {self.advice}")

    def _visit_folder(self, path: str, source: str, around: tuple[str, ...], named: bool) -> None:
        names = []
        with suppress(OSError), os.scandir(source) as entries:  # No bot could list it either.
            names = [entry.name for entry in islice(entries, kinds.MAX_FILES + 1)]
        if len(around) > _MAX_DEPTH:
            raise GrabugeError(f"{printable(around[0])} is over {_MAX_DEPTH} folders deep")
        if path != self.root:
            if any(mark in names for mark in kinds.ARENA_MARKS):
                return
            if is_environment(os.path.basename(path), names):
                if self.environments == "omit":
                    return
                linked = self.environments == "link"
            elif not (named or self.build_trees) and is_build_tree(names):
                self.trees.add(path)
                return
            else:
                linked = bool(not named and self.is_bulk and self.is_bulk(path, source))
            if linked and not (self.mirror and within(source, self.mirror)):
                self.others[path] = File("linked", source)
                return
        self.others[path] = File("folder")
        for name in names:
            inner, inner_source = f"{path.rstrip('/')}/{name}", f"{source.rstrip('/')}/{name}"
            if is_left_out(name) or inner_source.removeprefix(self.mirror) in self.hidden:
                continue
            if self._skipped(inner):
                self.omitted.add(inner)
            else:
                self._visit(inner, inner_source, (*around, source), named=False)


def is_build_tree(names: Container[str]) -> bool:
    """Whether a folder with these names in it is one that a build tool fills."""
    return any(mark in names for mark in kinds.BUILD_TREE_MARKS)


def too_large(what: str, most_bytes: int, advice: str) -> GrabugeError:
    """The error for a folder or an archive that is past a limit."""
    limits = f"{kinds.MAX_FILES:,} files or {most_bytes >> 30} GiB"
    return GrabugeError(f"{printable(what)} is over the limit of {limits}: {advice}")


def _link(path: str, target: str) -> File:
    """Spelt anew, so that no ".." in it can follow another link out of the copy."""
    return File("link", os.path.relpath(target, os.path.dirname(path)))
