"""`grabuge-arena export`."""

import csv
import json
import sys
from collections.abc import Iterable
from pathlib import Path

import click

from grabuge_arena.config import load_league
from grabuge_arena.referee.summary import Summary
from grabuge_arena.results import open_results
from grabuge_arena.store.folder import ResultsFolder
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
    league = load_league(league_file)
    league.check_names([] if bot is None else [bot], "--bot")
    with open_results(league, ResultsFolder.of(league, out)) as results:
        games = (summary for summary in results.games() if bot is None or bot in summary.seats)
        if game is not None:
            sys.stdout.buffer.write(results.record(game))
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
