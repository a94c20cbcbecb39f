"""A league's standings, from its games. docs/statistics.md gives the methods."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, fields
from importlib import metadata
from itertools import pairwise
from typing import Any

from grabuge_arena.ratings.fit import Fit
from grabuge_arena.ratings.partnerships import Partnership, partnership_effects
from grabuge_arena.ratings.sprt import elo_interval
from grabuge_arena.ratings.tally import BestPartners, RatedGame, Score, Side, Tally, best_partners
from grabuge_arena.results import notes
from grabuge_arena.results.rows import ANCHOR_KEYS, Absent, BotState, Lead, Row
from grabuge_protocol.text import printable

_SURE = 0.975  # the chance of being the stronger that settles a pair: the end of a 95% interval


@dataclass(frozen=True)
class Standings:
    """Everything that the terminal, the JSON and the pages say of who is stronger."""

    games: int
    rows: tuple[Row, ...]  # by rank, then by name. Bots without games come last
    absent: tuple[Absent, ...]
    anchor: str | None
    lead: Lead | None  # when just two bots have played
    unsettled: tuple[tuple[str, str], ...]  # neighbours whose order luck could explain
    head_to_head: Mapping[tuple[str, str], Score]  # both ways round, for bots that have met
    side_records: Mapping[Side, Score]  # best first
    best_partners: Mapping[str, BestPartners]
    best_partner: str | None  # a sentence, if partners change and one bot is clearly the best
    partnerships: tuple[Partnership, ...]  # highest effect first
    no_partnerships: str | None  # the reason, when there are none
    warnings: tuple[str, ...]  # what no reader of the table may miss
    remarks: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """The warnings, what is too close to call, and the remarks."""
        return *self.warnings, *filter(None, [self.too_close]), *self.remarks

    @property
    def too_close(self) -> str | None:
        """A sentence on the unsettled neighbours, if there are any."""
        return printable(notes.too_close(self.unsettled) or "") or None

    @property
    def best_partnership(self) -> str | None:
        """A sentence on the side of different bots that scored best, in a mixed league."""
        if not (sides := [x for x in self.side_records.items() if x[0][0] != x[0][-1]]):
            return None
        (side, score), *rest = sides
        level = sum(other.share == score.share for _, other in rest)
        record = f"{score.share:.1%} ({'-'.join(map(str, score))})"
        tie = f", level with {level:,} more" if level else ""
        return printable(f"Best partnership: {' + '.join(side)}, with {record}{tie}.")

    @property
    def anchored(self) -> bool:
        """Whether skills are given against the anchor, which takes one that has played."""
        return any(row.games for row in self.rows if row.name == self.anchor)

    @property
    def columns(self) -> list[str]:
        """The keys of a row, in JSON and CSV."""
        unused = set() if self.anchor else {*ANCHOR_KEYS}
        unused |= set() if any(row.time for row in self.rows) else {"time"}
        return [x.name for x in fields(Row) if x.name not in unused]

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
            "release": metadata.version("grabuge"),
            "games": self.games,
            "standings": [{key: getattr(row, key) for key in columns} for row in self.rows],
            "partnerships": [
                asdict(each) | {"bots": [*each.bots]} | self.side_records[each.bots]._asdict()
                for each in self.partnerships
            ],
            "notes": list(self.notes),
            "absent": [{"name": each.name, "cause": each.cause} for each in self.absent],
            "lead": self.lead._asdict() if self.lead else None,
            "best_partners": [
                {"name": name, "partners": [*partners]} | score._asdict()
                for name, (partners, score) in self.best_partners.items()
            ],
            "head_to_head": [
                {"name": name, "opponent": opponent, **score._asdict(), "score": score.share}
                for (name, opponent), score in self.head_to_head.items()
            ],
        } | ({"anchor": self.anchor} if self.anchor else {})


def compute_standings(
    names: Iterable[str],
    games: Iterable[RatedGame],
    states: Mapping[str, BotState] | None = None,
    absent: Sequence[Absent] = (),
    *,
    selected: bool = False,
    shared: bool = False,
    anchor: str | None = None,
) -> Standings:
    """Read `games` once, in schedule order, with the two games of a deal side by side.

    They are `selected` if a final chose some of them, and `shared` as `Tally` says. The `anchor`
    needn't be among `names`.
    """
    tally = Tally(names, games, shared=shared)
    fit = Fit(tally, selected=selected)
    rows = _rows(fit, states or {}, anchor)
    played = [row for row in rows if row.games]
    chances = {(row.name, below.name): row.chance_above_next for row, below in pairwise(played)}
    apart = [pair for pair, chance in chances.items() if chance is None]
    lead, records = _lead(played, tally), tally.side_records()
    partnerships, no_partnerships = partnership_effects(fit)
    partners = best_partners(records)
    missing = {each.name for each in absent}
    remarks = notes.remarks(rows, None if anchor else lead, missing, fit.misfit, selected)
    return Standings(
        games=tally.games,
        rows=rows,
        absent=tuple(sorted(absent)),
        anchor=anchor,
        lead=lead,
        unsettled=tuple(pair for pair, x in chances.items() if x is not None and x < _SURE),
        head_to_head=tally.head_to_head(),
        side_records=records,
        best_partners=partners,
        best_partner=_best_partner(fit, rows, partners),
        partnerships=partnerships,
        no_partnerships=no_partnerships,
        warnings=tuple(map(printable, notes.warnings(rows, anchor, apart))),
        remarks=tuple(map(printable, remarks)),
    )


def _rows(fit: Fit, states: Mapping[str, BotState], anchor: str | None) -> tuple[Row, ...]:
    tally, estimates, ranks = fit.tally, fit.estimates(anchor), fit.ranks()
    order = sorted(tally.names, key=lambda name: ranks[name].rank if name in ranks else math.inf)
    chances = {name: fit.chance_above(name, below) for name, below in pairwise(order[: len(ranks)])}
    rows = []
    for name in order:
        bot, score = tally.numbers[name], fit.scores.get(name, Score(0, 0, 0))
        mu, sigma = tally.skills.mu[bot], math.sqrt(tally.skills.variance[bot])
        rows.append(
            Row(
                name=name,
                mu=mu,
                sigma=sigma,
                rating=mu - 3 * sigma,
                games=score.games,
                faults=tally.faults[name],
                score=score.share if score.games else None,
                chance_above_next=chances.get(name),
                **score._asdict(),
                **states.get(name, BotState())._asdict(),
                **(estimates[name]._asdict() | ranks[name]._asdict() if score.games else {}),
            )
        )
    return tuple(rows)


def _best_partner(fit: Fit, rows: Sequence[Row], best: Mapping[str, BestPartners]) -> str | None:
    """Skill decides, since it allows for who else played. Luck must not explain the lead."""
    names = [row.name for row in rows if row.name in best]
    if len(names) < 2 or any((fit.chance_above(names[0], x) or 0) < _SURE for x in names[1:]):
        return None
    suited = sum(names[0] in each.partners for each in best.values())
    return printable(
        f"The best partner in these games is {names[0]}: it is very likely the strongest bot that "
        f"changes partners, and {suited} of the other {len(names) - 1} scored best beside it."
    )


def _lead(played: Sequence[Row], tally: Tally) -> Lead | None:
    """None unless just two bots have played, a whole deal at least."""
    # In every match of two bots, the one whose name is earlier has more of the first side's seats.
    deals = [sum(each) for each in zip(*(x.deals for x in tally.matches.values()), strict=True)]
    if len(played) != 2 or not any(deals):
        return None
    name, over = (row.name for row in played)
    return Lead(name, over, *elo_interval(deals if name < over else deals[::-1]))
