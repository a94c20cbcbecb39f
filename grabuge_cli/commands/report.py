"""`grabuge-arena report`."""

from pathlib import Path

import click

from grabuge_arena import Results
from grabuge_cli import flags


@click.command()
@flags.league_argument
@flags.info_flag
def report(league_file: Path, out: Path | None, info: bool) -> None:
    """Write report.html from the stored games, and print its path."""
    from grabuge_arena.web.report import write_report  # loads Jinja2 and NumPy

    results = Results.open(league_file, out=out)
    write_report(results, info=info)
    print(results.folder.report)
