"""One finished game as data: enough to give back every line that a seat was sent."""

from typing import NamedTuple

from grabuge_protocol.game.rules import Rules
from grabuge_protocol.game.state import Result
from grabuge_protocol.wire.clock import TimeControl


class Seat(NamedTuple):
    """Who sat in a seat, and what it was told before the game."""

    name: str
    seed: int
    options: tuple[tuple[str, str], ...] = ()


class Reply(NamedTuple):
    """One request and what came of it."""

    turn: int
    seat: int
    time: int  # the milliseconds that `go` showed
    moves: tuple[str, ...]  # those that were made: maybe none, in a request that ended in a fault
    info: tuple[str, ...] = ()
    say: str | None = None


class Record(NamedTuple):
    """A game."""

    id: str
    deal: str  # shared by the two games of one deal
    rules: Rules
    clock: TimeControl
    seed: int  # decides every card
    seats: tuple[Seat, ...]
    replies: tuple[Reply, ...]
    result: Result
    cause: str = ""  # what the offender did, if there is one
