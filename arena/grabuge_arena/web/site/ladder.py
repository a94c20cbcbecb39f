"""The public site's page, and the data by which an open page keeps up. It holds no bot's output."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from grabuge_arena.config.dates import iso_date
from grabuge_arena.ratings.skill import MU
from grabuge_arena.results.history import VersionRow, compute_history
from grabuge_arena.results.results import Results
from grabuge_arena.results.standings import Standings
from grabuge_arena.store import Store
from grabuge_arena.web.axis import Axis
from grabuge_arena.web.league import standings_values
from grabuge_arena.web.page import render_page, render_part, script_json
from grabuge_arena.web.replay import VIEWER_SCRIPTS, VIEWER_STYLES
from grabuge_arena.web.settings import bot_settings, league_settings, scheduled_games
from grabuge_arena.web.site.data import data_file, packed
from grabuge_arena.web.site.deals import MOST_GAMES, Deal
from grabuge_arena.web.site.output import FORMAT, digest
from grabuge_protocol import GrabugeError

STYLES = (*VIEWER_STYLES, "report.css", "site/site.css")
SCRIPTS = (*VIEWER_SCRIPTS, "links.js", "site/data.js", "site/replays.js", "site/list.js")
PAGE_FILES = ("ladder.js", "index.html", "stamp.js")  # in the order in which they are written
LATEST_FILE = "lists/latest.js"
LATEST_DEALS = 100
MOST_REDEALS = 200

_PARTS = ("heading", "ladder", "board", "about")  # which an open page replaces
_WEEK = 7 * 86_400


class Redeal(NamedTuple):
    """A deal that got new cards."""

    deal: str
    bots: list[str]
    date: str | None
    replayed: bool


@dataclass(frozen=True)
class Overview:
    """What the site and the packs both say of a league."""

    results: Results
    date: float  # of the latest game, run or redeal
    standings: Standings
    earlier: Mapping[str, Mapping[str, int]]  # the ranks before the last "run", and a "week" ago
    versions: Mapping[str, list[VersionRow]]  # by bot, the newest first
    version_notes: list[str]
    redeals: list[Redeal]  # the newest first
    omitted: int  # the games past MOST_GAMES

    def bot_values(self, name: str) -> dict[str, object]:
        """For templates/site/bot.html."""
        versions = self.versions.get(name, [])
        ends = (end for x in versions for end in (x.skill_low, x.skill_high) if end is not None)
        return {
            "name": name,
            "entered": name in self.results.entered,
            "row": next((row for row in self.standings.rows if row.name == name), None),
            "absent": next((x.summary for x in self.standings.absent if x.name == name), None),
            "summary": self.results.last_seen(name).summary,
            "earlier": self.earlier,
            "versions": versions,
            "version_axis": Axis([MU, *ends]),
            "version_notes": self.version_notes if len(versions) > 1 else [],
            "mean": MU,
        }


def make_overview(results: Results, store: Store, deals: Sequence[Deal]) -> Overview:
    """`deals` are all the whole ones."""
    last_game = store.games.last_date()
    runs = store.catalog.run_dates()
    bots, shown = store.catalog.match_versions(), {deal.id for deal in deals[: MOST_GAMES // 2]}
    redealt = store.games.redeal_dates()
    dates = [*runs, *(date for _, date in redealt), *([last_game] if last_game else [])]
    date = max(dates, default=results.folder.database.stat().st_mtime)
    # A run that played nothing moved nobody, and would hide what the one before it did.
    last_run = max((start for start in runs if start <= (last_game or 0)), default=0.0)
    earlier = {
        "run": _ranks_at(results, last_run - 0.001),
        "week": _ranks_at(results, date - _WEEK),
    }
    history = compute_history(results)
    versions = defaultdict(list)
    for row in reversed(history.versions):
        versions[row.name].append(row)
    return Overview(
        results,
        date,
        results.standings(),
        {period: ranks for period, ranks in earlier.items() if ranks},
        dict(versions),
        history.notes,
        [
            Redeal(x.deal, sorted(bots.get(x.match, ())), iso_date(when), x.deal in shown)
            for x, when in redealt
        ],
        2 * (len(deals) - len(shown)),
    )


def _ranks_at(results: Results, date: float) -> dict[str, int]:
    try:
        then = results.at(date)
    except GrabugeError:  # There were no results yet, or they had no dates.
        return {}
    return {row.name: row.rank for row in then.standings().rows if row.rank}


def list_file(name: str) -> str:
    """Where a bot's games are listed. Its name is no part of that."""
    return f"lists/{digest(name)}.js"


def site_names(overview: Overview) -> list[str]:
    """The bots that have a place on the site: every entry, and those that have left."""
    return sorted({*overview.results.entered, *overview.versions}, key=lambda x: (x.casefold(), x))


def page_files(overview: Overview, lists: Mapping[str, str], info: bool) -> dict[str, bytes]:
    """The PAGE_FILES. `lists` has the key of each list of games."""
    results, names = overview.results, site_names(overview)
    values = standings_values(overview.standings) | {
        "title": results.title,
        "date": iso_date(overview.date),
        "players": results.settings.rules.players,
        "scheduled": scheduled_games(results),
        "earlier": overview.earlier,
        "left": [name for name in names if name not in results.entered],
        "redeals": overview.redeals,
        "most_redeals": MOST_REDEALS,
        "omitted": overview.omitted,
        "most_games": MOST_GAMES,
        "settings": league_settings(results),
        "options": [
            (x, text) for x in results.names if info and (text := bot_settings(results, x))
        ],
    }
    parts = {part: Markup(render_part(f"site/{part}.html", **values)) for part in _PARTS}
    bots = [
        [
            name,
            list_file(name),
            render_part("site/bot.html", private=False, **overview.bot_values(name)),
        ]
        for name in names
    ]
    key = digest((parts, bots, lists))
    ladder = data_file(packed({"key": key, "parts": parts, "bots": bots}))
    stamp = {"format": FORMAT, "key": key}
    page = render_page(
        "site/index.html",
        STYLES,
        (*SCRIPTS, "site/live.js", "site/site.js"),
        loads_scripts=True,
        title=results.title,
        parts=parts,
        stamp=script_json(stamp),
    )
    return dict(zip(PAGE_FILES, (ladder, page, data_file(packed(stamp))), strict=True))
