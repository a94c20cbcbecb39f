"""The page of `sweep`: Elo against each option, the clock and CPU time, and the table."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from grabuge_arena.modes.sweep.result import CLOCK, SweepResult, SweepRow
from grabuge_arena.web.page import Axis, write_plots

_COLOURS = 6  # Of more lines, only the best ones have a colour and a name.
_WIDE = 20  # Values of which the largest is this many times the least are plotted by ratios.
_LABEL_WIDTH = 2.4  # of one character, in percent of the narrowest chart


class _Line(NamedTuple):
    """The rows that differ only along a chart's width."""

    style: str
    label: str
    points: list[tuple[float, SweepRow]]  # each with its place, in percent of the width


class _Chart(NamedTuple):
    title: str
    by_ratios: bool
    ticks: list[tuple[float, str]]
    lines: list[_Line]
    joined: bool  # whether there are values between its points


def write_sweep_page(result: SweepResult) -> None:
    """Write it to `result.page`. Raises GrabugeError."""
    rows = [row for row in result.rows if row.deals]
    varied = result.varied
    charts = [_setting_chart(rows, name, varied) for name in varied if rows]
    if timed := [row for row in rows if row.cpu_per_turn]:
        charts.append(_cpu_chart(timed, varied))
    ends = [end or 0.0 for row in rows for end in (row.elo_low, row.elo_high)]
    write_plots(
        result.page,
        "sweep.html",
        title=f"Sweep of {result.bot}",
        result=result,
        varied=varied,
        charts=charts,
        best=max(rows, key=_elo, default=None),
        axis=Axis([0.0, *ends]),
    )


def _elo(row: SweepRow) -> float:
    return row.elo or 0.0


def _setting_chart(rows: Sequence[SweepRow], name: str, varied: Sequence[str]) -> _Chart:
    """Numbers are to scale. Words and clocks are evenly spaced, in the order that was given."""
    values = {row.settings[name]: row.options.get(name) for row in rows}
    numbers = {
        text: value
        for text, value in values.items()
        if isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e100
    }
    numeric = len(numbers) == len(values)
    numbers = numbers if numeric else {text: index for index, text in enumerate(values)}
    place, by_ratios = _scale(list(numbers.values()))
    lines = _lines(rows, lambda row: place(numbers[row.settings[name]]), set(varied) - {name})
    ticks = _apart([(place(number), text) for text, number in numbers.items()])
    return _Chart(name, by_ratios, ticks, lines, numeric or name == CLOCK)


def _cpu_chart(rows: Sequence[SweepRow], varied: Sequence[str]) -> _Chart:
    """Its lines run along the setting that changes the CPU time most."""

    def cpu(row: SweepRow) -> float:
        return 1000 * (row.cpu_per_turn or 0.0)

    def spread(name: str) -> float:
        groups = _groups(rows, set(varied) - {name}).values()
        return sum(math.log(max(map(cpu, each)) / min(map(cpu, each))) for each in groups)

    place, by_ratios = _scale(times := list(map(cpu, rows)))
    low, high = min(times), max(times)
    if by_ratios:
        powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
        marks = [digit * 10.0**power for power in powers for digit in (1, 3)]
    else:
        marks = [low + (high - low) * step / 4 for step in range(5)]
    ticks = _apart([(place(x), f"{x:.3g}") for x in marks if low <= x <= high * 1.001])
    others = set(varied) - {max(varied, key=spread)}
    lines = _lines(rows, lambda row: place(cpu(row)), others)
    return _Chart("CPU time for a turn, in ms", by_ratios, ticks, lines, True)


def _scale(values: Sequence[float]) -> tuple[Callable[[float], float], bool]:
    """What gives a value's place, and whether that goes by ratios."""
    by_ratios = 0 < _WIDE * min(values) <= max(values)
    scaled = math.log if by_ratios else float
    low, span = scaled(min(values)), scaled(max(values)) - scaled(min(values))
    return lambda value: 6 + 88 * ((scaled(value) - low) / span if span else 0.5), by_ratios


def _apart(ticks: Sequence[tuple[float, str]]) -> list[tuple[float, str]]:
    """Those whose labels don't run into the one before."""
    kept, taken = [], -math.inf
    for place, text in sorted(ticks):
        label = text if len(text) <= 12 else f"…{text[-11:]}"
        if place - (half := _LABEL_WIDTH * (len(label) + 1) / 2) >= taken:
            kept.append((place, label))
            taken = place + half
    return kept


def _groups(rows: Sequence[SweepRow], same: set[str]) -> dict[str, list[SweepRow]]:
    """The rows that have the `same` settings, by those in words."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.label(same)].append(row)
    return groups


def _lines(
    rows: Sequence[SweepRow], place: Callable[[SweepRow], float], same: set[str]
) -> list[_Line]:
    groups = _groups(rows, same)
    best = sorted(groups, key=lambda label: -max(map(_elo, groups[label])))[:_COLOURS]
    named = [label for label in groups if label in best]
    lines = []
    for label in [*(label for label in groups if label not in best), *named]:
        style = f"line{named.index(label)}" if label in best else "other"
        # A little apart, so that one line's intervals don't hide another's.
        shift = 1.1 * (named.index(label) - (len(named) - 1) / 2) if label in best else 0
        points = sorted(((place(row) + shift, row) for row in groups[label]), key=lambda x: x[0])
        lines.append(_Line(style, label if label in best else "", points))
    return lines
