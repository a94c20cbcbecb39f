"""The generalised sequential probability ratio test, in its exact form, with logistic Elo."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Literal

from grabuge_arena.ratings.luck import Adjuster
from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.text import counted

Verdict = Literal["H0", "H1"]
Scores = Mapping[float, float]  # how many deals had each score, where 1 is two wins

MOST_ELO = 1200.0  # a score of 99.9%. A perfect one would be infinite.

_UNSEEN = 0.001  # the count of an outcome that hasn't occurred, which keeps it possible
_GREAT_LUCK = 0.5  # about two standard deviations of a deal's luck
_GRID = 32  # steps from a score of 0 to 1. Sharing a deal between two adds under 1% of variance.
Z_95 = NormalDist().inv_cdf(0.975)


class SequentialTest:
    """Is NEW `elo1` stronger than OLD (H1), or only `elo0` (H0)?

    `alpha` is the risk of H1 when H0 is true, and `beta` the reverse. The first verdict stands,
    whatever is added after it: the risks hold for the first crossing of a bound.
    """

    def __init__(self, elo0: float, elo1: float, alpha: float = 0.05, beta: float = 0.05) -> None:
        for name, elo in ("elo0", elo0), ("elo1", elo1):
            if not abs(elo) <= MOST_ELO:
                raise GrabugeError(
                    f"{name} must be from -{MOST_ELO:g} to {MOST_ELO:g}, not {elo:g}"
                )
        if elo0 >= elo1:
            raise GrabugeError(f"elo0 ({elo0:g}) must be less than elo1 ({elo1:g})")
        for name, risk in ("alpha", alpha), ("beta", beta):
            if not 0 < risk < 0.5:
                raise GrabugeError(f"{name} must be above 0 and below 0.5, not {risk:g}")
        self.elo0, self.elo1 = elo0, elo1
        self.bounds = math.log(beta) - math.log1p(-alpha), math.log1p(-beta) - math.log(alpha)
        self.counts: tuple[int, ...] = (0, 0, 0, 0, 0)  # of deals, by NEW's quarter points
        self.adjuster = Adjuster()
        # Without the luck, and on a grid, so that a deal takes no longer as the test grows.
        self._scores = defaultdict[float, float](float)
        self.deals = 0
        self.llr = 0.0
        self.verdict: Verdict | None = None

    def add(self, quarter_points: int, luck: float | None = None) -> None:
        """Count a deal. In each of its two games NEW gets 2 for a win and 1 for a draw.

        `luck` is what the cards added to NEW's score, on a scale where two wins are 1.
        """
        if quarter_points not in range(5):
            raise GrabugeError(f"a deal scores 0 to 4 quarter points, not {quarter_points}")
        counts = list(self.counts)
        counts[quarter_points] += 1
        self.counts = tuple(counts)
        self.deals += 1
        # The two nearest scores share the deal, in a way that keeps its mean.
        below, share = divmod(self.adjuster.score(quarter_points / 4, luck) * _GRID, 1)
        self._scores[below / _GRID] += 1 - share
        if share:
            self._scores[(below + 1) / _GRID] += share
        reach = self.adjuster.share * _GREAT_LUCK
        self.llr = log_likelihood_ratio(self._scores, self.elo0, self.elo1, reach)
        self.verdict = self.verdict or self._judge()

    @property
    def elo(self) -> tuple[float, float, float]:
        """NEW's lead, and the two ends of its 95% interval."""
        mean, low, high = map(elo_of_score, mean_interval(self._scores))
        return mean, low, high

    def __str__(self) -> str:
        elo, low, high = self.elo
        lower, upper = self.bounds
        return (
            f"{counted(self.deals, 'deal')},"
            f" LLR {self.llr:+.2f} ({lower:+.2f}, {upper:+.2f}),"
            f" Elo {elo:+.1f} (95%: {low:+.1f} to {high:+.1f})"
        )

    def _judge(self) -> Verdict | None:
        lower, upper = self.bounds
        if self.llr >= upper:
            return "H1"
        if self.llr <= lower:
            return "H0"
        # Level deals are as far from -x as from +x, so twins would play for ever. They are found
        # no stronger as soon as a test of 0 against +x would find so.
        twins = self.counts[2] == self.deals and self.elo0 == -self.elo1
        return "H0" if twins and log_likelihood_ratio(self._scores, 0, self.elo1) <= lower else None


def log_likelihood_ratio(scores: Scores, elo0: float, elo1: float, reach: float = 0) -> float:
    """Of H1 to H0.

    A score without its luck may lie below 0 or above 1. So scores within `reach` of either
    hypothesis count as possible, or a few poor deals would rule out a mean that is close to 1.
    """
    score0, score1 = _score(elo0), _score(elo1)
    outcomes = min(0, score0 - reach), 0.25, 0.5, 0.75, max(1, score1 + reach)
    possible = {**scores, **{x: scores.get(x) or _UNSEEN for x in outcomes}}
    return _misfit(possible, score0) - _misfit(possible, score1)


def evenly_spaced(counts: Sequence[int]) -> Scores:
    """Counts of evenly spaced scores from 0 to 1, by those scores."""
    return {points / (len(counts) - 1): count for points, count in enumerate(counts)}


def elo_interval(counts: Sequence[int]) -> tuple[float, float, float]:
    """The lead that these counts show, and the two ends of its 95% interval."""
    mean, low, high = map(elo_of_score, mean_interval(evenly_spaced(counts)))
    return mean, low, high


def mean_interval(scores: Scores) -> tuple[float, float, float]:
    """The mean score, and the two ends of its 95% interval. All three lie from 0 to 1."""
    deals = sum(scores.values())
    if not deals:
        return 0.5, 0.0, 1.0
    mean = sum(count * score for score, count in scores.items()) / deals
    squares = sum(count * (score - mean) ** 2 for score, count in scores.items())
    mean = min(max(mean, 0.0), 1.0)
    reach = Z_95 * math.sqrt(squares) / deals
    # Deals that are nearly all alike show no variance. Yet this share of all deals could be wins,
    # or losses, without one having turned up.
    unseen = 1 - 0.025 ** (1 / deals)
    low, high = mean - max(reach, unseen * mean), mean + max(reach, unseen * (1 - mean))
    return mean, max(low, 0.0), min(high, 1.0)


def _misfit(scores: Scores, score: float) -> float:
    """The log-likelihood that is lost by holding the mean at `score`, at the least.

    The likeliest distribution with that mean divides each observed frequency by `1 + tilt * gap`,
    where `gap` is the outcome less the mean.
    """
    terms = [(count, outcome - score) for outcome, count in scores.items()]
    low, high, tilt = -1 / (max(scores) - score), 1 / (score - min(scores)), 0.0
    for _ in range(100):  # Newton's method, or halving where that leaves the bracket
        slope = curvature = 0.0
        for count, gap in terms:
            term = gap / (1 + tilt * gap)
            slope += count * term
            curvature += count * term * term
        step = slope / curvature
        if slope * step < 1e-14:
            break
        low, high = (tilt, high) if slope > 0 else (low, tilt)
        tilt = tilt + step if low < tilt + step < high else (low + high) / 2
    return sum([count * math.log1p(tilt * gap) for count, gap in terms])


def _score(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def elo_of_score(score: float) -> float:
    """The lead that gives this share of the points, up to `MOST_ELO`."""
    if not _score(-MOST_ELO) < score < _score(MOST_ELO):
        return math.copysign(MOST_ELO, score - 0.5)
    return 400 * math.log10(score / (1 - score))
