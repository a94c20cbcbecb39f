"""`grabuge-arena report`."""

from pathlib import Path

import click

from grabuge_arena.config import load_league
from grabuge_arena.results import open_results
from grabuge_arena.store.folder import ResultsFolder
from grabuge_cli import flags


@click.command()
@flags.league_argument
@flags.out_flag
def report(league_file: Path, out: Path | None) -> None:
    """Write report.html from the stored games, and print its path."""
    from grabuge_arena.report.league import write_report  # loads Jinja2 and NumPy

    league = load_league(league_file)
    folder = ResultsFolder.of(league, out)
    with open_results(league, folder) as results:
        write_report(results, results.standings())
    print(folder.report)
