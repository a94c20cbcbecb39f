"""The arena: it locks a results folder, gets the bots ready, gives out jobs and stores games."""

import logging
import os
import weakref
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import ExitStack
from typing import Self

from grabuge_arena import progress
from grabuge_arena.benching import Benching
from grabuge_arena.config.league import League, check_names
from grabuge_arena.config.overrides import override_league
from grabuge_arena.events import Event, FinishedGame, Logged, Misconduct, StartFailed, TimeUse
from grabuge_arena.lineup import assign_versions, league_sandbox, prepare_league
from grabuge_arena.pairing.interface import Pairing, Progress
from grabuge_arena.pairing.round_robin import RoundRobin
from grabuge_arena.plan import continued_settings, plan_run
from grabuge_arena.referee.summary import Summary
from grabuge_arena.result_queue import QueuedResult, ResultQueue
from grabuge_arena.schedule import Job
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.queries import read_store, write_store
from grabuge_arena.workers.choose import open_workers
from grabuge_arena.workers.interface import WorkerConfig
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)


class Arena:
    """Plays the games that a league is missing. Use it in a `with` block, and iterate `play()`.

    Entering the block locks the results folder, and builds and tries the bots. The keywords are
    the flags of `grabuge-arena run`, and one that is left out keeps the league's setting.
    """

    total: int  # the games of the whole league
    missing: int  # those of them that aren't stored yet
    skipped: dict[str, str]  # the broken bots under `broken: skip`, with the cause

    def __init__(
        self,
        league: League,
        *,
        concurrency: int | None = None,
        out: str | os.PathLike[str] | None = None,
        scheduler: str | None = None,
        insecure: bool = False,
        affinity: bool = False,
        sandbox: bool = False,
        fresh: bool = False,
        replace: str | Iterable[str] = (),
        _pairing: Pairing | None = None,
    ) -> None:
        if not isinstance(league, League):
            raise GrabugeError("an Arena takes a League: make one with League.load or from_dict")
        self._league = override_league(
            league, concurrency=concurrency, affinity=affinity, sandbox=sandbox
        )
        self._pairing = _pairing or RoundRobin(league)
        self._folder = ResultsFolder.of(league, out)
        self._scheduler, self._insecure, self._fresh = scheduler, insecure, fresh
        self._replace = [replace] if isinstance(replace, str) else list(replace)
        check_names(self._replace, [bot.name for bot in league.bots], "replace", league.label)
        self._warned: set[tuple[str, str]] = set()  # each bot and kind of misconduct
        self._resources: ExitStack | None = None
        self._playing: weakref.ref[Generator[Summary, None, None]] | None = None

    def __enter__(self) -> Self:
        """Whatever can refuse the run does so before anything is set aside."""
        league, folder = self._league, self._folder
        with ExitStack() as stack:
            self._workers = stack.enter_context(
                open_workers(league, folder.private(league), self._scheduler, self._insecure)
            )
            stack.enter_context(folder.locked())
            log.debug(f"Locked {folder.path}")
            with read_store(None if self._fresh else folder.database) as earlier:
                settings = continued_settings(league, self._pairing, earlier, folder.path)
            sandbox = league_sandbox(league, folder)
            prepared = prepare_league(league, folder, sandbox)
            if self._fresh and (old := folder.set_aside()):
                log.info(f"The earlier results are set aside in {old}")
            self._store = store = stack.enter_context(write_store(folder.database))
            bots = assign_versions(store.bots(), prepared, self._replace)
            numbers = {name: bot.version for name, bot in bots.items()}
            plan = plan_run(league, self._pairing, settings, store, numbers, list(prepared.ready))
            store.check_games(plan.matches)
            store.enter(settings, bots, [match.sides for match in plan.matches])
            self._resources = stack.pop_all()
        ready = {bot.name: bot for bot in league.bots if bot.name in prepared.ready}
        self._config = WorkerConfig(league.settings, ready, prepared.ready, sandbox)
        self._matches, self._benching = plan.matches, Benching(plan.matches, ready)
        self.total, self.missing = plan.games, plan.games - plan.stored
        self.skipped = prepared.broken
        self._fresh, self._replace = False, []  # They are done, should it be entered again.
        log.debug(f"{len(plan.matches):,} matches, {self.total:,} games, {plan.stored:,} stored")
        return self

    def __exit__(self, *_: object) -> None:
        resources, self._resources = self._resources, None
        with resources or ExitStack():
            self._stop_playing()

    @property
    def benched(self) -> dict[str, str]:
        """The bots that play no more in this run, with the cause."""
        return self._benching.benched

    @property
    def suspended(self) -> list[str]:
        """The matches that get no more games in this run, as `a + b v c + d`."""
        return self._benching.suspended

    def play(self) -> Iterator[Summary]:
        """Play the missing games, and give each once it is stored, in schedule order.

        Leaving the loop stops the games under way, and loses none that has finished.
        """
        if self._resources is None:
            raise GrabugeError("an Arena plays only inside its `with` block")
        self._stop_playing()
        games = self._play()
        self._playing = weakref.ref(games)  # Not ours to keep alive: a `break` must end it at once.
        return games

    def _stop_playing(self) -> None:
        if self._playing and (games := self._playing()):
            games.close()

    def _play(self) -> Generator[Summary, None, None]:
        pairing, workers = self._pairing, self._workers
        jobs = pairing.jobs(self._matches, self._benching.closed)
        self._queue, self._kept = ResultQueue(), list[QueuedResult]()
        self._unsubmitted = missing_at_start = self.missing
        timer = progress.ProgressTimer()
        workers.start(self._config)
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
                if level := timer.due():
                    rate = (missing_at_start - self.missing) / max(timer.seconds, 1e-3)
                    done = Progress(self.total - self.missing, self.total, rate)
                    progress.log.log(level, pairing.describe(done), extra={"progress": done})
        finally:
            self._save(workers.stop())

    def _submit(self, job: Job) -> None:
        """Queue a job's games, and give the workers those that aren't stored."""
        stored = self._store.results_of(job)
        for game_id, _ in job.games:
            self._queue.append(game_id, stored.get(game_id))
        if (rest := job.without(stored)).games:
            self._unsubmitted -= len(rest.games)
            self._workers.submit(rest, later=self._unsubmitted)

    def _save(self, events: list[Event]) -> None:
        """Store what the workers have sent. Games don't wait for their turn: a kill loses none."""
        finished = [event for event in events if isinstance(event, FinishedGame)]
        if games := [game for game in finished if self._queue.fill(game.id, game.summary)]:
            self._store.add(games)
            self.missing -= len(games)
        for event in events:
            if isinstance(event, Logged):
                self._folder.append_log(event.bot, event.data)
            elif isinstance(event, TimeUse):
                self._store.add_time_use(event)
            elif isinstance(event, StartFailed):
                self._kept += self._cancel(self._benching.bench(event.bot, event.cause))
            elif isinstance(event, Misconduct) and (event.bot, event.kind) not in self._warned:
                self._warned.add((event.bot, event.kind))
                log.warning(f'bot "{event.bot}" {event.text}')

    def _review(self) -> Iterator[Summary]:
        """Show the results whose turn has come to the pairing and the benching. Gives new ones."""
        while result := self._queue.pop():
            self._pairing.see(result.id, result.game)
            if self._pairing.finished:
                self._withdraw(self._queue.remove())
            if result.new:
                log.debug("Stored %s", result.game)
                self._count_forfeit(result)
                yield result.game
        while self._kept:
            yield self._kept.pop(0).game

    def _count_forfeit(self, result: QueuedResult) -> None:
        if result.game.offender is None:
            self._benching.see_clean(result.id.match, result.game)
            return
        cause, _ = self._store.forfeit(result.id)
        if closed := self._benching.see_forfeit(result.id.match, result.game, cause):
            self._withdraw(self._cancel(closed))

    def _cancel(self, matches: Collection[str]) -> list[QueuedResult]:
        """Play no more of these matches. Gives their games that finished ahead of their turn."""
        self._workers.cancel(matches)
        return self._queue.remove(matches)

    def _withdraw(self, early: list[QueuedResult]) -> None:
        """Take back games that lie past a decision, so that concurrency changes no result."""
        self._store.withdraw([result.id for result in early])
        self.missing += len(early)
