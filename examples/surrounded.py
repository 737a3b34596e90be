"""An evader that notices being surrounded, and then makes for the widest gap.

It watches several pursuers, so it is not pure. Try:
pursuit serve --n-pursuers 2 --evader examples/surrounded.py:Wary
"""

from dataclasses import dataclass

import numpy as np

from pursuit.agents import Strategy, best_of
from pursuit.model import PursuitModel, evaluate


@dataclass
class Wary(Strategy):
    alarm: int = 4  # two pursuers within this many moves have it surrounded
    compiled = True

    def probabilities(self, knowledge):
        distances, cell = knowledge.board.distances, knowledge.cell
        near = [p.cell for p in knowledge.opponents if distances[cell, p.cell] <= self.alarm]
        threats = np.array(near if len(near) >= 2 else [knowledge.target.cell])
        return best_of([distances[after, threats].min() for after in knowledge.board.moves[cell]])


if __name__ == "__main__":
    for alarm in (0, 4):
        model = PursuitModel(pursuer="chase", n_pursuers=2, evader=Wary(alarm))
        print(f"alarm {alarm}: survives {evaluate(model, 200)['mean_steps']:.0f} steps")
