"""A bot at a git revision: a checkout in a temporary folder, frozen as an author's folder is."""

import logging
import os
import re
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from grabuge_arena.config import kinds
from grabuge_arena.config.bot import bot_file_in, with_folder_keys
from grabuge_arena.config.kinds import is_code, is_source, names_in, read_start, within
from grabuge_arena.config.spec import BOT_FILE, BotSpec
from grabuge_arena.entrants import git
from grabuge_arena.entrants.folder import AuthorsFolder
from grabuge_arena.entrants.layout import Layout
from grabuge_arena.entrants.listing import is_build_tree
from grabuge_arena.entrants.pinned import absolute_paths, is_installed, reached_from
from grabuge_arena.store.copies import Copies, writing
from grabuge_arena.store.snapshot import Snapshot
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import listed, quoted

log = logging.getLogger(__name__)

_MOST_READ = 1 << 20  # bytes of a source, in which absolute paths are sought


def freeze_revision(spec: BotSpec, layout: Layout, sandbox: bool, copies: Copies) -> Snapshot:
    """Raises GrabugeError."""
    revision = spec.revision
    assert revision
    root, commit = git.find_commit(folder := str(revision.folder), revision.name)
    with writing(copies.path), tempfile.TemporaryDirectory(dir=copies.path / "drafts") as scratch:
        tree = _Tree(root, commit, f"{scratch}/tree", spec)
        if not any(within(x, folder) or within(folder, x) for x in tree.checkout.entries):
            where = quoted(os.path.relpath(folder, root))
            raise GrabugeError(f"commit {commit[:10]} has no file in {where}")
        tree.add([folder])
        if not spec.command:
            if not bot_file_in(Path(tree.mirror + folder)):
                raise GrabugeError(f"commit {commit[:10]} has no {BOT_FILE} in that folder")
            spec = with_folder_keys(spec, Path(tree.mirror + folder), ".")
            cwd = Path(str(spec.cwd).removeprefix(tree.mirror))
            tree.spec = spec = replace(spec, cwd=cwd, own_folder=Path(folder))
        patterns = (Path(x).parts for x in spec.watch or ())
        watched = ("/".join(takewhile(re.compile(r"[^*?[]*").fullmatch, x)) for x in patterns)
        names = [*spec.named_paths, *spec.included, *filter(None, watched)]
        tree.add(spec.from_cwd(names))
        found = AuthorsFolder(spec, layout, sandbox, tree.mirror)
        sources = (x for x in found.listing.sources if is_source(x))
        for path in (*absolute_paths(spec, [root]), *spec.include, *_paths_in(sources, root)):
            tree.refuse_if_todays(path)
        snapshot = found.snapshot(copies)
        present = {*found.listing.sources, *found.listing.others}
    if taken := [os.path.relpath(x, spec.cwd) for x in tree.ignored if tree.mirror + x in present]:
        log.info(
            f'Bot "{spec.name}" has {listed(taken)} from the work tree, since git ignores that'
        )
    note = f"it has the files of {replace(revision, commit=commit)}, and no later code"
    return replace(snapshot, commit=commit, notes=[note, *snapshot.notes])


class _Tree:
    """A mirror of the file system, in which the repository is as it was at the commit."""

    def __init__(self, root: str, commit: str, mirror: str, spec: BotSpec) -> None:
        self.mirror, self.spec, self._root = mirror, spec, root
        self.checkout = git.Checkout(root, commit, mirror)
        self.ignored: list[str] = []  # the data that is taken from the work tree
        self._ignored = git.ignored_paths(root)

    def add(self, paths: list[str]) -> None:
        """Fill in these paths, and those that their links lead to."""
        targets = []
        for link, target in self.checkout.add(paths).items():
            self.refuse_if_todays(target)
            path = os.path.normpath(f"{os.path.dirname(link)}/{target}")
            if target[0] != "/" and not within(str(self.spec.cwd), path):
                targets.append(path)
        for path in paths:
            if not (within(path, self._root) or within(self._root, path)):
                self._link(path)
            for other in self._ignored:
                if within(other, path) or within(path, other):
                    self._add_ignored(max(other, path, key=len), other)
        if targets:
            self.add(targets)

    def _add_ignored(self, path: str, top: str) -> None:
        """Data and environments, and never code: the old side would play today's."""
        name, inside = os.path.basename(path), names_in(path)
        if kinds.is_left_out(name) or any(mark in inside for mark in kinds.ARENA_MARKS):
            return
        if kinds.is_environment(name, inside):
            self._link(path)
        elif path != top and kinds.is_environment(os.path.basename(top), names_in(top)):
            self._link(top)
        elif is_build_tree(inside) or (os.path.isfile(path) and is_code(path)):
            return
        elif not any(map(is_code, reached_from(path))):
            self.ignored += [path] * self._link(path)
        elif not os.path.islink(path):
            for each in inside:
                self._add_ignored(f"{path}/{each}", f"{path}/{each}")

    def _link(self, path: str) -> bool:
        """Let the mirror have what is at `path` today, unless the commit has something there."""
        copy, folder = self.mirror + path, os.path.dirname(self.mirror + path)
        if os.path.lexists(copy) or not os.path.exists(path) or os.path.realpath(folder) != folder:
            return False
        os.makedirs(folder, exist_ok=True)
        os.symlink(path, copy)
        return True

    def refuse_if_todays(self, path: str) -> None:
        """An absolute path to the work tree's code, or to a file that the commit has too."""
        real = os.path.realpath(path) if os.path.isabs(path) else ""
        if not within(real, self._root) or is_installed(path):
            return
        made = self.spec.build and not os.path.exists(real)
        code = is_code(real) or any(map(is_code, reached_from(real)))
        if made or code or any(within(x, real) for x in self.checkout.entries):
            raise GrabugeError(
                f"{quoted(path, 200)} is in the work tree, so this side would play what is there"
                ' today. Reach it by a path from the bot\'s folder, list that in "include", and'
                " use no editable install of it"
            )


def _paths_in(sources: Iterable[str], root: str) -> Iterator[str]:
    """The paths into the repository that these files have in quotes."""
    pattern = re.compile(rb"""["'](%s(?:/[^"'\0\n]*)?)["']""" % re.escape(os.fsencode(root)))
    for source in sources:
        yield from map(os.fsdecode, pattern.findall(read_start(source, _MOST_READ)))
