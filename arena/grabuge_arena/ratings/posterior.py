"""A normal approximation to the skills of a probit model, given wins and losses.

All is in units of one game's luck: a row's first side wins with probability Phi(lead).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grabuge_arena.ratings.skill import Weights

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]

_WIDE = 0.2  # a lead that is known better than this has a posterior that is as good as normal
_GRID = np.linspace(-6, 6, 37)  # standard deviations
_LEANING = 0.25  # how many bots' worth of the given prior a fitted one keeps
_FAR = 30  # not much further, the normal tail underflows

_erfc = np.frompyfunc(math.erfc, 1, 1)


class Design:
    """Who played whom, as a sparse matrix: a row for each match and a column for each bot.

    A row holds few bots, so it is stored as their numbers and weights, padded with zeros.
    """

    def __init__(self, rows: Sequence[Weights], bots: int) -> None:
        lengths = np.array([len(row) for row in rows], dtype=np.intp)
        filled = np.arange(lengths.max(initial=1)) < lengths[:, None]
        self.bots = bots
        self.columns: Integers = np.zeros(filled.shape, dtype=np.intp)
        self.weights: Floats = np.zeros(filled.shape)
        self.columns[filled] = [bot for row in rows for bot, _ in row]
        self.weights[filled] = [weight for row in rows for _, weight in row]

    def leads(self, skills: Floats) -> Floats:
        """For each row, the first side's skill less the second's."""
        leads: Floats = (self.weights * skills[self.columns]).sum(axis=1)
        return leads

    def credit(self, values: Floats) -> Floats:
        """For each bot, the weighted sum of its rows' values."""
        return totals(self.columns, self.weights * values[:, None], self.bots)

    def gram(self, values: Floats) -> Floats:
        """The sum over rows of the row's outer product with itself, times its value."""
        gram = np.zeros(self.bots**2)
        for column, weight in zip(self.columns.T, self.weights.T, strict=True):
            cells = column[:, None] * self.bots + self.columns
            gram += totals(cells, (weight * values)[:, None] * self.weights, self.bots**2)
        return gram.reshape(self.bots, self.bots)

    def variances(self, covariance: Floats) -> Floats:
        """The variance of each row's lead."""
        variances = np.zeros(len(self.columns))
        for column, weight in zip(self.columns.T, self.weights.T, strict=True):
            variances += weight * (covariance[column[:, None], self.columns] * self.weights).sum(1)
        return variances

    def spectrum(self) -> tuple[Floats, Floats]:
        """The pseudo-inverse of the Gram matrix, and the projection onto its null space.

        The null space holds the changes of skill that would alter none of the rows' leads.
        """
        values, vectors = np.linalg.eigh(self.gram(np.ones(len(self.columns))))
        seen = values > 1e-10 * values.max(initial=1)
        inverse = (vectors[:, seen] / values[seen]) @ vectors[:, seen].T
        return inverse, vectors[:, ~seen] @ vectors[:, ~seen].T


def totals(bins: Integers, values: Floats, size: int) -> Floats:
    """The sum of the values in each bin."""
    return np.bincount(bins.ravel(), values.ravel(), size).astype(np.float64, copy=False)


def of_differences(covariance: Floats) -> Floats:
    """The variance of each pair's difference."""
    return covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance


class Posterior(NamedTuple):
    skills: Floats
    covariance: Floats
    slopes: Floats  # for each row, the slope of its log-likelihood in its lead
    information: Floats  # and the curvature


def cdf(values: Floats) -> Floats:
    return np.asarray(_erfc(-np.clip(values, -_FAR, _FAR) / math.sqrt(2)), dtype=np.float64) / 2


def _chances(leads: Floats) -> tuple[Floats, Floats]:
    """`cdf(leads)` and `cdf(-leads)` for the price of one: they are most of a fit's work."""
    upset = cdf(-np.abs(leads))
    return np.where(leads < 0, upset, 1 - upset), np.where(leads < 0, 1 - upset, upset)


def posterior(design: Design, won: Floats, lost: Floats, prior_precision: float) -> Posterior:
    """Find the peak, then move to the mean where the two differ.

    A match that one side always wins bounds its lead from below only. The peak then lies near that
    bound, and intervals about it miss twice as often as they should.
    """
    prior = prior_precision * np.eye(design.bots)
    skills, slopes, information = _peak(design, won, lost, prior_precision)
    covariance = np.linalg.inv(design.gram(information) + prior).astype(np.float64)

    wide = design.variances(covariance) > _WIDE**2
    for _ in range(60 if wide.any() else 0):  # expectation propagation, for the wide rows
        leads, variances = design.leads(skills), design.variances(covariance)
        old = slopes[wide], information[wide]
        new = _on_average(leads[wide], variances[wide], won[wide], lost[wide], *old)
        slopes, information = _at_point(leads, won, lost)
        # Half steps, because all rows move at once and each expects the others to stay.
        slopes[wide], information[wide] = (old[0] + new[0]) / 2, (old[1] + new[1]) / 2
        covariance = np.linalg.inv(design.gram(information) + prior).astype(np.float64)
        step = covariance @ (design.credit(slopes) - prior_precision * skills)
        skills += step
        slopes -= information * design.leads(step)
        drift = np.abs(design.variances(covariance)[wide] / variances[wide] - 1).max()
        if max(np.abs(step).max(), drift) < 1e-3:
            break
    return Posterior(skills, covariance, slopes, information)


def fitted_precision(design: Design, won: Floats, lost: Floats, prior_precision: float) -> float:
    """The precision of the prior under which these results are likeliest: the skills' own.

    It leans a little on `prior_precision`, so that a few level bots can't claim to be equal. Nor is
    it ever less, or nothing would bound a bot that wins every game.
    """
    skills, _, information = _peak(design, won, lost, prior_precision)
    # Along each of these axes, the games measure the skills with a precision of their own.
    measured, axes = np.linalg.eigh(design.gram(information))
    evidence = (measured + prior_precision) * (skills @ axes)
    precision = prior_precision
    for _ in range(30):  # MacKay's iteration
        squares = float(((evidence / (measured + precision)) ** 2).sum())
        freedom = float((measured / (measured + precision)).sum())
        precision = (freedom + _LEANING) / (squares + _LEANING / prior_precision)
    return max(precision, prior_precision)


def _peak(
    design: Design, won: Floats, lost: Floats, prior_precision: float
) -> tuple[Floats, Floats, Floats]:
    """The likeliest skills, and each row's slope and curvature there."""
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
    return skills, slopes, information


def game_information(leads: Floats) -> Floats:
    """The curvature that one game at each lead is expected to add."""
    return np.maximum(_at_point(leads, *_chances(leads))[1], 1e-100)


def _at_point(leads: Floats, won: Floats, lost: Floats) -> tuple[Floats, Floats]:
    """The slope and the curvature of each row's log-likelihood."""
    leads = np.clip(leads, -_FAR, _FAR)
    density = np.exp(-leads * leads / 2) / math.sqrt(2 * math.pi)
    wins, losses = _chances(leads)
    up, down = density / wins, density / losses
    return won * up - lost * down, won * up * (up + leads) + lost * down * (down - leads)


def _on_average(
    leads: Floats, variances: Floats, won: Floats, lost: Floats, slopes: Floats, information: Floats
) -> tuple[Floats, Floats]:
    """The slope and curvature that mimic each row's likelihood over all its likely leads."""
    offsets = np.sqrt(variances)[:, None] * _GRID
    points = leads[:, None] + offsets
    others = 1 / variances - information  # the precision from the prior and the other rows
    wins, losses = _chances(points)
    logs = won[:, None] * np.log(wins) + lost[:, None] * np.log(losses)
    logs -= slopes[:, None] * offsets + others[:, None] * offsets**2 / 2
    mass = np.exp(logs - logs.max(axis=1, keepdims=True))
    mass /= mass.sum(axis=1, keepdims=True)
    mean = (mass * offsets).sum(axis=1)
    variance = (mass * (offsets - mean[:, None]) ** 2).sum(axis=1)
    precision = np.maximum(1 / np.maximum(variance, variances / 16), others)
    return slopes + mean * precision, precision - others
