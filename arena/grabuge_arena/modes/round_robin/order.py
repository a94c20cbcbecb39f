"""An order of matches in which, at any point, all the bots have played about equally often."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import islice

from grabuge_arena.schedule import Match

_CANDIDATES = 32  # of a bot's matches, among which its next is chosen


def balanced_order(matches: Sequence[Match]) -> Iterator[Match]:
    """Give the bot that has played least its match whose other bots have played least, and repeat.

    The order is worked out as it is asked for, so that the largest league starts at once.
    """
    bots = [[version.name for version in match.versions] for match in matches]
    numbers = {name: n for n, name in enumerate(sorted({name for each in bots for name in each}))}
    waiting: defaultdict[str, deque[int]] = defaultdict(deque)
    for index in sorted(range(len(matches)), key=lambda index: _round(bots[index], numbers)):
        for name in bots[index]:
            waiting[name].append(index)
    played = Counter[str]()
    idlest = [(0, name) for name in numbers]
    while idlest:
        count, name = heapq.heappop(idlest)
        if count != played[name] or not waiting[name]:
            continue
        loads = {i: [played[bot] for bot in bots[i]] for i in islice(waiting[name], _CANDIDATES)}
        index = min(loads, key=lambda i: (max(loads[i]), sum(loads[i])))
        for bot in bots[index]:
            waiting[bot].remove(index)
            played[bot] += 1
            heapq.heappush(idlest, (played[bot], bot))
        yield matches[index]


def _round(bots: Sequence[str], numbers: dict[str, int]) -> int:
    """A match's round in the circle method. If matches have two bots, none plays twice in one."""
    rounds = (len(numbers) - 1) | 1  # odd
    places = sorted(numbers[bot] for bot in bots)
    return (2 * places[0] if places[-1] == rounds else sum(places)) % rounds
