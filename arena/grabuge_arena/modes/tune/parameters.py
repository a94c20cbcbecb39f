"""The options to tune, their ranges, and the values that the search may try."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from grabuge_arena.modes.experiment import declared_option, describe_options
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted
from grabuge_protocol.wire.options import (
    Option,
    OptionValue,
    describe_option,
    format_value,
    parse_value,
)

MOST_PARAMETERS = 100
MOST_CHOICES = 100  # of one option

_NUMERIC = ("spin", "float")
_STEPS = 100  # between the two ends of a range
_LONGEST_STEP = 0.2  # in ranges, so that an option with few values has its others tried too
_WIDE = 100  # A range of this many times the starting value is searched by ratios.
_UNBOUNDED = 1e15  # A bound beyond this stands for none.


@dataclass(frozen=True)
class NumberParameter:
    """A `spin` or `float` option to tune. Its numbers are `int` if it is `whole`."""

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
    def places(self) -> list[float]:
        """How far along the range each of `values` lies, from 0 to 1."""
        first, last = self._scaled(self.low), self._scaled(self.high)
        return [(self._scaled(value) - first) / (last - first) for value in self.values]

    @cached_property
    def gaps(self) -> list[list[float]]:
        """How far apart the model takes each two of `values` to be: from 0 to at most 1."""
        length = min(1.0, _LONGEST_STEP * (len(self.values) - 1))
        return [[abs(length * a - length * b) for b in self.places] for a in self.places]

    @property
    def range_text(self) -> str:
        """What it may be, for a table."""
        return f"{self.low} to {self.high}"

    @property
    def _by_ratios(self) -> bool:
        return 0 < _WIDE * abs(self.origin) < self.high - self.low < _UNBOUNDED * abs(self.origin)

    def _scaled(self, value: float) -> float:
        return math.asinh(value / abs(self.origin)) if self._by_ratios else value

    def _unscaled(self, scaled: float) -> float:
        return math.sinh(scaled) * abs(self.origin) if self._by_ratios else scaled


@dataclass(frozen=True)
class ChoiceParameter:
    """A `check` or `combo` option to tune. Its members are those of a NumberParameter."""

    name: str
    start: OptionValue
    values: Sequence[OptionValue]

    @property
    def origin(self) -> OptionValue:
        return self.start if self.start in self.values else self.values[0]

    @property
    def places(self) -> list[float]:
        return [index / (len(self.values) - 1) for index in range(len(self.values))]

    @cached_property
    def gaps(self) -> list[list[float]]:
        """The values have no order, so each is as far from one as from another."""
        return [[_LONGEST_STEP * (a != b) for b in self.values] for a in self.values]

    @property
    def range_text(self) -> str:
        return ", ".join(map(format_value, self.values))


Parameter = NumberParameter | ChoiceParameter


def origin_index(parameter: Parameter) -> int:
    """Which of its values the search begins at."""
    return list(parameter.values).index(parameter.origin)


def choose_parameters(
    bot: str,
    declared: Mapping[str, Option],
    given: Mapping[str, OptionValue],
    wanted: Sequence[str],
) -> list[Parameter]:
    """The options that `wanted` names as `NAME[=LOW:HIGH]` or `NAME[=A,B]`, or else all numbers.

    `given` are the values that the bot is set to, by their declared names. The result is in the
    order of `declared`. Raises GrabugeError.
    """
    ranges: dict[str, str | None] = {}
    for text in wanted:
        typed, equals, limits = (part.strip() for part in text.partition("="))
        option = declared_option(bot, declared, typed)
        if option.type == "string":
            raise GrabugeError(f"option {describe_option(option)} can't be tuned: `sweep` takes it")
        if option.name in ranges:
            raise GrabugeError(f"`param=` names {quoted(option.name)} twice")
        ranges[option.name] = limits if equals else None
    parameters = []
    for name, option in declared.items():
        if name in ranges or (not wanted and option.type in _NUMERIC):
            make = _number if option.type in _NUMERIC else _choice
            if parameter := make(option, given.get(name, option.default), ranges.get(name)):
                parameters.append(parameter)
            elif wanted:
                raise GrabugeError(f"option {describe_option(option)} has no other value to try")
    if not parameters:
        raise GrabugeError(
            f'bot "{bot}" has nothing to tune: that takes a spin or float option with more than one'
            f" value, or a check or combo that `param=` names. {describe_options(declared)}"
        )
    if len(parameters) > MOST_PARAMETERS:
        raise GrabugeError(
            f"at most {MOST_PARAMETERS} options can be tuned at once, not {len(parameters):,}:"
            " choose some with `param=`"
        )
    return parameters


def _choice(option: Option, start: OptionValue, listed: str | None) -> Parameter | None:
    values: Sequence[OptionValue] = option.choices or (False, True)
    if listed is not None:
        values = [parse_value(option, text.strip()) for text in listed.split(",")]
    if len(values := tuple(dict.fromkeys(values))) > MOST_CHOICES:
        raise GrabugeError(
            f"option {quoted(option.name)} has over {MOST_CHOICES} values: list some, as NAME=A,B"
        )
    return ChoiceParameter(option.name, start, values) if len(values) > 1 else None


def _number(option: Option, start: OptionValue, limits: str | None) -> Parameter | None:
    assert not isinstance(start, str)
    if not abs(start) < _UNBOUNDED:
        raise GrabugeError(
            f"option {describe_option(option)} starts at {start}, which is too large to tune:"
            " set it with `option=`, or choose others with `param=`"
        )
    low, high = _declared_range(option, start) if limits is None else _read_range(option, limits)
    whole = option.type == "spin"
    return NumberParameter(option.name, start, low, high, whole) if low < high else None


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
