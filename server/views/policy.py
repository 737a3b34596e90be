"""What an agent has learned: its Q-values in the frame on show, and its policy on every cell."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ...agents.base import other_side
from ...agents.board import Board
from ...agents.knowledge import sighting_at
from ...agents.learners.learner import Learner
from ...agents.learners.mixed import MixedLearner
from ...agents.player import PlayerAgent
from ...agents.rules import shares_sight
from ...agents.support.cloning import clone
from ..session.experiment import Experiment
from ..session.recorder import Decision, has_tables
from ..session.settling import is_settled, visits_to
from . import counted, number
from .board import SCALE, Action, actions_of, corner, shaded

_MOST_CELLS = 961  # on a larger map, the policy is shown on the cells round the opponent


class Choice(NamedTuple):
    """What a learner would do on one cell."""

    chances: Sequence[float]
    value: float
    met: bool
    settled: bool


def policy_of(agent: PlayerAgent, opponent: int, as_hidden: bool) -> dict[str, Any] | None:
    """The agent's moves and their value on every cell, were its target at the cell `opponent`.

    All others stay where they are. For a pool, it is the policy of the member that is playing.
    """
    if agent.q_table is None:
        return None
    board, choices = agent.model.board, _choices_by_cell(agent, opponent, as_hidden)
    values = {cell: choice.value for cell, choice in choices.items() if choice.settled}
    unsettled = [cell for cell, choice in choices.items() if choice.met and not choice.settled]

    def arrows(cells: list[int]) -> list[tuple[float, str]]:
        """A path for each weight, which is a move's chance to the nearest tenth."""
        paths = defaultdict(str)
        for cell in cells:
            chances = [round(chance, 1) for chance in choices[cell].chances]
            for action in np.flatnonzero(chances).tolist():
                paths[chances[action]] += _arrow(board, cell, action, chances[action])
        return sorted(paths.items())

    return {
        "layers": [layer | {"arrows": arrows(cells)} for layer, cells in shaded(board, values)],
        "unsettled": arrows(unsettled),
        "mixed": isinstance(agent.mind.strategy, MixedLearner),
        "partial": board.cells > _MOST_CELLS,
        "at": corner(board, opponent),
        "opponent": other_side(agent)[0].role,
        "scale": SCALE,
        "range": [number(end(values.values()), 1) for end in (min, max)] if values else None,
    }


def _choices_by_cell(agent: PlayerAgent, opponent: int, as_hidden: bool) -> dict[int, Choice]:
    """The choice in the state that the agent would be in on each cell."""
    q, learner, known = agent.q_table, agent.mind.strategy, agent.knowledge
    # A copy, since the state's memory must not learn of our questions.
    encoding = clone(agent.encoding, [agent.model])
    assert q is not None and encoding and isinstance(learner, Learner)
    board, found, place = known.board, {}, known.opponents.index(known.target)
    sight = ((board.sees[opponent] | _is_seen_by_mates(agent, opponent)) & (not as_hidden)).tolist()
    nearest = np.argsort(abs(board.points - board.points[opponent]).max(axis=1), kind="stable")
    for cell in sorted(nearest[:_MOST_CELLS].tolist()):
        target = sighting_at(board, opponent, sight[cell])
        opponents = (*known.opponents[:place], target, *known.opponents[place + 1 :])
        view = known._replace(
            cell=cell, pos=board.positions[cell], target=target, opponents=opponents
        )
        encoding.reset()
        state = tuple(encoding.encode(view))
        values, visits = learner.action_values(q, state, view), visits_to(agent, state)
        if isinstance(learner, MixedLearner):
            chances = [*map(float, learner.probabilities(q, state, view))]
        else:
            chances = np.eye(len(values))[np.argmax(values)].tolist()
        value, settled = float(np.dot(chances, values)), is_settled(agent, values, visits)
        found[cell] = Choice(chances, value, visits != 0, settled)
    return found


def _is_seen_by_mates(agent: PlayerAgent, cell: int) -> bool:
    shares = shares_sight(agent.model.settings, agent)
    return shares and any(m.knowledge.board.sees.item(m.cell, cell) for m in agent.teammates)


def _arrow(board: Board, cell: int, action: int, chance: float) -> str:
    """A certain move crosses its cell. Those of a mixture start from the middle."""
    (x, y), (_, dx, dy) = corner(board, cell), actions_of(board, cell)[action]
    tail, tip, barb = (-0.25, 0.25, 0.2) if chance == 1 else (0, 0.2 + chance / 4, chance / 5)
    points = ((tail, 0), (tip, 0), (tip - barb, barb), (tip, 0), (tip - barb, -barb))
    if not (dx or dy):  # staying put is a small square
        dx, points = 1, ((-0.1, -0.1), (0.1, -0.1), (0.1, 0.1), (-0.1, 0.1), (-0.1, -0.1))
    scale = 1 / math.hypot(dx, dy)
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
        "policy_shown": experiment.picked is not None,
        "rows": len(actions) if has_tables(agent) else 0,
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
        action, exploring = decision.last
        move = f"{actions[action].name}, {_why(decision, exploring)}"
        move = f"it chose {move}, but {decision.held}" if decision.held else move
        moves.append(f"Last move: {move}.")
    if decision.plan and not frame.over:
        moves.append(_next_move(decision, actions[decision.plan[0]], *decision.plan))
    q_values["move"] = " ".join(moves)
    if decision.knowledge is None:
        return q_values | {"state": "Caught. This state is terminal, and its value is 0."}
    low, high, target = min(decision.values), max(decision.values), decision.knowledge.target
    chances = decision.chances
    q_values["values"] = [
        {
            "action": action.name,
            "text": number(value, 2),
            "chance": f"{chances[n]:.0%}" if chances else "",
            "share": 100 * chances[n] if chances else 12 + 88 * (value - low) / ((high - low) or 1),
            "best": chances[n] == max(chances) if chances else value == high,
        }
        for n, (action, value) in enumerate(zip(actions, decision.values, strict=True))
    ]
    where = "in sight at" if target.in_sight else "hidden, sought at"
    opponent, tried = other_side(agent)[0].role, _how_settled(decision)
    places = experiment.settings.map.nodes or experiment.model.board.positions
    state = (
        f"At {places[decision.knowledge.cell]}; {opponent} {where} {places[target.cell]}. {tried}"
    )
    return q_values | {"state": state, "settled": decision.settled, "mixed": bool(chances)}


def _why(decision: Decision, exploring: bool) -> str:
    return "exploring" if exploring else "drawn from its policy" if decision.is_mixed else "greedy"


def _next_move(decision: Decision, action: Action, index: int, exploring: bool) -> str:
    if exploring or decision.chances or decision.values[index] == max(decision.values):
        return f"Next: {action.name}, {_why(decision, exploring)}."
    if decision.visits is None:  # a learner with weights may have a slack
        return f"Next: {action.name}, among the best when it was chosen, before the last update."
    return f"Next: {action.name}, the best when it was chosen, just before the last update."


def _how_settled(decision: Decision) -> str:
    if decision.visits == 0:
        return "Never visited: these values are not learned."
    verdict = f"The choice is {'settled' if decision.settled else 'not settled yet'}."
    if decision.visits is not None:
        return f"{counted(decision.visits, 'visit')}. {verdict}"
    shared = "These values are sums of weights that all states share."
    return verdict if decision.chances else f"{shared} {verdict}"
