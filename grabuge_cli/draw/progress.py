"""A line on standard error that shows how a run is going. It appears only on a terminal."""

import shutil
import sys
import time
from collections.abc import Callable

from grabuge_cli.entry import warn

_REDRAW = 0.1  # seconds
_ERASE = "\r\x1b[K"


class LiveLine:
    """One line that is redrawn in place, with messages scrolling above it."""

    def __init__(self) -> None:
        self._on = sys.stderr.isatty()
        self._drawn = 0.0

    def show(self, text: Callable[[int], str]) -> None:
        """Redraw, unless that was just done. `text` is given the width of the terminal."""
        if self._on and time.monotonic() - self._drawn >= _REDRAW:
            self._drawn = time.monotonic()
            width = shutil.get_terminal_size().columns - 1
            self._write(_ERASE + text(width)[:width])

    def tell(self, message: str) -> None:
        """Print a message that stays."""
        self.clear()
        warn(message)

    def clear(self) -> None:
        """Take the line away."""
        if self._drawn:
            self._drawn = 0.0
            self._write(_ERASE)

    def _write(self, text: str) -> None:
        try:
            print(text, end="", file=sys.stderr, flush=True)
        except OSError:  # The terminal has gone.
            self._on = False


def progress_bar(done: int, total: int, played: int, seconds: float, width: int) -> str:
    """`done` of `total` games are stored, `played` of them in the last `seconds`."""
    text = f" {done:,}/{total:,} games"
    if played:
        rate = played / seconds
        speed = f"{rate:,.0f}" if rate >= 100 else f"{rate:.3g}"
        text += f", {speed} games/s, {duration((total - done) / rate)} left"
    size = max(0, min(30, width - 54))
    filled = size * done // total
    return f"[{'#' * filled}{'.' * (size - filled)}]{text}" if size else text.lstrip()


def duration(seconds: float) -> str:
    """A length of time in the unit that suits it."""
    for unit, size in (("years", 31_557_600), ("days", 86_400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.1f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
