"""A learner of your own: expected SARSA that explores by softmax, in place of ε-greedy.

Try: pursuit train --preset research --pursuer examples/softmax_sarsa.py:SoftmaxSarsa
"""

from dataclasses import dataclass

import numpy as np

from pursuit.agents import Learner, epsilon_greedy
from pursuit.model import PursuitModel, evaluate


@dataclass
class SoftmaxSarsa(Learner):
    temperature: float = 0.2
    compiled = True

    def policy(self, values):
        weights = np.exp((np.array(values) - max(values)) / self.temperature)
        return weights / weights.sum()

    def choose(self, values, epsilon, rng):
        action = int(rng.choice(len(values), p=self.policy(values)))
        return action, values[action] < max(values)

    def choose_frozen(self, values, rng):
        return epsilon_greedy(values, 0.0, rng.random())

    def onward(self, values, step):
        return (self.policy(values) * values).sum()


if __name__ == "__main__":
    model = PursuitModel(preset="research", pursuer=SoftmaxSarsa(), state="relative", seed=0)
    for _ in range(2):
        steps = evaluate(model, 200)["mean_steps"]
        print(f"after {model.episodes_done} episodes: {steps:.0f} frozen steps")
        model.train(1000 - model.episodes_done)
