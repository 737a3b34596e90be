"""A pursuer's policy over the whole board, for an evader on one cell."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from ...agents.board import Board
from ...agents.learners.learner import Learner
from ...agents.player import PlayerAgent
from ...agents.support.cloning import clone
from ...batch.figures.style import HEAT
from ...model.drawing import palette
from ..lab.actions import actions_of
from .board import corner, squares
from .text import number

WELL_TRIED = 10
"""With fewer visits than this, a state's values are mostly those that it started with."""
_MOST_CELLS = 961  # on a larger map, the policy is shown on the cells round the evader
# The scale leaves out its darkest third, which would be taken for wall.
_SHADES = [to_hex(colormaps[HEAT](share)) for share in np.linspace(0.35, 1, 24).tolist()]


def policy_of(pursuer: PlayerAgent, evader: int, as_hidden: bool) -> dict[str, Any] | None:
    """The greedy action and its value on every cell, were the evader at the cell `evader`."""
    if pursuer.q_table is None:
        return None
    board, learned, barely = pursuer.model.board, {}, []
    for cell, (values, visits) in _values_by_cell(pursuer, evader, as_hidden).items():
        if visits >= WELL_TRIED:
            learned[cell] = values
        elif visits:
            barely.append(_arrow(board, cell, int(values.argmax()), size=0.5))
    best = {cell: float(values.max()) for cell, values in learned.items()}
    low, high = min(best.values(), default=0.0), max(best.values(), default=0.0)
    by_shade = defaultdict(list)
    for cell, value in best.items():
        by_shade[round((value - low) / ((high - low) or 1) * (len(_SHADES) - 1))].append(cell)
    layers = [
        {
            "colour": _SHADES[shade],
            "ink": "white" if shade < len(_SHADES) / 3 else palette.INK,
            "cells": squares(board, cells),
            "arrows": "".join(_arrow(board, cell, int(learned[cell].argmax())) for cell in cells),
        }
        for shade, cells in by_shade.items()
    ]
    return {
        "layers": layers,
        "barely": "".join(barely),
        "partial": board.cells > _MOST_CELLS,
        "well_tried": WELL_TRIED,
        "at": corner(board, evader),
        "scale": ",".join(_SHADES),
        "range": [number(low, 1), number(high, 1)] if best else None,
    }


def _values_by_cell(
    pursuer: PlayerAgent, evader: int, as_hidden: bool
) -> dict[int, tuple[NDArray[np.float64], int]]:
    """The values and the visits of the state that the pursuer would be in on each cell."""
    q, visits, board, known = (
        pursuer.q_table,
        pursuer.visits,
        pursuer.model.board,
        pursuer.knowledge,
    )
    encoding = clone(
        pursuer.encoding, [pursuer.model]
    )  # its memory must not learn of our questions
    learner = pursuer.strategy
    assert q is not None and encoding and isinstance(learner, Learner)
    found = {}
    sight = board.sees[evader].tolist()
    nearest = np.argsort(abs(board.xy - board.xy[evader]).max(axis=1), kind="stable")
    for cell in sorted(nearest[:_MOST_CELLS].tolist()):
        pos = board.positions[cell]
        target = known.target._replace(
            cell=evader, pos=board.positions[evader], in_sight=sight[cell] and not as_hidden
        )
        view = known._replace(cell=cell, pos=pos, target=target, opponents=(target,))
        encoding.reset()
        state = tuple(encoding.encode(view))
        values = np.array(learner.action_values(q, state, view))
        # Weights are learned from every state, so no state counts as untried.
        found[cell] = values, WELL_TRIED if visits is None else int(visits[state])
    return found


def _arrow(board: Board, cell: int, action: int, size: float = 1) -> str:
    (x, y), (_, dx, dy) = corner(board, cell), actions_of(board)[action]
    points = ((-0.25, 0), (0.25, 0), (0.04, 0.2), (0.25, 0), (0.04, -0.2))
    if not (dx or dy):  # staying put is a small square
        dx, points = 1, ((-0.1, -0.1), (0.1, -0.1), (0.1, 0.1), (-0.1, 0.1), (-0.1, -0.1))
    scale = size / math.hypot(dx, dy)
    return "M" + "L".join(
        f"{x + 0.5 + scale * (ahead * dx + side * dy):g} "
        f"{y + 0.5 + scale * (side * dx - ahead * dy):g}"
        for ahead, side in points
    )
