"""An agent from outside: in many games at once, and then as a player. Put your policy in `act`."""

import gymnasium
import numpy as np

from pursuit.model import PursuitModel, evaluate
from pursuit.model.env import Policy

rng = np.random.default_rng(0)
COMPASS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


def act(observations):
    """Head for where the evader was last seen, by a way that is not blocked."""
    own, blocked, evader = observations[..., 0:2], observations[..., 2:6], observations[..., 6:8]
    scores = (evader - own) @ COMPASS.T - 10 * blocked + 0.2 * rng.random(blocked.shape)
    return scores.argmax(axis=-1)


games = gymnasium.make_vec("SarsaPursuit-v0", 100, evader="random")
observations, _ = games.reset(seed=0)
caught = np.zeros(100, bool)
for _ in range(200):  # the step limit, so every game's first episode ends
    observations, rewards, terminated, truncated, _ = games.step(act(observations))
    caught |= terminated
print(f"In the environment, it caught {caught.sum()} of 100.")

model = PursuitModel(pursuer=Policy(act), evader="random", engine="mesa")
print(f"As a player, it takes {evaluate(model, 100)['mean_steps']:.0f} steps.")
