"""Do the stated error rates hold? Prints the figures of docs/statistics.md.

    python -m benchmarks.calibration [PART] ...

The parts are leagues, ranks, forfeits, shared, partnerships, twins and swap.
Every part is seeded. Each exits with status 1 if a rate is worse than the docs promise.
"""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations, combinations_with_replacement, pairwise
from typing import NamedTuple

import numpy as np

from grabuge_arena.ratings.fit import Fit
from grabuge_arena.ratings.posterior import of_differences
from grabuge_arena.ratings.skill import BETA, MU
from grabuge_arena.ratings.sprt import Z_95
from grabuge_arena.ratings.tally import RatedGame, Side, Tally
from grabuge_arena.results.standings import Standings, compute_standings
from grabuge_bots import Bot, Request, play_game
from grabuge_bots.builtin.simple import GreedyBot
from grabuge_protocol import Rules

LEAGUES = 1000


class Setting(NamedTuple):
    """A simulated league at four seats."""

    partners: str
    bots: int
    deals: int
    spread: float  # the standard deviation of the true skills
    shared: float = 0.25  # the share of a game's luck that comes with the deal
    matches: int | None = None  # how many to pick from the round robin
    leagues: int = LEAGUES

    def __str__(self) -> str:
        picked = f", {self.matches} matches" if self.matches else ""
        return (
            f"`{self.partners}`, {self.bots} bots{picked} | {self.deals} | {self.spread:g} | "
            f"{self.shared:.0%}"
        )


def round_robin(names: Sequence[str], partners: str) -> list[tuple[Side, Side]]:
    sides: list[Side] = [(name, name) for name in names]
    if partners == "mixed":
        sides = list((combinations if len(names) >= 4 else combinations_with_replacement)(names, 2))
    return [(one, other) for one, other in combinations(sides, 2) if set(one).isdisjoint(other)]


def seating(even: Side, odd: Side) -> tuple[str, ...]:
    return tuple(name for pair in zip(even, odd, strict=True) for name in pair)


def simulate(
    setting: Setting, effects: Mapping[Side, float]
) -> Iterator[tuple[dict[str, float], Standings]]:
    """Leagues, each with its true skills about a mean of 25, and its standings."""
    rng = np.random.default_rng(1)
    names = [f"{bot:02}" for bot in range(setting.bots)]
    everyone = round_robin(names, setting.partners)
    for _ in range(setting.leagues):
        matches = everyone
        if setting.matches:
            matches = [everyone[i] for i in rng.choice(len(everyone), setting.matches, False)]
        drawn = rng.normal(0, setting.spread, setting.bots)
        skills = dict(zip(names, (MU + drawn - drawn.mean()).tolist(), strict=True))
        strengths = [
            [(skills[side[0]] + skills[side[1]]) / 2 + effects.get(side, 0) for side in match]
            for match in matches
        ]
        leads = np.array(strengths) @ [1, -1]
        noise = BETA * np.mean([1 / len(set(a)) + 1 / len(set(b)) for a, b in matches]) ** 0.5
        # The deal's luck stays with the even seats, while the lead changes sides.
        luck = setting.shared**0.5 * rng.normal(size=(setting.deals, len(matches), 1))
        luck = luck + (1 - setting.shared) ** 0.5 * rng.normal(size=(*luck.shape[:2], 2))
        winners = (leads[:, None] * [1, -1] + noise * luck < 0).astype(int).reshape(-1, 2)
        seats = [(seating(a, b), seating(b, a)) for a, b in matches]
        outcomes = (
            RatedGame(str(deal), seats[deal % len(matches)][game], pair[game], None)
            for deal, pair in enumerate(winners.tolist())
            for game in (0, 1)
        )
        yield skills, compute_standings(names, outcomes)


def leagues() -> bool:
    heading(
        "league | deals | spread | deal's luck | intervals that cover | "
        "mean `>next` | truly stronger"
    )
    rates = []
    for setting in [
        Setting("same", 5, 50, 2),
        Setting("same", 5, 50, 8),
        Setting("same", 4, 5, 2),
        Setting("same", 4, 100, 0.5, shared=0.9),
        Setting("same", 4, 50, 2, shared=0),
        Setting("mixed", 3, 50, 2),
        Setting("mixed", 4, 50, 2),
        Setting("mixed", 4, 50, 8),
        Setting("mixed", 6, 20, 2),
        Setting("mixed", 20, 2, 2, matches=150),
    ]:
        covered, claimed, right = [], [], []
        for skills, standings in simulate(setting, {}):
            for row in standings.rows:
                assert row.skill_low is not None and row.skill_high is not None
                covered.append(row.skill_low <= skills[row.name] <= row.skill_high)
            for above, below in pairwise(standings.rows):
                if above.chance_above_next is not None:
                    claimed.append(above.chance_above_next)
                    right.append(skills[above.name] > skills[below.name])
        rates.append(np.mean(covered))
        line(setting, percent(covered), percent(claimed), percent(right))
    return all(0.93 <= rate <= 0.97 for rate in rates)


def ranks() -> bool:
    heading(
        "league | deals | spread | deal's luck | leagues | out of order by `rating` | by `skill` | "
        "by `rank` | equal scores apart | ranges that cover | ranks in a range"
    )
    passed: list[object] = []
    for setting in [
        Setting("same", 6, 2, 2),
        Setting("same", 6, 10, 2),
        Setting("mixed", 6, 2, 2),
        Setting("mixed", 6, 10, 2, leagues=500),
        Setting("same", 6, 10, 0.1),
        Setting("same", 6, 10, 8),
        Setting("mixed", 3, 10, 2),
        Setting("same", 30, 2, 2, leagues=200),
        Setting("same", 100, 1, 2, leagues=30),
        Setting("mixed", 20, 2, 2, matches=150, leagues=200),
    ]:
        upsets, apart, covered, widths = [], [], [], []
        for skills, standings in simulate(setting, {}):
            table = [
                (x.score, x.rating, x.skill, x.rank, x.rank_low, x.rank_high, skills[x.name])
                for x in standings.rows
            ]
            score, rating, skill, rank, low, high, truth = np.array(table, dtype=np.float64).T
            lower, level = score[:, None] < score, score[:, None] == score
            upsets.append([(lower & (by[:, None] > by)).any() for by in (rating, skill, -rank)])
            apart.append((level & (rank[:, None] != rank)).any())
            true_rank = 1 + (truth[:, None] < truth).sum(axis=1)
            covered += ((low <= true_rank) & (true_rank <= high)).tolist()
            widths += (high - low + 1).tolist()
        passed.append(np.mean(covered) >= 0.93)
        order = ["-"] * 4  # scores from different schedules can't be compared
        if not setting.matches:
            order = [*map(percent, zip(*upsets, strict=True)), percent(apart)]
            passed.append(np.mean(upsets, axis=0)[-1] <= 0.02 and not any(apart))
        line(setting, setting.leagues, *order, percent(covered), f"{np.mean(widths):.1f}")
    return all(passed)


def crashing_league(
    rng: np.random.Generator, matches: int, deals: int, losing: float, winning: float
) -> Fit:
    """Four pairs of twins and an offender, who forfeits these shares of its losses and wins."""
    names = [*(f"{pair}{twin}" for pair in range(4) for twin in "ab"), "offender"]
    skills = dict(zip(names, rng.normal(0, 2, 5).repeat(2).tolist(), strict=False))
    everyone, tally = round_robin(names, "mixed"), Tally(names)
    for index in rng.choice(len(everyone), matches, replace=False):
        first, second = sides = everyone[index]
        lead = (sum(map(skills.__getitem__, first)) - sum(map(skills.__getitem__, second))) / 2
        luck = rng.normal(0, 0.5, (deals, 1)) * [1, -1] + rng.normal(0, 0.75**0.5, (deals, 2))
        won = lead / BETA + luck > 0
        if "offender" in first + second:
            own = won == ("offender" in first)
            crashed = rng.random(won.shape) < np.where(own, winning, losing)
            won = np.where(crashed, "offender" in second, won)
        match = tally.match(sides)  # Counting here spares TrueSkill's pass.
        match.games = np.bincount(2 * won.ravel(), minlength=3).tolist()
        match.deals = np.bincount(2 * won.sum(axis=1), minlength=5).tolist()
    return Fit(tally)


def forfeits() -> bool:
    sizes = [(18, 50), (68, 50), (68, 200)]
    titles = (f"{matches} matches of {2 * deals} games" for matches, deals in sizes)
    heading(f"the offender crashes | {' | '.join(titles)}")
    rng, rates = np.random.default_rng(3), []
    for label, losing, winning in [
        ("never", 0, 0),
        ("in 30% of its games", 0.3, 0.3),
        ("whenever it would lose", 1, 0),
        ("in half the games that it would win", 0, 0.5),
    ]:
        cells = []
        for size in sizes:
            fits = (crashing_league(rng, *size, losing, winning) for _ in range(LEAGUES))
            gaps = np.concatenate([fit.gaps.diagonal(1)[::2] for fit in fits])  # of the twins
            cells.append((abs(gaps[~np.isnan(gaps)]) >= Z_95).tolist())
        rates += list(map(np.mean, cells))
        line(label, *map(percent, cells))
    return all(rate <= 0.07 for rate in rates)


def alike_games(
    rng: np.random.Generator,
    skills: Mapping[str, float],
    matches: Sequence[tuple[Side, Side]],
    deals: int,
    alike: float,
) -> Iterator[RatedGame]:
    """Games on shared cards. Each bot has its own fortune with the cards of each side of a deal.

    The bots whose names start with one letter have the share `alike` of that in common.
    """
    size, form = (deals, 2), {}
    families = {
        letter: rng.normal(0, alike**0.5, size) for letter in sorted({x[0] for x in skills})
    }
    for name, skill in skills.items():
        form[name] = skill / BETA + families[name[0]] + rng.normal(0, (1 - alike) ** 0.5, size)
    for index, (first, second) in enumerate(matches):
        one, other = ((form[a] + form[b]) / 2 for a, b in (first, second))
        winners = np.stack([one[:, 0] < other[:, 1], other[:, 0] < one[:, 1]], axis=1)
        seats = seating(first, second), seating(second, first)
        for deal, pair in enumerate(winners.astype(int).tolist(), 1):
            yield from (RatedGame(f"{index}-{deal}", seats[n], pair[n], None) for n in (0, 1))


def shared() -> bool:
    """Five bots that may play `alike`, and one that doesn't."""
    heading(
        "league | deals | alike | b1's interval covers | if the sharing were ignored | "
        "a1's gap to a2 covers | its width, over that if the sharing were ignored"
    )
    rng, rates = np.random.default_rng(4), []
    names = ["a1", "a2", "a3", "a4", "a5", "b1"]
    same, mixed = round_robin(names, "same"), round_robin(names, "mixed")
    gauntlet = [match for match in same if "b1" in match[1]]
    for label, matches, deals, alike in [
        ("gauntlet", gauntlet, 5, 0.95),
        ("gauntlet", gauntlet, 20, 0.95),
        ("gauntlet", gauntlet, 200, 0.95),
        ("`same`", same, 5, 0),
        ("`same`", same, 50, 0),
        ("`mixed`", mixed, 20, 0),
    ]:
        covered, gaps, widths = [], [], []
        for _ in range(LEAGUES):
            drawn = rng.normal(0, 1, len(names))
            truth = drawn - drawn.mean()
            skills = dict(zip(names, truth.tolist(), strict=True))
            games = list(alike_games(rng, skills, matches, deals, alike))
            fits = [Fit(Tally(names, games, shared=known)) for known in (True, False)]
            found = (fit.estimates()["b1"] for fit in fits)
            covered.append([x.skill_low <= MU + skills["b1"] <= x.skill_high for x in found])
            errors = [of_differences(fit.covariance)[0, 1] ** 0.5 for fit in fits]
            gaps.append(abs((fits[0].skills - truth)[:2] @ [1, -1]) < Z_95 * errors[0])
            widths.append(errors[0] / errors[1])
        rates += [np.mean(covered, axis=0)[0], np.mean(gaps)]
        cells = *map(percent, zip(*covered, strict=True)), percent(gaps), f"{np.mean(widths):.2f}"
        line(label, deals, f"{alike:.0%}", *cells)
    return all(rate >= 0.93 for rate in rates)


def partnerships() -> bool:
    heading(
        "league | deals | spread | deal's luck | true effect | intervals that cover | "
        "leagues where one stands out"
    )
    planted, rates = ("00", "01"), []
    for setting, effect in [
        (Setting("mixed", 3, 50, 2), 0),
        (Setting("mixed", 6, 20, 2), 0),
        (Setting("mixed", 5, 50, 8), 0),
        (Setting("mixed", 6, 20, 2), -2),
    ]:
        covered, found = [], []
        for _, standings in simulate(setting, {planted: effect}):
            judged = [each for each in standings.partnerships if not effect or each.bots == planted]
            covered += [each.low <= effect <= each.high for each in judged]
            found.append(any(each.stands_out for each in judged))
        rates.append(np.mean(covered))
        line(setting, effect, percent(covered), percent(found))
    return all(rate >= 0.93 for rate in rates)


class Careless(Bot):
    """`greedy`, but one time in five it discards at random."""

    def __init__(self) -> None:
        self.greedy, self.rng = GreedyBot(), np.random.default_rng(0)

    def choose(self, request: Request) -> str | Sequence[str]:
        # Not `request.rng`, which goes with the seat: twins would then play a deal alike.
        if request.legal[0].startswith("d") and self.rng.random() < 0.2:
            return request.legal[self.rng.integers(len(request.legal))]
        return self.greedy.choose(request)


def real_games(one: Bot | str, other: Bot | str, players: int, seeds: range) -> list[RatedGame]:
    rules, sides = Rules(players=players), {"one": one, "other": other}
    return [
        RatedGame(
            str(seed),
            names * (players // 2),
            play_game([sides[name] for name in names], rules, seed).winner,
            None,
        )
        for seed in seeds
        for names in (("one", "other"), ("other", "one"))
    ]


def twins() -> bool:
    heading("bot | leagues | deals | called different")
    rates = []
    settings: list[tuple[str, Bot | str, int, int]] = [
        ("`book`", "book", 100, 10),
        ("careless `greedy`", Careless(), 1000, 10),
        ("careless `greedy`", Careless(), 400, 50),
    ]
    first = 0
    for name, bot, count, deals in settings:
        starts = range(first, first + count * deals, deals)
        played = (real_games(bot, bot, 4, range(at, at + deals)) for at in starts)
        different = [not compute_standings(["one", "other"], games).unsettled for games in played]
        first = starts.stop
        # Two standard errors of this very measurement are allowed for.
        rates.append(np.mean(different) - 2 * (0.05 * 0.95 / count) ** 0.5)
        line(name, count, deals, percent(different))
    return all(rate <= 0.05 for rate in rates)


def swap_factor(games: Sequence[RatedGame]) -> float:
    """The variance of two unrelated games over that of a deal's two."""
    scores = np.array([0.5 if x.winner is None else x.seats[x.winner] == "one" for x in games])
    return float(2 * scores.var() / scores.reshape(-1, 2).sum(axis=1).var())


def swap() -> bool:
    heading("match, 2,000 deals | 2 seats | 4 seats | 8 seats")
    for name, other in ("`book`", "book"), ("careless `greedy`", Careless()):
        factors = [swap_factor(real_games("greedy", other, n, range(2000))) for n in (2, 4, 8)]
        line(f"`greedy` against {name}", *(f"{factor:.2f}" for factor in factors))
    return True


def percent(values: Sequence[float]) -> str:
    return f"{np.mean(values):.1%}"


def heading(titles: str) -> None:
    print(f"\n| {titles} |")
    line(*["---"] * len(titles.split("|")))


def line(*cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> int:
    parts: dict[str, Callable[[], bool]] = {
        part.__name__: part
        for part in (leagues, ranks, forfeits, shared, partnerships, twins, swap)
    }
    chosen = sys.argv[1:] or list(parts)
    if not set(chosen) <= set(parts):
        print(__doc__, file=sys.stderr)
        return 2
    failed = [name for name in chosen if not parts[name]()]
    if failed:
        print(f"\nOut of bounds: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
