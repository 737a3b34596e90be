"""Seats join a player to its strategy, learner or state, and call that object's own methods.

A seat is compiled once for each class that sits in it. It does what `PursuerAgent.decide`,
`encode_state` and `learn` do, and makes the same checks.
"""

from math import isfinite
from typing import Any

from ...agents.board import Board, read_only
from ...agents.errors import InputError
from ...agents.learners.learner import Learner, Transition, values_in
from ...agents.strategies.strategy import is_distribution, sample
from ..maps.large_board import LargeBoard, PairTable
from .board_view import BoardView
from .mirror.packing import STAND_INS
from .mirror.sequences import assume_within, of_one_type, row_in, whole_tuple
from .mirror.translation import REPLACEMENTS
from .pair_tables import stand_in_for
from .players import NO_ACTION, Moment, Player

STAND_INS.update({Board: BoardView, LargeBoard: BoardView, PairTable: stand_in_for})
REPLACEMENTS[values_in] = row_in


class Misbehaved(InputError):
    """An extension gave an answer that cannot be used. The message follows its class's name."""


class Seat:
    def __init__(self, occupant: Any, player: Player, moment: Moment, board: Any) -> None:
        self.occupant, self.player, self.moment, self.board = occupant, player, moment, board

    def __str__(self) -> str:
        return type(self.occupant).__name__

    def reset(self) -> None:
        self.occupant.reset()


class StrategySeat(Seat):
    def decide(self) -> None:
        chances = ask(self.occupant, self.player.now.knowledge(self.board))
        self.player.action = sample(chances, self.moment.rng.random())


def ask(strategy: Any, knowledge: Any) -> Any:
    chances: Any = of_one_type(strategy.probabilities(knowledge))
    if not is_distribution(chances, len(knowledge.board.actions)):
        raise Misbehaved(".probabilities did not return chances of the actions that sum to 1.")
    return chances


class TableSeat:
    """For a pure strategy, whose answers have been written down as a `StrategyTable`."""

    _FIXED_WIDTH = ("outcomes", "chances")

    def __init__(self, table: Any, player: Player, moment: Moment) -> None:
        self.outcomes = read_only(table.outcomes)  # as the solver leaves it, or it compiles twice
        self.chances, self.player, self.moment = table.chances, player, moment

    def __str__(self) -> str:
        return "the reading of pure strategies"

    def reset(self) -> None:
        pass

    def decide(self) -> None:
        view = self.player.now
        outcome = self.outcomes[view.cell, view.target, int(view.in_sight)]
        self.player.action = sample(self.chances[outcome], self.moment.rng.random())


class States:
    """A learner's last two states. The state's seat writes them, and the learner's reads them."""

    _CHANGING = ("now", "before")

    def __init__(self, state: tuple[int, ...]) -> None:
        self.now = self.before = state


class StateSeat(Seat):
    states: States
    shape: tuple[int, ...]

    def encode(self) -> None:
        answer = self.occupant.encode(self.player.now.knowledge(self.board))
        parts: Any = of_one_type(answer)
        state, sound = whole_tuple(parts, self.shape), len(parts) == len(self.shape)
        for axis in range(len(state)):
            sound = sound and 0 <= state[axis] < self.shape[axis] and state[axis] == parts[axis]
        if not sound:
            raise Misbehaved(".encode did not return a tuple of whole numbers within its shape.")
        self.states.before, self.states.now = self.states.now, state


class LearnerSeat(Seat):
    states: States
    q: Any
    learning: bool

    def decide(self) -> None:
        """Choose the action for the present state, as the player's plan."""
        self._choose(self._values())

    def _choose(self, values: Any) -> None:
        moment, player = self.moment, self.player
        epsilon = moment.epsilon if self.learning else 0.0
        action, exploring = self.occupant.choose(values, epsilon, moment.rng)
        if not (0 <= action < len(self.board.actions) and action == int(action)):
            raise Misbehaved(".choose did not return (an action, exploring).")
        player.plan, player.plan_exploring = int(action), bool(exploring)

    def learn(self) -> None:
        moment, player, states = self.moment, self.player, self.states
        if player.terminal:
            player.plan, states.before = NO_ACTION, states.now
        else:
            self.decide()
        if not self.learning:
            return
        step = Transition(
            states.before,
            player.action,
            player.reward,
            states.now,
            0 if player.terminal else player.plan,
            player.terminal,
            moment.alpha,
            moment.gamma,
            moment.epsilon,
            player.before.knowledge(self.board),
            player.now.knowledge(self.board),
            moment.rng,
            moment.out_of_time and not player.terminal,
        )
        self._update(step)

    def _values(self) -> Any:
        known = self.player.now.knowledge(self.board)
        values = self.occupant.action_values(self.q, self.states.now, known)
        for value in values:
            if not isfinite(value):
                raise Misbehaved(" put NaN or infinity in the Q-table.")
        return values

    def _update(self, step: Transition) -> None:
        self.occupant.update(self.q, step)


class TabularSeat(LearnerSeat):
    """For a table that has a row for each state, which allows checks to be dropped."""

    _FIXED_WIDTH = ("q",)
    visits: Any

    def _values(self) -> Any:
        known = self.player.now.knowledge(self.board)
        return self.occupant.action_values(self.q, self.states.now, known)

    def _update(self, step: Transition) -> None:
        assume_within((*step.state, step.action), self.q.shape)
        assume_within((*step.next_state, step.next_action), self.q.shape)
        self.occupant.update(self.q, step)
        self.visits[step.state] += 1
        if not isfinite(self.q[step.state][step.action]):
            raise Misbehaved(" put NaN or infinity in the Q-table.")


class RowSeat(TabularSeat):
    """For a learner that leaves `action_values` as it is. Its row need not outlast the choice."""

    def decide(self) -> None:
        assume_within(self.states.now, self.q.shape)
        self._choose(values_in(self.q, self.states.now))


def seat_for_learner(learner: Learner, has_rows: bool) -> type[LearnerSeat]:
    if not has_rows:
        return LearnerSeat
    return RowSeat if type(learner).action_values is Learner.action_values else TabularSeat
