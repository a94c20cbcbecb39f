"""Starting processes through supervisor.py, and ending them."""

import contextlib
import marshal
import os
import select
import signal
import socket
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from grabuge_protocol import GrabugeError

_SUPERVISOR = os.path.join(os.path.dirname(__file__), "supervisor.py")


class LaunchError(GrabugeError):
    """The command can't be run."""


class SupervisorLostError(GrabugeError):
    """A process of the referee's own was killed or couldn't be made. No bot is to blame."""

    def __init__(self, message: str = "") -> None:
        super().__init__(
            message
            or "a process that the referee needs was killed or couldn't be started:"
            " is the machine out of memory or processes?"
        )


class Ending(NamedTuple):
    """How a process ended."""

    code: int | None  # negative for a signal; None if it was still running when it was ended
    cpu: float  # seconds, its descendants' included

    def __str__(self) -> str:
        if self.code is None:
            return "it closed its standard output"
        if self.code < 0:
            return f"it was killed by signal {-self.code} ({signal.strsignal(-self.code)})"
        return f"it exited with status {self.code}"


class Child:
    """A running command: our ends of its three pipes, and the line to its supervisor."""

    def __init__(self, stdin: int, stdout: int, stderr: int, control: socket.socket) -> None:
        self.stdin, self.stdout, self.stderr = stdin, stdout, stderr
        self.pid = 0
        self._control = control

    def has_ended(self, within: float = 0.0, read_log: Callable[[], bool] | None = None) -> bool:
        """Whether the process and all its descendants are gone, waiting up to `within` seconds.

        Meanwhile `read_log` keeps its standard error from filling, and returns false at its end.
        """
        deadline = time.monotonic() + within
        poll = select.poll()
        poll.register(self._control, select.POLLIN)
        if read_log:
            poll.register(self.stderr, select.POLLIN)
        while ready := poll.poll(1000 * (left := max(0.0, deadline - time.monotonic()))):
            if self._control.fileno() in dict(ready):
                return True
            if not left:
                break
            if not (read_log and read_log()):
                poll.unregister(self.stderr)
        return False

    def close_input(self) -> None:
        """Give it the end of its input."""
        stdin, self.stdin = self.stdin, -1  # First, or Ctrl-C could have it closed twice.
        if stdin >= 0:
            os.close(stdin)

    def end(self) -> Ending | None:
        """Kill what is left of it and wait for that. None means that its supervisor was lost."""
        with contextlib.suppress(OSError):
            self._control.shutdown(socket.SHUT_WR)
        try:
            if self.has_ended(within=5.0):
                return Ending(*self._message())
        except SupervisorLostError:
            pass
        if self.pid:
            with contextlib.suppress(OSError):
                os.killpg(self.pid, signal.SIGKILL)
        return None

    def close(self) -> None:
        """Release the descriptors."""
        self.close_input()
        os.close(self.stdout)
        os.close(self.stderr)
        self._control.close()

    def _message(self) -> Any:
        try:
            with self._control.makefile("rb", buffering=0) as messages:
                return marshal.load(messages)
        except (EOFError, OSError):
            raise SupervisorLostError from None


class Spawner:
    """Owns the supervisor program. Whatever it starts dies with this process, however that dies."""

    def __init__(self) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            self._pid = os.posix_spawn(
                sys.executable,
                [sys.executable, "-I", "-S", _SUPERVISOR],
                os.environ,
                file_actions=[
                    (os.POSIX_SPAWN_DUP2, theirs.fileno(), 0),
                    (os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0),
                ],
                # Out of our process group, so that Ctrl-C doesn't reach it. Not `setsid`, which
                # Pythons built for an old C library, such as conda-forge's, lack.
                setpgroup=0,
            )

    def start(self, argv: Sequence[str], cwd: Path, env: Mapping[str, str]) -> Child:
        """Run a command. Raises LaunchError if it can't be run."""
        control, supervisors = socket.socketpair()
        (in_read, in_write), (out_read, out_write), (log_read, log_write) = (
            os.pipe() for _ in range(3)
        )
        child = Child(in_write, out_read, log_read, control)
        theirs = [in_read, out_write, log_write, supervisors.detach()]
        try:
            try:
                socket.send_fds(self._socket, [b"+"], theirs)
                # macOS can lose descriptors that are closed while they are on their way.
                if not self._socket.recv(1):
                    raise SupervisorLostError
            finally:
                for descriptor in theirs:
                    os.close(descriptor)
            control.sendall(marshal.dumps((list(argv), str(cwd), dict(env))))
            child.pid, problem = child._message()
            if problem:
                raise LaunchError(problem)
        except BaseException as error:
            child.close()
            if isinstance(error, ConnectionError):
                raise SupervisorLostError from None
            raise
        return child

    def close(self) -> None:
        """End the supervisor program. Each Child must be ended by its owner."""
        self._socket.close()
        with contextlib.suppress(ChildProcessError):
            os.waitpid(self._pid, 0)
