"""The game as a PettingZoo AEC environment."""

import secrets
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray
from pettingzoo import AECEnv

from grabuge_bots.rl.arguments import checked_rules, chosen_start
from grabuge_bots.rl.encoding import (
    ACTIONS,
    MAX_VALUE,
    Observation,
    move_for,
    observation_size,
    observe,
    state,
    state_size,
)
from grabuge_protocol import Game, GrabugeError, IllegalMoveError, Rules
from grabuge_protocol.game.shuffle import derive
from grabuge_protocol.wire.position import format_position

_SET_BY_RESET = (
    "agent_selection",
    "agents",
    "num_agents",
    "rewards",
    "terminations",
    "truncations",
    "infos",
)


class _NotResetError(GrabugeError, AttributeError):
    """Also an AttributeError, so that `hasattr` still answers."""


class GrabugeEnv(AECEnv):  # type: ignore[misc]
    """A step is one move, so an agent takes several steps in a row."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "grabuge_v1",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(self, rules: Rules | None, render_mode: str | None) -> None:
        super().__init__()
        rules = checked_rules(rules)
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise GrabugeError(f"render_mode must be ansi, human or None, not {render_mode!r}")
        self.render_mode = render_mode
        self.possible_agents = [f"seat_{seat}" for seat in range(rules.players)]
        shape = (observation_size(rules.players),)
        self.action_spaces: dict[str, spaces.Space[Any]] = {
            agent: spaces.Discrete(ACTIONS) for agent in self.possible_agents
        }
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(0.0, MAX_VALUE, shape, np.float32),
                action_mask=spaces.Box(0, 1, (ACTIONS,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.state_space = spaces.Box(0.0, MAX_VALUE, (state_size(rules.players),), np.float32)
        self._rules = rules
        self._next_seed: int | None = None  # not drawn ahead, or copies would deal the same games
        self._game: Game | None = None

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in _SET_BY_RESET:
                raise _NotResetError("call reset() before using the environment")
            return object.__getattribute__(self, name)

    @property
    def game(self) -> Game:
        """The game in progress, hidden cards and all: for logs and critics, not for a policy."""
        if self._game is None:
            raise GrabugeError("call reset() before using the environment")
        return self._game

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        """The same for every agent."""
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        """The same for every agent and table."""
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        """Deal the cards of `grabuge game --seed SEED`. That seed decides later resets too.

        `options={"game": game}` starts from a copy of that `Game` instead.
        """
        start = chosen_start(options, self._rules)
        seed = self._next_seed if seed is None else int(seed)
        if seed is not None:
            self._next_seed = derive(seed, "next game", 64)
        self._game = start or Game(self._rules, secrets.randbits(64) if seed is None else seed)
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[self._game.seat]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}

    def observe(self, agent: str) -> Observation:
        """The agent's view. Only the mover has actions in its mask."""
        if agent not in self.possible_agents:
            raise GrabugeError(f"the agents are {', '.join(self.possible_agents)}, not {agent!r}")
        game, seat = self.game, self.possible_agents.index(agent)
        return observe(game.view(seat), game.legal_moves() if seat == game.seat else ())

    def state(self) -> NDArray[np.float32]:
        """The hidden cards too, for a critic."""
        return state(self.game)

    def last(self, observe: bool = True) -> Any:
        """The mover's observation, reward, termination, truncation and `info`."""
        self._check_running()
        return super().last(observe)

    def _check_running(self) -> None:
        if not self.agents:
            raise GrabugeError("the game is over and every agent has left: call reset()")

    def step(self, action: int | None) -> None:
        """Make the mover's move. An illegal one loses the game, as it does before the referee."""
        self._check_running()
        game = self.game
        if game.result:
            if action is not None:
                raise GrabugeError("the game is over: step each agent with None, or call reset()")
            self._was_dead_step(action)
            return
        move = move_for(game.view(), action)  # type: ignore[arg-type]
        try:
            game.apply(move)
        except IllegalMoveError as error:
            self.infos[self.agent_selection]["cause"] = str(error)
            game.forfeit("illegal")
        self.agent_selection = self.possible_agents[game.seat]
        self._settle(game)
        if self.render_mode == "human":
            self.render()

    def _settle(self, game: Game) -> None:
        if game.result:
            winner = game.result.winner
            for seat, agent in enumerate(self.possible_agents):
                self.rewards[agent] = 0.0 if winner is None else 1.0 if seat % 2 == winner else -1.0
                self.terminations[agent] = True
                self.infos[agent]["reason"] = game.result.reason
            self._accumulate_rewards()

    def render(self) -> str | None:
        """The mover's `position` line: returned for `ansi`, and printed for `human`."""
        line = format_position(self.game.view())
        if self.render_mode == "human":
            print(line)
        return line if self.render_mode == "ansi" else None

    def close(self) -> None:
        """There is nothing to release."""
