"""Dates and lengths of time, as text."""

import time
from contextlib import suppress
from datetime import date, datetime

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted


def iso_date(seconds: float | None) -> str | None:
    """A stored date, in UTC."""
    return None if seconds is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


def duration(seconds: float) -> str:
    """A length of time in the unit that suits it."""
    for unit, size in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"


def parse_date(text: str) -> float:
    """An ISO 8601 date and time, local unless it has a zone. A day alone stands for its end."""
    try:
        with suppress(ValueError):
            return datetime.combine(date.fromisoformat(text), datetime.max.time()).timestamp()
        return datetime.fromisoformat(text).timestamp()
    except (ValueError, OverflowError):
        raise GrabugeError(
            f'{quoted(text)} is not a date such as 2026-03-31 or "2026-03-31 18:00"'
        ) from None
