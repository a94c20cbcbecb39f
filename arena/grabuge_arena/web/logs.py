"""An entry's log and build output, for its pack."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from grabuge_protocol.text import printable

# The marks of process/player.py and store/folder.py.
_MARK = re.compile(r"--- game (\S+), seat (\d)(?:, continued)? ---|=== build ===")

Place = tuple[str, int]  # a game's id and a seat


def read_log(path: Path, others: Iterable[Path]) -> str:
    """A file's text, with its control characters spelt out. `others` are the other entries' files.

    On a disk that ignores letter case, two entries can share a file. Neither may then see it.
    """
    if not path.exists():
        return ""
    alike = (other for other in others if other.name.lower() == path.name.lower())
    if any(other.exists() and other.samefile(path) for other in alike):
        return "This is left out: it shares a file with an entry whose name differs only in case."
    text = path.read_text(encoding="utf-8", errors="replace")
    return "\n".join(printable(line.expandtabs()) for line in text.split("\n"))


def split_log(text: str) -> dict[Place | None, str]:
    """What was logged in each game, in order, and under None all that belongs to no game."""
    lines: dict[Place | None, list[str]] = defaultdict(list)
    place = None
    for line in text.split("\n"):
        if mark := _MARK.fullmatch(line):
            place = (mark[1], int(mark[2])) if mark[1] else None
        if not (mark and place):
            lines[place].append(line)
    return {place: "\n".join(part).rstrip() for place, part in lines.items() if any(part)}
