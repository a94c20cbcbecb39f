"""Playing a record back: as positions to draw, or as the lines that a seat was sent."""

from collections.abc import Iterator
from typing import NamedTuple

from grabuge_protocol.game.state import Game
from grabuge_protocol.record.model import Record
from grabuge_protocol.wire.messages import HELLO, format_opening, format_setoption
from grabuge_protocol.wire.replies import Reply
from grabuge_protocol.wire.session import Session


class Step(NamedTuple):
    """One move of a recorded game."""

    reply: Reply
    first: bool  # whether it opens its reply, so that the reply's `info` and `say` go with it
    move: str  # "" for the request in which the mover forfeited without moving
    events: tuple[str, ...]  # what the public log gained
    game: Game  # the state afterwards


def steps(record: Record) -> Iterator[Step]:
    """Each move in turn. The state before the first is `Game(record.rules, record.seed)`."""
    game = Game(record.rules, record.seed)
    for reply in record.replies:
        for step in reply_steps(game, reply):
            game = step.game
            yield step


def reply_steps(game: Game, reply: Reply) -> Iterator[Step]:
    """The moves of one reply, at least one step, starting from `game`, which is left as it is."""
    for index, move in enumerate(reply.moves or ("",)):
        game = game.copy()
        if index == 0 and reply.say is not None:
            game.say()
        if move:
            game.apply(move)
        yield Step(reply, index == 0, move, tuple(game.log), game)


def count_moves(record: Record) -> int:
    """How many `steps` there are."""
    return sum(len(reply.moves) or 1 for reply in record.replies)


def wire_lines(record: Record, seat: int, move: int | None = None) -> Iterator[bytes]:
    """All that `seat` was sent, as if this had been its process's only game.

    With `move`, only what was sent before more than that many moves had been made.
    """
    session = Session(Game(record.rules, record.seed), record.clocks)
    player, result = record.seats[seat], record.result
    for line in (HELLO, *(format_setoption(*option) for option in player.options)):
        yield f"{line}\n".encode()
    yield format_opening(session.game, seat, player.seed)
    made = 0
    for reply in record.replies:
        request = session.request(reply.time)
        if reply.seat == seat:
            yield request
        if reply.say is not None:
            session.say(reply.say)
        if reply.moves:
            session.play(reply.moves)
        made += len(reply.moves) or 1
        if move is not None and made > move:
            return
    if not session.game.result:
        session.game.forfeit(result.reason)
    fault = result.reason if result.offender == seat else None
    if fault != "crash":
        yield session.closing(seat)
    if fault in (None, "talk"):
        yield b"quit\n"
