"""TrueSkill for two sides, in closed form.

The `trueskill` package solves a factor graph for each game, which takes a hundred times as long.
It gives the scale and the draw margin here, and a property test holds the update to it.
"""

import warnings
from collections.abc import Sequence
from functools import cache
from math import erfc, exp, pi, sqrt

with warnings.catch_warnings():
    warnings.simplefilter("ignore")  # a docstring of the package has an invalid escape sequence
    import trueskill

MU: float = trueskill.MU
SIGMA: float = trueskill.SIGMA
BETA: float = trueskill.BETA
DRAW_PROBABILITY = 0.001

# Each bot of a game once, by number, with its share of its side's seats. The shares of the first
# side are positive and those of the second negative.
Weights = Sequence[tuple[int, float]]

_NOISE = BETA * BETA
_ROOT_2 = sqrt(2)
_ROOT_2_PI = sqrt(2 * pi)
_FAR = 30.0  # standard deviations; not much further, the normal tail underflows


class Skills:
    """Every bot's rating so far. A bot doesn't change during a league, so there is no `tau`."""

    def __init__(self, bots: int, draw_probability: float = DRAW_PROBABILITY) -> None:
        self.mu = [MU] * bots
        self.variance = [SIGMA * SIGMA] * bots
        self._draw_probability = draw_probability

    def rate(self, weights: Weights, half_points: int) -> None:
        """Rate a game in which the first side scored 2 (a win), 1 (a draw) or 0."""
        if not weights:
            return
        mu, variance = self.mu, self.variance
        lead = total = 0.0
        for bot, weight in weights:
            lead += weight * mu[bot]
            total += weight * weight * (variance[bot] + _NOISE)
        spread = sqrt(total)
        margin = _draw_margin(self._draw_probability, len(weights))
        if half_points == 2:
            shift, shrink = _win((lead - margin) / spread)
        elif half_points == 0:
            shift, shrink = _win((-lead - margin) / spread)
            shift = -shift
        else:
            shift, shrink = _draw(abs(lead) / spread, margin / spread)
            shift = -shift if lead < 0 else shift
        shift /= spread
        shrink /= total
        for bot, weight in weights:
            share = weight * variance[bot]
            mu[bot] += share * shift
            variance[bot] -= share * share * shrink


@cache
def _draw_margin(draw_probability: float, bots: int) -> float:
    return float(trueskill.calc_draw_margin(draw_probability, bots, trueskill.TrueSkill()))


def _win(lead: float) -> tuple[float, float]:
    """How a unit normal's mean moves, and its variance falls, given that it is above `-lead`."""
    if lead < -_FAR:
        return -lead - 1 / lead, 1 - 1 / (lead * lead)
    shift = 2 * exp(-lead * lead / 2) / (_ROOT_2_PI * erfc(-lead / _ROOT_2))
    return shift, shift * (shift + lead)


def _draw(lead: float, margin: float) -> tuple[float, float]:
    """The same, given that it is within `margin` of `-lead`."""
    if lead > _FAR:
        return -lead, 1.0
    high, low = margin - lead, -margin - lead
    mass = _ROOT_2_PI * (erfc(-high / _ROOT_2) - erfc(-low / _ROOT_2)) / 2
    at_high, at_low = exp(-high * high / 2), exp(-low * low / 2)
    shift = (at_low - at_high) / mass
    return shift, shift * shift + (high * at_high - low * at_low) / mass
