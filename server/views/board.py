"""The board: its terrain, which stays, its actions, and each frame. SVG's y runs downwards."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from ...agents.board import Board
from ...batch.figures.style import HEAT
from ...model.drawing import palette
from ...model.drawing.images import strokes_of
from ...model.maps.map import Map
from ..session.recorder import Frame

COLOURS = {
    f"--{name.lower().replace('_', '-')}": colour
    for name, colour in vars(palette).items()
    if name.isupper() and isinstance(colour, str)
}
"""The palette as CSS variables."""
_NODE, _LIT_NODE = 0.16, 0.36  # radii, in cells
# The scale leaves out its darkest third, which would be taken for wall.
_SHADES = [to_hex(colormaps[HEAT](share)) for share in np.linspace(0.35, 1, 24).tolist()]
SCALE = ",".join(_SHADES)


class Action(NamedTuple):
    name: str
    dx: float
    dy: float


def actions_of(board: Board, cell: int = 0) -> tuple[Action, ...]:
    """Those on a cell. On a graph, one that has no edge points nowhere, as `stay` does."""
    lines = board.offsets or (board.points[board.moves[cell]] - board.points[cell]).tolist()
    return tuple(Action(n, *to) for n, to in zip(board.action_names, lines, strict=True))


def corner(board: Board, cell: int) -> tuple[float, float]:
    x, y = board.points[cell].tolist() if board.is_graph else board.positions[cell]
    return x, round(board.height - 1 - y, 3)


def _discs(points: NDArray[np.float64], height: int, radius: float) -> str:
    ring = f"a{radius} {radius} 0 1 0 .001 0z"
    return "".join(
        f"M{x + 0.5:.2f} {height - 0.5 - y - radius:.2f}{ring}" for x, y in points.tolist()
    )


def squares(board: Board, cells: Any) -> str:
    """A path that covers these cells, given as numbers or as a mask."""
    if board.is_graph:
        return _discs(board.points[cells], board.height, _LIT_NODE)
    covered = np.zeros((board.width, board.height), dtype=bool)
    covered[tuple(board.xy[cells].T)] = True
    return _path(covered)


def shaded(board: Board, values: Mapping[int, float]) -> Iterator[tuple[dict[str, Any], list[int]]]:
    """A layer for each shade that these cells' values take, and the cells in it."""
    low, high = min(values.values(), default=0.0), max(values.values(), default=0.0)
    by_shade = defaultdict(list)
    for cell, value in values.items():
        by_shade[round((value - low) / ((high - low) or 1) * (len(_SHADES) - 1))].append(cell)
    for shade, cells in by_shade.items():
        ink = "white" if shade < len(_SHADES) / 3 else palette.INK
        yield {"colour": _SHADES[shade], "ink": ink, "cells": squares(board, cells)}, cells


def _path(covered: NDArray[np.bool_]) -> str:
    """A rectangle for each run along a row, which keeps a large map's path short."""
    rows, edges = np.nonzero(np.diff(covered.T[::-1], prepend=False, append=False))
    runs = zip(rows[::2].tolist(), edges[::2].tolist(), edges[1::2].tolist(), strict=True)
    return "".join(f"M{left} {y}H{right}v1H{left}z" for y, left, right in runs)


def terrain_of(game_map: Map) -> dict[str, Any]:
    size = {"width": game_map.width, "height": game_map.height}
    if game_map.graph:
        (moves, points), height = game_map.graph, game_map.height
        ends = [f"{x + 0.5:.2f} {height - 0.5 - y:.2f}" for x, y in points.tolist()]
        pairs = ((cell, to) for cell, row in enumerate(moves.tolist()) for to in row if to > cell)
        edges = "".join(f"M{ends[cell]}L{ends[to]}" for cell, to in pairs)
        return size | {"edges": edges, "walls": _discs(points, height, _NODE), "starts": {}}
    marks = game_map.marks[::-1].T
    starts = {"pursuer": _path(marks == b"P"), "evader": _path(marks == b"E")}
    return size | {
        "walls": _path(marks == b"#"),
        "cut_off": _path(game_map.walls & (marks != b"#")),
        "starts": {role: cells for role, cells in starts.items() if cells},
    }


def frame_of(board: Board, frame: Frame, seen_label: str = "Last seen") -> dict[str, Any]:
    numbered = any(pose.number > 1 for pose in frame.poses)
    tokens = [
        {
            "id": f"{pose.role} {pose.number}",
            "role": pose.role,
            "label": pose.number if numbered else "",
            "at": corner(board, pose.trail[-1]),
            "trail": "".join(
                "M" + " ".join("{},{}".format(*corner(board, cell)) for cell in stroke)
                for stroke in strokes_of(board, pose.trail, pose.trail[-1])
            ),
            "jumps": len(board.strokes(pose.trail[-2:])) > 1,
            "caught": pose.caught,
            "you": pose.is_viewer,
            "replies": pose.replies,
        }
        for pose in frame.poses
    ]
    lit = np.any([own.sees[cells].any(axis=0) for own, cells in frame.seen_from.items()], axis=0)
    return {
        "time": [frame.episode, frame.step - frame.is_halfway / 2],
        "over": frame.over,
        "lit": "" if board.is_graph and lit.all() else squares(board, lit),
        "seen": [corner(board, cell) for cell in frame.last_seen],
        "seen_label": seen_label,
        "tokens": tokens,
    }
