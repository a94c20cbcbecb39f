"""Talking to a bot over raw descriptors without ever blocking on it."""

import os
import select
import selectors
from collections.abc import Callable
from time import perf_counter_ns

from grabuge_protocol.errors import FaultError
from grabuge_protocol.wire.reader import LineReader

MILLISECOND = 1_000_000
SECOND = 1000 * MILLISECOND
CHUNK = 65_536

# A wait is cut into slices. One that lasts far longer than was asked shows that the referee itself
# was held up, by load or by a suspended machine, and a bot isn't charged for that.
_SLICE_MS = 50
_SLICE = _SLICE_MS * MILLISECOND
_STALL = 25 * MILLISECOND
_KEPT_OUTPUT = 2000
_SHORT_REPLY = 400  # bytes: small enough for Python's own allocator

# Told of all traffic, with a direction: ">" to the bot, "<" from it, "!" its standard error.
Tap = Callable[[str, bytes], None]


class Background:
    """Descriptors that need attention whichever bot is being asked, such as standard error.

    They sit behind one descriptor, so a request polls two however many bots are alive.
    """

    def __init__(self) -> None:
        self._selector = selectors.DefaultSelector()

    def fileno(self) -> int:
        """Readable when `serve` has work."""
        return self._selector.fileno()

    def watch(self, descriptor: int, on_readable: Callable[[], object]) -> None:
        """Have `serve` call `on_readable` when the descriptor is readable or closed."""
        self._selector.register(descriptor, selectors.EVENT_READ, on_readable)

    def forget(self, descriptor: int) -> None:
        """Stop watching a descriptor, if it is watched."""
        if descriptor in self._selector.get_map():
            self._selector.unregister(descriptor)

    def serve(self, wait: float = 0.0) -> None:
        """Attend to what is ready, waiting up to `wait` seconds for something."""
        for key, _ in self._selector.select(wait):
            key.data()

    def close(self) -> None:
        """Release the selector."""
        self._selector.close()


class Channel:
    """The two pipes to one bot. `to_bot` should be non-blocking, and `from_bot` may be."""

    __slots__ = (
        "_background",
        "_eager",
        "_from_bot",
        "_poll",
        "_to_bot",
        "_unsent",
        "reader",
        "received",
        "tap",
    )

    def __init__(self, to_bot: int, from_bot: int, background: Background) -> None:
        self.reader = LineReader()
        self.received = b""  # the end of what was read in the last exchange
        self.tap: Tap | None = None
        self._to_bot, self._from_bot, self._background = to_bot, from_bot, background
        self._unsent = b""
        self._eager = not os.get_blocking(from_bot)
        self._poll = select.poll()
        self._poll.register(from_bot, select.POLLIN)
        self._poll.register(background.fileno(), select.POLLIN)

    def send(self, message: bytes) -> None:
        """Write what the pipe takes now. The rest goes first in the next exchange."""
        if self.tap:
            self.tap(">", message)
        if self._unsent:
            self._unsent += message
            return
        try:
            sent = os.write(self._to_bot, message)
        except BlockingIOError:
            sent = 0
        except BrokenPipeError:
            return  # Its output tells whether it has died or only stopped reading.
        if sent < len(message):
            # Until it has read all this, nothing that it writes can be an answer.
            self._unsent = message[sent:]
            self._poll.register(self._to_bot, select.POLLOUT)
            self._poll.modify(self._from_bot, 0)

    def exchange(self, message: bytes, receive: Callable[[bytes], bool], allowance: int) -> int:
        """Send `message`, then feed the bot's output to `receive` until that returns true.

        Returns the nanoseconds taken, at most `allowance`: an answer that is in the pipe when the
        referee looks is not late. Raises FaultError for a timeout or a crash.
        """
        mark = perf_counter_ns()
        self.send(message)
        self.received = b""
        # The short way: on one core a quick bot has answered by now, and no poll is needed.
        if self._eager and not (self.reader.pending or self._unsent or self.tap):
            try:
                self.received = data = os.read(self._from_bot, _SHORT_REPLY)
            except BlockingIOError:
                return self._wait(mark, receive, allowance)
            used = perf_counter_ns() - mark
            if receive(data):
                return 0 if used > _SLICE else used if used < allowance else allowance
        return self._wait(mark, receive, allowance)

    def _wait(self, mark: int, receive: Callable[[bytes], bool], allowance: int) -> int:
        if self.reader.pending and not (self._unsent or self.received):
            self.received = bytes(self.reader.pending[:_KEPT_OUTPUT])
            if receive(b""):
                return 0
        used = 0
        while True:
            wait = _SLICE_MS if used + _SLICE < allowance else -((used - allowance) // MILLISECOND)
            events = self._poll.poll(wait)
            spent = perf_counter_ns() - mark
            if spent < _STALL or spent < wait * MILLISECOND + _STALL:
                used += spent
            elif not events:
                used += wait * MILLISECOND
            for descriptor, _ in events:
                if descriptor == self._from_bot:
                    data = os.read(descriptor, CHUNK)
                    if not data:
                        raise FaultError("crash", "it closed its standard output")
                    if self.tap:
                        self.tap("<", data)
                    self.received += data
                    if receive(data):
                        return used if used < allowance else allowance
                    self.received = self.received[-_KEPT_OUTPUT:]
                elif descriptor == self._to_bot:
                    self._flush()
                else:
                    self._background.serve()
            if used >= allowance:
                raise FaultError("timeout", self._why_late())
            mark += spent

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[os.write(self._to_bot, self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent = b""
        if not self._unsent:
            self._poll.unregister(self._to_bot)
            self._poll.modify(self._from_bot, select.POLLIN)

    def _why_late(self) -> str:
        if self._unsent:
            return "It isn't reading its input"
        if self.reader.pending:
            return "Its last line has no line ending"
        return ""
