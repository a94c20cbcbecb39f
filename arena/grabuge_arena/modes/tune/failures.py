"""Telling which values make a bot fail, from the points at which it failed and played."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from grabuge_arena.modes.tune.model import Point
from grabuge_arena.modes.tune.parameters import ChoiceParameter, Parameter
from grabuge_protocol.text import printable
from grabuge_protocol.wire.options import format_value

_LEAST_FAILURES = 2  # One failure could be any option's fault.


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
