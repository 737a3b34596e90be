"""Make the objects that the settings name, and check them, before any table is made."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.board import Board, Layout
from ...agents.errors import InputError
from ...agents.part import Part
from ...agents.states.encoding import StateEncoding
from ...agents.strategies.strategy import ExternalStrategy
from ..maps.large_board import MOST_TABLED_CELLS, LargeBoard
from ..maps.map import Map
from ..maps.sight import sight_table
from .descriptions import Descriptions
from .factory import (
    Recruits,
    make,
    make_given,
    make_recruits,
    note_start,
    state_of_trained,
    trained_as,
)
from .keys import ROLES
from .kinds import all_in
from .memory import bytes_of_tables
from .own import refuse_contradictions, sides_under
from .settings import Settings


def board_for(settings: Settings) -> Board:
    """The settings' board. The last one is kept, since a study makes many models on one map."""
    shape = settings.sight_shape, settings.diagonal, settings.stay, settings.torus
    return _board(settings.map, shape, settings.sight_range, settings.capture_range)


@lru_cache(maxsize=1)
def _board(game_map: Map, shape: tuple[str, bool, bool, bool], *ranges: Any) -> Board:
    kind = LargeBoard if game_map.free_cells > MOST_TABLED_CELLS else Board
    return kind(Layout(game_map.walls, sight_table, *shape, game_map.graph), *ranges)


def start_cells(game_map: Map, board: Board) -> dict[str, NDArray[np.int64]]:
    """The cells on which each side may start: its marks, or else the floor without marks."""
    marks = {"pursuer": game_map.pursuer_starts, "evader": game_map.evader_starts}
    marked = {role: [int(board.numbers[pos]) for pos in marks[role]] for role in ROLES}
    unmarked = np.delete(np.arange(board.cells), marked["pursuer"] + marked["evader"])
    return {role: np.array(marked[role]) if marked[role] else unmarked for role in ROLES}


class Setup:
    """The objects that the settings name, checked against the map and `max_memory`.

    Attributes:
        recruits: the players, until a model takes them.
        state: the plain state of the pursuers.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings, self.board = settings, board_for(settings)
        self.descriptions = Descriptions(settings)
        self.descriptions.check_names()
        for kind in (*all_in(settings.pursuer), *all_in(settings.evader), settings.state):
            if isinstance(kind, Part):
                note_start(kind)  # it may have played, or been changed, since another model had it
        self._states = {role: make(self.descriptions.plain_state(role), "state") for role in ROLES}
        self.state = self._states["pursuer"]
        self.starts = start_cells(settings.map, self.board)
        self.recruits = make_recruits(self.descriptions)
        self.bytes = self.check(self.recruits)

    def given_to(self, role: str, number: int) -> dict[str, Any]:
        """An agent's own settings, with its state made."""
        return make_given(*self.descriptions.own(role, number))

    def encoding_for(
        self, role: str, strategy: object, given: Mapping[str, Any], players: int
    ) -> StateEncoding:
        """The state of a player that has one. Others may be given the same object."""
        if trained := trained_as(strategy):
            state = state_of_trained(trained)
        elif isinstance(strategy, ExternalStrategy) and strategy.state:
            alone = Descriptions(Settings.create(state=strategy.state))
            state = make(alone.plain_state("pursuer"), "state")
        else:
            state = given.get("state") or self._states[role]
        return state.for_players(players)

    def check(self, recruits: Recruits, episodes: int = 0) -> int:
        """Refuse teams that do not fit the map or the memory. Returns the bytes that they need."""
        cells, players = self.board.cells, sum(map(len, recruits.values()))
        if players > cells:
            raise InputError(
                f"n_pursuers and n_evaders: {players} agents need a cell each, "
                f"but the map has only {cells} floor cells."
            )
        for role, marked in ("pursuer", "P"), ("evader", "E"):
            if len(recruits[role]) > len(self.starts[role]):
                raise InputError(
                    f"{len(recruits[role])} need a cell each, but the map's start marks "
                    f"leave them {len(self.starts[role])}. Mark more cells with {marked}.",
                    about=f"n_{role}s",
                )
        sides = sides_under(self.settings, self.board, recruits)
        refuse_contradictions(self.settings, [own for own, _ in sides["pursuer"]])
        return bytes_of_tables(self, recruits, sides, max(episodes, self.settings.episodes))
