"""SARSA learns to catch an evader in the streets of a town.

The thesis names graphs in its section 2.1, and plays on a grid. Here a node is a crossing, a move
follows a street whatever its length, and an agent sees four moves far. The evader is slowed, since
one pursuer cannot corner an evader that is as fast and has a block to run round.
"""

from pursuit.batch import replay
from pursuit.model import PursuitModel, evaluate

model = PursuitModel(
    preset="research",
    map="streets:60:1",  # or a file that OSMnx has saved, such as "town.graphml"
    sight_range=4,
    evader="dodge",
    evader_speed=0.75,
    seed=0,
)
for episodes in (0, 5000, 95_000):
    model.train(episodes)
    frozen = evaluate(model)
    caught, steps = frozen["capture_rate"], frozen["mean_steps"]
    print(f"after {model.episodes_done} episodes: caught {caught:.0%}, in {steps:.0f} steps")

replay(model, "streets.gif")
print("One chase is in streets.gif.")
