"""The classic predators' game: four pursuers learn to close all four sides of their prey."""

from pursuit.agents import StateEncoding
from pursuit.model import PursuitModel, evaluate

SIZE = 7


class Post(StateEncoding):
    """Where the prey is from here, and which of its four sides are still open."""

    compiled = True

    def shape(self, board):
        return 2 * SIZE - 1, 2 * SIZE - 1, 16

    def encode(self, knowledge):
        (x, y), prey, open_sides = knowledge.pos, knowledge.target, 0
        for side in range(4):
            cell = knowledge.board.moves[prey.cell, side]
            open_sides += (cell != prey.cell and cell not in knowledge.teammates) << side
        return prey.pos[0] - x + SIZE - 1, prey.pos[1] - y + SIZE - 1, open_sides


model = PursuitModel(
    map=f"open:{SIZE}x{SIZE}",
    n_pursuers=4,
    surround=True,
    blocking=True,
    evader="random",
    state=Post,
    share_q=True,
    alpha=0.1,
    alpha_min=0.02,
    seed=0,
)
for episodes in (0, 500, 19_500):
    model.train(episodes)
    frozen = evaluate(model)
    caught, steps = frozen["capture_rate"], frozen["mean_steps"]
    print(f"after {model.episodes_done} episodes: caught {caught:.0%}, in {steps:.0f} steps")
