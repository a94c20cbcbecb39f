"""`grabuge-arena sprt`."""

import json
import sys
from typing import Any

import click

import grabuge_arena
from grabuge_cli import flags
from grabuge_cli.entry import FAILED, UNDECIDED, with_flags
from grabuge_cli.log import showing_log


@click.command()
@click.argument("new")
@click.argument("old")
@click.option("--elo0", default=0.0, show_default=True, help="NEW's lead under H0.")
@click.option("--elo1", default=20.0, show_default=True, help="NEW's lead under H1.")
@click.option("--alpha", default=0.05, show_default=True, help="The risk of a wrong H1.")
@click.option("--beta", default=0.05, show_default=True, help="The risk of a wrong H0.")
@flags.setting("--max-deals", "N", "Give up after so many.", default=5000, show_default=True)
@click.option("--partner", metavar="BOT", help="Fills the other seats of both sides.")
@flags.option_flag
@click.option("--old-option", multiple=True, metavar="NAME=VALUE", help="Likewise, for OLD.")
@click.option("--old-time", metavar="CLOCK", help="OLD's own clock, in the form of --time.")
@flags.setup_flags("Keep the games here, and resume from them.")
def sprt(as_json: bool, **given: Any) -> None:
    """Play until it is clear whether NEW is stronger than OLD.

    Each is a built-in's name, a folder with a bot.yaml, FOLDER@REV for that folder at a git
    revision, or a command line in quotes.

    The exit status is 0 for H1 (stronger), 1 for H0, and 3 if it is still undecided.
    """
    with showing_log(kept=given["out"] is not None):
        result = grabuge_arena.sprt(**given)
    print(json.dumps(result.to_dict()) if as_json else with_flags(str(result)))
    sys.exit({"H1": 0, "H0": FAILED, None: UNDECIDED}[result.verdict])
