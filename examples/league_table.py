"""Which of three learners is best, against which evaders, and is the difference real?"""

from pursuit.batch import compare, sweep

learners = ["sarsa", "expected_sarsa", "q_learning"]
maps = ["thesis", "rooms"]
sweep(
    {"pursuer": learners, "map": maps},
    seeds=5,
    out="learners",
    keep_runs=True,
    preset="research",
    evader="flee",
    episodes=50_000,
)
table = compare(["run:learners", "chase"], ["flee", "random", "hide"], maps, out="league")
print(table)
