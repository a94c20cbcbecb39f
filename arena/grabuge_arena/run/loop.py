"""The loop that plays: it gives a pairing's jobs to the workers, and stores their games."""

import logging
from collections.abc import Collection, Generator, Iterator, Mapping, Sequence
from typing import NamedTuple

from grabuge_arena import progress
from grabuge_arena.modes.interface import Pairing, Progress, TrialPairing
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.benching import Benching
from grabuge_arena.run.result_queue import QueuedDeal, QueuedGame, ResultQueue
from grabuge_arena.schedule import GameId, Job, Match, redealt
from grabuge_arena.store import Store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.workers.events import (
    Event,
    FinishedGame,
    Logged,
    Misconduct,
    StartFailed,
    TimeUse,
)
from grabuge_arena.workers.interface import WorkerConfig, Workers

log = logging.getLogger(__name__)

_ALIVE_SECONDS = 0.5  # between two notes in the store, which tell when a run was killed


class Run(NamedTuple):
    """What an arena has settled before the first game."""

    number: int  # in the store
    store: Store
    folder: ResultsFolder
    matches: Sequence[Match]
    versions: Mapping[str, int]
    config: WorkerConfig


class PlayLoop:
    """Plays one run. It can be left and started again."""

    def __init__(
        self, run: Run, pairing: Pairing, workers: Workers, total: int, missing: int
    ) -> None:
        self.total, self.missing = total, missing  # games
        self.benching = Benching(run.matches, run.config.bots)
        self._run, self._store, self._pairing, self._workers = run, run.store, pairing, workers
        self._trials = pairing if isinstance(pairing, TrialPairing) else None
        self._warned: set[tuple[str, str]] = set()  # each bot and kind of misconduct

    def play(self) -> Generator[Summary, None, None]:
        """Give each new game once it is stored, in the order in which they were given out."""
        pairing, workers = self._pairing, self._workers
        jobs = pairing.jobs(self._run.matches, self.benching.closed)
        self._queue, self._kept = ResultQueue(), list[QueuedGame]()
        self._redeals = self._store.games.redeals()
        self._unsubmitted = missing_at_start = self.missing
        timer, marked_alive = progress.ProgressTimer(), 0.0
        workers.start(self._run.config)
        try:
            while not pairing.finished:
                wants_job = workers.needs_job()
                if wants_job and (job := next(jobs, None)):
                    self._submit(job)
                elif self._queue or not wants_job:
                    self._save(workers.receive())
                else:
                    break
                yield from self._review()
                if timer.seconds > marked_alive + _ALIVE_SECONDS:
                    marked_alive = timer.seconds
                    self._store.catalog.mark_alive(self._run.number)
                if level := timer.due():
                    rate = (missing_at_start - self.missing) / max(timer.seconds, 1e-3)
                    done = Progress(self.total - self.missing, self.total, rate)
                    progress.log.log(level, pairing.describe(done), extra={"progress": done})
        finally:
            self._save(workers.stop())

    def _submit(self, job: Job, *, first: bool = False) -> None:
        """Queue a job's deals, and give the workers the games that aren't stored."""
        stored = self._store.games.of_job(job)
        self._queue.add(job, stored, first=first)
        if (rest := job.without(stored)).games:
            self._unsubmitted -= len(rest.games)
            self._workers.submit(redealt(rest, self._redeals), later=self._unsubmitted)

    def _save(self, events: list[Event]) -> None:
        """Store what the workers have sent. Games don't wait for their turn: a kill loses none."""
        finished = [event for event in events if isinstance(event, FinishedGame)]
        if games := [game for game in finished if self._queue.fill(game.id, game.summary)]:
            self._store.games.add(games, self._run.number, self._run.versions)
            self.missing -= len(games)
        for event in events:
            if isinstance(event, Logged):
                self._run.folder.append_log(event.bot, event.data)
            elif isinstance(event, TimeUse):
                self._store.games.add_time_use(event)
            elif isinstance(event, StartFailed) and self._trials:
                self._queue.fail(event)
            elif isinstance(event, StartFailed):
                self._kept += self._cancel(self.benching.bench(event.bot, event.cause))
            elif isinstance(event, Misconduct) and (event.bot, event.kind) not in self._warned:
                self._warned.add((event.bot, event.kind))
                log.warning(f'bot "{event.bot}" {event.text}')

    def _review(self) -> Iterator[Summary]:
        """Show the deals whose turn has come to the pairing and the benching. Gives new games."""
        while deal := self._queue.pop():
            if self._redeal_if_disturbed(deal):
                continue
            if self._trials:
                yield from self._review_trial(self._trials, deal)
                continue
            for game_id, game, new in deal.games:
                self._pairing.see(game_id, game)
                if new:
                    log.debug("Stored %s", game)
                    self._count_forfeit(game_id, game)
            if self._pairing.finished:
                self._withdraw(self._queue.remove())
            yield from (game for _, game, new in deal.games if new)
        while self._kept:
            yield self._kept.pop(0).game

    def _review_trial(self, pairing: TrialPairing, deal: QueuedDeal) -> list[Summary]:
        """Such a pairing decides for itself when to give up. Gives the deal's new games."""
        if deal.failure:
            pairing.see_start_failure(deal.failure)
        else:
            for game_id, game, _ in deal.games:
                pairing.see(game_id, game)
        if pairing.has_abandoned(deal.job.match):
            self._withdraw(self._cancel({deal.job.match}))
        return [game for _, game, new in deal.games if new]

    def _redeal_if_disturbed(self, deal: QueuedDeal) -> bool:
        """Replace a deal in which an opponent's computing may have caused a timeout, once."""
        for game_id, game, _ in deal.games:
            key = game_id.match, game_id.number
            if game.reason != "timeout" or self._redeals[key]:
                continue
            if culprit := self._store.games.facts(game_id).disturbed_by:
                cause = f'the computing of "{culprit}" out of turn may have caused a timeout'
                log.info(f"Deal {game.deal} is played again with new cards: {cause}")
                self._store.games.redeal(*key, cause)
                self._redeals[key] += 1
                self.missing += len(deal.games)
                self._unsubmitted += len(deal.games)
                self._submit(deal.job, first=True)
                return True
        return False

    def _count_forfeit(self, game_id: GameId, game: Summary) -> None:
        if game.offender is None:
            self.benching.see_clean(game_id.match, game)
        elif game_id.match not in self.benching.closed:
            cause, _ = self._store.games.forfeit(game_id)
            if closed := self.benching.see_forfeit(game_id.match, game, cause):
                self._withdraw(self._cancel(closed))

    def _cancel(self, matches: Collection[str]) -> list[QueuedGame]:
        """Play no more of these matches. Gives their games that finished ahead of their turn."""
        for bot, cause in self.benching.benched.items():
            self._store.catalog.mark_benched(self._run.number, bot, cause)
        self._workers.cancel(matches)
        return self._queue.remove(matches)

    def _withdraw(self, early: list[QueuedGame]) -> None:
        """Take back games that lie past a decision, so that concurrency changes no result."""
        self._store.games.withdraw([game.id for game in early])
        self.missing += len(early)
