"""A bot's output, from bytes in any pieces to lines, within the wire's limits."""

from grabuge_protocol.errors import FaultError
from grabuge_protocol.wire.messages import MAX_LINE, MAX_OUTPUT

_BYTE_ORDER_MARK = b"\xef\xbb\xbf"


class LineReader:
    """Holds what one process has written and the referee hasn't used yet."""

    __slots__ = ("_used", "clean", "pending")

    def __init__(self) -> None:
        self.pending = bytearray()
        self.clean = True  # whether nothing has come since the last answer
        self._used = 0  # bytes taken as lines since then

    def feed(self, data: bytes) -> None:
        """Take more output."""
        self.pending += data
        self.clean = False

    def next_line(self) -> tuple[str, str] | None:
        """The next line that isn't blank, as its first word and the rest; None if none is whole.

        Limits are checked line by line, so the verdict doesn't depend on how the bytes arrived.
        """
        pending = self.pending
        while True:
            end = pending.find(b"\n", 0, MAX_LINE + 2)
            line = pending[: MAX_LINE + 2 if end < 0 else end]
            if len(line) > MAX_LINE and line[MAX_LINE:] != b"\r":
                raise FaultError("protocol", f"it wrote a line of over {MAX_LINE:,} bytes")
            if end < 0:
                return None
            self._used += end + 1
            if self._used > MAX_OUTPUT:
                raise FaultError("protocol", "it wrote over 1 MiB without answering")
            del pending[: end + 1]
            words = line.removeprefix(_BYTE_ORDER_MARK).split(None, 1)
            if words:
                rest = words[1].rstrip().decode(errors="replace") if len(words) > 1 else ""
                return words[0].decode(errors="replace"), rest

    def answered(self) -> None:
        """Start a new allowance of output: what is pending counts toward the next answer."""
        self._used = 0
        self.clean = not self.pending


def tokens(text: str) -> list[str]:
    """Split at spaces and tabs only: `str.split` would also split at Unicode separators."""
    return [token for token in text.replace("\t", " ").split(" ") if token]
