"""How far each partnership does better or worse than its members' skills predict."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from grabuge_arena.ratings.fit import PRIOR_PRECISION, Fit
from grabuge_arena.ratings.posterior import Floats, totals
from grabuge_arena.ratings.sprt import Z_95
from grabuge_arena.ratings.tally import Side

_BATCH = 1024  # partnerships at a time, since each takes a dense row of all the bots


@dataclass(frozen=True)
class Partnership:
    """`effect` is on mu's scale: the side plays as if each of its bots had that much more."""

    bots: Side
    games: int  # those that were played out
    effect: float
    low: float
    high: float
    stands_out: bool  # beyond luck, even allowing for how many partnerships were looked at


def partnership_effects(fit: Fit) -> tuple[tuple[Partnership, ...], str | None]:
    """The partnerships that the schedule can judge, best first, or else the reason for none."""
    if not fit.tally.is_mixed():
        return (), "No side holds two different bots."
    if fit.tally.faults:  # A crash says nothing of how partners get on, but would show as effects.
        fit = Fit(fit.tally.played_out())
    if not fit.matches:
        return (), "Every game was forfeited."
    matches, schedule = fit.matches, fit.spectrum[0]
    played: dict[Side, list[tuple[int, int]]] = defaultdict(list)
    for row, match in enumerate(matches):
        played[match.sides[0]].append((row, 1))
        played[match.sides[1]].append((row, -1))
    sides = [
        side
        for side, rows in played.items()
        if any(len(played[either]) > 1 for either in matches[rows[0][0]].sides)
    ]
    if fit.design.variances(schedule).min() > 1 - 1e-6:
        return (), (
            "The bots' skills alone fit so few matches exactly, as with four bots at four seats."
        )
    found = []
    for start in range(0, len(sides), _BATCH):
        batch = sides[start : start + _BATCH]
        effects = _effects(fit, schedule, [played[side] for side in batch])
        found += [(batch[number], effect, error) for number, effect, error in effects]
    if not found:
        return (), (
            "Each partnership meets too few others to tell its doing well from their doing badly."
        )
    bar = NormalDist().inv_cdf(1 - 0.025 / len(found))
    partnerships = [
        Partnership(
            bots=side,
            games=sum(sum(matches[row].games) for row, _ in played[side]),
            effect=effect,
            low=effect - Z_95 * error,
            high=effect + Z_95 * error,
            stands_out=abs(effect) > bar * error,
        )
        for side, effect, error in found
    ]
    return tuple(sorted(partnerships, key=lambda each: (-round(each.effect, 9), each.bots))), None


def _effects(
    fit: Fit, schedule: Floats, sides: Sequence[Sequence[tuple[int, int]]]
) -> list[tuple[int, float, float]]:
    """Each side's number, effect and standard error, given its matches and its sign in them.

    The effect is one Newton step for a model with one more term, that side's own, in which all the
    skills are free to move too. A side is left out if they can mimic its term exactly.
    """
    design, count = fit.design, len(sides)
    side = np.repeat(np.arange(count), [len(rows) for rows in sides])
    row, sign = np.array([entry for rows in sides for entry in rows]).T

    def unexplained(information: Floats, inverse: Floats) -> tuple[Floats, Floats]:
        """The information on each term that the skills leave, and how they move to mimic it."""
        cells = side[:, None] * design.bots + design.columns[row]
        values = design.weights[row] * (sign * information)[:, None]
        overlap = totals(cells, values, count * design.bots).reshape(count, design.bots)
        moves = overlap @ inverse
        return totals(side, information, count) - (moves * overlap).sum(axis=1), moves

    information = fit.information[row]
    precision, moves = unexplained(information, fit.inverse)
    precision += PRIOR_PRECISION
    effects = totals(side, sign * fit.slopes[row], count) / precision
    dispersion = (totals(side, information * fit.dispersion[row], count) + PRIOR_PRECISION) / (
        totals(side, information, count) + PRIOR_PRECISION
    )
    common = fit.common.totals(row, side, sign, count) - moves @ fit.by_deal
    errors = np.sqrt(dispersion / precision + (common**2).sum(axis=1) / precision**2)
    shown = np.flatnonzero(unexplained(np.ones(len(row)), schedule)[0] > 1e-6)
    return [(int(number), float(effects[number]), float(errors[number])) for number in shown]
