"""Choosing the values to try next, and the best ones. It plays nothing itself.

A trial is a short match between two sets of values. Each value is drawn from those that the model
likes, mostly one on either side of its best guess, so every trial tells of every option.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from grabuge_arena.modes.experiment import spelt_values
from grabuge_arena.modes.tune.model import Array, Duel, Fit, Point, distances
from grabuge_arena.modes.tune.parameters import ChoiceParameter, Parameter, origin_index
from grabuge_protocol.text import printable
from grabuge_protocol.wire.options import OptionValue, format_value

_FEWEST_TRIALS, _MOST_TRIALS = 24, 400
_FITS = 20  # in a whole search
_AHEAD = 4  # A trial is drawn without the results of the last quarter of all the trials.

_WIDTH = 0.18  # in ranges, of the heavy-tailed preference for values near the start
_TRYING = 35.0  # the Elo that makes a value e times as likely to be tried, with eight options
_CHOOSING = 5.0  # the Elo that weighs as much against that preference in the final choice
_CAUTION = 0.3  # standard errors
_QUANTILES = 0.04, 0.3  # between which the lower of a trial's two values lies
_CENTRED = 0.25  # the share of pairs with the median on one side, which show a curve's bend
_FAR = 0.005, 0.06  # the quantiles, from either end, of their other side
_LEAST_FAILURES = 2  # One failure could be any option's fault.


class Trial(NamedTuple):
    """A trial that is over."""

    duel: Duel
    failed: tuple[Point, ...] = ()  # the sides that couldn't play it out


class BadValues(NamedTuple):
    """Values of one option at which the bot has failed, and never played. They are indexes."""

    option: int
    failed: range  # from the first that failed to the last, or on to an end of the option's range
    unproven: range  # those, and the ones around them up to the nearest that have played

    def holds(self, point: Point | None) -> bool:
        """Whether the point has one of the values that failed."""
        return point is not None and point[self.option] in self.failed


def find_bad_values(
    parameters: Sequence[Parameter], failed: Sequence[Point], played: Sequence[Point]
) -> list[BadValues]:
    """The few stretches of values that account for the most failures, chosen greedily."""
    found: list[BadValues] = []
    while failed and played:
        candidates = [
            (sum(map(bad.holds, failed)), bad)
            for option, parameter in enumerate(parameters)
            for bad in _candidates(option, parameter, failed, played)
        ]
        count, best = max(candidates, key=lambda pair: pair[0], default=(0, None))
        if best is None or count < min(_LEAST_FAILURES, len(parameters)):
            break
        found.append(best)
        failed = [point for point in failed if not best.holds(point)]
    return found


def _candidates(
    option: int, parameter: Parameter, failed: Sequence[Point], played: Sequence[Point]
) -> Iterator[BadValues]:
    """One for each gap between values that have played, if a failure lies in it."""
    values, good = len(parameter.values), {point[option] for point in played}
    gaps: Iterable[tuple[int, int]] = pairwise([-1, *sorted(good), values])
    if isinstance(parameter, ChoiceParameter):  # One of its values says nothing of the next.
        gaps = [(index - 1, index + 1) for index in range(values) if index not in good]
    for below, above in gaps:
        if inside := [point[option] for point in failed if below < point[option] < above]:
            first = 0 if below < 0 else min(inside)
            last = values - 1 if above == values else max(inside)
            yield BadValues(option, range(first, last + 1), range(below + 1, above))


def describe_failures(
    parameters: Sequence[Parameter], failed: Sequence[Point], played: Sequence[Point]
) -> list[str]:
    """A sentence for each stretch of bad values, and one for the failures that are left."""
    notes = []
    for bad in find_bad_values(parameters, failed, played):
        parameter = parameters[bad.option]
        indexes = [point[bad.option] for point in failed if bad.holds(point)]
        low, high = (format_value(parameter.values[end(indexes)]) for end in (min, max))
        where = low if low == high else f"from {low} to {high}"
        notes.append(printable(f"The bot failed whenever {parameter.name} was {where}."))
        failed = [point for point in failed if not bad.holds(point)]
    if failed:
        sets = f"{len(failed):,}{' other' * bool(notes)} set{'s' * (len(failed) > 1)} of values"
        notes.append(f"The bot failed at {sets}, with no one option to blame. The page lists them.")
    return notes


class Estimate:
    """What some trials say."""

    def __init__(self, parameters: Sequence[Parameter], trials: Sequence[Trial]) -> None:
        self._parameters = parameters
        failed = [point for trial in trials for point in trial.failed]
        played = [x for trial in trials if not trial.failed for x in trial.duel[:2] if x]
        self.bad: list[BadValues] = find_bad_values(parameters, failed, played)
        # A failure that is accounted for says nothing of the other options. The rest are losses.
        duels = [
            trial.duel
            for trial in trials
            if not any(bad.holds(point) for bad in self.bad for point in trial.failed)
        ]
        self.fit = Fit(parameters, duels)
        self.curves = [self.fit.curve(option) for option in range(len(parameters))]
        # A value must earn its gain over the start: a curve may rise where nothing was tried.
        self._cautious = [
            curve - _CAUTION * self.fit.errors(option, origin_index(parameter))
            for option, (parameter, curve) in enumerate(zip(parameters, self.curves, strict=True))
        ]

    def draw(self, random: Random) -> tuple[Point, Point]:
        """The two sides of a trial."""
        pairs = []
        for option, parameter in enumerate(self._parameters):
            order = list(range(len(parameter.values)))
            if isinstance(parameter, ChoiceParameter):
                random.shuffle(order)
            merits = self._merits(option, _TRYING * self.fit.scale, proven=False)[order]
            shares = np.cumsum(np.exp(merits - merits.max()))
            centred = random.random() < _CENTRED
            low = random.uniform(*_FAR if centred else _QUANTILES)
            quantiles = [low, 1 - low] if random.random() < 0.5 else [1 - low, low]
            if centred:
                quantiles[random.random() < 0.5] = 0.5
            pairs.append([order[np.searchsorted(shares, shares[-1] * x)] for x in quantiles])
        first, second = zip(*pairs, strict=True)
        return first, second

    def best(self) -> Point:
        """The values to keep."""
        options = range(len(self._parameters))
        return tuple(int(self._merits(x, _CHOOSING, proven=True).argmax()) for x in options)

    def _merits(self, option: int, elo: float, *, proven: bool) -> Array:
        """The log of each value's weight."""
        nearness = -1.5 * np.log1p((distances(self._parameters[option]) / _WIDTH) ** 2 / 2)
        merits: Array = nearness + self._cautious[option] / elo
        for bad in self.bad:
            if bad.option == option:
                merits[bad.unproven if proven else bad.failed] = -np.inf
        return merits


class Search:
    """Gives trials and takes their results, both in order.

    A trial depends only on the seed and on results a fixed distance back, so the search is the
    same however many trials are played at once.
    """

    def __init__(self, parameters: Sequence[Parameter], *totals: int) -> None:
        """`totals` are its deals. Each after the first extends a search that had the one before."""
        self.parameters = parameters
        self.sizes: list[int] = []  # the deals of each trial
        self.trials: list[Trial] = []  # the caller appends to it
        self._needs: list[int] = []  # for each trial, how many results it is drawn from
        for total in totals:
            done, deals = len(self.sizes), total - sum(self.sizes)
            # Each trial restarts the bots, so there are only as many as the options need.
            count = min(math.isqrt(total * len(parameters) // 2), _MOST_TRIALS) - done
            count = min(max(count, _FEWEST_TRIALS), deals)
            self._stride, ahead = math.ceil(count / _FITS), max(1, count // _AHEAD)
            for n in range(count):
                self.sizes.append(deals * (n + 1) // count - deals * n // count)
                self._needs.append(done + max(0, n + 1 - ahead) // self._stride * self._stride)
        self._estimate = Estimate(parameters, [])
        # The best values after so many trials.
        self.history: dict[int, Point] = {0: self._estimate.best()}

    def draw(self, number: int, seed: int) -> tuple[Point, Point] | None:
        """The sides of the trial with this index, or None while it needs more results."""
        if len(self.trials) < (known := self._needs[number]):
            return None
        return self._after(known).draw(Random(f"{seed} {number}"))

    def options(self, point: Point) -> dict[str, OptionValue]:
        """The value of each parameter at a point, by its name."""
        return {x.name: x.values[index] for x, index in zip(self.parameters, point, strict=True)}

    def describe(self, point: Point) -> str:
        """A point as `NAME=VALUE` words."""
        return spelt_values(self.options(point))

    def conclude(self) -> tuple[Estimate, Point]:
        """What all the trials say, and the values to keep."""
        for known in range(max(self.history), len(self.trials), self._stride):
            self._after(known)
        estimate = self._after(len(self.trials))
        return estimate, self.history[len(self.trials)]

    def _after(self, known: int) -> Estimate:
        if known not in self.history:
            self._estimate = Estimate(self.parameters, self.trials[:known])
            self.history[known] = self._estimate.best()
        return self._estimate
