"""Made-up results, for tests of what is computed from them."""

import random
from itertools import combinations, count

from grabuge_arena.ratings.tally import RatedGame

# The first side's result in a deal's two games: the winning team of each, with the sides swapped.
DEALS = {"WW": (0, 1), "WL": (0, 0), "LL": (1, 0), "WD": (0, None), "DD": (None, None)}

_deals = count()


def seating(even, odd):
    return tuple(name for pair in zip(even, odd, strict=True) for name in pair)


def deal(first, second, winners):
    name = str(next(_deals))
    yield RatedGame(name, seating(first, second), winners[0], None)
    yield RatedGame(name, seating(second, first), winners[1], None)


def match(first, second, **deals):
    """`match("ab", "cd", WW=3, WL=1)`: a and b win three deals against c and d, and split one."""
    results = [result for result, times in deals.items() for _ in range(times)]
    random.Random(0).shuffle(results)
    return [game for result in results for game in deal(first, second, DEALS[result])]


def same(names):
    return [((one, one), (other, other)) for one, other in combinations(names, 2)]


def mixed(names):
    sides = combinations(names, 2)
    return [(one, other) for one, other in combinations(sides, 2) if set(one).isdisjoint(other)]


def simulated(skills, matches, deals, effects=None, seed=0, luck=25 / 6):
    """Games with TrueSkill's noise for two different bots a side, a quarter of it the deal's."""
    rng = random.Random(seed)

    def strength(side):
        return sum(skills[name] for name in side) / len(side) + (effects or {}).get(side, 0)

    for _ in range(deals):
        for first, second in matches:
            lead, cards = (strength(first) - strength(second)) / luck, rng.gauss(0, 0.5)
            winners = [int(side * lead + cards + rng.gauss(0, 0.75**0.5) < 0) for side in (1, -1)]
            yield from deal(first, second, winners)
