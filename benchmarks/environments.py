"""How fast are the learning environments?

    pip install open_spiel pgx
    python -m benchmarks.environments --baseline OTHER/bin/grabuge-arena

Each environment plays random legal actions, and makes an observation and a mask at every step.
The actions are chosen in a first pass, and only their replay is timed. All take turns, so that a
change in the machine's load falls on each alike.
"""

import subprocess
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from statistics import median
from typing import Any

import click
import gymnasium
import numpy as np
from numpy.typing import NDArray

from benchmarks.rig import baseline_option
from grabuge_bots import rl

BATCH = 1024
ROUNDS = 5
ID = "grabuge_bots.rl:Grabuge-v0"

Replay = Callable[[], int]  # plays the chosen actions again, and gives the number of steps
_rng = np.random.default_rng(1)


def any_legal(masks: Any) -> NDArray[np.int64]:
    """A random legal action for each mask."""
    actions: NDArray[np.int64] = (np.asarray(masks) * _rng.random(masks.shape)).argmax(-1)
    return actions


def recorded(play: Callable[[Callable[[Any], Any]], int]) -> Replay:
    """`play` takes a policy from masks to actions. Run it once, and keep the actions."""
    actions = []

    def choose(masks: Any) -> Any:
        chosen = any_legal(masks)
        actions.append(chosen if chosen.ndim else int(chosen))
        return actions[-1]

    play(choose)
    return lambda: play(partial(next, iter(actions)))


def pettingzoo(steps: int = 5000) -> Replay:
    """Our environment in Python."""
    env = rl.env()

    def play(policy: Callable[[Any], Any]) -> int:
        env.reset(seed=1)
        for _ in range(steps):
            if env.game.result:
                env.reset()
            env.step(policy(env.last()[0]["action_mask"]))
        return steps

    return recorded(play)


def single(steps: int = 10_000) -> Replay:
    """Our Gymnasium environment, one game at a time."""
    env = gymnasium.make(ID, opponent=None)

    def play(policy: Callable[[Any], Any]) -> int:
        _, info = env.reset(seed=1)
        for _ in range(steps):
            _, _, over, _, info = env.step(policy(info["action_mask"]))
            if over:
                _, info = env.reset()
        return steps

    return recorded(play)


def batch(opponent: str | None, steps: int = 400) -> Replay:
    """Our batch. An opponent's moves take time, and don't count as steps."""
    envs = gymnasium.make_vec(ID, BATCH, opponent=opponent, autoreset_mode="SameStep")

    def play(policy: Callable[[Any], Any]) -> int:
        _, info = envs.reset(seed=1)
        for _ in range(steps):
            *_, info = envs.step(policy(info["action_mask"]))
        return steps * BATCH

    return recorded(play)


def open_spiel(name: str, steps: int = 10_000) -> Replay:
    """A game of OpenSpiel's. Chance's moves take time, and don't count as steps."""
    game = import_module("pyspiel").load_game(name)
    observation = import_module("open_spiel.python.observation").make_observation(game)
    chance: list[int] = []

    def play(policy: Callable[[Any], Any]) -> int:
        state, made, first, dealt = game.new_initial_state(), 0, not chance, iter(chance)
        while made < steps:
            if state.is_terminal():
                state = game.new_initial_state()
            elif state.is_chance_node():
                if first:
                    outcomes, odds = zip(*state.chance_outcomes(), strict=True)
                    chance.append(int(_rng.choice(outcomes, p=odds)))
                state.apply_action(next(dealt))
            else:
                observation.set_from(state, state.current_player())
                mask = state.legal_actions_mask()
                state.apply_action(policy(np.array(mask) if first else mask))
                made += 1
        return steps

    return recorded(play)


def pgx(name: str, steps: int) -> Replay:
    """A game of Pgx's, compiled by JAX for the CPU, with its own autoreset."""
    jax, env = import_module("jax"), import_module("pgx").make(name)
    auto_reset = import_module("pgx.experimental").auto_reset
    step = jax.jit(jax.vmap(auto_reset(env.step, env.init)))
    start, *keys = jax.random.split(jax.random.PRNGKey(1), (steps + 1, BATCH))
    first = jax.jit(jax.vmap(env.init))(start)

    def play(policy: Callable[[Any], Any]) -> int:
        state = first
        for key in keys:
            state = step(state, policy(state.legal_action_mask), key)
        jax.block_until_ready(state)
        return steps * BATCH

    return recorded(play)


ENVIRONMENTS: dict[str, Callable[[], Replay]] = {
    "PettingZoo": pettingzoo,
    "Gymnasium, single": single,
    "batch": partial(batch, None),
    "batch against `greedy`": partial(batch, "greedy"),
    "batch against `master`": partial(batch, "master", 10),
    "OpenSpiel `gin_rummy`": partial(open_spiel, "gin_rummy"),
    "OpenSpiel `crazy_eights`": partial(open_spiel, "crazy_eights"),
    "Pgx `sparrow_mahjong`": partial(pgx, "sparrow_mahjong", 20),
    "Pgx `leduc_holdem`": partial(pgx, "leduc_holdem", 200),
}


def speed(replay: Replay) -> float:
    """Steps for each CPU second, of all this process's threads."""
    began = time.process_time()
    return replay() / (time.process_time() - began)


def baseline_speed(arena: str) -> float:
    """That of another install's PettingZoo environment."""
    script = "from benchmarks.environments import *; print(speed(pettingzoo()))"
    command = [str(Path(arena).with_name("python")), "-c", script]
    return float(subprocess.check_output(command, cwd=Path(__file__).parents[1]))


@click.command()
@baseline_option
def main(baseline: str | None) -> None:
    """Print each environment's median speed, and the median of its ratios to the first."""
    timers = {"PettingZoo, baseline": partial(baseline_speed, baseline)} if baseline else {}
    for name, prepare in ENVIRONMENTS.items():
        try:
            timers[name] = partial(speed, prepare())
        except ModuleNotFoundError as error:
            print(f"{name} is left out: {error}")
    rounds = np.array([[timer() for timer in timers.values()] for _ in range(ROUNDS)])
    print("| environment | steps for each CPU second | ratio | range |\n| --- | --- | --- | --- |")
    for name, speeds in zip(timers, rounds.T, strict=True):
        ratios = speeds / rounds[:, 0]
        print(
            f"| {name} | {float(f'{median(speeds):.3g}'):,.0f} | {median(ratios):.1f}"
            f" | {min(ratios):.1f} to {max(ratios):.1f} |"
        )


if __name__ == "__main__":
    main()
