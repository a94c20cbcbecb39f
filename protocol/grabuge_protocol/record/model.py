"""One finished game as data: enough to give back every line that a seat was sent."""

from collections.abc import Mapping
from typing import NamedTuple

from grabuge_protocol.game.rules import Rules
from grabuge_protocol.game.state import Game, Result
from grabuge_protocol.record.metrics import read_metrics
from grabuge_protocol.wire.clock import Clock, TurnTime
from grabuge_protocol.wire.messages import game_over_for
from grabuge_protocol.wire.replies import Replies
from grabuge_protocol.wire.request import RequestWriter


class Seat(NamedTuple):
    """Who sat in a seat, and what it was told before the game."""

    name: str
    seed: int
    options: tuple[tuple[str, str], ...] = ()


class Decision(NamedTuple):
    """One request. The fields are public, so none may be renamed or dropped."""

    game: str  # its id
    move: int  # how many moves had been made before it
    seat: int
    bot: str
    position: str  # the `position` line, as the seat was sent it
    legal: list[str]
    reply: list[str]  # the moves that were made: none, if the seat forfeited without one
    info: list[str]
    time: int  # the milliseconds that `go` showed on the seat's clock
    result: str  # of the game, for that seat: "win", "loss" or "draw"
    margin: int  # at the end, the cards in the opponents' magazine less those in its own
    spent: int | None  # the milliseconds that the reply took, where the record shows them
    metrics: dict[str, float]  # those of its `info metric` lines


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
        return _decisions(self)


def _decisions(record: Record) -> list[Decision]:
    """Play the record again, and read each request off the wire."""
    game = Game(record.rules, record.seed)
    request = RequestWriter(game, record.clocks).request
    names = [seat.name for seat in record.seats]
    even, odd = record.result.magazines
    endings = [
        (game_over_for(record.result, team).result, margin)
        for team, margin in enumerate((odd - even, even - odd))
    ]
    decisions, made = [], 0
    for reply, spent in zip(record.replies, _spent(record), strict=True):
        _, seat, time, moves, info, say = reply
        position, legal = request(time).decode().split("\n")[-4:-2]  # "go" follows them.
        decisions.append(
            Decision(
                record.id,
                made,
                seat,
                names[seat],
                position,
                legal.removeprefix("legal ").split(" "),
                list(moves),
                list(info),
                time,
                *endings[seat % 2],
                spent,
                read_metrics(info) if info else {},
            )
        )
        if say is not None:
            game.say()
        for move in moves:
            game.apply(move)
        made += len(moves)
    return decisions


def _spent(record: Record) -> list[int | None]:
    """For each request, what its clock showed less what was left after it.

    It is None where either is unknown: a clock shows 0 for any time below that, and only the seat's
    next request tells what a running clock had left.
    """
    found: list[int | None] = []
    following: dict[int, tuple[int, int]] = {}  # by seat: the turn and the time of its next request
    for turn, seat, time, *_ in reversed(list(record.replies)):
        clock, (next_turn, next_time) = record.clocks[seat], following.get(seat, (0, 0))
        if next_turn == turn:
            left = next_time or None
        elif isinstance(clock, TurnTime):
            left = clock.turntime - record.spent[turn] if turn in record.spent else None
        else:
            left = next_time - clock.inc if next_time else None
        found.append(max(time - left, 0) if time and left is not None else None)
        following[seat] = turn, time
    return found[::-1]
