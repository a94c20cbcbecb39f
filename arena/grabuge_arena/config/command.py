"""A command line, split as a shell would split it."""

import re
import shlex

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

_QUOTED = re.compile(r"""\\.|'[^']*'|"(?:\\.|[^"\\])*\"""", re.DOTALL)
_OPERATOR = re.compile(r"[&|;<>]+|\n|`|\$\(")
_ASSIGNMENT = re.compile(r"[A-Za-z_][A-Za-z0-9_]*=")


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
