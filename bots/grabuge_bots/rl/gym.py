"""The game as a Gymnasium environment, single or batched. Both are a Batch."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Env, spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from grabuge_bots.rl.arguments import chosen_start
from grabuge_bots.rl.batch import Batch
from grabuge_bots.rl.encoding import ACTIONS, MAX_VALUE, checked_action
from grabuge_protocol import GrabugeError

_Array = NDArray[Any]
_Info = dict[str, Any]
_INFO_KEYS = ("seat", "seed", "result", "illegal")  # besides `action_mask`


def _spaces(batch: Batch, render_mode: str | None) -> tuple[spaces.Box, spaces.Space[Any]]:
    if render_mode is not None:
        raise GrabugeError("this environment doesn't render: rl.env() does")
    return spaces.Box(0.0, MAX_VALUE, batch.shape[1:], np.float32), spaces.Discrete(ACTIONS)


class SingleEnv(Env[_Array, Any]):
    """One game at a time. `settings` are those of a Batch."""

    def __init__(self, render_mode: str | None = None, **settings: Any) -> None:
        self._batch = Batch(1, **settings)
        self.observation_space, self.action_space = _spaces(self._batch, render_mode)
        self._over = False

    def reset(
        self, *, seed: int | None = None, options: _Info | None = None
    ) -> tuple[_Array, _Info]:
        """Deal the cards of `grabuge game --seed SEED`, or start from `options["game"]`."""
        [observation] = self._batch.reset([seed], chosen_start(options, self._batch.rules))
        super().reset(seed=None if seed is None else int(seed))
        self._over = False
        return observation, self._status()[1]

    def step(self, action: Any) -> tuple[_Array, float, bool, bool, _Info]:
        """Make one move, and let the opponents make any that follow."""
        if self._over:
            raise GrabugeError("the game is over: call reset()")
        observation = self._batch.step([checked_action(action)])[0]
        reward, info = self._status()
        return observation, reward, self._over, False, info

    def _status(self) -> tuple[float, _Info]:
        seed, reward, _, seat, result, over, illegal = self._batch.statuses.item(0)
        self._over = bool(over)
        info = dict(zip(_INFO_KEYS, (seat, np.uint64(seed), result, illegal), strict=True))
        return reward, info | {"action_mask": self._batch.masks[0].copy()}

    def action_masks(self) -> _Array:
        """Whether each action is legal."""
        self._batch.check_started()
        mask: _Array = self._batch.masks[0].astype(np.bool_)
        return mask


class BatchEnv(VectorEnv[_Array, _Array, _Array]):
    """`num_envs` games, stepped in one call to the core. Every array that it returns is new."""

    def __init__(
        self,
        num_envs: int = 1,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        render_mode: str | None = None,
        **settings: Any,
    ) -> None:
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(mode.value for mode in AutoresetMode)
            raise GrabugeError(
                f"autoreset_mode is one of {modes}, not {autoreset_mode!r}"
            ) from None
        self._batch = Batch(num_envs, **settings)
        self.num_envs = num_envs
        self.metadata = {"autoreset_mode": self.autoreset_mode, "render_modes": []}
        self.single_observation_space, self.single_action_space = _spaces(self._batch, render_mode)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: _Info | None = None
    ) -> tuple[_Array, _Info]:
        """Game `i` gets `seed + i`, or its own from a list. `options["reset_mask"]` picks games."""
        start = chosen_start(options, self._batch.rules)
        count, chosen = self.num_envs, (options or {}).get("reset_mask")
        if isinstance(seed, int | np.integer):
            seed = range(seed, int(seed) + count)
        seeds = [None] * count if seed is None else seed
        if np.array(seeds, object).shape != (count,):
            raise GrabugeError(f"give one seed, or one for each of the {count} games")
        if chosen is not None:
            chosen = np.array(chosen, np.bool_)
            if chosen.shape != (count,):
                raise GrabugeError(f"reset_mask needs a value for each of the {count} games")
        observations = self._batch.reset(seeds, start, chosen)
        super().reset(seed=None if seeds[0] is None else int(seeds[0]))
        return observations, self._info(np.ones(count, np.bool_))

    def step(self, actions: _Array) -> tuple[_Array, _Array, _Array, _Array, _Info]:
        """Make one move in each game, and let the opponents make any that follow."""
        batch, count = self._batch, self.num_envs
        if self.autoreset_mode is AutoresetMode.DISABLED and batch.statuses["terminated"].any():
            raise GrabugeError('a game is over: call reset(options={"reset_mask": terminated})')
        observations = batch.step(actions)
        rewards, over = batch.statuses["reward"].copy(), batch.statuses["terminated"].copy()
        endings: _Info = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and over.any():
            last = np.full(count, None)
            for index in np.flatnonzero(over):
                last[index] = observations[index].copy()
            endings = {"final_obs": last, "final_info": self._info(over)}
            endings |= {"_final_obs": over.copy(), "_final_info": over.copy()}
            batch.restart(observations, over)
        info = self._info(np.ones(count, np.bool_)) | endings
        return observations, rewards, over, np.zeros(count, np.bool_), info

    def _info(self, games: _Array) -> _Info:
        """In Gymnasium's form, where `_KEY` says which games `KEY` has a value for."""
        info = {key: self._batch.statuses[key].copy() for key in _INFO_KEYS}
        info["action_mask"] = self._batch.masks.copy()
        return info | {f"_{key}": games.copy() for key in info}

    def action_masks(self) -> _Array:
        """Whether each action is legal, in each game."""
        self._batch.check_started()
        return self._batch.masks.astype(np.bool_)
