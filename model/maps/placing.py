"""Find where a graph's nodes are, and give each a cell of its own near there."""

import math
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .map import MAX_SIDE, MapError

Points = NDArray[np.float64]

_CELLS_A_NODE = 3  # so that most nodes can have the cell that they are in
_MOST_ON_SPRINGS = 300  # nodes. Such a layout takes time in proportion to their square.


def points_of(graph: Any, crs: object = None) -> Points:
    """The nodes' `x` and `y`, or their `pos`, if all have them. Otherwise a seeded layout."""
    given = [
        (data["x"], data["y"]) if {"x", "y"} <= data.keys() else data.get("pos")
        for data in graph.nodes.values()
    ]
    if any(each is None for each in given):
        return _laid_out(graph)
    try:
        points = np.array(given, float)[:, [0, 1]]
    except (TypeError, ValueError, IndexError):
        points = np.array(math.nan)
    if not (abs(points) < 1e100).all():
        raise MapError("each node's x and y, or its pos, must be two numbers.")
    if str(crs).lower() == "epsg:4326":  # degrees, of which those of longitude are the shorter
        points[:, 0] *= math.cos(math.radians(points[:, 1].mean()))
    return points if np.ptp(points, axis=0).any() else _laid_out(graph)


def _laid_out(graph: Any) -> Points:
    if len(graph) <= _MOST_ON_SPRINGS:
        return np.array([*nx.spring_layout(graph, iterations=200, seed=0).values()])
    # Four nodes that are far apart pull the others towards them, two along each axis.
    nodes, moves = [*graph], [np.arange(len(graph))]
    for count in range(5):
        source = nodes[np.min(moves[1:] or moves, axis=0).argmax()]
        found = nx.single_source_shortest_path_length(graph, source)
        moves = [*moves[: 1 if count == 1 else None], np.array([found[node] for node in nodes])]
    points = np.column_stack([moves[1] - moves[2], moves[3] - moves[4]])
    return points + np.random.RandomState(0).random_sample(points.shape)


def on_a_grid(points: Points) -> tuple[NDArray[np.bool_], Points, NDArray[np.int64]]:
    """Which cells have a node, the points on the grid's scale, and the nodes in order of cell."""
    spans, squares = np.ptp(points, axis=0), _CELLS_A_NODE * len(points)
    shape = np.maximum(spans / spans.max(), squares / (MAX_SIDE - 2) ** 2)
    longer = min(math.sqrt(squares / shape.prod()), squares)
    points = (points - points.min(axis=0)) / spans.max() * longer
    size = np.ceil(shape * longer - 1e-9).astype(int) + 1
    points += (size - 1 - points.max(axis=0)) / 2
    cells = _cells_near(points, size.tolist())
    floor = np.zeros(size, bool)
    floor[cells[:, 0], cells[:, 1]] = True
    return floor, points, np.lexsort(cells.T[::-1])


def _cells_near(points: Points, size: list[int]) -> NDArray[np.int64]:
    """Halve the grid again and again. Nodes go to their own half, as far as it has room."""
    cells, along = np.zeros(points.shape, np.int64), points.T.tolist()
    waiting = [([*range(len(points))], [0, 0], size)]
    while waiting:
        nodes, corner, sides = waiting.pop()
        if len(nodes) == 1:
            (node,) = nodes
            for axis, (first, side) in enumerate(zip(corner, sides, strict=True)):
                cells[node, axis] = min(max(round(along[axis][node]), first), first + side - 1)
        elif nodes:
            axis = int(sides[1] > sides[0])
            half, breadth = sides[axis] // 2, sides[1 - axis]
            nodes.sort(key=along[axis].__getitem__)
            below = sum(along[axis][node] < corner[axis] + half - 0.5 for node in nodes)
            below = min(max(below, len(nodes) - (sides[axis] - half) * breadth), half * breadth)
            lower, upper, middle = [*sides], [*sides], [*corner]
            lower[axis], upper[axis], middle[axis] = half, sides[axis] - half, corner[axis] + half
            waiting += (nodes[:below], corner, lower), (nodes[below:], middle, upper)
    return cells
