"""The settings of a game."""

from typing import NamedTuple

from grabuge_protocol.errors import GrabugeError

TABLE_SIZES = (2, 4, 6, 8)
DISCARD_SETTINGS = ("many", "one")
TALK_SETTINGS = ("penalty", "forfeit")
MAX_MAGAZINE = 60
MAX_TURN_LIMIT = 100_000


class Rules(NamedTuple):
    """The table size and the settings that the rules leave open."""

    players: int = 4
    magazine: int = 20
    discard: str = "many"
    turn_limit: int = 1000
    talk: str = "penalty"

    @property
    def decks(self) -> int:
        """How many 52-card decks are in play."""
        return 4 if self.players == 8 else 3

    def check(self) -> None:
        """Raise GrabugeError if a setting is out of range."""
        for name, allowed, wanted in (
            ("players", TABLE_SIZES, "2, 4, 6 or 8"),
            ("magazine", range(1, MAX_MAGAZINE + 1), f"from 1 to {MAX_MAGAZINE}"),
            ("discard", DISCARD_SETTINGS, "many or one"),
            ("turn_limit", range(1, MAX_TURN_LIMIT + 1), f"from 1 to {MAX_TURN_LIMIT}"),
            ("talk", TALK_SETTINGS, "penalty or forfeit"),
        ):
            if getattr(self, name) not in allowed:
                raise GrabugeError(f"{name} must be {wanted}, not {getattr(self, name)!r}")
