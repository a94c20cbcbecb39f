"""Asking git about a repository, and checking a commit out beside it.

The checkout is made from a scratch repository that borrows the objects, and has none of the
settings. So no filter or hook runs, nothing is fetched, and the user's index is never written.
"""

import os
import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from grabuge_arena.config import kinds
from grabuge_arena.config.kinds import read_start, within
from grabuge_arena.entrants.listing import too_large
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

_GIT = ("git", "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null")
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_OPTIONAL_LOCKS": "0"}
_NO_SETTINGS = {"GIT_CONFIG_NOSYSTEM": "1", "HOME": os.devnull, "XDG_CONFIG_HOME": os.devnull}
# Git sets these for a hook, and they would point at that hook's repository.
_LOCATION = re.compile(r"GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY)")
_LFS_POINTER = re.compile(rb"version https://git-lfs\..*\boid sha256:([0-9a-f]{64})", re.DOTALL)
_MAX_LFS_POINTER = 1024  # bytes
_LINK, _SUBMODULE = "120000", "160000"


def _git(folder: str, *words: str, text: str = "", env: Mapping[str, str] = {}) -> str:
    own = {x: value for x, value in os.environ.items() if not _LOCATION.fullmatch(x)}
    if env:
        own = {x: value for x, value in own.items() if not x.startswith("GIT_")}
    try:
        done = subprocess.run(
            [*_GIT, "-C", folder, *words],
            input=os.fsencode(text),
            env={**own, **_NO_FETCH, **env},
            capture_output=True,
        )
    except FileNotFoundError:
        raise GrabugeError("a revision needs the program git, which is not on PATH") from None
    if done.returncode:
        said = " ".join(done.stderr[:500].decode(errors="replace").split())
        raise GrabugeError(f"git, in {printable(f'{folder}, says: {said}')}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def _answer(folder: str, *words: str) -> str:
    """What git prints, or nothing if it fails."""
    try:
        return _git(folder, *words)
    except GrabugeError:
        return ""


def find_commit(folder: str, revision: str) -> tuple[str, str]:
    """The root of the folder's repository, and the commit so named. The folder may have gone."""
    while not os.path.isdir(folder):
        folder = os.path.dirname(folder)
    root = os.path.normpath(f"{folder}/{_git(folder, 'rev-parse', '--show-cdup')}")
    found = ""
    if revision and revision[0] not in "-^" and revision.isprintable():
        refs = [f"refs/{kind}/{re.split('[~^@]', revision)[0]}" for kind in ("tags", "heads")]
        if _answer(root, "show-ref", "--verify", *refs):
            raise GrabugeError(f"it is both a tag and a branch: write {refs[0]} or {refs[1]}")
        found = _answer(root, "rev-parse", "--verify", revision)
    if not (commit := found and _answer(root, "rev-parse", "--verify", f"{found}^{{commit}}")):
        raise GrabugeError(f"no commit, branch or tag of {printable(root)} is called that")
    return root, commit


def ignored_paths(root: str) -> list[str]:
    """The files and whole folders of a work tree that git ignores."""
    found = _git(
        root, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
    )
    return [os.path.normpath(f"{root}/{name}") for name in found.split("\0")[:-1]]


class _Entry(NamedTuple):
    mode: str
    id: str
    size: int


class Checkout:
    """Parts of a commit, written below `mirror` at the paths that they have in `root`."""

    def __init__(self, root: str, commit: str, mirror: str) -> None:
        self.root, self._mirror = root, mirror
        self._scratch = scratch = tempfile.mkdtemp(dir=os.path.dirname(mirror))
        self._common = os.path.join(root, _git(root, "rev-parse", "--git-common-dir"))
        hashing = [] if len(commit) == 40 else ["--object-format=sha256"]
        _git(scratch, "init", "--bare", "--template=", *hashing, env=_NO_SETTINGS)
        with open(f"{scratch}/objects/info/alternates", "wb") as file:
            file.write(os.fsencode(f"{self._common}/objects\n"))
        if os.path.isfile(f"{self._common}/info/attributes"):
            os.mkdir(f"{scratch}/info")
            shutil.copy(f"{self._common}/info/attributes", f"{scratch}/info")
        line_ends = _answer(root, "config", "--get-regexp", r"^core\.(autocrlf|eol)$").splitlines()
        self._settings = [word for x in line_ends for word in ("-c", x.replace(" ", "=", 1))]
        os.makedirs(mirror + root, exist_ok=True)
        self._run("read-tree", commit)
        self.entries: dict[str, _Entry] = {}  # by their paths in the work tree
        for line in self._run("ls-tree", "-rlz", commit).split("\0")[:-1]:
            details, _, name = line.partition("\t")
            mode, _, object_id, size = details.split()
            self.entries[f"{root}/{name}"] = _Entry(
                mode, object_id, int(size) if size.isdigit() else 0
            )
        self._written: set[str] = set()

    def _run(self, *words: str, text: str = "") -> str:
        places = {"GIT_DIR": self._scratch, "GIT_WORK_TREE": self._mirror + self.root}
        try:
            env = _NO_SETTINGS | places
            return _git(self._mirror + self.root, *self._settings, *words, text=text, env=env)
        except GrabugeError as error:
            raise GrabugeError(str(error).replace(self._mirror, "")) from None

    def add(self, wanted: Iterable[str]) -> dict[str, str]:
        """Write what lies in these paths or on the way to them. Gives the new links' targets."""
        wanted = list(wanted)
        paths = [
            path
            for path in self.entries
            if path not in self._written and any(within(path, x) or within(x, path) for x in wanted)
        ]
        self._written.update(paths)
        size = sum(self.entries[path].size for path in self._written)
        if len(self._written) > kinds.MAX_FILES or size > kinds.MAX_BYTES:
            raise too_large(wanted[0], kinds.MAX_BYTES, 'give the bot a "cwd" of its own')
        names = "".join(f"{path[len(self.root) + 1 :]}\0" for path in paths)
        self._run("checkout-index", "--force", "-z", "--stdin", text=names)
        links: dict[str, str] = {}
        for path in paths:
            if (entry := self.entries[path]).mode == _SUBMODULE:
                links |= self._add_submodule(path, entry.id)
            elif entry.mode == _LINK:
                links[path] = os.readlink(self._mirror + path)
            elif entry.size < _MAX_LFS_POINTER:
                self._fill_from_lfs(path)
        return links

    def _add_submodule(self, path: str, commit: str) -> dict[str, str]:
        """One that isn't cloned is an empty folder, in the work tree as in a checkout."""
        if not os.path.exists(f"{path}/.git"):
            return {}
        if not _answer(path, "rev-parse", "--verify", f"{commit}^{{commit}}"):
            raise GrabugeError(
                f"the submodule {printable(path)} lacks {commit[:10]}: fetch it there"
            )
        return Checkout(path, commit, self._mirror).add([path])

    def _fill_from_lfs(self, path: str) -> None:
        """A pointer stays one only where the work tree has a pointer too."""
        copy = self._mirror + path
        if pointer := _LFS_POINTER.match(read_start(copy, _MAX_LFS_POINTER)):
            digest = pointer[1].decode()
            content = f"{self._common}/lfs/objects/{digest[:2]}/{digest[2:4]}/{digest}"
            if os.path.isfile(content):
                shutil.copyfile(content, copy)
            elif not _LFS_POINTER.match(read_start(path, _MAX_LFS_POINTER)):
                raise GrabugeError(
                    f"Git LFS lacks that commit's {quoted(os.path.relpath(path, self.root), 200)}:"
                    " get it with `git lfs fetch`"
                )
