"""The games that no worker has: cut into batches, and taken back when they go unplayed."""

from collections import Counter, deque
from collections.abc import Iterator, Sequence

from grabuge_arena.events import Event, FinishedGame
from grabuge_arena.schedule import GameId, Job
from grabuge_protocol import GrabugeError

_MOST_LOSSES = 5  # workers that may be lost with one game


class Backlog:
    """Draws on the schedule only as far as it is asked to."""

    def __init__(self, jobs: Iterator[Job], games: int) -> None:
        self.games = games  # how many are waiting, or more once a bot has been dropped
        self._jobs = jobs
        self._first: deque[Job] = deque()  # begun or taken back, and so ahead of the schedule
        self._dropped: set[str] = set()
        self._losses: Counter[GameId] = Counter()

    def take(self, games: int) -> list[Job]:
        """A batch of up to this many games. It is empty if none is waiting."""
        batch: list[Job] = []
        while games and (job := self._first.popleft() if self._first else next(self._jobs, None)):
            if job.games and self._dropped.isdisjoint(job.sides[0] + job.sides[1]):
                batch.append(Job(job.sides, job.games[:games]))
                if rest := job.games[games:]:
                    self._first.appendleft(Job(job.sides, rest))
                games -= len(batch[-1].games)
                self.games -= len(batch[-1].games)
        return batch

    def take_back(self, batch: Sequence[Job], events: Sequence[Event] = ()) -> None:
        """Queue again those of a batch's games that aren't among the events."""
        played = {event.slot for event in events if isinstance(event, FinishedGame)}
        for sides, games in reversed(batch):
            if rest := tuple(game for game in games if game[0] not in played):
                self._first.appendleft(Job(sides, rest))
                self.games += len(rest)

    def count_loss(self, batch: Sequence[Job]) -> None:
        """Raise GrabugeError if this batch seems to be what kills its workers."""
        sides, ((slot, _), *_) = batch[0]
        self._losses[slot] += 1
        if self._losses[slot] >= _MOST_LOSSES:
            bots = ", ".join(sorted({*sides[0], *sides[1]}))
            raise GrabugeError(
                f"{_MOST_LOSSES} workers in a row were lost during a game between {bots}."
                " Are they out of memory? The stored games are whole"
            )

    def drop(self, bot: str) -> None:
        """Give out no more games in which `bot` plays."""
        self._dropped.add(bot)
