"""Train Stable-Baselines3's PPO as the pursuer, and set it beside SARSA and the lower bound.

It needs `pip install stable-baselines3`, and takes a few minutes on one core.
"""

import gymnasium
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv

from pursuit.batch import replay
from pursuit.model import PursuitModel, evaluate, solve
from pursuit.model.env import Policy

STEPS = 3_000_000


class ForBaselines(VecEnv):
    """Stable-Baselines3 has a vector interface of its own, which resets a game as it ends."""

    def __init__(self, games):
        self.games = games
        super().__init__(games.num_envs, games.single_observation_space, games.single_action_space)

    def reset(self):
        return self.games.reset(seed=self._seeds)[0]

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        observations, rewards, terminated, truncated, _ = self.games.step(self.actions)
        over, infos = terminated | truncated, [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(over):
            infos[game]["terminal_observation"] = observations[game]
            infos[game]["TimeLimit.truncated"] = truncated[game]
        return self.games.reset(options={"reset_mask": over})[0], rewards, over, infos

    def get_attr(self, name, indices=None):
        return [getattr(self.games, name)] * self.num_envs

    def env_is_wrapped(self, wrapper_class, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.games.close()

    set_attr = env_method = None  # PPO does not use them


def probabilities(observation):
    """The trained network's probability of each action."""
    with torch.no_grad():
        return ppo.policy.get_distribution(torch.tensor(observation[None])).distribution.probs


def report(name, model):
    result = evaluate(model, 1000)
    print(f"{name}: {result['mean_steps']:.1f} steps, caught {result['capture_rate']:.1%}")


torch.set_num_threads(1)
games = ForBaselines(gymnasium.make_vec("SarsaPursuit-v0", 256))
ppo = PPO(
    "MlpPolicy",
    games,
    learning_rate=lambda left: 0.003 * left,
    n_steps=32,
    batch_size=1024,
    n_epochs=4,
    gamma=0.95,
    gae_lambda=0.9,
    ent_coef=0.01,
    policy_kwargs={"activation_fn": torch.nn.ReLU},
    seed=0,
)
ppo.learn(STEPS)
outsider = PursuitModel(pursuer=Policy(probabilities), engine="mesa")
report(f"PPO after {STEPS:,} steps", outsider)
replay(outsider, "ppo.gif")

sarsa = PursuitModel(seed=0)
while sarsa.steps < STEPS:
    sarsa.train(100)
report(f"SARSA after {sarsa.steps:,} steps", sarsa)
print(f"The lower bound: {solve().floor_steps:.1f} steps")
