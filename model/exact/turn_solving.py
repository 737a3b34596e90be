"""The value of the game in turns.

A position is worth one step more than the least, over the pursuers' moves, of the most, over the
evader's. `won_bits.py` works that out fast. With chance, or with rules under which the pursuers'
moves or grasps depend on each other, a plain method asks `Rules` about every joint move.
"""

from collections.abc import Sequence
from functools import reduce
from math import prod

import numpy as np

from ...agents.board import Board
from ...agents.natures import Nature
from ...agents.own_settings import OwnSettings
from ..game.planning import NO_MOVE
from ..jit.functions import Table
from ..pursuit_model import PursuitModel
from ..settings.settings import Settings
from .equilibrium import GameValue, Progress, are_alike
from .induction import Values, induce, on_all_cores
from .successors import (
    carried_out,
    cells_of,
    joint_moves,
    paces_of,
    positions_of,
    starting_cells,
    successors,
)
from .turn_play import Plain, TurnEquilibrium, TurnGame
from .won_bits import Chase, Lengths, count_starts, first_words, packed, rounds, words_for

NO_LENGTHS = Lengths(np.zeros((0, 0), np.uint64), np.zeros(1, np.int64))
_NO_TABLES = Plain(*[np.zeros((0, 0), kind) for kind in (np.uint32, np.uint32, np.float32)])
_IN_BITS = (~(Nature.MOVING | Nature.CATCHING), "turns", "steady")
_MOVES_AT_ONCE = 2**20


def is_fast(settings: Settings, players: Sequence[OwnSettings]) -> bool:
    has_chance = not settings.steady and any(0 < own.speed < 1 for own in players)
    return not (has_chance or settings.rule_besides(_IN_BITS + ("blocking",) * (len(players) == 2)))


def size_in_turns(settings: Settings, board: Board, players: list[OwnSettings]) -> tuple[int, int]:
    """A game's positions, and the bytes that it takes to solve. The evader is the last player."""
    cells, positions, limit = board.cells, board.cells ** len(players), settings.step_limit
    if not is_fast(settings, players):
        *team, replies = (len(board.actions) + (own.speed < 1) for own in players)
        return positions, positions * (4 * (prod(team) + replies + limit) + 100)
    words, beats = positions // cells * words_for(cells), len(paces_of(settings, players))
    digits = limit.bit_length() * (0.5 + 0.5 / words_for(cells) if _is_pair(players) else 1)
    return positions, int(8 * beats * words * (2 + digits))


def solve_in_turns(model: PursuitModel, progress: Progress) -> TurnEquilibrium:
    settings, board, sides = model.settings, model.board, model.roster.sides
    players = [own for own, _ in (*sides["pursuer"], *sides["evader"])]
    paces, limit = paces_of(settings, players), settings.step_limit
    grasps = np.stack([grasps_on(own) for _, own in sides["pursuer"]])
    chase = Chase(board.moves, grasps, paces > 0, _is_pair(players))
    game = TurnGame(chase, NO_LENGTHS, _NO_TABLES, paces, model.roster.rules.speeds < 1, limit)
    solve = _in_bits if is_fast(settings, players) else _plainly
    game, value, hopeless, sweeps = solve(model, game, progress)
    states = board.cells ** len(players)
    return TurnEquilibrium(game, GameValue(value, value, value, hopeless, states, sweeps))


def grasps_on(board: Board) -> Table:
    """For each cell of the evader, the cells from which a pursuer with this board catches it."""
    every = np.arange(board.cells)
    rows = (board.catches[:, cell] if board.capture_range else every == cell for cell in every)
    return np.array([*map(packed, rows)])


def _is_pair(players: list[OwnSettings]) -> bool:
    return len(players) == 3 and are_alike(players[:2])


def _in_bits(
    model: PursuitModel, game: TurnGame, progress: Progress
) -> tuple[TurnGame, float, float, int]:
    chase, limit, cells, steps = game.chase, game.limit, model.board.cells, 0
    first = first_words(cells, len(chase.grasps), chase.is_symmetric)
    shape = len(game.paces) * cells * first[-1], limit.bit_length()
    lengths = Lengths(np.zeros(shape, np.uint64), first)
    for steps, _ in zip(range(1, limit + 1), rounds(chase, lengths), strict=False):
        progress("Solving", steps, limit)
    marked = np.array([np.isin(np.arange(cells), each) for each in model.start_cells.values()])
    totals = np.zeros((cells, 3), np.int64)
    with on_all_cores(cells, max(1, 2**20 // first[-1])) as spread:
        spread(count_starts, chase, lengths, packed(marked), totals)
    starts, won, total = totals.sum(axis=0).tolist()
    value = (total + (starts - won) * limit) / starts
    return game._replace(lengths=lengths), value, 1 - won / starts, steps


def _plainly(
    model: PursuitModel, game: TurnGame, progress: Progress
) -> tuple[TurnGame, float, float, int]:
    rules, (cells, actions), limit = model.roster.rules, model.board.moves.shape, game.limit
    states, sides = cells**rules.n_players, (range(rules.n_pursuers), [rules.n_pursuers])
    after_team, after_evader = (_after_moves(model, side, progress) for side in sides)
    kept, halfway = np.empty((limit, states + 1), np.float32), np.zeros(states + 1)

    def best(choose: np.ufunc, after: Table, values: Values, weights: Table, into: Values) -> None:
        for first in range(0, states, size := _MOVES_AT_ONCE // 16 // after.shape[1] + 1):
            worths = weights @ values[after[first : first + size].T]
            choose.reduce(worths, out=into[:states][first : first + size])

    def step(left: int, values: Values, into: Values) -> None:
        paces, kept[left - 1] = game.paces[(limit - left) % len(game.paces)], values
        *team, evader = map(carried_out, [actions] * len(paces), paces, game.is_slow)
        best(np.maximum, after_evader, values, evader, halfway)
        best(np.minimum, after_team, halfway, reduce(np.kron, team), into)
        into[:states] += 1

    watched = slice(None) if len(game.paces) == 1 else None
    found = induce(step, states, limit, lambda done: progress("Solving", done, limit), watched)
    at_start = found.at_limit[positions_of(starting_cells(model.start_cells, len(sides[0])), cells)]
    game = game._replace(plain=Plain(after_team, after_evader, kept[: found.steps]))
    return game, float(at_start.mean()), float((at_start > limit - 1e-9).mean()), found.steps


def _after_moves(model: PursuitModel, side: Sequence[int], progress: Progress) -> Table:
    """By the position and one side's joint move, the next position, while the other side waits."""
    rules, cells = model.roster.rules, model.board.cells
    moves, states = joint_moves(rules, side, waiting=NO_MOVE), cells**rules.n_players
    table = np.empty((states, len(moves)), np.uint32)
    for first in range(0, states, size := _MOVES_AT_ONCE // len(moves) + 1):
        block = cells_of(np.arange(first, min(first + size, states)), cells, rules.n_players)
        table[first : first + size] = successors(rules, block, 0 * block, moves) % (states + 1)
        progress("Listing the moves", first + len(block), states)
    return table
