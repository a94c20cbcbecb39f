"""A league's standings, from its games. docs/statistics.md gives the methods."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from grabuge_arena.ratings.bot_state import Absent, BotState
from grabuge_arena.ratings.fit import fit_skills, swap_factor
from grabuge_arena.ratings.notes import write_notes
from grabuge_arena.ratings.partnerships import Partnership, partnership_effects
from grabuge_arena.ratings.rated_game import RatedGame
from grabuge_arena.ratings.rows import (
    Row,
    Unsettled,
    compare_neighbours,
    head_to_head,
    inseparable_pairs,
    ranked_rows,
)
from grabuge_arena.ratings.tally import History, Score, Tally


@dataclass(frozen=True)
class Standings:
    """Everything that the terminal, the JSON and the report say of who is stronger."""

    games: int
    rows: tuple[Row, ...]  # best first
    unsettled: tuple[Unsettled, ...]
    inseparable: tuple[tuple[str, str], ...]  # pairs that no number of deals would tell apart
    head_to_head: Mapping[tuple[str, str], Score]  # both ways round, for bots that have met
    partnerships: tuple[Partnership, ...]  # best first
    no_partnerships: str | None  # the reason, when there are none
    history: History
    swap_factor: float | None  # by which swapping sides cut the variance, if that can be measured
    notes: tuple[str, ...]
    absent: tuple[Absent, ...]

    def to_dict(self) -> dict[str, Any]:
        """The JSON object. The fields of `Row` and `Partnership` are its keys, for ever."""
        return {
            "games": self.games,
            "standings": [asdict(row) for row in self.rows],
            "partnerships": [asdict(each) | {"bots": [*each.bots]} for each in self.partnerships],
            "notes": list(self.notes),
            "absent": [{"name": each.name, "cause": each.cause} for each in self.absent],
        }


def compute_standings(
    names: Sequence[str],
    games: Iterable[RatedGame],
    states: Mapping[str, BotState] | None = None,
    absent: Sequence[Absent] = (),
) -> Standings:
    """Read `games` once, in schedule order, with the two games of a deal side by side."""
    # Sorted, so that not even rounding depends on the order of the bots in the league file.
    tally = Tally(sorted(names), games)
    matches, forfeits = tally.counts()
    fit = fit_skills(len(names), matches, forfeits)
    ranked = ranked_rows(tally, fit, states or {})
    inseparable = inseparable_pairs(ranked, tally, fit)
    rows, unsettled = compare_neighbours(ranked, tally, fit, inseparable)
    partnerships, no_partnerships = partnership_effects(len(names), matches)
    factor = swap_factor(matches)
    sides = {side for match in matches for side in match.sides}
    return Standings(
        games=tally.games,
        rows=rows,
        unsettled=unsettled,
        inseparable=inseparable,
        head_to_head=head_to_head(tally),
        partnerships=partnerships,
        no_partnerships=no_partnerships,
        history=tally.history(),
        swap_factor=factor,
        notes=write_notes(rows, sides, unsettled, inseparable, no_partnerships, factor),
        absent=tuple(sorted(absent)),
    )
