"""What a pursuer has learned: its Q-values in the frame on show, and its policy on every cell."""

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
from ..session.experiment import Experiment
from ..session.recorder import Decision
from . import counted, number
from .board import Action, actions_of, corner, squares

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
    # A copy, since the state's memory must not learn of our questions.
    encoding = clone(pursuer.encoding, [pursuer.model])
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


def q_values_of(experiment: Experiment) -> dict[str, Any]:
    """Why a pursuer moves as it does: its values, and its choices in words."""
    frame, actions = experiment.recorder.frame, actions_of(experiment.model.board)
    decision = frame.decisions[experiment.inspected]
    q_values: dict[str, Any] = {
        "pursuers": len(frame.decisions),
        "inspected": experiment.inspected,
        "as_hidden": experiment.as_hidden,
        "values": [],
        "move": "",
        "state": "This pursuer does not learn, so it has no Q-values.",
    }
    if experiment.duel:
        return q_values | {"state": "They are hidden while you play."}
    if decision is None:
        return q_values
    moves = []
    if frame.step and decision.last:
        moves.append(f"Last move: {actions[decision.last[0]].name}, {_why(decision.last[1])}.")
    if decision.plan and not frame.over:
        moves.append(_next_move(decision, actions[decision.plan[0]], *decision.plan))
    q_values["move"] = " ".join(moves)
    if decision.knowledge is None:
        return q_values | {"state": "Caught. This state is terminal, and its value is 0."}
    low, high, target = min(decision.values), max(decision.values), decision.knowledge.target
    q_values["values"] = [
        {
            "action": action.name,
            "text": number(value, 2),
            "share": 12 + 88 * (value - low) / ((high - low) or 1),
            "best": value == high,
        }
        for action, value in zip(actions, decision.values, strict=True)
    ]
    where = "in sight at" if target.in_sight else "hidden, sought at"
    state = (
        f"At {decision.knowledge.pos}; evader {where} {target.pos}. {_how_tried(decision.visits)}"
    )
    return q_values | {
        "state": state,
        "tried": decision.visits is None or decision.visits >= WELL_TRIED,
    }


def _why(exploring: bool) -> str:
    return "exploring" if exploring else "greedy"


def _next_move(decision: Decision, action: Action, index: int, exploring: bool) -> str:
    if exploring or decision.values[index] == max(decision.values):
        return f"Next: {action.name}, {_why(exploring)}."
    if decision.visits is None:  # a learner with weights may have a slack
        return f"Next: {action.name}, among the best when it was chosen, before the last update."
    return f"Next: {action.name}, the best before the last update. SARSA chooses A′ first."


def _how_tried(visits: int | None) -> str:
    if visits is None:
        return "These values are sums of weights that all states share."
    if not visits:
        return "Never visited: these values are not learned."
    few = ": too few to trust." if visits < WELL_TRIED else "."
    return f"{counted(visits, 'visit')}{few}"
