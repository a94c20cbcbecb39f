"""The store of frozen copies: each distinct file once, under its SHA-256.

files/DIGEST       read-only, and never linked to: no bot can write to one
snapshots/ID       a Snapshot. It is written after its files, so one that is there is whole
builds/CONTENTS-X  the files that a build left, by the `contents_digest` that it started from
notes/             what was last seen of each folder, so that an unchanged file isn't read
drafts/            where each of those is written, before it is renamed into place
"""

import errno
import fcntl
import hashlib
import json
import os
import shutil
import stat
import subprocess
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any, NamedTuple

from grabuge_arena.config.kinds import names_in
from grabuge_arena.store.snapshot import File, Files, Snapshot, digest_of
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

CHUNK = 1 << 20

Signature = list[int]  # of a file's status: it differs once the file has been written


class CopyError(GrabugeError):
    """The store or a working copy can't be written. No bot is to blame."""


class PrunedError(GrabugeError):
    """A snapshot's files are no longer there."""


class Source(NamedTuple):
    """A file to copy."""

    path: str  # with no link in it
    status: os.stat_result


def signature(status: os.stat_result) -> Signature:
    """No program can set a file's ctime, so an old date doesn't hide an edit."""
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]


def file_of(status: os.stat_result, digest: str) -> File:
    """An ordinary file, as a snapshot has it."""
    return File("program" if status.st_mode & stat.S_IXUSR else "file", digest)


def settled_signature(status: os.stat_result) -> Signature | None:
    """None for a file so new that a write in the same tick of the disk's clock might not show."""
    tick = 0.05 if status.st_ctime_ns % 10**9 else 2.0
    return signature(status) if status.st_ctime < time.time() - tick else None


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """A block in which an OSError is a failure to write in `path`."""
    try:
        yield
    except OSError as error:
        cause = printable(f"can't write a bot's copy in {path}: {error.strerror}")
        if error.errno in (errno.EEXIST, errno.ENAMETOOLONG, errno.EILSEQ):
            raise GrabugeError(cause) from None  # The names of this one bot's files are to blame.
        raise CopyError(f"{cause}. Nothing is lost, and `prune` frees space") from None


def remove(path: str | Path) -> None:
    """Delete a file, a link or a whole folder, however a bot has left it."""
    if not stat.S_ISDIR(os.lstat(path).st_mode):
        os.unlink(path)
        return
    try:
        shutil.rmtree(path)
    except (OSError, RecursionError):  # It holds a closed folder, or is very deep.
        for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
            subprocess.run([*command, os.path.abspath(path)], stderr=subprocess.DEVNULL)


class Copies:
    """One store. Any number of processes may add to it at once, each within `using`."""

    def __init__(self, path: Path, beneath: "Copies | None" = None) -> None:
        """What it lacks is read from the store `beneath`, which is never written."""
        self.path, self._beneath = Path(os.path.realpath(path)), beneath

    @contextmanager
    def using(self, how: int = fcntl.LOCK_SH) -> Iterator[None]:
        """Make the store if need be, and hold a `flock` on it. To prune, that must be exclusive."""
        with writing(self.path):
            for name in ("", "files", "snapshots", "builds", "notes", "drafts"):
                os.makedirs(self.path / name, 0o700, exist_ok=True)
            lock = os.open(self.path, os.O_RDONLY)
        try:
            with suppress(BlockingIOError):
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                for draft in (self.path / "drafts").iterdir():  # left by a kill
                    remove(draft)
            fcntl.flock(lock, how)
            yield
        finally:
            os.close(lock)

    def _find(self, kind: str, name: str) -> str:
        path = f"{self.path}/{kind}/{name}"
        beneath = self._beneath and not os.path.exists(path) and self._beneath._find(kind, name)
        return beneath or path

    def file_path(self, digest: str) -> str:
        """Where a stored file is, or would be."""
        return self._find("files", digest)

    def has(self, digest: str) -> bool:
        """Whether it holds a file."""
        return os.path.exists(self.file_path(digest))

    def read(self, digest: str, most: int = -1) -> bytes:
        """A stored file, or its first bytes."""
        with open(self.file_path(digest), "rb") as file:
            return file.read(most)

    def add(self, stream: IO[bytes]) -> str:
        """Store what a stream gives, and give its digest: that of the very bytes that are kept."""
        data = stream.read(CHUNK)
        digest = hashlib.sha256(data)
        if len(data) < CHUNK and self.has(digest.hexdigest()):
            return digest.hexdigest()
        with self._draft() as (file, path):
            while data:
                with writing(self.path):
                    file.write(data)
                digest.update(data := stream.read(CHUNK))
            self._publish(file, path, "files", digest.hexdigest())
        return digest.hexdigest()

    @contextmanager
    def _draft(self) -> Iterator[tuple[IO[bytes], str]]:
        with writing(self.path):
            descriptor, path = tempfile.mkstemp(dir=f"{self.path}/drafts")
        file = open(descriptor, "wb")  # noqa: SIM115
        try:
            yield file, path
        except BaseException:
            with suppress(OSError), file:
                os.unlink(path)
            raise

    def _publish(self, file: IO[bytes], draft: str, kind: str, name: str) -> None:
        with writing(self.path):
            os.fchmod(file.fileno(), 0o444)
            file.close()
            os.replace(draft, f"{self.path}/{kind}/{name}")

    def _write(self, kind: str, name: str, data: bytes) -> None:
        with self._draft() as (file, path), writing(self.path):
            file.write(data)
            self._publish(file, path, kind, name)

    def take(self, sources: Mapping[str, Source], owner: str, *, keep: bool = True) -> Files:
        """Store files, or without `keep` only hash them. One that can't be read is left out.

        A file is read only if it has changed since the last call for the same `owner`, whose
        `note` has each path's signature and digest.
        """
        seen, noted, files = self.note(owner), {}, {}
        for name, (path, status) in sources.items():
            *known, digest = seen.get(path, [""])
            if known == signature(status) and (not keep or self.has(digest)):
                noted[path] = seen[path]
            else:
                settled = settled_signature(status)
                if not (digest := self._take_file(path, keep)):
                    continue
                noted |= {path: [*settled, digest]} if settled else {}
            files[name] = file_of(status, digest)
        if noted != seen:
            self.set_note(owner, noted)
        return files

    def _take_file(self, path: str, keep: bool) -> str | None:
        """By now it may have gone, or have become a link or a pipe."""
        flags = os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK
        with suppress(FileNotFoundError, PermissionError), open(os.open(path, flags), "rb") as file:
            if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
                return self.add(file) if keep else hashlib.file_digest(file, "sha256").hexdigest()
        return None

    def write_out(self, digest: str, target: IO[bytes]) -> None:
        """Copy a stored file. A damaged one is removed, so that it will be stored anew."""
        found = hashlib.sha256()
        with suppress(FileNotFoundError), open(self.file_path(digest), "rb") as file:
            while data := file.read(CHUNK):
                found.update(data)
                target.write(data)
        if found.hexdigest() != digest:
            self._remove("files", [digest])
            raise CopyError(f"the stored file {self.file_path(digest)} was damaged: run again")

    def note(self, key: str) -> dict[str, Any]:
        """What `set_note` last kept, or nothing."""
        return self._mapping("notes", digest_of(key))

    def set_note(self, key: str, note: Mapping[str, Any]) -> None:
        """Keep something that only saves time."""
        self._write("notes", digest_of(key), json.dumps(note).encode())

    def _mapping(self, kind: str, name: str) -> dict[str, Any]:
        with suppress(OSError, ValueError, TypeError), open(self._find(kind, name), "rb") as file:
            return dict(json.load(file))
        return {}

    def built(self, name: str) -> Files | None:
        """What a build left, if that is still all here."""
        files = {x: File(*file) for x, file in self._mapping("builds", name).items()}
        return files if files and not self.lacking(files) else None

    def set_built(self, name: str, files: Files) -> None:
        """Keep what a build left. Its `name` starts with its snapshot's `contents_digest`."""
        self._write("builds", name, json.dumps(files).encode())

    def lacking(self, files: Files) -> set[str]:
        """The digests of those that it doesn't hold."""
        return {x.value for x in files.values() if x.is_stored and not self.has(x.value)}

    def save(self, snapshot: Snapshot) -> str:
        """Keep a snapshot whose files it holds, and give its id. It is dated by its last use."""
        try:
            os.utime(self.path / "snapshots" / snapshot.id)
        except OSError:
            self._write("snapshots", snapshot.id, snapshot.text)
        return snapshot.id

    def find(self, name: str | None) -> Snapshot | None:
        """The snapshot with this id, if that is here. Its files may not be."""
        with suppress(OSError), open(self._find("snapshots", str(name)), "rb") as file:
            if hashlib.sha256(text := file.read()).hexdigest() == name:
                return Snapshot.from_json(text)
        return None

    def load(self, name: str | None) -> Snapshot:
        """The same, with all its files. Raises PrunedError."""
        if not (snapshot := self.find(name)) or self.lacking(snapshot.files):
            raise PrunedError(f"its files are no longer in {printable(str(self.path))}")
        return snapshot

    def prune(self, kept: Collection[str | None]) -> int:
        """Delete all but what the snapshots `kept` need, and give the bytes that this frees."""
        snapshots = list(filter(None, map(self.find, kept)))
        contents = {snapshot.contents_digest for snapshot in snapshots}
        builds = {x for x in names_in(f"{self.path}/builds") if x.partition("-")[0] in contents}
        lists = [*(x.files for x in snapshots), *(self.built(name) or {} for name in builds)]
        files = {file.value for each in lists for file in each.values()}
        # In this order, a kill leaves no snapshot without its files.
        wanted = {"snapshots": kept, "builds": builds, "files": files}
        return sum(
            self._remove(kind, set(names_in(f"{self.path}/{kind}")).difference(names))
            for kind, names in wanted.items()
        )

    def _remove(self, kind: str, names: Collection[str]) -> int:
        freed = 0
        for path in (self.path / kind / name for name in names):
            with writing(self.path), suppress(FileNotFoundError):
                freed += path.stat().st_size
                path.unlink()
        return freed
