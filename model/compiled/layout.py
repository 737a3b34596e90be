"""The records that the compiled engine plays on. `bridge` fills them and reads them back."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic
from numba.np.arrayobj import np_cfarray

from ...agents.jit import Table
from ...agents.learners import ExpectedSarsa, QLearning, Sarsa, SarsaLambda
from ...agents.replay import ReplaySarsa
from ...agents.states import Full, Guess, LastSeen, Relative, Team

SCRIPTED, SARSA, EXPECTED_SARSA, Q_LEARNING, SARSA_LAMBDA, REPLAY_SARSA = range(6)
LEARNERS: dict[Any, int] = {
    Sarsa: SARSA,
    ExpectedSarsa: EXPECTED_SARSA,
    QLearning: Q_LEARNING,
    SarsaLambda: SARSA_LAMBDA,
    ReplaySarsa: REPLAY_SARSA,
}
REMEMBERING = SarsaLambda | ReplaySarsa
"""The learners that have a `memory` and a `count`."""
LAST_SEEN, FULL, GUESS, RELATIVE, TEAM = range(5)
ENCODINGS: dict[Any, int] = {
    LastSeen: LAST_SEEN,
    Full: FULL,
    Guess: GUESS,
    Relative: RELATIVE,
    Team: TEAM,
}
NO_ACTION = 255

Record = Any  # a NumPy record, which compiled code reads and writes by attribute


def _record(**fields: type) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)


RULES = _record(
    n_pursuers=np.uint32,
    step_limit=np.int64,
    gamma=np.float64,
    gamma_decay=np.float64,
    gamma_decay_after=np.int64,
    alpha_decay=np.float64,
    alpha_min=np.float64,
    epsilon_decay=np.float64,
    epsilon_min=np.float64,
    evader_speed=np.float64,
    swap_captures=np.bool_,
)
"""The settings that the engine reads, under their own names."""

SCORE = _record(
    alpha=np.float64,
    epsilon=np.float64,
    gamma=np.float64,
    steps=np.int64,
    reward=np.int64,
    last_reward=np.int64,
    over=np.bool_,
    learning=np.bool_,
    free=np.int64,  # evaders
    finished=np.int64,  # episodes, in this call
    played=np.int64,  # steps, in this call
)

# Tables stay where their agents keep them, and are reached by address. That lets one compiled
# function serve any number of agents, with tables of any size.
PLAYER = _record(
    cell=np.uint32,
    previous_cell=np.uint32,
    first_opponent=np.uint32,
    last_opponent=np.uint32,  # one past it
    shares_sight=np.bool_,
    kind=np.uint8,
    encoding=np.uint8,
    caught=np.bool_,
    exploring=np.bool_,
    plan_exploring=np.bool_,
    imagines=np.bool_,
    action=np.uint8,
    plan=np.uint8,
    # Flat; a scripted agent's is that of `last_seen`. Unsigned indices need no wrapping round.
    state=np.uint32,
    previous_state=np.uint32,
    states=np.int64,
    values=np.intp,  # the address of the Q-table, or of a strategy's chances
    index=np.intp,  # the address of the visits, or of a strategy's outcomes
    memory=np.intp,  # the address of the traces, or of the remembered steps
    memory_rows=np.int64,
    count=np.int64,
    trace_decay=np.float64,
    replays=np.int64,
    caught_by=np.int64,
    caught_step=np.int64,
)

SIGHTING = _record(cell=np.uint32, in_sight=np.bool_, tracked=np.bool_)

ROW = _record(
    reward=np.int64, steps=np.int64, caught=np.int64, epsilon_now=np.float64, alpha_now=np.float64
)


def new_record(dtype: np.dtype[Any], values: dict[str, Any]) -> Record:
    """A record with its fields taken by name from `values`, or else 0."""
    fields = tuple(values.get(name, 0) for name in dtype.names or ())
    return np.array([fields], dtype).view(np.recarray)[0]


def as_dict(record: Record) -> dict[str, Any]:
    return dict(zip(record.dtype.names, record.item(), strict=True))


@intrinsic
def _table_at(_: Any, address: Any, shape: Any, dtype: Any) -> Any:
    array_type = types.Array(dtype.dtype, len(shape), "C")

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = builder.inttoptr(arguments[0], context.get_value_type(types.voidptr))
        typed = array_type(types.voidptr, shape)
        return np_cfarray(context, builder, typed, [pointer, arguments[1]])

    return array_type(address, shape, dtype), generate


table_at: Callable[[int, tuple[int, ...], Any], Table] = _table_at  # pyright: ignore
"""The array at an address, in compiled code: `numba.carray`, which needs reference counting."""
