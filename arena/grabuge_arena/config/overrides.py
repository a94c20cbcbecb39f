"""Flags and keywords that take the place of a league's settings. None leaves one as it is."""

from collections.abc import Mapping
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from grabuge_arena.config.settings import SETTINGS, SWITCH, checked
from grabuge_arena.config.spec import GameSettings

if TYPE_CHECKING:
    from grabuge_arena.config.league import League


def override_settings(base: GameSettings, given: Mapping[str, Any]) -> GameSettings:
    """`base`, with the rules and clock that are given. Raises GrabugeError."""
    return base.with_values(_checked(given))


def override_league(league: "League", /, **given: Any) -> "League":
    """The league, with the settings that are given. Raises GrabugeError."""
    values = _checked(given)
    own = {key.name: values[key.name] for key in fields(league) if key.name in values}
    return replace(league, settings=league.settings.with_values(values), **own)


def _checked(given: Mapping[str, Any]) -> dict[str, Any]:
    """Those that are settings. A switch can be turned on, but not off."""
    return {
        name: checked(name, value)
        for name, value in given.items()
        if name in SETTINGS and value is not None and (value or SETTINGS[name] is not SWITCH)
    }
