"""A game in one line: the object that `export` and `game --json` print."""

from typing import NamedTuple

from grabuge_protocol.record.model import Record


class Summary(NamedTuple):
    """The fields are the JSON keys, so none may be renamed or dropped."""

    id: str
    deal: str
    seats: tuple[str, ...]
    winner: int | None
    reason: str
    offender: int | None
    magazines: tuple[int, int]
    turns: int
    requests: int


def summarise(record: Record) -> Summary:
    """The summary of a game."""
    names = tuple(seat.name for seat in record.seats)
    return Summary(record.id, record.deal, names, *record.result, len(record.replies))
