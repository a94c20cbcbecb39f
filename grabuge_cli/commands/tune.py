"""`grabuge-arena tune`."""

import json
import sys
from pathlib import Path
from typing import Any

import click

import grabuge_arena
from grabuge_cli import flags
from grabuge_cli.entry import FAILED
from grabuge_cli.log import showing_log, silence_dask


@click.command()
@click.argument("bot")
@click.option(
    "--param",
    multiple=True,
    metavar="NAME[=LOW:HIGH]",
    help="Tune this option, within this range. May repeat.  [default: every spin and float]",
)
@flags.setting(
    "--deals",
    "N",
    "For the search. The match against the start takes a fifth as many again.",
    default=1000,
    show_default=True,
)
@click.option("--against", metavar="BOT", help="Play the search against this bot, not itself.")
@flags.option_flag
@flags.league_flag
@click.option(
    "--out",
    type=flags.NamedPath(file_okay=False, path_type=Path),
    metavar="DIR",
    help="Keep the games and the page here.  [default: a folder in tune.results]",
)
@flags.fresh_flag
@flags.rules_flags
@flags.clock_flags
@flags.seed_flag
@flags.worker_flags
@flags.sandbox_flag
@flags.json_flag
@flags.verbose_flag
def tune(as_json: bool, verbose: bool, **given: Any) -> None:
    """Search for better values of BOT's numeric options.

    BOT is a built-in's name, a folder with a bot.yaml, or a command line in quotes. The search
    starts from its present values, and ends with a match against them on fresh deals.
    """
    if given["scheduler"]:
        silence_dask()
    try:
        with showing_log(verbose):
            result = grabuge_arena.tune(**given)
    except KeyboardInterrupt as interrupt:
        without = " (without --fresh)" * given["fresh"]
        interrupt.add_note(f"Run the same command again{without} to resume.")
        raise
    print(json.dumps(result.to_dict()) if as_json else result)
    sys.exit(FAILED if result.fails else 0)
