"""Adapters join a player to its strategy, learner or state, and call that object's own methods.

An adapter is compiled once for each class that sits in it. It does what a `Mind` does for a Mesa
agent, and makes the same checks.
"""

from math import isfinite
from typing import Any

from ...agents.board import Board, read_only
from ...agents.errors import InputError
from ...agents.learners.learner import Learner, Transition, values_in
from ...agents.learners.mixed import MixedLearner, epsilon_mixed
from ...agents.position import NO_ACTION
from ...agents.strategies.strategy import is_distribution, sample
from ..jit.hooks import REPLACEMENTS, RETURNING_FLOATS
from ..jit.sequences import assume_within, of_one_type, row_in, whole_tuple
from .state import Player, SharedState

RETURNING_FLOATS.add("probabilities")
REPLACEMENTS[values_in] = row_in


class Misbehaved(InputError):
    """An extension gave an answer that cannot be used. The message follows its class's name."""


class Adapter:
    def __init__(self, part: Any, player: Player, shared: SharedState, board: Board) -> None:
        self.part, self.player, self.shared, self.board = part, player, shared, board

    def __str__(self) -> str:
        return type(self.part).__name__

    def reset(self) -> None:
        self.part.reset()


class StrategyAdapter(Adapter):
    def decide(self) -> None:
        chances = ask(self.part, self.player.now.knowledge(self.board))
        self.player.action = sample(chances, self.shared.rng.random())


def ask(strategy: Any, knowledge: Any) -> Any:
    return checked(strategy.probabilities(knowledge), knowledge)


def checked(answer: Any, knowledge: Any) -> Any:
    chances: Any = of_one_type(answer)
    if not is_distribution(chances, knowledge.board):
        raise Misbehaved(".probabilities did not return chances of the actions that sum to 1.")
    return chances


class TableAdapter:
    """For a pure strategy, whose answers have been written down as a `StrategyTable`."""

    _FIXED_WIDTH = ("outcomes", "chances")

    def __init__(self, table: Any, player: Player, shared: SharedState) -> None:
        self.outcomes = read_only(table.outcomes)  # as the solver leaves it, or it compiles twice
        self.chances, self.player, self.shared = table.chances, player, shared

    def __str__(self) -> str:
        return "the reading of pure strategies"

    def reset(self) -> None:
        pass

    def decide(self) -> None:
        view = self.player.now
        outcome = self.outcomes[view.cell, view.target, int(view.in_sight)]
        self.player.action = sample(self.chances[outcome], self.shared.rng.random())


class States:
    """A learner's last two states. The state's adapter writes, and the learner's reads."""

    _CHANGING = ("now", "before")

    def __init__(self, state: tuple[int, ...]) -> None:
        self.now = self.before = state


class StateAdapter(Adapter):
    states: States
    shape: tuple[int, ...]

    def encode(self) -> None:
        answer = self.part.encode(self.player.now.knowledge(self.board))
        parts: Any = of_one_type(answer)
        state, sound = whole_tuple(parts, self.shape), len(parts) == len(self.shape)
        for axis in range(len(state)):
            sound = sound and 0 <= state[axis] < self.shape[axis] and state[axis] == parts[axis]
        if not sound:
            raise Misbehaved(".encode did not return a tuple of whole numbers within its shape.")
        self.states.before, self.states.now = self.states.now, state


class LearnerAdapter(Adapter):
    states: States
    q: Any
    learning: bool

    def decide(self) -> None:
        """Choose the action for the present state, as the player's plan."""
        self._choose(self._values())

    def _choose(self, values: Any) -> None:
        if self.learning:
            action, exploring = self.part.choose(values, self.player.rates.epsilon, self.shared.rng)
        else:
            action, exploring = self.part.choose_frozen(values, self.shared.rng)
        if not (0 <= action < len(self.board.actions) and action == int(action)):
            raise Misbehaved(".choose did not return (an action, exploring).")
        self.player.planned_action, self.player.plan_explores = int(action), bool(exploring)

    def learn(self) -> None:
        shared, player, states = self.shared, self.player, self.states
        if player.terminal:
            player.planned_action = NO_ACTION
            if not player.has_looked:
                states.before = states.now
        else:
            self.decide()
        if not self.learning:
            return
        step = Transition(
            states.before,
            player.action,
            player.reward,
            states.now,
            0 if player.terminal else player.planned_action,
            player.terminal,
            player.rates.alpha,
            player.rates.gamma,
            player.rates.epsilon,
            player.before.knowledge(self.board),
            player.now.knowledge(self.board),
            shared.rng,
            shared.out_of_time and not player.terminal,
            player.teammate_actions,
            player.opponent_actions,
        )
        self._update(step)

    def _values(self) -> Any:
        known = self.player.now.knowledge(self.board)
        values = self.part.action_values(self.q, self.states.now, known)
        for value in values:
            if not isfinite(value):
                raise Misbehaved(" put NaN or infinity in the Q-table.")
        return values

    def _update(self, step: Transition) -> None:
        self.part.update(self.q, step)


class TabularAdapter(LearnerAdapter):
    """For a table that has a row for each state, which allows checks to be dropped."""

    _FIXED_WIDTH = ("q",)
    visits: Any

    def _values(self) -> Any:
        known = self.player.now.knowledge(self.board)
        return self.part.action_values(self.q, self.states.now, known)

    def _update(self, step: Transition) -> None:
        assume_within((*step.state, step.action), self.q.shape)
        assume_within((*step.next_state, step.next_action), self.q.shape)
        self.part.update(self.q, step)
        self.visits[step.state] += 1
        if not isfinite(self.q[step.state][step.action]):
            raise Misbehaved(" put NaN or infinity in the Q-table.")


class RowAdapter(TabularAdapter):
    """For a learner that leaves `action_values` as it is. Its row need not outlast the choice."""

    def decide(self) -> None:
        assume_within(self.states.now, self.q.shape)
        self._choose(values_in(self.q, self.states.now))


class MixedAdapter(LearnerAdapter):
    def decide(self) -> None:
        player, known = self.player, self.player.now.knowledge(self.board)
        chances = checked(self.part.probabilities(self.q, self.states.now, known), known)
        epsilon, uniform = player.rates.epsilon if self.learning else 0.0, self.shared.rng.random()
        player.planned_action, player.plan_explores = epsilon_mixed(chances, epsilon, uniform)


class MixedTabularAdapter(MixedAdapter, TabularAdapter):
    pass


def adapter_for_learner(learner: Learner, has_rows: bool) -> type[LearnerAdapter]:
    if isinstance(learner, MixedLearner):
        return MixedTabularAdapter if has_rows else MixedAdapter
    if not has_rows:
        return LearnerAdapter
    return RowAdapter if type(learner).action_values is Learner.action_values else TabularAdapter


class Callbacks:
    """Those that a player has at this moment."""

    def __init__(self, player: Player) -> None:
        self.reset, self.decide, self.learn = player.reset, player.decide, player.learn
        self.reset_state, self.encode = player.reset_state, player.encode


class Relay:
    """Stands for several adapters, and passes each call to the one whose turn it is.

    That is the playing member's, in the pool of the player that is its `chooser`.
    """

    def __init__(self, adapters: list[Callbacks], chooser: Any) -> None:
        self.adapters, self.chooser = adapters, chooser

    def __str__(self) -> str:
        return "the choice between players"

    @property
    def turn(self) -> int:
        return self.chooser.member

    def serve(self, player: Player) -> None:
        """Give a player these callbacks."""
        player.reset, player.decide, player.learn = self.reset, self.decide, self.learn
        player.reset_state, player.encode = self.reset_state, self.encode

    def reset(self) -> None:
        self.adapters[self.turn].reset()

    def decide(self) -> None:
        self.adapters[self.turn].decide()

    def learn(self) -> None:
        self.adapters[self.turn].learn()

    def reset_state(self) -> None:
        self.adapters[self.turn].reset_state()

    def encode(self) -> None:
        self.adapters[self.turn].encode()
