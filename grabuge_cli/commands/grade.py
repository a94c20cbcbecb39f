"""`grabuge-arena grade`."""

import csv
import io
import json
import sys
from pathlib import Path
from typing import Any

import click

import grabuge_arena
from grabuge_arena.config.roster import GRADE_COLUMNS
from grabuge_cli import flags
from grabuge_cli.draw.csv import csv_cell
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
@flags.out_flag
@flags.json_flag
@flags.verbose_flag
def grade(league_file: Path, as_json: bool, verbose: bool, **given: Any) -> None:
    """Grade each student's last working hand-in, and print the sheet as CSV.

    Everyone plays the same opponents on the same secret deals. The ladder is left alone.
    """
    try:
        with showing_log(verbose, bar=True):
            sheet = grabuge_arena.grade(league_file, **given)
    except KeyboardInterrupt as interrupt:
        interrupt.add_note(f"Run it again{' (without --fresh)' * given['fresh']} to resume.")
        raise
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
    text = io.StringIO()
    lines = [rows[0] if rows else GRADE_COLUMNS, *(row.values() for row in rows)]
    csv.writer(text).writerows(map(csv_cell, line) for line in lines)
    # Without the byte order mark, Excel would misread every accent.
    sys.stdout.buffer.write(text.getvalue().encode("utf-8-sig"))
