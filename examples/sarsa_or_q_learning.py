"""Is Q-learning any better than SARSA here? Compare them seed by seed, with 95% intervals."""

from pursuit.batch import interval, sweep

runs = sweep({"pursuer": ["sarsa", "q_learning"]}, seeds=10, preset="research")
steps = runs.pivot(index="seed", columns="pursuer", values="frozen_steps")
steps["difference"] = steps["q_learning"] - steps["sarsa"]
for name in steps:
    print("{}: {:.1f} frozen steps, from {:.1f} to {:.1f}".format(name, *interval(steps[name])))
