"""Playing and storing the games that are missing, and benching the bots that keep failing."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing

from grabuge_arena.events import Benched, Event, FinishedGame, Logged, TimeUse
from grabuge_arena.schedule import LEGS, MAX_JOB_DEALS, Match, missing_jobs
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.queries import Store
from grabuge_arena.workers.interface import WorkerConfig, Workers

FORFEITS_TO_BENCH = 20
_COMMIT_SECONDS = 0.05  # Games that end faster than this share a transaction.


class Runner:
    """Plays the first `deals` deals of some fixtures, as far as they aren't stored."""

    def __init__(
        self,
        store: Store,
        folder: ResultsFolder,
        config: WorkerConfig,
        fixtures: Sequence[Match],
        deals: int,
        tell: Callable[[str], None],
    ) -> None:
        counts = store.counts(deals)
        missing = {f.key: len(LEGS) * deals - counts.get(f.key, 0) for f in fixtures}
        self.total = len(LEGS) * deals * len(fixtures)
        self.missing = sum(missing.values())
        self.benched: dict[str, str] = {}  # with the cause
        self._store, self._folder, self._config = store, folder, config
        self._fixtures = [fixture for fixture in fixtures if missing[fixture.key]]
        self._deals, self._tell = deals, tell
        self._out = {name for f in self._fixtures for name in f.bots} - set(config.bots)
        self._streaks: Counter[str] = Counter()
        self._unstored: list[FinishedGame] = []

    def play(self, workers: Workers, enough: Callable[[list[FinishedGame]], bool]) -> None:
        """Play until none is missing, or until `enough`, told of each stored batch, is true."""

        def job_size() -> int:
            # Short jobs near the end keep every worker busy to the last.
            share = (self.missing - len(self._unstored)) // len(LEGS) // (4 * workers.size())
            return max(1, min(MAX_JOB_DEALS, share))

        jobs = missing_jobs(self._fixtures, self._deals, self._store.slots, job_size, self._out)
        committed = 0.0
        try:
            with closing(workers.play(self._config, jobs, self.missing)) as batches:
                for events in batches:
                    self._take(events, workers)
                    if time.monotonic() - committed >= _COMMIT_SECONDS:
                        committed = time.monotonic()
                        if enough(self._commit()):
                            break
        finally:
            self._take(workers.stop(), workers)
            last = self._commit()
        enough(last)

    def _take(self, events: list[Event], workers: Workers) -> None:
        for event in events:
            if isinstance(event, FinishedGame):
                # A game that outran the news of a benching stays unplayed, like the bot's others.
                if self._out.isdisjoint(event.summary.seats):
                    self._unstored.append(event)
                    self._count_forfeit(event, workers)
            elif isinstance(event, Logged):
                self._folder.append_log(*event)
            elif isinstance(event, TimeUse):
                self._store.add_time_use(event)
            else:
                self._bench(event, workers)

    def _commit(self) -> list[FinishedGame]:
        games = self._store.add(self._unstored) if self._unstored else []
        self._unstored = []
        self.missing -= len(games)
        return games

    def _count_forfeit(self, game: FinishedGame, workers: Workers) -> None:
        seats, offender = game.summary.seats, game.summary.offender
        culprit = None if offender is None else seats[offender]
        if self._streaks:
            for name in seats:
                if name != culprit:
                    del self._streaks[name]
        if culprit is not None:
            self._streaks[culprit] += 1
            if self._streaks[culprit] >= FORFEITS_TO_BENCH:
                cause = f"it forfeited {FORFEITS_TO_BENCH} games in a row. The last: {game.cause}"
                self._bench(Benched(culprit, cause), workers)

    def _bench(self, event: Benched, workers: Workers) -> None:
        if event.bot not in self._out:
            self._out.add(event.bot)
            self.benched[event.bot] = event.cause
            workers.drop(event.bot)
            self._tell(f'Bot "{event.bot}" is benched for this run: {event.cause}')
