"""One game, turn by turn: what each seat did, and the moments at which it had another line."""

from collections import Counter
from collections.abc import Collection
from operator import attrgetter
from typing import NamedTuple

from grabuge_bots.core import review as core
from grabuge_bots.core.review import Line
from grabuge_protocol.record.model import Record

KINDS = core.KINDS
COUNTS = ("games", *core.COUNTS)


class Moment(NamedTuple):
    """The last request at which a seat still had a line that it then didn't play.

    The fields are the keys of `analyse --json`, so none may be renamed or dropped.
    """

    bot: str
    kind: str  # one of KINDS
    game: str
    move: int  # how many moves had been made before the request
    seat: int
    position: str
    played: Line  # from here to the end of the turn
    instead: Line
    route: Line = ()  # that a `route_left` gave the next seat, from its table piles


class Review(NamedTuple):
    """What one game shows."""

    counts: dict[str, Counter[str]]  # by bot, then by the names in COUNTS
    moments: list[Moment]  # in the order of play


def review_game(record: Record, bots: Collection[str] | None = None) -> Review:
    """Review the seats of these bots, or all. No seat's findings depend on which are chosen."""
    names = {n: x.name for n, x in enumerate(record.seats) if bots is None or x.name in bots}
    by_seat, findings = core.review(record, names)
    counts = {name: Counter(games=1) for name in names.values()}
    for seat, numbers in by_seat.items():
        counts[names[seat]].update(dict(zip(core.COUNTS, numbers, strict=True)))
    moments = [Moment(names[found[2]], found[0], record.id, *found[1:]) for found in findings]
    return Review(counts, sorted(moments, key=attrgetter("move")))
