"""The games of a grading, which are the same for every entry but for the entry itself."""

from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterator, Sequence

from grabuge_arena.config.spec import Sides
from grabuge_arena.modes.grade.likeness import SAMPLE_DEALS
from grabuge_arena.modes.grade.sheet import Grade
from grabuge_arena.run.mode import Context, Mode, PlayedDeal, Ready, Size, schedule_size
from grabuge_arena.schedule import GameId, Job, Match, batches, make_job

# Every bot gets new processes for each block. Changing it would change stored grades.
BLOCK_DEALS = 25


class Grading(Mode):
    """Each entry plays each opponent, with copies of itself for partners.

    The league's cards must be `shared`, which also fixes the seats and the bots' seeds. The
    `references` play only the sample in which entries are compared with them.
    """

    command = "grade"
    benches = False

    def __init__(
        self,
        entries: Sequence[str],
        references: Sequence[str],
        opponents: Sequence[str],
        players: int,
        deals: int,
    ) -> None:
        self.deals = deals
        self._entries, self._references, self._opponents = entries, references, opponents
        self._seats = players // 2

    def choose(self, ready: Ready, stored: Sequence[Sides]) -> list[Sides]:
        """The entry is always the first side, since the seating follows the sides' order."""
        pairs = [(entry, opponent) for entry in self._entries for opponent in self._opponents]
        pairs += [(name, self._opponents[0]) for name in self._references]
        return [
            ((one,) * self._seats, (other,) * self._seats)
            for one, other in pairs
            if one in ready and other in ready
        ]

    def start(self, context: Context) -> Size:
        """Forget what an earlier start has seen."""
        self.store = context.store
        self._points: defaultdict[str, Counter[int]] = defaultdict(Counter)  # by bot, then deal
        self._forfeits: Counter[str] = Counter()
        self.samples: defaultdict[str, list[GameId]] = defaultdict(list)
        self.failures: dict[str, str] = {}  # the bots that stopped starting, with the cause
        by_length = defaultdict(list)
        for match in context.matches:
            by_length[self._length(match)].append(match)
        sizes = [schedule_size(self.store, part, deals) for deals, part in by_length.items()]
        return Size(sum(size.total for size in sizes), sum(size.stored for size in sizes))

    def _length(self, match: Match) -> int:
        is_reference = match.sides[0][0] in self._references
        return min(self.deals, SAMPLE_DEALS) if is_reference else self.deals

    def jobs(self, matches: Sequence[Match], closed: Container[str]) -> Iterator[Job]:
        """A block of each match in turn."""
        for block in batches(self.deals, BLOCK_DEALS):
            for match in matches:
                deals = block[: max(self._length(match) + 1 - block.start, 0)]
                if deals and match.key not in closed:
                    yield make_job(match, deals)._replace(whole=True)

    def see(self, deal: PlayedDeal) -> Collection[str]:
        """Count a deal's points and forfeits."""
        (name, *_), (opponent, *_) = deal.job.sides
        if deal.failure:
            self.failures[deal.failure.bot] = deal.failure.cause
        for game in deal.games:
            self._points[name][game.id.number] += game.points
            if (seat := game.summary.offender) is not None:
                self._forfeits[game.summary.seats[seat]] += 1
            if opponent == self._opponents[0] and game.id.number <= SAMPLE_DEALS:
                self.samples[name].append(game.id)
        return ()

    def scored(self, row: Grade) -> Grade:
        """An entry's row, with the result of its games."""
        points, forfeits = self._points[row.name].values(), self._forfeits[row.name]
        return row.scored(points, self._opponents, forfeits)
