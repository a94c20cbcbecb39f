"""The loop that plays: it gives a mode's jobs to the workers, and stores their games."""

import logging
from collections import OrderedDict
from collections.abc import Container, Generator, Iterator, Mapping
from dataclasses import replace
from itertools import groupby

from grabuge_arena import progress
from grabuge_arena.events import (
    Event,
    FinishedGame,
    Logged,
    Misconduct,
    StartFailed,
    TimeUse,
)
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.mode import Context, Mode, PlayedDeal, PlayedGame
from grabuge_arena.schedule import LEGS, GameId, Job, redealt
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.workers.interface import WorkerConfig, Workers

log = logging.getLogger(__name__)


class ResultQueue:
    """Holds a place for each deal, and lets one out once it and all before it are complete."""

    def __init__(self) -> None:
        self._deals: OrderedDict[tuple[str, int], PlayedDeal] = OrderedDict()

    def __len__(self) -> int:
        return len(self._deals)

    def add(
        self,
        job: Job,
        stored: Mapping[GameId, tuple[Summary, float | None]],
        *,
        first: bool = False,
    ) -> None:
        """Add a job's deals, with the games that earlier runs have played."""
        for key, games in groupby(job.games, lambda game: (game[0].match, game[0].number)):
            deal = job._replace(games=tuple(games))
            found = [(x, *stored[x]) for x, _ in deal.games if x in stored]
            known = [PlayedGame(x, game, new=False, luck=luck) for x, game, luck in found]
            self._deals[key] = PlayedDeal(deal, known)
            self._deals.move_to_end(key, last=not first)

    def fill(self, game: FinishedGame) -> bool:
        """Take a new result. Returns False if it has come before, or is no longer wanted."""
        deal = self._deals.get((game.id.match, game.id.number))
        if deal is None or any(known.id == game.id for known in deal.games):
            return False
        deal.games.append(PlayedGame(game.id, game.summary, new=True, luck=game.luck))
        return True

    def fail(self, failure: StartFailed) -> None:
        """Take a failure to start in place of its deal's missing games."""
        key = failure.game.match, failure.game.number
        if (deal := self._deals.get(key)) and not deal.failure:
            self._deals[key] = deal._replace(failure=failure)

    def pop(self) -> PlayedDeal | None:
        """The first deal, with its legs in order, if both have come or it has failed."""
        deal = next(iter(self._deals.values()), None)
        if deal is None or (len(deal.games) < len(LEGS) and not deal.failure):
            return None
        self._deals.popitem(last=False)
        deal.games.sort(key=lambda known: known.id.leg)
        return deal

    def remove(self, matches: Container[str] | None = None) -> list[GameId]:
        """Remove the deals of these matches, or of all. Gives their games that this run played."""
        keys = [key for key in self._deals if matches is None or key[0] in matches]
        return [known.id for key in keys for known in self._deals.pop(key).games if known.new]


class PlayLoop:
    """Plays one run. It can be left and started again."""

    def __init__(
        self,
        number: int,
        mode: Mode,
        context: Context,
        folder: ResultsFolder,
        workers: Workers,
        config: WorkerConfig,
    ) -> None:
        """`number` is the run's in the store."""
        self._number, self._mode, self._context = number, mode, context
        self._folder, self._workers, self._config = folder, workers, config
        self._store, self.benching = context.store, context.benching
        self._versions = {name: version.number for name, version in context.versions.items()}
        self._warned: set[tuple[str, str]] = set()  # each bot and kind of misconduct
        self.start()

    def start(self) -> None:
        """Start the mode from the stored games, and count the games that it has and lacks."""
        self.total, stored = self._mode.start(self._context)
        self.missing = self.total - stored

    def play(self) -> Generator[Summary, None, None]:
        """Give each new game once it is stored, in the order in which they were given out."""
        mode, workers = self._mode, self._workers
        jobs = mode.jobs(self._context.matches, self.benching.closed)
        self._queue = ResultQueue()
        self._redeals = self._store.games.redeals()
        self._unsubmitted = missing_at_start = self.missing
        timer = progress.ProgressTimer()
        workers.start(replace(self._config, measures_luck=self._measures_luck()))
        try:
            while not mode.finished:
                wants_job = workers.needs_job()
                if wants_job and (job := next(jobs, None)):
                    self._submit(job)
                elif self._queue or not wants_job:
                    self._save(workers.receive())
                else:
                    break
                yield from self._review()
                if level := timer.due():
                    rate = (missing_at_start - self.missing) / max(timer.seconds, 1e-3)
                    done = progress.Progress(self.total - self.missing, self.total, rate)
                    progress.log.log(level, mode.describe(done))
        finally:
            self._save(workers.stop())
        if mode.open_ended:  # It is as long as it turned out to be.
            self.total, self.missing = self.total - self.missing, 0

    def _measures_luck(self) -> bool:
        """Results go on as they began, so that no test counts its deals in two ways."""
        stored = self._store.games.have_luck()
        if stored is False and self._mode.measures_luck:
            log.info(
                "The stored games were played without measuring luck, so it stays in."
                " To take it out, start again with `fresh=True`"
            )
        return self._mode.measures_luck if stored is None else stored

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
        if games := [game for game in finished if self._queue.fill(game)]:
            self._store.games.add(games, self._number, self._versions)
            self.missing -= len(games)
        for event in events:
            if isinstance(event, Logged):
                self._folder.append_log(event.bot, event.data)
            elif isinstance(event, TimeUse):
                self._store.games.add_time_use(event)
            elif isinstance(event, StartFailed):
                self._queue.fail(event)
            elif isinstance(event, Misconduct) and (event.bot, event.kind) not in self._warned:
                self._warned.add((event.bot, event.kind))
                log.warning(f'bot "{event.bot}" {event.text}')

    def _review(self) -> Iterator[Summary]:
        """Show the mode the deals whose turn has come, and give their new games."""
        while deal := self._queue.pop():
            if self._redeal_if_disturbed(deal):
                continue
            closing = {*self._mode.see(deal), *(self._bench(deal) if self._mode.benches else ())}
            if deal.failure:
                closing.add(deal.job.match)
            if closing:
                self.benching.closed |= closing
                self._workers.cancel(closing)
            if closing or self._mode.finished:
                # Take back games that lie past a decision, so that concurrency changes no result.
                early = self._queue.remove(None if self._mode.finished else closing)
                self._store.games.withdraw(early)
                self.missing += len(early)
            for game in deal.games:
                if game.new:
                    log.debug("Stored %s", game.summary)
                    yield game.summary

    def _redeal_if_disturbed(self, deal: PlayedDeal) -> bool:
        """Replace a deal in which an opponent's computing may have caused a timeout, once."""
        for game_id, game, *_ in deal.games:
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

    def _bench(self, deal: PlayedDeal) -> set[str]:
        """Count a deal's new forfeits and its failure. Gives the matches that they close."""
        benching, closing = self.benching, set[str]()
        for game in deal.games:
            if game.new and game.summary.offender is None:
                benching.see_clean(game.id.match, game.summary)
            elif game.new and game.id.match not in benching.closed:
                cause, _ = self._store.games.forfeit(game.id)
                closing |= benching.see_forfeit(game.id.match, game.summary, cause)
        if deal.failure:
            closing |= benching.bench(deal.failure.bot, deal.failure.cause)
        if closing:
            for bot, cause in benching.benched.items():
                self._store.catalog.mark_benched(self._number, bot, cause)
        return closing
