"""A small program that starts bots and makes sure that none of their processes is left.

A `Spawner` runs one copy, which forks a *supervisor* for each bot. The supervisor is the bot's
parent and adopts its orphans. When the bot exits, or the supervisor's socket closes (as it does
however the referee dies), the supervisor kills all that descends from the bot, even a daemon in a
new session. If a supervisor is itself killed, the first copy inherits its processes and kills them.

It runs without site-packages and imports the C halves of `signal` and `socket`, since a single
game waits for it to start. Messages are marshalled, as both ends run the same interpreter:

    referee: (argv, cwd, env)    supervisor: (pid, "") or (0, why it can't start)
    referee: shuts its side      supervisor: (exit code or None if it was killed, CPU seconds)
"""

import errno
import marshal
import os
import select
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    import socket
    from collections.abc import Callable, Container
else:
    import _signal as signal
    import _socket as socket

_PR_SET_CHILD_SUBREAPER = 36
_LINGER = 1.0  # seconds for the supervisors to finish, once the referee has gone


def main() -> None:
    """Fork a supervisor for each four descriptors that arrive: a bot's three, then its own."""
    # No bot may inherit what the referee was given, such as a worker's line to the arena.
    os.closerange(3, max(map(int, os.listdir("/dev/fd"))) + 1)
    adopt_orphans = _subreaper()
    adopt_orphans()
    # No supervisor is left as a zombie, and no bot's CPU time is counted as the referee's.
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    referee = socket.socket(fileno=0)
    supervisors: dict[int, int] = {}  # the pid of each, by a pipe that closes when it ends
    while True:
        ready = select.select([0, *supervisors], [], [])[0]
        if ready != [0]:
            _collect([pipe for pipe in ready if pipe], supervisors)
            continue
        _, rights, _, _ = referee.recvmsg(1, socket.CMSG_SPACE(4 * 4))
        if not rights:
            break
        referee.send(b"+")  # Only now may it close its copies.
        *streams, control = memoryview(rights[0][2]).cast("i")
        for descriptor in (*streams, control):
            os.set_inheritable(descriptor, False)
        pipe, done = os.pipe()
        try:
            if (supervisor := os.fork()) == 0:
                try:
                    adopt_orphans()
                    _supervise(streams, control)
                    os.write(done, b"+")
                finally:
                    os._exit(0)
            supervisors[pipe] = supervisor
        except OSError:
            os.close(pipe)  # The referee finds the supervisor's socket closed, and reports that.
        for descriptor in (*streams, control, done):
            os.close(descriptor)
    while supervisors and (ready := select.select(list(supervisors), [], [], _LINGER)[0]):
        _collect(ready, supervisors)


def _collect(pipes: list[int], supervisors: dict[int, int]) -> None:
    """Forget the supervisors that have ended. If one was killed, kill the processes it left."""
    finished = [os.read(pipe, 1) for pipe in pipes]
    for pipe in pipes:
        os.close(pipe)
        del supervisors[pipe]
    if not all(finished):
        while strays := _descendants(spared=supervisors.values()):
            _kill(list(strays))
            time.sleep(0.002)


def _subreaper() -> "Callable[[], object]":
    """A function that makes its caller the parent of its descendants' orphans, where one can be."""
    try:
        import ctypes

        prctl = ctypes.CDLL(None).prctl
    except (ImportError, AttributeError):
        return lambda: None
    return lambda: prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def _supervise(streams: list[int], control: int) -> None:
    # Linux often shares the cores by session, and then one bot's threads can't starve another bot.
    os.setsid()
    null = os.open(os.devnull, os.O_RDWR)
    for standard in (0, 2):  # Nobody should wait on these for a supervisor.
        os.dup2(null, standard)
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    with open(control, "rb", closefd=False) as messages:
        argv, cwd, env = marshal.load(messages)
    try:
        bot = _spawn(argv, cwd, env, streams)
    except (OSError, ValueError) as error:
        os.write(control, marshal.dumps((0, str(error))))
        return
    try:
        for descriptor in streams:
            os.close(descriptor)
        os.write(control, marshal.dumps((bot, "")))
        code = _wait(bot, control, woken)
    finally:
        cpu = _kill_all(bot)
    os.write(control, marshal.dumps((code, cpu)))


def _spawn(argv: list[str], cwd: str, env: dict[str, str], streams: list[int]) -> int:
    if not os.path.isdir(cwd):
        raise OSError(f"its folder {cwd} does not exist")
    os.chdir(cwd)
    os.environ["PATH"] = env.get("PATH", os.defpath)
    try:
        return os.posix_spawnp(
            argv[0],
            argv,
            env,
            file_actions=[(os.POSIX_SPAWN_DUP2, fd, index) for index, fd in enumerate(streams)],
            setpgroup=0,
            setsigdef=(signal.SIGPIPE, signal.SIGXFSZ, signal.SIGINT, signal.SIGHUP),
        )
    except FileNotFoundError:
        if not os.path.isfile(argv[0]):
            why = "was not found"
        elif "/" in argv[0]:
            why = "names an interpreter that was not found (check its #! line and line endings)"
        else:
            why = f"was not found on PATH (for the file in its folder, write ./{argv[0]})"
    except PermissionError:
        why = "is not executable (chmod +x it, or put its interpreter before it)"
    except OSError as error:
        why = f"can't be run: {error.strerror}"
        if error.errno == errno.ENOEXEC:
            why = "has no #! line at its very start, and is not a program for this machine"
    raise OSError(f'"{argv[0]}" {why}')


def _wait(bot: int, control: int, woken: int) -> int | None:
    """The bot's exit code, or None if the referee lets go of it first."""
    while True:
        pid, status = os.waitpid(-1, os.WNOHANG)
        if pid == bot:
            return os.waitstatus_to_exitcode(status)
        if pid == 0:
            if woken not in select.select([control, woken], [], [])[0]:
                return None
            os.read(woken, 4096)


def _kill_all(bot: int) -> float:
    """Kill every descendant, and give the CPU time that they and the dead ones have used."""
    living = _descendants() if _reap() else {}
    spent = os.times()
    cpu = spent.children_user + spent.children_system + sum(living.values())
    victims = [-bot, *living]
    while True:
        _kill(victims)
        for pause in (0, 0.0005, 0.002, 0.01):
            time.sleep(pause)
            if not _reap():
                return cpu
        victims = list(_descendants())


def _kill(victims: list[int]) -> None:
    for pid in victims:
        try:  # noqa: SIM105 (contextlib is slow to import)
            os.kill(pid, signal.SIGKILL)
        except OSError:
            pass


def _reap() -> bool:
    """Collect the children that have ended. Returns whether any is left."""
    try:
        while os.waitpid(-1, os.WNOHANG)[0]:
            pass
    except ChildProcessError:
        return False
    return True


def _descendants(spared: "Container[int]" = ()) -> dict[int, float]:
    """The CPU seconds of each process below this one. Empty where there is no /proc."""
    children: dict[int, list[tuple[int, int]]] = {}
    for name in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else ()):
        try:
            with open(f"/proc/{name}/stat", "rb", buffering=0) as file:
                fields = file.read(4096).rpartition(b")")[2].split()
            ticks = sum(map(int, fields[11:15]))
            children.setdefault(int(fields[1]), []).append((int(name), ticks))
        except (OSError, IndexError):
            continue
    found = {}
    parents = [os.getpid()]
    while parents:
        for pid, ticks in children.pop(parents.pop(), ()):
            if pid not in spared:
                found[pid] = ticks / os.sysconf("SC_CLK_TCK")
                parents.append(pid)
    return found


if __name__ == "__main__":
    try:
        main()
    except ConnectionError:
        sys.exit(0)
