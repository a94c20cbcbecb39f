"""BOT arguments: a league's bot, a built-in's name, a command line, or a bot's folder."""

import os
import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from grabuge_arena.config.command import split_command
from grabuge_arena.config.options import GivenOptions, merge_options, parse_options
from grabuge_arena.config.spec import BOT_FILE, BotSpec, Revision
from grabuge_arena.entrants.hand_in import find_bot_file
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

if TYPE_CHECKING:
    from grabuge_arena.config.league import League

STDIO = "-"

_MAX_SHOWN_OPTIONS = 60  # characters, in a name that tells two variants of a bot apart
_INTERPRETER = (
    r"(python|pypy|node|nodejs|deno|bun|java|ruby|perl|php|lua|luajit|julia|dotnet|mono|Rscript"
    r"|tclsh|racket|guile|sbcl|swipl|escript|elixir|awk|gawk|env|uv|sh|bash|dash|zsh|ksh)[\d.]*t?"
)


def is_interpreter(path: str) -> bool:
    """Whether a program's name is that of one which runs other programs."""
    return re.fullmatch(_INTERPRETER, os.path.basename(path)) is not None


def read_bots(
    arguments: Sequence[str | os.PathLike[str]],
    league: "League | None" = None,
    options: Sequence[GivenOptions] = (),
) -> list[BotSpec]:
    """The bot that each argument means. `options[i]` is for `arguments[i]`. Raises GrabugeError.

    Revisions are checked out, but nothing is built. Bots may share a name.
    """
    texts = list(map(str, arguments))
    given = list(map(parse_options, options))
    meant = {text: _read_argument(text, league) for text in dict.fromkeys(texts)}
    names = [meant[text].name for text in texts]
    specs = []
    for text, extra in zip(texts, chain(given, repeat({})), strict=False):
        spec = replace(meant[text], search_path=league.search_path if league else ())
        if extra:
            shown = ",".join(f"{name}={value}" for name, value in extra.items())
            telling = names.count(spec.name) > 1 and len(shown) <= _MAX_SHOWN_OPTIONS
            name = f"{spec.name}[{shown}]" if telling else spec.name
            spec = replace(spec, name=name, options=merge_options(spec.options, extra))
        specs.append(spec)
    return specs


def _read_argument(text: str, league: "League | None") -> BotSpec:
    if text == STDIO:
        return BotSpec("stdio", command=(STDIO,))
    if league and text in league.unreadable:
        raise GrabugeError(league.unreadable[text])
    for bot in league.bots if league else ():
        if bot.name == text:
            return _checked_out(bot, league) if bot.revision else bot
    if text in BUILTINS:
        return BotSpec(text, builtin=text)
    folder, revision = _split_revision(text)
    if _holds_bot_file(folder):
        return _read_folder(folder, revision, league)
    return _read_command(text, league)


def _split_revision(text: str) -> tuple[str, str | None]:
    """`FOLDER@REV` in two, if FOLDER is a bot's. Either part may hold an "@" of its own."""
    end = len(text)
    while end > 0 and not _holds_bot_file(text[:end]):
        end = text.rfind("@", 0, end)
    return (text[:end], text[end + 1 :]) if 0 < end < len(text) else (text, None)


def _read_folder(folder: str, revision: str | None, league: "League | None") -> BotSpec:
    from grabuge_arena.config.bot import revision_name, with_folder_keys

    if revision is None:
        return with_folder_keys(BotSpec(""), Path(folder), printable(folder))
    wanted = Revision(revision, Path(os.path.realpath(folder)))
    return _checked_out(BotSpec(revision_name(wanted), revision=wanted), league)


def _checked_out(bot: BotSpec, league: "League | None") -> BotSpec:
    from grabuge_arena.entrants.revisions import check_out

    return check_out(bot, league)


def _holds_bot_file(folder: str) -> bool:
    with suppress(GrabugeError):
        return os.path.isdir(folder) and bool(find_bot_file(Path(folder), folder))
    return False


def _is_command(text: str) -> bool:
    """Whether it would start a program."""
    try:
        return any(map(shutil.which, split_command(text)[:1]))
    except GrabugeError:
        return False


def _read_command(text: str, league: "League | None") -> BotSpec:
    """The bot is named after its script or program."""
    folders = filter(os.path.isdir, (text, text.rpartition("@")[0]))
    if (folder := next(folders, None)) and not _is_command(text):
        find_bot_file(Path(folder), f"the folder {quoted(folder)}")  # It says what is amiss.
    if os.path.basename(text) == BOT_FILE and os.path.isfile(text) and not _is_command(text):
        raise GrabugeError(f"give the folder that holds {quoted(text)} as the BOT, not the file")
    command = split_command(text)
    if not command or not command[0]:
        raise GrabugeError("a BOT is empty: give a built-in's name, a folder or a command line")
    if command == (text,) and "/" not in text and not shutil.which(text):
        _refuse_unknown(text, league)
    words = (word for word in command if not is_interpreter(word) and not word.startswith("-"))
    program = next((word for word in words if word.strip("./")), command[0])
    stem = os.path.splitext(os.path.basename(program))[0]
    return BotSpec(printable(stem).strip() or "bot", command=command)


def _refuse_unknown(word: str, league: "League | None") -> None:
    from difflib import get_close_matches

    if os.path.isfile(word):
        hint = f'To run that file, write "./{word}" or name its interpreter: "python3 {word}"'
    else:
        listed = [bot.name for bot in league.bots] if league else []
        close = get_close_matches(word, [*listed, *BUILTINS], 1)
        hint = f'Did you mean "{close[0]}"?' if close else f"Built-ins: {', '.join(BUILTINS)}"
    if league and league.bots:
        hint = f"Nor does {league.label} have such a bot. {hint}"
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
