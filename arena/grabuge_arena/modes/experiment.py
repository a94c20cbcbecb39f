"""What `sprt`, `tune` and `sweep` share: they play BOT arguments, and need no league file."""

import hashlib
import logging
import os
import re
import shlex
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TypedDict

from grabuge_arena.config.league import League
from grabuge_arena.config.options import GivenOptions
from grabuge_arena.config.spec import BotSpec, Sides
from grabuge_arena.entrants.arguments import league_of_bots
from grabuge_arena.entrants.cache import described
from grabuge_arena.referee.wording import evidence_lines, forfeit_line
from grabuge_arena.results.results import Results
from grabuge_arena.run.mode import Mode
from grabuge_arena.run.run import Run
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import counted, printable, quoted
from grabuge_protocol.wire.options import (
    Option,
    OptionValue,
    describe_option,
    format_value,
    match_name,
    parse_value,
)

log = logging.getLogger(__name__)


class Setup(TypedDict, total=False):
    """The keywords that the three have in common. Each is the flag of the same name."""

    league: League | str | os.PathLike[str] | None
    out: str | os.PathLike[str] | None
    fresh: bool
    raw: bool
    players: int | None
    magazine: int | None
    discard: str | None
    turn_limit: int | None
    talk: str | None
    time: str | None
    margin: float | None
    startup: float | None
    seed: int | None
    concurrency: int | None
    affinity: bool
    scheduler: str | None
    insecure: bool
    sandbox: bool


def league_of(
    command: str, arguments: Sequence[str], options: Sequence[GivenOptions], setup: Setup
) -> League:
    """A league of these bots. `options[i]` is for `arguments[i]`. Raises GrabugeError."""
    for keyword in setup.keys() - Setup.__annotations__.keys():
        raise TypeError(f"{command}() got an unexpected keyword argument {keyword!r}")
    league = league_of_bots(command, arguments, setup.get("league"), options)
    return described(league.overridden(**setup))


def open_run(league: League, mode: Mode, folder: str | os.PathLike[str], setup: Setup) -> Run:
    """The run that plays the mode, with its games in `folder`."""
    mode.measures_luck = not setup.get("raw")
    return Run(
        league,
        mode,
        out=folder,
        fresh=setup.get("fresh", False),
        scheduler=setup.get("scheduler"),
        insecure=setup.get("insecure", False),
    )


def results_path(command: str, league: League, bot: BotSpec, terms: object, setup: Setup) -> Path:
    """`out`, or else a folder for this bot, these settings and these terms alone.

    So the same command resumes, and no other is refused.
    """
    if (out := setup.get("out")) is not None:
        return Path(out)
    table = league.seed, league.settings.rules, league.settings.clock, league.settings.margin
    digest = hashlib.sha256(ascii((bot.name, bot.command, bot.options, terms, table)).encode())
    word = re.sub(r"[^\w-]+", "_", bot.name)[:40]
    return Path(f"{command}.results", f"{word}-{digest.hexdigest()[:8]}")


def pure_sides(league: League, first: str, second: str) -> Sides:
    """A match in which each of two bots has copies of itself for partners."""
    seats = league.settings.rules.players // 2
    return (first,) * seats, (second,) * seats


def texts(given: Iterable[object] | None) -> list[str]:
    """The values of a keyword whose flag may repeat."""
    return [str(given)] if isinstance(given, str | os.PathLike) else list(map(str, given or ()))


def declared_option(bot: str, declared: Mapping[str, Option], typed: str) -> Option:
    """The option that a typed name means. Raises GrabugeError."""
    if name := match_name(typed, tuple(declared)):
        return declared[name]
    raise GrabugeError(f'bot "{bot}" has no option {quoted(typed)}. {describe_options(declared)}')


def describe_options(declared: Mapping[str, Option]) -> str:
    """A sentence that lists them, without its full stop."""
    return f"It declares {', '.join(map(describe_option, declared.values())) or 'no options'}"


def typed_values(
    bot: str, declared: Mapping[str, Option], given: Mapping[str, str]
) -> dict[str, OptionValue]:
    """The `given` options under their declared names, with their declared types."""
    options = ((declared_option(bot, declared, name), text) for name, text in given.items())
    return {option.name: parse_value(option, text) for option, text in options}


def spelt_values(values: Mapping[str, OptionValue]) -> str:
    """Options as `NAME=VALUE` words."""
    return printable(" ".join(f"{name}={format_value(value)}" for name, value in values.items()))


def command_line(command: str, *arguments: str, **keywords: object) -> str:
    """A command of `grabuge-arena` with these keywords as flags, quoted for a shell."""
    words = ["grabuge-arena", command, *arguments]
    for keyword, value in keywords.items():
        flag = f"--{keyword.replace('_', '-')}"
        if isinstance(value, League):
            value = value.path
        if isinstance(value, Mapping):
            value = [f"{name}={format_value(each)}" for name, each in value.items()]
        if value is True:
            words.append(flag)
        elif value is not None and value is not False:
            for each in value if isinstance(value, list) else [value]:
                words += flag, str(each)
    return shlex.join(words)


def log_forfeits(results: Results) -> None:
    """Forfeits sway the result, so show the first of each kind and count the rest."""
    counts: Counter[tuple[str, str]] = Counter()
    for game, seat, cause, evidence, _ in results.forfeits():
        kind = game.seats[seat], game.reason
        if not counts[kind]:
            log.info("\n".join([forfeit_line(seat, *kind, cause), *evidence_lines(evidence)]))
        counts[kind] += 1
    for (name, reason), count in counts.items():
        log.warning(
            f"{name} forfeited {counted(count, 'game')} ({reason}), each a loss for its side"
        )
