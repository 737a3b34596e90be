"""An agent from outside, on the PettingZoo environment. Put your deep RL policy in `act`."""

import numpy as np

from pursuit.model.env import parallel_env

rng = np.random.default_rng(0)
COMPASS = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])


def act(observation):
    """Head for where the evader was last seen, by a way that is not blocked."""
    own, blocked, evader = observation[0:2], observation[2:6], observation[6:8]
    return int(np.argmax(COMPASS @ (evader - own) - 10 * blocked + 0.2 * rng.random(4)))


env = parallel_env(evader="random", seed=0)
captures = 0
for _ in range(100):
    observations, _ = env.reset()
    while env.agents:
        actions = {name: act(observations[name]) for name in env.agents}
        observations, rewards, terminated, truncated, _ = env.step(actions)
    captures += terminated["pursuer_0"]
print(f"caught {captures} of 100")
