"""The folder in which a bot is built and played.

Each run brings it back to what it should hold. A note has the signature of each file as it was
written, so only the files that have changed since are written again, or read after a build.
"""

import os
import stat
import time
from collections.abc import Collection, Iterator
from pathlib import Path

from grabuge_arena.config.kinds import MAX_BYTES, MAX_FILES
from grabuge_arena.store.copies import Copies, Source, file_of, remove, signature, writing
from grabuge_arena.store.snapshot import File, Files
from grabuge_protocol import GrabugeError

_BUILD_GROWTH = 4  # A build may leave this many times the limits of a copy.
_PAST = 3  # seconds. In a file so dated any write shows, however coarse the disk's clock is.
_DAY = 86_400


def placed(files: Files, place: str) -> Files:
    """A snapshot's files, by their paths from the top of a working copy."""
    moved = {os.path.normpath(f"{place}/{name}"): file for name, file in files.items()}
    return {place: File("folder"), **moved}


def restore(top: Path, files: Files, copies: Copies, older: Collection[str] | None = None) -> None:
    """Make the folder hold exactly these files. Raises CopyError.

    For a build, give `older`: all the files then get one date, and those an earlier one.
    """
    known, note, missing, date = copies.note(str(top)), {}, dict(files), time.time() - _PAST
    with writing(top):
        top.parent.mkdir(0o700, exist_ok=True)
        top.mkdir(exist_ok=True)
        for name, entry in _walk(str(top), _folders(files)):
            status = entry.stat(follow_symlinks=False)
            *seen, digest = known.get(entry.path, [""])
            if seen == signature(status) and file_of(status, digest) == files.get(name):
                del missing[name]
            else:
                remove(entry.path)
        write_files(top, missing, copies)
        for name, file in files.items():
            if file.is_stored:
                path = f"{top}/{name}"
                if name in missing or older is not None:
                    os.utime(path, (date, date - _DAY * (name in (older or ()))))
                note[path] = [*signature(os.lstat(path)), file.value]
    if note != known:
        copies.set_note(str(top), note)


def write_files(top: Path, files: Files, copies: Copies) -> None:
    """Write files that aren't there yet. Links come last, so nothing is written through one."""
    for name in sorted(folders := _folders(files)):
        os.makedirs(f"{top}/{name}", exist_ok=True)
    for name in sorted(files.keys() - folders, key=lambda name: not files[name].is_stored):
        path, file = f"{top}/{name}", files[name]
        if file.is_stored:
            mode = 0o755 if file.kind == "program" else 0o644
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as target:
                copies.write_out(file.value, target)
        else:
            os.symlink(file.value, path)


def _folders(files: Files) -> set[str]:
    """Those that are listed, and all that lead to something."""
    folders = {name for name, file in files.items() if file.kind == "folder"}
    for name in files:
        while (name := name.rpartition("/")[0]) and name not in folders:
            folders.add(name)
    return folders


def _walk(top: str, folders: Collection[str] | None) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All that is in `top` and in these folders below it, but the folders themselves.

    With None it goes into every folder, and gives those too. It opens any that a bot has closed.
    """
    ahead = [""]
    while ahead:
        prefix = ahead.pop()
        if not os.access(f"{top}/{prefix}", os.R_OK | os.W_OK | os.X_OK):
            os.chmod(f"{top}/{prefix}", 0o755)
        with os.scandir(f"{top}/{prefix}") as listing:
            entries = list(listing)
        for entry in entries:
            name = prefix + entry.name
            enters = entry.is_dir(follow_symlinks=False) and (folders is None or name in folders)
            if enters:
                ahead.append(f"{name}/")
            if folders is None or not enters:
                yield name, entry


def capture(top: Path, copies: Copies) -> Files:
    """Store the folder as a build has left it. Raises GrabugeError if it has left too much."""
    files, sources, size = Files(), {}, 0
    for count, (name, entry) in enumerate(_walk(str(top), None)):
        status = entry.stat(follow_symlinks=False)
        size += status.st_size
        if count > _BUILD_GROWTH * MAX_FILES or size > _BUILD_GROWTH * MAX_BYTES:
            raise GrabugeError(
                f"it left over {_BUILD_GROWTH * MAX_FILES:,} files or"
                f" {_BUILD_GROWTH * MAX_BYTES >> 30} GiB"
            )
        if stat.S_ISDIR(status.st_mode):
            files[name] = File("folder")
        elif stat.S_ISLNK(status.st_mode):
            files[name] = File("link", os.readlink(entry.path))
        elif stat.S_ISREG(status.st_mode):
            sources[name] = Source(entry.path, status)
    return files | copies.take(sources, str(top))
