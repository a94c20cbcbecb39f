"""Each bot's games in a league, reviewed and added up."""

from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from grabuge_arena.analysis.parallel import map_with_progress
from grabuge_arena.analysis.rates import Rate, RateSums
from grabuge_arena.analysis.review import COUNTS, KINDS, Moment, Review, review_game
from grabuge_arena.events import TimeUse
from grabuge_arena.referee.summary import Summary
from grabuge_arena.results.results import Results
from grabuge_arena.workers.cores import usable_cores
from grabuge_protocol.record.metrics import Metrics, add_metrics, game_metrics
from grabuge_protocol.record.reader import read_stored_record

# Each rate's count, and the count that it is divided by.
MEANS = {"magazine_cards": "turns", "new_hands": "turns", "cards_kept": "turns"}
SHARES = {"routes_missed": "routes", "wins_missed": "winning_routes", "routes_left": "turns"}

_GAMES_A_PROCESS = 1000  # Starting a process takes about as long as reviewing this many.


@dataclass(frozen=True)
class BotAnalysis:
    """How one bot plays. It holds nothing that another bot's seats knew."""

    name: str
    counts: dict[str, int]  # by the names in COUNTS
    rates: dict[str, Rate]  # by the names in MEANS and SHARES
    clock: float | None  # seconds a turn, over all its games
    cpu: float | None
    moments: list[Moment]  # the gravest kind first, and each kind in the order of play
    metrics: Metrics  # what it reported with `info metric`

    def to_dict(self) -> dict[str, Any]:
        """Its entry in the `bots` of `analyse --json`."""
        return {
            "name": self.name,
            **self.counts,
            "rates": {name: rate._asdict() for name, rate in self.rates.items()},
            "clock_per_turn": self.clock,
            "cpu_per_turn": self.cpu,
            "metrics": {name: self.metrics[name].to_dict() for name in sorted(self.metrics)},
        }


class _Task(NamedTuple):
    """One game to review."""

    game: Summary
    text: bytes
    bots: list[str]


def analyse(
    results: Results,
    bot: str | None = None,
    *,
    games: int | None = None,
    moments: int | None = None,
) -> dict[str, BotAnalysis]:
    """Analyse one bot, or all, by name. A bot's analysis is the same either way.

    It takes each bot's first `games` games and keeps its first `moments` moments of each kind, or
    all of them. With many games it starts processes, which import the program's main module.
    """
    names = results.names if bot is None else [bot]
    total = sum(map(bool, map(_chooser(names, games), results.iter_games(bot))))
    choose = _chooser(names, games)
    tasks = (_Task(game, text, choose(game)) for game, text in results.iter_record_texts(bot))
    tallies = {name: BotTally(moments) for name in names}
    processes = min(usable_cores(), total // _GAMES_A_PROCESS)
    wanted = islice((task for task in tasks if task.bots), total)
    reviews = map_with_progress(_review, wanted, total, processes, "Analysed {} games")
    with closing(reviews):
        for deal, review, metrics in reviews:
            for name, counts in review.counts.items():
                tallies[name].add(deal, counts)
                add_metrics(tallies[name].metrics, metrics.get(name, {}))
            for moment in review.moments:
                tallies[moment.bot].keep(moment)
    times = results.time_use()
    return {name: tally.finish(name, times.get(name)) for name, tally in tallies.items()}


def _chooser(names: list[str], games: int | None) -> Callable[[Summary], list[str]]:
    """A function that is given each game in turn, and says which bots it counts for."""
    taken = dict.fromkeys(names, 0)

    def choose(game: Summary) -> list[str]:
        bots = [name for name in set(game.seats) if name in taken and taken[name] != games]
        for name in bots:
            taken[name] += 1
        return bots

    return choose


def _review(task: _Task) -> tuple[str, Review, dict[str, Metrics]]:
    """A game's deal, its review, and each bot's metrics."""
    game, record = task.game, read_stored_record(task.text, f"game {task.game.id}")
    return game.deal, review_game(record, task.bots), game_metrics(record.replies, game.seats)


class BotTally:
    """One bot's games so far. The two games of a deal come one after the other."""

    def __init__(self, most_moments: int | None) -> None:
        self.metrics: Metrics = {}
        self._most_moments = most_moments
        self._moments: dict[str, list[Moment]] = {kind: [] for kind in KINDS}
        self._sums = {name: RateSums(is_share=name in SHARES) for name in MEANS | SHARES}
        self._counts: Counter[str] = Counter()
        self._deal = ""
        self._in_deal: Counter[str] = Counter()

    def add(self, deal: str, counts: Counter[str]) -> None:
        """Count a game of this deal."""
        if deal != self._deal:
            self._close_deal()
            self._deal = deal
        self._in_deal += counts

    def keep(self, moment: Moment) -> None:
        """Keep a moment, unless there are enough of its kind."""
        if len(kept := self._moments[moment.kind]) != self._most_moments:
            kept.append(moment)

    def finish(self, name: str, time: TimeUse | None) -> BotAnalysis:
        """The totals and their rates."""
        self._close_deal()
        return BotAnalysis(
            name,
            {count: self._counts[count] for count in COUNTS},
            {count: sums.rate() for count, sums in self._sums.items()},
            time.clock / time.turns if time and time.turns else None,
            time.cpu / time.turns if time and time.turns else None,
            [moment for kept in self._moments.values() for moment in kept],
            self.metrics,
        )

    def _close_deal(self) -> None:
        for count, chances in (MEANS | SHARES).items():
            self._sums[count].add(self._in_deal[count], self._in_deal[chances])
        self._counts += self._in_deal
        self._in_deal.clear()
