"""A league, as its file describes it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from grabuge_arena.config.spec import BotSpec, GameSettings
from grabuge_protocol import GrabugeError
from grabuge_protocol.text import quoted

# The names of a side's bots, one for each of its seats, sorted.
Side = tuple[str, ...]
Partners = Literal["mixed", "same"] | tuple[Side, ...]


@dataclass(frozen=True)
class League:
    """Every setting, checked, with defaults filled in."""

    path: Path  # the file, as the user named it
    name: str
    bots: tuple[BotSpec, ...]
    settings: GameSettings = field(default_factory=GameSettings)
    partners: Partners = "mixed"
    deals: int = 50
    matches_per_bot: int = 30
    seed: int | None = None  # None for a secret one, kept with the results
    concurrency: int | None = None
    sandbox: bool = False
    broken: Literal["stop", "skip"] = "stop"
    unreadable: Mapping[str, str] = field(default_factory=dict)  # `bots_from` entry: its problem
    absent_folders: tuple[Path, ...] = ()  # of bots that don't play: the sandbox hides these too

    def check_names(self, names: Iterable[str], flag: str) -> None:
        """Raise GrabugeError if a flag names a bot that the league doesn't have."""
        known = [bot.name for bot in self.bots]
        for name in names:
            if name not in known:
                listed = ", ".join(known[:20]) + (", ..." if len(known) > 20 else "")
                raise GrabugeError(f"{flag}: {self.path} has no bot {quoted(name)}, only {listed}")
