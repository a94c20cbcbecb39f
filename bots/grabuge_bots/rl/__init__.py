"""Reinforcement learning: docs/reinforcement-learning.md is the manual.

Only the environments need Gymnasium and PettingZoo, so a trained bot plays without them.
"""

from contextlib import suppress
from typing import TYPE_CHECKING

from grabuge_bots.rl.encoding import action_for, move_for, observe
from grabuge_bots.rl.imitation import dataset
from grabuge_bots.rl.policy import policy_bot
from grabuge_protocol import GrabugeError, Rules

if TYPE_CHECKING:
    from grabuge_bots.rl.environment import GrabugeEnv

__all__ = ["action_for", "dataset", "env", "move_for", "observe", "policy_bot"]

with suppress(ModuleNotFoundError):
    import gymnasium

    gymnasium.register(
        "Grabuge-v0",
        entry_point="grabuge_bots.rl.gym:SingleEnv",
        vector_entry_point="grabuge_bots.rl.gym:BatchEnv",
        # The wrappers that make these checks would hide `action_masks`.
        order_enforce=False,
        disable_env_checker=True,
    )


def env(rules: Rules | None = None, render_mode: str | None = None) -> "GrabugeEnv":
    """A PettingZoo AEC environment with an agent for each seat."""
    try:
        from grabuge_bots.rl.environment import GrabugeEnv
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in ("pettingzoo", "gymnasium"):
            raise
        raise GrabugeError(
            "the learning environment needs PettingZoo, which is in the extra rl:"
            " run pip install '.[rl]' in grabuge's folder"
        ) from None
    return GrabugeEnv(rules, render_mode)
