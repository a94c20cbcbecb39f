"""`grabuge-arena plan`."""

from pathlib import Path

import click

from grabuge_arena.config import load_league
from grabuge_arena.plan import make_plan
from grabuge_arena.store.folder import ResultsFolder
from grabuge_cli import flags
from grabuge_cli.draw.progress import duration
from grabuge_cli.entry import warn
from grabuge_protocol.text import printable


@click.command()
@flags.league_argument
@flags.out_flag
def plan(league_file: Path, out: Path | None) -> None:
    """Check a league file and show what it would play, starting no bot."""
    league = load_league(league_file)
    planned = make_plan(league, ResultsFolder.of(league, out))
    for name, problem in league.unreadable.items():
        warn(f'Skipping "{name}": {problem}')
    for warning in planned.warnings:
        warn(f"Warning: {warning}")
    rules = league.settings.rules
    print(
        f"{league.name}: {rules.players} players, time {league.settings.clock}, magazine"
        f" {rules.magazine}, discard {rules.discard}, turn limit {rules.turn_limit},"
        f" talk {rules.talk}\n\nBots"
    )
    for bot in league.bots:
        print(f"  {bot.name}: {printable(bot.command_text)}")
    print("\nMatches")
    for one, other in planned.matches:
        print(f"  {' + '.join(one)}  v  {' + '.join(other)}")
    count, deals = len(planned.matches), league.deals
    print(
        f"\n{count:,} match{'es' * (count != 1)} of {deals:,} deal{'s' * (deals != 1)},"
        f" each played twice: {planned.games:,} games"
        + (f", {planned.stored:,} stored" if planned.stored else "")
    )
    print(
        f"The clocks allow at most {duration(planned.longest_game)} a game, and"
        f" {duration(planned.longest)} in all at concurrency {planned.concurrency}"
    )
