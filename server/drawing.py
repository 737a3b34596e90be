"""The board and the curve, as the plain data that their templates draw."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.colors import to_hex
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from ..agents.board import OFFSETS, Board, Position
from ..agents.knowledge import sighting_at
from ..agents.player import PlayerAgent
from ..agents.states.encoding import checked_state
from ..batch.plots import best_reward
from ..batch.style import HEAT
from ..model.collector import EpisodeCollector
from ..model.drawing import palette
from ..model.drawing.scene import scene_of
from ..model.pursuit_model import PursuitModel

COLOURS = {
    f"--{name.lower()}": colour for name, colour in vars(palette).items() if name.isupper()
    if isinstance(colour, str)
}  # fmt: skip
"""The palette as CSS variables."""
# The scale leaves out its darkest third, which would be taken for wall.
_SHADES = [to_hex(colormaps[HEAT](share)) for share in np.linspace(0.35, 1, 24).tolist()]
_BINS, _DOTS = 100, 500


def _corner(board: Board, pos: Position) -> Position:
    """SVG's y runs downwards."""
    return pos[0], board.height - 1 - pos[1]


def _squares(board: Board, positions: Iterable[Sequence[int]]) -> str:
    return "".join(f"M{x} {board.height - 1 - y}h1v1h-1z" for x, y in positions)


def terrain_of(board: Board) -> dict[str, Any]:
    walls = _squares(board, np.argwhere(board.walls).tolist())
    return {"width": board.width, "height": board.height, "walls": walls}


def frame_of(model: PursuitModel) -> dict[str, Any]:
    board, scene = model.board, scene_of(model)
    numbered = len(scene.tokens) > 2
    tokens = [
        {
            "role": token.role,
            "label": token.number if numbered else "",
            "at": _corner(board, token.pos),
            "trail": " ".join("{},{}".format(*_corner(board, pos)) for pos in token.trail),
            "caught": token.caught,
        }
        for token in scene.tokens
    ]
    guessing = any(agent.encoding and agent.encoding.tracks for agent in model.pursuers)
    return {
        "lit": _squares(board, scene.lit),
        "seen": [_corner(board, pos) for pos in scene.last_seen],
        "seen_label": "Best guess" if guessing else "Last seen",
        "tokens": tokens,
    }


def policy_of(pursuer: PlayerAgent, evader: int, as_hidden: bool) -> dict[str, Any] | None:
    """The greedy action and its value on every cell, were the evader at the cell `evader`."""
    q, visits, encoding, board = (
        pursuer.q_table,
        pursuer.visits,
        pursuer.encoding,
        pursuer.model.board,
    )
    if q is None or visits is None or encoding is None:
        return None
    tried: dict[Position, NDArray[np.float64]] = {}
    for cell, pos in enumerate(board.positions):
        in_sight = board.sees.item(cell, evader) and not as_hidden
        target = sighting_at(board, evader, in_sight)
        view = pursuer.knowledge._replace(cell=cell, pos=pos, target=target, opponents=(target,))
        if visits[state := checked_state(encoding, view)]:
            tried[pos] = q[state]
    values = {pos: float(row.max()) for pos, row in tried.items()}
    low, high = min(values.values(), default=0.0), max(values.values(), default=0.0)
    by_shade: dict[int, list[Position]] = {}
    for pos, value in values.items():
        shade = round((value - low) / ((high - low) or 1) * (len(_SHADES) - 1))
        by_shade.setdefault(shade, []).append(pos)
    layers = [
        {
            "colour": _SHADES[shade],
            "ink": "white" if shade < len(_SHADES) / 3 else palette.INK,
            "cells": _squares(board, positions),
            "arrows": "".join(_arrow(board, pos, int(tried[pos].argmax())) for pos in positions),
        }
        for shade, positions in by_shade.items()
    ]
    return {
        "layers": layers,
        "at": _corner(board, board.positions[evader]),
        "scale": ",".join(_SHADES),
        "range": [f"{low:.1f}", f"{high:.1f}"] if values else None,
    }


def _arrow(board: Board, pos: Position, action: int) -> str:
    (x, y), (dx, dy) = _corner(board, pos), OFFSETS[action]
    points = ((-0.25, 0), (0.25, 0), (0.04, 0.2), (0.25, 0), (0.04, -0.2))
    return "M" + "L".join(
        f"{x + 0.5 + ahead * dx + side * dy:g} {y + 0.5 - ahead * dy + side * dx:g}"
        for ahead, side in points
    )


def curve_of(
    history: EpisodeCollector, goal: int = 0, bound: float | None = None
) -> dict[str, Any]:
    """A fixed number of points, however many episodes there are. Both axes run from 0 to 100."""
    reward, caught = history.column("reward"), history.column("caught")
    span = max(len(reward), goal, 10)
    width = math.ceil(span / _BINS)
    starts = np.arange(0, len(reward), width)[: max(1, len(reward) // width)]  # no short last bin
    sizes = np.diff(starts, append=len(reward))
    middles = 100 * (starts + (sizes + 1) / 2) / span
    sampled = np.arange(0, len(reward), math.ceil(span / _DOTS))
    low, high = min(0, reward.min(initial=-10)), max(10, reward.max(initial=10))

    def height(values: Any) -> Any:
        return 100 * (high - values) / (high - low)

    def means(column: NDArray[Any]) -> NDArray[Any]:
        return np.add.reduceat(column, starts) / sizes if len(starts) else np.zeros(0)

    return {
        "episodes": len(reward),
        "bin": width,
        "dots": "".join(
            f"M{p}h0" for p in _points(100 * (sampled + 1) / span, height(reward[sampled]))
        ),
        "reward": " ".join(_points(middles, height(means(reward)))),
        "caught": " ".join(_points(middles, 100 - 100 * means(caught))),
        "x_ticks": [(100 * tick / span, f"{tick:,.0f}") for tick in _ticks(0, span)],
        "y_ticks": [(height(tick), f"{tick:,.0f}".replace("-", "−")) for tick in _ticks(low, high)],
        "bound": bound and {"y": height(best_reward(bound)), "steps": f"{bound:.1f}"},
    }


def _points(xs: NDArray[Any], ys: NDArray[Any]) -> list[str]:
    return [f"{x:.2f},{y:.1f}" for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]


def _ticks(low: float, high: float) -> list[float]:
    ticks = MaxNLocator(5, integer=True, steps=[1, 2, 2.5, 5, 10]).tick_values(low, high)
    return [float(tick) for tick in ticks if low <= tick <= high]
