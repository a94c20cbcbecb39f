"""The lines of the standings. Importing this loads no NumPy."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

Status = Literal["ok", "stale", "benched"]

ANCHOR_KEYS = ("elo", "elo_low", "elo_high", "chance_above_anchor")  # in the JSON only with one


class BotState(NamedTuple):
    """What the standings say of a bot besides its games."""

    version: int = 1  # the one whose games count
    status: Status = "ok"  # `stale` if a newer version doesn't build or start
    builtin: str | None = None  # the built-in that it is, if it is an entry that only names one
    time: str | None = None  # its clock, in a league where those differ


class Absent(NamedTuple):
    """A bot or an entry that has never played."""

    name: str
    cause: str  # in full: it may have many lines, and hold logs, commands and paths
    summary: str  # a fixed phrase that is safe to publish, such as "it doesn't build"


class Lead(NamedTuple):
    """How far the better of two bots is ahead, with a 95% interval."""

    name: str
    over: str
    elo: float
    elo_low: float
    elo_high: float


@dataclass(frozen=True, kw_only=True)
class Row:
    """One bot. The fields are JSON keys. Its skill, ranks and score are None until it plays."""

    name: str
    mu: float
    sigma: float
    rating: float
    games: int
    wins: int
    draws: int
    losses: int
    faults: int
    skill: float | None = None
    skill_low: float | None = None
    skill_high: float | None = None
    chance_above_next: float | None  # None if the matches can't compare it with the next bot
    version: int
    status: Status
    rank: int | None = None
    rank_low: int | None = None
    rank_high: int | None = None
    score: float | None  # from 0 to 1, with a draw as half a win
    builtin: str | None
    elo: float | None = None
    elo_low: float | None = None
    elo_high: float | None = None
    chance_above_anchor: float | None = None
    time: str | None = None  # in the JSON only where the bots' clocks differ

    @property
    def marks(self) -> list[str]:
        """What people read beside the name: any status, and any telling version or clock."""
        marks = [f"v{self.version}"] if self.version > 1 or self.status == "stale" else []
        marks += [self.time] if self.time else []
        marks += [f"built-in {self.builtin}"] if self.builtin else []
        return marks if self.status == "ok" else [*marks, self.status]
