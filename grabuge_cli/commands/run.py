"""`grabuge-arena run`."""

import sys
import time
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

import click

from grabuge_arena.arena import Season, open_season, open_workers
from grabuge_arena.config import load_league
from grabuge_arena.results import Results, open_results
from grabuge_arena.runner import Runner
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.workers.interface import Workers
from grabuge_cli import flags
from grabuge_cli.draw.league import show_forfeits, show_standings
from grabuge_cli.draw.progress import LiveLine, duration, progress_bar
from grabuge_cli.entry import FAILED, warn

if TYPE_CHECKING:
    from grabuge_arena.ratings.standings import Standings


@click.command()
@flags.league_argument
@flags.concurrency_flag
@flags.cluster_flags
@flags.out_flag
@flags.json_flag
@flags.sandbox_flag
@flags.fresh_flag
@click.option(
    "--replace",
    "replaced",
    multiple=True,
    metavar="BOT",
    help="Set this bot's games aside and play them anew.",
)
def run(
    league_file: Path,
    concurrency: int | None,
    scheduler: str | None,
    insecure: bool,
    out: Path | None,
    as_json: bool,
    sandbox: bool,
    fresh: bool,
    replaced: tuple[str, ...],
) -> None:
    """Play a league's missing games, and print the standings."""
    league = load_league(league_file)
    league = replace(
        league, concurrency=concurrency or league.concurrency, sandbox=sandbox or league.sandbox
    )
    folder = ResultsFolder.of(league, out)
    line = LiveLine()
    try:
        with (
            open_workers(league, folder, line.tell, scheduler, insecure) as workers,
            open_season(league, folder, line.tell, fresh=fresh, replace=replaced) as season,
        ):
            if season.runner.missing:
                _play(season.runner, workers, line)
            else:
                warn("Every game is stored already.")
    except KeyboardInterrupt as interrupt:
        without = " (without --fresh or --replace)" if fresh or replaced else ""
        interrupt.add_note(
            f"Finished games are kept in {folder.path}: run the same command again{without}"
            " to resume."
        )
        raise
    with open_results(league, folder) as results:
        standings = results.standings()
        try:
            show_forfeits(results, out, warn if as_json else print)
            show_standings(standings, "json" if as_json else "table")
        except BrokenPipeError:  # A reader that has left, such as `head`, must not cost the report.
            _report(results, standings)
            raise
        _report(results, standings)
    if season.runner.missing or season.skipped:
        sys.stdout.flush()
        warn(_what_is_left(season))
        sys.exit(FAILED)


def _play(runner: Runner, workers: Workers, line: LiveLine) -> None:
    wanted, started = runner.missing, time.monotonic()
    stored = runner.total - wanted
    warn(f"Playing {wanted:,} games" + (f" ({stored:,} more are stored)" if stored else ""))

    def bar(width: int) -> str:
        played, seconds = wanted - runner.missing, time.monotonic() - started
        return progress_bar(stored + played, runner.total, played, seconds, width)

    def never_enough(_: object) -> bool:
        line.show(bar)
        return False

    try:
        runner.play(workers, never_enough)
    finally:
        line.clear()
    warn(f"Played {wanted - runner.missing:,} games in {duration(time.monotonic() - started)}")


def _report(results: Results, standings: "Standings") -> None:
    from grabuge_arena.report.league import write_report  # loads Jinja2

    write_report(results, standings)
    sys.stdout.flush()
    warn(f"Report: {results.folder.report}")


def _what_is_left(season: Season) -> str:
    parts = [f"{season.runner.missing:,} games are left unplayed."] if season.runner.missing else []
    for word, names in (("Benched", season.runner.benched), ("Skipped", season.skipped)):
        if names:
            parts.append(f"{word}: {', '.join(names)}.")
    return " ".join([*parts, "The causes are above. Mend them and run again."])
