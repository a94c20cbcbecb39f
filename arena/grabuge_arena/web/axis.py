"""The scale of an interval plot."""

import math
from collections.abc import Iterable


class Axis:
    """Maps values to percentages of a plot's width, with round ticks."""

    def __init__(self, values: Iterable[float]) -> None:
        known = list(values)
        low, high = min(known), max(known)
        margin = max(high - low, 1.0) * 0.06
        self._low, self._span = low - margin, high - low + 2 * margin
        unit = 10 ** math.floor(math.log10(self._span / 6))
        step = next(unit * size for size in (1, 2, 5, 10) if self._span <= 6 * unit * size)
        numbers = range(math.ceil(self._low / step), math.floor((high + margin) / step) + 1)
        self.ticks: list[float] = [round(number * step, 6) for number in numbers]

    def at(self, value: float, *, upward: bool = False) -> str:
        """The value's place from the left, or with `upward` from the top, as an SVG length."""
        share = (value - self._low) / self._span
        return f"{100 * (1 - share if upward else share):.1f}%"
