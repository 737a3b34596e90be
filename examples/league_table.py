"""Which of three learners is best, against which evaders, and is the difference real?"""

from pursuit.batch import compare, sweep

learners = ["sarsa", "q_learning", "replay_sarsa"]
maps = ["thesis", "rooms"]
rules = {"evader_speed": 0.75}  # at full speed, one pursuer can never catch dodge

training = {"preset": "research", "evader": "flee", "episodes": 10_000}
sweep({"pursuer": learners, "map": maps}, 5, "learners", keep_runs=True, **training, **rules)

table = compare(["run:learners", "chase"], ["flee", "random", "dodge"], maps, out="league", **rules)
print(table)
