"""How well the network plays against `greedy`, measured in a batch."""

from typing import Any

import gymnasium
import numpy as np
from bot import best_actions


def score(weights: Any, games: int = 1000, **settings: Any) -> float:
    """The share of the points. Each environment counts once, or short games would count more."""
    envs = gymnasium.make_vec("grabuge_bots.rl:Grabuge-v0", games, **settings)
    seen, info = envs.reset(seed=1_000_000)
    results, playing = np.zeros(games), np.ones(games, bool)
    while playing.any():
        masks = info["action_mask"]
        actions = masks.argmax(1)
        actions[playing] = best_actions(weights, seen[playing], masks[playing])
        seen, rewards, over, _, info = envs.step(actions)
        results += rewards * playing
        playing &= ~over
    return float(results.mean() + 1) / 2
