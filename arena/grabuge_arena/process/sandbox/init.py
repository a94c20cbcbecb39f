"""The first process in a sandbox: it starts the bot under its limits, and watches its memory.

    init.py FOLDER USER play|build MEMORY TASKS FILTER NAME=VALUE... -- PROGRAM ARGUMENT...

A script with few imports, since every start of a bot waits for it. As process 1 it takes no
signal from inside, and when it ends the kernel ends all the others.
"""

import ctypes
import errno
import os
import resource
import signal
import struct
import sys

MIB = 2**20
MAX_FILE = 1024 * MIB
MAX_SCRATCH_FILES = 50_000  # An empty file takes none of the scratch's size, but takes memory.
PAUSE = 0.1  # seconds between looks

_PR_SET_DUMPABLE, _PR_SET_SECCOMP, _PR_SET_SECUREBITS, _PR_CAP_AMBIENT = 4, 22, 28, 47
_SECCOMP_FILTER = _AMBIENT_RAISE = 2
_NO_SETUID_FIXUP = 4
_CLONE_NEWUSER = 0x10000000
_REMOUNT_READ_ONLY = 0x1000 | 0x20 | 0x2 | 0x1  # MS_BIND, MS_REMOUNT, MS_NOSUID, MS_RDONLY
_CAP_DAC_OVERRIDE, _CAP_FOWNER = 1, 3
_CAPABILITY_VERSION = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def _call(name: str, *arguments: int | bytes) -> None:
    words = (ctypes.c_ulong(each) if isinstance(each, int) else each for each in arguments)
    if getattr(_libc, name)(*words):
        raise OSError(ctypes.get_errno(), f"{name}: {os.strerror(ctypes.get_errno())}")


def _read(path: str) -> str:
    with open(path, "rb") as file:
        return file.read().decode(errors="replace")


def _write(path: str, text: str) -> None:
    with open(path, "wb") as file:
        file.write(text.encode())


def _say(message: str) -> None:
    os.write(2, os.fsencode(f"sandbox: {message}\n"))


def _fork_as(user: int, build: bool) -> int:
    """Fork as root, which no limit on processes binds, and make the child another user.

    The child gets a user namespace, so that its processes are counted apart from other bots'.
    It may still use the mounted files whoever owns them, as it could without the sandbox.
    """
    (await_child, child_done), (await_parent, parent_done) = os.pipe(), os.pipe()
    if child := os.fork():
        os.close(child_done)
        if os.read(await_child, 1):
            for table in ("uid_map", "gid_map"):
                ranges = map(str.split, _read(f"/proc/self/{table}").splitlines())
                same = "".join(f"{first} {first} {size}\n" for first, _, size in ranges)
                _write(f"/proc/{child}/{table}", same)
            # These are the machine's own, and root's: the child's rights must not reach them.
            devices = (f"/dev/{name}" for name in os.listdir("/dev") if name != "shm")
            for path in ("/proc", *(path for path in devices if not os.path.islink(path))):
                _call("mount", 0, path.encode(), 0, _REMOUNT_READ_ONLY, 0)
            os.write(parent_done, b".")
        return child
    _call("unshare", _CLONE_NEWUSER)
    os.write(child_done, b".")
    os.read(await_parent, 1)
    _call("prctl", _PR_SET_SECUREBITS, _NO_SETUID_FIXUP, 0, 0, 0)
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    kept = (_CAP_DAC_OVERRIDE, _CAP_FOWNER) if build else (_CAP_DAC_OVERRIDE,)
    mask = sum(1 << capability for capability in kept)
    header = struct.pack("Ii", _CAPABILITY_VERSION, 0)
    _call("capset", header, struct.pack("6I", mask, mask, mask, 0, 0, 0))
    for capability in kept:
        _call("prctl", _PR_CAP_AMBIENT, _AMBIENT_RAISE, capability, 0, 0)
    return 0


def _restrict(memory: int, tasks: int, program: bytes) -> None:
    code = ctypes.create_string_buffer(program)
    header = struct.pack("HP", len(program) // 8, ctypes.addressof(code))
    _call("prctl", _PR_SET_SECCOMP, _SECCOMP_FILTER, header, 0, 0)
    for kind, limit in (
        (resource.RLIMIT_CORE, 0),
        (resource.RLIMIT_FSIZE, MAX_FILE),
        (resource.RLIMIT_NPROC, tasks),
        (resource.RLIMIT_DATA, memory),  # RLIMIT_AS would stop Node, Go and Java from starting.
    ):
        ceiling = resource.getrlimit(kind)[1]
        lowest = limit if ceiling == resource.RLIM_INFINITY else min(limit, ceiling)
        resource.setrlimit(kind, (lowest, lowest))


def _become(argv: list[str], env: dict[str, str]) -> int:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    try:
        os.execvpe(argv[0], argv, env)
    except OSError as error:
        why = f"{error.strerror} (a bot sees only the system and its folder)"
        if error.errno == errno.ENOEXEC:
            why = "it has no #! line at its very start, and is not a program for this machine"
        _say(f"can't run {argv[0]}: {why}")
    return 127


def _bytes_in(path: str, keys: tuple[str, ...]) -> int:
    lines = _read(path).split("\n")
    return 1024 * sum(int(line.split()[1]) for line in lines if line.startswith(keys))


def _memory_of(process: str, exact: bool) -> int:
    """Private and shared memory. The `exact` figure is slow, and splits what forks share."""
    try:
        thread = f"/proc/{process}/task/{os.listdir(f'/proc/{process}/task')[-1]}"
        resident = _bytes_in(f"{thread}/status", ("RssAnon:", "RssShmem:"))
    except (OSError, IndexError):
        return 0  # It has just ended.
    try:
        keys = ("Pss_Anon:", "Pss_Shmem:")
        return _bytes_in(f"{thread}/smaps_rollup", keys) if exact else resident
    except OSError:
        return resident


def _excess(memory: int) -> str:
    """The limit that the bot is over, if any. The kernel's own bind each process alone."""
    processes = [name for name in os.listdir("/proc") if name.isdigit() and name != "1"]
    if all(sum(_memory_of(each, exact) for each in processes) > memory for exact in (False, True)):
        return f"{memory // MIB} MiB of memory"
    for usage in map(os.statvfs, ("/tmp", "/dev/shm")):
        is_scratch = usage.f_blocks * usage.f_frsize <= MAX_FILE  # and not a bot's own folder
        if is_scratch and usage.f_files - usage.f_ffree > MAX_SCRATCH_FILES:
            return f"{MAX_SCRATCH_FILES:,} scratch files"
    return ""


def _end_all() -> None:
    """End the sandbox's other processes. The kernel would too, but would lose their CPU time."""
    try:
        os.kill(-1, signal.SIGKILL)
        while True:
            os.wait()
    except (ProcessLookupError, ChildProcessError):
        return


def _watch(bot: int, memory: int) -> int:
    """The bot's exit status, with 128 added to a signal's number as a shell does."""
    before = ""
    while True:
        signal.sigtimedwait([signal.SIGCHLD], PAUSE)
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == bot:
                _end_all()
                code = os.waitstatus_to_exitcode(ended[1])
                return code if code >= 0 else 128 - code
        # Twice running, since for a moment a spawned child shows its parent's memory.
        if (excess := _excess(memory)) and before:
            _end_all()
            _say(f"the bot was ended for passing its limit of {excess}")
            return 128 + signal.SIGKILL
        before = excess


def main() -> int:
    """Start the program, and outlive it."""
    if os.getpid() != 1:
        return 126  # Outside a sandbox, `_end_all` would end every process of the user's.
    folder, user, job, memory, tasks, program, *rest = sys.argv[1:]
    split = rest.index("--")
    env = dict(variable.split("=", 1) for variable in rest[:split])
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    try:
        _write("/proc/self/oom_score_adj", "1000")  # If memory runs out, bots go first.
        _call("prctl", _PR_SET_DUMPABLE, 0, 0, 0, 0)  # No debugger can take this process over.
        if bot := _fork_as(int(user), job == "build") if int(user) else os.fork():
            return _watch(bot, int(memory) * MIB)
        os.chdir(folder)
        _restrict(int(memory) * MIB, int(tasks), bytes.fromhex(program))
    except OSError as error:
        _say(str(error))
        return 126
    return _become(rest[split + 1 :], env)


if __name__ == "__main__":
    os._exit(main())
