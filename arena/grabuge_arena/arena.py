"""The arena: it locks a results folder, gets the bots ready, gives out jobs and stores games."""

import logging
import os
import weakref
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Self

from grabuge_arena import progress
from grabuge_arena.benching import Benching
from grabuge_arena.config.league import MAX_DEALS, League, check_names
from grabuge_arena.config.overrides import override_league
from grabuge_arena.config.revisions import check_out_league
from grabuge_arena.events import Event, FinishedGame, Logged, Misconduct, StartFailed, TimeUse
from grabuge_arena.final import Final
from grabuge_arena.lineup import Following, Lineup
from grabuge_arena.pairing.interface import Pairing, Progress, TrialPairing
from grabuge_arena.pairing.round_robin import RoundRobin
from grabuge_arena.plan import RunPlan, bot_versions, continued_settings, deals_to_redo, plan_run
from grabuge_arena.referee.summary import Summary
from grabuge_arena.result_queue import QueuedDeal, QueuedGame, ResultQueue
from grabuge_arena.schedule import LEGS, GameId, Job, make_matches, redealt
from grabuge_arena.store import Store, read_store, write_store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.settings import StoredSettings
from grabuge_arena.workers.choose import open_workers
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)

_ALIVE_SECONDS = 0.5  # between two notes in the store, which tell when a run was killed


class Arena:
    """Plays the games that a league is missing. Use it in a `with` block, and iterate `play()`.

    Entering the block locks the results folder, and builds and tries the bots. The keywords are
    the flags of `grabuge-arena run`, and one that is left out keeps the league's setting.
    """

    total: int  # the games of the whole league, or with `top` the most that the final may have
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
        gauntlet: str | Iterable[str] = (),
        redo: str | Iterable[str] = (),
        top: int | None = None,
        max_games: int | None = None,
        _pairing: Pairing | None = None,
        _following: Following | None = None,
    ) -> None:
        if not isinstance(league, League):
            raise GrabugeError("an Arena takes a League: make one with League.load or from_dict")
        league = league.with_gauntlet(gauntlet)
        self._requested = override_league(
            league, concurrency=concurrency, affinity=affinity, sandbox=sandbox
        )
        self.final = None if top is None and max_games is None else Final(league, top, max_games)
        self._pairing = self.final.pairing if self.final else _pairing or RoundRobin(league)
        self._trials = _pairing if isinstance(_pairing, TrialPairing) else None
        self._folder = ResultsFolder.of(league, out)
        self._scheduler, self._insecure, self._fresh = scheduler, insecure, fresh
        self._replace = [replace] if isinstance(replace, str) else list(replace)
        check_names(self._replace, [bot.name for bot in league.bots], "replace", league.label)
        self._redo = [redo] if isinstance(redo, str) else list(redo)
        self._following = _following
        self._warned: set[tuple[str, str]] = set()  # each bot and kind of misconduct
        self._resources: ExitStack | None = None
        self._playing: weakref.ref[Generator[Summary, None, None]] | None = None

    def __enter__(self) -> Self:
        """Whatever can refuse the run does so before anything is set aside."""
        self._league = league = check_out_league(self._requested)
        folder, final = self._folder, self.final
        with ExitStack() as stack:
            self._workers = stack.enter_context(
                open_workers(league, folder.private(league), self._scheduler, self._insecure)
            )
            stack.enter_context(folder.locked())
            log.debug(f"Locked {folder.path}")
            with read_store(None if self._fresh else folder.database) as earlier:
                settings = continued_settings(league, self._pairing, earlier, folder.path)
                self._lineup = lineup = Lineup(league, folder, earlier.catalog, self._following)
                lineup.prepare()
                plan = None if lineup.refusal else self._plan(earlier, settings)
                redone = self._deals_to_redo(plan, settings, earlier) if plan else {}
                has_games = earlier.games.last_record() > 0
            if plan is None:
                if has_games and self._pairing.command == "run":
                    self._record_refusal(settings)
                raise GrabugeError(lineup.refusal)
            if self._fresh and (old := folder.set_aside()):
                log.info(f"The earlier results are set aside in {old}")
            self._store = stack.enter_context(write_store(folder.database))
            lineup.announce()
            sides = [match.sides for match in plan.matches]
            self._run = self._store.catalog.start_run(
                settings,
                _run_settings(league, self._pairing) | ({"top": final.top} if final else {}),
                lineup.run_bots(),
                lineup.chosen,
                sides,
            )
            for deal in redone:
                self._store.games.redeal(*deal, "the organiser asked for it")
                log.info(f"Deal {GameId(*deal, 0).deal} is set aside, and gets new cards")
            self._config, self._versions = lineup.worker_config(), lineup.numbers
            self._matches, self._benching = plan.matches, Benching(plan.matches, self._config.bots)
            self.total = plan.games + (len(LEGS) * self._trials.trial_deals if self._trials else 0)
            self.missing = self.total - plan.stored + sum(redone.values())
            if final:
                self._resume(final)
            self._resources = stack.pop_all()
        self.skipped = {name: problem.cause for name, problem in lineup.broken.items()}
        self._fresh, self._replace, self._redo = False, [], []  # in case it is entered again
        log.debug(f"{len(plan.matches):,} matches, {self.total:,} games, {plan.stored:,} stored")
        return self

    def _plan(self, store: Store, settings: StoredSettings) -> RunPlan:
        league, pairing, lineup = self._league, self._pairing, self._lineup
        if self._trials:
            self._trials.read_options(lineup.declared)
        lineup.choose_versions(self._replace)
        plan = plan_run(league, pairing, settings, store, lineup.numbers, list(lineup.choices))
        # A league goes on with a warning. A verdict must not rest on a bot that may have changed.
        if lineup.doubts and pairing.command != "run":
            if plan.stored:
                raise GrabugeError(
                    f"the games in {self._folder.path} can't be used: {'; '.join(lineup.doubts)}."
                    " Start again with `fresh=True`. To settle it for good, list the files that"
                    ' make the bot in "watch", in its bot.yaml or a league file'
                )
            lineup.choose_versions(strict=True)
            plan = plan_run(league, pairing, settings, store, lineup.numbers, list(lineup.choices))
        bots = {match.key: match.bots for match in plan.matches}
        for _ in store.games.of_matches(bots, store.games.last_record()):
            pass  # Damage must show before anything is written.
        return plan

    def _deals_to_redo(
        self, plan: RunPlan, settings: StoredSettings, store: Store
    ) -> dict[tuple[str, int], int]:
        if not (self.final and self._redo):
            return deals_to_redo(self._redo, plan.matches, self._pairing.deals, store)
        versions = bot_versions(self._league, self._lineup.numbers)
        matches = make_matches(settings.seed, settings.play, store.matches(versions), versions)
        return deals_to_redo(self._redo, matches, MAX_DEALS, store)

    def _resume(self, final: Final) -> None:
        scheduled = len(self._matches) * self._league.deals * len(LEGS)
        versions = bot_versions(self._league, self._versions)
        final.resume(self._store, versions, scheduled, self._benching)
        self.total = max(final.limit, final.stored + len(final.pairing.redone) * len(LEGS))
        self.missing = self.total - final.stored

    def _record_refusal(self, settings: StoredSettings) -> None:
        """So that the standings mark the broken bots. No version changes."""
        lineup = self._lineup
        with write_store(self._folder.database) as (catalog, _):
            last = catalog.last_run()
            league = last.league if last else _run_settings(self._league, self._pairing)
            run = catalog.start_run(settings, league, lineup.run_bots(), lineup.histories, ())
            catalog.finish_run(run, lineup.histories)

    def __exit__(self, *error: object) -> None:
        resources, self._resources = self._resources, None
        with resources or ExitStack():
            self._stop_playing()
            try:
                self._store.catalog.finish_run(self._run, self._lineup.inspect_after_play())
            except GrabugeError:
                if not any(error):  # Otherwise the first error says more.
                    raise

    @property
    def benched(self) -> dict[str, str]:
        """The bots that play no more in this run, with the cause."""
        return self._benching.benched

    @property
    def suspended(self) -> list[str]:
        """The matches that get no more games in this run, as `a + b v c + d`."""
        return self._benching.suspended

    @property
    def settled(self) -> bool | None:
        """With `top`, once `play` has ended: whether the order of those places is settled."""
        outcome = self.final.pairing.outcome if self.final else None
        return outcome.end == "settled" if outcome else None

    def play(self) -> Iterator[Summary]:
        """Play the missing games, and give each once it is stored, in schedule order.

        Leaving the loop stops the games under way, and loses none that has finished.
        """
        if self._resources is None:
            raise GrabugeError("an Arena plays only inside its `with` block")
        self._stop_playing()
        if self.final and self._playing:  # It has moved on since the block was entered.
            self._resume(self.final)
        games = self._play()
        self._playing = weakref.ref(games)  # Not ours to keep alive: a `break` must end it at once.
        return games

    def _stop_playing(self) -> None:
        if self._playing and (games := self._playing()):
            games.close()

    def _play(self) -> Generator[Summary, None, None]:
        pairing, workers = self._pairing, self._workers
        jobs = pairing.jobs(self._matches, self._benching.closed)
        self._queue, self._kept = ResultQueue(), list[QueuedGame]()
        self._redeals = self._store.games.redeals()
        self._unsubmitted = missing_at_start = self.missing
        timer, marked_alive = progress.ProgressTimer(), 0.0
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
                if timer.seconds > marked_alive + _ALIVE_SECONDS:
                    marked_alive = timer.seconds
                    self._store.catalog.mark_alive(self._run)
                if level := timer.due():
                    rate = (missing_at_start - self.missing) / max(timer.seconds, 1e-3)
                    done = Progress(self.total - self.missing, self.total, rate)
                    progress.log.log(level, pairing.describe(done), extra={"progress": done})
            if self.final:
                self.total, self.missing = self.total - self.missing, 0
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
            self._store.games.add(games, self._run, self._versions)
            self.missing -= len(games)
        for event in events:
            if isinstance(event, Logged):
                self._folder.append_log(event.bot, event.data)
            elif isinstance(event, TimeUse):
                self._store.games.add_time_use(event)
            elif isinstance(event, StartFailed) and self._trials:
                self._queue.fail(event)
            elif isinstance(event, StartFailed):
                self._kept += self._cancel(self._benching.bench(event.bot, event.cause))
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
            self._benching.see_clean(game_id.match, game)
        elif game_id.match not in self._benching.closed:
            cause, _ = self._store.games.forfeit(game_id)
            if closed := self._benching.see_forfeit(game_id.match, game, cause):
                self._withdraw(self._cancel(closed))

    def _cancel(self, matches: Collection[str]) -> list[QueuedGame]:
        """Play no more of these matches. Gives their games that finished ahead of their turn."""
        for bot, cause in self._benching.benched.items():
            self._store.catalog.mark_benched(self._run, bot, cause)
        self._workers.cancel(matches)
        return self._queue.remove(matches)

    def _withdraw(self, early: list[QueuedGame]) -> None:
        """Take back games that lie past a decision, so that concurrency changes no result."""
        self._store.games.withdraw([game.id for game in early])
        self.missing += len(early)


def _run_settings(league: League, pairing: Pairing) -> dict[str, Any]:
    """The settings that may differ from run to run."""
    partners = league.partners if isinstance(league.partners, str) else len(league.partners)
    return {
        "name": league.name,
        "partners": partners,  # a mode, or how many are listed
        "deals": pairing.deals,
        "startup": league.settings.startup,
        "sandbox": league.sandbox,
        "anchor": league.anchor,
    }
