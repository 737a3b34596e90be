"""What an agent has learned: its Q-values in the frame on show, and its policy on every cell."""

import math
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from ...agents.board import Board
from ...agents.knowledge import sighting_at
from ...agents.learners.learner import Learner
from ...agents.player import PlayerAgent, other_side
from ...agents.support.cloning import clone
from ...batch.figures.style import HEAT
from ...model.drawing import palette
from ..session.experiment import Experiment
from ..session.recorder import Decision, has_tables
from . import counted, number
from .board import Action, actions_of, corner, squares

WELL_TRIED = 10
"""With fewer visits than this, a state's values are mostly those that it started with."""
_MOST_CELLS = 961  # on a larger map, the policy is shown on the cells round the opponent
# The scale leaves out its darkest third, which would be taken for wall.
_SHADES = [to_hex(colormaps[HEAT](share)) for share in np.linspace(0.35, 1, 24).tolist()]


def policy_of(agent: PlayerAgent, opponent: int, as_hidden: bool) -> dict[str, Any] | None:
    """The greedy action and its value on every cell, were its target at the cell `opponent`.

    All others stay where they are. For a pool, it is the policy of the member that is playing.
    """
    if agent.q_table is None:
        return None
    board, learned, barely = agent.model.board, {}, []
    for cell, (values, visits) in _values_by_cell(agent, opponent, as_hidden).items():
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
        "at": corner(board, opponent),
        "opponent": other_side(agent)[0].role,
        "scale": ",".join(_SHADES),
        "range": [number(low, 1), number(high, 1)] if best else None,
    }


def _values_by_cell(
    agent: PlayerAgent, opponent: int, as_hidden: bool
) -> dict[int, tuple[NDArray[np.float64], int]]:
    """The values and the visits of the state that the agent would be in on each cell."""
    q, visits, learner, known = agent.q_table, agent.visits, agent._strategy, agent.knowledge
    # A copy, since the state's memory must not learn of our questions.
    encoding = clone(agent.encoding, [agent.model])
    assert q is not None and encoding and isinstance(learner, Learner)
    board, found, place = known.board, {}, known.opponents.index(known.target)
    sight = ((board.sees[opponent] | _is_seen_by_mates(agent, opponent)) & (not as_hidden)).tolist()
    nearest = np.argsort(abs(board.xy - board.xy[opponent]).max(axis=1), kind="stable")
    for cell in sorted(nearest[:_MOST_CELLS].tolist()):
        target = sighting_at(board, opponent, sight[cell])
        opponents = (*known.opponents[:place], target, *known.opponents[place + 1 :])
        view = known._replace(
            cell=cell, pos=board.positions[cell], target=target, opponents=opponents
        )
        encoding.reset()
        state = tuple(encoding.encode(view))
        values = np.array(learner.action_values(q, state, view))
        # Weights are learned from every state, so no state counts as untried.
        found[cell] = values, WELL_TRIED if visits is None else int(visits[state])
    return found


def _is_seen_by_mates(agent: PlayerAgent, cell: int) -> bool:
    shares = agent.role == "pursuer" and agent.model.settings.share_sight
    return shares and any(m.knowledge.board.sees.item(m.cell, cell) for m in agent.teammates)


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
    """Why an agent moves as it does: its values, and its choices in words."""
    frame, actions = experiment.recorder.frame, actions_of(experiment.model.board)
    decision = frame.decisions[experiment.inspected]
    players = experiment.model.players
    agent = players[experiment.inspected]
    who = f"The {agent.role} that is playing" if has_tables(agent) else f"This {agent.role}"
    q_values: dict[str, Any] = {
        "players": [
            {"place": place, "label": f"{player.role.title()} {player.number}"}
            for place, player in enumerate(players)
            if player.role == "pursuer" or has_tables(player)
        ],
        "inspected": experiment.inspected,
        "as_hidden": experiment.as_hidden,
        "values": [],
        "move": "",
        "state": f"{who} does not learn, so it has no Q-values.",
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
    opponent, tried = other_side(agent)[0].role, _how_tried(decision.visits)
    state = f"At {decision.knowledge.pos}; {opponent} {where} {target.pos}. {tried}"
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
