"""A solved game in turns, as the perfect players use it. They look one step ahead.

A *position* is everyone's cell as one number, with the evader's as its last digit.
"""

from typing import Any, NamedTuple

import numpy as np

from ...agents.board import Board
from ...agents.knowledge import Knowledge
from ...agents.strategies.strategy import best_of
from ..jit.functions import Table, compiled, shared
from ..jit.hooks import trust
from .equilibrium import GameValue, SolvedGame
from .step_games import OFF_BOOK, UNLIKELY
from .won_bits import Chase, Lengths, has_bit, length_of

trust(__name__)

_AS_GOOD = 1e-4  # steps


class Plain(NamedTuple):
    """The tables of the plain method. One position more than there are stands for a capture."""

    after_team: Table
    """By the position and the pursuers' joint move, as `joint_moves` lists them."""
    after_evader: Table
    values: Table
    """Row t has the mean steps to come with t steps left. The last row serves for any more."""


class TurnGame(NamedTuple):
    """It has either `lengths`, or the `plain` tables."""

    chase: Chase
    lengths: Lengths
    plain: Plain
    paces: Table
    """For each step of the cycle of speeds, the chance that each player's move is carried out."""
    is_slow: Table
    limit: int


@shared
def _unless_caught(game: TurnGame, position: int) -> int:
    cells, grasps = len(game.chase.moves), game.chase.grasps
    rest, evader = divmod(position, cells)
    for pursuer in range(len(grasps) - 1, -1, -1):
        rest, cell = divmod(rest, cells)
        if has_bit(grasps[pursuer, evader], cell):
            return cells ** (len(grasps) + 1)
    return position


@compiled(allocates=False)
def _to_come(game: TurnGame, steps: int, position: int) -> float:
    """After so many whole steps, with the pursuers to move."""
    cells, values = len(game.chase.moves), game.plain.values
    if len(values):
        return values[max(0, min(game.limit - steps, len(values) - 1)), position]
    if position == cells ** game.paces.shape[1]:
        return 0.0
    (row, cell), evader = divmod(position // cells, cells), position % cells
    sheet = steps % len(game.paces) * cells + evader
    return float(length_of(game.chase, game.lengths, sheet, row, cell) or game.limit + 1)


@compiled(allocates=False)
def _evader_worth(game: TurnGame, steps: int, position: int, action: int) -> float:
    moves, pace = game.chase.moves, game.paces[steps % len(game.paces), -1]
    if len(game.plain.values):
        after = int(np.int64(game.plain.after_evader[position, action]))
    else:
        evader = position % len(moves)
        after = _unless_caught(game, position - evader + moves[evader, action])
    worth = pace * _to_come(game, steps + 1, after) if pace > 0 else 0.0
    return worth + ((1 - pace) * _to_come(game, steps + 1, position) if pace < 1 else 0.0)


@compiled(is_large=True)
def evader_worths(game: TurnGame, steps: int, position: int) -> Table:
    """The steps to come after each action, in the step that follows so many."""
    actions = game.chase.moves.shape[1]
    return np.array([_evader_worth(game, steps, position, action) for action in range(actions)])


@compiled(allocates=False)
def _after_team(
    game: TurnGame, steps: int, position: int, joint: int, moving: int
) -> tuple[int, float]:
    """Where a joint action leads if the pursuers in the bits of `moving` move, and that chance."""
    (cells, actions), paces = game.chase.moves.shape, game.paces[steps % len(game.paces)]
    after, chance, place, column, columns = position, 1.0, cells, 0, 1
    for pursuer in range(len(paces) - 2, -1, -1):
        (joint, action), cell = divmod(joint, actions), position // place % cells
        moves = moving >> pursuer & 1
        chance *= paces[pursuer] if moves else 1 - paces[pursuer]
        after += (game.chase.moves[cell, action] - cell) * place * moves
        column += columns * (action if moves else actions)
        place, columns = place * cells, columns * (actions + game.is_slow[pursuer])
    if chance and len(game.plain.values):
        return int(np.int64(game.plain.after_team[position, column])), chance
    return _unless_caught(game, after) if chance else after, chance


@compiled(is_large=True)
def team_worths(game: TurnGame, steps: int, position: int) -> Table:
    """The same for each joint action of the pursuers, against the evader's best reply."""
    (cells, actions), pursuers = game.chase.moves.shape, game.paces.shape[1] - 1
    worths = np.zeros(actions**pursuers)
    for joint in range(len(worths)):
        for moving in range(1 << pursuers):
            after, chance = _after_team(game, steps, position, joint, moving)
            most = 0.0
            for action in range(actions if chance and after < cells ** (pursuers + 1) else 0):
                most = max(most, 1 + _evader_worth(game, steps, after, action))
            worths[joint] += chance * most
    return worths


class TurnEquilibrium(SolvedGame):
    """It answers as `Equilibrium` does. If all else is equal, pursuers near and evaders flee."""

    def __init__(self, game: TurnGame, result: GameValue) -> None:
        super().__init__(result)
        self.game = game

    def evader_chances(self, steps: int, knowledge: Knowledge) -> Any:
        board, team = knowledge.board, 0
        for pursuer in knowledge.opponents:
            team = team * board.cells + pursuer.cell
        worths = evader_worths(self.game, steps, team * board.cells + knowledge.cell)
        enough = worths.max() - _AS_GOOD
        for action in range(len(worths)):
            after, room = board.moves[knowledge.cell, action], -1
            if worths[action] >= enough:
                room = min([board.distances[after, each.cell] for each in knowledge.opponents])
            worths[action] = room
        return best_of(worths)

    def team_chances(self, steps: int, cells: Any, belief: Any, board: Board) -> Any:
        team, likeliest, actions = self._team(cells), belief.argmax(), len(board.actions)
        worths = np.zeros(actions ** (len(cells) - 1))
        for cell in range(len(belief)):
            if belief[cell] >= UNLIKELY:
                worths += belief[cell] * team_worths(self.game, steps, team + cell)
        enough = worths.min() + _AS_GOOD
        for joint in range(len(worths)):
            nearness, rest = 0.0 if worths[joint] <= enough else -np.inf, joint
            for place in range(len(cells) - 2 if nearness == 0 else -1, -1, -1):
                nearness -= board.distances[board.moves[cells[place], rest % actions], likeliest]
                rest //= actions
            worths[joint] = nearness
        return best_of(worths)

    def spread_belief(self, steps: int, cells: Any, belief: Any) -> Any:
        """Where the evader may be once it has answered the pursuers' move to these cells."""
        moves, team = self.game.chase.moves, self._team(cells)
        pace = self.game.paces[steps % len(self.game.paces), -1]
        after = belief * (1 - pace)
        for cell in range(len(belief)):
            if belief[cell] >= UNLIKELY:
                chances = best_of(evader_worths(self.game, steps, team + cell))
                for action in range(len(chances)):
                    chance = (1 - OFF_BOOK) * chances[action] + OFF_BOOK / len(chances)
                    after[moves[cell, action]] += belief[cell] * pace * chance
        return after

    def _team(self, cells: Any) -> int:
        """The position with the evader on cell 0."""
        team = 0
        for place in range(len(cells) - 1):
            team = (team + cells[place]) * len(self.game.chase.moves)
        return team
