"""The one pass over a league's games: TrueSkill as it goes, and counts for everything else."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

from grabuge_arena.ratings.rated_game import RatedGame
from grabuge_arena.ratings.skill import Skills, Weights
from grabuge_protocol.errors import GrabugeError
from grabuge_protocol.text import quoted

# The names of a side's bots, one for each of its seats, sorted.
Side = tuple[str, ...]

HISTORY_POINTS = 128  # at most; a league with that many games has at least half as many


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


@dataclass(frozen=True)
class History:
    """TrueSkill after each number of games in `games`, from none to all."""

    games: tuple[int, ...]
    mu: Mapping[str, tuple[float, ...]]
    sigma: Mapping[str, tuple[float, ...]]


class MatchTally:
    """The games between two sides, scored for the first in half points."""

    __slots__ = ("deals", "forfeited", "played", "sides", "splits", "weights")

    def __init__(self, sides: tuple[Side, Side], weights: Weights) -> None:
        self.sides = sides
        self.weights = weights
        self.played = [0, 0, 0]  # games that were played out, by score
        self.forfeited = [0, 0, 0]  # and those that weren't
        self.deals = [0, 0, 0, 0, 0]  # deals with both games played out, by their total score
        self.splits = 0  # those of them with a win for each side


@dataclass(slots=True)
class Forfeits:
    """The games that one bot forfeited to one side."""

    weights: Weights
    games: int = 0
    deals: int = 0  # in which it forfeited both games


class Tally:
    """What is kept of the games. It grows with the matches, and not with the deals."""

    def __init__(self, names: Sequence[str], outcomes: Iterable[RatedGame]) -> None:
        self.names = names
        self.numbers = {name: number for number, name in enumerate(names)}
        self.skills = Skills(len(names))
        self.matches: dict[tuple[Side, Side], MatchTally] = {}
        self.forfeits: dict[tuple[str, Side], Forfeits] = {}
        self.games = 0
        self.deals = [0, 0, 0, 0, 0]  # as in a match, but over all of them, and with forfeits
        self._snapshots: list[tuple[int, list[float], list[float]]] = []
        self._stride = 1
        self._next_snapshot = 0
        self.add(outcomes)

    def history(self) -> History:
        now = (self.games, self.skills.mu, self.skills.variance)
        games, mu, variance = zip(*self._snapshots, now, strict=True)
        return History(
            games,
            {name: tuple(at[bot] for at in mu) for name, bot in self.numbers.items()},
            {name: tuple(sqrt(at[bot]) for at in variance) for name, bot in self.numbers.items()},
        )

    def counts(self) -> tuple[list[MatchTally], list[Forfeits]]:
        """What the order-free fit takes."""
        return list(self.matches.values()), list(self.forfeits.values())

    def scores(self) -> dict[str, Score]:
        """A bot on both sides has the result of the one where it has more seats, or else a draw."""
        counts: dict[str, list[int]] = defaultdict(lambda: [0, 0, 0])
        for match in self.matches.values():
            lost, drawn, won = map(int.__add__, match.played, match.forfeited)
            first, second = match.sides
            for name in {*first, *second}:
                count, seats = counts[name], first.count(name) - second.count(name)
                count[1 if not seats else 0 if seats > 0 else 2] += won
                count[1] += drawn
                count[1 if not seats else 2 if seats > 0 else 0] += lost
        return {name: Score(*count) for name, count in counts.items()}

    def faults(self) -> Counter[str]:
        faults = Counter[str]()
        for (offender, _), forfeits in self.forfeits.items():
            faults[offender] += forfeits.games
        return faults

    def add(self, outcomes: Iterable[RatedGame]) -> None:
        """Count more games, with the two of a deal side by side."""
        # All the work for each game is in this loop, which a large league runs millions of times.
        matches, rate = self.matches, self.skills.rate
        games, next_snapshot, last_score = self.games, self._next_snapshot, 0
        last_deal: str | None = None
        last_forfeits: Forfeits | None = None
        for deal, seats, winner, offender in outcomes:
            if games == next_snapshot:
                next_snapshot = self._snapshot(games)
            games += 1
            even, odd = tuple(sorted(seats[0::2])), tuple(sorted(seats[1::2]))
            sides, first = ((even, odd), 0) if even <= odd else ((odd, even), 1)
            match = matches.get(sides)
            if match is None:
                match = matches[sides] = MatchTally(sides, self.weights(*sides))
            score = 1 if winner is None else 2 if winner == first else 0
            if deal == last_deal:
                self.deals[score + last_score] += 1
            if offender is None:
                forfeits = None
                rate(match.weights, score)
                match.played[score] += 1
                if deal == last_deal and last_forfeits is None:
                    match.deals[score + last_score] += 1
                    match.splits += score + last_score == 2 and score != 1
            else:
                forfeits = self._forfeits(seats[offender], even if offender % 2 else odd)
                rate(forfeits.weights, 0)
                match.forfeited[score] += 1
                forfeits.games += 1
                forfeits.deals += deal == last_deal and forfeits is last_forfeits
            last_deal, last_score, last_forfeits = deal, score, forfeits
        self.games, self._next_snapshot = games, next_snapshot

    def _forfeits(self, offender: str, others: Side) -> Forfeits:
        key = offender, others
        if key not in self.forfeits:
            self.forfeits[key] = Forfeits(self.weights((offender,), others))
        return self.forfeits[key]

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

    def _snapshot(self, games: int) -> int:
        """Keep the ratings as they stand, and say when to do so next."""
        self._snapshots.append((games, self.skills.mu.copy(), self.skills.variance.copy()))
        if len(self._snapshots) == HISTORY_POINTS:
            del self._snapshots[1::2]
            self._stride *= 2
        return self._snapshots[-1][0] + self._stride
