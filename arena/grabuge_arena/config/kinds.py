"""Kinds of file and folder: those that no copy holds, those that are linked, and code."""

import os
import re
from collections.abc import Container
from contextlib import suppress

MAX_FILES = 100_000  # and folders, in one copy
MAX_BYTES, MAX_ENTRY_BYTES = 4 << 30, 1 << 30

_LEFT_OUT = re.compile(
    # Version control, caches, and what editors and desktops leave
    r"\.git(ignore|attributes|modules|keep|hub)?|\.hg|\.svn|\.jj|__pycache__|\.(\w+_)?cache"
    r"|\.gradle|\.tox|\.ipynb_checkpoints|\.idea|\.vscode|__MACOSX|\._.*|\.DS_Store|Thumbs\.db"
    r"|desktop\.ini|\.?#.*#|\.#.*|.*~|.*___jb_.*|.*\.(sw[n-p]|bak|orig|rej|tmp)"
    # Logs, and Grabuge's own
    r"|.*\.log|nohup\.out|league\.ya?ml|.*\.results",
    re.DOTALL,
)
_SOURCE = re.compile(
    r".*\.(pyx?|[cm]?[jt]sx?|[ch]([ch]|pp|xx)?|rs|go|java|kts?|scala|clj|[cf]s|swift|zig|nim|d|ml"
    r"|hs|exs?|erl|rb|p[lm]|php|lua|jl|r|tcl|lisp|scm|rkt|awk|(ba|z)?sh|mk|cmake|gradle|f90|pas"
    r"|dart|asm|s)|(.*/)?(gnu)?makefile",
    re.IGNORECASE | re.DOTALL,
)
_COMPILED = re.compile(r".*\.(o|a|so|dylib|exe|class|jar|py[cz]|wasm)", re.DOTALL)
# How ELF, Mach-O, Java, Windows and WebAssembly programs start
_COMPILED_STARTS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe", b"MZ\x90\0", b"\0asm")
_INTERPRETER = re.compile(
    r"(python|pypy|node|nodejs|deno|bun|java|ruby|perl|php|lua|luajit|julia|dotnet|mono|Rscript"
    r"|tclsh|racket|guile|sbcl|swipl|escript|elixir|awk|gawk|env|uv|sh|bash|dash|zsh|ksh)[\d.]*t?"
)
# A folder is known by a file that it holds.
ARENA_MARKS = ("results.sqlite", ".grabuge-files.json", ".grabuge-private")
BUILD_TREE_MARKS = ("CMakeCache.txt", "CACHEDIR.TAG", ".rustc_info.json", "maven-status")
_ENVIRONMENT_MARKS = ("pyvenv.cfg", "conda-meta")


def is_left_out(name: str) -> bool:
    """Whether a file or folder of this name is in no copy, unless a bot's keys name it."""
    return _LEFT_OUT.fullmatch(name) is not None


def is_environment(name: str, inside: Container[str]) -> bool:
    """Whether a folder holds installed packages, by its name and the names inside it."""
    return name == "node_modules" or any(mark in inside for mark in _ENVIRONMENT_MARKS)


def is_interpreter(path: str) -> bool:
    """Whether a program's name is that of one which runs other programs."""
    return _INTERPRETER.fullmatch(os.path.basename(path)) is not None


def is_archive(name: str) -> bool:
    """Whether a file is packed, by its name."""
    return name.lower().endswith((".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz", ".7z", ".rar"))


def is_source(name: str) -> bool:
    """Whether a file is code that people write, by its name."""
    return _SOURCE.fullmatch(name) is not None


def is_compiled(name: str, start: bytes) -> bool:
    """Whether a file is code that a compiler wrote, by its name or its first bytes."""
    return bool(_COMPILED.fullmatch(name)) or start.startswith(_COMPILED_STARTS)


def is_code(path: str) -> bool:
    """Whether a file is a source, a script or a compiled program, and so not data."""
    start = b"" if "." in os.path.basename(path) else read_start(path, 4)
    return is_source(path) or is_compiled(path, start) or start.startswith(b"#!")


def read_start(path: str, size: int) -> bytes:
    """The first bytes of an ordinary file, or none if there is no such file to read."""
    with suppress(OSError):
        if os.path.isfile(path):
            with open(path, "rb") as file:
                return file.read(size)
    return b""


def names_in(folder: str) -> list[str]:
    """The names in a folder, or none if there is no such folder to list."""
    try:
        return os.listdir(folder)
    except OSError:
        return []


def within(path: str, folder: str) -> bool:
    """Whether a path is a folder or lies in it. Both are absolute and normalised."""
    return path == folder or path.startswith(f"{folder.rstrip('/')}/")


def lies_in(path: str, paths: Container[str]) -> bool:
    """Whether a path is one of these, or lies in one."""
    while path and path not in paths:
        path = path.rpartition("/")[0]
    return bool(path)
