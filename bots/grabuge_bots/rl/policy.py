"""From a trained policy to a bot."""

from collections.abc import Callable

from grabuge_bots import Request
from grabuge_bots.rl.encoding import Observation, move_for, observe


def policy_bot(policy: Callable[[Observation], int]) -> Callable[[Request], str]:
    """A bot for `serve` or `play_game`, whose policy sees just what it saw in the environment."""

    def choose(request: Request) -> str:
        return move_for(request.view, policy(observe(request.view, request.legal)))

    return choose
