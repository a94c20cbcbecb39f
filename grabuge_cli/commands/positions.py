"""`grabuge positions`."""

import json
from itertools import islice

import click

from grabuge_bots.positions import CASES, vectors
from grabuge_cli.entry import warn


@click.command()
@click.option(
    "--count",
    type=click.IntRange(1, 10**9),
    default=1000,
    metavar="N",
    help="Lines (default 1000).",
)
@click.option(
    "--seed", type=click.IntRange(0), default=0, metavar="N", help="Decides the games (default 0)."
)
def positions(count: int, seed: int) -> None:
    """Print test vectors for your own implementation of the rules.

    Each line is a JSON object: a whole position, hidden cards and all, its legal moves, one move,
    and the position that follows. Every rule is covered, the rare ones too.
    """
    if count < len(CASES):
        warn(f"Warning: it takes --count {len(CASES)} to cover every rule.")
    for vector in islice(vectors(seed), count):
        print(json.dumps(vector))
