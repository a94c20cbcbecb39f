"""`grabuge-arena tune`."""

import json
import sys
from typing import Any

import click

import grabuge_arena
from grabuge_cli import flags
from grabuge_cli.entry import FAILED
from grabuge_cli.log import showing_log


@click.command()
@click.argument("bot")
@click.option(
    "--param",
    multiple=True,
    metavar="NAME[=LOW:HIGH|=A,B]",
    help="Tune this option, within this range or among these choices. May repeat."
    "  [default: every spin and float]",
)
@flags.setting(
    "--deals",
    "N",
    "For the search. The match against the start takes a fifth as many again."
    " A higher number later goes on with the same search.",
    default=1000,
    show_default=True,
)
@click.option(
    "--against", multiple=True, metavar="BOT", help="Search against this, not itself. May repeat."
)
@flags.option_flag
@flags.setup_flags("Keep the games and the page here.  [default: a folder in tune.results]")
def tune(as_json: bool, **given: Any) -> None:
    """Search for better values of BOT's options.

    BOT is a built-in's name, a folder with a bot.yaml, or a command line in quotes. The search
    starts from its present values, and ends with a match against them on fresh deals.
    """
    with showing_log():
        result = grabuge_arena.tune(**given)
    print(json.dumps(result.to_dict()) if as_json else result)
    sys.exit(FAILED if result.fails else 0)
