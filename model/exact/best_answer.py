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
from .policies import carried_out_by
from .situations import Graph

_FREE = 1e-7  # steps. Without it, a capture in the very last step would be no worse than none.
_CLEARLY = 1e-9  # steps by which a choice must be better, to take the place of the last one


def best_answer(
    model: PursuitModel,
    team: Sequence[PlayerAgent],
    graph: Graph,
    keep: bool,
    progress: Callable[[int], object],
) -> tuple[Values, dict[str, Any]]:
    """The team's mean steps against it from each start, and the tables of a `BestAnswer`.

    They are a trifle above the step limit where there is never a capture.
    """
    ticks = 1 + model.settings.turns
    states, limit = len(graph.situations), ticks * model.settings.step_limit
    carried_out = reduce(np.kron, [carried_out_by(other) for other in other_side(team[0])])
    sign = 1.0 if team[0].role == "pursuer" else -1.0
    choices, last = np.zeros(states, np.int16), np.full(states, -1, np.int16)
    turns, chosen = [np.zeros(0, np.int64)], [choices[:0]]
    with on_all_cores(states) as spread:

        def step(steps: int, values: Values, into: Values) -> None:
            spread(_back_up, graph, carried_out, sign, steps > 1, values, into, choices)
            if keep:
                changed = np.flatnonzero(choices != last)
                turns.append(changed * (limit + 1) + steps)
                chosen.append(choices[changed])
                last[:] = choices

        found = induce(
            step,
            states,
            limit,
            lambda done: progress(done // ticks),
            if_free=_FREE,
            earliest=2 * ticks,
        )
    order = np.argsort(every_turn := np.concatenate(turns))
    tables = {
        "situations": graph.situations,
        "turns": every_turn[order],
        "choices": np.concatenate(chosen)[order],
        "memory": graph.memory,
        "game": np.array([limit, model.roster.rules.fingerprint, graph.phases]),
    }
    return found.at_limit[graph.starts] / ticks, tables


@compiled()
def _back_up(
    graph: Graph,
    carried_out: Table,
    sign: float,
    has_time: bool,
    values: Table,
    into: Table,
    choices: Table,
    first: int,
    last: int,
) -> None:
    """With a `sign` of 1 the answer wants many steps, and with −1 few.

    A capture halfway through a step costs the other half too, if there is time for that.
    """
    actions, moves = carried_out.shape
    after = np.empty(moves)
    for state in range(first, last):
        for move in range(moves):
            after[move] = 0.0
        for branch in range(graph.first_branch[state], graph.last_branch[state]):
            for move in range(moves):
                onward = graph.successors[branch, move]
                is_early = has_time and graph.opens_a_step[state] and onward == len(choices)
                after[move] += graph.chances[branch] * (values[onward] + is_early)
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
