"""Reading a zip or tar archive into the store of copies. No name in it ever becomes a path here."""

import lzma
import posixpath
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import IO, NamedTuple

from grabuge_arena.config import kinds
from grabuge_arena.entrants.listing import too_large
from grabuge_arena.store.copies import Copies
from grabuge_arena.store.snapshot import File, Files
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

UNPACKED = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")

_LONGEST_NAME, _LONGEST_PATH = 255, 1024  # bytes
_LONGEST_END = 16 << 20  # bytes after a tar archive's last file
# What the two modules raise for a file that is damaged, cut short, encrypted or of a rare kind.
_UNREADABLE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, EOFError, OSError),
    *(RuntimeError, NotImplementedError, ValueError, KeyError, OverflowError, MemoryError),
)


class _Member(NamedTuple):
    name: str
    mode: int  # with the bits of its kind
    size: int
    open: Callable[[], IO[bytes] | None]
    target: str = ""  # of a link


def names_inside(path: str) -> list[str]:
    """The paths in an archive, or none if it can't be unpacked."""
    try:
        with _members(path) as members:
            return [name for name, _ in members]
    except GrabugeError:
        return []


def unpack(path: str, copies: Copies) -> Files:
    """Store an archive's files. Raises GrabugeError."""
    files = Files()
    with _members(path) as members:
        for name, member in members:
            if stat.S_ISDIR(member.mode):
                files[name] = File("folder")
            elif stat.S_ISLNK(member.mode):
                files[name] = _link(name, member.target)
            elif stream := member.open():
                with stream:
                    files[name] = File(
                        "program" if member.mode & 0o100 else "file", copies.add(stream)
                    )
    for name in files:
        while name := name.rpartition("/")[0]:
            if files.get(name, File("folder")).kind != "folder":
                raise GrabugeError(f"{quoted(name)} is both a file and a folder in its archive")
    return files


def _link(name: str, target: str) -> File:
    folder = posixpath.dirname(name)
    path = posixpath.normpath(posixpath.join(folder, target))
    if path.startswith("/") and kinds.is_interpreter(name) and kinds.is_interpreter(path):
        return File("linked", path)
    if path.split("/")[0] in ("", "..") or "\0" in path:
        raise GrabugeError(f"the symbolic link {quoted(name)} leads outside its archive")
    return File("link", posixpath.relpath(f"/{path}", f"/{folder}"))


@contextmanager
def _members(path: str) -> Iterator[Iterator[tuple[str, _Member]]]:
    label = quoted(posixpath.basename(path))
    try:
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                listed = list(_checked(map(partial(_zipped, archive), archive.infolist()), label))
                yield iter(listed)  # All its sizes are known, so a refusal comes before any work.
        else:
            with tarfile.open(path) as tar:
                yield _checked(map(partial(_tarred, tar), tar), label)
                # Compressed data has its checksum at the end, which `tarfile` doesn't read.
                tar.fileobj.read(_LONGEST_END)
    except _UNREADABLE as error:
        why = printable(str(error).split("\n")[0].rstrip(":")[:200])
        why = "it has a password" if "password" in why else why
        raise GrabugeError(f"{label} can't be unpacked ({why}): hand it in again") from None


def _zipped(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> _Member:
    name, mode = info.filename.replace("\\", "/"), info.external_attr >> 16
    if not info.flag_bits & 0x800:  # Most programs write UTF-8 without setting this flag.
        name = name.encode("cp437").decode(errors="surrogateescape")
    target = ""
    if stat.S_ISLNK(mode):
        with archive.open(info) as file:
            target = file.read(_LONGEST_PATH).decode(errors="surrogateescape")
    mode = stat.S_IFDIR if name.endswith("/") else mode
    return _Member(name, mode, info.file_size, partial(archive.open, info), target)


def _tarred(tar: tarfile.TarFile, info: tarfile.TarInfo) -> _Member:
    kind = stat.S_IFDIR if info.isdir() else stat.S_IFLNK if info.issym() else stat.S_IFREG
    size = tar.getmember(info.linkname).size if info.islnk() else info.size
    mode = kind | info.mode & 0o777
    return _Member(info.name, mode, size, partial(tar.extractfile, info), info.linkname)


def _checked(members: Iterator[_Member], label: str) -> Iterator[tuple[str, _Member]]:
    size = 0
    for count, member in enumerate(islice(members, kinds.MAX_FILES + 1)):
        size += member.size
        if count >= kinds.MAX_FILES or size > kinds.MAX_ENTRY_BYTES:
            raise too_large(label, kinds.MAX_ENTRY_BYTES, "hand in only what the bot needs")
        name = posixpath.normpath(member.name)
        parts, encoded = name.split("/"), name.encode(errors="surrogateescape")
        if parts[0] in ("", "..") or "\0" in name:
            raise GrabugeError(f"{label} holds {quoted(member.name)}, which lies outside it")
        if len(encoded) > _LONGEST_PATH or max(map(len, encoded.split(b"/"))) > _LONGEST_NAME:
            raise GrabugeError(f"{label} holds a name that is too long: {quoted(name)}")
        if name != "." and not any(map(kinds.is_left_out, parts)):
            yield name, member
