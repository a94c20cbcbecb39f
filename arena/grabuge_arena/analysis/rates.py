"""A count as a share of another, with a 95% interval that allows for how deals differ."""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

_Z_95 = NormalDist().inv_cdf(0.975)


class Rate(NamedTuple):
    """`value` is None with nothing to divide by, and the ends with fewer than two deals."""

    value: float | None
    low: float | None
    high: float | None


class RateSums:
    """Sums over deals, which are independent of each other while a deal's turns are not."""

    def __init__(self, *, is_share: bool) -> None:
        """`is_share` says that the count is of some of the chances, and so can't exceed them."""
        self._is_share = is_share
        self._deals = self._count = self._chances = 0
        self._count_squares = self._products = self._chance_squares = 0

    def add(self, count: int, chances: int) -> None:
        """Take one deal."""
        self._deals += chances > 0
        self._count += count
        self._chances += chances
        self._count_squares += count * count
        self._products += count * chances
        self._chance_squares += chances * chances

    def rate(self) -> Rate:
        """A score interval, binomial or Poisson, widened as far as the deals vary more than that.

        Unlike the mean plus or minus its error, it holds for rare events and for a count of zero.
        """
        deals, chances = self._deals, self._chances
        if not chances:
            return Rate(None, None, None)
        value = self._count / chances
        if deals < 2:
            return Rate(value, None, None)
        variance = value * (1 - value * self._is_share)
        squares = self._count_squares - 2 * value * self._products + value**2 * self._chance_squares
        dispersion = squares * deals / (deals - 1) / (chances * variance) if variance else 1
        k = _student_95(deals - 1) ** 2 * max(dispersion, 1) / chances
        middle, half = value + k / 2, sqrt(k * variance + k * k / 4)
        scale = 1 + k * self._is_share
        high = (middle + half) / scale
        return Rate(
            value, max(0.0, (middle - half) / scale), min(high, 1.0) if self._is_share else high
        )


def _student_95(freedom: int) -> float:
    """The 97.5% point of Student's t, by the first terms of its Cornish-Fisher expansion."""
    z = _Z_95
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)
