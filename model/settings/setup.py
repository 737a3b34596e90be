"""Check a set-up, and count its memory, before any table is made."""

import gc
from collections.abc import Sequence
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.board import ACTIONS, Board, actions_under
from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.states.encoding import StateEncoding
from ...agents.states.last_seen import LastSeen
from ...agents.strategies.strategy import Strategy
from ...agents.support.flags import is_scripted, is_tabulated
from ..maps.large_board import MOST_TABLED_CELLS, LargeBoard, searches_kept
from ..maps.map import Map
from ..maps.sight import sight_table
from .declaration import ROLES, Settings
from .factory import build, build_team, check_parameters, encoding_for, note_start
from .trained import trained_as

GIB = 2**30
# Bytes for each pair of cells.
_BOARD = 6  # sight, capture and distance
_SCRIPTED = 12  # an outcome in sight and one out of it, and `hide`'s distances to cover
_TABULATED = 72  # two outcomes, and at worst four probabilities for each
_RECENT = 20_000  # bytes for the distances to cover that a large board found last
_CELL = 450  # bytes for each floor cell: its position, its number and its moves
_SQUARE, _WALL = 100, 800  # bytes for each square of Mesa's grid, and for each wall's agent
_PAIR = 650  # bytes for what one player keeps about another, in both engines and in a checkpoint

_WORTH_COLLECTING = 200 * 2**20
_taken = 0


def board_for(settings: Settings) -> Board:
    """The settings' board. The last one is kept, since a study makes many models on one map."""
    actions = tuple(actions_under(settings).items())
    return _board(settings.map, settings.sight_range, settings.capture_range, actions)


@lru_cache(maxsize=1)
def _board(game_map: Map, sight_range: float | None, capture_range: int, actions: Any) -> Board:
    kind = LargeBoard if game_map.free_cells > MOST_TABLED_CELLS else Board
    return kind(game_map.walls, sight_table, sight_range, capture_range, dict(actions))


def start_cells(game_map: Map, board: Board) -> dict[str, NDArray[np.int64]]:
    """The cells on which each side may start: its marks, or else the floor without marks."""
    marks = {"pursuer": game_map.pursuer_starts, "evader": game_map.evader_starts}
    marked = {role: [int(board.numbers[pos]) for pos in marks[role]] for role in ROLES}
    unmarked = np.delete(np.arange(board.cells), marked["pursuer"] + marked["evader"])
    return {role: np.array(marked[role]) if marked[role] else unmarked for role in ROLES}


class Setup:
    """The objects that the settings name, checked against the map and `max_memory`."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.board = board_for(settings)
        check_parameters(settings)
        for kind in (*settings.team("pursuer"), *settings.team("evader"), settings.state):
            if isinstance(kind, Strategy | Learner | StateEncoding):
                note_start(kind)  # it may have played, or been changed, since another model had it
        self.encodings: dict[str, StateEncoding] = {
            "pursuer": build(settings, "state", settings.state),
            "evader": LastSeen(),
        }
        self.starts = start_cells(settings.map, self.board)
        self.teams = {role: build_team(settings, role) for role in ROLES}
        self.bytes = self.check(self.teams)

    def check(self, teams: dict[str, list[Any]], episodes: int = 0) -> int:
        """Refuse teams that do not fit the map or the memory. Returns the bytes that they need."""
        settings, cells = self.settings, self.board.cells
        pursuers, evaders = len(teams["pursuer"]), len(teams["evader"])
        if pursuers + evaders > cells:
            raise InputError(
                f"n_pursuers and n_evaders: {pursuers + evaders} agents need a cell each, "
                f"but the map has only {cells} floor cells."
            )
        for role, marked in ("pursuer", "P"), ("evader", "E"):
            if len(teams[role]) > len(self.starts[role]):
                raise InputError(
                    f"{len(teams[role])} need a cell each, but the map's start marks "
                    f"leave them {len(self.starts[role])}. Mark more cells with {marked}.",
                    about=f"n_{role}s",
                )
        tables = self._board_bytes() + _PAIR * (pursuers + evaders) ** 2 // 2
        for role in ROLES:
            own = [member for member in teams[role] if not trained_as(member)]
            tables += self._team_bytes(role, own, self.encodings[role], pursuers + evaders)
            for member in teams[role]:
                if trained := trained_as(member):
                    encoding = encoding_for(trained.settings, role)
                    tables += self._team_bytes(role, [member], encoding, pursuers + evaders)
        episodes = max(episodes, settings.episodes)
        record = 16 * (6 + 2 * evaders) * episodes  # 8 bytes a number, and a copy while saving
        squares = self.board.walls.size
        grid = _SQUARE * squares + _WALL * (squares - cells) + _CELL * cells
        needed = tables + record + grid
        if tables > (room := settings.max_memory * GIB - record - grid):
            advice = f"Ask for fewer episodes than {episodes:,}"
            if grid > max(tables, record):
                advice = f"Use a smaller map, or one with fewer walls than {squares - cells:,}"
            elif _PAIR * (pursuers + evaders) ** 2 > max(tables, 2 * record):
                advice = f"Use fewer agents than {pursuers + evaders:,}"
            elif record < tables:
                fits = int(cells * (max(0, room) / tables) ** 0.5)
                advice = f"Use a map of at most about {fits:,} floor cells (this one has {cells:,})"
                advice += ", the preset `portable`, whose table does not grow with the map"
            raise too_much_memory("this set-up", needed, settings.max_memory, advice)
        return needed

    def _board_bytes(self) -> int:
        cells = self.board.cells
        if cells <= MOST_TABLED_CELLS:
            return _BOARD * cells**2
        return _RECENT + cells * (8 * (searches_kept(cells) + 2) + 4 * len(self.board.actions))

    def _team_bytes(
        self, role: str, team: Sequence[Any], encoding: StateEncoding, players: int
    ) -> int:
        cells, actions = self.board.cells, len(self.board.actions)
        learners = [member for member in team if isinstance(member, Learner)]
        shape = encoding.shape(self.board) if learners else (0,)
        shapes = [tuple(each.table_shape(shape, actions)) for each in learners]
        # A table with a row for each state also has a count of visits for each.
        sizes = [8 * (prod(own) + prod(shape) * (own == (*shape, actions))) for own in shapes]
        q_tables = sum(sizes[:1] if role == "pursuer" and self.settings.share_q else sizes)
        own = sum(each.bytes_needed(prod(shape), self.settings.step_limit) for each in learners)
        beliefs = 8 * cells * players**2 if learners and encoding.tracks else 0
        scripted = {type(each) for each in team if is_scripted(each) and cells <= MOST_TABLED_CELLS}
        custom = {id(each) for each in team if is_tabulated(each, cells) and not is_scripted(each)}
        by_actions = (own + _TABULATED * len(custom) * cells**2) * actions // len(ACTIONS)
        return q_tables + beliefs + _SCRIPTED * len(scripted) * cells**2 + by_actions


def collect_old_models(about_to_take: int) -> None:
    """Run the garbage collector once models have taken enough memory to be worth it.

    A Mesa model refers to itself, so only the collector frees it. That counts objects and not
    bytes, and in a loop over seeds it would let hundreds of Q-tables pile up.
    """
    global _taken
    _taken += about_to_take
    if _taken > _WORTH_COLLECTING:
        gc.collect()
        _taken = about_to_take


class TooMuchMemory(InputError):
    """Its reason has two sentences: the `shortfall`, and the `advice`."""

    shortfall: str
    advice: str


def too_much_memory(what: str, needed: float, max_memory: float, advice: str) -> TooMuchMemory:
    shortfall = f"{what} needs {needed / GIB:,.4g} GiB, and the limit is {max_memory:g} GiB."
    error = TooMuchMemory(f"{shortfall} {advice}, or a higher max_memory.", about="max_memory")
    error.shortfall, error.advice = shortfall, advice
    return error
