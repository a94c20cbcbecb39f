"""Taking out of a bot's own text what it was only told: seeds, and what other seats said."""

import re
from collections.abc import Callable

_RECORD_SEED = re.compile(rb"^(?:game id \S+ deal \S+|seat \d+) seed (\d+)", re.MULTILINE)
_NEWGAME_SEED = re.compile(r"(newgame players .{0,200}?\bseed )\d+")
_HEARD = re.compile(r"(\bheard \d ).*")
_NUMBER = re.compile(r"\d{5,}")  # A shorter one is far likelier to be no seed.


def seeds_of(record: bytes) -> set[str]:
    """The seeds of a record's deal and seats."""
    return {seed.decode() for seed in _RECORD_SEED.findall(record.partition(b"\nturn ")[0])}


def redacted(text: str, is_seed: Callable[[str], bool]) -> str:
    """The text, less its seeds and the words of any `heard` line."""
    text = _HEARD.sub(r"\1[words]", _NEWGAME_SEED.sub(r"\1[seed]", text))
    return _NUMBER.sub(lambda found: "[seed]" if is_seed(found[0]) else found[0], text)
