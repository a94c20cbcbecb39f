"""The game, the search and the network again in C, for the many games that training takes.

A test holds it to the plain code, plan for plan. No bot plays with it.
"""

import ctypes
import os
import shlex
import subprocess
from functools import cache, lru_cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from grabuge_bots.learned.features import Rows
from grabuge_bots.learned.network import INPUTS_BY_FORMAT, Floats, Network
from grabuge_protocol import Game, GrabugeError

# The network's sizes. One that is smaller, as `expert`'s is, is padded with zeros.
SIZES = (INPUTS_BY_FORMAT[2], 128, 32)

_FLAGS = "-O3 -march=native -fwrapv -ffp-contract=off -shared -fPIC"
_Cards = ctypes.c_char * 209


class CompiledGame(ctypes.Structure):
    """`Game` of game.h."""

    _fields_ = (
        *[(name, ctypes.c_int) for name in ("players", "decks", "single", "turn_limit")],
        *[(name, ctypes.c_int) for name in ("seat", "turn", "idle", "moved", "over")],
        *[(name, ctypes.c_int) for name in ("dealt", "new_hands", "new_card")],
        ("random", ctypes.c_uint64),
        ("centre", _Cards),
        ("stock", _Cards),
        ("magazines", _Cards * 2),
        ("hands", _Cards * 8),
        ("piles", _Cards * 32),
    )

    @classmethod
    def copy_of(cls, game: Game, seed: int) -> "CompiledGame":
        """`game`, which must be in the phase `play` or over. `seed` decides later shuffles."""
        rules = game.rules
        copy = cls(rules.players, rules.decks, rules.discard == "one", rules.turn_limit)
        copy.seat, copy.turn, copy.idle = game.seat, game.turn, game.idle
        copy.over, copy.random = bool(game.result), seed
        copy.centre, copy.stock = game.centre.encode(), game.stock.encode()
        for name in "magazines", "hands", "piles":
            for field, cards in zip(getattr(copy, name), getattr(game, name), strict=False):
                field.value = cards.encode()
        return copy

    def margin(self) -> int:
        """How many fewer magazine cards team 0 has than team 1."""
        return len(self.magazines[1].value) - len(self.magazines[0].value)


class Player(ctypes.Structure):
    """`Player` of plan.h: a search with `network`, or else with the judge of `planner`."""

    _fields_ = (
        ("network", ctypes.c_void_p),
        ("nodes", ctypes.c_int),
        ("impatience", ctypes.c_double),
        ("noise", ctypes.c_double),
    )

    def __init__(
        self, network: Network | None, nodes: int, impatience: float = 0, noise: float = 0
    ) -> None:
        if not 0 <= nodes <= _constant("most_nodes"):
            raise ValueError(f"the compiled search has no room for {nodes} nodes")
        self._weights = None if network is None else _packed(network)
        address = None if self._weights is None else self._weights.ctypes.data
        super().__init__(address, nodes, impatience, noise)


class Lessons(NamedTuple):
    """Rows of inputs, and the gain that the network should give for each."""

    inputs: Rows
    gains: Floats


class _LessonWriter(ctypes.Structure):
    """`Lessons` of selfplay.c."""

    _fields_ = (
        ("decay", ctypes.c_double),
        ("win_bonus", ctypes.c_double),
        ("uses_luck", ctypes.c_int),
        ("seed", ctypes.c_uint64),
        ("inputs", ctypes.c_void_p),
        ("gains", ctypes.c_void_p),
        ("count", ctypes.c_int),
    )


class Engine:
    """The memory for one game at a time. Calls release the GIL, so give each thread its own."""

    def __init__(self) -> None:
        self._memory = ctypes.create_string_buffer(_constant("memory_size"))
        self._inputs = np.empty((_constant("most_lessons"), SIZES[0]), np.uint8)
        self._gains = np.empty(len(self._inputs), np.float32)
        library().start_memory(self._memory)

    def play_plan(self, game: CompiledGame, player: Player) -> float:
        """Make the mover's plan, and return its value without the player's impatience."""
        return float(library().play_plan(self._memory, ctypes.byref(game), ctypes.byref(player)))

    def play_out(self, game: CompiledGame, *players: Player) -> None:
        """Play to the end, with a player for each team."""
        library().play_out(self._memory, ctypes.byref(game), (Player * 2)(*players))

    def teach(
        self,
        game: CompiledGame,
        players: tuple[Player, Player],
        *,
        decay: float,
        win_bonus: float,
        uses_luck: bool,
    ) -> Lessons:
        """Play a new `game`, and give the lessons for the network of the first player.

        `decay` is the lambda of TD(lambda). Only a network that has learned to value requests
        can estimate luck.
        """
        game.dealt, game.new_hands = len(game.stock), (1 << game.players) - 1
        buffers = self._inputs.ctypes.data, self._gains.ctypes.data
        writer = _LessonWriter(decay, win_bonus, uses_luck, ~game.random, *buffers)
        sides = (Player * 2)(*players)
        library().teach(self._memory, ctypes.byref(game), sides, ctypes.byref(writer))
        return Lessons(self._inputs[: writer.count].copy(), self._gains[: writer.count].copy())


@cache
def library() -> ctypes.CDLL:
    """Compile selfplay.c for this processor with $CC, or else `cc`, and load it."""
    compiler = os.environ.get("CC") or "cc"
    source = Path(__file__).with_name("selfplay.c")
    with TemporaryDirectory() as folder:
        built = Path(folder, "selfplay.so")
        flags = *_FLAGS.split(), f"-DFIRST={SIZES[1]}", f"-DSECOND={SIZES[2]}"
        try:
            command = [*shlex.split(compiler), *flags, str(source), "-o", str(built)]
            subprocess.run(command, check=True, capture_output=True, text=True)
            loaded = ctypes.CDLL(str(built))
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            cause = getattr(error, "stderr", None) or error
            raise GrabugeError(
                f'compiled self-play needs GCC or Clang (set CC to one), but "{compiler}" failed:'
                f" {cause}"
            ) from None
    loaded.play_plan.restype = ctypes.c_double
    return loaded


def _constant(name: str) -> int:
    return ctypes.c_int.in_dll(library(), name).value


@lru_cache(maxsize=8)
def _packed(network: Network) -> NDArray[np.int16]:
    """The weights as `Network` of network.h, starting on a cache line."""
    inputs, first, second = SIZES
    weights1, biases1, weights2, biases2, weights3, biases3 = network.steps
    arrays = weights1, biases1, weights2.T, biases2, weights3, biases3
    shapes = (inputs, first), (first,), (second, first), (second,), (second,), (1,)
    parts = [
        np.pad(array, [(0, new - old) for new, old in zip(shape, array.shape, strict=True)]).ravel()
        for array, shape in zip(arrays, shapes, strict=True)
    ]
    size = sum(map(len, parts))
    memory = np.empty(size + 32, np.int16)
    start = -memory.ctypes.data % 64 // 2
    return np.concatenate(parts, out=memory[start : start + size])
