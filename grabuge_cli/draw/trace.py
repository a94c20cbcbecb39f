"""Every line between the referee and the bots, marked by seat."""

from collections import defaultdict
from typing import TextIO

from grabuge_protocol.text import printable
from grabuge_protocol.wire.messages import MAX_LINE


class Tracer:
    """Prints `SEAT> line` to a bot, `SEAT< line` from it, and `SEAT! line` for its log."""

    def __init__(self, out: TextIO) -> None:
        self._out = out
        self._unfinished: defaultdict[str, bytes] = defaultdict(bytes)

    def __call__(self, seat: int, direction: str, data: bytes) -> None:
        mark = f"{seat}{direction}"
        *lines, rest = (self._unfinished[mark] + data).split(b"\n")
        if len(rest) > MAX_LINE:
            lines, rest = [*lines, rest], b""
        self._unfinished[mark] = rest
        self._print(mark, lines)

    def finish(self) -> None:
        """Print the lines that never got their ending."""
        for mark, rest in self._unfinished.items():
            self._print(mark, [rest] if rest else [])

    def _print(self, mark: str, lines: list[bytes]) -> None:
        for line in lines:
            text = printable(line.removesuffix(b"\r").decode(errors="replace"))
            self._out.write(f"{mark} {text}\n")
        self._out.flush()
