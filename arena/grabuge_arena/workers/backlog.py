"""The games that were submitted and that no worker has."""

from collections import Counter, deque
from collections.abc import Collection, Sequence

from grabuge_arena.events import Event, FinishedGame
from grabuge_arena.schedule import GameId, Job
from grabuge_protocol import GrabugeError

MOST_LOSSES = 5  # workers that may be lost during one game, before the run ends


class Backlog:
    """Cuts jobs to the size that a worker wants, and takes back what goes unplayed."""

    def __init__(self) -> None:
        self.waiting = 0  # games
        self._later = 0  # the most games that are still to be submitted
        self._jobs: deque[Job] = deque()
        self._cancelled: set[str] = set()
        self._losses: Counter[GameId] = Counter()

    @property
    def left(self) -> int:
        """The most games that the run has still to give to a worker."""
        return self.waiting + self._later

    def add(self, job: Job, later: int) -> None:
        """Queue a job, after which at most `later` games will come."""
        self._jobs.append(job)
        self.waiting += len(job.games)
        self._later = later

    def take_job(self, games: int) -> Job:
        """Up to this many games of the first job, or all of a `whole` one. Some must be waiting."""
        job = self._jobs.popleft()
        games = len(job.games) if job.whole else games
        if rest := job.games[games:]:
            self._jobs.appendleft(job._replace(games=rest))
        self.waiting -= len(job.games) - len(rest)
        return job._replace(games=job.games[:games])

    def take_batch(self, games: int) -> list[Job]:
        """Jobs of up to this many games in all."""
        batch: list[Job] = []
        while games > 0 and self.waiting:
            batch.append(self.take_job(games))
            games -= len(batch[-1].games)
        return batch

    def take_back(self, batch: Sequence[Job], events: Sequence[Event] = ()) -> None:
        """Queue again, in front, those of a batch's games that aren't among the events."""
        played = {event.id for event in events if isinstance(event, FinishedGame)}
        for job in reversed(batch):
            rest = job.without(played)
            if rest.games and rest.match not in self._cancelled:
                self._jobs.appendleft(rest)
                self.waiting += len(rest.games)

    def count_loss(self, job: Job) -> None:
        """A worker was lost during the job's first game. Raises GrabugeError at one too many."""
        game, _ = job.games[0]
        self._losses[game] += 1
        if self._losses[game] >= MOST_LOSSES:
            bots = ", ".join(sorted(version.name for version in job.versions))
            raise GrabugeError(
                f"{MOST_LOSSES} workers in a row died during a game between {bots}. Is their"
                " machine out of memory or processes? The stored games are whole"
            )

    def cancel(self, matches: Collection[str]) -> None:
        """Give out no more games of the matches with these keys."""
        self._cancelled.update(matches)
        self._jobs = deque(job for job in self._jobs if job.match not in self._cancelled)
        self.waiting = sum(len(job.games) for job in self._jobs)
