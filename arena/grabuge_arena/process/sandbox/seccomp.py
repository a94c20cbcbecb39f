"""The system calls that would get round namespaces and limits, as a seccomp program."""

import errno
import struct
from functools import cache

from grabuge_protocol import GrabugeError

_MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}  # the kernel's AUDIT_ARCH values
# Each call's number on those machines, where it exists.
_NUMBERS: dict[str, tuple[int, int | None]] = {
    "add_key": (248, 217),
    "bpf": (321, 280),
    "cachestat": (451, 451),
    "chmod": (90, None),
    "clone": (56, 220),
    "clone3": (435, 435),
    "creat": (85, None),
    "fanotify_init": (300, 262),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "fcntl": (72, 25),
    "flock": (73, 32),
    "futimesat": (261, None),
    "inotify_init": (253, None),
    "inotify_init1": (294, 26),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "mincore": (27, 232),
    "mknod": (133, None),
    "mknodat": (259, 33),
    "msgget": (68, 186),
    "open": (2, None),
    "openat": (257, 56),
    "openat2": (437, 437),
    "perf_event_open": (298, 241),
    "request_key": (249, 218),
    "semget": (64, 190),
    "shmget": (29, 194),
    "socket": (41, 198),
    "syslog": (103, 116),
    "unshare": (272, 97),
    "utime": (132, None),
    "utimensat": (280, 88),
    "utimes": (235, None),
}
# These seem not to exist, which libraries cope with best.
_ABSENT = (
    *("add_key", "request_key", "keyctl", "syslog", "bpf", "perf_event_open"),  # the machine's
    *("memfd_create", "memfd_secret", "shmget", "msgget", "semget"),  # memory outside the limit
    *("clone3", "openat2", "io_uring_setup"),  # their arguments can't be checked
    *("inotify_init", "inotify_init1", "fanotify_init", "mincore", "cachestat"),  # others' reads
)
_LOCKS = (6, 7, 37, 38)  # fcntl's F_SETLK and F_SETLKW, and their OFD forms
_WATCHES = (1024, 1026, 1036)  # F_SETLEASE, F_NOTIFY, F_SET_RW_HINT
_FAMILIES = (1, 2, 10, 16)  # Unix, IPv4, IPv6 and netlink: those that a namespace confines
_CLONE_NEWUSER = 0x10000000  # with which a bot could mount more scratch
_SET_ID = 0o6000  # which a build must not leave on a file
_MODE_ARGUMENT = {
    "chmod": 1,
    "fchmod": 1,
    "fchmodat": 2,
    "fchmodat2": 2,
    "creat": 1,
    "open": 2,
    "openat": 3,
    "mknod": 1,
    "mknodat": 2,
}

_LOAD, _IF_EQUAL, _IF_AT_LEAST, _IF_ANY_BIT, _RETURN = 0x20, 0x15, 0x35, 0x45, 0x06
_NUMBER, _MACHINE, _ARGUMENTS = 0, 4, 16  # offsets in the kernel's seccomp_data
_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_X32 = 0x40000000


def _step(code: int, value: int, skip_if: int = 0, skip_unless: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if, skip_unless, value)


def _when(test: int, value: int, then: bytes) -> bytes:
    return _step(test, value, skip_unless=len(then) // 8) + then


def _fail(error: int) -> bytes:
    """With 0, the call does nothing and succeeds."""
    return _step(_RETURN, _ERRNO | error)


def _argument(index: int) -> bytes:
    return _step(_LOAD, _ARGUMENTS + 8 * index)


@cache
def system_call_filter(machine: str, build: bool) -> bytes:
    """The program for a build, or for a bot at play."""
    if machine not in _MACHINES:
        raise GrabugeError(f"the sandbox needs an x86-64 or ARM64 machine, and this is {machine}")
    allow = _step(_RETURN, _ALLOW)

    def without(index: int, bits: int) -> bytes:
        return _argument(index) + _when(_IF_ANY_BIT, bits, _fail(errno.EPERM)) + allow

    verdicts = dict.fromkeys(_ABSENT, _fail(errno.ENOSYS))
    verdicts["clone"] = verdicts["unshare"] = without(0, _CLONE_NEWUSER)
    families = b"".join(_when(_IF_EQUAL, family, allow) for family in _FAMILIES)
    verdicts["socket"] = _argument(0) + families + _fail(errno.EAFNOSUPPORT)
    if build:
        verdicts |= {name: without(index, _SET_ID) for name, index in _MODE_ARGUMENT.items()}
    else:
        # All sandboxes share the system's files: a lock on one, or /dev/null's date, is a note.
        verdicts["flock"] = _fail(0)
        verdicts |= dict.fromkeys(("utime", "utimes", "futimesat"), _fail(errno.EPERM))
        # `touch` takes success with a path and no date to mean that the file exists.
        by_descriptor = _argument(1) + _when(_IF_EQUAL, 0, _fail(0))
        undated = _argument(2) + _when(_IF_EQUAL, 0, _fail(errno.EPERM))
        verdicts["utimensat"] = by_descriptor + undated + _fail(0)
        locks = b"".join(_when(_IF_EQUAL, lock, _fail(0)) for lock in _LOCKS)
        watches = b"".join(_when(_IF_EQUAL, watch, _fail(errno.EINVAL)) for watch in _WATCHES)
        verdicts["fcntl"] = _argument(1) + locks + watches + allow
    # A 32-bit call has other numbers, and would slip past.
    program = _step(_LOAD, _MACHINE) + _step(_IF_EQUAL, _MACHINES[machine], skip_if=1)
    program += _fail(errno.ENOSYS) + _step(_LOAD, _NUMBER)
    program += _when(_IF_AT_LEAST, _X32, _fail(errno.ENOSYS))
    for name, verdict in verdicts.items():
        if (number := _NUMBERS[name][list(_MACHINES).index(machine)]) is not None:
            program += _when(_IF_EQUAL, number, verdict)
    return program + allow
