"""`grabuge-arena plan`."""

import math
from pathlib import Path

import click

from grabuge_arena import League
from grabuge_arena.plan import preview
from grabuge_arena.progress import duration
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.workers.cores import usable_cores
from grabuge_cli import flags
from grabuge_cli.entry import warn, with_flags
from grabuge_protocol.text import printable


@click.command()
@flags.league_argument
@flags.out_flag
def plan(league_file: Path, out: Path | None) -> None:
    """Check a league file and show what it would play, starting no bot."""
    league = League.load(league_file)
    planned, warnings = preview(league, ResultsFolder.of(league, out))
    for name, problem in league.unreadable.items():
        warn(f'Skipping "{name}": {problem}')
    for warning in warnings:
        warn(f"Warning: {with_flags(warning)}")
    rules = league.settings.rules
    print(
        f"{league.name}: {rules.players} players, time {league.settings.clock}, magazine"
        f" {rules.magazine}, discard {rules.discard}, turn limit {rules.turn_limit},"
        f" talk {rules.talk}\n\nBots"
    )
    for bot in league.bots:
        print(f"  {bot.name}: {printable(bot.command_text)}")
    print("\nMatches")
    for one, other in (match.sides for match in planned.matches):
        print(f"  {' + '.join(one)}  v  {' + '.join(other)}")
    count, deals = len(planned.matches), league.deals
    print(
        f"\n{count:,} match{'es' * (count != 1)} of {deals:,} deal{'s' * (deals != 1)},"
        f" each played twice: {planned.games:,} games"
        + (f", {planned.stored:,} stored" if planned.stored else "")
    )
    # Every seat may use all its time, up to the turn limit.
    clock, concurrency = league.settings.clock, league.concurrency or usable_cores()
    longest = (rules.players * clock.time + rules.turn_limit * clock.inc) / 1000
    longest += rules.players * league.settings.margin
    in_all = math.ceil((planned.games - planned.stored) / concurrency) * longest
    print(
        f"The clocks allow at most {duration(longest)} a game, and"
        f" {duration(in_all)} in all at concurrency {concurrency}"
    )
