"""The paths that a bot's keys name, and those that its `watch` matches."""

import glob
import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, pairwise
from pathlib import Path

from grabuge_arena.config.arguments import is_interpreter
from grabuge_arena.config.spec import BotSpec
from grabuge_bots.builtin import BUILTINS

MAX_MATCHES = 100_000  # of one pattern

_SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/sbin", "/usr/sbin")
_MOST_READ = 1 << 20  # bytes of a file in which to look for imports
_SHORT_SCRIPT = 500  # bytes
_IMPORT_LINE = re.compile(
    rb"^.*\b(?:import|require|include|source|use|mod|exec|load|path)\b.*$", re.MULTILINE
)


def argument_paths(words: Sequence[str], cwd: Path) -> Iterator[str]:
    """The arguments that may be paths, as typed, without interpreters and the system's programs."""
    for index, word in enumerate(words):
        if index == 0 and "/" not in word:
            continue  # It is looked up on PATH.
        name = word.partition("=")[2] if word.startswith("-") else word
        if name and "\0" not in name:
            real = os.path.realpath(cwd / name)
            system = os.path.dirname(real) in _SYSTEM_FOLDERS
            if not (system or is_interpreter(name) or is_interpreter(real)):
                yield name


def command_paths(words: Sequence[str], cwd: Path) -> Iterator[str]:
    """The same, with those inside `sh -c '...'`, lists such as `a.jar:b.jar`, and `-m module`."""
    for word in argument_paths(words, cwd):
        yield word
        inner = re.split("[:,=]", word)
        if shlex.quote(word) != word:  # Or it has nothing to split, and a long word is slow to lex.
            with suppress(ValueError):
                lexer = shlex.shlex(word, posix=True, punctuation_chars=True)
                lexer.whitespace_split = True
                inner += lexer
        yield from argument_paths(["", *(part for part in inner if part != word)], cwd)
    for flag, module in pairwise(words):
        if flag == "-m" and re.fullmatch(r"[\w.]+", module):
            package = module.partition(".")[0]
            yield from (package, f"{package}.py")


def watch_matches(spec: BotSpec, pattern: str) -> Iterator[str]:
    """The files that one pattern of `watch` matches, with all that is in a matching folder."""
    found = islice(glob.iglob(pattern, root_dir=spec.cwd, recursive=True), MAX_MATCHES)
    for name in sorted(os.path.normpath(x) for x in found if "__pycache__" not in Path(x).parts):
        yield name
        for folder, inner, files in os.walk(spec.cwd / name):
            inner[:] = sorted(x for x in inner if x != "__pycache__" and not x.startswith("."))
            base = os.path.join(name, os.path.relpath(folder, spec.cwd / name))
            yield from (os.path.normpath(f"{base}/{x}") for x in sorted(files) if x[0] != ".")


def imported_words(paths: Iterable[Path]) -> set[str]:
    """The words by which these files may load others: those on lines that look like imports."""
    words: set[bytes] = set()
    for path in paths:
        with suppress(OSError), open(path, "rb") as file:
            text = file.read(_MOST_READ)
            words.update(re.findall(rb"([\w-]{1,80})\.\w", text))  # as in "weights.bin"
            for line in _IMPORT_LINE.findall(text):
                words.update(re.findall(rb"[\w-]+", line))
    return {word.decode() for word in words}


def builtin_run_by(spec: BotSpec, named: Iterable[str]) -> str | None:
    """The built-in that a bot is, or that its command or a short script in `named` just starts."""
    texts = [" ".join(spec.command)]
    for name in named:
        with suppress(OSError), open(spec.cwd / name, "rb") as file:
            text = file.read(_SHORT_SCRIPT + 1)
            texts += [text.decode(errors="replace")] * (len(text) <= _SHORT_SCRIPT)
    start = rf"(?m)^[^#\n]*\b(?:grabuge-bot|grabuge_bots\.builtin) +({'|'.join(BUILTINS)})\b"
    found = re.search(start, "\n".join(texts))
    return spec.builtin or (found[1] if found else None)
