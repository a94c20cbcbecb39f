"""The one pass over a league's games: TrueSkill as it goes, and counts for everything else.

A forfeit is a loss for the offender's side, like any other loss.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import permutations
from typing import NamedTuple

from grabuge_arena.ratings.skill import Skills, Weights
from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.text import quoted

# The names of a side's bots, one for each of its seats, sorted.
Side = tuple[str, ...]


class RatedGame(NamedTuple):
    """What ratings need to know of a game. Even seats are team 0."""

    deal: str  # the same for a deal's two games only. With shared cards it must end in "-NUMBER"
    seats: tuple[str, ...]  # the name of the bot in each seat
    winner: int | None  # a team, or None for a draw
    offender: int | None  # the seat that forfeited


class Score(NamedTuple):
    wins: int
    draws: int
    losses: int

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def share(self) -> float:
        """Of the points, with a draw as half a win."""
        return (self.wins + self.draws / 2) / self.games


class BestPartners(NamedTuple):
    """The bots beside which one scored best, and that record. They are several only in a tie."""

    partners: tuple[str, ...]
    score: Score


@dataclass(slots=True)
class MatchTally:
    """The games between two sides, counted by the half points that the first side scored."""

    sides: tuple[Side, Side]
    weights: Weights
    games: list[int] = field(default_factory=lambda: [0] * 3)
    forfeited: list[int] = field(default_factory=lambda: [0] * 3)  # which `games` counts too
    deals: list[int] = field(default_factory=lambda: [0] * 5)  # those with both games played
    # With shared cards: at each deal's number, its half points plus 1, or 0 if it wasn't played.
    by_deal: bytearray = field(default_factory=bytearray)


class Tally:
    """What is kept of the games. It grows with the matches, and by a byte for a shared deal."""

    def __init__(
        self, names: Iterable[str], games: Iterable[RatedGame] = (), *, shared: bool = False
    ) -> None:
        """With `shared`, the deals of one number have the same cards in every match."""
        self._shared = shared
        # Sorted, so that not even rounding depends on the order of the bots in the league file.
        self.names = sorted(names)
        self.numbers = {name: number for number, name in enumerate(self.names)}
        self.skills = Skills(len(self.names))
        self.matches: dict[tuple[Side, Side], MatchTally] = {}
        self.faults = Counter[str]()  # the games that each bot itself forfeited
        self.games = 0
        self.add(games)

    def add(self, games: Iterable[RatedGame]) -> None:
        """Count more games, with the two of a deal side by side."""
        # All the work for each game is in this loop, which a large league runs millions of times.
        matches, rate = self.matches, self.skills.rate
        last_deal, last_score = None, 0
        for deal, seats, winner, offender in games:
            self.games += 1
            even, odd = tuple(sorted(seats[0::2])), tuple(sorted(seats[1::2]))
            sides, first = ((even, odd), 0) if even <= odd else ((odd, even), 1)
            match = matches.get(sides) or self.match(sides)
            score = 1 if winner is None else 2 if winner == first else 0
            rate(match.weights, score)
            match.games[score] += 1
            if deal == last_deal:
                match.deals[score + last_score] += 1
                if self._shared:
                    number = int(deal.rpartition("-")[2])
                    match.by_deal += bytes(max(number + 1 - len(match.by_deal), 0))
                    match.by_deal[number] = score + last_score + 1
            if offender is not None:
                self.faults[seats[offender]] += 1
                match.forfeited[score] += 1
            last_deal, last_score = deal, score

    def match(self, sides: tuple[Side, Side]) -> MatchTally:
        """The counts of a match, which start at zero. The sides must be in order."""
        return self.matches.setdefault(sides, MatchTally(sides, self.weights(*sides)))

    def weights(self, first: Side, second: Side) -> Weights:
        """A bot that sits on both sides counts for the difference of its shares."""
        weights = []
        for name in dict.fromkeys(first + second):
            if name not in self.numbers:
                raise GrabugeError(
                    f"a game names the bot {quoted(name)}, which isn't in the league"
                )
            if weight := first.count(name) / len(first) - second.count(name) / len(second):
                weights.append((self.numbers[name], weight))
        return weights

    def played_out(self) -> "Tally":
        """The same matches without their forfeits. Where there were some, no deals are counted."""
        tally = Tally(self.names)
        for sides, match in self.matches.items():
            if any(games := list(map(int.__sub__, match.games, match.forfeited))):
                tally.match(sides).games = games
                tally.match(sides).deals = [0] * 5 if any(match.forfeited) else match.deals
                tally.match(sides).by_deal = match.by_deal
        return tally

    def is_mixed(self) -> bool:
        """Whether some side holds two different bots."""
        return any(side[0] != side[-1] for sides in self.matches for side in sides)

    def _records(self) -> Iterable[tuple[Side, Side, Score]]:
        """Each match from both ends: a side, its opponents, and its score against them."""
        for (first, second), match in self.matches.items():
            yield first, second, Score(*match.games[::-1])
            yield second, first, Score(*match.games)

    def scores(self) -> dict[str, Score]:
        """A bot on both sides has the result of the one where it has more seats, or else a draw."""
        scores = defaultdict(list)
        for (first, second), match in self.matches.items():
            lost, drawn, won = match.games
            for name in {*first, *second}:
                seats = first.count(name) - second.count(name)
                score = Score(won, drawn, lost) if seats > 0 else Score(lost, drawn, won)
                scores[name].append(score if seats else Score(0, score.games, 0))
        return {name: _total(each) for name, each in scores.items()}

    def head_to_head(self) -> dict[tuple[str, str], Score]:
        """The score of the first bot's side in the games where the second was on the other."""
        scores = defaultdict(list)
        for side, other, score in self._records():
            for name in set(side) - set(other):
                for opponent in set(other) - set(side):
                    scores[name, opponent].append(score)
        return {pair: _total(scores[pair]) for pair in sorted(scores)}

    def side_records(self) -> dict[Side, Score]:
        """Best first. Empty unless some side holds two different bots."""
        scores = defaultdict(list)
        for side, _, score in self._records():
            scores[side].append(score)
        return dict(_best_first(scores)) if self.is_mixed() else {}


def best_partners(records: Mapping[Side, Score]) -> dict[str, BestPartners]:
    """For each bot that has had a choice: at least two other bots as partners."""
    beside: dict[str, dict[Side, list[Score]]] = defaultdict(lambda: defaultdict(list))
    for side, score in records.items():
        for name, partner in permutations(set(side), 2):
            beside[name][partner,].append(score)
    best = {}
    for name in sorted(beside):
        if len(partners := _best_first(beside[name])) > 1:
            top = partners[0][1]
            best[name] = BestPartners(tuple(x for (x,), score in partners if score == top), top)
    return best


def _total(scores: Iterable[Score]) -> Score:
    return Score(*map(sum, zip(*scores, strict=True)))


def _best_first(scores: Mapping[Side, Sequence[Score]]) -> list[tuple[Side, Score]]:
    """Each side's total, by its share of the points and then by its number of games."""
    totals = [(side, _total(each)) for side, each in scores.items()]
    return sorted(totals, key=lambda total: (-total[1].share, -total[1].games, total[0]))
