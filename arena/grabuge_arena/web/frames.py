"""A record as frames, for a viewer that knows no rules. It holds no seed and no face-down card.

A frame is a list of *places*: the fixed ones below, then each seat's hand and its four table
piles. static/table.js reads them in the same order. A move carries only the places that it changed.
Sites keep frames, so a change to their layout needs a new FORMAT in site/output.py.
"""

from functools import lru_cache
from typing import Any

from grabuge_arena.analysis.review import Review, review_game
from grabuge_arena.analysis.wording import TITLES, describe_moment
from grabuge_arena.referee.wording import describe_event, describe_result
from grabuge_protocol import Game
from grabuge_protocol.game.cards import PILES
from grabuge_protocol.record.model import Record
from grabuge_protocol.record.replay import Step, steps

CENTRE, STOCK, MAGAZINE_TOPS, MAGAZINE_SIZES, SEATS = 0, 1, 2, 4, 6
PLACES_A_SEAT = 1 + len(PILES)

_FAULTS = {
    "illegal": ", after an illegal move",
    "protocol": ", after a bad reply",
    "timeout": ", on time",
    "crash": ", after a crash",
    "talk": ", for conferring",
}


def game_frames(record: Record, review: Review | None = None) -> dict[str, Any]:
    """The deal, each request with its moves, and the moments. Move N is the Nth of `steps`."""
    game = Game(record.rules, record.seed)
    deal = frame = _places(game)
    replies: list[list[Any]] = []
    for step in steps(record):
        if step.first:
            reply = step.reply
            moves: list[list[Any]] = []
            talk = [reply.info, reply.say] if reply.info or reply.say is not None else []
            replies.append([reply.turn, reply.seat, reply.time, moves, *talk])
        before, frame = frame, _places(step.game)
        changes = [[place, now] for place, now in enumerate(frame) if now != before[place]]
        moves.append([step.move, _words(step.events), changes, *_flight(step)])
    return {
        "id": record.id,
        "seats": [seat.name for seat in record.seats],
        "dealer": game.dealer,
        "deal": deal,
        "replies": replies,
        "moments": [
            [each.move, each.seat, each.kind, TITLES[each.kind], describe_moment(each)]
            for each in (review or review_game(record)).moments
        ],
        "verdict": _verdict(record),
        "offender": record.result.offender,
        "cause": record.cause,
    }


def _places(game: Game) -> list[str | int]:
    even, odd = game.magazines
    places: list[str | int] = [game.centre, len(game.stock), even[:1], odd[:1], len(even), len(odd)]
    for hand, piles in zip(game.hands, game.tables, strict=True):
        places.append(hand)
        places += piles
    return places


def _flight(step: Step) -> tuple[str, int, int] | tuple[()]:
    """The card that moved, the place that it left and the place where it now lies."""
    move, seat = step.move, step.reply.seat
    if move in ("", "end", "decline"):
        return ()
    hand = SEATS + PLACES_A_SEAT * seat
    if move[0] == "d":
        return move[1], hand, hand + 1 + PILES.index(move[2])
    if move[0] == "p":
        return move[1], hand, MAGAZINE_TOPS + 1 - seat % 2
    card = next(event[-1] for event in step.events if event[2:].startswith(move))
    if move == "m":
        source = MAGAZINE_TOPS + seat % 2
    elif move[0] == "t":
        source = SEATS + PLACES_A_SEAT * int(move[1]) + 1 + PILES.index(move[2])
    else:
        source = hand
    return card, source, CENTRE if card in step.game.centre else STOCK


@lru_cache(maxsize=4096)
def _words(events: tuple[str, ...]) -> str:
    """What the whole table saw of a move, so that the words suit any seat's view."""
    phrases = [_phrase(event, events[0][0]) for event in events if event[2:] != "say"]
    return ", ".join(phrases) or "makes no move"


def _phrase(event: str, mover: str) -> str:
    seat, what = event.split(":")
    return ("" if seat == mover else f"seat {seat} ") + describe_event(what, mover, _rank)


def _rank(card: str) -> str:
    return "10" if card == "T" else card


def side_name(record: Record, team: int) -> str:
    """The names of a team's bots, each once."""
    return " + ".join(sorted({seat.name for seat in record.seats[team::2]}))


def _verdict(record: Record) -> str:
    result = record.result
    winners = side_name(record, result.winner or 0)
    return describe_result(result, winners, _FAULTS.get(result.reason, ""))
