"""A league's standings, from its games. docs/statistics.md gives the methods."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from typing import Any

from grabuge_arena.ratings.anchor import ANCHOR_KEYS, compare_with_anchor
from grabuge_arena.ratings.bot_state import Absent, BotState
from grabuge_arena.ratings.comparisons import (
    Lead,
    Unsettled,
    compare_neighbours,
    elo_lead,
    head_to_head,
    inseparable_pairs,
    standard_gaps,
)
from grabuge_arena.ratings.fit import fit_skills, swap_factor
from grabuge_arena.ratings.notes import anchor_warnings, write_notes
from grabuge_arena.ratings.partnerships import Partnership, partnership_effects
from grabuge_arena.ratings.ranks import RankedBy
from grabuge_arena.ratings.rated_game import RatedGame
from grabuge_arena.ratings.rows import Row, make_rows
from grabuge_arena.ratings.side_records import BestPartners, best_partners, side_records
from grabuge_arena.ratings.tally import History, Score, Side, Tally


@dataclass(frozen=True)
class Standings:
    """Everything that the terminal, the JSON and the report say of who is stronger."""

    games: int
    # The same bots in two orders. In each, `chance_above_next` is about the next of that order.
    rows: tuple[Row, ...]  # by rating, for JSON and CSV
    ranked: tuple[Row, ...]  # by rank, for people. Bots without games come last.
    ranked_by: RankedBy
    lead: Lead | None  # when just two bots have played
    unsettled: tuple[Unsettled, ...]  # neighbours by rank
    inseparable: tuple[tuple[str, str], ...]  # pairs that no number of deals would tell apart
    head_to_head: Mapping[tuple[str, str], Score]  # both ways round, for bots that have met
    side_records: Mapping[Side, Score]  # best first
    best_partners: Mapping[str, BestPartners]
    partnerships: tuple[Partnership, ...]  # highest effect first
    no_partnerships: str | None  # the reason, when there are none
    history: History
    swap_factor: float | None  # by which swapping sides cut the variance, if that can be measured
    notes: tuple[str, ...]
    absent: tuple[Absent, ...]
    anchor: str | None
    anchor_warnings: tuple[str, ...]  # the notes that whoever grades by it must not miss

    @property
    def anchored(self) -> bool:
        """Whether skills are given against the anchor, which takes one that has played."""
        return any(row.games for row in self.rows if row.name == self.anchor)

    @property
    def columns(self) -> list[str]:
        """The keys of a row, in JSON and CSV."""
        return [x.name for x in fields(Row) if self.anchor or x.name not in ANCHOR_KEYS]

    def notable_sides(self, most: int) -> list[tuple[Side, Score, Partnership | None]]:
        """The `most` best records, and as many of the largest effects that stand out, by record."""
        effects = {each.bots: each for each in self.partnerships}
        clear = sorted((x for x in self.partnerships if x.stands_out), key=lambda x: -abs(x.effect))
        wanted = {*list(self.side_records)[:most], *(each.bots for each in clear[:most])}
        return [(x, score, effects.get(x)) for x, score in self.side_records.items() if x in wanted]

    def to_dict(self) -> dict[str, Any]:
        """The JSON object. The fields of `Row`, `Partnership` and `Lead` are its keys."""
        columns = self.columns
        return {
            "games": self.games,
            "standings": [{key: getattr(row, key) for key in columns} for row in self.rows],
            "partnerships": [
                asdict(each) | {"bots": [*each.bots]} | self.side_records[each.bots]._asdict()
                for each in self.partnerships
            ],
            "notes": list(self.notes),
            "absent": [{"name": each.name, "cause": each.cause} for each in self.absent],
            "lead": asdict(self.lead) if self.lead else None,
            "best_partners": [
                {"name": name, "partners": [*partners]} | score._asdict()
                for name, (partners, score) in self.best_partners.items()
            ],
        } | ({"anchor": self.anchor} if self.anchor else {})


def compute_standings(
    names: Sequence[str],
    games: Iterable[RatedGame],
    states: Mapping[str, BotState] | None = None,
    absent: Sequence[Absent] = (),
    *,
    selected: bool = False,
    anchor: str | None = None,
) -> Standings:
    """Read `games` once, in schedule order, with the two games of a deal side by side.

    They are `selected` if a final chose some of them. The `anchor` needn't be among `names`.
    """
    # Sorted, so that not even rounding depends on the order of the bots in the league file.
    tally = Tally(sorted(names), games)
    matches, forfeits = tally.counts()
    fit = fit_skills(len(names), matches, forfeits, selected=selected)
    gaps = standard_gaps(tally, fit)
    rows, ranked_by = make_rows(tally, fit, gaps, states or {}, anchor)
    if anchor:
        rows = compare_with_anchor(rows, anchor, tally, fit, gaps)
    # The sorts are stable, so bots that tie stay in order of name.
    by_rating = sorted(rows, key=lambda row: -row.rating)
    by_rank = sorted(rows, key=lambda row: row.rank or math.inf)
    ranked, unsettled = compare_neighbours(by_rank, tally, fit, gaps)
    partnerships, no_partnerships = partnership_effects(len(names), matches)
    records = side_records(matches)
    inseparable = inseparable_pairs(ranked, tally, gaps)
    lead, factor = elo_lead(ranked, tally), swap_factor(matches)
    notes = write_notes(
        ranked,
        sides={side for match in matches for side in match.sides},
        absent={each.name for each in absent},
        lead=None if anchor else lead,  # The table gives it then.
        unsettled=unsettled,
        inseparable=inseparable,
        no_partnerships=no_partnerships,
        swap_factor=factor,
        selected=selected,
    )
    warnings = anchor_warnings(ranked, anchor) if anchor else ()
    return Standings(
        games=tally.games,
        rows=compare_neighbours(by_rating, tally, fit, gaps)[0],
        ranked=ranked,
        ranked_by=ranked_by,
        lead=lead,
        unsettled=unsettled,
        inseparable=inseparable,
        head_to_head=head_to_head(tally),
        side_records=records,
        best_partners=best_partners(records),
        partnerships=partnerships,
        no_partnerships=no_partnerships,
        history=tally.history(),
        swap_factor=factor,
        notes=warnings + notes,
        absent=tuple(sorted(absent)),
        anchor=anchor,
        anchor_warnings=warnings,
    )
