"""What makes a bot the same bot: a digest of each part, so that a change can be named.

No absolute path of ours enters it, so a league keeps its results when its folder moves.
"""

import glob
import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from pathlib import Path

from grabuge_arena.config.arguments import is_interpreter
from grabuge_arena.config.spec import BotSpec
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

Fingerprint = Mapping[str, str]

MAX_FILES = 10_000
MAX_BYTES = 16 << 30
_FILE = "file "
_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/sbin", "/usr/sbin")


def fingerprint(spec: BotSpec, ignored: Sequence[Path] = ()) -> Fingerprint:
    """Raises GrabugeError if a file can't be read. No glob takes in `ignored` paths."""
    if spec.builtin:
        program = f"{spec.builtin} {BUILTINS[spec.builtin].revision}"
        parts: dict[str, object] = {"built-in play": program}
    else:
        parts = {"command": spec.command}
    parts |= {"build": spec.build, "environment": dict(spec.env), "options": dict(spec.options)}
    digests = {
        part: hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()
        for part, value in parts.items()
        if value
    }
    try:
        names = watched_files(spec, ignored)
        if len(names) > MAX_FILES or sum((spec.cwd / x).stat().st_size for x in names) > MAX_BYTES:
            raise GrabugeError(
                f'bot "{spec.name}" watches over {MAX_FILES:,} files or {MAX_BYTES >> 30} GiB:'
                ' narrow its "watch"'
            )
        return digests | {_FILE + name: _digest(spec.cwd / name) for name in names}
    except OSError as error:
        raise GrabugeError(
            printable(f'bot "{spec.name}": can\'t read {error.filename}: {error.strerror}')
        ) from None


def watched_files(spec: BotSpec, ignored: Sequence[Path] = ()) -> list[str]:
    """The files that make a bot, from its folder: its `watch`, or those that its command names."""
    names = _named_files(spec) if spec.watch is None else _globbed_files(spec, spec.watch)
    home = Path(os.path.realpath(spec.cwd))
    skipped = [os.path.realpath(path) for path in ignored]
    kept = []
    for name in dict.fromkeys(islice(names, 10 * MAX_FILES)):
        path = Path(os.path.realpath(spec.cwd / name))
        allowed = path.is_relative_to(home) or not spec.confined
        if allowed and os.path.isfile(path) and not any(map(path.is_relative_to, skipped)):
            kept.append(name)
    return kept


def _named_files(spec: BotSpec) -> Iterator[str]:
    for index, word in enumerate(spec.command):
        if index == 0 and "/" not in word:
            continue  # It is looked up on PATH.
        name = word.partition("=")[2] if word.startswith("-") else word
        if name and "\0" not in name:
            real = os.path.realpath(spec.cwd / name)
            system = os.path.dirname(real) in _SYSTEM_FOLDERS
            if not (system or is_interpreter(name) or is_interpreter(real)):
                yield name


def _globbed_files(spec: BotSpec, patterns: Sequence[str]) -> Iterator[str]:
    for pattern in patterns:
        for name in sorted(islice(_matches(spec.cwd, pattern), 10 * MAX_FILES)):
            yield name
            for folder, inner, files in os.walk(spec.cwd / name):
                inner[:] = sorted(x for x in inner if not _is_litter(x))
                base = os.path.join(name, os.path.relpath(folder, spec.cwd / name))
                yield from (os.path.normpath(f"{base}/{x}") for x in sorted(files) if x[0] != ".")


def _matches(folder: Path, pattern: str) -> Iterator[str]:
    for name in glob.iglob(pattern, root_dir=folder, recursive=True):
        if not any(part == "__pycache__" for part in Path(name).parts):
            yield os.path.normpath(name)


def _is_litter(folder: str) -> bool:
    return folder == "__pycache__" or folder.startswith(".")


def _digest(path: Path) -> str:
    status = path.stat()
    return _read_digest(path, status.st_size, status.st_mtime_ns, status.st_ctime_ns)


@lru_cache(maxsize=4096)
def _read_digest(path: Path, *_signature: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def changes(old: Fingerprint, new: Fingerprint) -> str:
    """The parts that differ, for a message, or "" if none does."""
    parts = [printable(part) for part in {**old, **new} if old.get(part) != new.get(part)]
    return ", ".join(parts[:4]) + (f" and {len(parts) - 4} more" if len(parts) > 4 else "")


def changes_before_build(spec: BotSpec, old: Fingerprint, ignored: Sequence[Path]) -> str:
    """The `changes` that show without a build, which may bring a missing file back as it was."""
    files = {part: old[part] for part in old if spec.build and part.startswith(_FILE)}
    return changes(old, {**files, **fingerprint(spec, ignored)})


def edited_file(spec: BotSpec, known: Fingerprint) -> str | None:
    """A file of the bot's program that is no longer as in `known`, if there is one.

    Without `watch` only the first file counts here: a later argument may be the bot's own output.
    """
    parts = [part for part in known if part.startswith(_FILE)]
    for part in parts[: 1 if spec.watch is None else None]:
        name = part.removeprefix(_FILE)
        if not os.path.isfile(spec.cwd / name) or _digest(spec.cwd / name) != known[part]:
            return name
    return None
