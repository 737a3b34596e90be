"""The best answer to a side's policy: an ordinary decision problem over its situations."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any

import numpy as np

from ...agents.base import other_side
from ...agents.player import PlayerAgent
from ..jit.functions import Table, compiled
from ..pursuit_model import PursuitModel
from .induction import Values, induce, on_all_cores
from .situations import Graph

_FREE = 1e-7  # steps. Without it, a capture in the very last step would be no worse than none.
_CLEARLY = 1e-9  # steps by which a choice must be better, to take the place of the last one


def best_answer(
    model: PursuitModel,
    team: Sequence[PlayerAgent],
    graph: Graph,
    keep: bool,
    progress: Callable[[int], object],
) -> tuple[float, dict[str, Any]]:
    """The team's mean steps against it and, if it is to be kept, the tables of a `BestAnswer`."""
    states, limit = len(graph.situations), model.settings.step_limit
    carried_out = reduce(np.kron, [_carried_out(other) for other in other_side(team[0])])
    sign = 1.0 if team[0].role == "pursuer" else -1.0
    choices, last = np.zeros(states, np.int16), np.full(states, -1, np.int16)
    turns, chosen = [np.zeros(0, np.int64)], [choices[:0]]
    with on_all_cores(states) as spread:

        def step(steps: int, values: Values, into: Values) -> None:
            spread(_back_up, graph, carried_out, sign, values, into, choices)
            if keep:
                changed = np.flatnonzero(choices != last)
                turns.append(changed * (limit + 1) + steps)
                chosen.append(choices[changed])
                last[:] = choices

        found = induce(step, states, limit, progress, if_free=_FREE)
    order = np.argsort(every_turn := np.concatenate(turns))
    tables = {
        "situations": graph.situations,
        "turns": every_turn[order],
        "choices": np.concatenate(chosen)[order],
        "memory": graph.memory,
        "game": np.array([limit, model.roster.rules.fingerprint]),
    }
    return min(float(found.at_limit[graph.starts].mean()), float(limit)), tables


def _carried_out(agent: PlayerAgent) -> Any:
    """By a player's action, the chance of each of its moves."""
    actions, speed = len(agent.board.actions), agent.own.speed
    still = np.full((actions, int(speed < 1)), 1 - speed)
    return np.hstack([np.eye(actions) * speed, still])


@compiled()
def _back_up(
    graph: Graph,
    carried_out: Table,
    sign: float,
    values: Table,
    into: Table,
    choices: Table,
    first: int,
    last: int,
) -> None:
    """With a `sign` of 1 the answer wants many steps, and with −1 few."""
    actions, moves = carried_out.shape
    after = np.empty(moves)
    for state in range(first, last):
        for move in range(moves):
            after[move] = 0.0
        for branch in range(graph.first_branch[state], graph.last_branch[state]):
            for move in range(moves):
                after[move] += graph.chances[branch] * values[graph.successors[branch, move]]
        best, best_action, kept = -np.inf, 0, 0.0
        for action in range(actions):
            worth = after[action] if actions == moves else 0.0
            for move in range(0 if actions == moves else moves):
                worth += carried_out[action, move] * after[move]
            kept = sign * worth if action == choices[state] else kept
            if sign * worth > best:
                best, best_action = sign * worth, action
        into[state] = 1 + sign * best
        if best > kept + _CLEARLY:
            choices[state] = best_action
