"""Files that a bot reaches by an absolute path, and so reads where they are.

They can't be frozen. Their digests are part of the version, and a game is kept only if their
signatures are the same after it as they were when those digests were taken.
"""

import glob
import json
import os
import shutil
import site
import stat
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase
from itertools import islice
from urllib.parse import unquote, urlparse

from grabuge_arena.config import kinds
from grabuge_arena.config.command import command_paths
from grabuge_arena.config.kinds import is_code, is_interpreter, is_left_out, names_in, read_start
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.store.copies import Signature, Source, signature

_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/dev", "/proc", "/sys", "/nix")
_IMPORT_PATHS = ("PYTHONPATH", "NODE_PATH", "CLASSPATH", "PERL5LIB", "RUBYLIB")
_PACKAGES = "lib/python*/site-packages"
_MOST_FOLDERS = 1000  # that are searched for code below one path


def absolute_paths(spec: BotSpec, near: Sequence[str]) -> list[str]:
    """Those that its keys name, and those in the folders `near` that it may import from unasked."""
    places = {
        x for key, value in spec.env.items() if key not in _IMPORT_PATHS for x in value.split(":")
    }
    named = (x for x in spec.named_paths if x[0] == "/" and (x not in places or os.path.isfile(x)))
    inherited = (os.environ.get(x, "").split(":") for x in _IMPORT_PATHS if x not in spec.env)
    unasked = [path for paths in inherited for path in paths if path.startswith("/")]
    unasked += _editable_installs(spec)
    for packages in ("node_modules/*", "node_modules/@*/*"):  # as `npm link` leaves them
        unasked += map(os.path.realpath, filter(os.path.islink, map(str, spec.cwd.glob(packages))))
    found = [*named, *(x for x in unasked if kinds.lies_in(os.path.realpath(x), near))]
    return [x for x in found if not is_installed(x)]


def is_installed(path: str) -> bool:
    """Whether it belongs to the system, to an interpreter or to an environment."""
    real = os.path.realpath(path)
    if is_interpreter(path) and not os.path.isdir(path):
        return True
    folders = (path, os.path.dirname(os.path.dirname(path)))  # as of ENV and ENV/bin/tool
    if any(kinds.is_environment("", names_in(x)) for x in folders):
        return True
    system = kinds.lies_in(real, _SYSTEM) and not kinds.lies_in(real, ("/usr/src", "/dev/shm"))
    return system or any(x in ("site-packages", "node_modules") for x in real.split("/"))


def _editable_installs(spec: BotSpec) -> Iterator[str]:
    """The projects that `pip install -e` has put in its Python environment, less Grabuge."""
    if spec.builtin:
        return
    program = shutil.which(spec.command[0], path=spec.environment()["PATH"])
    programs = [program or "", *(str(spec.cwd / x) for x in command_paths(spec.command))]
    prefixes = {os.path.dirname(os.path.dirname(x)) for x in programs if "/bin/" in x}
    prefixes |= {f"{spec.cwd}/.venv", f"{spec.cwd}/venv", site.getuserbase()}
    for packages in (x for y in prefixes for x in glob.glob(f"{glob.escape(y)}/{_PACKAGES}")):
        for name in names_in(packages):
            if name.endswith(".dist-info") and not name.startswith("grabuge-"):
                with suppress(ValueError, KeyError, TypeError):
                    origin = json.loads(read_start(f"{packages}/{name}/direct_url.json", 1 << 16))
                    if origin["dir_info"]["editable"]:
                        yield unquote(urlparse(origin["url"]).path)
            elif name.endswith(".pth") and "grabuge" not in name:
                lines = os.fsdecode(read_start(f"{packages}/{name}", 1 << 16)).splitlines()
                yield from (line.strip() for line in lines if line.startswith("/"))


def reached_from(path: str) -> Iterator[str]:
    """A file with the code that it may import from beside it, or all the code in a folder."""
    if is_file := os.path.isfile(path):
        yield path
        if not kinds.is_source(path):
            return
    top = os.path.dirname(os.path.realpath(path)) if is_file else path
    for folder, inner, names in islice(os.walk(top), _MOST_FOLDERS):
        inner[:] = [x for x in inner if _may_hold_code(x, names_in(f"{folder}/{x}"), is_file)]
        alike = (x for x in names if not is_file or x.endswith(os.path.splitext(path)[1]))
        yield from filter(is_code, (f"{folder}/{x}" for x in alike if not is_left_out(x)))


def _may_hold_code(name: str, inside: list[str], only_packages: bool) -> bool:
    ours = any(mark in inside for mark in (*kinds.ARENA_MARKS, *kinds.BUILD_TREE_MARKS))
    wanted = "__init__.py" in inside or not (only_packages or ours)
    return wanted and not (is_left_out(name) or kinds.is_environment(name, inside))


def _is_shared(path: str) -> bool:
    """Whether it is the root, or a folder such as /tmp, whose files are anybody's."""
    return path == "/" or (os.path.isdir(path) and bool(os.stat(path).st_mode & stat.S_ISVTX))


def pinned_files(spec: BotSpec, near: Sequence[str]) -> dict[str, Source]:
    """By their paths. With `watch`, data counts only if a pattern matches it."""
    named = (x for x in absolute_paths(spec, near) if not _is_shared(x))
    paths = [x for path in named for x in reached_from(path)]
    for pattern in filter(os.path.isabs, spec.watch or ()):
        paths += islice(glob.iglob(pattern, recursive=True), kinds.MAX_FILES)
    sources = {}
    for path in paths:
        watched = spec.watch is None or any(fnmatchcase(path, x) for x in spec.watch)
        if os.path.isfile(path) and (is_code(path) or watched) and not path.endswith(".log"):
            with suppress(OSError):
                sources[path] = Source(os.path.realpath(path), os.stat(path))
    return sources


def changed_file(signatures: Mapping[str, Signature]) -> str | None:
    """One of these files that has been written, replaced or removed, if there is one."""
    for path, known in signatures.items():
        with suppress(OSError):
            if signature(os.stat(path)) == known:
                continue
        return path
    return None
