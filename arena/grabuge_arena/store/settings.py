"""The settings that all the games in one store must share."""

import json
import secrets
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple, Self

from grabuge_arena.config.spec import GameSettings, Sides
from grabuge_arena.schedule import SEED_BITS, BotVersion, Match, make_matches
from grabuge_arena.store.errors import require
from grabuge_protocol import GrabugeError, Rules
from grabuge_protocol.wire.clock import parse_time_control

GUESSABLE_SEED = 1 << 64  # A smaller one can be found by trying them all.

# These rules enter every game id, so the list may never change. A later rule counts only where it
# differs from its default, which leaves older ids and stores as they are.
_FIRST_RULES = ("players", "magazine", "discard", "turn_limit", "talk")


class StoredSettings(NamedTuple):
    """What the games were played for, from which seed, and under which rules and clock."""

    command: str  # the one that filled the store, such as "run"
    seed: int
    secret: bool  # whether the seed was drawn here, and not given by the user
    play: Mapping[str, Any]  # the rules and the clock, by the names that a league file uses
    terms: Mapping[str, Any] = {}  # the mode's own
    cards: str = "fresh"  # or "shared", as in a league file
    # Once a seed that could be guessed is given up, it still makes the ids, and this deals.
    deal_seed: int | None = None
    begun: Sequence[str] = ()  # the deals that then had one game, and keep their cards
    # By "NAME#VERSION": the name and number that make the ids of a version that was renamed.
    former: Mapping[str, tuple[str, int]] = {}

    @classmethod
    def wanted(
        cls,
        command: str,
        seed: int | None,
        settings: GameSettings,
        terms: Mapping[str, Any],
        cards: str = "fresh",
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
            cards,
        )

    @classmethod
    def read(cls, values: Mapping[str, Any]) -> Self:
        """From a store's rows, while decoding."""
        settings = cls(**values)
        require(isinstance(settings.seed, int) and isinstance(settings.terms, dict))
        try:
            settings.applied_to(GameSettings())
        except GrabugeError as error:
            raise ValueError from error
        return settings._replace(former={now: (x, n) for now, (x, n) in settings.former.items()})

    def check_same(self, wanted: "StoredSettings", folder: Path) -> None:
        """Raise GrabugeError, naming each setting, unless `wanted` can go on from these games."""
        if self.command != wanted.command:
            raise GrabugeError(
                f"{folder} holds the results of `grabuge-arena {self.command}`:"
                " choose another folder with `out=`"
            )
        changed = []
        before, now = ({**x.play, **x.terms, "cards": x.cards} for x in (self, wanted))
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

    def matches(self, chosen: Iterable[Sides], versions: Mapping[str, BotVersion]) -> list[Match]:
        """A match for each two sides, with the id and the cards that it has in this store."""
        chosen, shared = list(chosen), self.cards == "shared"
        matches = make_matches(self.seed, self.play, chosen, versions, self.former, shared=shared)
        if self.deal_seed is None:
            return matches
        dealt = make_matches(
            self.deal_seed, self.play, chosen, versions, self.former, shared=shared
        )
        begun = [deal.split("-") for deal in self.begun]
        return [
            old._replace(
                seed=new.seed, begun=tuple((int(n), old.seed) for key, n in begun if key == old.key)
            )
            for old, new in zip(matches, dealt, strict=True)
        ]

    def applied_to(self, base: GameSettings) -> GameSettings:
        """`base`, with the rules and clock of the stored games."""
        rules = Rules(**{name: self.play[name] for name in Rules._fields if name in self.play})
        clock = parse_time_control(self.play["time"])
        return replace(base, rules=rules, clock=clock, margin=self.play["margin"])
