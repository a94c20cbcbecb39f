"""A game's replies, in order."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple


class Reply(NamedTuple):
    """One request and what came of it."""

    turn: int
    seat: int
    time: int  # the milliseconds that `go` showed
    moves: tuple[str, ...]  # those that were made: maybe none, in a request that ended in a fault
    info: tuple[str, ...] = ()
    say: str | None = None


# Replies in a row, in one turn and with one time. It has the fields of a Reply, but for `moves` a
# list with each reply's moves as text. Its `info` and `say` belong to the first.
Run = tuple[int, int, int, list[str], tuple[str, ...], str | None]


class Replies:
    """Kept in runs, so that a quick bot's move costs the referee one item in a list."""

    __slots__ = ("runs",)

    def __init__(self, replies: Iterable[Reply] = ()) -> None:
        self.runs: list[Run] = [
            (turn, seat, time, [" ".join(moves)], info, say)
            for turn, seat, time, moves, info, say in replies
        ]

    def last(self) -> Reply:
        """The latest reply."""
        *_, reply = _replies_in(self.runs[-1])
        return reply

    def __iter__(self) -> Iterator[Reply]:
        return chain.from_iterable(map(_replies_in, self.runs))

    def __len__(self) -> int:
        return sum([len(answers) for _, _, _, answers, _, _ in self.runs])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Replies) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"Replies({list(self)})"


def _replies_in(run: Run) -> Iterator[Reply]:
    turn, seat, time, answers, info, say = run
    for answer in answers:
        yield Reply(turn, seat, time, tuple(answer.split()), info, say)
        info, say = (), None
