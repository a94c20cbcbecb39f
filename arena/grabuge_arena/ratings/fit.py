"""The order-free fit: TrueSkill's model and prior, fitted to all games at once.

The first side wins with probability Phi(lead / luck), and a draw is half a win and half a loss.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from grabuge_arena.ratings.design import Design, Floats
from grabuge_arena.ratings.posterior import cdf, fitted_precision, posterior
from grabuge_arena.ratings.skill import BETA, SIGMA
from grabuge_arena.ratings.tally import Forfeits, MatchTally

Z_95 = NormalDist().inv_cdf(0.975)
PRIOR_PRECISION = 1 / SIGMA**2

# A few deals say little about their own variance, and deals that are all won or all level say that
# it is zero. So the league's dispersion starts from that of unrelated games, and a match's from the
# league's, as if this much variance had been seen already. An even deal has a variance of 1/2.
_LEAGUE_PRIOR = 10.0
_MATCH_PRIOR = 20.0


@dataclass(frozen=True)
class Fit:
    """Skills about the prior's mean. The design has a row for each match, then for the forfeits."""

    design: Design
    skills: Floats
    covariance: Floats
    inverse: Floats  # of the posterior's curvature: the covariance, if games were unrelated
    slopes: Floats  # for each row, the slope of the log-likelihood in the row's lead
    information: Floats  # and its curvature
    dispersion: Floats  # and the variance of its deals, over that of unrelated games
    luck: float  # the standard deviation of a game's lead about the skills'


def fit_skills(
    bots: int,
    matches: Sequence[MatchTally],
    forfeits: Sequence[Forfeits] = (),
    *,
    selected: bool = False,
) -> Fit:
    """Fit the games that were played out, and `forfeits` as losses of the offender alone.

    Games are `selected` if earlier results chose them, as in a final. Its contenders were picked
    partly for their luck, which only a prior as narrow as the league's true spread allows for.
    """
    design = Design([row.weights for row in matches] + [row.weights for row in forfeits], bots)
    counts = [match.played for match in matches] + [[row.games, 0, 0] for row in forfeits]
    results = np.array(counts, dtype=np.float64).reshape(-1, 3)
    won, lost = results @ [0, 0.5, 1], results @ [1, 0.5, 0]
    luck = _luck(design.weights[: len(matches)])
    precision = PRIOR_PRECISION
    if selected:
        precision = fitted_precision(design, won, lost, precision * luck**2) / luck**2
    found = posterior(design, won, lost, precision * luck**2)
    skills, inverse = found.skills * luck, found.covariance * luck**2
    slopes, information = found.slopes / luck, found.information / luck**2
    leverage = (information * design.variances(inverse))[: len(matches)]
    chances = cdf(design.leads(found.skills)[: len(matches)])
    # A deal that is forfeited twice is taken as one piece of evidence, and not two.
    repeats = [1 + 2 * row.deals / row.games for row in forfeits]
    dispersion = np.concatenate([_dispersion(matches, chances, leverage), repeats])
    scatter = design.gram(information * dispersion) + precision * np.eye(bots)
    covariance = inverse @ scatter @ inverse
    return Fit(design, skills, covariance, inverse, slopes, information, dispersion, luck)


def _luck(weights: Floats) -> float:
    """TrueSkill's noise in a game's lead, averaged over the matches.

    TrueSkill gives a side less noise the more different bots it holds, but the cards don't know
    the names. Most leagues have one shape of match, and then the two agree.
    """
    total = float((weights**2).sum())
    return BETA * math.sqrt(total / len(weights) if total else 2)


def _dispersion(matches: Sequence[MatchTally], chances: Floats, leverage: Floats) -> Floats:
    """How much each match's deals vary, where two unrelated games without draws would give 1."""
    counts = np.array([match.deals for match in matches], dtype=np.float64).reshape(-1, 5)
    games = np.maximum([sum(match.played) for match in matches], 1)
    deals = counts.sum(axis=1)
    observed = (counts * (np.arange(5) / 2 - 2 * chances[:, None]) ** 2).sum(axis=1)
    # The fit has bent towards these very deals, which hides the share `leverage` of one of them.
    expected = 2 * chances * (1 - chances) * np.maximum(deals - leverage, 0)
    league = (observed.sum() + _LEAGUE_PRIOR) / (expected.sum() + _LEAGUE_PRIOR)
    own = (observed + _MATCH_PRIOR * league) / (expected + _MATCH_PRIOR)
    dispersion: Floats = 1 + (own - 1) * 2 * deals / games  # a game without its twin stands alone
    return dispersion


def swap_factor(matches: Sequence[MatchTally]) -> float | None:
    """The variance of two unrelated games over that of a deal's two, where it can be measured."""
    of_totals = of_differences = 0.0
    freedom = 0
    for match in matches:
        counts = match.deals
        if (deals := sum(counts)) > 1:
            mean = sum(total * count for total, count in enumerate(counts)) / deals
            of_totals += sum((total - mean) ** 2 * count for total, count in enumerate(counts))
            of_differences += (4 * match.splits + counts[1] + counts[3]) * (deals - 1) / deals
            freedom += deals - 1
    # The total and the difference of two games have four times one game's variance between them.
    if freedom < 100 or of_totals < 50:
        return None
    return (of_totals + of_differences) / (2 * of_totals)
