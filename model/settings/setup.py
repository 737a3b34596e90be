"""Check a set-up, and count its memory, before any table is made."""

import gc
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...agents.board import ACTIONS, Board, actions_under
from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.pool import Pool, members_of
from ...agents.states.encoding import StateEncoding
from ...agents.strategies.perfect import Perfect
from ...agents.strategies.strategy import ExternalStrategy, Strategy
from ...agents.support.flags import is_scripted, is_tabulated
from ..exact.equilibrium import size_of
from ..maps.large_board import MOST_TABLED_CELLS, LargeBoard, searches_kept
from ..maps.map import Map
from ..maps.sight import sight_table
from .declaration import Settings
from .describing import Teams, build_teams
from .factory import build, check_parameters, encoding_of, note_start, plain_encoding
from .kinds import ROLES, all_in
from .own import Given, Sides, refuse_contradictions, tailored
from .trained import trained_as

GIB = 2**30
# Bytes for each pair of cells.
_BOARD = 6  # sight, capture and distance
_OTHER_BOARD = 2  # sight and capture, for an agent with ranges of its own
_SCRIPTED = 12  # an outcome in sight and one out of it, and `hide`'s distances to cover
_TABULATED = 72  # two outcomes, and at worst four probabilities for each
_RECENT = 20_000  # bytes for the distances to cover that a large board found last
_CELL = 450  # bytes for each floor cell: its position, its number and its moves
_SQUARE, _WALL = 100, 800  # bytes for each square of Mesa's grid, and for each wall's agent
_PAIR = 650  # bytes for what one player keeps about another, in both engines and in a checkpoint

_BEYOND_ALL = 1e300  # bytes. A joint table can outgrow a float.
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
        for kind in (*all_in(settings.pursuer), *all_in(settings.evader), settings.state):
            if isinstance(kind, Strategy | Learner | StateEncoding):
                note_start(kind)  # it may have played, or been changed, since another model had it
        self.encodings = {role: plain_encoding(settings, role) for role in ROLES}
        self.starts = start_cells(settings.map, self.board)
        self.teams = build_teams(settings)
        self.bytes = self.check(self.teams)

    def encoding_for(self, role: str, strategy: Any, given: Given, players: int) -> StateEncoding:
        """The state of a player that has one. Others may be given the same object."""
        if trained := trained_as(strategy):
            state = encoding_of(trained)
        elif isinstance(strategy, ExternalStrategy) and strategy.state:
            state = build(Settings.create(), "state", strategy.state)
        else:
            state = given.get("state") or self.encodings[role]
        return state.for_players(players)

    def sides(self, teams: Teams) -> Sides:
        givens = {role: [given for _, given in teams[role]] for role in ROLES}
        return tailored(self.settings, self.board, givens)

    def check(self, teams: Teams, episodes: int = 0) -> int:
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
        tables, widest = self._table_bytes(teams)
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
            elif widest > 2:
                advice = f"A table has an axis of {cells:,} cells for each of {widest:,} players. "
                advice += "Use the state `team`, fewer agents, a smaller map"
            elif record < tables:
                fits = int(cells * (max(0, room) / tables) ** 0.5)
                advice = f"Use a map of at most about {fits:,} floor cells (this one has {cells:,})"
                advice += ", the preset `portable`, whose table does not grow with the map"
            raise too_much_memory("this set-up", needed, settings.max_memory, advice)
        return needed

    def _table_bytes(self, teams: Teams) -> tuple[int, int]:
        """The bytes of all the tables, and the most axes over cells that a Q-table has."""
        settings, cells, players = self.settings, self.board.cells, sum(map(len, teams.values()))
        sides, sizes, widest = self.sides(teams), dict[Any, int](), 0
        refuse_contradictions(settings, [own for own, _ in sides["pursuer"]])
        for role in ROLES:
            for number, (kind, given) in enumerate(teams[role]):
                board = sides[role][number][1]
                for place, strategy in enumerate(members_of(kind)):
                    state, who = None, (role, number, place if isinstance(kind, Pool) else None)
                    if isinstance(strategy, Learner):
                        state = self.encoding_for(role, strategy, given, players)
                        widest = max(widest, tuple(state.shape(board)).count(cells))
                    sizes |= self._parts(who, strategy, state, board, players)
        kinds = (kind for team in teams.values() for kind, _ in team)
        if any(isinstance(member, Perfect) for kind in kinds for member in members_of(kind)):
            sizes["perfect"] = self.bytes_to_solve(sides)
        others = len({board for side in sides.values() for _, board in side} - {self.board})
        return self._board_bytes(others) + _PAIR * players**2 // 2 + sum(sizes.values()), widest

    def bytes_to_solve(self, sides: Sides) -> int:
        """What it takes to find the game's value. A game that cannot be solved is refused."""
        pursuers, evaders = ([own for own, _ in sides[role]] for role in ROLES)
        if len(pursuers) > 2 or len(evaders) > 1:
            raise InputError(
                "perfect play is worked out for one or two pursuers against one evader, not "
                f"{len(pursuers)} against {len(evaders)}.",
                about="n_pursuers" if len(pursuers) > 2 else "n_evaders",
            )
        if not (pursuers and evaders):
            return 0
        states, needed = size_of(self.board, pursuers, evaders[0])
        if needed > (room := self.settings.max_memory * GIB):
            fits = int(self.board.cells * (room / needed) ** (1 / (len(pursuers) + 1)))
            advice = f"Use a map of at most about {fits:,} floor cells"
            what = f"perfect play, in a game of {states:,} states,"
            raise too_much_memory(what, needed, self.settings.max_memory, advice)
        return needed

    def _board_bytes(self, other_boards: int) -> int:
        cells = self.board.cells
        other = _CELL * cells * other_boards
        if cells <= MOST_TABLED_CELLS:
            return (_BOARD + _OTHER_BOARD * other_boards) * cells**2 + other
        searches = 8 * (searches_kept(cells) + 2) + 4 * len(self.board.actions)
        return (_RECENT + cells * searches) * (1 + other_boards) + other

    def _parts(
        self, who: tuple[Any, ...], strategy: Any, state: Any, board: Board, players: int
    ) -> dict[Any, int]:
        """The bytes of a player's tables. One that players share has the same key for each."""
        cells, actions, parts = board.cells, len(board.actions), dict[Any, int]()
        role, _, member = who
        if strategy.tracks is True or (state and state.tracks):
            parts["beliefs", role] = 8 * cells * players**2
        if state:
            shape = tuple(state.shape(board))
            table = tuple(strategy.table_shape(shape, actions))
            is_shared = role == "pursuer" and self.settings.share_q and not trained_as(strategy)
            # A table with a row for each state also has a count of visits for each.
            size = 8 * (prod(table) + prod(shape) * (table == (*shape, actions)))
            parts[(type(state), table, member) if is_shared else ("table", who)] = size
            own = strategy.bytes_needed(prod(shape), self.settings.step_limit)
            parts["own", who] = own * actions // len(ACTIONS)
        elif is_scripted(strategy):
            parts[type(strategy), role, board] = _SCRIPTED * cells**2 * (cells <= MOST_TABLED_CELLS)
        elif is_tabulated(strategy, cells):
            parts[id(strategy), board] = _TABULATED * cells**2 * actions // len(ACTIONS)
        return parts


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
    size = min(needed, _BEYOND_ALL) / GIB
    shortfall = f"{what} needs {size:,.4g} GiB, and the limit is {max_memory:g} GiB."
    error = TooMuchMemory(f"{shortfall} {advice}, or a higher max_memory.", about="max_memory")
    error.shortfall, error.advice = shortfall, advice
    return error
