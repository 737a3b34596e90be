"""Tan's hunters, with a square field of view on a torus: does it help to share it? (Tan, 1993)

Unlike his, they explore ε-greedily and not by Boltzmann's rule, move before the prey does,
catch only on the prey's own cell, and are paid the thesis's rewards.
"""

from pursuit.agents import StateEncoding
from pursuit.model import PursuitModel, evaluate

SIDE = 10


class Sensation(StateEncoding):
    """The offset to the prey if it is in sight, and otherwise one state for all the rest."""

    compiled = True

    def shape(self, board):
        return (SIDE * SIDE + 1,)

    def encode(self, knowledge):
        east, north = knowledge.board.offset(knowledge.cell, knowledge.target.cell)
        return (east % SIDE * SIDE + north % SIDE if knowledge.target.in_sight else SIDE * SIDE,)


rules = {"map": f"open:{SIDE}x{SIDE}", "torus": True, "sight_shape": "square", "sight_range": 2}
rules |= {"turns": True, "stay": True}
players = {"n_pursuers": 2, "pursuer": "q_learning", "state": Sensation, "evader": "random"}
for shares in (False, True):
    model = PursuitModel(**rules, **players, share_sight=shares, alpha=0.1, alpha_min=0.01, seed=0)
    model.train(20_000)
    print(f"sight {'shared' if shares else 'apart'}: {evaluate(model)['mean_steps']:.1f} steps")
