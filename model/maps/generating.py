"""Make a map from a kind, a size and a seed. All of its floor is connected.

Randomness comes from NumPy's `RandomState`, whose numbers are promised never to change.
"""

import re
from typing import Any

import numpy as np
from numpy.random import RandomState
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import minimum_spanning_tree

from ...agents.errors import InputError, suggestion
from .map import MAX_SIDE, Map, MapError, check_size, rows_of

Mask = NDArray[np.bool_]

_SMALLEST_SIDE = 5
_SCATTERED = 0.2  # the chance that a cell is wall
_MAZE_LOOPS, _ROOM_LOOPS = 0.1, 0.5  # the chance of a door that is not needed to connect the map
_ROOM = 8  # cells from one wall to the next, on average


def generate(recipe: str) -> Map:
    """The map that a text such as `maze:32x24:7` names."""
    if size := re.fullmatch(r"open:(\d{1,9})[x×](\d{1,9})", recipe):
        width, height = map(int, size.groups())
        check_size(width, height)
        return Map(("." * width,) * height, f"open:{width}x{height}")
    if town := re.fullmatch(r"streets:(\d{1,9}):(\d{1,9})", recipe):
        from .graph_sources import streets

        return streets(*map(int, town.groups()))
    if example := {"open": "open:9x7", "streets": "streets:200:7"}.get(recipe.partition(":")[0]):
        raise MapError(
            f"{recipe[:60]!r} must be like {example}, with numbers of up to nine digits."
        )
    parts = re.fullmatch(r"(\w+):(\d{1,9})[x×](\d{1,9}):(\d{1,9})", recipe)
    if not parts:
        raise InputError(
            f"{recipe[:60]!r} needs a kind, a size and a seed of up to nine digits, "
            "as in maze:32x24:7.",
            about="map",
        )
    kind, (width, height, seed) = parts[1], map(int, parts.groups()[1:])
    if kind not in _KINDS:
        raise InputError(f"{kind!r} is no kind of map. {suggestion(kind, _KINDS)}", about="map")
    if not _SMALLEST_SIDE <= min(width, height) <= max(width, height) <= MAX_SIDE:
        raise InputError(
            f"a generated map has {_SMALLEST_SIDE} to {MAX_SIDE:,} cells a side.", about="map"
        )
    floor = _KINDS[kind](RandomState(seed), height, width)
    return Map(rows_of(np.where(floor, b".", b"#")), f"{kind}:{width}x{height}:{seed}").as_played()


def _scatter(rng: RandomState, height: int, width: int) -> Mask:
    return rng.random_sample((height, width)) >= _SCATTERED


def _maze(rng: RandomState, height: int, width: int) -> Mask:
    """Rooms of one cell. Along an even side, the last wall is two cells thick."""
    floor = _partitioned(
        rng, np.arange(-1, height + 1, 2), np.arange(-1, width + 1, 2), _MAZE_LOOPS
    )
    for axis, side in enumerate((height, width)):
        if side % 2 == 0:
            floor = np.insert(floor, -2, floor.take(-2, axis), axis)
    return floor


def _rooms(rng: RandomState, height: int, width: int) -> Mask:
    def walls(side: int) -> NDArray[np.int64]:
        count = max(2, side // _ROOM)
        lines = np.arange(count + 1) * (side + 1) // count - 1
        play = min(2, side // count // 3)
        lines[1:-1] += (rng.random_sample(count - 1) * (2 * play + 1)).astype(int) - play
        return lines

    return _partitioned(rng, walls(height), walls(width), _ROOM_LOOPS)


def _partitioned(
    rng: RandomState, rows: NDArray[np.int64], columns: NDArray[np.int64], loops: float
) -> Mask:
    """Rooms between lines of wall, of which the first and last lie just outside the map."""
    floor = np.ones((rows[-1], columns[-1]), dtype=bool)
    floor[rows[1:-1]] = floor[:, columns[1:-1]] = False
    rooms = np.arange((len(rows) - 1) * (len(columns) - 1), dtype=np.int32)
    rooms = rooms.reshape(len(rows) - 1, -1)
    here = np.concatenate([rooms[:, :-1].ravel(), rooms[:-1].ravel()])
    there = np.concatenate([rooms[:, 1:].ravel(), rooms[1:].ravel()])
    has_door = joining(rng, here, there, loops)
    row, column = np.divmod(here[has_door], rooms.shape[1])
    is_east = np.flatnonzero(has_door) < rooms[:, 1:].size

    def along(lines: NDArray[np.int64], room: NDArray[np.int32]) -> NDArray[np.int64]:
        inside = lines[room + 1] - lines[room] - 1
        return lines[room] + 1 + (rng.random_sample(len(room)) * inside).astype(int)

    door_rows = np.where(is_east, along(rows, row), rows[row + 1])
    floor[door_rows, np.where(is_east, columns[column + 1], along(columns, column))] = True
    return floor


def joining(rng: RandomState, here: NDArray[Any], there: NDArray[Any], loops: float) -> Mask:
    """Which pairs of neighbours to join: those of a random spanning tree, and others by chance."""
    ranks = rng.permutation(len(here)) + 1.0  # all different, so that there is one best tree
    ends = here.astype(np.int32), there.astype(np.int32)  # the only type that an older SciPy takes
    tree = minimum_spanning_tree(coo_array((ranks, ends), (there.max() + 1,) * 2))
    return np.isin(ranks.astype(int), tree.data.astype(int)) | (
        rng.random_sample(len(here)) < loops
    )


_KINDS = {"scatter": _scatter, "maze": _maze, "rooms": _rooms}
