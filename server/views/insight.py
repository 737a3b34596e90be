"""Why a pursuer moves as it does: its values at the moment on show, and its choices in words."""

from typing import Any

from ..lab.actions import Action, actions_of
from ..lab.experiment import Experiment
from ..lab.moment import Mind
from .policy import WELL_TRIED
from .text import counted, number


def insight_of(experiment: Experiment) -> dict[str, Any]:
    moment, actions = experiment.stage.moment, actions_of(experiment.model.board)
    mind = moment.minds[experiment.inspected]
    insight: dict[str, Any] = {
        "pursuers": len(moment.minds),
        "inspected": experiment.inspected,
        "as_hidden": experiment.as_hidden,
        "values": [],
        "move": "",
        "state": "This pursuer does not learn, so it has no Q-values.",
    }
    if experiment.duel:
        return insight | {"state": "They are hidden while you play."}
    if mind is None:
        return insight
    moves = []
    if moment.step and mind.last:
        moves.append(f"Last move: {actions[mind.last[0]].name}, {_why(mind.last[1])}.")
    if mind.plan and not moment.over:
        moves.append(_next_move(mind, actions[mind.plan[0]], *mind.plan))
    insight["move"] = " ".join(moves)
    if mind.knowledge is None:
        return insight | {"state": "Caught. This state is terminal, and its value is 0."}
    low, high, target = min(mind.values), max(mind.values), mind.knowledge.target
    insight["values"] = [
        {
            "action": action.name,
            "text": number(value, 2),
            "share": 12 + 88 * (value - low) / ((high - low) or 1),
            "best": value == high,
        }
        for action, value in zip(actions, mind.values, strict=True)
    ]
    where = "in sight at" if target.in_sight else "hidden, sought at"
    state = f"At {mind.knowledge.pos}; evader {where} {target.pos}. {_how_tried(mind.visits)}"
    return insight | {"state": state, "tried": mind.visits is None or mind.visits >= WELL_TRIED}


def _why(exploring: bool) -> str:
    return "exploring" if exploring else "greedy"


def _next_move(mind: Mind, action: Action, index: int, exploring: bool) -> str:
    if exploring or mind.values[index] == max(mind.values):
        return f"Next: {action.name}, {_why(exploring)}."
    if mind.visits is None:  # a learner with weights may have a slack
        return f"Next: {action.name}, among the best when it was chosen, before the last update."
    return f"Next: {action.name}, the best before the last update. SARSA chooses A′ first."


def _how_tried(visits: int | None) -> str:
    if visits is None:
        return "These values are sums of weights that all states share."
    if not visits:
        return "Never visited: these values are not learned."
    few = ": too few to trust." if visits < WELL_TRIED else "."
    return f"{counted(visits, 'visit')}{few}"
