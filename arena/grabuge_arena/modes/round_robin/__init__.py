"""`run`: a fixed number of deals in every match."""

import heapq
from collections import Counter, defaultdict, deque
from collections.abc import Container, Iterator, Sequence
from itertools import islice

from grabuge_arena.config.league import League
from grabuge_arena.config.spec import Sides
from grabuge_arena.modes.round_robin.matches import in_gauntlet, new_matches
from grabuge_arena.run.mode import Mode, Ready
from grabuge_arena.schedule import MAX_JOB_DEALS, Job, Match, in_rounds

_LEAST_JOBS = 100  # for each bot, if it has the deals: one job then upsets the balance little
_CANDIDATES = 32  # of a bot's matches, among which its next is chosen


class RoundRobin(Mode):
    """Plays the league's matches in rounds, so that a league which is stopped is still balanced."""

    command = "run"
    is_league = True

    def __init__(self, league: League) -> None:
        self.deals = league.deals
        self._league = league

    def choose(self, ready: Ready, stored: Sequence[Sides]) -> list[Sides]:
        """The stored matches, less those outside a gauntlet, and those that the league adds."""
        kept = (match for match in stored if in_gauntlet(self._league, match))
        return sorted([*kept, *new_matches(self._league, list(ready), stored)])

    def jobs(self, matches: Sequence[Match], closed: Container[str]) -> Iterator[Job | None]:
        """A few deals of each match in turn, with the matches in an order that keeps them even."""
        counts = Counter(version.name for match in matches for version in match.versions)
        size = max(1, min(counts.values(), default=0) * self.deals // _LEAST_JOBS)
        return in_rounds(balanced_order(matches), self.deals, closed, min(size, MAX_JOB_DEALS))


def balanced_order(matches: Sequence[Match]) -> Iterator[Match]:
    """The matches in an order in which, at any point, all bots have played about equally often.

    The bot that has played least gets its match whose other bots have played least, and so on.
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
