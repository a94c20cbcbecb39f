"""BOT arguments: a league's bot or a version of one, a built-in, a folder, or a command line."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING
from unicodedata import normalize

from grabuge_arena.config.command import split_command
from grabuge_arena.config.kinds import is_interpreter
from grabuge_arena.config.options import GivenOptions, merge_options, parse_options
from grabuge_arena.config.spec import BOT_FILE, STDIO, BotSpec, Revision, with_distinct_names
from grabuge_bots.builtin import BUILTINS
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import printable, quoted

# What only a league or a folder needs is imported late, so that a game starts quickly.
if TYPE_CHECKING:
    from grabuge_arena.config.league import League

_MAX_SHOWN_OPTIONS = 60  # characters, in a name that tells two variants of a bot apart


def read_bots(
    arguments: Sequence[str | os.PathLike[str]],
    league: "League | None" = None,
    options: Sequence[GivenOptions] = (),
) -> list[BotSpec]:
    """The bot that each argument means. `options[i]` is for `arguments[i]`. Raises GrabugeError.

    Nothing is copied or built. Bots may share a name.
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
        return BotSpec("stdio", command=(STDIO,), command_line=True)
    if league and text in league.unreadable:
        raise GrabugeError(league.unreadable[text])
    for bot in league.bots if league else ():
        if bot.name == normalize("NFC", text):
            return bot
    if text in BUILTINS:
        return BotSpec(text, builtin=text, command_line=True)
    end = len(text)  # Either part of FOLDER@REV may hold an "@" of its own.
    while end > 0 and not os.path.isdir(text[:end]):
        end = text.rfind("@", 0, end)
    # An installed bot is often named as the folder of its package is.
    if end > 0 and (os.path.isfile(f"{text}/{BOT_FILE}") or not _is_command(text)):
        return _read_folder(text[:end], text[end + 1 :] if end < len(text) else None)
    name, _, version = text.rpartition("#")
    if name and version.isalnum() and not _is_command(text):
        return _read_version(name, version, league)
    return _read_command(text, league)


def _read_folder(folder: str, revision: str | None) -> BotSpec:
    from grabuge_arena.config import bot

    path = Path(os.path.realpath(folder))
    if revision is not None:
        wanted = Revision(revision, path)
        return BotSpec(bot.revision_name(wanted), cwd=path, revision=wanted)
    if bot.bot_file_in(path):
        return bot.with_folder_keys(BotSpec(""), Path(folder), printable(folder))
    label = f"the folder {quoted(folder)}"  # Only an entry's bot is sought further in.
    return BotSpec(bot.folder_name(Path(folder)), cwd=path, confined=True, label=label)


def _read_version(name: str, version: str, league: "League | None") -> BotSpec:
    from grabuge_arena.entrants.freeze import stored_bot
    from grabuge_arena.entrants.stored import find_version
    from grabuge_arena.store.folder import ResultsFolder

    text = f"{name}#{version}"
    if league is None:
        raise GrabugeError(f"{quoted(text)} is a version of a league's bot: give `league=` too")
    folder = ResultsFolder.of(league, None)
    return stored_bot(text, folder.copies, find_version(folder, name, version).id)


def _is_command(text: str) -> bool:
    """Whether it would start a program."""
    try:
        return any(map(shutil.which, split_command(text)[:1]))
    except GrabugeError:
        return False


def _read_command(text: str, league: "League | None") -> BotSpec:
    """The bot is named after its script or program."""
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
    return BotSpec(printable(stem).strip() or "bot", command=command, command_line=True)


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


def league_of_bots(
    name: str,
    arguments: Sequence[str | os.PathLike[str]],
    source: "League | str | os.PathLike[str] | None" = None,
    options: Sequence[GivenOptions] = (),
) -> "League":
    """The settings of `source`, or the defaults, with only these bots, as `read_bots` reads them.

    Each has its own name, and so its own processes, even where one bot is given twice.
    """
    from grabuge_arena.config.league import League

    if source is None:
        league = League(None, name, ())
    else:
        league = source if isinstance(source, League) else League.load(source)
    if STDIO in arguments:
        raise GrabugeError('"-" can only play a single game')
    bots = with_distinct_names(read_bots(arguments, league, options), merge=False)
    absent = [*league.absent_folders, *(bot.cwd for bot in league.bots if not bot.builtin)]
    absent.append(league.folder / league.results_name)  # They hold the league's seed.
    return replace(
        league,
        bots=tuple(bots),
        anchor=None,
        broken="stop",
        unreadable={},
        passed_over={},
        entries=(),
        labels=None,
        private_warnings=(),
        absent_folders=tuple(absent),
    )
