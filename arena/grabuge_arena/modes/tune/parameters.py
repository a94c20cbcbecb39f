"""The options to tune, their ranges, and the values that the search may try."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted
from grabuge_protocol.wire.options import Option, describe_option, match_name, parse_value

MOST_PARAMETERS = 100

_NUMERIC = ("spin", "float")
_STEPS = 100  # between the two ends of a range
_LONGEST_STEP = 0.2  # in positions, so that an option with few values has its others tried too
_WIDE = 100  # A range of this many times the starting value is searched by ratios.
_UNBOUNDED = 1e15  # A bound beyond this stands for none.


@dataclass(frozen=True)
class Parameter:
    """An option to tune. Its numbers are `int` if it is `whole`."""

    name: str
    start: float  # which may lie outside the range
    low: float
    high: float
    whole: bool

    @property
    def origin(self) -> float:
        """Where the search begins."""
        return min(max(self.start, self.low), self.high)

    @cached_property
    def values(self) -> list[float]:
        """The round values that may be tried, in order."""
        first, last = self._scaled(self.low), self._scaled(self.high)
        even = [self._unscaled(first + (last - first) * n / _STEPS) for n in range(_STEPS)]
        values = {self.low, self.origin, self.high}
        for below, value in pairwise(even):
            digits = -math.floor(math.log10(value - below or 1))
            values.add(round(value) if self.whole else round(value, digits) + 0.0)
        return sorted(value for value in values if self.low <= value <= self.high)

    @cached_property
    def positions(self) -> list[float]:
        """Where the model puts each of `values`: from 0 to at most 1."""
        length = min(1.0, _LONGEST_STEP * (len(self.values) - 1))
        return [length * self.fraction(value) for value in self.values]

    def fraction(self, value: float) -> float:
        """How far along the range a value lies, from 0 to 1."""
        first, last = self._scaled(self.low), self._scaled(self.high)
        return (self._scaled(value) - first) / (last - first)

    @property
    def _by_ratios(self) -> bool:
        return 0 < _WIDE * abs(self.origin) < self.high - self.low < _UNBOUNDED * abs(self.origin)

    def _scaled(self, value: float) -> float:
        return math.asinh(value / abs(self.origin)) if self._by_ratios else value

    def _unscaled(self, scaled: float) -> float:
        return math.sinh(scaled) * abs(self.origin) if self._by_ratios else scaled


def choose_parameters(
    bot: str, declared: Mapping[str, Option], given: Mapping[str, str], wanted: Sequence[str]
) -> list[Parameter]:
    """The options that `wanted` names as `NAME[=LOW:HIGH]`, or else all the numeric ones.

    `given` are the values that the bot is set to, by their declared names. The result is in the
    order of `declared`. Raises GrabugeError.
    """
    ranges: dict[str, str | None] = {}
    for text in wanted:
        typed, equals, limits = (part.strip() for part in text.partition("="))
        name = match_name(typed, tuple(declared))
        if name is None:
            raise GrabugeError(f'bot "{bot}" has no option {quoted(typed)}. {_listed(declared)}')
        if declared[name].type not in _NUMERIC:
            raise GrabugeError(f"option {describe_option(declared[name])} is no number to tune")
        if name in ranges:
            raise GrabugeError(f"`param=` names {quoted(name)} twice")
        ranges[name] = limits if equals else None
    parameters = []
    for name, option in declared.items():
        if name in ranges or (not wanted and option.type in _NUMERIC):
            parameter = _parameter(option, given.get(name), ranges.get(name))
            if parameter.low < parameter.high:
                parameters.append(parameter)
            elif wanted:
                raise GrabugeError(f"option {describe_option(option)} has no other value to try")
    if not parameters:
        raise GrabugeError(
            f'bot "{bot}" has nothing to tune: that takes an option of type spin or float with'
            f" more than one value. {_listed(declared)}"
        )
    if len(parameters) > MOST_PARAMETERS:
        raise GrabugeError(
            f"at most {MOST_PARAMETERS} options can be tuned at once, not {len(parameters):,}:"
            " choose some with `param=`"
        )
    return parameters


def _listed(declared: Mapping[str, Option]) -> str:
    return f"It declares {', '.join(map(describe_option, declared.values())) or 'no options'}"


def _parameter(option: Option, given: str | None, limits: str | None) -> Parameter:
    start = option.default if given is None else parse_value(option, given)
    assert not isinstance(start, str)
    if not abs(start) < _UNBOUNDED:
        raise GrabugeError(
            f"option {describe_option(option)} starts at {start}, which is too large to tune:"
            " set it with `option=`, or choose others with `param=`"
        )
    low, high = _declared_range(option, start) if limits is None else _read_range(option, limits)
    return Parameter(option.name, start, low, high, option.type == "spin")


def _declared_range(option: Option, start: float) -> tuple[float, float]:
    """A missing bound lies as far from the start as that is from zero."""
    reach = max(abs(start), 5) if option.type == "spin" else abs(start) or 1.0
    low, high = option.min, option.max
    return (
        low if low is not None and abs(low) < _UNBOUNDED else start - reach,
        high if high is not None and abs(high) < _UNBOUNDED else start + reach,
    )


def _read_range(option: Option, limits: str) -> tuple[float, float]:
    where = f"the range {quoted(f'{option.name}={limits}')}"
    if limits.count(":") != 1:
        raise GrabugeError(f"{where} must look like NAME=LOW:HIGH. For one value, use `option=`")
    try:
        low, high = (parse_value(option, text.strip()) for text in limits.split(":"))
    except GrabugeError as error:
        raise GrabugeError(f"in {where}, {error}") from None
    assert not isinstance(low, str) and not isinstance(high, str)
    if not low < high:
        raise GrabugeError(f"in {where}, LOW must be less than HIGH")
    if max(-low, high) >= _UNBOUNDED:
        raise GrabugeError(f"{where} must lie between -{_UNBOUNDED:g} and {_UNBOUNDED:g}")
    return low, high
