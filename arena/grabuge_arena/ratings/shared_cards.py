"""How the luck of matches goes together when deal N has the same cards in all of them.

Two bots that play alike have nearly the same results against a third. Their gap is then better
known than separate cards would make it, and the third's skill is worse known.
"""

from collections.abc import Sequence

import numpy as np

from grabuge_arena.ratings.posterior import Floats, Integers
from grabuge_arena.ratings.tally import MatchTally

# A few deals say little of a correlation, so both parts are raised by some deals' worth of luck.
_OWN_DEALS = 3  # for the bots that have yet to play a deal differently
_COMMON_DEALS = 3  # which widens a 95% interval about as Student's t would


class CommonLuck:
    """Splits each match's variance into a part of its own, and one that is measured deal by deal.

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
