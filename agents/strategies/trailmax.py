"""An evader that runs to where it can last longest (after Moldenhauer and Sturtevant, 2009)."""

from collections.abc import Sequence

import numpy as np

from ..knowledge import Knowledge
from ..support.overrides import built_in
from .strategy import Strategy, best_of


@built_in
class TrailMax(Strategy):
    """Of the cells that it can reach before any pursuer, it makes for the furthest from them.

    That is measured by the sum of their distances, with a little more weight on the nearest's. It
    plans anew at each step, takes them to be where it last saw them, and all to be equally fast.
    """

    compiled = True

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        board = knowledge.board
        nearest = board.distances[knowledge.target.cell]
        total = np.zeros_like(nearest)
        for pursuer in knowledge.opponents:
            moves = board.distances[pursuer.cell]
            nearest, total = np.minimum(nearest, moves), total + moves
        arrival = nearest - board.capture_range  # the step in which a pursuer can catch it there
        scores = []
        for after in board.moves[knowledge.cell]:
            is_safe = arrival > board.distances[after] + 1
            furthest = ((3 * total + nearest) * is_safe).max()
            scores.append(furthest + 0.3 * arrival[after])
        return best_of(scores)
