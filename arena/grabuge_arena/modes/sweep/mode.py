"""`sweep`. Each row of its grid is a bot of its own, so `analyse` and `export` know it."""

import logging
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from statistics import fmean
from typing import NamedTuple, Unpack

from grabuge_arena.config.league import League
from grabuge_arena.config.options import GivenOptions, merge_options, parse_options
from grabuge_arena.config.settings import SETTINGS, checked
from grabuge_arena.config.spec import BotSpec, Sides, with_distinct_names
from grabuge_arena.modes.experiment import (
    Setup,
    league_of,
    log_forfeits,
    open_run,
    pure_sides,
    results_path,
    spelt_values,
    texts,
    typed_values,
)
from grabuge_arena.modes.sweep.page import write_sweep_page
from grabuge_arena.modes.sweep.result import SweepResult, SweepRow
from grabuge_arena.ratings.luck import Adjuster
from grabuge_arena.ratings.sprt import elo_of_score, mean_interval
from grabuge_arena.results.results import Results
from grabuge_arena.run.mode import Mode, PlayedDeal, Ready
from grabuge_arena.store.folder import ResultsFolder
from grabuge_protocol import GrabugeError
from grabuge_protocol.record.metrics import Metrics, add_metrics
from grabuge_protocol.text import counted, quoted
from grabuge_protocol.wire.clock import Clock

log = logging.getLogger(__name__)
MOST_ROWS = 1000

Params = Mapping[str, Iterable[object]] | Iterable[str] | str | None


class Variant(NamedTuple):
    """The bot at one point of the grid."""

    bot: BotSpec
    options: dict[str, str]  # those of the grid, as typed


def variants(bot: BotSpec, param: Params, times: str | Iterable[str] | None) -> list[Variant]:
    """One for each combination. The last option changes fastest. Raises GrabugeError."""
    grid = _read_params(param)
    typed = [text for each in texts(times) for text in each.split(",")]
    clocks = [checked("times", text, SETTINGS["time"]) for text in typed]
    _check_distinct(list(map(str, clocks)), "`times=`")
    if not (grid or clocks):
        raise GrabugeError("there is nothing to sweep: give `param=` NAME=V1,V2, or `times=`")
    if (rows := math.prod(map(len, grid.values())) * max(len(clocks), 1)) > MOST_ROWS:
        raise GrabugeError(f"a sweep has at most {MOST_ROWS:,} combinations, not {rows:,}")
    return [
        _variant(bot, dict(zip(grid, values, strict=True)), clock)
        for clock in clocks or [None]
        for values in product(*grid.values())
    ]


def _variant(bot: BotSpec, options: dict[str, str], clock: Clock | None) -> Variant:
    """Its name doesn't depend on the order of the flags, since its games are found by that."""
    words = [f"{name}={options[name]}" for name in sorted(options)]
    name = f"{bot.name}[{','.join([*words, str(clock)] if clock else words)}]"
    merged = merge_options(bot.options, dict(sorted(options.items())))
    return Variant(replace(bot, name=name, options=merged, time=clock or bot.time), options)


def _read_params(param: Params) -> dict[str, list[str]]:
    if isinstance(param, Mapping):
        pairs = [(str(name), texts(values)) for name, values in param.items()]
    else:
        parts = (text.partition("=") for text in texts(param))
        pairs = [(name.strip(), listed.split(",") if listed else []) for name, _, listed in parts]
    _check_distinct([name.lower() for name, _ in pairs], "`param=`")
    grid = {}
    for name, values in pairs:
        grid[name] = [parse_options({name: value.strip()})[name] for value in values]
        if not (values and all(grid[name])):
            raise GrabugeError(f"`param=` {quoted(name)} lacks a value: write NAME=V1,V2,V3")
        _check_distinct(grid[name], f"`param=` {quoted(name)}")
    return grid


def _check_distinct(values: Sequence[str], owner: str) -> None:
    seen = set()
    for value in values:
        if value in seen:
            raise GrabugeError(f"{owner} has {quoted(value)} twice")
        seen.add(value)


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
        self._values = {
            x.name: typed_values(x.name, ready[x.name], options) for x, options in self._grid
        }
        # Two spellings, such as 5 and 05, can be one value.
        same_clock = (x.name for x, _ in self._grid if x.time == self._grid[0].bot.time)
        _check_distinct([spelt_values(self._values[x]) for x in same_clock], "`param=`")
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
            self._values[name],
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
