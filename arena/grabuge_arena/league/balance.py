"""An even choice of matches, where a mixed round robin is too long to play or even to list.

Bots are numbers here. Tables are first filled with those who have played least; then bots
exchange places, which keeps each one's count, wherever that evens out who meets whom.
"""

from bisect import insort
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, count, product
from random import Random

Table = tuple[tuple[int, ...], tuple[int, ...]]  # two sorted sides, in order

# Counts, and never a time limit: the choice must be the same on every machine.
_EXCHANGES_PER_SEAT = 40
_MOST_EXCHANGES = 100_000


def balanced_tables(bots: int, seats: int, share: int, stored: set[Table]) -> list[Table]:
    """The tables to add, so that every bot has `share` and all are linked by their matches."""
    chance = Random(0)  # Only `random()` is used: its sequence is the same in every Python.
    seating = _Seating(bots, seats, stored, chance)
    tables = []
    while seating.played[neediest := seating.neediest()] < share:
        tables.append(seating.add([neediest]))
    _even_out(tables, seating.taken, bots, chance)
    while len(groups := _groups(bots, seating.taken)) > 1:
        envoys = [min(group, key=seating.played.__getitem__) for group in groups[: 2 * seats]]
        tables.append(seating.add(envoys))
    return tables


def _table(one: Sequence[int], other: Sequence[int]) -> Table:
    first, second = tuple(sorted(one)), tuple(sorted(other))
    return (first, second) if first < second else (second, first)


class _Seating:
    """Makes tables that are not yet taken, from the bots that have played least."""

    def __init__(self, bots: int, seats: int, stored: set[Table], chance: Random) -> None:
        self.taken = set(stored)
        self.played = Counter(bot for one, other in stored for bot in {*one, *other})
        self._seats = seats
        self._random = chance.random
        # Newcomers queue apart. In one queue they would all be in front, and meet only each other.
        most = max(self.played.values(), default=0)
        self._queues: tuple[list[tuple[int, float, int]], ...] = ([], [])
        self._queue_of = [self._queues[2 * self.played[bot] < most] for bot in range(bots)]
        self._places = [(self.played[bot], self._random(), bot) for bot in range(bots)]
        for queue, place in zip(self._queue_of, self._places, strict=True):
            insort(queue, place)

    def neediest(self) -> int:
        return min(queue[0] for queue in self._queues if queue)[2]

    def add(self, required: list[int]) -> Table:
        for attempt in count():
            table = self._sides(self._company(required, slack=attempt // 8))
            if table not in self.taken:
                break
        self.taken.add(table)
        for bot in sorted({*table[0], *table[1]}):
            self.played[bot] += 1
            self._queue_of[bot].remove(self._places[bot])
            self._places[bot] = (self.played[bot], self._random(), bot)
            insort(self._queue_of[bot], self._places[bot])
        return table

    def _below(self, limit: int) -> int:
        return int(self._random() * limit)

    def _company(self, required: list[int], slack: int) -> list[int]:
        """Different bots for one table. With `slack`, the search strays from the best ones."""
        bots = len(self._places)
        size = 2 * self._seats
        if bots < size:
            size = max(bots - self._below(min(slack + 1, bots - 1)), len(required))
        company = list(required)
        while len(company) < size:
            queue = self._queue_of[self._below(bots)]
            free = [bot for *_, bot in queue[: size + slack] if bot not in company]
            if free:
                company.append(free[self._below(min(slack + 1, len(free)))])
        return company

    def _sides(self, company: list[int]) -> Table:
        company.sort(key=lambda _: self._random())
        least = max(1, len(company) - self._seats)
        cut = least + self._below(len(company) - 2 * least + 1)
        one, other = (
            side + [side[self._below(len(side))] for _ in range(self._seats - len(side))]
            for side in (company[:cut], company[cut:])
        )
        return _table(one, other)


class _Meetings:
    """How often each two bots have sat as partners, and as opponents."""

    def __init__(self, bots: int, tables: set[Table]) -> None:
        self._counts = [[[0] * bots for _ in range(bots)] for _ in range(2)]
        for table in tables:
            for opposed, one, other in self._pairs(table):
                self._counts[opposed][one][other] += 1
                self._counts[opposed][other][one] += 1

    @staticmethod
    def _pairs(table: Table) -> Iterator[tuple[int, int, int]]:
        for side in table:
            for one, other in combinations(side, 2):
                yield 0, one, other
        for one, other in product(*table):
            yield 1, one, other

    def relief(self, table: Table, leaving: int, coming: int) -> int:
        """How much less the others at a table have seen of `coming` than of `leaving`."""
        total = 0
        for side in table:
            counts = self._counts[leaving not in side]
            old, new = counts[leaving], counts[coming]
            for bot in side:
                if bot != leaving and bot != coming:
                    total += old[bot] - new[bot]
        return total

    def replace(self, old: Sequence[Table], new: Sequence[Table]) -> int:
        """Count `new` in the place of `old`. Gives the change in the sum of squared counts."""
        change = 0
        for step, tables in ((-1, old), (1, new)):
            for table in tables:
                for opposed, one, other in self._pairs(table):
                    counts = self._counts[opposed]
                    change += 2 * step * counts[one][other] + 1 + (one == other)
                    counts[one][other] += step
                    counts[other][one] += step
        return change


def _even_out(tables: list[Table], taken: set[Table], bots: int, chance: Random) -> None:
    if not tables:
        return
    meetings = _Meetings(bots, taken)
    seats = len(tables[0][0])
    all_seats = 2 * seats * len(tables)
    for _ in range(min(_EXCHANGES_PER_SEAT * all_seats, _MOST_EXCHANGES)):
        i, seat = divmod(int(chance.random() * all_seats), 2 * seats)
        j, other_seat = divmod(int(chance.random() * all_seats), 2 * seats)
        here, there = sum(tables[i], ()), sum(tables[j], ())
        x, y = here[seat], there[other_seat]
        if y in here:  # Then they change sides at the first table.
            places = [i]
            relief = meetings.relief(tables[i], x, y) + meetings.relief(tables[i], y, x)
        elif x not in there:
            places = [i, j]
            relief = meetings.relief(tables[i], x, y) + meetings.relief(tables[j], y, x)
        else:
            continue
        # A quick forecast of `replace`: each pair that changes must gain one, on average.
        if relief <= 0 or relief < _changed_pairs(tables[i], x, tables[places[-1]], y):
            continue
        swap = {x: y, y: x}
        old = [tables[place] for place in places]
        new = [_table(*([swap.get(bot, bot) for bot in side] for side in table)) for table in old]
        if not taken.isdisjoint(new):
            continue
        if meetings.replace(old, new) > 0:
            meetings.replace(new, old)
            continue
        taken.difference_update(old)
        taken.update(new)
        for place, table in zip(places, new, strict=True):
            tables[place] = table


def _changed_pairs(table: Table, x: int, other: Table, y: int) -> int:
    """How many pairs part when `x` and `y` exchange places."""
    before = table if x in table[0] else table[::-1]
    after = other if y in other[0] else other[::-1]
    return sum(len(({*old} ^ {*new}) - {x, y}) for old, new in zip(before, after, strict=True))


def _groups(bots: int, tables: set[Table]) -> list[list[int]]:
    """The bots, parted into groups that no match links, and whose ratings can't be compared."""
    group_of = [[bot] for bot in range(bots)]
    for one, other in tables:
        group = group_of[one[0]]
        for bot in one + other:
            if (joining := group_of[bot]) is not group:
                group += joining
                for member in joining:
                    group_of[member] = group
    return [sorted(group) for bot, group in enumerate(group_of) if bot == min(group)]
