"""A run's progress, as records of the logger `grabuge_arena.progress`."""

import logging
import time
from typing import NamedTuple

from grabuge_arena.config.dates import duration

LIVE = 5  # the level of the frequent records, which are for a line that is redrawn in place

_LINE_SECONDS = 10.0
_LIVE_SECONDS = 0.1

log = logging.getLogger(__name__)


class Progress(NamedTuple):
    """How far a run has come."""

    stored: int  # games
    total: int  # the most that there can be
    rate: float  # games a second in this run

    def __str__(self) -> str:
        stored, total, rate = self
        text = f"{stored:,}/{total:,} games"
        if not rate:
            return text
        speed = f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"
        return f"{text}, {speed} games/s, {duration((total - stored) / rate)} left"


class ProgressTimer:
    """Says when a record is due: one at INFO every ten seconds, and at LIVE in between."""

    def __init__(self) -> None:
        self._started = time.monotonic()
        self._next_line, self._next_live = self._started + _LINE_SECONDS, self._started

    @property
    def seconds(self) -> float:
        """Since it was made."""
        return time.monotonic() - self._started

    def due(self) -> int | None:
        """The level of the record to write now, if any."""
        now = time.monotonic()
        if now >= self._next_line:
            self._next_line = now + _LINE_SECONDS
            return logging.INFO
        if now >= self._next_live and log.isEnabledFor(LIVE):
            self._next_live = now + _LIVE_SECONDS
            return LIVE
        return None
