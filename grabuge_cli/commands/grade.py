"""`grabuge-arena grade`."""

import io
import json
import sys
from pathlib import Path
from typing import Any

import click

import grabuge_arena
from grabuge_arena.config.roster import GRADE_COLUMNS
from grabuge_cli import flags
from grabuge_cli.draw.csv import write_csv
from grabuge_cli.entry import warn
from grabuge_cli.log import showing_log


@click.command()
@flags.league_argument
@click.option("--at", metavar="DATE", help='The deadline, such as "2027-03-31 18:00".')
@flags.setting("--deals", "N", "Against each opponent (default: the league's).")
@click.option(
    "--against", multiple=True, metavar="BOT", help="An opponent (default: the anchor). May repeat."
)
@click.option("--bot", metavar="BOT", help="For an appeal: play this anew on the same cards.")
@click.option("--fresh", is_flag=True, help="Set the stored grading aside, and deal new cards.")
@flags.concurrency_flag
@flags.json_flag
@flags.verbose_flag
def grade(league_file: Path, as_json: bool, **given: Any) -> None:
    """Grade each student's last working hand-in, and print the sheet as CSV.

    Everyone plays the same opponents on the same secret deals. The ladder is left alone.
    """
    with showing_log():
        sheet = grabuge_arena.grade(league_file, **given)
    for row in sheet.grades:
        for other, positions, same in row.evidence:
            warn(
                f'"{row.name}" plays like "{other}": the same turn in {same:,} of the'
                f" {positions:,} positions that both met"
            )
    if as_json:
        print(json.dumps(sheet.to_dict()))
        return
    rows = [row.cells() | {"plays_like": ", ".join(row.plays_like)} for row in sheet.grades]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    print("\ufeff", end="")  # Without this mark, Excel would misread every accent.
    write_csv([rows[0] if rows else GRADE_COLUMNS, *(row.values() for row in rows)])
