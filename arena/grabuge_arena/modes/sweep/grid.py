"""The rows of a sweep. Each is a bot of its own, so every command that reads results knows it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from grabuge_arena.config.options import merge_options, parse_options
from grabuge_arena.config.settings import SETTINGS, checked
from grabuge_arena.config.spec import BotSpec
from grabuge_arena.modes.experiment import texts
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted
from grabuge_protocol.wire.clock import Clock

MOST_ROWS = 1000

Params = Mapping[str, Iterable[object]] | Iterable[str] | str | None


class Variant(NamedTuple):
    """The bot at one point of the grid."""

    bot: BotSpec
    options: dict[str, str]  # those of the grid, as typed


def variants(bot: BotSpec, param: Params, times: str | Iterable[str] | None) -> list[Variant]:
    """One for each combination. The last option changes fastest. Raises GrabugeError."""
    grid = _read_params(param)
    typed = [text for each in texts(times) for text in each.split(",")]
    clocks = [checked("times", text, SETTINGS["time"]) for text in typed]
    _check_distinct(list(map(str, clocks)), "`times=`")
    if not (grid or clocks):
        raise GrabugeError("there is nothing to sweep: give `param=` NAME=V1,V2, or `times=`")
    if (rows := math.prod(map(len, grid.values())) * max(len(clocks), 1)) > MOST_ROWS:
        raise GrabugeError(f"a sweep has at most {MOST_ROWS:,} combinations, not {rows:,}")
    return [
        _variant(bot, dict(zip(grid, values, strict=True)), clock)
        for clock in clocks or [None]
        for values in product(*grid.values())
    ]


def _variant(bot: BotSpec, options: dict[str, str], clock: Clock | None) -> Variant:
    """Its name doesn't depend on the order of the flags, since its games are found by that."""
    words = [f"{name}={options[name]}" for name in sorted(options)]
    name = f"{bot.name}[{','.join([*words, str(clock)] if clock else words)}]"
    merged = merge_options(bot.options, dict(sorted(options.items())))
    return Variant(replace(bot, name=name, options=merged, time=clock or bot.time), options)


def _read_params(param: Params) -> dict[str, list[str]]:
    if isinstance(param, Mapping):
        pairs = [(str(name), texts(values)) for name, values in param.items()]
    else:
        parts = (text.partition("=") for text in texts(param))
        pairs = [(name.strip(), listed.split(",") if listed else []) for name, _, listed in parts]
    _check_distinct([name.lower() for name, _ in pairs], "`param=`")
    grid = {}
    for name, values in pairs:
        grid[name] = [parse_options({name: value.strip()})[name] for value in values]
        if not (values and all(grid[name])):
            raise GrabugeError(f"`param=` {quoted(name)} lacks a value: write NAME=V1,V2,V3")
        _check_distinct(grid[name], f"`param=` {quoted(name)}")
    return grid


def _check_distinct(values: Sequence[str], owner: str) -> None:
    seen = set()
    for value in values:
        if value in seen:
            raise GrabugeError(f"{owner} has {quoted(value)} twice")
        seen.add(value)
