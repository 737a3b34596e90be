"""A pursuer that plans: it tries each action in imagined games, and takes the one that ends first.

Like the exact lower bound, it sees everything and knows that the evader runs straight away.
"""

from dataclasses import dataclass

from pursuit.agents import EAST, NORTH, SOUTH, WEST, Strategy, best_of
from pursuit.model import PursuitModel, evaluate, solve


@dataclass
class Rollouts(Strategy):
    games: int = 16  # that it imagines for each action
    depth: int = 12  # steps in each
    compiled = True
    omniscient = True

    def prepare(self, task):
        self.rules, self.rng = task.rules, task.rng

    def probabilities(self, knowledge):
        board, cells = knowledge.board, self.rules.cells_known(knowledge)
        lengths = [
            sum([self.imagine(board, cells, action) for _ in range(self.games)])
            for action in board.actions
        ]
        return best_of([-length for length in lengths])

    def imagine(self, board, cells, action):
        """The steps to a capture, if it takes this action and then mostly closes in."""
        for step in range(self.depth):
            cells, _, is_over = self.rules.draw(cells, (action, away(board, cells)), self.rng)
            if is_over:
                return step
            action = self.rng.integers(0, 4) if self.rng.random() < 0.1 else nearer(board, cells)
        return self.depth + board.distances[cells[0], cells[1]]


def away(board, cells):
    dx, dy = (
        board.xy[cells[1], 0] - board.xy[cells[0], 0],
        board.xy[cells[1], 1] - board.xy[cells[0], 1],
    )
    return (EAST if dx > 0 else WEST) if abs(dx) > abs(dy) else (NORTH if dy >= 0 else SOUTH)


def nearer(board, cells):
    gaps = [board.distances[after, cells[1]] for after in board.moves[cells[0]]]
    return gaps.index(min(gaps))


if __name__ == "__main__":
    game = {"evader": "flee", "evader.omniscient": True, "wander": 0, "evader.speed": 0.9}
    for name, pursuer in ("chase", "chase"), ("rollouts", Rollouts):
        model = PursuitModel(pursuer=pursuer, engine="compiled", **game)
        model.pursuers[0].omniscient = True
        print(f"{name:>11}: {evaluate(model)['mean_steps']:.2f} steps")
    print(f"lower bound: {solve(**game).floor_steps:.2f} steps")
