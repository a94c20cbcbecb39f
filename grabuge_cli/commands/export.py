"""`grabuge-arena export`."""

import csv
import json
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from grabuge_arena import Results
from grabuge_arena.referee.summary import Summary
from grabuge_cli import flags
from grabuge_cli.draw.csv import csv_cell


@click.command()
@flags.league_argument
@flags.out_flag
@click.option(
    "--format", "form", type=click.Choice(["json", "csv"], case_sensitive=False), default="json"
)
@click.option("--bot", metavar="NAME", help="Only the games in which this bot plays.")
@click.option("--game", metavar="ID", help="Print this game's record, for `grabuge replay`.")
def export(
    league_file: Path, out: Path | None, form: str, bot: str | None, game: str | None
) -> None:
    """Print one line for each game, in schedule order."""
    results = Results.open(league_file, out=out)
    games = results.iter_games(bot)
    if game is not None:
        sys.stdout.buffer.write(results.record_text(game))
    elif form == "csv":
        _write_csv(games, results.settings.rules.players)
    else:
        for summary in games:
            print(json.dumps(summary._asdict()))


def _write_csv(games: Iterable[Summary], players: int) -> None:
    writer = csv.writer(sys.stdout, lineterminator="\n")
    seats = [f"seat{seat}" for seat in range(players)]
    outcome = ["winner", "reason", "offender", "magazine0", "magazine1", "turns", "requests"]
    writer.writerow(["id", "deal", *seats, *outcome])
    for game in games:
        result = (game.winner, game.reason, game.offender, *game.magazines)
        cells = (game.id, game.deal, *game.seats, *result, game.turns, game.requests)
        writer.writerow(map(csv_cell, cells))
