"""Sight and distance between two cells, worked out when asked for. No table over pairs is made."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.board import Board
from ...agents.geometry import shortest
from ..jit.functions import Table, compiled, shared
from ..jit.hooks import trust
from .sight import FAR, Terrain, terrain_of

trust(__name__)  # whoever calls it has checked the cells
shared(shortest)

_COVERS_KEPT = 1024
_SCATTER = 389  # which spreads nearby pairs of cells over the rows of `covers`


class Searches(NamedTuple):
    """Breadth-first searches from the cells that were asked about last. Each can be taken further.

    A row of `found` holds each cell's distance plus one, or 0 while the search has not come to it.
    """

    found: Table
    queues: Table
    heads: Table
    """For each search, how many cells of its queue have been expanded, and how many it holds."""
    slots: Table
    """For each cell, its search's row plus one, or 0. The last entry is the next row to use."""


class Work(NamedTuple):
    """All that is needed to work out any entry of a board's tables. A thread has its own."""

    terrain: Terrain
    searches: Searches
    room: Table
    """Two rows for a search for cover, which leaves the first all zeros."""
    covers: Table
    """Recent answers of `to_cover`. A row has a number for the pair of cells, and the answer."""
    capture_range: int


def new_work(board: Board, rows: int) -> Work:
    """With room for so many searches."""
    cells, terrain = board.cells, terrain_of(board)
    found, queues = np.zeros((rows, cells), np.int32), np.zeros((rows, cells + 1), np.uint32)
    searches = Searches(found, queues, np.zeros((rows, 2), np.int64), np.zeros(cells + 1, np.int32))
    room, covers = np.zeros((2, cells + 1), np.int32), np.full((_COVERS_KEPT, 2), -1)
    return Work(terrain, searches, room, covers, board.capture_range)


@shared
def _offset(terrain: Terrain, a: int, b: int) -> tuple[int, int]:
    xy, (width, height) = terrain.xy, terrain.rings
    return shortest(xy[b, 0] - xy[a, 0], width), shortest(xy[b, 1] - xy[a, 1], height)


@shared
def _is_within(work: Work, a: int, b: int, moves: int) -> bool:
    east, north = _offset(work.terrain, a, b)
    may_be = work.terrain.is_graph or max(abs(east), abs(north)) <= moves
    return may_be and distance(work, a, b, moves) <= moves


@shared
def sees(work: Work, a: int, b: int) -> bool:
    terrain = work.terrain
    if terrain.hops >= 0:
        return terrain.hops >= len(terrain.moves) or _is_within(work, a, b, terrain.hops)
    (east, north), (across, up) = _offset(terrain, a, b), terrain.box
    if east * east + north * north > terrain.reach or abs(east) > across or abs(north) > up:
        return False
    # Halfway round a torus, the other way is as short.
    for way_x in range(1 + (2 * abs(east) == terrain.rings[0])):
        for way_y in range(1 + (2 * abs(north) == terrain.rings[1])):
            if _is_clear(terrain, a, b, east * (1 - 2 * way_x), north * (1 - 2 * way_y)):
                return True
    return False


@shared
def _is_clear(terrain: Terrain, a: int, b: int, east: int, north: int) -> bool:
    """Walk the squares that the segment between two centres passes through."""
    numbers, x, y = terrain.numbers, terrain.xy[a, 0], terrain.xy[a, 1]
    across, up = abs(east), abs(north)
    step_x, step_y = 1 if east > 0 else -1, 1 if north > 0 else -1
    lead = across - up  # above 0 if it next crosses a vertical edge, and 0 if it meets a corner
    while numbers[x, y] != b:
        if lead == 0 and numbers[x + step_x, y] < 0 and numbers[x, y + step_y] < 0:
            return False
        sideways, upwards = lead >= 0, lead <= 0
        x, y = x + step_x * sideways, y + step_y * upwards
        lead += 2 * (across * upwards - up * sideways)
        if numbers[x, y] < 0:
            return False
    return True


@shared
def distance(work: Work, a: int, b: int, most: int = FAR**2) -> int:
    """The moves from `a` to `b`, or some number above `most`. It searches no more than it must."""
    terrain, searches = work.terrain, work.searches
    if searches.slots[a] and not searches.slots[b]:
        a, b = b, a
    row = searches.slots[b] - 1 if searches.slots[b] else _start_search(searches, b)
    found, queue = searches.found[row], searches.queues[row]
    if not found[a]:
        head, tail = searches.heads[row, 0], searches.heads[row, 1]
        while not found[a] and found[queue[head]] <= most:
            tail = _expand(terrain, found, queue, queue[head], tail)
            head += 1
        searches.heads[row, 0], searches.heads[row, 1] = head, tail
    return found[a] - 1 if found[a] else most + 1


@shared
def _expand(terrain: Terrain, found: Table, queue: Table, cell: int, tail: int) -> int:
    """Add a cell's new neighbours to the queue, which needs a spare place. Returns its length."""
    further = found[cell] + 1
    for action in range(terrain.moves.shape[1]):
        onward = terrain.moves[cell, action]
        is_new = found[onward] == 0  # a branch on this would often be mispredicted
        found[onward] += further * is_new
        queue[tail] = onward
        tail += is_new
    return tail


@shared
def _start_search(searches: Searches, source: int) -> int:
    """Give the oldest search's row to a new one."""
    row = searches.slots[-1]
    searches.slots[-1] = (row + 1) % len(searches.found)
    found, queue = searches.found[row], searches.queues[row]
    if searches.heads[row, 1]:
        searches.slots[queue[0]] = 0
    for place in range(searches.heads[row, 1]):
        found[queue[place]] = 0
    found[source], queue[0], searches.slots[source] = 1, source, row + 1
    searches.heads[row, 0], searches.heads[row, 1] = 0, 1
    return row


@shared
def to_cover(work: Work, a: int, pursuer: int) -> int:
    """`Board.to_cover`. Answers are kept, since a hidden evader asks the same at every step."""
    pair = a * len(work.terrain.moves) + pursuer
    row = (a + _SCATTER * pursuer) % _COVERS_KEPT
    if work.covers[row, 0] != pair:
        work.covers[row, 0], work.covers[row, 1] = pair, _search_for_cover(work, a, pursuer)
    return work.covers[row, 1]


@shared
def _search_for_cover(work: Work, a: int, pursuer: int) -> int:
    terrain, grasp = work.terrain, work.capture_range + 1
    moves, queue, head, tail, answer = work.room[0], work.room[1], 0, 1, len(terrain.moves)
    moves[a], queue[0] = 1, a
    while head < tail and terrain.hops < len(terrain.moves):  # or else nothing is hidden
        cell = queue[head]
        head += 1
        if not _is_exposed(work, cell, pursuer):
            answer = moves[cell] - 1
            break
        if not _is_within(work, cell, pursuer, grasp):
            tail = _expand(terrain, moves, queue, cell, tail)
    for place in range(tail):
        moves[queue[place]] = 0
    return answer


@shared
def _is_exposed(work: Work, cell: int, pursuer: int) -> bool:
    moves = work.terrain.moves
    for action in range(-1, moves.shape[1]):  # where it stands comes first
        if sees(work, pursuer if action < 0 else int(moves[pursuer, action]), cell):
            return True
    return False


SEES, DISTANCES, CATCHES, TO_COVER = range(4)


@shared
def catches(work: Work, a: int, b: int) -> bool:
    return a == b or (_is_within(work, a, b, work.capture_range) and sees(work, a, b))


@compiled()
def entry(table: int, work: Work, a: int, b: int) -> int:
    """An entry of one of the four tables."""
    if table == SEES:
        return int(sees(work, a, b))
    if table == DISTANCES:
        return distance(work, a, b)
    if table == CATCHES:
        return int(catches(work, a, b))
    return to_cover(work, a, b)


@compiled()
def entries(table: int, work: Work, rows: Table, columns: Table) -> NDArray[np.int64]:
    """The entry for each row and the column that goes with it."""
    return np.array([entry(table, work, rows[i], columns[i]) for i in range(len(rows))])
