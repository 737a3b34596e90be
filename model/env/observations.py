"""The three kinds of observation. Both engines run the layouts' code, one compiled and one not.

A layout's `write` fills a flat array. `team` and `opponents` hold everyone, caught or not, and of
an opponent only `caught` is read: where it is comes from what the player itself knows.
"""

from math import prod
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from ...agents.base import BaseAgent, other_side, side_of
from ...agents.board import Board
from ...agents.errors import InputError, suggestion
from ...agents.position import Piece
from ...agents.rules import Side
from ..jit.hooks import trust
from ..pursuit_model import PursuitModel

trust(__name__)

WALLS, TEAM, IN_SIGHT, HIDDEN = CHANNELS = (0, 1, 2, 3)


def scaled_positions(board: Board) -> Any:
    """Each cell's x and y, from 0 to 1."""
    if scaled_positions not in board.derived:
        scale = np.maximum(1, [board.width - 1, board.height - 1])
        board.derived[scaled_positions] = (board.points / scale).clip(0, 1).astype(np.float32)
    return board.derived[scaled_positions]


class VectorLayout:
    """Own x and y; the blocked moves; then x, y, in sight and in play for each other agent."""

    _FIXED_WIDTH = ("places", "moves")

    def __init__(self, board: Board) -> None:
        self.places, self.moves = scaled_positions(board), board.moves

    def write(self, out: Any, me: Piece, team: Side, opponents: Side) -> None:
        out[0], out[1] = self.places[me.cell, 0], self.places[me.cell, 1]
        for action in range(self.moves.shape[1]):
            out[2 + action] = self.moves[me.cell, action] == me.cell
        at = 2 + self.moves.shape[1]
        for mate in team:
            if mate.number != me.number:
                self._write_other(out, at, mate.cell, True, not mate.caught)
                at += 4
        for index, other in enumerate(opponents):
            self._write_other(
                out, at, me.senses.last_seen[index], me.senses.in_sight[index], not other.caught
            )
            at += 4

    def _write_other(self, out: Any, at: int, cell: int, in_sight: bool, in_play: bool) -> None:
        out[at], out[at + 1] = self.places[cell, 0] * in_play, self.places[cell, 1] * in_play
        out[at + 2], out[at + 3] = in_sight & in_play, in_play


class GridLayout:
    """A square window round the agent, indexed by x, y and the channel."""

    def __init__(self, board: Board, window: int) -> None:
        self.xy, self.window, self.reach = board.xy, window, window // 2
        if (key := (GridLayout, window)) not in board.derived:
            board.derived[key] = np.ascontiguousarray(board.numbers_with_margin(self.reach) < 0)
        self.fenced = board.derived[key]

    def write(self, out: Any, me: Piece, team: Side, opponents: Side) -> None:
        x, y = self.xy[me.cell, 0], self.xy[me.cell, 1]
        out[:] = 0
        for i in range(self.window):
            for j in range(self.window):
                out[(i * self.window + j) * len(CHANNELS) + WALLS] = self.fenced[x + i, y + j]
        for mate in team:
            if not mate.caught:
                self._count(out, me, mate.cell, TEAM)
        for index, other in enumerate(opponents):
            if not other.caught:
                channel = IN_SIGHT if me.senses.in_sight[index] else HIDDEN
                self._count(out, me, me.senses.last_seen[index], channel)

    def _count(self, out: Any, me: Piece, cell: int, channel: int) -> None:
        east, north = me.board.offset(me.cell, cell)
        i, j = east + self.reach, north + self.reach
        if 0 <= i < self.window and 0 <= j < self.window:
            out[(i * self.window + j) * len(CHANNELS) + channel] += 1


class NumberLayout:
    """The state as one number. That is written when the state is encoded, so nothing is left."""

    def write(self, out: Any, me: Piece, team: Side, opponents: Side) -> None:
        pass


KINDS = ("vector", "grid", "discrete")
WINDOW, WIDEST = 7, 255


class Observer:
    def __init__(self, kind: str, window: int | None = None) -> None:
        if kind not in KINDS:
            raise InputError(
                f"{kind!r} is unknown. {suggestion(str(kind), KINDS)}", about="observation"
            )
        if window is not None and kind != "grid":
            raise InputError(
                f"only the observation 'grid' has one, and this is {kind!r}.", about="window"
            )
        window = WINDOW if window is None else window
        if not (isinstance(window, Integral) and 3 <= window <= WIDEST and window % 2):
            raise InputError(
                f"expected an odd number from 3 to {WIDEST}, not {window!r}.", about="window"
            )
        self.kind, self.window = kind, int(window)
        self.dtype = np.int64 if kind == "discrete" else np.float32

    def shape(self, model: PursuitModel) -> tuple[int, ...]:
        if self.kind == "vector":
            return (2 + len(model.board.actions) + 4 * (len(model.players) - 1),)
        if self.kind == "grid" and model.board.is_graph:
            raise InputError("'grid' needs a grid, and this map is a graph.", about="observation")
        return (self.window, self.window, len(CHANNELS)) if self.kind == "grid" else ()

    def space(self, agent: BaseAgent) -> Space[Any]:
        model = agent.model
        if self.kind == "discrete":
            return Discrete(prod(_states_of(agent)))
        most = max(len(model.pursuers), len(model.evaders)) if self.kind == "grid" else 1
        return Box(0, most, self.shape(model))

    def layout(self, board: Board) -> Any:
        if self.kind == "grid":
            return GridLayout(board, self.window)
        return VectorLayout(board) if self.kind == "vector" else NumberLayout()

    def observe(self, agent: BaseAgent) -> NDArray[Any] | np.int64:
        model = agent.model
        if self.kind == "discrete":
            return np.int64(np.ravel_multi_index(agent.state, _states_of(agent)))
        out = np.empty(self.shape(model), self.dtype)
        self.layout(model.board).write(out.reshape(-1), agent, side_of(agent), other_side(agent))
        return out


def _states_of(agent: BaseAgent) -> tuple[int, ...]:
    assert agent.encoding
    return agent.encoding.shape(agent.board)
