"""A normal approximation to the skills of a probit model, given wins and losses.

All is in units of one game's luck: a row's first side wins with probability Phi(lead).
"""

import math
from typing import NamedTuple

import numpy as np

from grabuge_arena.ratings.design import Design, Floats

_WIDE = 0.2  # a lead that is known better than this has a posterior that is as good as normal
_GRID = np.linspace(-6, 6, 37)  # standard deviations
_FAR = 30  # not much further, the normal tail underflows

_erfc = np.frompyfunc(math.erfc, 1, 1)


class Posterior(NamedTuple):
    skills: Floats
    covariance: Floats
    slopes: Floats  # for each row, the slope of its log-likelihood in its lead
    information: Floats  # and the curvature


def cdf(values: Floats) -> Floats:
    return np.asarray(_erfc(-np.clip(values, -_FAR, _FAR) / math.sqrt(2)), dtype=np.float64) / 2


def posterior(design: Design, won: Floats, lost: Floats, prior_precision: float) -> Posterior:
    """Find the peak, then move to the mean where the two differ.

    A match that one side always wins bounds its lead from below only. The peak then lies near that
    bound, and intervals about it miss twice as often as they should.
    """
    prior = prior_precision * np.eye(design.bots)
    skills = np.zeros(design.bots)
    for _ in range(200):  # Newton's method
        slopes, information = _at_point(design.leads(skills), won, lost)
        curvature = design.gram(information) + prior
        step = np.linalg.solve(curvature, design.credit(slopes) - prior_precision * skills)
        longest = np.abs(step).max(initial=0)
        if longest < 1e-8:
            break
        skills += step / max(longest, 1)
    covariance = _inverse(curvature)

    wide = design.variances(covariance) > _WIDE**2
    for _ in range(60 if wide.any() else 0):  # expectation propagation, for the wide rows
        leads, variances = design.leads(skills), design.variances(covariance)
        old = slopes[wide], information[wide]
        new = _on_average(leads[wide], variances[wide], won[wide], lost[wide], *old)
        slopes, information = _at_point(leads, won, lost)
        # Half steps, because all rows move at once and each expects the others to stay.
        slopes[wide], information[wide] = (old[0] + new[0]) / 2, (old[1] + new[1]) / 2
        covariance = _inverse(design.gram(information) + prior)
        step = covariance @ (design.credit(slopes) - prior_precision * skills)
        skills += step
        slopes -= information * design.leads(step)
        drift = np.abs(design.variances(covariance)[wide] / variances[wide] - 1).max()
        if max(np.abs(step).max(), drift) < 1e-3:
            break
    return Posterior(skills, covariance, slopes, information)


def _at_point(leads: Floats, won: Floats, lost: Floats) -> tuple[Floats, Floats]:
    """The slope and the curvature of each row's log-likelihood."""
    leads = np.clip(leads, -_FAR, _FAR)
    density = np.exp(-leads * leads / 2) / math.sqrt(2 * math.pi)
    up, down = density / cdf(leads), density / cdf(-leads)
    return won * up - lost * down, won * up * (up + leads) + lost * down * (down - leads)


def _on_average(
    leads: Floats, variances: Floats, won: Floats, lost: Floats, slopes: Floats, information: Floats
) -> tuple[Floats, Floats]:
    """The slope and curvature that mimic each row's likelihood over all its likely leads."""
    offsets = np.sqrt(variances)[:, None] * _GRID
    points = leads[:, None] + offsets
    others = 1 / variances - information  # the precision from the prior and the other rows
    logs = won[:, None] * np.log(cdf(points)) + lost[:, None] * np.log(cdf(-points))
    logs -= slopes[:, None] * offsets + others[:, None] * offsets**2 / 2
    mass = np.exp(logs - logs.max(axis=1, keepdims=True))
    mass /= mass.sum(axis=1, keepdims=True)
    mean = (mass * offsets).sum(axis=1)
    variance = (mass * (offsets - mean[:, None]) ** 2).sum(axis=1)
    precision = np.maximum(1 / np.maximum(variance, variances / 16), others)
    return slopes + mean * precision, precision - others


def _inverse(matrix: Floats) -> Floats:
    return np.linalg.inv(matrix).astype(np.float64, copy=False)
