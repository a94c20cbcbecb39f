"""Keyword arguments that take the place of a league's settings. None leaves one as it is."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from grabuge_arena.config.spec import MAX_CONCURRENCY, GameSettings
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.wire.clock import MAX_SECONDS, parse_time_control

if TYPE_CHECKING:
    from grabuge_arena.config.league import League


def override_settings(base: GameSettings, given: Mapping[str, Any]) -> GameSettings:
    """`base`, with the rules and clock that are given. Raises GrabugeError."""
    given = {name: value for name, value in given.items() if value is not None}
    changes = {name: given[name] for name in Rules._fields if name in given}
    for name in changes.keys() & {"players", "magazine", "turn_limit"}:
        changes[name] = whole_number(name, changes[name], 1)
    rules = base.rules._replace(**changes)
    rules.check()
    clock = parse_time_control(str(given["time"])) if "time" in given else base.clock
    allowances = {name: given[name] for name in ("margin", "startup") if name in given}
    for name, seconds in allowances.items():
        if not (isinstance(seconds, int | float) and 0 <= seconds <= MAX_SECONDS):
            raise GrabugeError(f"{name} must be from 0 to {MAX_SECONDS:,} seconds, not {seconds!r}")
    return replace(base, rules=rules, clock=clock, **allowances)


def override_league(league: "League", **given: Any) -> "League":
    """The league, with the settings that are given. Raises GrabugeError."""
    changes = {key: given[key] for key in ("seed", "concurrency") if given.get(key) is not None}
    changes |= {key: True for key in ("affinity", "sandbox") if given.get(key)}  # Flags only add.
    if "seed" in changes:
        changes["seed"] = whole_number("seed", changes["seed"], 0)
    if "concurrency" in changes:
        changes["concurrency"] = whole_number(
            "concurrency", changes["concurrency"], 1, MAX_CONCURRENCY
        )
    return replace(league, settings=override_settings(league.settings, given), **changes)


def whole_number(name: str, value: Any, least: int, most: int | None = None) -> int:
    """An argument as an int, which NumPy's integers are not. Raises GrabugeError."""
    if hasattr(value, "__index__") and least <= value and (most is None or value <= most):
        return int(value)
    limits = f"from {least:,}" + (f" to {most:,}" if most else "")
    raise GrabugeError(f"{name} must be a whole number {limits}, not {value!r}")
