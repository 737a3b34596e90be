"""The compiled loops of the lower bound's dynamic program.

A state is the pursuer's cell, the evader's cell, and the cell where the evader last saw the
pursuer. `first[p, e]` is the slot of a pair's first state. A pair in sight has one state, and so
has a pair whose evader ignores its memory; any other has a state for each remembered cell.

The value of a state with t steps left is how many of them the best pursuer saves, on average:
t less the length of the rest of the episode. It is exactly 0 where no capture is possible.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.jit import Table, compiled, shared, signed


class Chase(NamedTuple):
    """One pursuer against one tabulated evader."""

    moves: NDArray[np.uint32]
    sees: NDArray[np.bool_]
    catches: NDArray[np.bool_]
    outcomes: NDArray[np.uint32]
    chances: NDArray[np.float64]
    """For each outcome, the chances of the four moves and, fifth, of not moving."""
    swap_captures: bool
    remembers: bool
    first: NDArray[np.int64]


CAUGHT = -1
_STATES_A_CALL = 500_000  # Python hears Ctrl-C only between calls of compiled code


@shared
def _memories(chase: Chase, pursuer: int, evader: int) -> int:
    return len(chase.moves) if chase.remembers and not chase.sees[pursuer, evader] else 1


@shared
def _successor(chase: Chase, pursuer: int, evader: int, action: int, reply: int) -> tuple[int, int]:
    """The next state's slot is the first number plus the second times the remembered cell."""
    pursuer_after = chase.moves[pursuer, action]
    evader_after = signed(chase.moves[evader, reply]) if reply < 4 else evader
    swapped = chase.swap_captures and pursuer_after == evader and evader_after == pursuer
    if swapped or chase.catches[pursuer_after, evader_after]:
        return CAUGHT, 0
    remembering = _memories(chase, pursuer_after, evader_after) > 1
    return chase.first[pursuer_after, evader_after], int(remembering)


def reachable(chase: Chase, starts: NDArray[np.int64], slots: int) -> NDArray[np.bool_]:
    """Which states some play leads to. Everyone knows the start, so it is remembered rightly."""
    cells = len(chase.moves)
    found = np.zeros(slots, dtype=np.bool_)
    found[starts] = True
    stack = np.empty(slots, dtype=np.int64)
    for pursuer in range(cells):
        evaders = np.delete(np.arange(cells), pursuer)
        stack[: (size := cells - 1)] = (pursuer * cells + evaders) * cells + pursuer
        while size:
            size = _explore(chase, found, stack, size, _STATES_A_CALL)
    return found


@compiled()
def _explore(chase: Chase, found: NDArray[np.bool_], stack: Table, size: int, most: int) -> int:
    """Follow the moves from at most so many states of the stack. Returns its new size."""
    cells = len(chase.moves)
    while size and most:
        most -= 1
        size -= 1
        pair, seen = divmod(stack[size], cells)
        pursuer, evader = divmod(pair, cells)
        in_sight = chase.sees[pursuer, evader]
        seen = pursuer if in_sight else seen
        outcome = chase.outcomes[evader, seen, int(in_sight)]
        for reply in range(5):
            if chase.chances[outcome, reply] == 0:
                continue
            for action in range(4):
                first, stride = _successor(chase, pursuer, evader, action, reply)
                if first != CAUGHT and not found[first + stride * seen]:
                    found[first + stride * seen] = True
                    after = signed(chase.moves[evader, reply]) if reply < 4 else evader
                    stack[size] = (chase.moves[pursuer, action] * cells + after) * cells + seen
                    size += 1
    return size


@shared
def _successors(chase: Chase, pursuer: int, evader: int, into: NDArray[np.int64]) -> None:
    for action in range(4):
        for reply in range(5):
            into[reply, action, 0], into[reply, action, 1] = _successor(
                chase, pursuer, evader, action, reply
            )


@shared
def _action_values(
    chase: Chase, after: NDArray[np.int64], outcome: int, seen: int, saved: NDArray[np.float64]
) -> tuple[float, float, float, float]:
    """The last entry of `saved`, which is slot CAUGHT, holds what a capture saves."""
    north = east = south = west = 0.0
    for reply in range(5):
        chance = chase.chances[outcome, reply]
        if chance > 0:
            north += chance * saved[after[reply, 0, 0] + after[reply, 0, 1] * seen]
            east += chance * saved[after[reply, 1, 0] + after[reply, 1, 1] * seen]
            south += chance * saved[after[reply, 2, 0] + after[reply, 2, 1] * seen]
            west += chance * saved[after[reply, 3, 0] + after[reply, 3, 1] * seen]
    return north, east, south, west


def back_up(
    chase: Chase, found: NDArray[np.bool_], saved: Table, into: Table
) -> tuple[float, float]:
    """Write the values with one more step left. Returns the least and the greatest gain."""
    cells = len(chase.moves)
    rows = max(1, _STATES_A_CALL * cells // len(found))
    gains = [
        _back_up_rows(chase, found, saved, into, first, min(first + rows, cells))
        for first in range(0, cells, rows)
    ]
    into[CAUGHT] = saved[CAUGHT] + 1
    return min(least for least, _ in gains), max(most for _, most in gains)


@compiled()
def _back_up_rows(
    chase: Chase, found: NDArray[np.bool_], saved: Table, into: Table, first: int, last: int
) -> tuple[float, float]:
    """`back_up`, for the states whose pursuer stands on a cell from `first` up to `last`."""
    after = np.empty((5, 4, 2), dtype=np.int64)
    least, most = np.inf, 0.0
    for pursuer in range(first, last):
        for evader in range(len(chase.moves)):
            _successors(chase, pursuer, evader, after)
            in_sight, memories = chase.sees[pursuer, evader], _memories(chase, pursuer, evader)
            for memory in range(memories):
                slot = chase.first[pursuer, evader] + memory
                if found[slot]:
                    seen = memory if memories > 1 else pursuer
                    outcome = chase.outcomes[evader, seen, int(in_sight)]
                    into[slot] = max(_action_values(chase, after, outcome, seen, saved))
                    gain = into[slot] - saved[slot]
                    least, most = min(least, gain), max(most, gain)
    return least, most


def best_action(
    chase: Chase, saved: NDArray[np.float64], pursuer: int, evader: int, seen: int
) -> int:
    after = np.empty((5, 4, 2), dtype=np.int64)
    _successors(chase, pursuer, evader, after)
    outcome = chase.outcomes[evader, seen, int(chase.sees[pursuer, evader])]
    return int(np.argmax(_action_values(chase, after, outcome, seen, saved)))
