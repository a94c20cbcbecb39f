"""What a sandbox borrows from the machine: the system, its languages and a few variables."""

import os
import shutil
import site
import sys
from functools import cache
from pathlib import Path

import grabuge_bots
import grabuge_protocol
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.process.sandbox.mounts import real

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store")
# Only what programs need in order to start: /etc also holds the machine's secrets.
_ETC = (
    *("alternatives", "ld.so.cache", "ld-musl-*", "localtime", "passwd", "group", "hosts"),
    *("nsswitch.conf", "ssl/openssl.cnf", "crypto-policies", "java*", "python3*", "R", "mono"),
)
# Those on the arena's PATH are shown to every bot, so an entry's command decides nothing.
_LANGUAGES = (
    *("python3", "python", "pypy3", "node", "java", "javac", "go", "rustc", "cargo"),
    *("cc", "c++", "gcc", "g++", "clang", "make", "ruby", "perl"),
)
_INSTALLED = ("bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg")
_WHOLE_IF = ("conda-meta", "lib/modules", "jre/lib", "pkg/tool")  # conda, a JDK, JDK 8, Go
_INHERITED = (
    *("LD_LIBRARY_PATH", "PYTHONPATH", "JAVA_HOME", "GOROOT"),
    *("PYENV_VERSION", "RUSTUP_TOOLCHAIN", "RUST_BACKTRACE"),
)


def system(first: tuple[Path, ...]) -> tuple[Path, ...]:
    """The paths that every bot may read. `first` are the folders of the league's key `path`."""
    return _system(first, _search_path(first))


def _search_path(first: tuple[Path, ...]) -> str:
    return BotSpec("any", cwd=Path("/"), search_path=first).environment()["PATH"]


@cache
def _system(first: tuple[Path, ...], search_path: str) -> tuple[Path, ...]:
    paths = [Path(path) for path in _SYSTEM]
    paths += (path for pattern in _ETC for path in sorted(Path("/etc").glob(pattern)))
    paths.append(Path(sys.executable))
    for prefix in (sys.prefix, sys.base_prefix):
        paths += _installation(Path(prefix))
    paths += (Path(path) for path in sys.path if path.endswith(("site-packages", "dist-packages")))
    # The packages alone: the rest of an editable checkout is not the bots' business.
    paths += (Path(package.__path__[0]) for package in (grabuge_bots, grabuge_protocol))
    absolute = os.pathsep.join(filter(os.path.isabs, search_path.split(os.pathsep)))
    for name in _LANGUAGES:
        if found := shutil.which(name, path=absolute):
            paths += _with_installation(Path(found))
    for folder in first:
        paths += (folder, *(_installation(folder.parent) if folder.name == "bin" else ()))
    paths.append(_rustup_home())
    return tuple(path for path in dict.fromkeys(paths) if os.path.exists(path))


def program(name: str, folder: Path, search_path: str) -> list[Path]:
    """What else is needed by the program that the league's own file gives a bot."""
    found = shutil.which(
        os.path.join(folder, name) if "/" in name else name,
        path=os.pathsep.join(
            os.path.join(folder, entry) for entry in search_path.split(os.pathsep)
        ),
    )
    if not found:
        return []
    if not Path(os.path.abspath(found)).is_relative_to(folder):
        return _with_installation(Path(found))
    # The bot's author made this link, so follow it only to a virtual environment's interpreter.
    prefix = real(Path(found)).parent.parent
    if prefix.is_relative_to(folder) or not any(prefix.glob("lib/py*3*/os.py")):
        return []
    parts = (part for part in _installation(prefix) if real(part).is_relative_to(prefix))
    return [Path(found), *parts]


def _with_installation(executable: Path) -> list[Path]:
    paths = [executable]
    for place in (executable.parent, real(executable).parent):
        if place.name == "shims":  # pyenv and its kin
            paths.append(place.parent)
        elif place.name == "bin":
            paths += _installation(place.parent)
    return paths


def _installation(prefix: Path) -> list[Path]:
    """The parts of a prefix that hold programs. The rest may be private, as in ~/.cargo."""
    if real(Path(os.path.expanduser("~"))).is_relative_to(real(prefix)):
        return []
    if any(os.path.exists(prefix / mark) for mark in _WHOLE_IF):
        return [prefix]
    return [prefix / part for part in _INSTALLED if os.path.exists(prefix / part)]


def _rustup_home() -> Path:
    return Path(os.path.abspath(os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")))


def environment(first: tuple[Path, ...], scratch: Path, memory: int) -> dict[str, str]:
    """The variables that a bot starts with, before its own."""
    return {
        "PATH": _search_path(first),
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        "HOME": str(scratch),
        "TMPDIR": str(scratch),
        "LANG": "C.UTF-8",
        # These two would otherwise be sought under the new HOME.
        "RUSTUP_HOME": str(_rustup_home()),
        "PYTHONUSERBASE": site.getuserbase(),
        "RUSTUP_AUTO_INSTALL": "0",
        # A JVM sizes its heap from the whole machine, and may not start within the limit.
        # Every Java takes these two options, unlike -XX:MaxRAM and its kin.
        "JAVA_TOOL_OPTIONS": f"-Xms8m -Xmx{memory * 6 // 10}m",
    }


def loader_environment() -> list[str]:
    """What bwrap and the arena's Python may need in order to start at all."""
    folders = filter(os.path.isabs, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    return [f"LD_LIBRARY_PATH={path}"] if (path := os.pathsep.join(folders)) else []
