"""What workers send back. Plain data."""

from typing import NamedTuple

from grabuge_arena.referee.game import Evidence
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import GameId


class FinishedGame(NamedTuple):
    """A finished game."""

    slot: GameId
    summary: Summary
    record: bytes  # its text, compressed with zlib
    cause: str  # of a forfeit
    evidence: Evidence | None


class Logged(NamedTuple):
    """Some of a bot's standard error."""

    bot: str
    data: bytes


class TimeUse(NamedTuple):
    """The time that a bot's processes used, known once they have ended."""

    bot: str
    turns: int
    clock: float  # seconds on the game clock
    cpu: float  # seconds, with start-up, child processes and work outside its turn


class Benched(NamedTuple):
    """A bot that plays no more in this run."""

    bot: str
    cause: str


Event = FinishedGame | Logged | TimeUse | Benched
