"""The mode of `sweep`, and the function that runs it."""

import logging
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Unpack

from grabuge_arena.config.league import League
from grabuge_arena.config.options import GivenOptions
from grabuge_arena.config.settings import checked
from grabuge_arena.config.spec import Sides, with_distinct_names
from grabuge_arena.modes.experiment import (
    Setup,
    league_of,
    log_forfeits,
    open_run,
    pure_sides,
    results_path,
    texts,
    typed_values,
)
from grabuge_arena.modes.sweep.grid import Params, Variant, variants
from grabuge_arena.modes.sweep.page import write_sweep_page
from grabuge_arena.modes.sweep.result import SweepResult, SweepRow
from grabuge_arena.ratings.luck import Adjuster
from grabuge_arena.ratings.sprt import elo_of_score, mean_interval
from grabuge_arena.results.results import Results
from grabuge_arena.run.mode import Mode, PlayedDeal, Ready
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol.record.metrics import Metrics, add_metrics
from grabuge_protocol.text import counted

log = logging.getLogger(__name__)


@dataclass
class _Totals:
    """The games of one variant."""

    scores: defaultdict[int, list[float]] = field(default_factory=lambda: defaultdict(list))
    forfeits: int = 0
    cpu: float = 0.0  # seconds, in the games for which the system told it
    turns: float = 0.0  # its side's half of those games' turns
    metrics: Metrics = field(default_factory=dict)


class Sweep(Mode):
    """Each variant plays each opponent. The league's cards must be `shared`."""

    command = "sweep"
    adjusted = False  # whether luck has been taken out of any score

    def __init__(
        self, league: League, grid: Sequence[Variant], opponents: Sequence[str], deals: int
    ) -> None:
        self._league, self._grid, self._opponents, self.deals = league, grid, opponents, deals
        self._totals: defaultdict[str, _Totals] = defaultdict(_Totals)
        self._adjusters: defaultdict[str, Adjuster] = defaultdict(Adjuster)  # by match

    def choose(self, ready: Ready, stored: Sequence[Sides]) -> list[Sides]:
        """The variant is always the first side, so that all of them get the same seats."""
        self._ready = ready
        names = (variant.bot.name for variant in self._grid)
        return [pure_sides(self._league, x, other) for x in names for other in self._opponents]

    def see(self, deal: PlayedDeal) -> Collection[str]:
        """Add a deal to its variant's totals."""
        if deal.failure:
            return ()
        name = deal.job.sides[0][0]
        totals = self._totals[name]
        luck = deal.luck if self.measures_luck else None
        score = self._adjusters[deal.job.match].score(deal.score, luck)
        totals.scores[deal.games[0].id.number].append(score)
        self.adjusted |= luck is not None
        for game_id, game, *_ in deal.games:
            facts, team = self.context.store.games.facts(game_id), game_id.leg
            totals.forfeits += game.offender is not None and game.offender % 2 == team
            add_metrics(totals.metrics, facts.metrics.get(name, {}))
            if cpus := [cpu for cpu in (facts.cpus or [])[team::2] if cpu is not None]:
                totals.cpu += sum(cpus)
                totals.turns += game.turns / 2
        return ()

    def rows(self) -> list[SweepRow]:
        """One for each variant, in the order of the grid."""
        return [self._row(variant) for variant in self._grid]

    def _row(self, variant: Variant) -> SweepRow:
        name, totals = variant.bot.name, self._totals[variant.bot.name]
        # The opponents meet the same cards, so a deal against all of them is one observation.
        scores = [fmean(x) for x in totals.scores.values() if len(x) == len(self._opponents)]
        interval = mean_interval(Counter(scores)) if scores else None
        elo, low, high = map(elo_of_score, interval) if interval else (None, None, None)
        return SweepRow(
            name,
            typed_values(name, self._ready[name], variant.options),
            str(self._league.settings.clock_of(variant.bot)),
            len(scores),
            interval[0] if interval else None,
            elo,
            low,
            high,
            totals.cpu / totals.turns if totals.turns else None,
            totals.metrics,
            totals.forfeits,
            self._failure(name) if len(scores) < self.deals else None,
        )

    def _failure(self, name: str) -> str:
        benched = self.context.benching.benched
        others = [f'"{x}" was benched: {benched[x]}' for x in self._opponents if x in benched]
        suspended = "a streak of forfeits ended one of its matches"
        return benched.get(name) or next(iter(others), suspended)


def sweep(
    bot: str,
    *,
    param: Params = None,
    times: str | Iterable[str] | None = None,
    deals: int = 200,
    against: str | Iterable[str] | None = None,
    option: GivenOptions = None,
    **setup: Unpack[Setup],
) -> SweepResult:
    """Play every combination of some option values and clocks. Raises GrabugeError.

    The arguments are those of `grabuge-arena sweep`.
    """
    deals = checked("deals", deals)
    league = league_of("sweep", [bot], [option], setup)
    (swept,) = league.bots
    # Read apart from the bot, so that an opponent's name doesn't depend on what is swept.
    given = league_of("sweep", texts(against), [], setup).bots or [swept]
    grid = variants(swept, param, times)
    bots = with_distinct_names([*(variant.bot for variant in grid), *given], merge=False)
    opponents = [each.name for each in bots[len(grid) :]]
    league = replace(league, bots=tuple(bots), cards="shared")
    folder = ResultsFolder(results_path("sweep", league, swept, (), setup))
    mode = Sweep(league, grid, opponents, deals)
    with open_run(league, mode, folder.path, setup) as run:
        size = (
            f"{counted(len(grid), 'combination')}: {run.missing:,} of {run.total:,} games to play"
        )
        log.info(f'Sweeping "{swept.name}", with the games in {folder.path}. {size}')
        run.play_all()
        log_forfeits(Results.open(league, out=folder.path))
        clocks = dict.fromkeys(str(league.settings.clock_of(each)) for each in given)
        result = SweepResult(
            swept.name,
            opponents,
            " and ".join(clocks),
            mode.rows(),
            mode.adjusted,
            folder.sweep_page,
        )
        write_sweep_page(result)
    log.info(f"Page: {result.page}")
    return result
