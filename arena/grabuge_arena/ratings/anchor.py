"""Every bot against one, the anchor: its lead in Elo, and the chance that it is the stronger."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import NormalDist

from grabuge_arena.ratings.design import Floats
from grabuge_arena.ratings.fit import Fit
from grabuge_arena.ratings.rows import Row
from grabuge_arena.ratings.skill import MU
from grabuge_arena.ratings.sprt import elo_of_score
from grabuge_arena.ratings.tally import Tally

ANCHOR_KEYS = ("elo", "elo_low", "elo_high", "chance_above_anchor")  # a row has them only with one


def compare_with_anchor(
    rows: Sequence[Row], anchor: str, tally: Tally, fit: Fit, gaps: Floats
) -> list[Row]:
    """The rows, with those figures wherever the games can compare a bot with the anchor.

    Their skills must be those with the anchor's held at `MU`.
    """
    if not any(row.games for row in rows if row.name == anchor):
        return list(rows)

    def elo(skill: float | None) -> float | None:
        """That of the score which the fit expects of this skill's copies against the anchor's."""
        return None if skill is None else elo_of_score(NormalDist(MU, fit.luck).cdf(skill))

    def compared(row: Row) -> Row:
        gap = float(gaps[tally.numbers[row.name], tally.numbers[anchor]])
        if not row.games or math.isnan(gap):
            return row
        return replace(
            row,
            elo=elo(row.skill),
            elo_low=elo(row.skill_low),
            elo_high=elo(row.skill_high),
            chance_above_anchor=None if row.name == anchor else NormalDist().cdf(gap),
        )

    return list(map(compared, rows))
