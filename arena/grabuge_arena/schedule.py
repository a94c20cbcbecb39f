"""From matches to games: their ids, seeds and seatings, and the jobs that play them.

All of it is a function of the league's seed and of what is played, never of when. So resuming,
adding a bot and dropping a result that arrives twice are one mechanism.
"""

import json
import re
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

from grabuge_arena.config.league import Side
from grabuge_arena.referee.game import GameSetup
from grabuge_protocol.game.shuffle import derive
from grabuge_protocol.wire.messages import BOT_SEED_BITS

LEGS = (0, 1)  # a deal's two games
MAX_JOB_DEALS = 10
SEED_BITS = 128


class Match(NamedTuple):
    """A match between today's generations of its bots."""

    key: str
    seed: int  # from which its deals follow
    sides: tuple[Side, Side]

    @property
    def bots(self) -> set[str]:
        """The names on both sides."""
        return {*self.sides[0], *self.sides[1]}


class GameId(NamedTuple):
    """A game's place in the schedule."""

    key: str  # its fixture's
    number: int  # its deal's, from 1
    leg: int

    @property
    def deal(self) -> str:
        """The id of its deal."""
        return f"{self.key}-{self.number}"

    @property
    def id(self) -> str:
        """The id of the game."""
        return f"{self.key}-{self.number}{'ab'[self.leg]}"


class Job(NamedTuple):
    """A few games of one fixture, for one worker, so that its bots stay warm. Plain data."""

    sides: tuple[Side, Side]
    games: tuple[tuple[GameId, int], ...]  # each with the seed of its deal


def parse_game_id(text: str) -> GameId | None:
    """The slot that an id names, if it is well formed."""
    found = re.fullmatch(r"([0-9a-f]+)-([0-9]{1,12})([ab])", text.strip().lower())
    return GameId(found[1], int(found[2]), "ab".index(found[3])) if found else None


def make_matches(
    seed: int,
    settings: Mapping[str, object],
    matches: Iterable[tuple[Side, Side]],
    generations: Mapping[str, int],
) -> list[Match]:
    """The fixtures of these matches, in their order. `settings` are the rules and the clock."""
    terms = json.dumps(settings, sort_keys=True)
    fixtures = []
    for sides in matches:
        who = json.dumps([[[name, generations[name]] for name in side] for side in sides])
        key = derive(seed, f"key {terms} {who}", 56)
        fixtures.append(Match(f"{key:014x}", derive(seed, f"match {who}", SEED_BITS), sides))
    return fixtures


def game_setup(slot: GameId, seed: int, players: int) -> GameSetup:
    """What the referee needs to play a slot whose deal has this seed."""
    labels = (f"seat {seat} leg {slot.leg}" for seat in range(players))
    return GameSetup(
        slot.id, slot.deal, seed, tuple(derive(seed, x, BOT_SEED_BITS) for x in labels)
    )


def seating(sides: tuple[Side, Side], number: int, leg: int) -> tuple[str, ...]:
    """The bot in each seat. In leg 0 the first side has the even seats.

    The second side moves round one place against the first with each deal, so that each bot
    follows each opponent in turn. More slowly, each side goes through all its circular orders.
    """
    size = len(sides[0])
    rounds, shift = divmod(number - 1, size)
    orders = _circular_orders(size)
    first = _rotated([sides[0][i] for i in orders[rounds % len(orders)]], rounds)
    second = [sides[1][i] for i in orders[rounds // len(orders) % len(orders)]]
    second = _rotated(second, rounds + shift)
    pairs = zip(second, first, strict=True) if leg else zip(first, second, strict=True)
    return tuple(name for pair in pairs for name in pair)


@cache
def _circular_orders(size: int) -> list[tuple[int, ...]]:
    return [(0, *rest) for rest in permutations(range(1, size))]


def _rotated(names: list[str], places: int) -> list[str]:
    places %= len(names)
    return names[places:] + names[:places]


def missing_jobs(
    fixtures: Sequence[Match],
    deals: int,
    stored: Callable[[str, range], Container[GameId]],
    size: Callable[[], int],
    benched: set[str],
) -> Iterator[Job]:
    """Jobs for the games that aren't stored, made one at a time.

    They go in turn across the fixtures, so that a league which is stopped is still balanced.
    `size` gives the deals for each job of the next round, and `benched` may grow meanwhile.
    """
    first = 1
    while fixtures and first <= deals:
        numbers = range(first, min(first + size(), deals + 1))
        for fixture in fixtures:
            if benched.isdisjoint(fixture.bots) and (job := _job(fixture, numbers, stored)).games:
                yield job
        first = numbers.stop
        if benched:
            fixtures = [fixture for fixture in fixtures if benched.isdisjoint(fixture.bots)]


def _job(fixture: Match, numbers: range, stored: Callable[[str, range], Container[GameId]]) -> Job:
    done = stored(fixture.key, numbers)
    games = []
    for number in numbers:
        slots = [slot for leg in LEGS if (slot := GameId(fixture.key, number, leg)) not in done]
        if slots:
            seed = derive(fixture.seed, f"deal {number}", SEED_BITS)
            games += [(slot, seed) for slot in slots]
    return Job(fixture.sides, tuple(games))
