"""The files that a folder has in a commit, and writing them out as a copy of that folder."""

import os
import posixpath
import stat
from collections.abc import Collection
from pathlib import Path

from grabuge_arena.entrants.revisions import git
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

MAX_FILES, MAX_BYTES = 100_000, 16 << 30

_SUBMODULE = 0o160000
_MAX_DEPTH = 4  # of links and submodules that lead to others
_MAX_LINKS = 1000


class Tree:
    """A folder at a commit. Raises GrabugeError if it can't be listed, or copied safely.

    A submodule, and whatever a link leads to elsewhere in the repository, become plain files.
    """

    def __init__(self, repository: Path, commit: str, path: str, omitted: Collection[str]) -> None:
        """The folder is at `path`. `omitted` are paths within it."""
        self.files: dict[str, git.TreeEntry] = {}  # by their paths in the folder, as are the next
        self.links: dict[str, str] = {}  # those that stay inside it, with their targets
        self.left_out: dict[str, str] = {}  # with the reason
        self._omitted = tuple(f"{name}/" for name in omitted)
        self._links_read = 0
        self._add(repository, commit, path, "", 0)
        if sum(entry.size for entry in self.files.values()) > MAX_BYTES:
            raise GrabugeError(f"its files are over the limit of {MAX_BYTES >> 30} GiB")

    def _add(self, repository: Path, commit: str, path: str, place: str, depth: int) -> bool:
        """Put what the commit has at `path` at `place` in the copy. False if it has nothing."""
        if depth > _MAX_DEPTH:
            raise GrabugeError(f"the links or submodules at {quoted(place)} nest too deeply")
        entries = list(git.list_tree(repository, commit, path))
        for entry in entries:
            below = entry.path.removeprefix(f"{path}/") if path else entry.path
            name = place if entry.path == path else f"{place}/{below}" if place else below
            if not name:
                raise GrabugeError(f"{quoted(path)} is no folder there")
            if any(part.lower() in ("", ".", "..", ".git") for part in name.split("/")):
                raise GrabugeError(f"it holds the unsafe path {quoted(name)}")
            if f"{name}/".startswith(self._omitted):
                continue
            if entry.mode == _SUBMODULE:
                self._add_submodule(entry, name, depth)
            elif stat.S_ISLNK(entry.mode):
                self._add_link(entry, commit, path, name, depth)
            else:
                self.files[name] = entry
            if len(self.files) > MAX_FILES or self._links_read > _MAX_LINKS:
                raise GrabugeError(
                    f"it is over the limit of {MAX_FILES:,} files or {_MAX_LINKS:,} links"
                )
        return bool(entries)

    def _add_submodule(self, entry: git.TreeEntry, name: str, depth: int) -> None:
        inner = entry.repository / entry.path
        if os.path.exists(inner / ".git") and git.find_commit(inner, entry.id):
            self._add(inner, entry.id, "", name, depth + 1)
        else:
            self.left_out[name] = "that submodule's commit is not here (see `git submodule update`)"

    def _add_link(
        self, entry: git.TreeEntry, commit: str, root: str, name: str, depth: int
    ) -> None:
        self._links_read += 1
        target = git.read_link(entry)
        path = posixpath.normpath(posixpath.join(posixpath.dirname(entry.path), target))
        inside = posixpath.relpath(f"/{path}", f"/{root}").split("/")[0] != ".."
        if path.split("/")[0] in ("", "..") or not target.isprintable():
            self.left_out[name] = f"it links to {quoted(target)}, outside the repository"
        elif inside:  # Spelt anew, so that no ".." in it can follow another link.
            self.links[name] = posixpath.relpath(f"/{path}", posixpath.dirname(f"/{entry.path}"))
        elif path == "." or root.startswith(f"{path}/"):
            self.left_out[name] = f"it links to {quoted(target)}, a folder around the bot's"
        elif not self._add(entry.repository, commit, path, name, depth + 1):
            self.left_out[name] = f"it links to {quoted(target)}, which is not in that commit"

    def write(self, folder: Path) -> None:
        """Make the copy, in a new folder. Links come last, so nothing is written through one."""
        folder.mkdir(parents=True)
        try:
            for parent in {(folder / name).parent for name in (*self.files, *self.links)}:
                parent.mkdir(parents=True, exist_ok=True)
            for repository in {entry.repository for entry in self.files.values()}:
                own = ((e, folder / x) for x, e in self.files.items() if e.repository == repository)
                git.write_blobs(repository, own)
            for name, target in self.links.items():
                (folder / name).symlink_to(target)
        except FileExistsError as error:
            name = printable(os.path.relpath(error.filename2 or error.filename, folder))
            raise GrabugeError(f"two of its files would both be at {name}") from None
