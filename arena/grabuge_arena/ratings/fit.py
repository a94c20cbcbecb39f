"""Every bot's skill and rank, from TrueSkill's model and prior fitted to all games at once.

The first side wins with probability Phi(lead / luck), and a draw is half a win and half a loss.
docs/statistics.md gives the methods.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from grabuge_arena.ratings.posterior import (
    Design,
    Floats,
    Integers,
    cdf,
    fitted_precision,
    of_differences,
    posterior,
)
from grabuge_arena.ratings.skill import BETA, MU, SIGMA
from grabuge_arena.ratings.sprt import Z_95, elo_of_score
from grabuge_arena.ratings.tally import MatchTally, Tally

# A few deals say little of a correlation, so both parts are raised by some deals' worth of luck.
_OWN_DEALS = 3  # for the bots that have yet to play a deal differently
_COMMON_DEALS = 3  # which widens a 95% interval about as Student's t would


class CommonLuck:
    """Splits each match's variance into a part of its own, and one that is measured deal by deal.

    Under shared cards, two bots that play alike have nearly the same results against a third. Their
    gap is then better known than separate cards would make it, and the third's skill less well.
    Where the cards aren't shared, all of it is the match's own.
    """

    def __init__(self, matches: Sequence[MatchTally], variances: Floats) -> None:
        self.own = np.ones(len(matches))  # each match's share
        self._by_deal: dict[int, Floats] = {}  # by row: how far each deal strayed from the mean
        for row, match in enumerate(matches):
            if len(set(match.by_deal) - {0}) > 1:
                scores = np.array(match.by_deal, dtype=np.float64)
                played = scores > 0
                strays = np.where(played, scores - scores[played].mean(), 0)
                freedom = played.sum() - 1
                self.own[row] = _OWN_DEALS / (freedom + _OWN_DEALS)
                common = variances[row] * (1 + _COMMON_DEALS / freedom)
                self._by_deal[row] = strays * np.sqrt(common / (strays @ strays))
        self._deals = max(map(len, self._by_deal.values()), default=0)

    def totals(self, rows: Integers, bins: Integers, weights: Floats, size: int) -> Floats:
        """For each of `size` bins and each deal, the weighted sum of the luck of these matches."""
        found = np.zeros((size, self._deals))
        for row, place, weight in zip(rows, bins, weights, strict=True) if self._deals else ():
            if (luck := self._by_deal.get(row)) is not None:
                found[place, : len(luck)] += weight * luck
        return found


PRIOR_PRECISION = 1 / SIGMA**2

# A few deals say little about their own variance, and deals that are all won or all level say that
# it is zero. So the league's dispersion starts from that of unrelated games, and a match's from the
# league's, as if this much variance had been seen already. An even deal has a variance of 1/2.
_LEAGUE_PRIOR = 10.0
_MATCH_PRIOR = 20.0
_MISFIT_PRIOR = 10.0  # likewise: as if about 16 even games had been seen to fit
_DIGITS = 6  # skills that agree this far differ only by rounding


class Estimate(NamedTuple):
    """A skill with its 95% interval. The rest are None where no anchor can be compared with it."""

    skill: float
    skill_low: float
    skill_high: float
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    chance_above_anchor: float | None = None  # None for the anchor too


class Rank(NamedTuple):
    """From 1. Bots that tie share the best of their places."""

    rank: int
    rank_low: int  # the best rank that it may truly have
    rank_high: int


class Fit:
    """The arrays have an item for each of the tally's names, or for each of `matches`."""

    def __init__(self, tally: Tally, *, selected: bool = False) -> None:
        """Games are `selected` if earlier results chose them, as in a final.

        Its contenders were picked partly for their luck, which only a prior as narrow as the
        league's true spread allows for.
        """
        self.tally, self.scores = tally, tally.scores()
        # Sorted, so that not even rounding depends on the order in which the games came.
        self.matches = matches = [tally.matches[sides] for sides in sorted(tally.matches)]
        self.design = design = Design([match.weights for match in matches], len(tally.names))
        games = np.array([match.games for match in matches], dtype=np.float64).reshape(-1, 3)
        won, lost = games @ [0, 0.5, 1], games @ [1, 0.5, 0]
        self.luck = luck = _luck(design.weights)  # the standard deviation of a game's lead
        precision = PRIOR_PRECISION * luck**2
        if selected:
            precision = fitted_precision(design, won, lost, precision)
        found = posterior(design, won, lost, precision)
        leverage = found.information * design.variances(found.covariance)
        dispersion = _dispersion(matches, cdf(design.leads(found.skills)), leverage)
        scatter = found.information * dispersion  # the variance of each match's slope
        self.misfit = _misfit(found.slopes, scatter, leverage)
        self.common = common = CommonLuck(matches, scatter / luck**2)
        self.dispersion = dispersion * common.own  # of the luck that is each match's own
        rows, bots = np.indices(design.columns.shape)[0].ravel(), design.columns.ravel()
        # What each shared deal added to the slope of the log-likelihood in each bot's skill.
        self.by_deal = common.totals(rows, bots, design.weights.ravel(), design.bots)
        middle = design.gram(scatter * (common.own + self.misfit - 1))
        middle += self.by_deal @ self.by_deal.T * luck**2 + precision * np.eye(design.bots)
        self.skills: Floats = found.skills * luck  # about the prior's mean
        self.covariance: Floats = found.covariance @ middle @ found.covariance * luck**2
        self.inverse: Floats = found.covariance * luck**2  # the same, if games were unrelated
        self.slopes: Floats = found.slopes / luck  # of each match's log-likelihood in its lead
        self.information: Floats = found.information / luck**2  # and the curvature

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """That of the design, kept because it is costly."""
        return self.design.spectrum()

    @cached_property
    def gaps(self) -> Floats:
        """Each bot's skill less each other's, in standard errors.

        It is NaN for a pair whose difference no number of these matches would show.
        """
        errors = np.sqrt(np.maximum(of_differences(self.covariance), 1e-12))
        gaps = (self.skills[:, None] - self.skills) / errors
        return np.where(of_differences(self.spectrum[1]) > 1e-8, np.nan, gaps)

    def chance_above(self, name: str, other: str) -> float | None:
        """The chance that one bot is the stronger. None if the matches can't compare the two."""
        gap = float(self.gaps[self.tally.numbers[name], self.tally.numbers[other]])
        return None if math.isnan(gap) else NormalDist().cdf(gap)

    def elo(self, name: str, other: str) -> tuple[float, float, float] | None:
        """One bot's lead in Elo and its 95% interval. None if the matches can't compare the two.

        It is the Elo of the score that the fit expects of its copies against the other's.
        """
        if self.chance_above(name, other) is None:
            return None
        one, two = self.tally.numbers[name], self.tally.numbers[other]
        lead, covariance = float(self.skills[one] - self.skills[two]), self.covariance
        variance = covariance[one, one] + covariance[two, two] - 2 * covariance[one, two]
        reach = Z_95 * math.sqrt(max(variance, 0))
        scores = map(NormalDist(0, self.luck).cdf, (lead, lead - reach, lead + reach))
        elo, low, high = map(elo_of_score, scores)
        return elo, low, high

    def estimates(self, anchor: str | None = None) -> dict[str, Estimate]:
        """For the bots that have played. An anchor that has, or else their mean, is held at 25."""
        held = {anchor} if anchor in self.scores else self.scores
        mean = np.array([name in held for name in self.tally.names]) / max(len(held), 1)
        with_mean = self.covariance @ mean
        variances = self.covariance.diagonal() - 2 * with_mean + mean @ with_mean
        skills = MU + (self.skills - mean @ self.skills)
        found = {}
        for name in self.scores:
            bot = self.tally.numbers[name]
            skill, reach = float(skills[bot]), Z_95 * math.sqrt(max(variances[bot], 0))
            found[name] = Estimate(skill, skill - reach, skill + reach)
            if anchor in self.scores and (elo := self.elo(name, anchor)):
                chance = None if name == anchor else self.chance_above(name, anchor)
                found[name] = Estimate(skill, skill - reach, skill + reach, *elo, chance)
        return found

    def ranks(self) -> dict[str, Rank]:
        """For the bots that have played, by skill.

        Skill corrects a score for who the opponents and partners were. Among bots with the same
        schedule there is nothing to correct, so their scores decide who takes which of their
        places, and equal scores share one. A range leaves out only the places of the bots that
        are very likely stronger or weaker.
        """
        bots = [self.tally.numbers[name] for name in self.scores]
        shares = np.zeros(len(self.skills))
        shares[bots] = [score.share for score in self.scores.values()]
        merit = self.skills.round(_DIGITS)
        for peers in self._with_the_same_schedule(bots):
            better = (shares[peers] > shares[peers, None]).sum(axis=1)
            merit[peers] = np.sort(merit[peers])[::-1][better]
        ranks = 1 + (merit[bots] > merit[bots, None]).sum(axis=1)
        lows = np.minimum(1 + (self.gaps[bots] <= -Z_95).sum(axis=1), ranks)
        highs = np.maximum(len(bots) - (self.gaps[bots] >= Z_95).sum(axis=1), ranks)
        found = map(Rank, ranks.tolist(), lows.tolist(), highs.tolist())
        return dict(zip(self.scores, found, strict=True))

    def _with_the_same_schedule(self, bots: Sequence[int]) -> Iterator[list[int]]:
        """Groups of bots that have met every other bot equally often, as partner and as opponent.

        Bots that always sit together count as one, so fixed partnerships form groups too.
        """
        games = np.array([sum(match.games) for match in self.matches], dtype=np.float64)
        meetings = self.design.gram(games).round(_DIGITS) + 0.0  # which leaves no negative zero
        together = defaultdict(list)
        for bot in bots:
            together[meetings[bot].tobytes()].append(bot)
        leaders = [members[0] for members in together.values()]
        groups = defaultdict(list)
        for place, members in enumerate(together.values()):
            # Two rows of a group differ only where each meets itself and the other. So they are
            # equal once each has its meetings with the other in place of those with itself.
            row = meetings[members[0], leaders]
            for value in np.unique(np.delete(row, place)):
                row[place] = value
                groups[row.tobytes()].append(members)
        return ([bot for x in group for bot in x] for group in groups.values() if len(group) > 1)


def _luck(weights: Floats) -> float:
    """TrueSkill's noise in a game's lead, averaged over the matches.

    TrueSkill gives a side less noise the more different bots it holds, but the cards don't know
    the names. Most leagues have one shape of match, and then the two agree.
    """
    total = float((weights**2).sum())
    return BETA * math.sqrt(total / len(weights) if total else 2)


def _misfit(slopes: Floats, variances: Floats, leverage: Floats) -> float:
    """The factor by which the matches stray from the fit more than their luck explains, from 1.

    Skills can't account for bots that beat each other in a circle, or for one that crashes now and
    then. A match's slope is its wins less those expected, so their squares should add up to their
    `variances`, less what the fit has absorbed. An excess within one standard error is ignored.
    """
    expected = float(variances @ (1 - leverage))
    error = math.sqrt(2 * max(float(variances**2 @ (1 - leverage)), 0))
    excess = float(slopes @ slopes) - expected - error
    return 1 + max(excess, 0) / (expected + _MISFIT_PRIOR)


def _dispersion(matches: Sequence[MatchTally], chances: Floats, leverage: Floats) -> Floats:
    """How much each match's deals vary, where two unrelated games without draws would give 1."""
    counts = np.array([match.deals for match in matches], dtype=np.float64).reshape(-1, 5)
    games = np.maximum([sum(match.games) for match in matches], 1)
    deals = counts.sum(axis=1)
    observed = (counts * (np.arange(5) / 2 - 2 * chances[:, None]) ** 2).sum(axis=1)
    # The fit has bent towards these very deals, which hides the share `leverage` of one of them.
    expected = 2 * chances * (1 - chances) * np.maximum(deals - leverage, 0)
    league = (observed.sum() + _LEAGUE_PRIOR) / (expected.sum() + _LEAGUE_PRIOR)
    own = (observed + _MATCH_PRIOR * league) / (expected + _MATCH_PRIOR)
    dispersion: Floats = 1 + (own - 1) * 2 * deals / games  # a game without its twin stands alone
    return dispersion
