"""One end of the protocol that the referee can seat: a process, or our own standard streams."""

import os
import re
import stat
from collections.abc import Callable
from functools import partial
from time import perf_counter
from typing import TYPE_CHECKING

from grabuge_arena.config.command import shell_notes
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.pipes import CHUNK, Channel, Poller, Tap
from grabuge_arena.process.spawner import Child, Ending, LaunchError, Spawner, SupervisorLostError
from grabuge_arena.process.tree import ProcessTree
from grabuge_protocol import GrabugeError
from grabuge_protocol.errors import FaultError
from grabuge_protocol.text import printable, quoted
from grabuge_protocol.wire.handshake import Handshake, receive_readyok
from grabuge_protocol.wire.messages import HELLO, format_setoption

if TYPE_CHECKING:
    from grabuge_arena.process.sandbox import Sandbox

_KEPT_LOG = 65_536
_EXIT_CPU = 0.1  # seconds: more than an interpreter needs to shut down
_SANDBOX_LEVELS = 2  # processes above a sandboxed bot: bwrap, and init.py
_FAULT_GRACE = 0.1  # seconds in which an offender may read `gameover` and log it


class StartError(GrabugeError):
    """A bot didn't get as far as a game. Nobody loses one for that."""

    def __init__(self, spec: BotSpec, cause: str, log: str = "") -> None:
        lines = [f'bot "{spec.name}" can\'t start: {cause}', f"  command: {spec.command_text}"]
        lines += shell_notes(spec.command, spec.env)
        lines += [] if isinstance(self, OptionError) else spec.folder_notes
        if log:
            lines += ["  the end of its standard error:", *(f"    {x}" for x in log.split("\n"))]
        super().__init__("\n".join(map(printable, lines)))
        self.bot = spec.name
        self.cause = cause


class OptionError(StartError):
    """A bot was given an option, or a value, that it doesn't declare."""


def last_lines(data: bytes | bytearray, count: int = 12) -> str:
    """The end of a bot's output, safe to show."""
    lines = data[-300 * count :].decode(errors="replace").replace("\r\n", "\n").rstrip().split("\n")
    return "\n".join(map(printable, lines[-count:]))


class Player:
    """Start-up and readiness, on any channel. It has said hello once it is made."""

    def __init__(self, spec: BotSpec, channel: Channel) -> None:
        self.spec = spec
        self.channel = channel
        self.handshake = Handshake(channel.reader)
        self.options: tuple[tuple[str, str], ...] = ()
        self.greeted = False
        self.ended = False
        self.hung = False  # whether it was ended for giving no `readyok` after a game
        self.games = self.turns = 0
        self.clock = 0.0  # the seconds that it has used in all of them
        self._started = perf_counter()
        channel.send(f"{HELLO}\n".encode())

    def greet(self, startup: float) -> None:
        """Finish the handshake and set the options. Raises StartError."""
        left = startup - (perf_counter() - self._started)
        # While the referee waited for another bot, this one may have been stuck on a full pipe.
        self._await("grabugeok", self.handshake.receive, max(startup / 4, left), startup)
        try:
            self.options = self.handshake.settings(self.spec.options)
        except GrabugeError as error:
            self.end()
            raise OptionError(self.spec, str(error)) from None
        for name, value in self.options:
            self.channel.send(f"{format_setoption(name, value)}\n".encode())
        self.greeted = True

    def await_ready(self, startup: float) -> None:
        """Wait for the `readyok` that answers an `isready` already sent. Raises StartError."""
        receive = partial(receive_readyok, self.channel.reader)
        self._await("readyok", receive, startup, startup)

    def _await(
        self, word: str, receive: Callable[[bytes], bool], left: float, limit: float
    ) -> None:
        try:
            self.channel.exchange(b"", receive, left)
        except FaultError as fault:
            if fault.reason == "crash":
                cause = f'{self.crash_cause()} before "{word}"'
            elif fault.reason == "timeout":
                self.hung = self.games > 0
                why = self._misplaced(word) or self._why_silent(fault)
                cause = f'no "{word}" within {limit:g} s. {why}'
            else:
                cause = fault.cause
            self.end()
            raise StartError(self.spec, cause, self.log_tail()) from None

    def why_no_move(self, fault: FaultError, wait: str) -> str:
        """The cause of a crash or a timeout in a request. `wait` is as in "within 2 s"."""
        if fault.reason == "crash":
            return f"{self.crash_cause()} instead of answering"
        why = self._misplaced("bestmove") or fault.cause
        why = why or "Is it too slow, stuck, or not flushing its output?"
        return f'no "bestmove" {wait}. {why}'

    def _misplaced(self, word: str) -> str:
        """Says so if the awaited word did come, but behind other output on its line."""
        for line in last_lines(self.channel.received).split("\n"):
            if re.search(rf"\S.*{word}( \d.*)?$", line):
                return f'It wrote {quoted(line)}, but "{word}" must start its line'
        return ""

    def _why_silent(self, fault: FaultError) -> str:
        advice = (
            "Unflushed output is the usual cause: flush after each reply."
            ' If it is only slow to start, raise "startup"'
        )
        if fault.cause:
            return f"{fault.cause}. {advice}"
        if self.channel.received.strip():
            return f"It last wrote {quoted(last_lines(self.channel.received, 1))}. {advice}"
        return advice

    def crash_cause(self) -> str:
        """What became of it, once its output has closed."""
        return "its input to the referee ended"

    def log_tail(self) -> str:
        """The last lines of its standard error."""
        return ""

    def send_quit(self) -> None:
        """Ask it to exit."""
        if not self.ended:
            self.channel.send(b"quit\n")

    def end(self, grace: float = 0.0) -> None:
        """Be done with it, after giving it `grace` seconds to leave by itself."""
        self.ended = True

    def end_after_fault(self) -> None:
        """End it after a fault."""
        self.end(_FAULT_GRACE)


class BotProcess(Player):
    """A bot that runs as a process of ours."""

    def __init__(
        self,
        spec: BotSpec,
        spawner: Spawner,
        poller: Poller,
        sandbox: "Sandbox | None" = None,
        tap: Tap | None = None,
    ) -> None:
        """Start it. Raises StartError if its command can't be run."""
        try:
            self._child = child = launch(spawner, spec, sandbox)
        except LaunchError as error:
            raise StartError(spec, str(error)) from None
        self.ending: Ending | None = None
        self.tree = ProcessTree(child, wrappers=_SANDBOX_LEVELS if sandbox else 0)
        self.killed_quitting = False  # whether it was, through its own slowness
        self._cpu_at_quit: float | None = None
        self._poller = poller
        self._log = bytearray()
        self._log_mark = self._log_title = ""
        self._unclaimed = 0  # how much of the log's end `take_log` hasn't given out
        for pipe in (child.stdin, child.stdout, child.stderr):
            os.set_blocking(pipe, False)
        poller.watch(child.stderr, self._read_log)
        super().__init__(spec, Channel(child.stdin, child.stdout, poller, tap))

    def _read_log(self) -> bool:
        """Returns whether more may follow."""
        try:
            data = os.read(self._child.stderr, CHUNK)
        except BlockingIOError:
            return True
        if not data:
            self._poller.forget(self._child.stderr)
            return False
        if self.channel.tap:
            self.channel.tap("!", data)
        self._log += data
        del self._log[:-_KEPT_LOG]
        self._unclaimed += len(data)
        return True

    def mark_log(self, title: str) -> None:
        """Name the game that its next output belongs to."""
        self._log_mark = self._log_title = title

    def take_log(self) -> bytes:
        """The end of what it has logged since the last call, as whole lines below their mark."""
        size, self._unclaimed = self._unclaimed, 0
        if not size:
            return b""
        data = bytes(self._log[-size:]).removesuffix(b"\n") + b"\n"
        mark, self._log_mark = self._log_mark, self._log_title and f"{self._log_title}, continued"
        return f"--- {mark} ---\n".encode() + data if mark else data

    def log_tail(self) -> str:
        if not self.ended:
            self._read_log()
        return last_lines(self._log)

    def crash_cause(self) -> str:
        self._child.has_ended(0.25, self._read_log)
        self.end()
        if self.ending is None:
            raise SupervisorLostError
        return str(self.ending)

    def send_quit(self) -> None:
        self._cpu_at_quit = self.tree.cpu()
        super().send_quit()
        self._child.close_input()
        self.tree.resume()

    def end(self, grace: float = 0.0) -> None:
        if self.ended:
            return
        self.ended = True
        child = self._child
        try:
            if grace > 0:
                child.close_input()
                self.tree.resume()
                child.has_ended(grace, self._read_log)
            slow = self._is_slow_to_quit()
            self.ending = child.end()
            self.killed_quitting = slow and self.ending is not None and self.ending.code is None
            self._read_log()
        finally:
            self.tree.paused.clear()
            self._poller.forget(child.stderr)
            child.close()

    def _is_slow_to_quit(self) -> bool:
        """Whether it is asleep or working after `quit`, and not just waiting for a core."""
        if self._cpu_at_quit is None or self._child.has_ended():
            return False
        self.tree.scan()
        return self.tree.cpu() - self._cpu_at_quit > _EXIT_CPU or not self.tree.is_runnable()


class StdioPlayer(Player):
    """The `-` seat: whoever is at the other end of this process's standard input and output."""

    def __init__(self, spec: BotSpec, poller: Poller, tap: Tap | None = None) -> None:
        # A terminal shares its mode with the shell, and never fills up, so it is left blocking.
        mode = os.fstat(1).st_mode
        self._restore = (stat.S_ISFIFO(mode) or stat.S_ISSOCK(mode)) and os.get_blocking(1)
        if self._restore:
            os.set_blocking(1, False)
        super().__init__(spec, Channel(1, 0, poller, tap))

    def end(self, grace: float = 0.0) -> None:
        super().end()
        if self._restore:
            os.set_blocking(1, True)


def launch(
    spawner: Spawner, spec: BotSpec, sandbox: "Sandbox | None", *, build: bool = False
) -> Child:
    """Start a bot's command, or its build command. Raises LaunchError."""
    if sandbox:
        if not spec.cwd.is_dir():
            raise LaunchError(f"its folder {spec.cwd} does not exist")
        return spawner.start(sandbox.command(spec, writable=build), spec.cwd, os.environ)
    argv = spec.build_argv if build else spec.argv
    return spawner.start(argv, spec.cwd, spec.environment(build=build))
