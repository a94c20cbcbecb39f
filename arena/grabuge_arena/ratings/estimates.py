"""Each bot's skill with its 95% interval, from the order-free fit."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from grabuge_arena.ratings.fit import Z_95, Fit, fit_skills
from grabuge_arena.ratings.rated_game import RatedGame
from grabuge_arena.ratings.skill import MU
from grabuge_arena.ratings.tally import Score, Tally


class Estimate(NamedTuple):
    """On mu's scale, with an anchor or else the mean held at 25. None without games."""

    games: int
    skill: float | None = None
    low: float | None = None
    high: float | None = None


def estimate_skills(
    names: Sequence[str], games: Iterable[RatedGame], *, selected: bool = False
) -> dict[str, Estimate]:
    """The skills that the standings would give, without the cost of the rest of them."""
    tally = Tally(sorted(names), games)
    fit = fit_skills(len(names), *tally.counts(), selected=selected)
    return estimates(tally, fit, tally.scores())


def estimates(
    tally: Tally, fit: Fit, scores: Mapping[str, Score], anchor: str | None = None
) -> dict[str, Estimate]:
    """An estimate for each of the tally's names."""
    # Games show only differences, so each skill is given against the mean of these bots.
    held = {anchor} if anchor in scores else set(scores)
    mean = np.array([name in held for name in tally.names], dtype=np.float64) / max(len(held), 1)
    with_mean = fit.covariance @ mean
    errors = np.sqrt(np.maximum(fit.covariance.diagonal() - 2 * with_mean + mean @ with_mean, 0))
    skills = MU + (fit.skills - mean @ fit.skills)
    found = dict.fromkeys(tally.names, Estimate(0))
    for name, score in scores.items():
        skill, reach = float(skills[tally.numbers[name]]), Z_95 * float(errors[tally.numbers[name]])
        found[name] = Estimate(score.games, skill, skill - reach, skill + reach)
    return found
