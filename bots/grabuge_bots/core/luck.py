"""The luck in a game's cards. luck.c says how it is measured, and why it averages zero."""

from _thread import get_ident
from collections.abc import Sequence
from ctypes import POINTER, Structure, c_char_p, c_double, c_int, c_void_p
from functools import lru_cache
from typing import NamedTuple

from grabuge_bots.core.binding import CRules, check, function
from grabuge_bots.core.engine import Evaluator, shipped_numbers
from grabuge_bots.core.review import script_of
from grabuge_protocol import Rules
from grabuge_protocol.record.model import Record

EFFORT, QUICK_EFFORT = 90, 30  # `game_luck` in luck.c gives the unit.


class Luck(NamedTuple):
    """How a game's cards fell."""

    chances: list[tuple[int, float]]  # at each request: the moves made, and team 0's chance to win
    teams: tuple[float, float]  # what the cards that each team saw first added to its own chance

    @property
    def net(self) -> float:
        """What all the cards added to team 0's chance."""
        return self.teams[0] - self.teams[1]


class Point(Structure):
    """One request. `chance` and `luck` are those of `team`, which is to move."""

    _fields_ = (
        *[(name, c_int) for name in ("move", "team")],
        *[(name, c_double) for name in ("chance", "luck", "lead", "slope")],
    )


_game_luck = function(
    "game_luck",
    c_char_p,
    *(c_void_p, POINTER(CRules), c_char_p, c_char_p, c_double),
    *(POINTER(Point), c_void_p, POINTER(c_int)),
)


def game_luck(record: Record, *, quick: bool = False) -> Luck:
    """The luck of a recorded game. `quick` tries fewer other hands, and so is a little rougher."""
    return script_luck(record.rules, record.seed, script_of(record), quick=quick)


def script_luck(rules: Rules, seed: int, script: str, *, quick: bool = False) -> Luck:
    """The same, from a game's moves."""
    network = _shipped_network(get_ident())
    chances, teams = [], [0.0, 0.0]
    for point in points(network, rules, seed, script, QUICK_EFFORT if quick else EFFORT):
        chances.append((point.move, 1 - point.chance if point.team else point.chance))
        teams[point.team] += point.luck
    return Luck(chances, (teams[0], teams[1]))


def points(
    network: Evaluator, rules: Rules, seed: int, script: str, effort: float, rows: int | None = None
) -> Sequence[Point]:
    """Each request of a game. The network's inputs go to the address `rows`, if there is one."""
    found, count = (Point * _room(most_points(script)))(), c_int()
    game = CRules.of(rules), b"%d" % seed, script.encode()
    problem = _game_luck(network.address, *game, effort, found, rows, count)
    check(problem, "the game can't be replayed: ")
    return found[: count.value]


def most_points(script: str) -> int:
    """The most requests that a game with these moves can have."""
    return script.count(" ") + 2


def _room(count: int) -> int:
    """A power of two, since ctypes makes a type for each length of array."""
    return 1 << count.bit_length()


@lru_cache(maxsize=64)
def _shipped_network(thread: int) -> Evaluator:
    """A network remembers its last sums, so each thread gets its own."""
    return Evaluator(shipped_numbers("luck"), impatience=0, narrow=True)
