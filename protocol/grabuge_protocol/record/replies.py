"""A game's replies, in order."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple


class Reply(NamedTuple):
    """One request and what came of it."""

    turn: int
    seat: int
    time: int  # the milliseconds that `go` showed
    moves: tuple[str, ...]  # those that were made: maybe none, in a request that ended in a fault
    info: tuple[str, ...] = ()
    say: str | None = None


class Run(NamedTuple):
    """Replies in a row, in one turn and with one time. `info` and `say` belong to the first."""

    turn: int
    seat: int
    time: int
    answers: list[str]  # each reply's moves, parted by spaces
    info: tuple[str, ...] = ()
    say: str | None = None

    def reply(self, index: int) -> Reply:
        """The reply of `answers[index]`."""
        talk = () if index else (self.info, self.say)
        return Reply(self.turn, self.seat, self.time, tuple(self.answers[index].split()), *talk)


class Replies:
    """Kept in runs, so that a quick bot's move costs the referee one item in a list."""

    __slots__ = ("runs",)

    def __init__(self, replies: Iterable[Reply] = ()) -> None:
        self.runs = [
            Run(turn, seat, time, [" ".join(moves)], info, say)
            for turn, seat, time, moves, info, say in replies
        ]

    def last(self) -> Reply:
        """The latest reply."""
        run = self.runs[-1]
        return run.reply(len(run.answers) - 1)

    def __iter__(self) -> Iterator[Reply]:
        return (run.reply(index) for run in self.runs for index in range(len(run.answers)))

    def __len__(self) -> int:
        return sum([len(run.answers) for run in self.runs])

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Replies) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"Replies({list(self)})"
