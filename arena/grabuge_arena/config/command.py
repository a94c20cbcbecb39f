"""A command line, split as a shell would split it, though no shell runs it."""

import re
import shlex
from collections.abc import Mapping, Sequence

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_OPERATOR = re.compile(r"[&|;<>]+|\n|`|\$\(")
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")
_EXPANSION = re.compile(r"(?:^|[=:])~(?:/|$)|\$\{?[A-Za-z_]")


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
