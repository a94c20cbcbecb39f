"""`grabuge-arena standings`."""

from pathlib import Path

import click

from grabuge_arena import Results
from grabuge_cli import flags
from grabuge_cli.draw.league import show_forfeits, show_standings
from grabuge_protocol import GrabugeError


@click.command()
@flags.league_argument
@flags.out_flag
@flags.json_flag
@click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "markdown", "json"], case_sensitive=False),
    default="table",
)
@click.option("--forfeits", is_flag=True, help="List the forfeits instead.")
def standings(
    league_file: Path, out: Path | None, as_json: bool, form: str, forfeits: bool
) -> None:
    """Print the standings from the stored games, even during a run."""
    if forfeits and (as_json or form != "table"):
        raise GrabugeError("--forfeits prints only text: `export` has every game as JSON or CSV")
    results = Results.open(league_file, out=out)
    if forfeits:
        show_forfeits(results, out, print)
    else:
        show_standings(results.standings(), "json" if as_json else form)
