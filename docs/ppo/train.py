"""Train bot.py's network against `greedy` with MaskablePPO. It needs `pip install sb3-contrib`."""

import time
from typing import Any

import gymnasium
import numpy as np
import torch
from bot import SHAPES, WEIGHTS, network
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from score import score
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.vec_env import VecEnv

GAMES = 512
STEPS = 2**22
REPORTS = [STEPS >> halvings for halvings in range(7)]


class Games(VecEnv):  # type: ignore[misc]
    """The batch, behind the interface that Stable-Baselines3 has in place of Gymnasium's."""

    def __init__(self, count: int, **settings: Any) -> None:
        self.envs = gymnasium.make_vec(
            "grabuge_bots.rl:Grabuge-v0", count, autoreset_mode="SameStep", **settings
        )
        super().__init__(count, self.envs.single_observation_space, self.envs.single_action_space)

    def reset(self) -> Any:
        return self.envs.reset(seed=self._seeds[0])[0]

    def step_async(self, actions: Any) -> None:
        self.actions = actions

    def step_wait(self) -> Any:
        seen, rewards, over, _, _ = self.envs.step(self.actions)
        return seen, rewards, over, [{} for _ in over]

    def env_method(self, name: str) -> Any:
        return getattr(self.envs, name)()

    def get_attr(self, name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.envs, name)] * self.envs.num_envs

    close = set_attr = env_is_wrapped = None  # abstract, and not used in training


class Network(BaseFeaturesExtractor):  # type: ignore[misc]
    """bot.py's network, with weights that PyTorch can train."""

    def __init__(self, space: Any) -> None:
        super().__init__(space, features_dim=98)
        spreads = {"cards": 0.1, "ranks": 0.1, "counts": 0.1, "out": 0.02, "fit": 0.0}
        self.weights = torch.nn.ParameterDict(
            {name: spreads[name] * torch.randn(shape) for name, shape in SHAPES.items()}
        )

    def forward(self, seen: Any) -> Any:
        return network(self.weights, seen, torch)


class Policy(MaskableActorCriticPolicy):  # type: ignore[misc]
    """Takes the network's outputs as they are, where the usual policy adds a layer."""

    def _build(self, lr_schedule: Any) -> None:
        self._build_mlp_extractor()
        self.action_net = lambda outputs: outputs[:, :97]
        self.value_net = lambda outputs: outputs[:, 97:]
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1))


def main() -> None:
    """Print the learning curve, and save the weights at each of its points."""
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # The checks are slow.
    model = MaskablePPO(
        Policy,
        Games(GAMES, opponent="greedy", reward="margin"),
        learning_rate=lambda remaining: 0.01 * remaining,
        n_steps=16,
        batch_size=1024,
        n_epochs=1,  # New steps cost less than a second pass over old ones.
        gamma=0.95,
        gae_lambda=0.7,
        ent_coef=0.01,
        policy_kwargs={"features_extractor_class": Network, "net_arch": []},
        seed=1,
        device="cpu",
    )

    def report(*_: Any) -> bool:
        if model.num_timesteps in REPORTS:
            tensors = model.policy.features_extractor.weights
            weights = {name: tensor.detach().numpy() for name, tensor in tensors.items()}
            np.savez(WEIGHTS, **weights)
            print(
                f"{model.num_timesteps:>9,} steps {time.process_time():4.0f} CPU seconds"
                f" {score(weights):6.1%} against greedy",
                flush=True,
            )
        return True

    model.learn(STEPS, report)


if __name__ == "__main__":
    main()
