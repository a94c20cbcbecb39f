"""Who played whom, as a sparse matrix: a row for each match and a column for each bot."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from grabuge_arena.ratings.skill import Weights

Floats = NDArray[np.float64]
Integers = NDArray[np.intp]


class Design:
    """A row holds few bots, so it is stored as their numbers and weights, padded with zeros."""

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

    def spectrum(self, rows: NDArray[np.bool_]) -> tuple[Floats, Floats]:
        """The pseudo-inverse of these rows' Gram matrix, and the projection onto its null space.

        The null space holds the changes of skill that would alter none of the rows' leads.
        """
        values, vectors = np.linalg.eigh(self.gram(rows.astype(np.float64)))
        seen = values > 1e-10 * values.max(initial=1)
        inverse = (vectors[:, seen] / values[seen]) @ vectors[:, seen].T
        return inverse, vectors[:, ~seen] @ vectors[:, ~seen].T


def totals(bins: Integers, values: Floats, size: int) -> Floats:
    """The sum of the values in each bin."""
    return np.bincount(bins.ravel(), values.ravel(), size).astype(np.float64, copy=False)
