"""The compiled loops of perfect play. Each state has a game of one move, its *step game*.

Its rows are the pursuers' joint actions, and its columns the evader's actions. An entry is the mean
number of steps that are still to come after that step.
"""

from typing import NamedTuple

import numpy as np

from ...agents.learners import matrix_games
from ...agents.learners.matrix_games import is_saddle, normalise, pure_bounds, room_for, solve_game
from ..jit.functions import Table, compiled, share_all_in, shared
from ..jit.hooks import trust

trust(__name__)
share_all_in(matrix_games, but=[room_for])

_NEARER = 1e-6  # what a move of distance counts for, between actions that are otherwise as good
UNLIKELY = 1e-6  # a cell whose chance is below this plays no part in a weighed game
OFF_BOOK = 0.1  # the chance that is given to an evader's moving at random, and not perfectly


class Game(NamedTuple):
    """One or two pursuers against one evader. Alike pursuers that swap cells are in one state."""

    successors: Table
    """By the state, the pursuers' joint move and the evader's move: the next state."""
    cells: Table
    """Each state's cells: the first pursuer's, the last pursuer's and the evader's."""
    first_state: Table
    """By the first two of those. The evader's cell is added to it."""
    speeds: Table
    """Those of the same three players."""
    is_team: bool
    moves: Table
    distances: Table


class Room(NamedTuple):
    costs: Table
    raw: Table
    team_mix: Table
    evader_mix: Table
    tableau: Table


@compiled(is_large=True)
def new_room(game: Game) -> Room:
    actions = game.moves.shape[1]
    rows = actions * actions if game.is_team else actions
    raw, tableau = np.empty(game.successors.shape[1:]), np.empty((actions + 3, rows + 1))
    return Room(np.zeros((rows, actions)), raw, np.empty(rows), np.empty(actions), tableau)


@shared
def _write_costs(game: Game, state: int, values: Table, room: Room) -> None:
    costs, raw, (rows, columns) = room.costs, room.raw, room.raw.shape
    is_plain = raw.size == costs.size
    into = costs if is_plain else raw
    for row in range(rows):
        for column in range(columns):
            into[row, column] = values[game.successors[state, row, column]]
    if not is_plain:
        _allow_for_speeds(game, raw, costs)


@shared
def _allow_for_speeds(game: Game, raw: Table, costs: Table) -> None:
    """From the costs of moves, those of actions, which a slow player may not carry out."""
    first, second, evader = game.speeds[0], game.speeds[1] if game.is_team else 1.0, game.speeds[2]
    actions = costs.shape[1]
    seconds = actions if game.is_team else 1
    width = seconds + (second < 1)
    for row in range(len(raw) if evader < 1 else 0):
        for reply in range(actions):
            raw[row, reply] = evader * raw[row, reply] + (1 - evader) * raw[row, actions]
    for one in range(actions):
        for other in range(seconds):
            for reply in range(actions):
                cost = _slowed(raw, one * width, other, reply, second, seconds)
                if first < 1:
                    still = _slowed(raw, actions * width, other, reply, second, seconds)
                    cost = first * cost + (1 - first) * still
                costs[one * seconds + other, reply] = cost


@shared
def _slowed(raw: Table, first_row: int, move: int, reply: int, speed: float, still: int) -> float:
    cost = raw[first_row + move, reply]
    return speed * cost + (1 - speed) * raw[first_row + still, reply] if speed < 1 else cost


@compiled()
def back_up(game: Game, values: Table, into: Table, first: int, last: int) -> None:
    """Shapley's step: a state is worth one step, and then the value of its step game."""
    room = new_room(game)
    for state in range(first, last):
        _write_costs(game, state, values, room)
        value, lower = pure_bounds(room.costs, room.evader_mix)
        if not is_saddle(value, lower):  # as in few states
            value = solve_game(room.costs, room.team_mix, room.evader_mix, room.tableau)
        into[state] = 1 + value


@compiled(allocates=False)
def _choose(game: Game, state: int, room: Room) -> None:
    """Solve the game in `room`. Among safe actions, take those that gain most by a mistake.

    If that too is equal, as where no capture can be forced, pursuers close in and evaders keep off.
    """
    costs, team_mix, evader_mix = room.costs, room.team_mix, room.evader_mix
    upper, lower = pure_bounds(costs, evader_mix)
    solve_game(costs, team_mix, evader_mix, room.tableau)
    if not is_saddle(upper, lower):
        return
    (rows, actions), scores = costs.shape, room.tableau[0]
    one, other, evader = game.cells[state, 0], game.cells[state, 1], game.cells[state, 2]
    for row in range(rows):
        action = row // actions if game.is_team else row
        gap = game.distances[game.moves[one, action], evader]
        gap += game.distances[game.moves[other, row % actions], evader]
        scores[row] = -_NEARER * gap
        for reply in range(actions):
            scores[row] -= costs[row, reply]
    _keep_best(team_mix, scores)
    for reply in range(actions):
        after = game.moves[evader, reply]
        scores[reply] = _NEARER * min(game.distances[after, one], game.distances[after, other])
        for row in range(rows):
            scores[reply] += costs[row, reply]
    _keep_best(evader_mix, scores)


@shared
def _keep_best(mix: Table, scores: Table) -> None:
    best = -np.inf
    for action in range(len(mix)):
        best = max(best, scores[action]) if mix[action] > 0 else best
    for action in range(len(mix)):
        mix[action] *= scores[action] > best - _NEARER / 2
    normalise(mix)


@shared
def _copy(mix: Table, into: Table) -> None:
    """An assignment of a whole array would take seconds to compile."""
    for action in range(len(mix)):
        into[action] = mix[action]


@compiled()
def write_strategies(
    game: Game, values: Table, team: Table, evader: Table, first: int, last: int
) -> None:
    room = new_room(game)
    for state in range(first, last):
        _write_costs(game, state, values, room)
        _choose(game, state, room)
        _copy(room.team_mix, team[state])
        _copy(room.evader_mix, evader[state])


@compiled()
def answer_strategies(
    game: Game, mixes: Table, is_teams: bool, values: Table, into: Table, first: int, last: int
) -> None:
    """`back_up`, where one side keeps to its `mixes` and the other answers as well as it can."""
    room = new_room(game)
    costs, totals = room.costs, room.evader_mix if is_teams else room.team_mix
    is_plain = room.raw.size == costs.size  # and then most successors need no look
    for state in range(first, last):
        if not is_plain:
            _write_costs(game, state, values, room)
        for answer in range(len(totals)):
            totals[answer] = 0.0
        for action in range(mixes.shape[1]):
            for answer in range(len(totals) if mixes[state, action] > 0 else 0):
                row, column = (action, answer) if is_teams else (answer, action)
                cost = (
                    values[game.successors[state, row, column]] if is_plain else costs[row, column]
                )
                totals[answer] += mixes[state, action] * cost
        best = totals[0]
        for total in totals:
            best = max(best, total) if is_teams else min(best, total)
        into[state] = 1 + best


@compiled(is_large=True)
def evader_chances(game: Game, values: Table, known: Table, state: int) -> Table:
    """`known` keeps each state's answer, after which stands a 1. It may have no rows."""
    if len(known) and known[state, -1]:
        return known[state, :-1]
    room = new_room(game)
    _write_costs(game, state, values, room)
    _choose(game, state, room)
    if len(known):
        _copy(room.evader_mix, known[state])
        known[state, -1] = 1
    return room.evader_mix


@compiled(is_large=True)
def team_chances(game: Game, values: Table, one: int, other: int, belief: Table) -> Table:
    """The chances of the joint actions, if the evader is on each cell with the chance `belief`."""
    room, one_cell = new_room(game), new_room(game)
    weighed, actions = room.costs, game.moves.shape[1]
    likeliest = 0
    for cell in range(len(belief)):
        likeliest = cell if belief[cell] > belief[likeliest] else likeliest
        if belief[cell] >= UNLIKELY:
            _write_costs(game, game.first_state[one, other] + cell, values, one_cell)
            for row in range(len(weighed)):
                for reply in range(actions):
                    weighed[row, reply] += belief[cell] * one_cell.costs[row, reply]
    state = game.first_state[one, other] + likeliest
    _choose(game, state, room)
    if game.cells[state, 0] == one:
        return room.team_mix
    for row in range(len(weighed)):  # the state has the two the other way round
        one_cell.team_mix[row % actions * actions + row // actions] = room.team_mix[row]
    return one_cell.team_mix


@compiled(is_large=True)
def spread_belief(
    game: Game, values: Table, known: Table, one: int, other: int, belief: Table
) -> Table:
    """Where the evader may be after a step that began with the pursuers on these cells."""
    after, actions, speed = np.zeros(len(belief)), game.moves.shape[1], game.speeds[2]
    for cell in range(len(belief)):
        after[cell] += belief[cell] * (1 - speed)
        if belief[cell] >= UNLIKELY:
            chances = evader_chances(game, values, known, game.first_state[one, other] + cell)
            for action in range(actions):
                chance = (1 - OFF_BOOK) * chances[action] + OFF_BOOK / actions
                after[game.moves[cell, action]] += belief[cell] * speed * chance
    return after
