"""Retrograde analysis of two pursuers in turns, as a textbook has it, with a queue."""

import numba
import numpy as np


@numba.njit(cache=True)
def retrograde(moves: np.ndarray, limit: int) -> float:
    """The value, for moves that can be made both ways. Two pursuers that swap are one position."""
    cells = len(moves)
    steps = np.zeros((cells, cells, cells), np.int16)  # with the pursuers to move
    ways_out = np.zeros((cells, cells, cells), np.int8)  # with the evader to move
    queue, tail = np.empty(cells * cells * (cells + 1) // 2, np.uint32), 0
    near = [np.unique(row) for row in moves]
    for one in range(cells):
        for other in range(one, cells):
            for evader in range(cells):
                if evader in (one, other):
                    queue[tail], tail = (one * cells + other) * cells + evader, tail + 1
                else:
                    for to in near[evader]:
                        ways_out[one, other, evader] += to != one and to != other
    head, end, depth = 0, tail, 1
    while head < tail:
        if head == end:
            end, depth = tail, depth + 1
        pair, evader = divmod(np.int64(queue[head]), cells)
        head += 1
        for a in near[pair // cells]:
            for b in near[pair % cells]:
                one, other = min(a, b), max(a, b)
                if not steps[one, other, evader] and evader != one and evader != other:
                    steps[one, other, evader] = depth
                    for before in near[evader]:
                        if before != one and before != other:
                            ways_out[one, other, before] -= 1
                            if not ways_out[one, other, before]:
                                queue[tail], tail = (one * cells + other) * cells + before, tail + 1
    total = 0
    for one in range(cells):
        for other in range(one + 1, cells):
            for evader in range(cells):
                if evader != one and evader != other:
                    total += min(steps[one, other, evader] or limit, limit)
    return total / (cells * (cells - 1) * (cells - 2) / 2)
