"""Which bots may be in the top places, and which matches would do most to settle their order."""

import math
from collections.abc import Container, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from grabuge_arena.config.spec import Sides
from grabuge_arena.ratings.fit import Fit
from grabuge_arena.ratings.posterior import Design, Floats, game_information, of_differences
from grabuge_arena.ratings.sprt import Z_95
from grabuge_arena.ratings.tally import Tally

# The standard errors between two bots that settle their order. The standings' 1.96 is for one look
# at the games. A final looks after every round, and would sooner or later part two equal bots.
SETTLED_GAP = 3.0

Pairs = NDArray[np.bool_]  # a row for the higher bot of each pair, and a column for the lower


class Contenders:
    """The fit of the games so far, as far as it concerns the top places."""

    def __init__(self, tally: Tally, top: int, eligible: Container[str]) -> None:
        """Only the `eligible` bots can take a place."""
        self._tally = tally
        self._fit = fit = Fit(tally, selected=True)
        played = map(tally.numbers.__getitem__, fit.scores)
        order = sorted(played, key=lambda bot: (-round(float(fit.skills[bot]), 9), bot))
        self.ranked = [tally.names[bot] for bot in order]  # those with games, best first
        order = [bot for bot in order if tally.names[bot] in eligible]
        self.leaders = [tally.names[bot] for bot in order[:top]]
        variances = np.maximum(of_differences(fit.covariance), 1e-12)
        gaps = (fit.skills[:, None] - fit.skills) / np.sqrt(variances)
        self._pairs: Pairs = np.zeros(gaps.shape, dtype=np.bool_)
        for place, bot in enumerate(order[:top], 1):
            self._pairs[bot, order[place:]] = gaps[bot, order[place:]] < SETTLED_GAP
        # A pair counts for more the likelier its order is to be wrong.
        self._doubt: Floats = np.exp(-(gaps**2) / 2)
        self._gaps, self._variances = gaps, variances

    @property
    def in_doubt(self) -> list[str]:
        """The bots of the unsettled pairs, best first: only of the closer ones, if any."""
        pairs = self._pairs & (self._gaps < Z_95)
        pairs = pairs if pairs.any() else self._pairs
        found = set(np.argwhere(pairs).ravel().tolist())
        return [name for name in self.ranked if self._tally.numbers[name] in found]

    def most_in_doubt(self, playing: Container[str]) -> list[str]:
        """The bots of the unsettled pairs that can both play, those most in doubt first."""
        names = self._tally.names
        able = np.array([name in playing for name in names])
        doubt = self._doubt * (self._pairs & able & able[:, None])
        most = np.maximum(doubt.max(axis=0), doubt.max(axis=1)).round(9)
        return [names[bot] for bot in np.argsort(-most, kind="stable") if most[bot]]

    def design(self, matches: Sequence[Sides]) -> Design:
        """A row for each of these matches."""
        return Design([self._tally.weights(*sides) for sides in matches], len(self._tally.names))

    def comparable(self, design: Design) -> Pairs:
        """The unsettled pairs whose order enough games of these matches would show."""
        _, unseen = design.spectrum()
        return self._pairs & (of_differences(unseen) < 1e-8)

    def best_matches(self, design: Design, pairs: Pairs, games: int) -> Iterator[int]:
        """Rows of `design` without end: each the best to play `games` of, after those before it.

        The best match takes the largest share off the variances of the pairs' gaps, weighted by
        their doubt. How much a game takes off is known before it is played.
        """
        weights = pairs * self._doubt / self._variances
        weights += weights.T
        interest = np.diag(weights.sum(axis=1)) - weights
        luck, covariance = self._fit.luck, self._fit.inverse.copy()
        noise = luck**2 / (games * game_information(design.leads(self._fit.skills) / luck))
        while True:
            spreads = noise + design.variances(covariance)
            gains = design.variances(covariance @ interest @ covariance) / spreads
            # The first of equals, whatever this machine's rounding makes of them.
            best = int(np.argmax(gains >= gains.max() - 1e-9 * abs(gains.max())))
            yield best
            shift = covariance[:, design.columns[best]] @ design.weights[best]
            shift /= math.sqrt(spreads[best])
            covariance -= shift[:, None] * shift
