"""A folder that we publish into, with a list of the files that we wrote there.

A file enters the list, without a key, before it is written. So after a kill at any moment every
file of ours is listed, and none has the key of other contents.
"""

import fcntl
import hashlib
import json
import logging
import os
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import Literal

from grabuge_arena.store.folder import PUBLISHED_LIST, make_private
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

# It goes up with any change to the list, or to what a data file holds, a game's frames included.
# All is then written again, and an open page reloads.
FORMAT = 2

Kind = Literal["site", "packs"]

_DRAFT = ".grabuge-draft"
_SAVE_SECONDS = 10.0  # the most work that a kill can waste


def digest(value: object) -> str:
    """A short key for some bytes, or for a value that has a stable `repr`."""
    data = value if isinstance(value, bytes) else ascii(value).encode()
    return hashlib.sha256(data).hexdigest()[:16]


def read_list(folder: Path) -> tuple[Kind | None, dict[str, str]]:
    """What was published in a folder, if anything, and each file's key and size."""
    path = folder / PUBLISHED_LIST
    try:
        listed = json.loads(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None, {}
    except ValueError:
        listed = None
    match listed:
        case {"format": int(version)} if version > FORMAT:
            raise GrabugeError(
                f"{folder} was published in format {version} by a newer release, and this one"
                f" writes format {FORMAT}: upgrade grabuge, or choose another folder"
            )
        case {"format": int(version), "kind": "site" | "packs" as kind, "files": dict(files)}:
            if all(map(_stays_inside, files)):
                return kind, files if version == FORMAT else dict.fromkeys(files, "")
    raise GrabugeError(
        f"{path} is damaged, so we can't tell which files are ours."
        " Delete that folder, or choose another"
    )


def _stays_inside(name: str) -> bool:
    return "\0" not in name and not {"", ".", ".."}.intersection(name.split("/"))


class OutputFolder:
    """Names are relative to the folder, with `/`. A file's key stands for its contents."""

    def __init__(self, path: Path, kind: Kind) -> None:
        self.path, self._kind = path, kind
        self.written = self.removed = 0
        _, self._files = read_list(path)
        # Where the folder holds the user's files too, it stays as it is, and each pack is closed.
        ours = {PUBLISHED_LIST, *(name.partition("/")[0] for name in self._files)}
        self._mode = 0o777 if kind == "site" or make_private(path, ours.__contains__) else 0o700
        self._keys: dict[str, str] = {}  # of the files that are yet to be written
        self._saved, self._changed = time.monotonic(), False

    def claim(self) -> None:
        """Mark the folder as published, even while it has no file of ours."""
        self._changed |= not (self.path / PUBLISHED_LIST).exists()

    def keep_only(self, names: Collection[str]) -> None:
        """Remove all our other files, and the folders that this empties."""
        for name in [name for name in self._files if name not in names]:
            with suppress(FileNotFoundError, NotADirectoryError):
                (self.path / name).unlink()
                self.removed += 1
            with suppress(OSError):
                for parent in PurePosixPath(name).parents[:-1]:
                    (self.path / parent).rmdir()
            del self._files[name]
            self._changed = True

    def outdated(self, keys: Mapping[str, str]) -> set[str]:
        """Those of these files that lack their keys' contents. Only they may then be written."""
        wanted = {name: key for name, key in keys.items() if not self._holds(name, key)}
        self.check_ours(wanted)
        self._keys |= wanted
        self._files |= dict.fromkeys(wanted, "")
        self._changed |= bool(wanted)
        self.save()
        return set(wanted)

    def check_ours(self, names: Collection[str]) -> None:
        """Raise GrabugeError if a file that we didn't write has one of these names."""
        for name in names:
            if name not in self._files and os.path.lexists(self.path / name):
                raise GrabugeError(
                    f"{self.path / name} is not a file that we published, and won't be replaced:"
                    " move it away, or choose another folder"
                )

    def _holds(self, name: str, key: str) -> bool:
        try:
            return self._files.get(name) == f"{key} {os.stat(f'{self.path}/{name}').st_size}"
        except FileNotFoundError:
            return False

    def write(self, name: str, data: bytes) -> None:
        """Replace an outdated file in one step, so that no reader finds half of it."""
        key = self._keys.pop(name)
        try:
            self._replace(name, data)
        except FileNotFoundError:
            (self.path / name.partition("/")[0]).mkdir(self._mode, exist_ok=True)
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            self._replace(name, data)
        self._files[name], self._changed = f"{key} {len(data)}", True
        self.written += 1
        if time.monotonic() > self._saved + _SAVE_SECONDS:
            self.save()

    def update(self, files: Mapping[str, bytes]) -> None:
        """Write those of these files that differ, in their order."""
        outdated = self.outdated({name: digest(data) for name, data in files.items()})
        for name in filter(outdated.__contains__, files):
            self.write(name, files[name])

    def save(self) -> None:
        """Write the list, if it has changed."""
        if self._changed:
            listed = {"format": FORMAT, "kind": self._kind, "files": self._files}
            self._replace(PUBLISHED_LIST, json.dumps(listed, separators=(",\n", ":")).encode())
        self._saved, self._changed = time.monotonic(), False

    def _replace(self, name: str, data: bytes) -> None:
        (self.path / _DRAFT).write_bytes(data)
        (self.path / _DRAFT).replace(self.path / name)


@contextmanager
def only_writer(folder: Path, draft: Path) -> Iterator[None]:
    """Wait for the folder's other writers, and leave no draft. The lock dies with its holder."""
    with ExitStack() as stack:
        stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            log.info(f"Waiting for another process that is publishing to {folder}")
            fcntl.flock(lock, fcntl.LOCK_EX)
        draft.unlink(missing_ok=True)  # that of a writer which was killed
        stack.callback(draft.unlink, missing_ok=True)
        yield


@contextmanager
def open_output(path: Path, kind: Kind) -> Iterator[OutputFolder]:
    """Make the folder if need be, and be its only writer."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        with only_writer(path, path / _DRAFT):
            output = OutputFolder(path, kind)
            try:
                yield output
            finally:
                output.save()
    except OSError as error:
        raise publishing_error(error, path) from None


def publishing_error(error: OSError, folder: Path) -> GrabugeError:
    """A failure of the file system, in words."""
    where = error.filename2 or error.filename or folder
    return GrabugeError(f"can't publish: {where}: {error.strerror}. The stored games are whole")
