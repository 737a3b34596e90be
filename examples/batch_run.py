"""Sweep α with Mesa's own batch_run, and plot the learning curves."""

import matplotlib.pyplot as plt
import mesa
import pandas as pd

from pursuit.batch import STYLE, EpisodeModel

if __name__ == "__main__":  # the worker processes import this file
    rows = mesa.batch_run(
        EpisodeModel,
        parameters={
            "preset": "research",
            "alpha": [0.2, 0.8],
            "seed": range(4),
            "episodes": 5000,
            "frozen_episodes": 500,  # played after training, and reported in a run's last row
        },
        max_steps=5000,  # a step is an episode, and the default would stop at 1,000
        data_collection_period=1,  # the default keeps only the last row
        number_processes=2,
    )
    episodes = pd.DataFrame(rows)
    curves = episodes.pivot_table(index="episode", columns="alpha", values="recent_reward")
    print(curves.tail(1))
    print(episodes.groupby("alpha")["frozen_steps"].mean())
    plt.style.use(STYLE)
    plt.plot(curves, label=[f"α = {alpha}" for alpha in curves])
    plt.gca().set(xlabel="Episode", ylabel="Mean reward of the last 1,000")
    plt.legend()
    plt.savefig("batch_run.png")
