"""Minimax-Q (Littman, 1994)."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..board import row_blocks
from ..knowledge import Knowledge
from ..states.encoding import State
from ..states.last_seen import LastSeen
from ..support.overrides import built_in
from ..task import Task
from .learner import QTable, Transition
from .matrix_games import room_for, solve_game
from .mixed import MixedLearner

VALUES, TRIES = 0, 1
_FIRST_GUESS = 10  # steps that a capture is taken to need, besides those that close the distance


@built_in
@dataclass
class MinimaxQ(MixedLearner):
    """Values its action A together with its target's action O, and plans for the worst O.

    V(S) = max over mixtures π of min over o of Σₐ π(a) Q(S, a, o), and that π is its policy
    Q(S, A, O) ← Q(S, A, O) + α k / (k + n) [R + γ V(S′) − Q(S, A, O)]

    `q[state][VALUES]` is Q(S, ·, ·), and `q[state][TRIES]` counts each pair's earlier updates n.

    Attributes:
        patience: k, the number of updates after which a pair's rate has halved.
        head_start: whether values start from the distance that a pair of actions leaves.
    """

    patience: float = 25.0
    head_start: bool = True
    compiled = True
    in_turns = False

    def __post_init__(self) -> None:
        if not self.patience > 0:
            raise ValueError("patience must be above 0.")

    def table_shape(self, states: tuple[int, ...], actions: int) -> tuple[int, ...]:
        return *states, 2, actions, actions

    def prepare(self, task: Task) -> None:
        actions = len(task.board.actions)
        self.in_turns = task.settings.turns
        self.mixes, self.room = np.zeros((2, actions)), room_for(actions, actions)

    def initialise(self, q: QTable, task: Task) -> None:
        if self.head_start and isinstance(task.encoding, LastSeen):
            board, settings, sign = task.board, task.settings, 1 if task.role == "pursuer" else -1
            for rows in row_blocks(board.cells):
                left = board.distances[board.moves[rows, None, :, None], board.moves[:, None]]
                steps = np.where(left > 0, _FIRST_GUESS + left, 0)
                guess = sign * (settings.capture_reward + steps * settings.step_reward)
                q[rows, ..., VALUES, :, :] = np.expand_dims(guess, tuple(range(2, q.ndim - 3)))

    def value(self, q: QTable, state: State) -> float:
        """V(S). It leaves π in `mixes[0]`: the opponent picks a row of Qᵀ, and pays the entry."""
        values = q[state][VALUES]
        if not self.in_turns:
            return solve_game(values.T, self.mixes[1], self.mixes[0], self.room)
        best = 0  # the opponent sees A before it answers, so no mixture is of any use
        for action in range(len(values)):
            best = action if values[action].min() > values[best].min() else best
        self.mixes[:] = 0.0
        self.mixes[0, best] = self.mixes[1, values[best].argmin()] = 1.0
        return values[best].min()

    def probabilities(self, q: QTable, state: State, knowledge: Knowledge) -> Sequence[float]:
        self.value(q, state)
        return self.mixes[0].tolist()

    def action_values(self, q: QTable, state: State, knowledge: Knowledge) -> list[float]:
        """Against the opponent's best mixture."""
        self.value(q, state)
        if self.in_turns:
            return [float(row.min()) for row in q[state][VALUES]]
        return [float((row * self.mixes[1]).sum()) for row in q[state][VALUES]]

    def update(self, q: QTable, step: Transition) -> None:
        onward = 0.0 if step.terminal else self.value(q, step.next_state)
        pair = step.action, step.opponent_actions[step.before.opponents.index(step.before.target)]
        values, tries = q[step.state][VALUES], q[step.state][TRIES]
        rate = step.alpha * self.patience / (self.patience + tries[pair])
        values[pair] += rate * (step.reward + step.gamma * onward - values[pair])
        tries[pair] += 1
