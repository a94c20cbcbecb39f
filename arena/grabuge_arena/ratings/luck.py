"""Taking the luck of the cards out of deals' scores."""

# The sums of five usual deals, which steady the first shares: score times luck, and luck squared.
_USUAL_PRODUCTS, _USUAL_SQUARES = 0.25, 0.3


class Adjuster:
    """Gives each deal's score less a share of its luck. Give it the deals in schedule order.

    The share is the one, from 0 to 1, that would have left the least variance in the earlier deals.
    So it falls to 0 where luck explains nothing. It never depends on the deal's own cards, and no
    score is clipped, so the adjustment averages zero as luck does.
    """

    def __init__(self) -> None:
        self.share = 0.0  # of the next deal's luck
        self._both, self._luck = _Covariance(), _Covariance()
        self._before, self._after = _Covariance(), _Covariance()

    def score(self, score: float, luck: float | None) -> float:
        """The adjusted score of the next deal. `luck` is None if it wasn't measured."""
        if luck is None:
            return score
        adjusted = score - self.share * luck
        self._both.add(score, luck)
        self._luck.add(luck, luck)
        self._before.add(score, score)
        self._after.add(adjusted, adjusted)
        # Luck is never expected to explain more than the scores have varied.
        products = self._both.total + min(_USUAL_PRODUCTS, self._before.total)
        self.share = min(max(products / (self._luck.total + _USUAL_SQUARES), 0), 1)
        return adjusted

    @property
    def factor(self) -> float:
        """By how much the variance has fallen."""
        return self._before.total / self._after.total if self._after.total else 1.0


class _Covariance:
    """The sum of the products of two series' deviations from their means, by Welford's method."""

    def __init__(self) -> None:
        self.total = self._count = self._first = self._second = 0.0

    def add(self, first: float, second: float) -> None:
        self._count += 1
        step = first - self._first
        self._first += step / self._count
        self._second += (second - self._second) / self._count
        self.total += step * (second - self._second)
