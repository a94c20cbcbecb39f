"""`grabuge-arena run`."""

import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from grabuge_arena import Arena, League, Results
from grabuge_arena.dates import duration
from grabuge_arena.store.folder import ResultsFolder
from grabuge_cli import flags
from grabuge_cli.draw.forfeits import forfeits_in_brief
from grabuge_cli.draw.league import show_standings
from grabuge_cli.entry import FAILED, warn
from grabuge_cli.log import showing_log, silence_dask

if TYPE_CHECKING:
    from grabuge_arena.ratings.standings import Standings


@click.command()
@flags.league_argument
@flags.worker_flags
@flags.out_flag
@flags.json_flag
@flags.sandbox_flag
@flags.gauntlet_flag
@flags.fresh_flag
@click.option(
    "--replace",
    multiple=True,
    metavar="BOT",
    help="Set this bot's games aside and play them anew.",
)
@flags.verbose_flag
def run(league_file: Path, out: Path | None, as_json: bool, verbose: bool, **given: Any) -> None:
    """Play a league's missing games, and print the standings."""
    league = League.load(league_file)
    if given["scheduler"]:
        silence_dask()
    arena = Arena(league, out=out, **given)
    try:
        with showing_log(verbose, bar=True), arena:
            summary = _play(arena)
    except KeyboardInterrupt as interrupt:
        without = " (without --fresh or --replace)" if given["fresh"] or given["replace"] else ""
        interrupt.add_note(
            f"Finished games are kept in {ResultsFolder.of(league, out).path}: run the same"
            f" command again{without} to resume."
        )
        raise
    warn(summary)
    results = Results.open(league, out=out)
    standings = results.standings()
    try:
        for line in forfeits_in_brief(results, out):
            (warn if as_json else print)(line)
        show_standings(standings, "json" if as_json else "table")
    except BrokenPipeError:  # A reader that has left, such as `head`, must not cost the report.
        _report(results, standings)
        raise
    _report(results, standings)
    if arena.missing or arena.skipped:
        sys.stdout.flush()
        warn(_what_is_left(arena))
        sys.exit(FAILED)


def _play(arena: Arena) -> str:
    """Play what is missing, and say how it went."""
    if not arena.missing:
        return "Every game is stored already."
    stored, started = arena.total - arena.missing, time.monotonic()
    warn(f"Playing {arena.missing:,} games" + (f" ({stored:,} more are stored)" if stored else ""))
    played = sum(1 for _ in arena.play())
    return f"Played {played:,} games in {duration(time.monotonic() - started)}"


def _report(results: Results, standings: "Standings") -> None:
    from grabuge_arena.report.league import write_report  # loads Jinja2

    write_report(results, standings)
    sys.stdout.flush()
    warn(f"Report: {results.folder.report}")


def _what_is_left(arena: Arena) -> str:
    parts = [f"{arena.missing:,} games are left unplayed."] if arena.missing else []
    lists = {"Suspended": arena.suspended, "Benched": arena.benched, "Skipped": arena.skipped}
    for word, names in lists.items():
        if names:
            parts.append(f"{word}: {', '.join(names)}.")
    return " ".join([*parts, "The causes are above. Mend them and run again."])
