"""The value of the game, by Shapley's (1953) backward induction, and the strategies that get it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from ...agents.board import Board, read_only
from ...agents.knowledge import Knowledge
from ...agents.own_settings import OwnSettings
from ..game.planning import Rules
from ..jit.hooks import trust
from . import step_games
from .induction import Spread, Values, induce, on_all_cores
from .step_games import Game, answer_strategies, back_up, write_strategies
from .successors import Numbers, joint_moves, successors

trust(__name__)

Progress = Callable[[str, int, int], object]
"""It is told what is being done, how many of its steps are, and how many there may be."""

_ASKED_AT_ONCE = 2**20  # joint moves
_CLOSE_ENOUGH = 1e-3  # steps between the two sides' worst cases


@dataclass(frozen=True)
class GameValue:
    floor_steps: float
    """The value: the mean steps over all starts, if both sides play their best."""
    pursuer_worst_steps: float
    """The mean of the pursuers' strategy against its best answer, so the value is no higher."""
    evader_worst_steps: float
    """The same for the evader's strategy, so the value is no lower."""
    hopeless_starts: float
    """The share of starts from which the evader is sure to last until the step limit."""
    states: int
    sweeps: int
    """How many steps of induction it took."""

    @property
    def is_reached(self) -> bool:
        """Whether the two strategies' worst cases meet at the value."""
        return self.pursuer_worst_steps - self.evader_worst_steps <= _CLOSE_ENOUGH


class SolvedGame:
    """A game's value, with what the perfect players need to get it."""

    def __init__(self, result: GameValue) -> None:
        self.results = {"value": result}  # in a dict, which compiled code passes over

    @property
    def value(self) -> GameValue:
        return self.results["value"]

    def __deepcopy__(self, memo: object) -> Self:
        return self  # it never changes, and can be large


class Equilibrium(SolvedGame):
    """That of the game in which all move at once. Cells come as in `Rules`.

    Attributes:
        values: row t has the values with t steps left. If one strategy will do for every step,
            there is only its row.
    """

    def __init__(self, game: Game, values: Values, limit: int, result: GameValue) -> None:
        super().__init__(result)
        self.game, self.values, self.limit = game, read_only(values), limit
        self.known = np.zeros((len(game.cells) * (len(values) == 1), game.moves.shape[1] + 1))

    def evader_chances(self, steps: int, knowledge: Knowledge) -> Any:
        """Those of its actions, after so many steps."""
        one, other = knowledge.opponents[0].cell, knowledge.opponents[-1].cell
        state = self.game.first_state[one, other] + knowledge.cell
        return step_games.evader_chances(self.game, self._after(steps), self.known, state)

    def team_chances(self, steps: int, cells: Any, belief: Any, board: Board) -> Any:
        return step_games.team_chances(self.game, self._after(steps), cells[0], cells[-2], belief)

    def spread_belief(self, steps: int, cells: Any, belief: Any) -> Any:
        values = self._after(steps)
        return step_games.spread_belief(self.game, values, self.known, cells[0], cells[-2], belief)

    def _after(self, steps: int) -> Any:
        return self.values[max(0, min(self.limit - steps - 1, len(self.values) - 1))]


def are_alike(pursuers: list[OwnSettings]) -> bool:
    """Whether it makes no difference which pursuer stands where. Sight counts only for reach."""
    return (
        len({(p.speed, p.capture_range, p.capture_range and p.sight_range) for p in pursuers}) == 1
    )


def size_of(board: Board, pursuers: list[OwnSettings], evader: OwnSettings) -> tuple[int, int]:
    """A game's states, and the bytes that it takes to solve."""
    cells, actions = board.cells, len(board.actions)
    teams = cells ** len(pursuers)
    states = cells * ((teams + cells) // 2 if are_alike(pursuers) else teams)
    joint = np.prod([actions + (own.speed < 1) for own in (*pursuers, evader)]).item()
    each = 4 * joint + 8 * (actions ** len(pursuers) + 2 * actions + 12)
    return states, states * each + 36 * cells * teams + 4 * cells**2


def game_of(rules: Rules, board: Board, is_symmetric: bool, progress: Progress) -> Game:
    count, is_team = board.cells, rules.n_pursuers == 2
    ones, others = np.divmod(np.arange(count**2), count) if is_team else [np.arange(count)] * 2
    if is_symmetric:
        ones, others = ones[ones <= others], others[ones <= others]
    cells = np.column_stack(
        [ones.repeat(count), others.repeat(count), np.tile(np.arange(count), len(ones))]
    )
    first_state = np.zeros((count, count), np.int64)
    for pair in (others, ones), (ones, others):  # the second stands, if both orders have states
        first_state[pair] = np.arange(len(ones)) * count
    by_position = (first_state.ravel() if is_team else first_state.diagonal())[:, None]
    # `CAUGHT` is −1, and so picks the last entry.
    state_of = np.append(by_position + np.arange(count), len(cells)).astype(np.uint32)
    joint, replies = (
        joint_moves(rules, who) for who in (range(rules.n_players), [rules.n_pursuers])
    )
    table = np.empty((len(cells), len(joint)), np.uint32)
    for first in range(0, len(cells), size := _ASKED_AT_ONCE // len(joint)):
        block = cells[first : first + size, 1 - is_team :]
        table[first : first + size] = state_of[successors(rules, block, 0 * block, joint)]
        progress("Listing the moves", first + len(block), len(cells))
    return Game(
        read_only(table.reshape(len(cells), -1, len(replies))),
        read_only(cells.astype(np.int32)),
        read_only(first_state),
        read_only(rules.speeds[[0, rules.n_pursuers - 1, -1]]),
        is_team,
        board.moves,
        read_only(np.asarray(board.distances)),
    )


def solve_game(
    game: Game, starts: Numbers, limit: int, spare_bytes: float, progress: Progress
) -> tuple[Values, GameValue]:
    """The values from which the players work, and the result. `starts` has a row of cells for each.

    One strategy for every step nearly always does. If the limit is so short that it does not, and
    there is room, each step gets its own.
    """
    states, starts = len(game.cells), game.first_state[starts[:, 0], starts[:, -2]] + starts[:, -1]
    possible = _possible(game, starts)
    with on_all_cores(states) as spread:

        def solved(kept: Values | None) -> Any:
            def step(steps: int, values: Values, into: Values) -> None:
                if kept is not None:
                    kept[steps - 1] = values
                spread(back_up, game, values, into)

            return induce(
                step,
                states,
                limit,
                lambda n: progress("Solving", n, limit),
                possible if kept is None else None,
            )

        found = solved(None)
        values = found.before_last[None]
        upper, lower = _worst_cases(game, values, starts, possible, limit, spread, progress)
        if upper - lower > _CLOSE_ENOUGH and 8 * limit * states < spare_bytes:
            solved(values := np.empty((limit, states + 1)))
            upper, lower = _worst_cases(game, values, starts, possible, limit, spread, progress)
    at_start = found.at_limit[starts]
    hopeless = float((at_start > limit - 1e-9).mean())
    return values, GameValue(float(at_start.mean()), upper, lower, hopeless, states, found.steps)


def _possible(game: Game, starts: Numbers) -> Any:
    """Which states can come about. Those in which the evader would have been caught cannot."""
    possible = np.zeros(len(game.cells) + 1, bool)
    possible[starts] = True
    for first in range(0, len(game.cells), _ASKED_AT_ONCE // 64):
        possible[game.successors[first : first + _ASKED_AT_ONCE // 64]] = True
    return possible


def _worst_cases(
    game: Game,
    values: Values,
    starts: Numbers,
    possible: Any,
    limit: int,
    spread: Spread,
    progress: Progress,
) -> list[float]:
    """The certificate: each side's strategy against its best answer, the pursuers' first."""
    states, room = len(game.cells), step_games.new_room(game)
    mixes = [np.empty((states, len(mix))) for mix in (room.team_mix, room.evader_mix)]
    spread(write_strategies, game, values[0], *mixes)
    means = []
    for is_teams, what in (True, "Checking the pursuers"), (False, "Checking the evader"):

        def step(steps: int, before: Values, into: Values, is_teams: bool = is_teams) -> None:
            if len(values) > 1:
                spread(write_strategies, game, values[steps - 1], *mixes)
            spread(answer_strategies, game, mixes[not is_teams], is_teams, before, into)

        found = induce(
            step,
            states,
            limit,
            lambda n, what=what: progress(what, n, limit),
            possible if len(values) == 1 else None,
        )
        means.append(float(found.at_limit[starts].mean()))
    return means
