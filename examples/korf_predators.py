"""Korf's four predators close in on their prey on a torus (Korf, 1992).

Each is drawn to the prey and pushed away by the nearest other predator, and nothing is learned.
Unlike his, these move at once and not one by one, the grid is 20 × 20 and not 100 × 100, ties are
broken by chance, and the prey is `dodge`, which keeps away from the nearest predator.
"""

from pursuit.agents import Strategy, best_of
from pursuit.model import PursuitModel, evaluate


class Greedy(Strategy):
    compiled = True

    def __init__(self, repulsion: float = 0.0):
        self.repulsion = repulsion

    def probabilities(self, knowledge):
        board, scores = knowledge.board, []
        for action in board.actions:
            cell = board.moves[knowledge.cell, action]
            nearest = min([board.gap(cell, mate) for mate in knowledge.teammates])
            to_prey = max(1, board.gap(cell, knowledge.target.cell))
            scores.append(self.repulsion * nearest**0.5 - to_prey**0.5)
        return best_of(scores)


rules = {"map": "open:20x20", "torus": True, "turns": True, "stay": True, "step_limit": 1000}
rules |= {"n_pursuers": 4, "surround": True, "blocking": True}
prey = {"evader": "dodge", "evader_speed": 0.9}
for repulsion in (0.0, 0.5):
    frozen = evaluate(PursuitModel(**rules, **prey, pursuer=Greedy(repulsion), seed=0), 200)
    print(f"repulsion {repulsion}: caught {frozen['capture_rate']:.0%}")
