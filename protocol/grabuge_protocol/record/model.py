"""One finished game as data: enough to give back every line that a seat was sent."""

from collections.abc import Mapping
from typing import NamedTuple

from grabuge_protocol.game.rules import Rules
from grabuge_protocol.game.state import Result
from grabuge_protocol.record.decisions import Decision, list_decisions
from grabuge_protocol.record.replies import Replies
from grabuge_protocol.wire.clock import Clock


class Seat(NamedTuple):
    """Who sat in a seat, and what it was told before the game."""

    name: str
    seed: int
    options: tuple[tuple[str, str], ...] = ()


class Record(NamedTuple):
    """A game."""

    id: str
    deal: str  # shared by the two games of one deal
    rules: Rules
    clocks: tuple[Clock, ...]  # one for each seat
    seed: int  # decides every card
    seats: tuple[Seat, ...]
    replies: Replies
    result: Result
    cause: str = ""  # what the offender did, if there is one
    # The milliseconds of each turn under a fixed time, by its number: no later request shows them.
    spent: Mapping[int, int] = {}

    def decisions(self) -> list[Decision]:
        """Each request of the game, in order, with the reply that it got."""
        return list_decisions(self)
