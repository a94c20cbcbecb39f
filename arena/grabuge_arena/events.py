"""What workers send back to the arena. Plain data."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from grabuge_arena.referee.game import Evidence
from grabuge_arena.referee.summary import Summary
from grabuge_arena.schedule import GameId
from grabuge_protocol.record.metrics import Metrics


class FinishedGame(NamedTuple):
    """A game to store."""

    id: GameId
    summary: Summary
    record: bytes  # its text, compressed with zlib
    cause: str  # of a forfeit
    evidence: Evidence | None
    clocks: tuple[float, ...] = ()  # the seconds that each seat used
    # The CPU seconds of each seat's processes in this game. None where the system doesn't tell.
    cpus: tuple[float | None, ...] = ()
    # An opponent of the offender's whose computing out of turn may have caused this timeout.
    disturbed_by: str = ""
    metrics: Mapping[str, Metrics] = {}  # for each bot that reported any
    luck: float | None = None  # what the cards added to team 0's chance, if it was measured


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


class StartFailed(NamedTuple):
    """A bot that could not be started, or has been edited. The rest of the job is unplayed."""

    bot: str
    cause: str
    game: GameId  # the one that it was to play
    edited: bool  # whether the cause is that its files have changed


class Misconduct(NamedTuple):
    """Something that a bot did which loses no game, and which the user should hear of once."""

    bot: str
    kind: Literal["computes", "hangs", "killed"]  # out of turn, after a game, while quitting
    text: str  # what follows the bot's name in a warning


Event = FinishedGame | Logged | TimeUse | StartFailed | Misconduct
