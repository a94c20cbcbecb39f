"""From matches to games: their ids, seeds and seatings, and the jobs that play them.

All of it is a function of the league's seed and of what is played, never of when. So resuming,
adding a bot and dropping a result that arrives twice are one mechanism.
"""

import json
import re
from collections.abc import Container, Iterable, Iterator, Mapping
from functools import cache
from itertools import permutations
from typing import NamedTuple

from grabuge_arena.config.spec import Sides
from grabuge_arena.referee.game import GameSetup
from grabuge_protocol.game.shuffle import derive
from grabuge_protocol.wire.messages import BOT_SEED_BITS

LEGS = (0, 1)  # a deal's two games
MAX_JOB_DEALS = 10
SEED_BITS = 128

_SHARED_JOB_DEALS = 5, 200  # the least and the most


class BotVersion(NamedTuple):
    """A bot as it plays. Its number goes up when it changes, and enters ids and seeds."""

    name: str
    number: int
    options: tuple[tuple[str, str], ...] = ()


class Match(NamedTuple):
    """Two sides, with a particular version of each bot."""

    key: str
    seed: int  # from which its deals follow
    sides: Sides
    versions: tuple[BotVersion, ...]  # one for each different bot
    begun: tuple[tuple[int, int], ...] = ()  # deals that follow from an earlier seed, with that
    shared: bool = False  # whether other matches have the same seed, and so the same cards
    seated: Sides | None = None  # its sides in the order that they had under their former names

    @property
    def bots(self) -> set[str]:
        """The names on both sides."""
        return {*self.sides[0], *self.sides[1]}


class GameId(NamedTuple):
    """A game's place in the schedule. As text it is the id that users see."""

    match: str  # its key
    number: int  # its deal's, from 1
    leg: int

    @property
    def deal(self) -> str:
        """The id of its deal."""
        return f"{self.match}-{self.number}"

    def __str__(self) -> str:
        return f"{self.match}-{self.number}{'ab'[self.leg]}"


class Job(NamedTuple):
    """A few games of one match, for one worker, so that its bots stay warm. Plain data."""

    sides: Sides
    versions: tuple[BotVersion, ...]
    games: tuple[tuple[GameId, int], ...]  # each with the seed of its deal
    shared: bool = False  # as its match's
    # Played from its first game, by new processes, so that what a bot remembers is always the same.
    whole: bool = False

    @property
    def match(self) -> str:
        """The key of its match. It must hold a game."""
        return self.games[0][0].match

    def without(self, ids: Container[GameId]) -> "Job":
        """The job, less these games. A `whole` one loses all of them or none."""
        rest = tuple(game for game in self.games if game[0] not in ids)
        return self if rest and self.whole else self._replace(games=rest)


def parse_game_id(text: str) -> GameId | None:
    """The game that an id names, if it is well formed."""
    found = re.fullmatch(r"([0-9a-f]+)-([0-9]{1,12})([ab])", text.strip().lower())
    return GameId(found[1], int(found[2]), "ab".index(found[3])) if found else None


def make_matches(
    seed: int,
    settings: Mapping[str, object],
    chosen: Iterable[Sides],
    versions: Mapping[str, BotVersion],
    former: Mapping[str, tuple[str, int]] = {},
    *,
    shared: bool = False,
) -> list[Match]:
    """A match for each two sides, in their order. `settings` are the rules and the clock.

    `former` has the name and number under which a renamed version, "NAME#VERSION", first played.
    With `shared`, the cards follow from the seed alone, and not from who plays.
    """
    terms = json.dumps(settings, sort_keys=True)
    matches = []
    for sides in chosen:
        teams = [[(name, versions[name].number) for name in side] for side in sides]
        seated = None
        if former and any(f"{name}#{n}" in former for team in teams for name, n in team):
            then = {
                name: former.get(f"{name}#{n}", (name, n)) for team in teams for name, n in team
            }
            first, second = sorted(sorted((then[name], name) for name in side) for side in sides)
            teams = [[old for old, _ in side] for side in (first, second)]
            seated = tuple(name for _, name in first), tuple(name for _, name in second)
        who = json.dumps(teams)
        key = f"{derive(seed, f'key {terms} {who}', 56):014x}"
        playing = tuple(versions[name] for name in dict.fromkeys(sides[0] + sides[1]))
        cards = derive(seed, "shared cards" if shared else f"match {who}", SEED_BITS)
        matches.append(Match(key, cards, sides, playing, shared=shared, seated=seated))
    return matches


def make_job(match: Match, deals: Iterable[int]) -> Job:
    """A job for both legs of the deals with these numbers."""
    games: list[tuple[GameId, int]] = []
    for number in deals:
        seed = derive(dict(match.begun).get(number, match.seed), f"deal {number}", SEED_BITS)
        games += ((GameId(match.key, number, leg), seed) for leg in LEGS)
    return Job(match.seated or match.sides, match.versions, tuple(games), match.shared)


def batches(deals: int, size: int) -> Iterator[range]:
    """The numbers of so many deals, `size` at a time."""
    return (range(first, min(first + size, deals + 1)) for first in range(1, deals + 1, size))


def in_rounds(
    matches: Iterable[Match], deals: int, closed: Container[str], size: int = MAX_JOB_DEALS
) -> Iterator[Job]:
    """Jobs in which the matches take turns, `size` deals at a time, until they have all `deals`.

    Where they share their cards, a bot needs new processes for each match of a round, so the rounds
    double in length instead. A match whose key is in `closed` gets no more jobs.
    """
    done, (least, most) = 0, _SHARED_JOB_DEALS
    while done < deals and matches:
        playing = []
        for match in (match for match in matches if match.key not in closed):
            size = max(least, min(done, most)) if match.shared else size
            playing.append(match)
            yield make_job(match, range(done + 1, min(done + size, deals) + 1))
        done, matches = done + size, playing


def redealt(job: Job, redeals: Mapping[tuple[str, int], int]) -> Job:
    """The job, with new cards for the deals that `redeals` counts, by match and number."""
    games = []
    for game, seed in job.games:
        times = redeals.get((game.match, game.number))
        # New cards are never shared: another match may have published them long before.
        label = f"redeal {times} of {game.match}" if job.shared else f"redeal {times}"
        games.append((game, derive(seed, label, SEED_BITS) if times else seed))
    return job._replace(games=tuple(games))


def game_setup(game: GameId, seed: int, players: int) -> GameSetup:
    """What the referee needs to play a game whose deal has this seed."""
    labels = (f"seat {seat} leg {game.leg}" for seat in range(players))
    bot_seeds = tuple(derive(seed, label, BOT_SEED_BITS) for label in labels)
    return GameSetup(str(game), game.deal, seed, bot_seeds)


def seating(sides: Sides, number: int, leg: int) -> tuple[str, ...]:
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
