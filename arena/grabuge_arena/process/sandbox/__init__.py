"""Untrusted bots, kept apart by bubblewrap. docs/sandbox.md says what that stops."""

import os
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from grabuge_arena.config.spec import DEFAULT_MEMORY, BotSpec
from grabuge_arena.process.sandbox import toolchains
from grabuge_arena.process.sandbox.mounts import forget_paths, plan_mounts, real
from grabuge_arena.process.sandbox.seccomp import system_call_filter
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable

MAX_TASKS = 128  # processes and threads
SCRATCH = 64  # MiB, in each of /tmp and /dev/shm
BUILD_TASKS = 1024
BUILD_SCRATCH = 1024
BUILD_MEMORY = 4096

_NOBODY = 65534
_INIT = Path(__file__).with_name("init.py")
_INSTALL = (
    "install bubblewrap 0.7 or later (apt install bubblewrap, dnf install bubblewrap,"
    " or conda install -c conda-forge bubblewrap)"
)
# Under a limit of 3 tasks, the first new thread must start and the fourth must not.
_PROBE = """
import resource, threading
resource.setrlimit(resource.RLIMIT_NPROC, (3, 3))
try:
    for _ in range(4):
        threading.Thread(target=threading.Event().wait, daemon=True).start()
except RuntimeError:
    print("limited" if threading.active_count() > 1 else "shared")
"""


@dataclass(frozen=True)
class Sandbox:
    """What a league keeps from its bots."""

    hidden: tuple[Path, ...] = ()  # the league file and the results folder
    folders: tuple[Path, ...] = ()  # every command bot's folder

    def check(self) -> None:
        """Try the sandbox. Raises GrabugeError, with the remedy, if it can't be enforced here."""
        forget_paths()
        try:
            self._try()
        except GrabugeError as error:
            raise GrabugeError(
                f"{error}.\nOr let every bot do all that you can: set"
                ' "sandbox: false" in the league file, and leave out --sandbox'
            ) from None

    def _try(self) -> None:
        if sys.platform != "linux":
            raise GrabugeError("the sandbox needs Linux: use a Linux machine with bubblewrap")
        probe = (sys.executable, "-I", "-S", "-c", _PROBE)
        argv = self._enclose(BotSpec("probe", cwd=Path("/")), probe, None, writable=False)
        try:
            trial = subprocess.run(
                argv, input=b"", capture_output=True, timeout=60, start_new_session=True
            )
        except (OSError, subprocess.TimeoutExpired):
            raise GrabugeError(f"the sandbox's bwrap doesn't run: {_INSTALL}") from None
        if trial.returncode:
            said = printable(trial.stderr.decode(errors="replace").strip()[-500:])
            raise GrabugeError(f"the sandbox can't start here ({said}): {_remedy(said)}")
        if trial.stdout.strip() != b"limited":
            raise GrabugeError(
                "the sandbox can't limit a bot's processes here:"
                " run the league as an ordinary user, on Linux 5.14 or later"
            )

    def command(self, spec: BotSpec, *, writable: bool = False) -> list[str]:
        """The arguments that run the bot, or with `writable` its build, in a sandbox.

        Start them in a new session, and end that process group to end all that is inside. If the
        bot's folder can't be enclosed they only say why and fail, as a broken bot would.
        """
        folder = spec.copy.top if spec.copy else None if spec.builtin else real(spec.cwd)
        try:
            return self._enclose(spec, spec.build_argv if writable else spec.argv, folder, writable)
        except (GrabugeError, OSError) as error:
            return ["/bin/sh", "-c", 'printf "sandbox: %s\\n" "$0" >&2; exit 126', str(error)]

    def _enclose(
        self, spec: BotSpec, argv: tuple[str, ...], folder: Path | None, writable: bool
    ) -> list[str]:
        if not (bwrap := shutil.which("bwrap")):
            raise GrabugeError(f"the sandbox needs the program bwrap: {_INSTALL}")
        shown = [*toolchains.system(spec.search_path), _INIT]
        cwd = spec.cwd if spec.copy else folder
        if cwd and not spec.confined:
            shown += toolchains.program(argv[0], cwd, spec.environment()["PATH"])
            shown += spec.copy.linked if spec.copy else ()
        memory = max(spec.memory or DEFAULT_MEMORY, BUILD_MEMORY if writable else 0)
        mounts, scratch = plan_mounts(
            shown,
            self.hidden,
            self.folders,
            folder,
            writable,
            BUILD_SCRATCH if writable else SCRATCH,
        )
        user = None
        if _can_leave_root():  # A build's files should belong to the owner of the folder.
            user = (folder.stat().st_uid if folder and writable else 0) or _NOBODY
        env = {**toolchains.environment(spec.search_path, scratch, memory), **spec.env}
        return [
            # Nothing of the arena's environment may be left in a process that the bot can see.
            *("/usr/bin/env", "-i", *toolchains.loader_environment(), os.path.abspath(bwrap)),
            *(() if user else ("--unshare-user", "--cap-drop", "ALL")),
            *("--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts"),
            *("--unshare-cgroup-try", "--hostname", "localhost", "--die-with-parent"),
            *mounts,
            *("--chdir", "/", "--as-pid-1", sys.executable, "-I", "-S", str(_INIT)),
            *(str(cwd or scratch), str(user or 0), "build" if writable else "play"),
            *(str(memory), str(BUILD_TASKS if writable else MAX_TASKS)),
            system_call_filter(os.uname().machine, writable).hex(),
            *(f"{name}={value}" for name, value in env.items()),
            "--",
            *argv,
        ]


def _can_leave_root() -> bool:
    """Root ignores limits on processes. The root of a one-user container doesn't, nor can leave."""
    if os.geteuid():
        return False
    ranges = (
        map(int, line.split()) for line in Path("/proc/self/uid_map").read_text().splitlines()
    )
    return any(first <= _NOBODY < first + size for first, _, size in ranges)


def _remedy(complaint: str) -> str:
    answer = subprocess.run(["bwrap", "--version"], input=b"", capture_output=True).stdout
    if old := re.match(rb"bubblewrap (0\.[0-6]\b[\d.]*)", answer):
        return (
            f"bubblewrap {old[1].decode()} is too old, and it needs 0.7 or later. Debian 12 and"
            " Ubuntu 24.04 have that. On an older system, put conda-forge's first on PATH"
            " (conda install -c conda-forge bubblewrap)"
        )
    if "Unknown option" in complaint:
        return _INSTALL
    return (
        "it needs user namespaces. Check that the sysctls user.max_user_namespaces and"
        " kernel.unprivileged_userns_clone are not 0. On Ubuntu 24.04 and later, give bwrap an"
        " AppArmor profile or set kernel.apparmor_restrict_unprivileged_userns=0. In Docker, run"
        " as an ordinary user with --security-opt seccomp=unconfined, apparmor=unconfined and"
        " systempaths=unconfined"
    )
