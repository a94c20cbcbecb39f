"""Does `run --top 4` find the best four in a third of a round robin's games? See statistics.md.

    python -m benchmarks.final [leagues | twins] [--leagues N]

The real mode and the real fit, with made-up games in the place of the workers. All is seeded.
It exits with status 1 if a rate is worse than the docs promise.
"""

import argparse
import math
import sys
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grabuge_arena import League
from grabuge_arena.config.spec import Sides
from grabuge_arena.modes.final import Final
from grabuge_arena.ratings.fit import Fit
from grabuge_arena.ratings.skill import BETA, MU
from grabuge_arena.ratings.tally import Tally
from grabuge_arena.referee.summary import Summary
from grabuge_arena.run.mode import PlayedDeal, PlayedGame
from grabuge_arena.schedule import LEGS, BotVersion, Match, make_matches

BOTS, TOP, GAMES = 30, 4, 5220
TWINS = 200  # finals between two equal bots
SHARED = 0.25  # the share of a game's luck that comes with the deal

Deals = Counter[tuple[Sides, int]]  # by match, and by the games that its first side won


class Schedule:
    """A league with `partners: same` at four seats, whose matches every simulation shares."""

    def __init__(self, bots: int) -> None:
        self.names = [f"bot{bot:02}" for bot in range(bots)]
        entries = [{"name": name, "builtin": "book"} for name in self.names]
        self.league = League.from_dict({"partners": "same", "bots": entries})
        self.match_of = cache(self._match)
        chosen = Final(self.league, 1).choose({name: {} for name in self.names}, ())
        self.matches = list(map(self.match_of, chosen))

    def _match(self, sides: Sides) -> Match:
        return make_matches(1, {}, [sides], {name: BotVersion(name, 1) for name in self.names})[0]


class Judged(NamedTuple):
    """One league's standings against the truth."""

    games: int
    right_four: bool
    right_order: bool
    covered: float  # the share of the bots whose interval holds their skill
    covered_in_top: float  # and of those that it puts in the top four


class Simulation:
    """A league whose true skills have this standard deviation."""

    def __init__(self, schedule: Schedule, spread: float, seed: int) -> None:
        self._schedule, self._rng = schedule, np.random.default_rng(seed)
        drawn = self._rng.normal(0, spread, len(schedule.names))
        self._skills = dict(zip(schedule.names, (MU + drawn - drawn.mean()).tolist(), strict=True))

    def _lead(self, sides: Sides) -> float:
        return float(self._skills[sides[0][0]] - self._skills[sides[1][0]]) / (BETA * math.sqrt(2))

    def _luck(self, deals: int) -> NDArray[np.float64]:
        """The first side's in each leg. The deal's luck stays with the even seats."""
        cards = self._rng.normal(0, SHARED**0.5, (deals, 1)) * [1, -1]
        return cards + self._rng.normal(0, (1 - SHARED) ** 0.5, (deals, 2))

    def final(self, top: int, games: int = GAMES) -> tuple[Deals, bool]:
        """Its deals, and whether it was settled."""
        schedule, deals, lucks = self._schedule, Deals(), iter(self._luck(games // 2).tolist())
        mode = Final(schedule.league, top)
        mode.resume((), (), (), games, lambda _: True, schedule.match_of)
        for job in mode.jobs(schedule.matches, ()):
            assert job is not None  # Every result has come at once.
            lead, ((one, _), (other, _)) = self._lead(job.sides), job.sides
            seats = (one, other) * 2, (other, one) * 2
            for game, _ in job.games:
                if game.leg == 0:
                    legs = []
                    won = [lead + luck > 0 for luck in next(lucks)]
                    deals[job.sides, sum(won)] += 1
                winner = game.leg if won[game.leg] else 1 - game.leg
                result = Summary("", game.deal, seats[game.leg], winner, "", None, (0, 0), 0, 0)
                legs.append(PlayedGame(game, result, new=True))
                if game.leg == 1:
                    mode.see(PlayedDeal(job, legs))
        assert mode.ending is not None
        return deals, mode.ending.end == "settled"

    def round_robin(self, games: int) -> Deals:
        matches = [match.sides for match in self._schedule.matches]
        rounds = games // len(LEGS) // len(matches)
        leads = np.tile(list(map(self._lead, matches)), rounds)
        won = (leads[:, None] + self._luck(len(leads)) > 0).sum(axis=1)
        return Deals(zip(matches * rounds, won.tolist(), strict=True))

    def judge(self, deals: Deals, selected: bool) -> Judged:
        """Fit the deals as the standings do. Counting them here spares TrueSkill's pass."""
        skills, tally = self._skills, Tally(self._schedule.names, ())
        for (sides, won), count in deals.items():
            match = tally.match(sides)
            match.deals[2 * won] += count
            match.games[2] += count * won
            match.games[0] += count * (2 - won)
        found = Fit(tally, selected=selected).estimates()
        best = sorted(skills, key=lambda name: -skills[name])[:TOP]
        top = sorted(skills, key=lambda name: -found[name].skill)[:TOP]
        covered = {name: x.skill_low <= skills[name] <= x.skill_high for name, x in found.items()}
        shares = sum(covered.values()) / len(skills), sum(covered[name] for name in top) / TOP
        return Judged(deals.total() * len(LEGS), set(top) == set(best), top == best, *shares)


def leagues(count: int) -> bool:
    schedule, finals, round_robins, settled = Schedule(BOTS), [], [], []
    for seed in range(count):
        simulation = Simulation(schedule, 2, seed)
        deals, is_settled = simulation.final(TOP)
        finals.append(simulation.judge(deals, selected=True))
        round_robins.append(simulation.judge(simulation.round_robin(3 * GAMES), selected=False))
        if is_settled:
            settled.append(finals[-1].right_order)
        if len(finals) % 50 == 0:
            print(f"{len(finals):,} of {count:,} leagues", file=sys.stderr, flush=True)
    print("| schedule | mean games | right four | right order | intervals cover | top four's |")
    final, round_robin = np.mean(finals, axis=0), np.mean(round_robins, axis=0)
    for name, (size, *rates) in (("`--top 4`", final), ("round robin", round_robin)):
        print(f"| {name} | {size:,.0f} | {' | '.join(f'{rate:.1%}' for rate in rates)} |")
    print(f"Of {count:,} finals, {len(settled)} were settled, {sum(settled)} of them rightly.")
    return bool(final[1] >= round_robin[1] and 0.93 <= final[3] <= 0.97)


def twins() -> bool:
    schedule = Schedule(2)
    rate = sum(Simulation(schedule, 0, seed).final(1)[1] for seed in range(TWINS)) / TWINS
    print(f"Between two equal bots, {rate:.1%} of {TWINS:,} finals were settled.")
    return rate <= 0.05


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", nargs="?", choices=["leagues", "twins"])
    parser.add_argument("--leagues", type=int, default=1000)
    given = parser.parse_args()
    passed = [given.part == "twins" or leagues(given.leagues), given.part == "leagues" or twins()]
    sys.exit(not all(passed))
