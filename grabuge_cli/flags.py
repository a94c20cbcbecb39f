"""Flags that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grabuge_arena.config.spec import MAX_CONCURRENCY, GameSettings
from grabuge_protocol.game.rules import (
    DISCARD_SETTINGS,
    MAX_MAGAZINE,
    MAX_TURN_LIMIT,
    TABLE_SIZES,
    TALK_SETTINGS,
)
from grabuge_protocol.wire.clock import MAX_SECONDS

if TYPE_CHECKING:
    from grabuge_arena.config.league import League

_Command = TypeVar("_Command", bound=Callable[..., Any])
_DEFAULT = GameSettings()


def _together(*flags: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    def add(command: _Command) -> _Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return add


class _Seconds(click.FloatRange):
    name = "seconds"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        seconds = super().convert(value, param, ctx)
        if seconds != seconds:
            self.fail("nan is not a number of seconds", param, ctx)
        return seconds


class NamedPath(click.Path):
    """A path that isn't empty, as an unset shell variable is: Python would take that for "."."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("the path is empty", param, ctx)
        return super().convert(value, param, ctx)


def _load_league(ctx: click.Context, param: click.Parameter, path: str | None) -> "League | None":
    if path is None:
        return None
    from grabuge_arena.config.league import League  # A game without one starts sooner.

    return League.load(path)


# Each is None unless it is given, so that they can override a league's settings.
rules_flags = _together(
    click.option("--players", type=click.Choice(TABLE_SIZES), help="Seats at the table."),
    click.option(
        "--magazine",
        type=click.IntRange(1, MAX_MAGAZINE),
        metavar="N",
        help=f"Cards in each magazine (default {_DEFAULT.rules.magazine}).",
    ),
    click.option(
        "--discard",
        type=click.Choice(DISCARD_SETTINGS, case_sensitive=False),
        help=f"Discards in a turn (default {_DEFAULT.rules.discard}).",
    ),
    click.option(
        "--turn-limit",
        type=click.IntRange(1, MAX_TURN_LIMIT),
        metavar="N",
        help=f"The last turn (default {_DEFAULT.rules.turn_limit}).",
    ),
    click.option(
        "--talk",
        type=click.Choice(TALK_SETTINGS, case_sensitive=False),
        help=f"What conferring costs (default {_DEFAULT.rules.talk}).",
    ),
)
startup_flag = click.option(
    "--startup",
    type=_Seconds(0, MAX_SECONDS, min_open=True),
    help=f"Seconds for a bot to get ready (default {_DEFAULT.startup:g}).",
)
clock_flags = _together(
    click.option(
        "--time",
        metavar="S+S",
        help=f"Seconds for each seat, plus seconds for each turn (default {_DEFAULT.clock}).",
    ),
    click.option(
        "--margin",
        type=_Seconds(0, MAX_SECONDS),
        help=f"Seconds of grace past the clock (default {_DEFAULT.margin:g}).",
    ),
    startup_flag,
)
seed_flag = click.option(
    "--seed", type=click.IntRange(0), metavar="N", help="Decides the cards (default: random)."
)
option_flag = click.option(
    "--option", multiple=True, metavar="NAME=VALUE", help="An option for the first BOT. May repeat."
)
league_flag = click.option(
    "--league",
    type=NamedPath(),
    callback=_load_league,
    metavar="FILE",
    help="Take the settings from this file, and let a BOT name one of its bots.",
)
sandbox_flag = click.option("--sandbox", is_flag=True, help="Confine the bots with bubblewrap.")
verbose_flag = click.option(
    "-v", "--verbose", is_flag=True, help="Show what the arena does, on standard error."
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
worker_flags = _together(
    click.option(
        "--concurrency",
        type=click.IntRange(1, MAX_CONCURRENCY),
        metavar="N",
        help="Games at a time (default: one for each core).",
    ),
    click.option("--affinity", is_flag=True, help="Give each game its own share of the cores."),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster's workers."),
    click.option(
        "--insecure", is_flag=True, help="Allow a scheduler that is neither tls:// nor on loopback."
    ),
)
out_flag = click.option(
    "--out",
    type=NamedPath(file_okay=False, path_type=Path),
    metavar="DIR",
    help="The results folder (default: STEM.results beside STEM.yaml).",
)
gauntlet_flag = click.option(
    "--gauntlet", multiple=True, metavar="NAME", help="Only this bot's matches. May repeat."
)
fresh_flag = click.option(
    "--fresh", is_flag=True, help="Set the stored results aside and start again. Deletes nothing."
)
league_argument = click.argument("league_file", metavar="LEAGUE", type=NamedPath(path_type=Path))


def folder_path(
    context: click.Context, parameter: click.Parameter, text: str | None
) -> Path | None:
    """The callback of a parameter that names a folder to write into."""
    if text == "":  # As from an unset variable of the shell's. Path would take it for ".".
        raise click.BadParameter("it is empty")
    return None if text is None else Path(text)
