"""Talking to a bot over raw descriptors without ever blocking on it."""

import os
import select
import selectors
from collections.abc import Callable
from math import ceil
from os import read, write
from time import perf_counter

from grabuge_protocol.errors import FaultError
from grabuge_protocol.wire.reader import LineReader

CHUNK = 65_536

# A wait is cut into slices. One that lasts far longer than was asked shows that the referee itself
# was held up, by load or by a suspended machine, and a bot isn't charged for that.
_SLICE = 0.05  # seconds
_STALL = 0.025
_FIRST_SLICE = 0.005  # The slices grow from this, and `on_wait` is called as often.
_PROMPT = 0.0002  # An answer that takes longer is worth a call of `on_wait`.
_KEPT_OUTPUT = 2000
_SHORT_REPLY = 400  # bytes: small enough for Python's own allocator

# Told of all traffic, with a direction: ">" to the bot, "<" from it, "!" its standard error.
Tap = Callable[[str, bytes], None]


class Poller:
    """Descriptors that need attention whichever bot is being asked, such as standard error.

    They sit behind one descriptor, so a request polls two however many bots are alive.
    """

    def __init__(self, on_wait: Callable[[], None] | None = None) -> None:
        """`on_wait` is called many times a second for as long as bots keep the referee waiting."""
        self._selector = selectors.DefaultSelector()
        self._on_wait = on_wait
        self._hook_due = 0.0

    def call_on_wait(self) -> float:
        """Call `on_wait` if it is due, and give the seconds that this took."""
        if not self._on_wait or (start := perf_counter()) < self._hook_due:
            return 0.0
        self._hook_due = start + _FIRST_SLICE
        self._on_wait()
        return perf_counter() - start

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
        "_direct",
        "_from_bot",
        "_poll",
        "_poller",
        "_to_bot",
        "_unsent",
        "reader",
        "received",
        "tap",
    )

    def __init__(self, to_bot: int, from_bot: int, poller: Poller, tap: Tap | None = None) -> None:
        self.reader = LineReader()
        self.received = b""  # the end of what was read in the last exchange
        self.tap = tap
        self._to_bot, self._from_bot, self._poller = to_bot, from_bot, poller
        self._unsent = b""
        self._direct = self._may_be_direct()  # whether `exchange` tries the short way
        self._poll = select.poll()
        self._poll.register(from_bot, select.POLLIN)
        self._poll.register(poller.fileno(), select.POLLIN)

    def _may_be_direct(self) -> bool:
        return not (self.tap or os.get_blocking(self._from_bot))

    def send(self, message: bytes) -> None:
        """Write what the pipe takes now. The rest goes first in the next exchange."""
        if self.tap:
            self.tap(">", message)
        if self._unsent:
            self._unsent += message
            return
        try:
            sent = write(self._to_bot, message)
        except BlockingIOError:
            sent = 0
        except BrokenPipeError:
            return  # Its output tells whether it has died or only stopped reading.
        if sent < len(message):
            # Until it has read all this, nothing that it writes can be an answer.
            self._unsent, self._direct = message[sent:], False
            self._poll.register(self._to_bot, select.POLLOUT)
            self._poll.modify(self._from_bot, 0)

    def exchange(self, message: bytes, receive: Callable[[bytes], bool], allowance: float) -> float:
        """Send `message`, then feed the bot's output to `receive` until that returns true.

        Returns the seconds taken, at most `allowance`: an answer that is in the pipe when the
        referee looks is not late. Raises FaultError for a timeout or a crash.
        """
        mark = perf_counter()
        if self._direct and self.reader.clean:
            # The short way: on one core a quick bot has answered by the time that the write
            # returns, and no poll is needed.
            sent = 0
            try:
                sent = write(self._to_bot, message)
                if sent < len(message):
                    raise BlockingIOError
                self.received = data = read(self._from_bot, _SHORT_REPLY)
            except (BlockingIOError, BrokenPipeError):
                message = message[sent:]
            else:
                used = perf_counter() - mark
                if not receive(data):
                    return self._wait(mark, receive, allowance)
                if used > _PROMPT:
                    self._poller.call_on_wait()
                    used = 0.0 if used > _SLICE else used
                return used if used < allowance else allowance
        self.received = b""
        if message:
            self.send(message)
        return self._wait(mark, receive, allowance)

    def _wait(self, mark: float, receive: Callable[[bytes], bool], allowance: float) -> float:
        if self.reader.pending and not (self._unsent or self.received):
            self.received = bytes(self.reader.pending[:_KEPT_OUTPUT])
            if receive(b""):
                return 0.0
        used = 0.0
        while True:
            mark += self._poller.call_on_wait()  # That is not the bot's time.
            wait = _FIRST_SLICE if used < _FIRST_SLICE else min(used, _SLICE)
            if used + wait > allowance:
                wait = ceil(1000 * (allowance - used)) / 1000
            events = self._poll.poll(1000 * wait)
            spent = perf_counter() - mark
            if spent < wait + _STALL:
                used += spent
            elif not events:
                used += wait
            for descriptor, _ in events:
                if descriptor == self._from_bot:
                    data = read(descriptor, CHUNK)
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
                    self._poller.serve()
            if used >= allowance:
                raise FaultError("timeout", self._why_late())
            mark += spent

    def _flush(self) -> None:
        try:
            self._unsent = self._unsent[write(self._to_bot, self._unsent) :]
        except BlockingIOError:
            return
        except BrokenPipeError:
            self._unsent = b""
        if not self._unsent:
            self._direct = self._may_be_direct()
            self._poll.unregister(self._to_bot)
            self._poll.modify(self._from_bot, select.POLLIN)

    def _why_late(self) -> str:
        if self._unsent:
            return "It isn't reading its input"
        if self.reader.pending:
            return "Its last line has no line ending"
        return ""
