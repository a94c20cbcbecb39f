"""The time control: numbers only, since the protocol reads no clock."""

from typing import NamedTuple

from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.text import quoted

MAX_SECONDS = 1_000_000


class TimeControl(NamedTuple):
    """Milliseconds for each seat and game, and milliseconds added for each turn."""

    time: int = 10_000
    inc: int = 100

    def __str__(self) -> str:
        return "+".join(f"{millis / 1000:.3f}".rstrip("0").rstrip(".") for millis in self)


def parse_time_control(text: str) -> TimeControl:
    """Read seconds, as in `10+0.1` or `60`."""
    base, plus, inc = text.partition("+")
    try:
        seconds = float(base), float(inc) if plus else 0.0
        if all(0 <= part <= MAX_SECONDS for part in seconds):
            control = TimeControl(*(round(part * 1000) for part in seconds))
            if any(control):
                return control
    except ValueError:
        pass
    raise GrabugeError(
        f"{quoted(text)} is not a time control: give seconds for the game plus seconds for"
        f" each turn, such as 10+0.1 (above zero, and at most {MAX_SECONDS:,} each)"
    )
