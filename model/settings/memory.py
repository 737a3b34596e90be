"""Count the bytes of a set-up's tables, and refuse what `max_memory` does not allow."""

from __future__ import annotations

import gc
from collections.abc import Iterator
from math import prod
from typing import TYPE_CHECKING, Any

from ...agents.board import Board
from ...agents.errors import InputError
from ...agents.geometry import ACTIONS
from ...agents.learners.learner import Learner
from ...agents.pool import Pool, members_of
from ...agents.registry import service
from ...agents.strategies.perfect import Perfect
from ...agents.support.flags import is_scripted, is_tabulated
from ..maps.large_board import MOST_TABLED_CELLS, searches_kept
from .factory import Recruits, trained_as
from .own import Sides

if TYPE_CHECKING:
    from .setup import Setup

GIB = 2**30
# Bytes for each pair of cells.
_BOARD = 6  # sight, capture and distance
_OTHER_BOARD = 2  # sight and capture, for an agent with ranges of its own
_SCRIPTED = 12  # an outcome in sight and one out of it, and `hide`'s distances to cover
_TABULATED = 72  # two outcomes, and at worst four probabilities for each

_BEYOND_ALL = 1e300  # bytes. A joint table can outgrow a float.
_WORTH_COLLECTING = 200 * 2**20
_taken = 0


def bytes_of_tables(setup: Setup, recruits: Recruits, sides: Sides, episodes: int) -> int:
    """Those of the boards, the players and the record of so many episodes, if they fit."""
    settings, cells = setup.settings, setup.board.cells
    players, shapes = sum(map(len, recruits.values())), list[tuple[int, ...]]()
    tables = sum(dict(_tables(setup, recruits, sides, shapes)).values())
    record = 16 * (6 + 2 * len(recruits["evader"])) * episodes  # 8 bytes, and a copy while saving
    if tables > (room := settings.max_memory * GIB - record):
        advice = f"Ask for fewer episodes than {episodes:,}"
        if any(shape.count(cells) > 2 for shape in shapes):
            advice = f"A table has an axis of {cells:,} cells for each of {players:,} players. "
            advice += "Use the state `team`, fewer agents, a smaller map"
        elif record < tables:
            fits = int(cells * (max(0, room) / tables) ** 0.5)
            advice = f"Use a map of at most about {fits:,} floor cells (this one has {cells:,})"
            advice += ", the preset `portable`, whose table does not grow with the map"
        raise too_much_memory("this set-up", tables + record, settings.max_memory, advice)
    return tables + record


def _tables(
    setup: Setup, recruits: Recruits, sides: Sides, shapes: list[tuple[int, ...]]
) -> Iterator[tuple[Any, int]]:
    """Each table's bytes, under a key that those who share it have in common.

    It adds the shape of each learner's states to `shapes`.
    """
    settings, cells, actions = setup.settings, setup.board.cells, len(setup.board.actions)
    players = sum(map(len, recruits.values()))
    for board in {setup.board, *(board for side in sides.values() for _, board in side)}:
        yield board, _bytes_of_board(board, is_plain=board is setup.board)
    for role, side in recruits.items():
        for number, ((entry, given), (_, board)) in enumerate(zip(side, sides[role], strict=True)):
            for place, strategy in enumerate(members_of(entry)):
                who, tracks = (role, number, place), strategy.tracks is True
                if isinstance(strategy, Learner):
                    state = setup.encoding_for(role, strategy, given, players)
                    shapes.append(shape := tuple(state.shape(board)))
                    table, tracks = (
                        tuple(strategy.table_shape(shape, actions)),
                        tracks or state.tracks,
                    )
                    is_shared = role == "pursuer" and settings.share_q and not trained_as(strategy)
                    owner = (
                        (type(state), table, isinstance(entry, Pool), place) if is_shared else who
                    )
                    # A table with a row for each state also has a count of visits for each.
                    yield owner, 8 * (prod(table) + prod(shape) * (table == (*shape, actions)))
                    own = strategy.bytes_needed(prod(shape), settings.step_limit)
                    yield ("own", who), own * actions // len(ACTIONS)
                elif isinstance(strategy, Perfect):
                    yield Perfect, service("solver").bytes_to_solve(settings, setup.board, sides)
                elif is_scripted(strategy):
                    yield (
                        (type(strategy), board),
                        _SCRIPTED * cells**2 * (cells <= MOST_TABLED_CELLS),
                    )
                elif is_tabulated(strategy, cells):
                    yield (id(strategy), board), _TABULATED * cells**2 * actions // len(ACTIONS)
                if tracks:
                    yield ("beliefs", role), 8 * cells * players**2


def _bytes_of_board(board: Board, is_plain: bool) -> int:
    if board.cells <= MOST_TABLED_CELLS:
        return (_BOARD if is_plain else _OTHER_BOARD) * board.cells**2
    return 8 * board.cells * (searches_kept(board.cells) + 2)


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
