"""BOT arguments: a built-in's name, or a command line."""

import os
import re
import shutil
from collections.abc import Sequence
from dataclasses import replace

from grabuge_arena.config.command import split_command
from grabuge_arena.config.spec import BotSpec
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

STDIO = "-"

_INTERPRETER = (
    r"(python|pypy|node|nodejs|deno|bun|java|ruby|perl|php|lua|luajit|julia|dotnet|mono|Rscript"
    r"|tclsh|racket|guile|sbcl|swipl|escript|elixir|awk|gawk|env|uv|sh|bash|dash|zsh|ksh)[\d.]*t?"
)


def is_interpreter(path: str) -> bool:
    """Whether a program's name is that of one which runs other programs."""
    return re.fullmatch(_INTERPRETER, os.path.basename(path)) is not None


def parse_bot(text: str) -> BotSpec:
    """The bot that an argument means, named after its script or program."""
    if text == STDIO:
        return BotSpec("stdio", command=(STDIO,))
    if text in BUILTINS:
        return BotSpec(text, builtin=text)
    command = split_command(text)
    if not command or not command[0]:
        raise GrabugeError("a BOT is empty: give a built-in's name or a command line")
    if command == (text,) and "/" not in text and not shutil.which(text):
        _refuse_unknown(text)
    words = (word for word in command if not is_interpreter(word) and not word.startswith("-"))
    program = next((word for word in words if word.strip("./")), command[0])
    stem = os.path.splitext(os.path.basename(program))[0]
    return BotSpec(printable(stem).strip() or "bot", command=command)


def _refuse_unknown(word: str) -> None:
    from difflib import get_close_matches

    if os.path.isfile(word):
        hint = f'To run that file, write "./{word}" or name its interpreter: "python3 {word}"'
    else:
        close = get_close_matches(word, BUILTINS, 1)
        hint = f'Did you mean "{close[0]}"?' if close else f"Built-ins: {', '.join(BUILTINS)}"
    raise GrabugeError(f"{quoted(word)} is neither a built-in bot nor a command on PATH. {hint}")


def with_distinct_names(specs: Sequence[BotSpec], *, merge: bool = True) -> list[BotSpec]:
    """Number the bots that share a name. With `merge`, equal bots keep one name."""
    named: list[BotSpec] = []
    for index, spec in enumerate(specs):
        if merge and spec in specs[:index]:
            named.append(named[specs.index(spec)])
            continue
        name, number = spec.name, 1
        while any(other.name == name for other in named):
            number += 1
            name = f"{spec.name}-{number}"
        named.append(replace(spec, name=name))
    return named
