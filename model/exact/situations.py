"""List every situation into which one side's policy can be led, and where each joint move goes.

A *situation* is everyone's cell and what that side remembers, as `situation_of` numbers it.
Under `turns` and `steady` a *phase* stands before that, which says who moves. A step in turns is
then two *ticks*, in each of which one side waits.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...agents.base import other_side
from ...agents.player import PlayerAgent
from ...agents.strategies.best_answer import situation_of
from ..frozen_play.evaluation import frozen
from ..game.planning import CAUGHT, NO_MOVE, Rules
from ..jit.hooks import trust
from ..pursuit_model import PursuitModel
from ..settings.memory import GIB
from .policies import NotExact, PolicyTable
from .successors import (
    Numbers,
    cells_of,
    joint_moves,
    paces_of,
    positions_of,
    run,
    starting_cells,
    successors,
)

trust(__name__)

_MOVES_AT_ONCE = 2**21
BYTES_A_SITUATION, BYTES_A_MOVE = 120, 24


class Graph(NamedTuple):
    """A *branch* is a situation with one joint move that the policy may make there."""

    situations: Numbers
    """In order. A situation's place here is its state."""
    first_branch: Numbers
    last_branch: Numbers
    chances: NDArray[np.float64]
    """Each branch's."""
    successors: NDArray[np.uint32]
    """By the branch and the other side's joint move: the next state, or one more for a capture."""
    starts: Numbers
    memory: Numbers
    """What the side remembers, as `situation_of` takes it."""
    opens_a_step: NDArray[np.bool_]
    """For each state, whether a capture in its tick comes halfway through a step."""
    phases: int


def graph_of(
    model: PursuitModel, team: Sequence[PlayerAgent], progress: Callable[[int], object]
) -> Graph:
    """`progress` gets the number of situations so far."""
    with frozen(model):  # since the agents are put in every situation
        model.start_episode()
        return _listed(_Lister(model, team), progress)


def _listed(lister: "_Lister", progress: Callable[[int], object]) -> Graph:
    known = starts = lister.starts()
    waiting, parts, moves = [starts], [], 0
    while waiting:
        frontier, waiting = np.concatenate(waiting), []
        for first in range(0, len(frontier), lister.block):
            parts.append(part := lister.branches(frontier[first : first + lister.block]))
            waiting.append(np.unique(part[-1]))
            moves += part[-1].size
            lister.require_room(len(known), moves)
            progress(len(known))
        met = np.unique(np.concatenate(waiting))
        new = met[(known[np.searchsorted(known, met) % len(known)] != met) & (met != CAUGHT)]
        known, waiting = np.sort(np.concatenate([known, new]), kind="stable"), [new][: len(new)]
    for policy in lister.policies:
        policy.require_unchanged()
    order, counts, chances = (np.concatenate([part[n] for part in parts]) for n in range(3))
    order, ends = np.argsort(order), counts.cumsum()
    onward = np.concatenate([_states_of(parts.pop(0)[-1], known) for _ in range(len(parts))])
    first, last = (ends - counts)[order], ends[order]
    starts, opens = (
        np.searchsorted(known, starts),
        known // lister.span % 2 < lister.model.settings.turns,
    )
    return Graph(
        known, first, last, chances, onward, starts, lister.memory, opens, len(lister.moving)
    )


def _states_of(situations: Numbers, known: Numbers) -> NDArray[np.uint32]:
    states = np.searchsorted(known, situations)
    return np.where(situations == CAUGHT, len(known), states).astype(np.uint32)


def _who_moves(model: PursuitModel) -> NDArray[np.bool_]:
    """By the phase and the player. Under chance, a slow player may move in every step."""
    moving = paces_of(model.settings, [agent.own for agent in model.players]) > 0
    if not model.settings.turns:
        return moving
    is_pursuer = np.array([agent.is_pursuer for agent in model.players])
    return np.stack([moving & is_pursuer, moving & ~is_pursuer], axis=1).reshape(
        -1, len(is_pursuer)
    )


class _Lister:
    def __init__(self, model: PursuitModel, team: Sequence[PlayerAgent]) -> None:
        self.model, self.rules, self.base = model, model.roster.rules, model.board.cells
        place = {agent: number for number, agent in enumerate(model.players)}
        others, is_known = other_side(team[0]), model.settings.known_start
        self.pairs = [(place[a], place[o]) for a in team if not a.is_told for o in others]
        self.memory = np.array([(*pair, is_known) for pair in self.pairs], np.int64).reshape(-1, 3)
        self.digits = len(place) + len(self.pairs)
        self.span, self.moving = self.base**self.digits, _who_moves(model)
        positions = len(self.moving) * self.base ** len(place) * self._starts_anywhere()
        self.require_room(positions, positions * len(model.board.actions) ** len(others))
        if len(self.moving) * self.span >= 2**62:
            raise NotExact("its players and their memories make too many situations")
        self.is_own = np.isin(np.arange(len(place)), [place[agent] for agent in team])
        self.policies = [PolicyTable(agent, self.pairs) for agent in team]
        self.moves = joint_moves(self.rules, [place[agent] for agent in team])
        self.replies = joint_moves(self.rules, [place[other] for other in others])
        self.block = max(1, _MOVES_AT_ONCE // (len(self.moves) * len(self.replies)))

    def _starts_anywhere(self) -> bool:
        return any(len(cells) > self.base // 2 for cells in self.model.start_cells.values())

    def require_room(self, situations: int, moves: int) -> None:
        limit = self.model.settings.max_memory
        if BYTES_A_SITUATION * situations + BYTES_A_MOVE * moves > limit * GIB:
            raise NotExact(f"it has too many situations for a max_memory of {limit:g} GiB")

    def starts(self) -> Numbers:
        cells = starting_cells(self.model.start_cells, self.rules.n_pursuers)
        positions = positions_of(cells, self.base)[:, None]
        return np.sort(self._remembering(positions, positions[:, 0].copy(), True).ravel())

    def branches(self, situations: Numbers) -> tuple[Any, ...]:
        """The situations, how many branches each has, their chances, and where those lead.

        They are all of one phase, since they were all first met after the same number of ticks.
        """
        phase, situations_alone = situations[0] // self.span, situations % self.span
        digits, moving = cells_of(situations_alone, self.base, self.digits), self.moving[phase]
        joint = np.ones((len(situations), 1))
        for policy in self.policies:
            own = policy.chances_of_moves(digits, moving[policy.place])
            joint = (joint[:, :, None] * own[:, None, :]).reshape(len(situations), -1)
        rows, moves = joint.nonzero()
        cells = digits[rows, : self.rules.n_players]
        made = np.where(moving | ~self.is_own, self.moves[moves], NO_MOVE)
        positions = successors(
            self.rules, cells, made, np.where(moving | self.is_own, self.replies, NO_MOVE)
        )
        is_free, memories = positions != CAUGHT, self.base ** len(self.pairs)
        if self.model.settings.turns and phase % 2 != self.is_own[0]:  # the side does not look yet
            onward = positions * memories + situations[rows, None] % memories
        else:
            onward = self._remembering(positions, situations[rows], False)
        onward = np.where(is_free, onward + (phase + 1) % len(self.moving) * self.span, CAUGHT)
        return situations, np.count_nonzero(joint, axis=1), joint[rows, moves], onward

    def _remembering(self, positions: Numbers, before: Numbers, is_start: bool) -> Numbers:
        if self.pairs:
            run(_Remembering(self.rules, self.memory, positions, before, is_start).add_memories)
        return positions


class _Remembering:
    """Turns positions into situations, in place. Each row follows one situation of `before`."""

    def __init__(
        self, rules: Rules, memory: Numbers, positions: Numbers, before: Numbers, is_start: bool
    ) -> None:
        self.rules, self.memory, self.cells = rules, memory, np.zeros(rules.n_players, np.int64)
        self.positions, self.before, self.is_start = positions, before, is_start

    def __str__(self) -> str:
        return "the solver's memories"

    def add_memories(self) -> None:
        cells, base = self.cells, len(self.rules.moves)
        for row in range(len(self.positions)):
            for column in range(self.positions.shape[1]):
                position = self.positions[row, column]
                if position != CAUGHT:
                    for place in range(len(cells) - 1, -1, -1):
                        position, cells[place] = divmod(position, base)
                    self.positions[row, column] = situation_of(
                        self.rules, self.memory, cells, self.before[row], self.is_start
                    )
