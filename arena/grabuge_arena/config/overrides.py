"""Flags and keywords that take the place of a league's settings. None leaves one as it is."""

from dataclasses import fields, replace
from typing import Any

from grabuge_arena.config.league import League
from grabuge_arena.config.settings import SETTINGS, SWITCH, checked


def override_league(league: League, /, **given: Any) -> League:
    """Those that are no settings are ignored, and a switch can only be turned on."""
    values = {
        name: checked(name, value)
        for name, value in given.items()
        if name in SETTINGS and value is not None and (value or SETTINGS[name] is not SWITCH)
    }
    own = {key.name: values[key.name] for key in fields(league) if key.name in values}
    return replace(league, settings=league.settings.with_values(values), **own)
