"""The values that each setting may take. League files, flags and keywords are all checked here.

To add a league key, give it a line in SETTINGS and a field of the same name in `League` or
`GameSettings`. `flags.setting` makes its flag, and `checked` checks it as a keyword.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from grabuge_protocol import GrabugeError
from grabuge_protocol.game.rules import (
    DISCARD_SETTINGS,
    MAX_MAGAZINE,
    MAX_TURN_LIMIT,
    TALK_SETTINGS,
)
from grabuge_protocol.text import quoted
from grabuge_protocol.wire.clock import MAX_SECONDS, parse_time_control

MAX_DEALS = 10**9
MAX_SEED_BITS = 256

_WHOLE = re.compile(r"\+?([0-9][0-9_]{0,99})(\.0{1,2})?|0x[0-9a-f]{1,99}")


class Kind(NamedTuple):
    """A kind of value."""

    wanted: str  # completes "... must be"
    parse: Callable[[str], Any]  # of text in lower case; gives None or raises for any other kind


def whole(allowed: range, wanted: str = "") -> Kind:
    """A whole number. `010` is ten, and not YAML 1.1's octal."""

    def parse(text: str) -> int | None:
        if not (match := _WHOLE.fullmatch(text)):
            return None
        number = int(match[1].replace("_", "")) if match[1] else int(text, 16)
        return number if number in allowed else None

    return Kind(wanted or f"a whole number from {allowed[0]:,} to {allowed[-1]:,}", parse)


def seconds(least: float, example: float) -> Kind:
    """A length of time."""
    return Kind(
        f"a number of seconds from {least:g} to {MAX_SECONDS:,}, such as {example:g}",
        lambda text: float(text) if least <= float(text) <= MAX_SECONDS else None,
    )


def choice(*words: str) -> Kind:
    """One of `words`, in any letter case."""
    return Kind(" or ".join(words), {word: word for word in words}.get)


SWITCH = Kind(
    "true or false",
    (dict.fromkeys(("true", "yes", "on"), True) | dict.fromkeys(("false", "no", "off"), False)).get,
)

SETTINGS: Mapping[str, Kind] = {
    # The table
    "players": whole(range(2, 9, 2), "2, 4, 6 or 8"),
    "magazine": whole(range(1, MAX_MAGAZINE + 1)),
    "discard": choice(*DISCARD_SETTINGS),
    "turn_limit": whole(range(1, MAX_TURN_LIMIT + 1)),
    "talk": choice(*TALK_SETTINGS),
    "time": Kind("a clock such as 10+0.1 or 0.2/turn", parse_time_control),
    "margin": seconds(0, 0.1),
    "startup": seconds(0.001, 10),
    # A league
    "deals": whole(range(1, MAX_DEALS + 1)),
    "matches_per_bot": whole(range(1, 100_001)),
    "seed": whole(range(2**MAX_SEED_BITS), f"a whole number from 0, of up to {MAX_SEED_BITS} bits"),
    "cards": choice("fresh", "shared"),
    "concurrency": whole(range(1, 4097)),
    "affinity": SWITCH,
    "sandbox": SWITCH,
    "report_info": SWITCH,
    "broken": choice("stop", "skip"),
    # A bot
    "memory": whole(range(16, 2**20 + 1), f"a number of MiB from 16 to {2**20:,}"),
    # Flags and keywords alone
    "max_deals": whole(range(1, MAX_DEALS + 1)),
}


def checked(name: str, value: object, kind: Kind | None = None) -> Any:
    """The value of a setting, from text or from a Python value. Raises GrabugeError.

    `kind` is for a setting that isn't in SETTINGS.
    """
    kind = kind or SETTINGS[name]
    text = "so long a number"  # that str() refuses it
    try:
        with suppress(ValueError):
            text = quoted(str(value))
            if (parsed := kind.parse(str(value).strip().lower())) is not None:
                return parsed
    except GrabugeError as error:
        raise GrabugeError(f"{name}: {error}") from None
    raise GrabugeError(f"{name} must be {kind.wanted}, not {text}")
