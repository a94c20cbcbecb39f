"""The settings that all the games in one store must share."""

import json
import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from grabuge_arena.config.spec import GameSettings
from grabuge_arena.schedule import SEED_BITS
from grabuge_arena.store.errors import plain_errors, require
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.wire.clock import parse_time_control

# These rules enter every game id, so the list may never change. A later rule counts only where it
# differs from its default, which leaves older ids and stores as they are.
_FIRST_RULES = ("players", "magazine", "discard", "turn_limit", "talk")


class StoredSettings(NamedTuple):
    """What the games were played for, from which seed, and under which rules and clock."""

    command: str  # the one that filled the store, such as "run"
    seed: int
    secret: bool  # whether the seed was drawn here, and not given by the user
    play: Mapping[str, Any]  # the rules and the clock, by the names that a league file uses
    terms: Mapping[str, Any] = {}  # the pairing's own

    @classmethod
    def wanted(
        cls, command: str, seed: int | None, settings: GameSettings, terms: Mapping[str, Any]
    ) -> Self:
        """The settings of a new store."""
        defaults = settings.rules._field_defaults
        play = {
            name: value
            for name, value in settings.rules._asdict().items()
            if name in _FIRST_RULES or value != defaults[name]
        }
        play |= {"time": str(settings.clock), "margin": float(settings.margin)}
        secret = seed is None
        return cls(
            command,
            secrets.randbits(SEED_BITS) if seed is None else seed,
            secret,
            play,
            json.loads(json.dumps(terms)),
        )

    @classmethod
    def read(cls, values: Mapping[str, Any], path: Path) -> Self:
        """From the rows of the store at `path`."""
        with plain_errors(path):
            try:
                settings = cls(**values)
                settings.applied_to(GameSettings())
                sound = isinstance(settings.seed, int) and isinstance(settings.terms, dict)
            except (KeyError, TypeError, AttributeError, ValueError, GrabugeError):
                sound = False
            require(sound, "a setting")
        return settings

    def check_same(self, wanted: "StoredSettings", folder: Path) -> None:
        """Raise GrabugeError, naming each setting, unless `wanted` can go on from these games."""
        if self.command != wanted.command:
            raise GrabugeError(
                f"{folder} holds the results of `grabuge-arena {self.command}`:"
                " choose another folder with `out=`"
            )
        changed = []
        before, now = ({**settings.play, **settings.terms} for settings in (self, wanted))
        for name in now | before:
            old, new = before.get(name, "the default"), now.get(name, "the default")
            if old != new:
                changed.append(f'"{name}" was {old} and is now {new}')
        if self.seed != wanted.seed and not (self.secret and wanted.secret):
            old, new = ("a secret one" if x.secret else x.seed for x in (self, wanted))
            changed.append(f'"seed" was {old} and is now {new}')
        if changed:
            raise GrabugeError(
                f"the games in {folder} were played under other settings: {'; '.join(changed)}."
                " Change that back, or run with `fresh=True` to set them aside (nothing is deleted)"
            )

    def applied_to(self, base: GameSettings) -> GameSettings:
        """`base`, with the rules and clock of the stored games."""
        rules = Rules(**{name: self.play[name] for name in Rules._fields if name in self.play})
        clock = parse_time_control(self.play["time"])
        return replace(base, rules=rules, clock=clock, margin=self.play["margin"])
