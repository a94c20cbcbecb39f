"""Reading a git repository with `rev-parse`, `ls-tree` and `cat-file`.

Unlike `checkout` and `archive`, these write nothing and run no hook or filter of the repository's.
"""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import IO, NamedTuple

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

MAX_LISTING = 32 << 20  # bytes

_GIT = ("git", "--literal-pathspecs", "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null")
# A partial clone would fetch what it lacks, with a command that the repository may choose.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Git sets these for a hook, and they would point at that hook's repository.
_LOCATION = re.compile(r"GIT_(DIR|COMMON_DIR|WORK_TREE|INDEX_FILE|OBJECT_DIRECTORY)")
_CHUNK = 1 << 20


class TreeEntry(NamedTuple):
    """A file, a symbolic link or a submodule in a commit."""

    repository: Path
    path: str  # from the repository's root
    mode: int
    id: str
    size: int


def locate(folder: Path) -> tuple[Path, str]:
    """The root of a folder's repository, and the way from it to the folder, which may have gone."""
    present = next(path for path in (folder, *folder.parents) if path.is_dir())
    prefix = os.fsdecode(_output(present, "rev-parse", "--show-prefix")).removesuffix("\n")
    root = (present, *present.parents)[prefix.count("/")]
    return root, "/".join(Path(prefix, folder.relative_to(present)).parts)


def find_commit(repository: Path, revision: str) -> str | None:
    """The id of the commit that a revision names, if it names one."""
    if not revision or revision.startswith(("-", "^")) or not revision.isprintable():
        return None
    try:
        found = _output(repository, "rev-parse", "--verify", revision).decode().strip()
        return _output(repository, "rev-parse", "--verify", f"{found}^{{commit}}").decode().strip()
    except GrabugeError:
        return None


def list_tree(repository: Path, commit: str, path: str) -> Iterator[TreeEntry]:
    """All that a commit has at or below `path`, which is "" for the root."""
    paths = ("--", path) if path else ()
    listing = _output(repository, "ls-tree", "-rlz", "--full-tree", commit, *paths)
    for line in listing.split(b"\0")[:-1]:
        details, _, name = os.fsdecode(line).partition("\t")
        mode, kind, object_id, size = details.split()
        if kind == "blob" and not size.isdigit():
            raise GrabugeError(f"the repository lacks the content of {printable(name)}")
        yield TreeEntry(repository, name, int(mode, 8), object_id, int(size.replace("-", "0")))


def read_link(entry: TreeEntry) -> str:
    """Where a symbolic link leads."""
    return os.fsdecode(_output(entry.repository, "cat-file", "blob", entry.id))


def write_blobs(repository: Path, files: Iterable[tuple[TreeEntry, Path]]) -> None:
    """Write each entry's content to a new file. Raises OSError if its path is taken."""
    with _start(repository, "cat-file", "--batch", errors=subprocess.DEVNULL) as git:
        assert git.stdin and git.stdout
        for entry, path in files:
            git.stdin.write(f"{entry.id}\n".encode())
            git.stdin.flush()
            git.stdout.readline()  # Its id, kind and size.
            mode = 0o777 if entry.mode & 0o100 else 0o666
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
                _copy(git.stdout, file, entry.size)
            if git.stdout.read(1) != b"\n":
                raise GrabugeError(f"git can't read {printable(entry.path)}: try `git fsck`")


def _copy(source: IO[bytes], target: IO[bytes], size: int) -> None:
    while data := source.read(min(size, _CHUNK)):
        size -= target.write(data)


def _start(folder: Path, *arguments: str, errors: int) -> "subprocess.Popen[bytes]":
    env = {name: value for name, value in os.environ.items() if not _LOCATION.fullmatch(name)}
    try:
        return subprocess.Popen(
            [*_GIT, "-C", folder, *arguments],
            env=env | _NO_FETCH,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=errors,
        )
    except FileNotFoundError:
        raise GrabugeError("a revision needs the program git, which is not on PATH") from None


def _output(folder: Path, *arguments: str) -> bytes:
    with tempfile.TemporaryFile() as errors:
        with _start(folder, *arguments, errors=errors.fileno()) as git:
            assert git.stdout
            output = git.stdout.read(MAX_LISTING + 1)
        if len(output) > MAX_LISTING:
            raise GrabugeError(f"its list of files is over the limit of {MAX_LISTING >> 20} MiB")
        if git.returncode:
            errors.seek(0)
            said = " ".join(errors.read(500).decode(errors="replace").split())
            raise GrabugeError(f"git, in {printable(f'{folder}, says: {said}')}")
    return output
