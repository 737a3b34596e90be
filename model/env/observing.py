"""The three kinds of observation: their spaces, and how to take one from a Mesa agent."""

from math import prod
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from ...agents.board import Board
from ...agents.errors import InputError, suggestion
from ..compiled.observations import CHANNELS, GridLayout, NumberLayout, VectorLayout

KINDS = ("vector", "grid", "discrete")
WINDOW, WIDEST = 7, 255


class _Viewpoint(NamedTuple):
    """A Mesa agent, with the attributes that the layouts read from a compiled player."""

    number: int
    cell: int
    last_seen: list[int]
    in_sight: list[bool]


class Observer:
    def __init__(self, kind: str, window: int | None = None) -> None:
        if kind not in KINDS:
            raise InputError(f"observation: {kind!r} is unknown. {suggestion(str(kind), KINDS)}")
        if window is not None and kind != "grid":
            raise InputError(f"window: only the observation 'grid' has one, and this is {kind!r}.")
        window = WINDOW if window is None else window
        if not (isinstance(window, Integral) and 3 <= window <= WIDEST and window % 2):
            raise InputError(f"window: expected an odd number from 3 to {WIDEST}, not {window!r}.")
        self.kind, self.window = kind, int(window)
        self.dtype = np.int64 if kind == "discrete" else np.float32

    def shape(self, model: Any) -> tuple[int, ...]:
        if self.kind == "vector":
            return (2 + len(model.board.actions) + 4 * (len(model.players) - 1),)
        return (self.window, self.window, len(CHANNELS)) if self.kind == "grid" else ()

    def space(self, agent: Any) -> Space[Any]:
        model = agent.model
        if self.kind == "discrete":
            return Discrete(prod(agent.encoding.shape(model.board)))
        most = max(len(model.pursuers), len(model.evaders)) if self.kind == "grid" else 1
        return Box(0, most, self.shape(model))

    def layout(self, board: Board) -> Any:
        if self.kind == "grid":
            return GridLayout(board, self.window)
        return VectorLayout(board) if self.kind == "vector" else NumberLayout()

    def observe(self, agent: Any) -> NDArray[Any] | np.int64:
        model = agent.model
        if self.kind == "discrete":
            return np.int64(np.ravel_multi_index(agent.state, agent.encoding.shape(model.board)))
        sides = model.pursuers, model.evaders
        team, opponents = sides if agent.role == "pursuer" else sides[::-1]
        # An opponent that was caught before a run was opened may have no sighting.
        known = [agent.sightings.get(other, (0, None, False)) for other in opponents]
        me = _Viewpoint(agent.number, agent.cell, [k[0] for k in known], [k[2] for k in known])
        out = np.empty(self.shape(model), self.dtype)
        self.layout(model.board).write(out.reshape(-1), me, team, opponents)
        return out
