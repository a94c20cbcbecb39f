"""A command line, which no shell runs: its words, the paths among them, and how it is started."""

import os
import re
import shlex
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_OPERATOR = re.compile(r"[&|;<>]+|\n|`|\$\(")
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")
_EXPANSION = re.compile(r"(?:^|[=:])~(?:/|$)|\$\{?[A-Za-z_]")
_SHELLS = ("sh", "bash", "dash")
_WITHOUT_RETURNS = 'eval "$(tr -d \'\\r\' < "$0")"'  # A shell takes "\r" for part of a word.
_LONGEST_PATH = 4096


def split_command(text: str) -> tuple[str, ...]:
    """The arguments. What only a shell could do is refused, and not passed on as words."""
    text = _QUOTED.sub(lambda part: "" if part[0] == "\\\n" else part[0], text).strip()
    try:
        words = shlex.split(text)
    except ValueError as error:
        raise GrabugeError(f"{quoted(text)} can't be split: {str(error).lower()}") from None
    if operator := _OPERATOR.search(_QUOTED.sub("_", text)):
        found = "a second line" if operator[0] == "\n" else quoted(operator[0])
        raise GrabugeError(
            f"{quoted(text)} has {found}, but no shell runs it: write sh -c '...' to get one,"
            " or put quotes around an argument that is meant as it is"
        )
    if _ASSIGNMENT.match(text):
        raise GrabugeError(
            f"{quoted(text)} starts by setting a variable, but no shell runs it:"
            ' use the key "env", or start the command with the word env'
        )
    return tuple(words)


def shell_notes(words: Sequence[str], env: Mapping[str, str]) -> list[str]:
    """For a command that has failed: where its writer may have counted on a shell."""
    notes = []
    if words and "/" not in words[0] and "PATH" in env:
        notes.append(f'its "env" replaces the whole PATH with {quoted(env["PATH"], 200)}')
    plain = words[: words.index("-c")] if "-c" in words else words  # A shell may read the rest.
    places = [quoted(word) for word in plain if _EXPANSION.search(word)]
    places += [f"its {quoted(name)}" for name, value in env.items() if _EXPANSION.search(value)]
    if places:
        notes.append(
            f"no shell runs it, so ~ and $NAME are not expanded in {', '.join(places[:3])}:"
            " write them out, or use sh -c '...'"
        )
    return [f"  note: {note}" for note in notes]


def command_paths(words: Sequence[str]) -> list[str]:
    """What may be paths in a command, normalised. A first word without a "/" is sought on PATH."""
    paths = list(paths_in(words[1:] if words and "/" not in words[0] else words))
    for flag, module in pairwise(words):
        if flag == "-m" and re.fullmatch(r"\w[\w.]*", module):
            package = module.partition(".")[0]
            paths += (package, f"{package}.py")
    return list(dict.fromkeys(paths))


def paths_in(words: Iterable[str]) -> Iterator[str]:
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
                    with suppress(UnicodeEncodeError):  # This locale has no file of that name.
                        yield os.fsdecode(os.fsencode(os.path.normpath(path)))


def runnable(command: tuple[str, ...], cwd: Path) -> tuple[str, ...]:
    """The command, or one that runs its script though it was saved on Windows, with CRLF."""
    line = _windows_line(cwd, command[0]) if command and "/" in command[0] else ""
    if line.startswith("#!"):
        command = (*line[2:].split(), *command)
    at = 1 if command and os.path.basename(command[0]) == "env" else 0
    shell, script = (*command[at : at + 2], "", "")[:2]
    if os.path.basename(shell) in _SHELLS and _windows_line(cwd, script):
        return (*command[: at + 1], "-c", _WITHOUT_RETURNS, *command[at + 1 :])
    return command


def _windows_line(cwd: Path, name: str) -> str:
    """The first line of a file in the folder, if that ends in CRLF."""
    with suppress(OSError, ValueError):
        path = Path(os.path.realpath(cwd / name))
        if path.is_relative_to(cwd) and path.is_file():
            with open(path, "rb") as file:
                line = os.fsdecode(file.readline(256))
            return line if line.endswith("\r\n") else ""
    return ""
