"""The two kinds of clock: numbers only, since the protocol measures no time."""

from typing import NamedTuple

from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.text import quoted

MAX_SECONDS = 1_000_000


class TimeControl(NamedTuple):
    """Milliseconds for the game, and milliseconds that are added as each turn begins."""

    time: int = 10_000
    inc: int = 100

    def allowance(self, turns: int) -> int:
        """The most milliseconds that a seat has for its first `turns` turns."""
        return self.time + turns * self.inc

    def __str__(self) -> str:
        return f"{_seconds(self.time)}+{_seconds(self.inc)}"


class TurnTime(NamedTuple):
    """The milliseconds that each turn starts with. What a turn leaves unused is lost."""

    turntime: int

    def allowance(self, turns: int) -> int:
        """The most milliseconds that a seat has for its first `turns` turns."""
        return turns * self.turntime

    def __str__(self) -> str:
        return f"{_seconds(self.turntime)}/turn"


Clock = TimeControl | TurnTime


def parse_time_control(text: str) -> Clock:
    """Read seconds, as in `10+0.1`, `60` or `0.2/turn`."""
    amount, slash, unit = text.partition("/")
    try:
        seconds = [float(part) for part in amount.split("+")]
        if all(0 <= part <= MAX_SECONDS for part in seconds):
            match [round(part * 1000) for part in seconds], slash + unit.strip():
                case [turntime], "/turn" if turntime:
                    return TurnTime(turntime)
                case [time], "" if time:
                    return TimeControl(time, 0)
                case [time, inc], "" if time or inc:
                    return TimeControl(time, inc)
    except ValueError:
        pass
    raise GrabugeError(
        f"{quoted(text)} is not a time control: give seconds for the game plus seconds for each"
        " turn, such as 10+0.1, or a fixed time for each turn, such as 0.2/turn"
        f" (at least 0.001, and at most {MAX_SECONDS:,} each)"
    )


def _seconds(millis: int) -> str:
    return f"{millis / 1000:.3f}".rstrip("0").rstrip(".")
