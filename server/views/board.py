"""The board: its terrain, which stays, its actions, and each frame. SVG's y runs downwards."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from ...agents.board import Board, Position
from ...batch.figures.style import HEAT
from ...model.drawing import palette
from ...model.maps.map import Map
from ..session.recorder import Frame

COLOURS = {
    f"--{name.lower()}": colour for name, colour in vars(palette).items() if name.isupper()
    if isinstance(colour, str)
}  # fmt: skip
"""The palette as CSS variables."""
_SHOWN_TRAIL = 14
# The scale leaves out its darkest third, which would be taken for wall.
_SHADES = [to_hex(colormaps[HEAT](share)) for share in np.linspace(0.35, 1, 24).tolist()]
SCALE = ",".join(_SHADES)


class Action(NamedTuple):
    name: str
    dx: int
    dy: int


def actions_of(board: Board) -> tuple[Action, ...]:
    return tuple(Action(n, *to) for n, to in zip(board.action_names, board.offsets, strict=True))


def corner(board: Board, cell: int) -> Position:
    x, y = board.positions[cell]
    return x, board.height - 1 - y


def squares(board: Board, cells: Any) -> str:
    """A path that covers these cells, given as numbers or as a mask."""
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
    marks = game_map.marks[::-1].T
    starts = {"pursuer": _path(marks == b"P"), "evader": _path(marks == b"E")}
    return {
        "width": game_map.width,
        "height": game_map.height,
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
            "trail": " ".join(
                "{},{}".format(*corner(board, c)) for c in pose.trail[-_SHOWN_TRAIL:]
            ),
            "caught": pose.caught,
            "you": pose.is_viewer,
        }
        for pose in frame.poses
    ]
    lit = [own.sees[cells].any(axis=0) for own, cells in frame.seen_from.items()]
    return {
        "time": [frame.episode, frame.step],
        "over": frame.over,
        "lit": squares(board, np.any(lit, axis=0)),
        "seen": [corner(board, cell) for cell in frame.last_seen],
        "seen_label": seen_label,
        "tokens": tokens,
    }
