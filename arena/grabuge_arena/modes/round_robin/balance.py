"""An even choice of matches, where a mixed round robin is too long to play or even to list.

Bots are numbers here. Matches are first filled with those who have played least; then bots
exchange places, which keeps each one's count, wherever that evens out who meets whom.
"""

from bisect import insort
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, count, product
from random import Random

NumberedSides = tuple[tuple[int, ...], tuple[int, ...]]  # two sorted sides, in order

# Counts, and never a time limit: the choice must be the same on every machine.
_EXCHANGES_PER_SEAT = 40
_MOST_EXCHANGES = 100_000


def balanced_matches(
    bots: int, seats: int, share: int, stored: set[NumberedSides], gauntlet: set[int]
) -> list[NumberedSides]:
    """The matches to add, so that every bot has `share` and all are linked by their matches.

    With a `gauntlet`, only its bots need their share, and each match has one of them.
    """
    chance = Random(0)  # Only `random()` is used: its sequence is the same in every Python.
    seating = _Seating(bots, seats, stored, chance)
    matches = []
    while seating.played[idlest := seating.idlest(gauntlet)] < share:
        if gauntlet:
            seating.led[idlest] += 1
        matches.append(seating.add([idlest]))
    _even_out(matches, seating.taken, bots, gauntlet, chance)
    while len(groups := _groups(bots, seating.taken)) > 1:
        lead = [seating.idlest(gauntlet)] if gauntlet else []
        apart = [group for group in groups if set(lead).isdisjoint(group)][: 2 * seats - len(lead)]
        links = lead + [min(group, key=seating.played.__getitem__) for group in apart]
        matches.append(seating.add(links))
    return matches


def _match(one: Sequence[int], other: Sequence[int]) -> NumberedSides:
    first, second = tuple(sorted(one)), tuple(sorted(other))
    return (first, second) if first < second else (second, first)


class _Seating:
    """Makes matches that are not yet taken, from the bots that have played least."""

    def __init__(self, bots: int, seats: int, stored: set[NumberedSides], chance: Random) -> None:
        self.taken = set(stored)
        self.played = Counter(bot for one, other in stored for bot in {*one, *other})
        # The matches that were made for a gauntlet's bot. It queues for the others like any bot.
        self.led = Counter[int]()
        self._seats = seats
        self._random = chance.random
        # Newcomers queue apart. In one queue they would all be in front, and meet only each other.
        most = max(self.played.values(), default=0)
        self._queues: tuple[list[tuple[int, float, int]], ...] = ([], [])
        self._queue_of = [self._queues[2 * self.played[bot] < most] for bot in range(bots)]
        self._places = [(self.played[bot], self._random(), bot) for bot in range(bots)]
        for queue, place in zip(self._queue_of, self._places, strict=True):
            insort(queue, place)

    def idlest(self, among: set[int]) -> int:
        if among:
            return min((self.played[bot], bot) for bot in among)[1]
        return min(queue[0] for queue in self._queues if queue)[2]

    def add(self, required: list[int]) -> NumberedSides:
        for attempt in count():
            match = self._sides(self._players(required, slack=attempt // 8))
            if match not in self.taken:
                break
        self.taken.add(match)
        for bot in sorted({*match[0], *match[1]}):
            self.played[bot] += 1
            self._queue_of[bot].remove(self._places[bot])
            self._places[bot] = (self.played[bot] - self.led[bot], self._random(), bot)
            insort(self._queue_of[bot], self._places[bot])
        return match

    def _below(self, limit: int) -> int:
        return int(self._random() * limit)

    def _players(self, required: list[int], slack: int) -> list[int]:
        """Different bots for one match. With `slack`, the search strays from the best ones."""
        bots = len(self._places)
        size = 2 * self._seats
        if bots < size:
            size = max(bots - self._below(min(slack + 1, bots - 1)), len(required))
        players = list(required)
        while len(players) < size:
            queue = self._queue_of[self._below(bots)]
            free = [bot for *_, bot in queue[: size + slack] if bot not in players]
            if free:
                players.append(free[self._below(min(slack + 1, len(free)))])
        return players

    def _sides(self, players: list[int]) -> NumberedSides:
        players.sort(key=lambda _: self._random())
        least = max(1, len(players) - self._seats)
        cut = least + self._below(len(players) - 2 * least + 1)
        one, other = (
            side + [side[self._below(len(side))] for _ in range(self._seats - len(side))]
            for side in (players[:cut], players[cut:])
        )
        return _match(one, other)


class _Meetings:
    """How often each two bots have sat as partners, and as opponents."""

    def __init__(self, bots: int, matches: set[NumberedSides]) -> None:
        self._counts = [[[0] * bots for _ in range(bots)] for _ in range(2)]
        for match in matches:
            for opposed, one, other in self._pairs(match):
                self._counts[opposed][one][other] += 1
                self._counts[opposed][other][one] += 1

    @staticmethod
    def _pairs(match: NumberedSides) -> Iterator[tuple[int, int, int]]:
        for side in match:
            for one, other in combinations(side, 2):
                yield 0, one, other
        for one, other in product(*match):
            yield 1, one, other

    def gain(self, match: NumberedSides, leaving: int, coming: int) -> int:
        """How much less the others at a match have seen of `coming` than of `leaving`."""
        total = 0
        for side in match:
            counts = self._counts[leaving not in side]
            old, new = counts[leaving], counts[coming]
            for bot in side:
                if bot != leaving and bot != coming:
                    total += old[bot] - new[bot]
        return total

    def replace(self, old: Sequence[NumberedSides], new: Sequence[NumberedSides]) -> int:
        """Count `new` in the place of `old`. Gives the change in the sum of squared counts."""
        change = 0
        for step, matches in ((-1, old), (1, new)):
            for match in matches:
                for opposed, one, other in self._pairs(match):
                    counts = self._counts[opposed]
                    change += 2 * step * counts[one][other] + 1 + (one == other)
                    counts[one][other] += step
                    counts[other][one] += step
        return change


def _even_out(
    matches: list[NumberedSides],
    taken: set[NumberedSides],
    bots: int,
    gauntlet: set[int],
    chance: Random,
) -> None:
    if not matches:
        return
    meetings = _Meetings(bots, taken)
    seats = len(matches[0][0])
    all_seats = 2 * seats * len(matches)
    for _ in range(min(_EXCHANGES_PER_SEAT * all_seats, _MOST_EXCHANGES)):
        i, seat = divmod(int(chance.random() * all_seats), 2 * seats)
        j, other_seat = divmod(int(chance.random() * all_seats), 2 * seats)
        here, there = sum(matches[i], ()), sum(matches[j], ())
        x, y = here[seat], there[other_seat]
        if y in here:  # Then they change sides at the first match.
            places = [i]
            gain = meetings.gain(matches[i], x, y) + meetings.gain(matches[i], y, x)
        elif x not in there:
            places = [i, j]
            gain = meetings.gain(matches[i], x, y) + meetings.gain(matches[j], y, x)
        else:
            continue
        # A quick forecast of `replace`: each pair that changes must gain one, on average.
        if gain <= 0 or gain < _changed_pairs(matches[i], x, matches[places[-1]], y):
            continue
        swap = {x: y, y: x}
        old = [matches[place] for place in places]
        new = [_match(*([swap.get(bot, bot) for bot in side] for side in match)) for match in old]
        if not taken.isdisjoint(new):
            continue
        if gauntlet and any(gauntlet.isdisjoint(one + other) for one, other in new):
            continue
        if meetings.replace(old, new) > 0:
            meetings.replace(new, old)
            continue
        taken.difference_update(old)
        taken.update(new)
        for place, match in zip(places, new, strict=True):
            matches[place] = match


def _changed_pairs(match: NumberedSides, x: int, other: NumberedSides, y: int) -> int:
    """How many pairs part when `x` and `y` exchange places."""
    before = match if x in match[0] else match[::-1]
    after = other if y in other[0] else other[::-1]
    return sum(len(({*old} ^ {*new}) - {x, y}) for old, new in zip(before, after, strict=True))


def _groups(bots: int, matches: set[NumberedSides]) -> list[list[int]]:
    """The bots, parted into groups that no match links, and whose ratings can't be compared."""
    group_of = [[bot] for bot in range(bots)]
    for one, other in matches:
        group = group_of[one[0]]
        for bot in one + other:
            if (joining := group_of[bot]) is not group:
                group += joining
                for member in joining:
                    group_of[member] = group
    return [sorted(group) for bot, group in enumerate(group_of) if bot == min(group)]
