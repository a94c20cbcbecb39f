"""A record's requests and replies as rows, for analysis and training."""

from typing import TYPE_CHECKING, NamedTuple

from grabuge_protocol.game.state import Game
from grabuge_protocol.wire.messages import game_over_for
from grabuge_protocol.wire.request import RequestWriter

if TYPE_CHECKING:
    from grabuge_protocol.record.model import Record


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


def list_decisions(record: "Record") -> list[Decision]:
    """Play the record again, and read each request off the wire."""
    game = Game(record.rules, record.seed)
    request = RequestWriter(game, record.clock.inc).request
    names = [seat.name for seat in record.seats]
    even, odd = record.result.magazines
    endings = [
        (game_over_for(record.result, team).result, margin)
        for team, margin in enumerate((odd - even, even - odd))
    ]
    decisions, made = [], 0
    for _, seat, time, moves, info, say in record.replies:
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
            )
        )
        if say is not None:
            game.say()
        for move in moves:
            game.apply(move)
        made += len(moves)
    return decisions
