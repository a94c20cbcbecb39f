"""`grabuge-arena standings`."""

import json
from pathlib import Path

import click

from grabuge_arena import Results
from grabuge_arena.config.dates import parse_date
from grabuge_cli import flags
from grabuge_cli.draw.forfeits import forfeit_object, forfeits_in_full
from grabuge_cli.draw.standings import show_standings
from grabuge_protocol import GrabugeError


@click.command()
@flags.league_argument
@flags.json_flag
@flags.format_flag("table", "csv", "markdown", "json")
@click.option("--full", is_flag=True, help="Also head to head, partnerships and more columns.")
@click.option("--forfeits", is_flag=True, help="List the forfeits instead.")
@click.option("--bot", metavar="NAME", help="With --forfeits: only this bot's.")
@click.option("--at", metavar="DATE", help="As they stood then, such as at the end of 2026-03-31.")
@click.option("--anchor", metavar="NAME", help="Give every bot's Elo against this one.")
def standings(
    league_file: Path,
    out: Path | None,
    as_json: bool,
    form: str,
    full: bool,
    forfeits: bool,
    bot: str | None,
    at: str | None,
    anchor: str | None,
) -> None:
    """Print the standings from the stored games, even during a run."""
    form = "json" if as_json else form
    if forfeits and form not in ("table", "json"):
        raise GrabugeError("--forfeits prints text or JSON: `export` has every game as CSV")
    if forfeits and at is not None:
        raise GrabugeError("--forfeits lists those that count now: leave out --at")
    if forfeits and anchor is not None:
        raise GrabugeError("--forfeits rates no bot: leave out --anchor")
    if bot is not None and not forfeits:
        raise GrabugeError("--bot goes with --forfeits: the standings always hold every bot")
    results = Results.open(league_file, out=out)
    if at is not None:
        results = results.at(parse_date(at.strip()))
    if not forfeits:
        show_standings(results.standings(anchor), form, full=full)
    elif form == "json":
        print(json.dumps({"forfeits": list(map(forfeit_object, results.forfeits(bot)))}))
    else:
        for line in forfeits_in_full(results, bot):
            print(line)
