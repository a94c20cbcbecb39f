"""A run: it locks a results folder, gets the bots ready, and plays the games of one mode."""

import logging
import os
import weakref
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack
from typing import Any, Self

from grabuge_arena.config.bot import named_bot
from grabuge_arena.config.league import MAX_DEALS, League
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.benching import Benching
from grabuge_arena.run.lineup import Following, Lineup
from grabuge_arena.run.loop import PlayLoop
from grabuge_arena.run.mode import Context, Mode
from grabuge_arena.run.plan import RunPlan, continued_settings, deals_to_redo, plan_run
from grabuge_arena.schedule import GameId
from grabuge_arena.store import Store, read_store, write_store
from grabuge_arena.store.folder import ResultsFolder
from grabuge_arena.store.renaming import rename_versions
from grabuge_arena.store.settings import StoredSettings
from grabuge_arena.workers.choose import open_workers
from grabuge_protocol import GrabugeError

log = logging.getLogger(__name__)


class Run:
    """Plays the games that a mode is missing. Use it in a `with` block, and iterate `play()`."""

    skipped: dict[str, str]  # the broken bots under `broken: skip`, with the cause

    def __init__(
        self,
        league: League,
        mode: Mode,
        *,
        out: str | os.PathLike[str] | None = None,
        scheduler: str | None = None,
        insecure: bool = False,
        fresh: bool = False,
        replace: str | Iterable[str] = (),
        redo: str | Iterable[str] = (),
    ) -> None:
        self._league, self.mode = league, mode
        self._folder = ResultsFolder.of(league, out)
        self._scheduler, self._insecure, self._fresh = scheduler, insecure, fresh
        names = [bot.name for bot in league.bots]
        typed = [replace] if isinstance(replace, str) else replace
        self._replace = [named_bot(str(name), names, "`replace=`") for name in typed]
        self._redo = [redo] if isinstance(redo, str) else list(redo)
        self.following: Following | None = None  # set before entering, by one who watches the files
        self._resources: ExitStack | None = None
        self._playing: weakref.ref[Generator[Summary, None, None]] | None = None

    def __enter__(self) -> Self:
        """Whatever can refuse the run does so before anything is set aside."""
        league, folder, mode = self._league, self._folder, self.mode
        with ExitStack() as stack:
            workers = stack.enter_context(open_workers(league, self._scheduler, self._insecure))
            stack.enter_context(folder.locked())
            log.debug(f"Locked {folder.path}")
            stack.enter_context(folder.copies.using())
            database = None if self._fresh else folder.database
            self._lineup = lineup = Lineup(league, folder, folder.copies, self.following)
            with read_store(database) as earlier:
                continued_settings(league, mode, earlier, folder.path)
                lineup.check_sandbox(earlier.catalog)
                lineup.freeze()
                lineup.note_hand_ins()
                renamed = lineup.renamed(earlier.catalog) if mode.is_league else []
            for renaming in renamed:
                rename_versions(folder, *renaming)
            with read_store(database) as earlier:
                settings = continued_settings(league, mode, earlier, folder.path)
                lineup.choose_versions(earlier.catalog, self._replace)
                lineup.prepare(earlier, self._replace)
                plan = None if lineup.refusal else self._plan(earlier, settings)
                redone = self._deals_to_redo(plan, settings, earlier) if plan else []
                has_games = earlier.games.last_record() > 0
            if plan is None:
                if has_games:
                    self._record_refusal(settings)
                hint = '\nWith "broken: skip" the others would play'
                could = mode.is_league and len(lineup.choices) >= 2
                raise GrabugeError(lineup.refusal + hint * could)
            if self._fresh and (old := folder.set_aside()):
                log.info(f"The earlier results are set aside in {old}")
            store = stack.enter_context(write_store(folder.database))
            lineup.announce()
            bots, sides = lineup.run_bots(), [match.sides for match in plan.matches]
            own = _run_settings(league, mode)
            number = store.catalog.start_run(settings, own, bots, lineup.chosen, sides)
            for deal in redone:
                store.games.redeal(*deal, "the organiser asked for it")
                log.info(f"Deal {GameId(*deal, 0).deal} is set aside, and gets new cards")
            config = lineup.worker_config()
            benching = Benching(plan.matches, config.bots)
            context = Context(store, plan.matches, lineup.versions, benching)
            self._loop = PlayLoop(number, mode, context, folder, workers, config)
            self._resources = stack.pop_all()
        self.skipped = {name: problem.cause for name, problem in lineup.broken.items()}
        self._fresh, self._replace, self._redo = False, [], []  # in case it is entered again
        log.debug(f"{len(plan.matches):,} matches, {self.total:,} games, {plan.stored:,} stored")
        return self

    def _plan(self, store: Store, settings: StoredSettings) -> RunPlan:
        lineup = self._lineup
        ready = {name: lineup.declared.get(name, {}) for name in lineup.choices}
        plan = plan_run(self.mode, settings, store, lineup.versions, ready)
        bots = {match.key: match.bots for match in plan.matches}
        for _ in store.games.of_matches(bots, store.games.last_record()):
            pass  # Damage must show before anything is written.
        return plan

    def _deals_to_redo(
        self, plan: RunPlan, settings: StoredSettings, store: Store
    ) -> list[tuple[str, int]]:
        if not (self.mode.open_ended and self._redo):
            return deals_to_redo(self._redo, plan.matches, self.mode.deals, store)
        versions = self._lineup.versions
        matches = settings.matches(store.matches(versions), versions)
        return deals_to_redo(self._redo, matches, MAX_DEALS, store)

    def _record_refusal(self, settings: StoredSettings) -> None:
        """So that the standings mark the broken bots. No version changes."""
        lineup = self._lineup
        with write_store(self._folder.database) as (catalog, _):
            last = catalog.last_run()
            league = last.league if last else _run_settings(self._league, self.mode)
            lineup.withdraw()
            catalog.start_run(settings, league, lineup.run_bots(), lineup.histories, ())

    def __exit__(self, *error: object) -> None:
        resources, self._resources = self._resources, None
        with resources or ExitStack():
            self._stop_playing()

    @property
    def total(self) -> int:
        """The games of the whole schedule: the most that it may have, if it is open-ended."""
        return self._loop.total

    @property
    def missing(self) -> int:
        """How many of them aren't stored yet."""
        return self._loop.missing

    @property
    def benched(self) -> dict[str, str]:
        """The bots that play no more in this run, with the cause."""
        return self._loop.benching.benched

    @property
    def suspended(self) -> list[str]:
        """The matches that get no more games in this run, as `a + b v c + d`."""
        return self._loop.benching.suspended

    def play(self) -> Iterator[Summary]:
        """Play the missing games, and give each once it is stored, in schedule order.

        Leaving the loop stops the games under way, and loses none that has finished.
        """
        if self._resources is None:
            raise GrabugeError("an Arena plays only inside its `with` block")
        self._stop_playing()
        if self._playing:  # It has moved on since the block was entered.
            self._loop.start()
        games = self._loop.play()
        self._playing = weakref.ref(games)  # Not ours to keep alive: a `break` must end it at once.
        return games

    def play_all(self) -> int:
        """Play the missing games, and give their number."""
        return sum(1 for _ in self.play())

    def _stop_playing(self) -> None:
        if self._playing and (games := self._playing()):
            games.close()


def _run_settings(league: League, mode: Mode) -> dict[str, Any]:
    """The settings that may differ from run to run."""
    partners = league.partners if isinstance(league.partners, str) else len(league.partners)
    return {
        "name": league.name,
        "partners": partners,  # a mode, or how many are listed
        "deals": mode.deals,
        "startup": league.settings.startup,
        "sandbox": league.sandbox,
        "anchor": league.anchor,
        "labels": league.labels,
        **mode.run_settings,
    }
