"""The compiled loops of the lower bound's dynamic program.

A state is the pursuer's cell, the evader's cell, and the cell where the evader last saw the
pursuer. `first[p, e]` is the slot of a pair's first state. A pair in sight has one state, and so
has a pair whose evader ignores its memory; any other has a state for each remembered cell.

The value of a state with t steps left is how many of them the best pursuer saves, on average:
t less the length of the rest of the episode. It is exactly 0 where no capture is possible. With
another worth for a capture, the same loops give the best reward, less that of t plain steps.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.rules import in_grasp, swapped
from ..jit.functions import Table, compiled, shared

for rule in in_grasp, swapped:
    shared(rule)


class Grasp(NamedTuple):
    """The settings that the rule `in_grasp` reads, and the pursuer's own."""

    swap_captures: bool
    capture_range: int
    surround: bool = False


class _Mover(NamedTuple):
    """As much of a piece as `in_grasp` reads."""

    cell: int
    previous_cell: int
    own: Grasp
    board: Any


class Pursuit(NamedTuple):
    """One pursuer against one tabulated evader."""

    moves: NDArray[np.int64]
    ways: int
    sees: NDArray[np.bool_]
    catches: NDArray[np.bool_]
    outcomes: NDArray[np.uint32]
    chances: NDArray[np.float64]
    """For each outcome, the chances of the actions and last, for a slow evader, of not moving."""
    speed: float
    """The pursuer's. If it is below 1, its moves have one more, the last, which is to stay."""
    grasp: Grasp
    remembers: bool
    first: NDArray[np.int64]
    starts: NDArray[np.bool_]
    """Whether an episode may start with the pursuer on one cell and the evader on another."""


CAUGHT = -1
_STATES_A_CALL = 500_000  # Python hears Ctrl-C only between calls of compiled code
_ROWS_A_CALL = 8  # cells of the pursuer, which share the work of listing an evader's chances
_PAIRS_A_CALL = 1500  # without memories, few enough for the processor's cache


@shared
def _memories(chase: Pursuit, pursuer: int, evader: int) -> int:
    return len(chase.moves) if chase.remembers and not chase.sees[pursuer, evader] else 1


@shared
def _after(chase: Pursuit, cell: int, move: int) -> int:
    return chase.moves[cell, move] if move < chase.moves.shape[1] else cell


@shared
def _pursuers_moves(chase: Pursuit) -> int:
    return chase.moves.shape[1] + (chase.speed < 1)


@shared
def _successor(
    chase: Pursuit, pursuer: int, evader: int, action: int, reply: int
) -> tuple[int, int]:
    """The next state's slot is the first number plus the second times the remembered cell."""
    pursuer_after = _after(chase, pursuer, action)
    evader_after = _after(chase, evader, reply)
    grasp: Any = chase.grasp
    one: Any = _Mover(pursuer_after, pursuer, grasp, chase)
    other: Any = _Mover(evader_after, evader, grasp, chase)
    if in_grasp(grasp, one, other):
        return CAUGHT, 0
    remembering = _memories(chase, pursuer_after, evader_after) > 1
    return chase.first[pursuer_after, evader_after], int(remembering)


def reachable(chase: Pursuit, slots: int) -> NDArray[np.bool_]:
    """Which states some play leads to. Everyone knows the start, so it is remembered rightly."""
    cells = len(chase.moves)
    found = np.zeros(slots, dtype=np.bool_)
    found[start_slots(chase)] = True
    stack = np.empty(slots, dtype=np.int64)
    for pursuer in range(cells):
        evaders = np.flatnonzero(chase.starts[pursuer])
        stack[: (size := len(evaders))] = (pursuer * cells + evaders) * cells + pursuer
        while size:
            size = _explore(chase, found, stack, size, _STATES_A_CALL)
    return found


def start_slots(chase: Pursuit) -> NDArray[np.int64]:
    remembered = np.arange(len(chase.moves))[:, None] * chase.remembers
    return (chase.first + np.where(chase.sees, 0, remembered))[chase.starts]


@compiled()
def _explore(chase: Pursuit, found: NDArray[np.bool_], stack: Table, size: int, most: int) -> int:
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
        for reply in range(chase.chances.shape[1]):
            if chase.chances[outcome, reply] == 0:
                continue
            for action in range(_pursuers_moves(chase)):
                first, stride = _successor(chase, pursuer, evader, action, reply)
                if first != CAUGHT and not found[first + stride * seen]:
                    found[first + stride * seen] = True
                    after = _after(chase, evader, reply)
                    stack[size] = (_after(chase, pursuer, action) * cells + after) * cells + seen
                    size += 1
    return size


@shared
def _successors(chase: Pursuit, pursuer: int, evader: int, into: NDArray[np.int64]) -> None:
    for action in range(_pursuers_moves(chase)):
        for reply in range(chase.chances.shape[1]):
            into[reply, action, 0], into[reply, action, 1] = _successor(
                chase, pursuer, evader, action, reply
            )


@shared
def _best(chase: Pursuit, after: Table, outcome: int, seen: int, saved: Table) -> tuple[float, int]:
    """The best value, and its action. The last entry of `saved` is what a capture is worth."""
    best, best_action = -np.inf, 0
    for action in range(after.shape[1]):
        value = 0.0
        for reply in range(after.shape[0]):
            chance = chase.chances[outcome, reply]
            if chance > 0:
                value += chance * saved[after[reply, action, 0] + after[reply, action, 1] * seen]
        if action == chase.moves.shape[1]:
            best = chase.speed * best + (1 - chase.speed) * value
        elif value > best:
            best, best_action = value, action
    return best, best_action


@shared
def _best_of_each_memory(
    chase: Pursuit, after: Table, chances: Table, saved: Table, best: Table, sums: Table
) -> None:
    """`_best`'s value for all the remembered cells of a pair out of sight.

    Their successors lie side by side, so the processor can work on several at once.
    """
    cells = len(best)
    for seen in range(cells):
        best[seen], sums[seen] = -np.inf, 0.0
    for action in range(after.shape[1]):
        for reply in range(after.shape[0]):
            first, chance = after[reply, action, 0], chances[reply]
            if after[reply, action, 1]:
                values = saved[first:]
                for seen in range(cells):
                    sums[seen] += chance[seen] * values[seen]
            else:
                value = saved[first]
                for seen in range(cells):
                    sums[seen] += chance[seen] * value
        if action == chase.moves.shape[1]:
            for seen in range(cells):
                best[seen] = chase.speed * best[seen] + (1 - chase.speed) * sums[seen]
            return
        for seen in range(cells):
            best[seen] = max(best[seen], sums[seen])
            sums[seen] = 0.0


@shared
def _write(values: Table, found: Table, saved: Table, into: Table) -> tuple[float, float]:
    """Write the values of the states that are found. Returns the least and the greatest gain."""
    least, most = np.inf, -np.inf
    for slot in range(len(values)):
        if found[slot]:
            into[slot] = values[slot]
            gain = values[slot] - saved[slot]
            least, most = min(least, gain), max(most, gain)
    return least, most


def back_up(
    chase: Pursuit, found: NDArray[np.bool_], saved: Table, into: Table
) -> tuple[float, float]:
    """Write the values with one more step left. Returns the least and the greatest gain."""
    cells, replies = len(chase.moves), chase.chances.shape[1]
    after = np.empty((replies, _pursuers_moves(chase), 2), dtype=np.int64)
    scratch = after, np.empty((replies, cells)), np.empty(cells), np.empty(cells)
    rows = _ROWS_A_CALL if chase.remembers else max(1, _PAIRS_A_CALL // cells)
    gains = [
        _back_up_rows(chase, found, saved, into, first, min(first + rows, cells), scratch)
        for first in range(0, cells, rows)
    ]
    return min(least for least, _ in gains), max(most for _, most in gains)


@compiled(allocates=False)
def _back_up_rows(
    chase: Pursuit, found: Table, saved: Table, into: Table, first: int, last: int, scratch: Table
) -> tuple[float, float]:
    """`back_up`, for the states whose pursuer stands on a cell from `first` up to `last`."""
    after, unseen, best, sums = scratch
    least, most = np.inf, -np.inf
    for evader in range(len(best)):
        for seen in range(len(best) if chase.remembers else 0):
            for reply in range(len(unseen)):
                unseen[reply, seen] = chase.chances[chase.outcomes[evader, seen, 0], reply]
        for pursuer in range(first, last):
            _successors(chase, pursuer, evader, after)
            slot = chase.first[pursuer, evader]
            if _memories(chase, pursuer, evader) > 1:
                _best_of_each_memory(chase, after, unseen, saved, best, sums)
                gains = _write(best, found[slot:], saved[slot:], into[slot:])
                least, most = min(least, gains[0]), max(most, gains[1])
            elif found[slot]:
                outcome = chase.outcomes[evader, pursuer, int(chase.sees[pursuer, evader])]
                into[slot] = _best(chase, after, outcome, pursuer, saved)[0]
                gain = into[slot] - saved[slot]
                least, most = min(least, gain), max(most, gain)
    return least, most


def best_action(
    chase: Pursuit, saved: NDArray[np.float64], pursuer: int, evader: int, seen: int
) -> int:
    after = np.empty((chase.chances.shape[1], _pursuers_moves(chase), 2), dtype=np.int64)
    _successors(chase, pursuer, evader, after)
    outcome = chase.outcomes[evader, seen, int(chase.sees[pursuer, evader])]
    return _best(chase, after, outcome, seen, saved)[1]
