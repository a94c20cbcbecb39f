"""What the site, the report and the packs say of a league, computed once, and their one page."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median
from typing import Any, NamedTuple

from markupsafe import Markup

from grabuge_arena.ratings.skill import MU
from grabuge_arena.ratings.tally import Score
from grabuge_arena.results.history import VersionRow, compute_history
from grabuge_arena.results.notes import EFFECT_MEANING, RANKING_RULE
from grabuge_arena.results.results import Results
from grabuge_arena.results.rows import Row
from grabuge_arena.store import Store
from grabuge_arena.store.hand_ins import HandIn, HandIns
from grabuge_arena.web import replays
from grabuge_arena.web.deals import Deal, open_deals
from grabuge_arena.web.output import FORMAT
from grabuge_arena.web.page import Axis, packed, render_page, render_part
from grabuge_arena.web.settings import bot_settings, league_settings, scheduled_games
from grabuge_protocol import GrabugeError

STYLES = (*replays.STYLES, "league.css")
SCRIPTS = (*replays.SCRIPTS, "list.js", "live.js", "league.js")
PARTS = ("heading", "ladder", "board", "about")  # the templates that an open page replaces
MOST_IN_GRID = 20  # bots in the head to head, and opponents in a bot's own part

_DAY = 86_400
_LONG_NAME = 20  # characters


class Figure(NamedTuple):
    """A bot's strength with its 95% interval: Elo if the league has an anchor, or else skill."""

    value: float
    low: float
    high: float


class Redeal(NamedTuple):
    """A deal that got new cards."""

    deal: str
    bots: list[str]
    date: float


class Overview:
    """A league as readers see it. Bots go by their labels, and `names` has the store's for each."""

    def __init__(self, results: Results, store: Store) -> None:
        self.results, self.standings = results, results.labelled_standings()
        labels = results.shown
        self.names = {labels[x]: x for x in sorted(labels, key=lambda x: labels[x].casefold())}
        self.entered = [labels[name] for name in results.entered if name in labels]
        self.short_names = _short_names(list(self.names))
        self.rows = {row.name: row for row in self.standings.rows}
        self.played = [row for row in self.standings.rows if row.games]
        self.figures = {x.name: figure for x in self.played if (figure := self._figure(x))}
        self.zero = 0 if self.standings.anchored else MU
        self.axis = Axis([self.zero, *(end for x in self.figures.values() for end in x)])
        usual = median([row.games for row in self.played] or [1])
        self.new = {x.name for x in self.rows.values() if x.games < usual / 2 and x.status == "ok"}

        self.deals, self.waiting = open_deals(results, store)
        bots = store.catalog.match_versions()
        self.redeals = [
            Redeal(
                game.deal, sorted(labels[x] for x in bots.get(game.match, ()) if x in labels), at
            )
            for game, at in store.games.redeal_dates()
        ]
        runs, last_game = store.catalog.run_dates(), store.games.last_date()
        dates = filter(None, [*runs, *(x.date for x in self.redeals), last_game])
        self.date: float = max(dates, default=results.folder.database.stat().st_mtime)
        self.earlier = self._earlier_ranks(runs, last_game or 0)

        self.versions: dict[str, list[VersionRow]] = defaultdict(list)  # the newest first
        for row in reversed(compute_history(results).versions):
            if row.name in labels:
                self.versions[labels[row.name]].append(row)
        self._opponents: dict[str, list[tuple[Row, Score]]] = defaultdict(list)
        for (name, other), score in self.standings.head_to_head.items():
            self._opponents[name].append((self.rows[other], score))

    @cached_property
    def hand_ins(self) -> dict[str, list[HandIn]]:
        """By the store's names. Only an entry's own pack shows them."""
        return HandIns(self.results.folder).all()

    def _figure(self, row: Row) -> Figure | None:
        in_elo = row.elo, row.elo_low, row.elo_high
        x, low, high = (
            in_elo if self.standings.anchored else (row.skill, row.skill_low, row.skill_high)
        )
        return None if x is None or low is None or high is None else Figure(x, low, high)

    def _earlier_ranks(self, runs: Sequence[float], last_game: float) -> dict[str, dict[str, int]]:
        """The ranks a day and a week before the last game. A hand-in starts a run, so runs are no
        measure of time, but the end of the first one stands in while the league is under a day old.
        """
        earlier = {}
        for period, days in ("day", 1), ("week", 7):
            if ranks := self._ranks_at(last_game - days * _DAY):
                earlier[period] = ranks
        for start in runs[1:] if not earlier else ():
            if start < last_game and (ranks := self._ranks_at(start - 0.001)):
                return {"day": ranks}
        return earlier

    def _ranks_at(self, date: float) -> dict[str, int]:
        try:
            then = self.results.at(date)
        except GrabugeError:  # There were no results yet, or they had no dates.
            return {}
        return {row.name: row.rank for row in then.labelled_standings().rows if row.rank}

    def deals_by_bot(self, deals: Iterable[Deal]) -> dict[str, list[Deal]]:
        """Each bot's deals among these, in the same order."""
        found: dict[str, list[Deal]] = {label: [] for label in self.names}
        for deal in deals:
            for label in deal.versions:
                found[label].append(deal)
        return found

    def render(self, template: str, **values: object) -> Markup:
        """Fill a template, which knows this as `league`."""
        return render_part(f"{template}.html", league=self, standings=self.standings, **values)

    def parts(self, info: bool, shown: int) -> dict[str, Markup]:
        """The PARTS of a page that replays `shown` deals. With `info`, bots' options are in."""
        results, standings = self.results, self.standings
        sides = standings.notable_sides(200 if len(standings.side_records) <= 200 else 40)
        bots = {x.name: self.names[x.name] for x in standings.rows}
        faults: dict[str, Counter[str]] = defaultdict(Counter)
        for forfeit in results.forfeits():
            faults[forfeit.game.seats[forfeit.seat]][forfeit.game.reason] += 1
        uses, metrics = results.time_use(), results.metrics() if info else {}
        values = {
            "info": info,
            "scheduled": scheduled_games(results),
            "ranking_rule": RANKING_RULE,
            "in_grid": len(self.played) <= MOST_IN_GRID,
            "sides": sides,
            "effect_meaning": EFFECT_MEANING,
            "effect_axis": Axis([0, *(end for *_, x in sides if x for end in (x.low, x.high))]),
            "conduct": [(label, uses.get(name), faults[name]) for label, name in bots.items()],
            "settings": league_settings(results),
            "options": [
                (x, text) for x in bots if info and (text := bot_settings(results, bots[x]))
            ],
            "metrics": {x: metrics[name] for x, name in bots.items() if name in metrics},
            "left_out": 2 * (len(self.deals) - shown),
        }
        return {part: self.render(part, **values) for part in PARTS}

    def bot_part(self, label: str, *, private: bool = False) -> Markup:
        """One bot's status, versions and opponents."""
        row = self.rows.get(label)
        rank = (row and row.rank) or 0
        met = self._opponents[label] if private or len(self.played) > MOST_IN_GRID else []
        nearest = sorted(met, key=lambda pair: abs((pair[0].rank or 0) - rank))[:MOST_IN_GRID]
        return self.render(
            "bot",
            name=label,
            row=row,
            private=private,
            absent=next((x.summary for x in self.standings.absent if x.name == label), None),
            summary=self.results.last_seen(self.names[label]).summary,
            opponents=sorted(nearest, key=lambda pair: pair[0].rank or 0),
            more_opponents=len(met) - len(nearest),
        )

    def ladder(self, bots: Iterable[tuple[str, str, str]], **more: object) -> str:
        """The data of ladder.js. Each bot is its label, its list's file and its own part."""
        return packed({"bots": list(bots), "short": self.short_names, **more})

    def page(self, parts: Mapping[str, Markup], files: Mapping[str, str], **facts: Any) -> bytes:
        """The page, with these data files inside it. `facts` are for static/league.js."""
        return render_page(
            "league.html",
            STYLES,
            SCRIPTS,
            loads_scripts="command" not in facts,
            title=" in ".join(filter(None, [facts.get("own"), self.results.title])),
            parts=parts,
            facts={"format": FORMAT, **facts},
            files={"effects": replays.packed_effects(self.results.settings.rules.players), **files},
        )


def _short_names(names: Sequence[str]) -> dict[str, str]:
    """Long names without the words that nearly all of them share, unless one labels a number."""
    words = {name: re.split(r"[\s_]+", name) for name in names if len(name) > _LONG_NAME}
    counts = Counter(word for each in words.values() for word in set(each))
    shared = {word for word, count in counts.items() if count >= max(3, 0.75 * len(words))}
    shared -= {
        x for each in words.values() for x, y in pairwise(each) if y.isdigit() and y not in shared
    }
    short = {
        name: " ".join(x for x in each if x and x not in shared)
        for name, each in words.items()
        if shared.intersection(each)
    }
    uses = Counter([*names, *(text for name, text in short.items() if text != name)])
    return {name: text for name, text in short.items() if text and uses[text] == 1}
