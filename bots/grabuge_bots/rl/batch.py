"""Games that are stepped together in the core. core/batch.c is the other half."""

import secrets
from collections.abc import Mapping, Sequence
from ctypes import POINTER, Structure, addressof, c_char_p, c_int, c_size_t, c_void_p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from grabuge_bots.builtin.book import MAXIMS
from grabuge_bots.builtin.searching import SearchingBot
from grabuge_bots.core.binding import GAME_SIZE, CGame, CRules, check, function, library
from grabuge_bots.kit.judges import own_search
from grabuge_bots.play import load_bot, option_values
from grabuge_bots.rl.arguments import checked_rules
from grabuge_bots.rl.encoding import ACTIONS, observation_size
from grabuge_protocol import Game, GrabugeError, Rules
from grabuge_protocol.wire.options import OptionValue

MAX_GAMES = 1 << 20
_REWARDS = ("win", "margin")
_OPPONENTS = (None, "random", "greedy", "book")  # in the core's order. All later ones search.
_STATUS = np.dtype(
    [
        ("seed", np.uint64),
        ("reward", np.float32),
        ("paid", np.int32),
        ("seat", np.int8),
        ("result", np.int8),
        ("terminated", np.bool_),
        ("illegal", np.bool_),
    ],
    align=True,
)
_ARRAYS = ("twisters", "games", "statuses", "masks", "actions")


class _CBatch(Structure):
    _fields_ = (
        ("rules", CRules),
        *((name, c_int) for name in ("count", "margin_reward", "opponent", "maxims")),
        *((name, c_void_p) for name in ("search", "player", *_ARRAYS)),
    )


_Batch, _Array = POINTER(_CBatch), c_void_p
_reset = function("batch_reset", c_char_p, _Batch, _Array, _Array, _Array, POINTER(CGame))
_observe = function("batch_observe", None, _Batch, _Array)
_step = function("batch_step", c_char_p, _Batch, _Array)
_TWISTER_SIZE = c_size_t.in_dll(library, "twister_size").value


class Batch:
    """`count` games. Each call writes `statuses` and `masks` anew."""

    def __init__(
        self,
        count: int,
        rules: Rules | None = None,
        opponent: str | None = "greedy",
        opponent_options: Mapping[str, OptionValue] | None = None,
        reward: str = "win",
    ) -> None:
        rules = checked_rules(rules)
        if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_GAMES:
            raise GrabugeError(f"num_envs must be from 1 to {MAX_GAMES:,}, not {count!r}")
        if reward not in _REWARDS:
            raise GrabugeError(f'reward must be "win" or "margin", not {reward!r}')
        if not isinstance(opponent, str | None):
            raise GrabugeError(f"opponent must be a built-in's name or None, not {opponent!r}")
        if not isinstance(opponent_options, Mapping | None):
            raise GrabugeError(f"opponent_options must be a dict, not {opponent_options!r}")
        if opponent_options and opponent is None:
            raise GrabugeError("opponent_options needs an opponent")
        self._arguments = count, rules, opponent, opponent_options, reward
        self.rules, self.shape = rules, (count, observation_size(rules.players))
        self.started = False
        twisters = rules.players // 2 if opponent == "random" else 0
        self.twisters = np.zeros((count, twisters * _TWISTER_SIZE), np.uint8)
        self.games = np.zeros((count, GAME_SIZE), np.uint8)
        self.statuses = np.zeros(count, _STATUS)
        self.masks = np.zeros((count, ACTIONS), np.int8)
        self.actions = np.zeros(count, np.int64)
        arrays = {name: getattr(self, name).ctypes.data for name in _ARRAYS}
        self._core = _CBatch(CRules.of(rules), count, reward == "margin", **arrays)
        self._bot = None if opponent is None else load_bot(opponent)
        if self._bot:
            self._options = option_values(self._bot, opponent_options or {}, self._bot.name)
            follows = [bool(self._options.get(maxim)) for maxim in MAXIMS]
            self._core.maxims = sum(bit << place for place, bit in enumerate(follows))
        self._core.opponent = (*_OPPONENTS, opponent).index(opponent)
        self._for_this_thread()  # A bad weights file is refused now.

    def _for_this_thread(self) -> _CBatch:
        """The core's batch, with a search and a network that no other thread is using."""
        if isinstance(self._bot, SearchingBot):
            self._search, self._player = own_search(), self._bot.player(self._options)
            self._core.search, self._core.player = self._search.address, addressof(self._player)
        return self._core

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has arrays of its own, so the core's pointers are made again."""
        arrays = [getattr(self, name) for name in _ARRAYS]
        return Batch, self._arguments, (self.started, arrays)

    def __setstate__(self, state: tuple[bool, list[NDArray[Any]]]) -> None:
        self.started, arrays = state
        for name, array in zip(_ARRAYS, arrays, strict=True):
            getattr(self, name)[:] = array

    def reset(
        self,
        seeds: Sequence[int | None],
        start: Game | None = None,
        chosen: NDArray[np.bool_] | None = None,
    ) -> NDArray[np.float32]:
        """Begin the games that are `chosen`, or all, and return every observation.

        Where its seed is None, a game follows from the last one, or is random if it is the first.
        """
        for seed in seeds:
            if seed is not None and not (isinstance(seed, int | np.integer) and 0 <= seed < 2**64):
                raise GrabugeError(f"a seed is a whole number from 0 to 2**64 - 1, not {seed!r}")
        if chosen is None:
            chosen = np.ones(len(seeds), np.bool_)
        else:
            self.check_started()
        if not self.started:
            seeds = [secrets.randbits(64) if seed is None else seed for seed in seeds]
        observations = np.empty(self.shape, np.float32)
        numbers = np.array([seed or 0 for seed in seeds], np.uint64)
        given = np.array([seed is not None for seed in seeds])
        core, copy = self._for_this_thread(), CGame.copy_of(start) if start else None
        for games, pointer in ((chosen & given, numbers.ctypes.data), (chosen & ~given, None)):
            check(_reset(core, observations.ctypes.data, games.ctypes.data, pointer, copy))
        if not chosen.all():
            _observe(core, observations.ctypes.data)
        self.started = True
        return observations

    def restart(self, observations: NDArray[np.float32], chosen: NDArray[np.bool_]) -> None:
        """Begin the next game wherever `chosen` is true, and rewrite those observations."""
        core = self._for_this_thread()
        check(_reset(core, observations.ctypes.data, chosen.ctypes.data, None, None))

    def step(self, actions: Any) -> NDArray[np.float32]:
        """Take an action in each game, or begin the next where one has terminated."""
        self.check_started()
        actions = np.asarray(actions)
        if actions.shape != self.actions.shape:
            raise GrabugeError(
                f"give an action for each game: shape {self.actions.shape}, not {actions.shape}"
            )
        if actions.dtype.kind not in "iu":
            raise GrabugeError(f"an action is a whole number from 0 to 96, not {actions.dtype}")
        self.actions[:] = actions
        observations = np.empty(self.shape, np.float32)
        check(_step(self._for_this_thread(), observations.ctypes.data))
        return observations

    def check_started(self) -> None:
        """Raise GrabugeError if there has been no `reset`."""
        if not self.started:
            raise GrabugeError("call reset() before using the environment")
