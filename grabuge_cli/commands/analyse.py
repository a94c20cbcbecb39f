"""`grabuge-arena analyse`."""

import json
from pathlib import Path

import click

from grabuge_arena import Results
from grabuge_arena.analysis.league import BotAnalysis
from grabuge_arena.analysis.league import analyse as analyse_bots
from grabuge_cli import flags
from grabuge_cli.draw.forfeits import results_source
from grabuge_cli.log import showing_log

_MOMENTS_OF_ONE_BOT = 3  # of each kind, at the terminal


@click.command()
@flags.league_argument
@click.option("--bot", metavar="NAME", help="Only this bot, beside the league's best.")
@click.option(
    "--games", type=click.IntRange(1), metavar="N", help="Only the first N games of each bot."
)
@flags.json_flag
def analyse(
    league_file: Path, out: Path | None, bot: str | None, games: int | None, as_json: bool
) -> None:
    """Show how each bot plays, and the moments worth a look.

    Every figure and moment is a fact that follows from what the seat could see.
    """
    results = Results.open(league_file, out=out)
    bot = results.named(bot)
    moments = None if as_json else 1 if bot is None else _MOMENTS_OF_ONE_BOT
    with showing_log():
        found = analyse_bots(results, bot, games=games, moments=moments)
        ranking = [row.name for row in results.standings().rows if row.games]
        subjects = _in_order(found, ranking)
        rival = next((name for name in ranking if name != bot), None)  # the best, or the second
        if rival and rival not in found:
            found |= analyse_bots(results, rival, games=games, moments=0)
    if as_json:
        report = {
            "bots": [each.to_dict() for each in subjects],
            "best": found[ranking[0]].to_dict() if ranking else None,
            "moments": [moment._asdict() for each in subjects for moment in each.moments],
        }
        print(json.dumps(report))
        return
    from grabuge_cli.draw.analysis import show_figures, show_moments  # loads Rich

    show_figures(_in_order(found, ranking))
    export = f"grabuge-arena export {results_source(results)}"
    show_moments(subjects, export, one_bot=bot is not None)


def _in_order(found: dict[str, BotAnalysis], ranking: list[str]) -> list[BotAnalysis]:
    """Best first, and then the bots that have no games."""
    return [found[name] for name in dict.fromkeys([*ranking, *found]) if name in found]
