"""The settings that all the games in one store must share."""

import secrets
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from grabuge_arena.config.spec import GameSettings
from grabuge_arena.schedule import SEED_BITS
from grabuge_arena.store.database import plain_errors, require
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.wire.clock import parse_time_control


class StoredSettings(NamedTuple):
    """What the games were played for, from which seed, and under which rules and clock."""

    command: str  # "run" or "sprt"
    seed: int
    secret: bool  # whether the seed was drawn here, and not given by the user
    play: Mapping[str, Any]  # the rules and the clock, by the names that a league file uses

    @classmethod
    def wanted(cls, command: str, seed: int | None, terms: GameSettings) -> Self:
        """The identity of a new store."""
        play = {**terms.rules._asdict(), "time": str(terms.clock), "margin": float(terms.margin)}
        secret = seed is None
        return cls(command, secrets.randbits(SEED_BITS) if seed is None else seed, secret, play)

    @classmethod
    def stored(cls, settings: Mapping[str, Any], path: Path) -> Self:
        """Read a store's settings."""
        with plain_errors(path):
            try:
                identity = cls(*(settings[name] for name in cls._fields))
                identity.terms(GameSettings())
                sound = isinstance(identity.seed, int)
            except (KeyError, TypeError, AttributeError, GrabugeError):
                sound = False
            require(sound, "a setting")
        return identity

    def check_same(self, wanted: "StoredSettings", folder: Path) -> None:
        """Raise GrabugeError, naming each setting, unless `wanted` can go on from these games."""
        if self.command != wanted.command:
            raise GrabugeError(
                f"{folder} holds the results of `grabuge-arena {self.command}`:"
                " choose another folder with --out"
            )
        changed = [
            f'"{name}" was {self.play.get(name)} and is now {value}'
            for name, value in wanted.play.items()
            if self.play.get(name) != value
        ]
        if self.seed != wanted.seed and not (self.secret and wanted.secret):
            old, new = ("a secret one" if x.secret else x.seed for x in (self, wanted))
            changed.append(f'"seed" was {old} and is now {new}')
        if changed:
            raise GrabugeError(
                f"the games in {folder} were played under other settings: {'; '.join(changed)}."
                " Change that back, or run with --fresh to set them aside (nothing is deleted)"
            )

    def terms(self, base: GameSettings) -> GameSettings:
        """`base`, with the rules and clock of the stored games."""
        rules = Rules(**{name: self.play[name] for name in Rules._fields if name in self.play})
        clock = parse_time_control(self.play["time"])
        return replace(base, rules=rules, clock=clock, margin=self.play["margin"])
