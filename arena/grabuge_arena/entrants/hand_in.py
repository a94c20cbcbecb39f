"""Finding the file that describes a bot in a folder, as people hand folders in."""

import os
from pathlib import Path

from grabuge_arena.config.spec import BOT_FILE
from grabuge_bots.starters import STARTERS
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

EMPTY = "nothing handed in"
SOURCES = {starter.source: starter for starter in STARTERS.values()}

_SPELLINGS = (BOT_FILE, "bot.yml")
_ARCHIVES = (".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar")
_MOST_NESTED = 3  # folders


def find_bot_file(folder: Path, label: str) -> Path:
    """The folder's BOT_FILE, or that of the one folder inside it. `label` is its name in messages.

    Without one, it is the folder's one file of SOURCES, which runs as its starter does.
    Raises GrabugeError, with what to do, if there is none or more than one.
    """
    try:
        found = _bot_files(folder, _MOST_NESTED)
        inner, names = _innermost(folder)
    except OSError as error:
        raise GrabugeError(f"{label}: can't be read: {error.strerror}") from None
    if not found and not any(name.lower().startswith(_SPELLINGS) for name in names):
        found = [inner / name for name in names if name in SOURCES]
    if len(found) == 1:
        return found[0]
    if found:
        first, second = (quoted(str(path.relative_to(folder))) for path in found[:2])
        raise GrabugeError(f"{label}: it holds both {first} and {second}: keep only one bot")
    if not names:
        raise GrabugeError(f"{label}: the folder is empty: {EMPTY}")
    for name in names:
        if name.lower().startswith(_SPELLINGS):
            raise GrabugeError(f"{label}: rename {quoted(name)} to {BOT_FILE}")
    for name in filter(is_archive, names):
        raise GrabugeError(f"{label}: it holds no {BOT_FILE}: unpack {quoted(name)} there")
    raise GrabugeError(
        f"{label}: it holds no {BOT_FILE}: write one that says how to start the bot, such as"
        ' "command: python3 bot.py"'
    )


def _innermost(folder: Path) -> tuple[Path, list[str]]:
    """The folder, or one further in if that is all that it holds, and the names that are there."""
    names = sorted(filter(is_visible, os.listdir(folder)))
    for _ in range(_MOST_NESTED):
        if len(names) == 1 and (only := folder / names[0]).is_dir() and not only.is_symlink():
            folder, names = only, sorted(filter(is_visible, os.listdir(only)))
    return folder, names


def _bot_files(folder: Path, depth: int) -> list[Path]:
    with os.scandir(folder) as listing:
        entries = sorted((x for x in listing if is_visible(x.name)), key=lambda x: x.name)
    if here := [folder / entry.name for entry in entries if entry.name.lower() in _SPELLINGS]:
        return here
    inner = [folder / entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    # Only a lone folder is searched further, since another may be a large environment.
    depth = depth if len(inner) == 1 else min(depth, 1)
    return [path for each in inner for path in _bot_files(each, depth - 1)] if depth else []


def is_visible(name: str) -> bool:
    """Whether a file or folder is its owner's, and not something that a program put there."""
    return not name.startswith(".") and name not in ("__MACOSX", "__pycache__")


def is_archive(name: str) -> bool:
    """Whether a file is packed, by its name."""
    return name.lower().endswith(_ARCHIVES)
