"""An even choice of matches, where a mixed round robin is too long to play or even to list.

Each match is filled seat by seat: from the bots that have played least, the one that has seen least
of those who are seated.
"""

from collections.abc import Sequence
from itertools import count
from random import Random

from grabuge_arena.config.spec import Sides

_TRIES = 8  # tables that are filled for each match, of which the best is kept
_QUEUE = 16  # the idlest bots, from which a table is filled


def balanced_matches(
    bots: Sequence[str], seats: int, share: int, stored: set[Sides], gauntlet: Sequence[str]
) -> list[Sides]:
    """The matches to add, so that every bot has `share` and all are linked by their matches.

    With a `gauntlet`, only its bots need their share, and each match has one of them.
    """
    seating, matches = _Seating(bots, seats, stored), []
    played = seating.played.__getitem__
    while played(idlest := min(gauntlet or bots, key=played)) < share:
        seating.load[idlest] -= bool(gauntlet)  # It waits for other matches like any bot.
        matches.append(seating.add([idlest]))
    while len(groups := _groups(bots, seating.taken)) > 1:
        lead = [min(gauntlet, key=played)] if gauntlet else []
        apart = [group for group in groups if set(lead).isdisjoint(group)][: 2 * seats - len(lead)]
        matches.append(seating.add(lead + [min(group, key=played) for group in apart]))
    return matches


class _Seating:
    """Makes matches that are not yet taken."""

    def __init__(self, bots: Sequence[str], seats: int, stored: set[Sides]) -> None:
        self._bots, self._seats = bots, seats
        self._random = Random(0).random  # Only this method is the same in every Python.
        self.taken: set[Sides] = set()
        self.played, self.load = dict.fromkeys(bots, 0), dict.fromkeys(bots, 0)
        # How often each two bots have been partners, and how often opponents.
        self._met = [{bot: dict.fromkeys(bots, 0) for bot in bots} for _ in range(2)]
        for match in stored:
            self._count(match)
        # Newcomers wait apart. In one queue they would all be in front, and meet only each other.
        most = max(self.played.values())
        self._new = {bot: 2 * played < most for bot, played in self.played.items()}

    def _count(self, match: Sides) -> None:
        self.taken.add(match)
        for bot in {*match[0], *match[1]}:
            self.played[bot] += 1
            self.load[bot] += 1
        for side, other in match, match[::-1]:
            for seat, bot in enumerate(side):
                for partner in side[:seat] + side[seat + 1 :]:
                    self._met[0][bot][partner] += 1
                for opponent in other:
                    self._met[1][bot][opponent] += 1

    def add(self, required: list[str]) -> Sides:
        """A new match with these bots. The more tries are taken already, the freer the choice."""
        for slack in count():
            idle = sorted(self._bots, key=lambda x: self.load[x] + self._random() * (slack + 1))
            queues = [[x for x in idle if self._new[x] == new][:_QUEUE] for new in (False, True)]
            tables = sorted(self._table(required, queues, slack) for _ in range(_TRIES))
            if new := [match for _, match in tables if match not in self.taken]:
                break
        self._count(new[0])
        return new[0]

    def _below(self, limit: int) -> int:
        return int(self._random() * limit)

    def _table(self, required: list[str], queues: list[list[str]], slack: int) -> tuple[int, Sides]:
        """A match, after the number of times that its bots have met in the same way before."""
        different = 2 * self._seats
        if (bots := len(self._bots)) < different:
            different = bots - self._below(min(slack + 1, bots - 1))
        sides: tuple[list[str], list[str]] = ([], [])
        order = sorted([0, 1] * (self._seats - 1), key=lambda _: self._random())
        total = 0
        for seat, side in enumerate([0, 1, *order]):
            own, other = sides[side], sides[1 - side]
            if seat < len(required):
                candidates = [required[seat]]
            else:
                candidates = self._idlest(queues, own + other, slack) if seat < different else own
            if slack:
                candidates = [candidates[self._below(len(candidates))]]
            cost, _, bot = min((self._cost(x, own, other), self._random(), x) for x in candidates)
            total += cost
            own.append(bot)
        first, second = sorted(tuple(sorted(side)) for side in sides)
        return total, (first, second)

    def _idlest(self, queues: list[list[str]], seated: list[str], slack: int) -> list[str]:
        """The bots at the front of one queue, which is chosen by its share of all the bots."""
        free = [[bot for bot in queue if bot not in seated] for queue in queues]
        queue = free[self._new[self._bots[self._below(len(self._bots))]]] or free[0] or free[1]
        return [bot for bot in queue if self.load[bot] <= self.load[queue[0]] + slack]

    def _cost(self, bot: str, partners: list[str], opponents: list[str]) -> int:
        with_it, against_it = self._met[0][bot], self._met[1][bot]
        return sum(with_it[x] for x in partners) + sum(against_it[x] for x in opponents)


def _groups(bots: Sequence[str], matches: set[Sides]) -> list[list[str]]:
    """The bots, parted into groups that no match links, and whose ratings can't be compared."""
    group_of = {bot: [bot] for bot in bots}
    for one, other in matches:
        group = group_of[one[0]]
        for bot in one + other:
            if (joining := group_of[bot]) is not group:
                group += joining
                for member in joining:
                    group_of[member] = group
    return [sorted(group) for bot, group in group_of.items() if bot == min(group)]
