"""A bot's strength as a sum of smooth curves, one for each option: additive Gaussian processes.

Each curve has a size of its own, learned from the results, so the options that matter little take
little of the credit. Strengths are in Elo.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grabuge_arena.modes.tune.parameters import Parameter, origin_index

Array = NDArray[np.float64]
Point = tuple[int, ...]  # for each parameter, an index into its values

# What is expected before any game, with eight options. With more, each is expected to matter less.
_SIZE = 70.0  # the standard deviation of a curve over its range
_DECLINE = 170.0  # the loss at a distance of one whole range from the start
_PEAK = 500.0  # the same loss, from the best value of an option that matters
_SMOOTHNESS = 0.8  # the length scale of the Matérn 5/2 kernel, in ranges
_OPPONENT = 400.0  # the standard deviation of the lead over a fixed opponent

_ELO = 400 / np.log(10)
_SIZE_ROUNDS = 6


class Duel(NamedTuple):
    """What one set of values scored against another, or against a fixed opponent."""

    first: Point
    second: Point | None
    scores: Sequence[float]  # the first's in each deal, from 0 for two losses to 4 for two wins
    opponent: int = 0  # which one, if there is no `second`


class Fit:
    """The curves, given some duels."""

    def __init__(self, parameters: Sequence[Parameter], duels: Sequence[Duel]) -> None:
        self.scale = (8 / len(parameters)) ** 0.5  # of an option's effect, against one of eight
        self._gaps = [np.array(parameter.gaps) for parameter in parameters]
        self._kernels = list(map(_kernel, self._gaps))
        self._priors = [-_DECLINE * self.scale * distances(x) ** 2 for x in parameters]
        # Each turns a curve into the lead that it gives in each duel.
        self._designs = [_design(duels, n, len(p.values)) for n, p in enumerate(parameters)]
        self._grams = np.array(
            [x @ k @ x.T for x, k in zip(self._designs, self._kernels, strict=True)]
        )

        games = np.array([2 * len(duel.scores) for duel in duels])
        share = (np.clip([sum(duel.scores) / 2 for duel in duels], 0, games) + 0.5) / (games + 1)
        noise = _luck(duels) * _ELO**2 / (games * share * (1 - share))
        expected = sum(x @ prior for x, prior in zip(self._designs, self._priors, strict=True))
        self._surprise = _ELO * np.log(share / (1 - share)) - expected
        met = np.array([np.nan if duel.second else duel.opponent for duel in duels])
        self._noise = np.diag(noise) + _OPPONENT**2 * np.equal.outer(met, met)

        self._usual = (_SIZE * self.scale) ** 2
        self._variances = np.full(len(parameters), self._usual)
        for _ in range(_SIZE_ROUNDS):
            self._learn_sizes()
        self._precision = np.linalg.inv(self._covariance())

    def _covariance(self) -> Array:
        return np.asarray(self._noise + np.tensordot(self._variances, self._grams, 1))

    def _learn_sizes(self) -> None:
        """MacKay's update, pulled toward a size between the usual one and those of the others."""
        precision, variances = np.linalg.inv(self._covariance()), self._variances
        weights = precision @ self._surprise
        squares = variances**2 * (self._grams @ weights @ weights)
        freedom = variances * np.tensordot(self._grams, precision, 2)
        typical = np.sqrt(self._usual * np.exp(np.log(variances).mean()))
        self._variances = (squares + typical) / (freedom + 1)

    def curve(self, option: int) -> Array:
        """The strength at each of an option's values, up to a constant."""
        pull = self._designs[option].T @ (self._precision @ self._surprise)
        return np.asarray(
            self._priors[option] + self._variances[option] * self._kernels[option] @ pull
        )

    def errors(self, option: int, reference: int) -> Array:
        """The standard error of the curve's rise from the value at index `reference`."""
        prior = self._variances[option] * self._kernels[option]
        seen = self._designs[option] @ prior
        left = prior - seen.T @ self._precision @ seen
        variances = np.diag(left) + left[reference, reference] - 2 * left[reference]
        return np.asarray(np.sqrt(np.maximum(variances, 0)))

    def evidence(self, option: int, best: int) -> float:
        """How much likelier the duels are if the option has an effect than if not, as a log.

        The effect is the likelier of any smooth curve, and a peak at the value with index `best`.
        """
        gram, variance, design = self._grams[option], self._variances[option], self._designs[option]
        others = self._covariance() - variance * gram
        residuals = self._surprise + design @ self._priors[option]
        peak = design @ (-_PEAK * self.scale * self._gaps[option][best] ** 2)
        smooth = _misfit(residuals, others + max(variance, self._usual) * gram)
        peaked = _misfit(residuals - peak, others + np.outer(peak, peak) / 9)
        return (_misfit(residuals, others) - min(smooth, peaked)) / 2


def distances(parameter: Parameter) -> Array:
    """How far each value is from the one at which the search begins."""
    return np.array(parameter.gaps[origin_index(parameter)])


def _luck(duels: Sequence[Duel]) -> float:
    """The variance of a deal's score, as a share of that of two tossed coins.

    Draws lower it, and so does taking out the luck of the cards. It never counts as less than a
    quarter, since the model's own error is noise too.
    """
    seen = expected = 20.0  # as from ten deals
    for _, _, scores, _ in duels:
        mean = sum(scores) / len(scores)
        seen += sum((score - mean) ** 2 for score in scores)
        expected += (len(scores) - 1) * max(mean * (4 - mean), 0) / 2
    return max(seen / expected, 1 / 4)


def _kernel(gaps: Array) -> Array:
    """Scaled so that a curve varies by about 1 over a whole range."""
    gaps = gaps * 5**0.5 / _SMOOTHNESS
    return np.asarray(6.6 * (1 + gaps + gaps**2 / 3) * np.exp(-gaps))


def _design(duels: Sequence[Duel], option: int, values: int) -> Array:
    design = np.zeros((len(duels), values))
    for row, (first, second, *_) in zip(design, duels, strict=True):
        row[first[option]] += 1
        if second is None:
            row -= 1 / values  # The opponent's own term takes the curve's mean.
        else:
            row[second[option]] -= 1
    return design


def _misfit(residuals: Array, covariance: Array) -> float:
    """Twice the negative log-likelihood, up to a constant."""
    spread = np.linalg.slogdet(covariance)[1]
    return float(residuals @ np.linalg.solve(covariance, residuals) + spread)
