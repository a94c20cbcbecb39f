"""`grabuge-arena prune`."""

from pathlib import Path

import click

from grabuge_arena import Results
from grabuge_arena.entrants.stored import prune_copies
from grabuge_cli import flags
from grabuge_protocol.text import counted


@click.command()
@flags.league_argument
@click.option(
    "--keep",
    type=click.IntRange(0),
    metavar="N",
    required=True,
    help="How many of each bot's latest versions keep their files.",
)
def prune(league_file: Path, out: Path | None, keep: int) -> None:
    """Delete the stored files of old versions. Their games stay.

    So do the files of the version in the standings, and of any that was graded.
    """
    versions, freed = prune_copies(Results.open(league_file, out=out).folder, keep)
    print(f"Deleted the files of {counted(versions, 'version')}, and freed {freed / 1e6:,.1f} MB")
