"""`grabuge-arena plan`."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import click

from grabuge_arena import League
from grabuge_arena.config.dates import duration
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.modes.round_robin import RoundRobin
from grabuge_arena.run.plan import preview
from grabuge_arena.schedule import Match
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.workers.cores import usable_cores
from grabuge_cli import flags
from grabuge_cli.entry import warn, with_flags
from grabuge_cli.log import showing_log
from grabuge_protocol.text import printable
from grabuge_protocol.wire.clock import TurnTime

_MOST_LISTED = 60  # bots, or matches
_SAMPLE = 10  # of a longer list


@click.command()
@flags.league_argument
@flags.gauntlet_flag
@click.option("--all", "in_full", is_flag=True, help="List every bot and match, however many.")
def plan(league_file: Path, out: Path | None, gauntlet: tuple[str, ...], in_full: bool) -> None:
    """Check a league file and show what it would play, starting no bot."""
    league = League.load(league_file).with_gauntlet(gauntlet)
    with showing_log():
        planned, warnings, states, bots, problems = preview(
            league, RoundRobin(league), ResultsFolder.of(league, out)
        )
    for name, problem in problems.items():
        warn(f'Skipping "{name}": {problem}')
    for warning in warnings:
        warn(f"Warning: {with_flags(warning)}")
    rules = league.settings.rules
    print(
        f"{league.name}: {rules.players} players, time {league.settings.clock}, magazine"
        f" {rules.magazine}, discard {rules.discard}, turn limit {rules.turn_limit},"
        f" talk {rules.talk}\n\nBots"
    )
    commands = {bot.name: f": {_describe(bot)}" for bot in bots.values()}
    # Those that can't play come first, so that a list which is cut short still shows them.
    names = sorted(states, key=commands.__contains__)
    _print_list((f"{x}{commands.get(x, '')} ({states[x]})" for x in names), len(names), in_full)
    print("\nMatches")
    count, deals = len(planned.matches), league.deals
    matches = ("  v  ".join(map(" + ".join, match.sides)) for match in planned.matches)
    _print_list(matches, count, in_full)
    if count > _MOST_LISTED:
        print(f"  {_shares(planned.matches, list(bots))}")
    print(
        f"\n{count:,} match{'es' * (count != 1)} of {deals:,} deal{'s' * (deals != 1)},"
        f" each played twice: {planned.games:,} games"
        + (f", {planned.stored:,} stored" if planned.stored else "")
    )
    # Every seat may use all its time, up to the turn limit.
    concurrency = league.concurrency or usable_cores()
    turns = math.ceil(rules.turn_limit / rules.players)
    longest = rules.players * max(_most_seconds(league, bot, turns) for bot in league.bots)
    in_all = math.ceil((planned.games - planned.stored) / concurrency) * longest
    print(
        f"The clocks allow at most {duration(longest)} a game, and"
        f" {duration(in_all)} in all at concurrency {concurrency}"
    )


def _most_seconds(league: League, bot: BotSpec, turns: int) -> float:
    clock = league.settings.clock_of(bot)
    margins = turns if isinstance(clock, TurnTime) else 1
    return clock.allowance(turns) / 1000 + margins * league.settings.margin


def _describe(bot: BotSpec) -> str:
    details = f", at {bot.revision}" * bool(bot.revision) + f", time {bot.time}" * bool(bot.time)
    return printable(bot.command_text + details)


def _print_list(lines: Iterable[str], count: int, in_full: bool) -> None:
    shown = count if in_full or count <= _MOST_LISTED else _SAMPLE
    for line in islice(lines, shown):
        print(f"  {line}")
    if shown < count:
        print(f"  ... and {count - shown:,} more, which --all lists")


def _shares(matches: Sequence[Match], names: Sequence[str]) -> str:
    counts = Counter(name for match in matches for name in {*match.sides[0], *match.sides[1]})
    least, most = min(counts[name] for name in names), max(counts.values())
    return f"Each bot is in {least:,}{f' to {most:,}' * (most > least)} of them"
