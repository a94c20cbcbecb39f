"""`grabuge-arena history`."""

import json
from pathlib import Path

import click

from grabuge_arena import Results
from grabuge_cli import flags


@click.command()
@flags.league_argument
@click.option("--bot", metavar="NAME", help="Only this bot's versions.")
@click.option("--anchor", metavar="NAME", help="Give every version's Elo against this bot.")
@flags.json_flag
def history(
    league_file: Path, out: Path | None, bot: str | None, anchor: str | None, as_json: bool
) -> None:
    """Rate every version of every bot on one scale."""
    from grabuge_arena.results.history import compute_history  # loads NumPy
    from grabuge_cli.draw.history import history_text

    versions = compute_history(Results.open(league_file, out=out), bot, anchor)
    print(json.dumps(versions.to_dict()) if as_json else history_text(versions))
