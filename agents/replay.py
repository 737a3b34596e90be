"""Expected SARSA that gets more from each step: the learner of the preset `tuned`."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .board import row_blocks
from .jit import Table, compiled, shared, signed
from .learners import ExpectedSarsa, QTable, Task, Transition
from .rules import CAPTURE_REWARD, STEP_REWARD, expected_value, td_update
from .states import Guess, LastSeen
from .stock import stock

Memory = NDArray[np.int64]  # a ring of steps: the flat (S, A), the reward, and the flat S′
TERMINAL = -1  # in place of S′
_UNKNOWN = -1
_HOPE = 2.0  # the first value of a move onto the target's cell; more, and untried loops attract


@stock
@dataclass
class ReplaySarsa(ExpectedSarsa):
    """Expected SARSA with three additions, which use only the map and what the agent has seen.

    Attributes:
        replays: how many remembered steps it learns from again, at each real one.
        memory_size: how many steps it remembers.
        all_actions: whether one seen move of the evader teaches it about all four actions.
        head_start: whether values start at minus the distance left, so that like states agree.
    """

    replays: int = 32
    memory_size: int = 250_000
    all_actions: bool = True
    head_start: bool = True

    def __post_init__(self) -> None:
        if not 0 <= self.replays <= 10_000 or self.memory_size < 4:
            raise ValueError("replays must be from 0 to 10,000, and memory_size at least 4.")

    def bytes_needed(self, states: int, step_limit: int) -> int:
        return 24 * self.memory_size

    def prepare(self, task: Task) -> None:
        self.memory: Memory = np.zeros((self.memory_size, 3), dtype=np.int64)
        self.count = 0
        # With other rules of capture, or other states, it could not tell what would have happened.
        self.can_imagine = (
            task.role == "pursuer"
            and type(task.encoding) in (LastSeen, Guess)
            and not (task.settings.swap_captures or task.settings.capture_range)
        )
        self.guesses = task.encoding.tracks

    def initialise(self, q: QTable, task: Task) -> None:
        super().initialise(q, task)
        if self.head_start and task.role == "pursuer" and isinstance(task.encoding, LastSeen):
            board = task.board
            q *= 0.001  # the chance values now only break ties
            for rows in row_blocks(board.cells):
                left = board.distances[board.moves[rows]].transpose(0, 2, 1)
                q[rows] += np.expand_dims(_HOPE - left, tuple(range(2, q.ndim - 1)))
            q[task.encoding.terminal(board)] = 0.0

    def update(self, q: QTable, step: Transition) -> None:
        shape, before = q.shape[:-1], step.before
        alone = not before.teammates and len(before.opponents) == 1
        self.count = replay_update(
            q.reshape(-1, 4),
            self.memory,
            self.count,
            (
                int(np.ravel_multi_index(step.state, shape)),
                int(step.action),
                int(step.reward),
                TERMINAL if step.terminal else int(np.ravel_multi_index(step.next_state, shape)),
            ),
            (float(step.alpha), float(step.gamma), float(step.epsilon)),
            (self.replays, self.all_actions and self.can_imagine and alone, self.guesses),
            before.board.moves,
            before.board.sees,
            step.rng,
        )


@compiled(allocates=False)
def replay_update(
    q: QTable,
    memory: Memory,
    count: int,
    step: tuple[int, int, int, int],
    rates: tuple[float, float, float],
    options: tuple[int, bool, bool],
    moves: NDArray[np.uint32],
    sees: NDArray[np.bool_],
    rng: np.random.Generator,
) -> int:
    """Remember a step, learn from it, and replay others. Returns how many were ever remembered."""
    state, action, reward, next_state = step
    replays, imagine, guesses = options
    first = count
    count = _remember(memory, count, 4 * state + action, reward, next_state)
    if imagine and state % 2:
        cells = len(moves)
        own, seen = divmod(state // 2, cells)
        evader = _evader_after(moves, sees, moves[own, action], seen, next_state)
        for other in range(4):
            if other != action and evader != _UNKNOWN:
                cell = moves[own, other]
                in_sight = int(sees[cell, evader])
                after = (cell * cells + (evader if in_sight or guesses else seen)) * 2 + in_sight
                if cell == evader:
                    count = _remember(memory, count, 4 * state + other, CAPTURE_REWARD, TERMINAL)
                else:
                    count = _remember(memory, count, 4 * state + other, STEP_REWARD, after)
    for row in range(first, count):
        _relive(q, memory[row % len(memory)], rates)
    for _ in range(replays):
        _relive(q, memory[int(rng.random() * min(count, len(memory)))], rates)
    return count


@shared
def _evader_after(
    moves: NDArray[np.uint32], sees: NDArray[np.bool_], own: int, seen: int, next_state: int
) -> int:
    """Where the evader went from `seen`, provided that any move of its could have been told.

    Learning only from the moves that happened to end in sight would bias the values.
    """
    hidden = _UNKNOWN if sees[own, seen] else seen
    for action in range(4):
        cell = signed(moves[seen, action])
        if not sees[own, cell] and cell != hidden:
            if hidden != _UNKNOWN:
                return _UNKNOWN
            hidden = cell
    if next_state == TERMINAL:
        return own
    return next_state // 2 % len(moves) if next_state % 2 else hidden


@shared
def _remember(memory: Memory, count: int, pair: int, reward: int, next_state: int) -> int:
    row = memory[count % len(memory)]
    row[0], row[1], row[2] = pair, reward, next_state
    return count + 1


@shared
def _relive(q: Table, row: Table, rates: tuple[float, float, float]) -> None:
    alpha, gamma, epsilon = rates
    state, action = row[0] >> 2, row[0] & 3
    onward = 0.0 if row[2] == TERMINAL else expected_value(q[row[2]], epsilon)
    q[state, action] = td_update(q[state, action], alpha, row[1], gamma, onward)
