"""Solve a zero-sum game of one move. Both `minimax_q` and the exact solver use this.

One player picks a row, the other picks a column at the same time, and the first pays the entry.
It is plain Python that can be compiled, and it makes no arrays, so the caller gives it room.
"""

from typing import Any

import numpy as np

Array = Any

_EQUAL = 1e-11  # costs that differ by less than this share of their size count as equal
_LEAST_PIVOT = 1e-9
_MOST_GAP = 1e-7  # between what the two strategies guarantee, as a share of the costs' range


def room_for(rows: int, columns: int) -> Array:
    """What `solve_game` needs for its working: a tableau, and two rows of labels."""
    return np.zeros((columns + 3, max(rows, columns) + 1))


def solve_game(costs: Array, row_mix: Array, column_mix: Array, room: Array) -> float:
    """The game's value. The two mixes are filled with each player's best chances."""
    upper, lower = pure_bounds(costs, column_mix)
    if is_saddle(upper, lower):
        _share_among_safest(costs, upper, row_mix, column_mix)
        return upper
    least, most = upper, upper
    for row in range(costs.shape[0]):
        for column in range(costs.shape[1]):
            least, most = min(least, costs[row, column]), max(most, costs[row, column])
    for attempt in range(4):  # another scale rounds otherwise, and so takes another path
        _simplex(costs, least, (1 + attempt) / (most - least), room, _LEAST_PIVOT * 10**attempt)
        _read_mixes(room, row_mix, column_mix)
        upper, lower = guarantees(costs, row_mix, column_mix)
        if upper - lower <= _MOST_GAP * (most - least) or is_saddle(upper, lower):
            return (upper + lower) / 2
    raise ArithmeticError("A game of one move could not be solved. Are its costs finite?")


def pure_bounds(costs: Array, lowest: Array) -> tuple[float, float]:
    """What each player can guarantee without chance. `lowest` is filled with each column's."""
    upper, lower = np.inf, -np.inf
    for column in range(costs.shape[1]):
        lowest[column] = np.inf
    for row in range(costs.shape[0]):
        highest = -np.inf
        for column in range(costs.shape[1]):
            highest = max(highest, costs[row, column])
            lowest[column] = min(lowest[column], costs[row, column])
        upper = min(upper, highest)
    for column in range(costs.shape[1]):
        lower = max(lower, lowest[column])
    return upper, lower


def is_saddle(upper: float, lower: float) -> bool:
    """Whether neither player gains by choosing at random."""
    return upper - lower <= _EQUAL * (1 + abs(upper))


def guarantees(costs: Array, row_mix: Array, column_mix: Array) -> tuple[float, float]:
    """The most that the rows' mix can be made to pay, and the least that the columns' gets."""
    upper, lower = -np.inf, np.inf
    for column in range(costs.shape[1]):
        paid = 0.0
        for row in range(costs.shape[0]):
            paid += row_mix[row] * costs[row, column]
        upper = max(upper, paid)
    for row in range(costs.shape[0]):
        paid = 0.0
        for column in range(costs.shape[1]):
            paid += column_mix[column] * costs[row, column]
        lower = min(lower, paid)
    return upper, lower


def normalise(mix: Array) -> None:
    total = 0.0
    for index in range(len(mix)):
        total += mix[index]
    for index in range(len(mix)):
        mix[index] = mix[index] / total if total > 0 else 1 / len(mix)


def _share_among_safest(costs: Array, value: float, row_mix: Array, column_mix: Array) -> None:
    """`column_mix` comes with each column's lowest cost."""
    for row in range(costs.shape[0]):
        row_mix[row] = 1.0
        for column in range(costs.shape[1]):
            row_mix[row] *= is_saddle(costs[row, column], value)
    for column in range(costs.shape[1]):
        column_mix[column] = is_saddle(value, column_mix[column])
    normalise(row_mix)
    normalise(column_mix)


def _simplex(costs: Array, least: float, scale: float, table: Array, least_pivot: float) -> None:
    """With the costs A scaled to start from 1, maximise Σu such that uᵀA ≤ 1 and u ≥ 0.

    The table has a line for each column's constraint, and then the objective. The next two lines
    say which variable heads each entry and each line: a row's number, or −1 less a column's.
    """
    rows, columns = costs.shape
    for column in range(columns):
        for row in range(rows):
            table[column, row] = 1 + (costs[row, column] - least) * scale
        table[column, rows], table[columns + 2, column] = 1.0, -1 - column
    for row in range(rows):
        table[columns, row], table[columns + 1, row] = -1.0, row
    table[columns, rows] = 0.0
    for _ in range(10 * (rows + columns)):
        entering = 0
        for row in range(rows):
            entering = row if table[columns, row] < table[columns, entering] else entering
        if table[columns, entering] > -_EQUAL:
            return
        leaving = _harris(table, rows, columns, entering, least_pivot)
        if leaving < 0:
            return
        _pivot(table, rows, columns, entering, leaving)


def _harris(table: Array, rows: int, columns: int, entering: int, least_pivot: float) -> int:
    """The largest pivot among the lines that nearly tie for the least ratio (Harris, 1973).

    Pursuit games have many equal costs. With the textbook's exact test, a tiny pivot wins a tie.
    """
    limit, leaving, largest = np.inf, -1, least_pivot
    for line in range(columns):
        if table[line, entering] > least_pivot:
            limit = min(limit, (table[line, rows] + _EQUAL) / table[line, entering])
    for line in range(columns):
        if table[line, entering] > largest and table[line, rows] <= limit * table[line, entering]:
            leaving, largest = line, table[line, entering]
    return leaving


def _pivot(table: Array, rows: int, columns: int, entering: int, leaving: int) -> None:
    inverse, table[leaving, entering] = 1 / table[leaving, entering], 1.0
    table[leaving, rows] = max(table[leaving, rows], 0.0)
    for entry in range(rows + 1):
        table[leaving, entry] *= inverse
    for line in range(columns + 1):
        if line != leaving:
            factor, table[line, entering] = table[line, entering], 0.0
            for entry in range(rows + 1):
                table[line, entry] -= factor * table[leaving, entry]
    label = table[columns + 1, entering]
    table[columns + 1, entering], table[columns + 2, leaving] = table[columns + 2, leaving], label


def _read_mixes(table: Array, row_mix: Array, column_mix: Array) -> None:
    """The rows' mix is in proportion to u, and the columns' to the constraints' prices."""
    rows, columns = len(row_mix), len(column_mix)
    for row in range(rows):
        row_mix[row] = 0.0
    for line in range(columns):
        column_mix[line] = 0.0
        if table[columns + 2, line] >= 0:
            row_mix[int(table[columns + 2, line])] = max(table[line, rows], 0.0)
    for entry in range(rows):
        if table[columns + 1, entry] < 0:
            column_mix[int(-1 - table[columns + 1, entry])] = max(table[columns, entry], 0.0)
    normalise(row_mix)
    normalise(column_mix)
