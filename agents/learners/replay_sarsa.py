"""Expected SARSA that gets more from each step: the learner of the preset `tuned`."""

from dataclasses import dataclass

import numpy as np

from ..board import Board, row_blocks
from ..natures import Nature
from ..states.last_seen import Guess, LastSeen
from ..support.overrides import built_in
from ..task import Task
from .equations import expected_value, flat_index
from .expected_sarsa import ExpectedSarsa
from .learner import QTable, Transition

TERMINAL = -1  # in place of S′
_UNKNOWN = -1
_IMAGINED = (
    *(Nature.BOARD, Nature.ENDING, "step_reward", "capture_reward", "sight_range", "known_start"),
    *("blocking", "captors", "share_sight", "shared_reward"),  # these do nothing to one by itself
)
"""The rules under which it can tell what another action would have led to."""
_HOPE = 2.0  # the first value of a move onto the target's cell; more, and untried loops attract


@built_in
@dataclass
class ReplaySarsa(ExpectedSarsa):
    """Expected SARSA with three additions, which use only the map and what the agent has seen.

    Attributes:
        replays: how many remembered steps it learns from again, at each real one.
        memory_size: how many steps it remembers.
        all_actions: whether one seen move of the evader teaches it about every action.
        head_start: whether values start at minus the distance left, so that like states agree.
        memory: a ring of steps, each the flat (S, A), the reward and the flat S′.
        count: how many steps were ever put in it.
    """

    replays: int = 32
    memory_size: int = 250_000
    all_actions: bool = True
    head_start: bool = True
    compiled = True

    def __post_init__(self) -> None:
        if not 0 <= self.replays <= 10_000 or self.memory_size < 4:
            raise ValueError("replays must be from 0 to 10,000, and memory_size at least 4.")

    def bytes_needed(self, states: int, step_limit: int) -> int:
        return 24 * self.memory_size

    def prepare(self, task: Task) -> None:
        self.memory = np.zeros((self.memory_size, 3))
        self.count = 0
        self.adapt(task)

    def adapt(self, task: Task) -> None:
        settings = task.settings
        self.step_reward, self.capture_reward = settings.step_reward, settings.capture_reward
        # With other rules, or other states, it could not tell what would have happened.
        self.can_imagine = (
            task.role == "pursuer"
            and type(task.encoding) in (LastSeen, Guess)
            and task.plain_rules
            and not (settings.shaping or settings.rule_besides(_IMAGINED, task.own))
        )
        self.guesses = task.encoding.tracks

    def initialise(self, q: QTable, task: Task) -> None:
        super().initialise(q, task)
        if self.head_start and task.role == "pursuer" and isinstance(task.encoding, LastSeen):
            board = task.board
            q *= 0.001  # the random values now only break ties
            for rows in row_blocks(board.cells):
                left = board.distances[board.moves[rows]].transpose(0, 2, 1)
                # Shaping takes its own guess off every value.
                here = task.settings.shaping * board.distances[rows][..., None]
                guess = (left - _HOPE) * task.settings.step_reward + here
                q[rows] += np.expand_dims(guess, tuple(range(2, q.ndim - 1)))
            q[task.encoding.terminal(board)] = 0.0

    def update(self, q: QTable, step: Transition) -> None:
        before, first, actions = step.before, self.count, q.shape[-1]
        state = flat_index(step.state, q.shape)
        after = TERMINAL if step.terminal else flat_index(step.next_state, q.shape)
        self._remember(state * actions + step.action, step.reward, after)
        alone = not before.teammates and len(before.opponents) == 1
        if self.all_actions and self.can_imagine and alone and before.target.in_sight:
            self._imagine(state, step)
        flat, rows, size = q.ravel(), q.reshape(-1, actions), len(self.memory)
        for turn in range(first, self.count + self.replays):
            is_new = turn < self.count
            row = turn % size if is_new else int(step.rng.random() * min(self.count, size))
            pair, reward, after = (
                int(self.memory[row, 0]),
                self.memory[row, 1],
                int(self.memory[row, 2]),
            )
            onward = 0.0 if after == TERMINAL else expected_value(rows[after], step.epsilon)
            flat[pair] += step.alpha * (reward + step.gamma * onward - flat[pair])

    def _imagine(self, state: int, step: Transition) -> None:
        """Remember what each other action would have led to, had the evader moved as it did."""
        board, own, seen = step.before.board, step.before.cell, step.before.target.cell
        moved_to = board.moves[own, step.action]
        evader = _hidden_move(board, moved_to, seen)
        if evader == _UNKNOWN:
            return
        if step.terminal or step.after.target.in_sight:
            evader = moved_to if step.terminal else step.after.target.cell
        for action in board.actions:
            cell, pair = board.moves[own, action], state * len(board.actions) + action
            if action == step.action:
                continue
            if cell == evader:
                self._remember(pair, self.capture_reward, TERMINAL)
            else:
                in_sight = int(board.sees[cell, evader])
                known = evader if in_sight or self.guesses else seen
                self._remember(pair, self.step_reward, (cell * board.cells + known) * 2 + in_sight)

    def _remember(self, pair: int, reward: float, next_state: int) -> None:
        row = self.memory[self.count % len(self.memory)]
        row[0], row[1], row[2] = pair, reward, next_state
        self.count += 1


def _hidden_move(board: Board, own: int, seen: int) -> int:
    """Where an evader on `seen` has gone if `own` does not see it, provided that this can be told.

    Learning only from the moves that happened to end in sight would bias the values.
    """
    hidden, places = seen, 0 if board.sees[own, seen] else 1
    for action in board.actions:
        cell = board.moves[seen, action]
        if cell != seen and not board.sees[own, cell]:
            hidden, places = cell, places + 1
    return hidden if places <= 1 else _UNKNOWN
