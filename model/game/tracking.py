"""Guess where an opponent that is out of sight has gone."""

import numpy as np
from numpy.typing import NDArray

from ..jit.functions import compiled

_LINGER = 0.1  # the chance given to staying put, so that a slow opponent is not ruled out


@compiled()
def track(
    belief: NDArray[np.float64],
    moves: NDArray[np.int64],
    visible: NDArray[np.bool_],
    distances: NDArray[np.int32],
    detection: float,
) -> int:
    """Age a belief by one step in which the opponent was not seen. Returns the cell to search.

    The belief spreads as a random walk would, whatever the opponent's real strategy, and the
    `visible` cells keep only the chance that it went unnoticed.
    The best cell is the likeliest for its distance.
    """
    spread = belief * _LINGER
    for cell in range(len(belief)):
        share = belief[cell] * (1 - _LINGER) / moves.shape[1]
        for action in range(moves.shape[1]):
            spread[moves[cell, action]] += share
    total = 0.0
    for cell in range(len(belief)):
        # The tiny share keeps every hidden cell possible, even after a long search.
        spread[cell] = (spread[cell] + 1e-30) * (1 - detection if visible[cell] else 1.0)
        total += spread[cell]
    best, best_score = 0, -1.0
    for cell in range(len(belief)):
        belief[cell] = spread[cell] / total
        score = belief[cell] / (distances[cell] + 1)
        if score > best_score:
            best, best_score = cell, score
    return best
