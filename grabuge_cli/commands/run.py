"""`grabuge-arena run`."""

import logging
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import click

from grabuge_arena import Arena, League, Results
from grabuge_arena.config.dates import duration
from grabuge_arena.run.follow import Follower
from grabuge_arena.run.lineup import Following
from grabuge_cli import flags
from grabuge_cli.draw.forfeits import forfeits_in_brief
from grabuge_cli.draw.standings import show_standings
from grabuge_cli.entry import FAILED, warn, with_flags
from grabuge_cli.log import ONCE, showing_log
from grabuge_protocol import GrabugeError

if TYPE_CHECKING:
    from grabuge_arena.web.publishing import LiveSite

log = logging.getLogger("grabuge_arena")  # which keeps clear of the progress line


@click.command()
@flags.league_argument
@flags.worker_flags
@flags.json_flag
@click.option("--full", is_flag=True, help="Also head to head, partnerships and more columns.")
@flags.sandbox_flag
@flags.gauntlet_flag
@flags.fresh_flag
@click.option(
    "--replace", multiple=True, metavar="BOT", help="Set this bot's games aside and play them anew."
)
@click.option(
    "--redo", multiple=True, metavar="GAME", help="Play this game's deal again, with new cards."
)
@click.option("--follow", is_flag=True, help="Don't end: play new and changed bots as they come.")
@click.option(
    "--publish",
    metavar="DIR",
    type=flags.FOLDER,
    help="Keep a static site in DIR up to date while playing.",
)
@flags.private_flag
@flags.info_flag
@click.option(
    "--top", type=int, metavar="K", help="Play only where the top K places are still in doubt."
)
@click.option(
    "--max-games",
    type=int,
    metavar="N",
    help="With --top: stop after N games (default: as many as the league has).",
)
@flags.verbose_flag
def run(league_file: Path, as_json: bool, follow: bool, **given: Any) -> None:
    """Play a league's missing games, and print the standings."""
    if follow and given["top"] is not None:
        raise GrabugeError("--top plays a final among the bots as they are: leave out --follow")
    if given["private"] and not given["publish"]:
        raise GrabugeError("--private keeps packs beside a site: add --publish DIR")
    with showing_log():
        if follow:
            _follow(league_file, as_json, given)
        arena = _run_once(League.load(league_file), as_json, given)
    halted = arena.mode.open_ended and (arena.benched or arena.suspended)
    if arena.missing or arena.skipped or halted:
        sys.stdout.flush()
        warn(_what_is_left(arena))
        sys.exit(FAILED)


def _follow(league_file: Path, as_json: bool, given: dict[str, Any]) -> NoReturn:
    """One run after another. Only the first may end it, since its error is a mistake of set-up."""
    first = True
    with Follower(league_file, given["out"]) as follower:
        while True:
            following = follower.wait()
            try:
                _run_once(follower.league, as_json, given, follower, following)
            except GrabugeError as error:
                if first:
                    raise
                follower.failed(error)
            first, given = False, {x: value for x, value in given.items() if x not in ONCE}
            if not follower.has_news():
                log.info("Waiting for new and changed bots. Ctrl-C stops")


def _run_once(
    league: League,
    as_json: bool,
    given: dict[str, Any],
    follower: Follower | None = None,
    following: Following | None = None,
) -> Arena:
    keywords = dict(given)
    full = keywords.pop("full")
    site = _live_site(league, given["out"], keywords.pop("publish"), keywords.pop("private"))
    info = keywords.pop("info")
    arena = Arena(league, **keywords)
    arena.following = following
    with arena:
        _play(arena, follower, site)
    results = Results.open(league, out=given["out"])
    standings = results.standings()
    try:
        for line in forfeits_in_brief(results):
            (warn if as_json else print)(line)
        keys = arena.mode.json_keys(arena.total)
        show_standings(standings, "json" if as_json else "table", keys, full=full)
        if verdict := arena.mode.verdict():
            (warn if as_json else print)("\n" + with_flags(verdict))
    except BrokenPipeError:  # A reader that has left, such as `head`, must not cost the report.
        _report(results, info, site)
        raise
    _report(results, info, site)
    return arena


def _live_site(
    league: League, out: Path | None, folder: Path | None, private: Path | None
) -> "LiveSite | None":
    if folder is None:
        return None
    from grabuge_arena.web.publishing import LiveSite  # loads Jinja2 and NumPy

    return LiveSite(league, out, folder, private)


def _play(arena: Arena, follower: Follower | None, site: "LiveSite | None") -> None:
    """Play what is missing, or until there is a new hand-in to take in."""
    if not (arena.missing or arena.mode.open_ended):
        log.info("Every game is stored already.")
        return
    stored, started, played = arena.total - arena.missing, time.monotonic(), 0
    more = f" ({stored:,} more are stored)" if stored else ""
    if arena.missing:
        log.info(
            f"Playing {'up to ' if arena.mode.open_ended else ''}{arena.missing:,} games{more}"
        )
    if site:
        site.update_if_due()
    for _ in arena.play():
        played += 1
        if site:
            site.update_if_due()
        if follower and follower.has_news():
            break
    log.info(f"Played {played:,} games in {duration(time.monotonic() - started)}")


def _report(results: Results, info: bool, site: "LiveSite | None") -> None:
    from grabuge_arena.web.report import write_report  # loads Jinja2

    write_report(results, info=info)
    if site:
        site.finish()
    sys.stdout.flush()
    warn(f"Report: {results.folder.report}")
    if site:
        warn(f"Site: {site.folder / 'index.html'}")


def _what_is_left(arena: Arena) -> str:
    parts = [f"{arena.missing:,} games are left unplayed."] if arena.missing else []
    lists = {"Suspended": arena.suspended, "Benched": arena.benched, "Skipped": arena.skipped}
    for word, names in lists.items():
        if names:
            parts.append(f"{word}: {', '.join(names)}.")
    return " ".join([*parts, "The causes are above. Mend them and run again."])
