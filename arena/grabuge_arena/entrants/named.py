"""The paths that a bot's keys name."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import pairwise

from grabuge_arena.config.spec import BotSpec

_LONGEST_PATH = 4096


def command_paths(words: Sequence[str]) -> list[str]:
    """What may be paths in a command, normalised. A first word without a "/" is sought on PATH."""
    paths = list(_paths(words[1:] if words and "/" not in words[0] else words))
    for flag, module in pairwise(words):
        if flag == "-m" and re.fullmatch(r"\w[\w.]*", module):
            package = module.partition(".")[0]
            paths += (package, f"{package}.py")
    return list(dict.fromkeys(paths))


def named_paths(spec: BotSpec) -> list[str]:
    """The same, for its command, build, options and environment."""
    values = _paths([*spec.options.values(), *spec.env.values()])
    return list(dict.fromkeys([*command_paths(spec.command), *command_paths(spec.build), *values]))


def _paths(words: Iterable[str]) -> Iterator[str]:
    """Each word, and its parts: those of `sh -c '...'`, `--net=FILE`, `-Ilib` and `a.jar:b.jar`."""
    for word in words:
        parts = [word]
        if shlex.quote(word) != word:  # Or it has nothing to split, and a long word is slow to lex.
            with suppress(ValueError):
                lexer = shlex.shlex(word, posix=True, punctuation_chars=True)
                lexer.whitespace_split = True
                parts += lexer
        for part in parts:
            for path in (part, *re.split("^-[IL]|[:,=]", part)):
                if 0 < len(path) < _LONGEST_PATH and path[0] != "-" and "\0" not in path:
                    with suppress(UnicodeEncodeError):  # Starting it will name the locale.
                        yield os.fsdecode(os.fsencode(os.path.normpath(path)))


def from_cwd(spec: BotSpec, names: Iterable[str]) -> list[str]:
    """Those that are relative, made absolute."""
    return [os.path.normpath(f"{spec.cwd}/{name}") for name in names if name[0] != "/"]
