"""Flags that several commands share."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from grabuge_arena.config.settings import checked
from grabuge_arena.config.spec import GameSettings
from grabuge_protocol import GrabugeError

if TYPE_CHECKING:
    from grabuge_arena.config.league import League

_Command = TypeVar("_Command", bound=Callable[..., Any])
_DEFAULT = GameSettings()


def together(*flags: Callable[[Any], Any]) -> Callable[[_Command], _Command]:
    """Several flags as one decorator."""

    def add(command: _Command) -> _Command:
        for flag in reversed(flags):
            command = flag(command)
        return command

    return add


def setting(flag: str, metavar: str, help: str, **more: Any) -> Callable[[_Command], _Command]:
    """The flag of a key of config.settings.SETTINGS. It is None unless it is given."""

    def check(text: object) -> Any:
        try:
            return checked(flag[2:].replace("-", "_"), text)
        except GrabugeError as error:
            raise click.BadParameter(str(error)) from None

    return click.option(flag, type=check, metavar=metavar, help=help, **more)


class NamedPath(click.Path):
    """A path that isn't empty, as an unset shell variable is: Python would take that for "."."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        if value == "":
            self.fail("the path is empty", param, ctx)
        return super().convert(value, param, ctx)


FOLDER = NamedPath(file_okay=False, path_type=Path)


def _load_league(ctx: click.Context, param: click.Parameter, path: str | None) -> "League | None":
    if path is None:
        return None
    from grabuge_arena.config.league import League  # A game without one starts sooner.

    return League.load(path)


rules_flags = together(
    setting("--players", "[2|4|6|8]", "Seats at the table."),
    setting("--magazine", "N", f"Cards in each magazine (default {_DEFAULT.rules.magazine})."),
    setting("--discard", "[many|one]", f"Discards in a turn (default {_DEFAULT.rules.discard})."),
    setting("--turn-limit", "N", f"The last turn (default {_DEFAULT.rules.turn_limit})."),
    setting("--talk", "[penalty|forfeit]", f"Conferring's cost (default {_DEFAULT.rules.talk})."),
)
startup_flag = setting(
    "--startup", "SECONDS", f"Seconds for a bot to get ready (default {_DEFAULT.startup:g})."
)
clock_flags = together(
    setting(
        "--time",
        "CLOCK",
        f"Seconds for the game plus seconds for each turn (default {_DEFAULT.clock}),"
        " or a fixed time such as 0.2/turn.",
    ),
    setting("--margin", "SECONDS", f"Grace past the clock (default {_DEFAULT.margin:g})."),
    startup_flag,
)
seed_flag = setting("--seed", "N", "Decides the cards (default: random).")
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
bot_flags = together(option_flag, league_flag, sandbox_flag)
verbose_flag = click.option(
    "-v",
    "--verbose",
    is_flag=True,
    expose_value=False,
    callback=lambda ctx, _, value: ctx.meta.update(verbose=value),
    help="Show what the arena does, on standard error.",
)
json_flag = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
concurrency_flag = setting("--concurrency", "N", "Games at a time (default: one for each core).")
worker_flags = together(
    concurrency_flag,
    click.option("--affinity", is_flag=True, help="Give each game its own share of the cores."),
    click.option("--scheduler", metavar="ADDRESS", help="Play on this Dask cluster's workers."),
    click.option(
        "--insecure", is_flag=True, help="Allow a scheduler that is neither tls:// nor on loopback."
    ),
)
gauntlet_flag = click.option(
    "--gauntlet", multiple=True, metavar="NAME", help="Only this bot's matches. May repeat."
)
fresh_flag = click.option(
    "--fresh", is_flag=True, help="Set the stored results aside and start again. Deletes nothing."
)
league_argument = together(
    click.argument("league_file", metavar="LEAGUE", type=NamedPath(path_type=Path)),
    click.option("--out", type=FOLDER, metavar="DIR", help="The results (default: STEM.results)."),
)
private_flag = click.option(
    "--private",
    metavar="DIR2",
    type=FOLDER,
    help="Beside the site, write a private pack for each entry, as DIR2/NAME/index.html.",
)
info_flag = click.option(
    "--info", is_flag=True, help="Show the bots' options, info and say, and in a report the wire."
)


def format_flag(*forms: str) -> Callable[[_Command], _Command]:
    """--format, as the argument `form`. The first of `forms` is the default."""
    choice = click.Choice(forms, case_sensitive=False)
    return click.option("--format", "form", type=choice, default=forms[0])


def setup_flags(out_help: str) -> Callable[[_Command], _Command]:
    """The flags of `modes.experiment.Setup`, with --json and -v."""
    out = click.option("--out", type=FOLDER, metavar="DIR", help=out_help)
    return together(
        league_flag,
        out,
        fresh_flag,
        click.option("--raw", is_flag=True, help="Count wins as they fell, with the luck left in."),
        rules_flags,
        clock_flags,
        seed_flag,
        worker_flags,
        sandbox_flag,
        json_flag,
        verbose_flag,
    )
