"""The players that keep to the strategies of the game's value. They have the game solved first."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..knowledge import Knowledge
from ..support.overrides import built_in
from ..task import Task
from .strategy import Strategy, sample


@built_in
class Perfect(Strategy):
    """What both sides share. It counts the steps, as a short limit can change what is best."""

    role = ""
    any_rules = False
    """If true, it plays under a subclass's rules too, for which it is not perfect."""

    def prepare(self, task: Task) -> None:
        if task.role != self.role:
            raise InputError(f"{type(self).__name__} cannot play this side.", about=task.role)
        self.steps = 0
        self.adapt(task)

    def adapt(self, task: Task) -> None:
        if task.rules.n_players > task.rules.n_pursuers > 0:  # or else a side is being replaced
            self.equilibrium = task.solver.equilibrium()

    def reset(self) -> None:
        self.steps = 0


@built_in
class PerfectEvader(Perfect):
    """Sees everything, and lasts as long as the game's value on average, whoever pursues it."""

    role = "evader"
    compiled = omniscient = True

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        self.steps += 1
        return self.equilibrium.evader_chances(self.steps - 1, knowledge)


@built_in
class PerfectPursuer(Perfect):
    """Draws a joint action, and plays its part. A hidden evader is weighed by where it may be.

    Teammates draw with one random number, so those that know the same draw the same action.

    Attributes:
        drawn: how many numbers the team has drawn, and the last. Whoever has `used` it draws anew.
        belief: the chance that the evader is on each cell.
    """

    role = "pursuer"
    compiled = True

    def prepare(self, task: Task) -> None:
        self.drawn = task.shared.setdefault("perfect", np.zeros(2))
        self.belief, self.last_cells, self.used = np.zeros(0), (0, 0), float(self.drawn[0])
        super().prepare(task)

    def adapt(self, task: Task) -> None:
        super().adapt(task)
        self.rules, self.rng = task.rules, task.rng
        self.is_told = task.own.omniscient or self.omniscient
        self.knows_start = task.settings.known_start

    def reset(self) -> None:
        self.steps, self.belief, self.used = 0, np.zeros(0), float(self.drawn[0])

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        cells, actions = self.rules.cells_known(knowledge), len(knowledge.board.actions)
        self.steps += 1
        if self.used == self.drawn[0]:
            self.drawn[0], self.drawn[1] = self.used + 1, self.rng.random()
        self.used = float(self.drawn[0])
        self._believe(knowledge, cells)
        self.last_cells = int(cells[0]), int(cells[-2])
        chances = self.equilibrium.team_chances(self.steps - 1, cells, self.belief, knowledge.board)
        joint = sample(chances, self.drawn[1])
        own = joint // actions ** (self.rules.n_pursuers - 1 - self.rules.place) % actions
        return [float(action == own) for action in knowledge.board.actions]

    def _believe(self, knowledge: Knowledge, cells: Any) -> None:
        count, target, is_first = knowledge.board.cells, knowledge.target, not len(self.belief)
        if target.in_sight or self.is_told or (is_first and self.knows_start):
            self.belief = np.zeros(count)
            self.belief[target.cell] = 1.0
            return
        belief, faced = np.ones(count), cells.copy()
        if not self.rules.settings.turns:  # the evader decided before the pursuers moved
            faced[0], faced[-2] = self.last_cells
        if not is_first:
            belief = self.equilibrium.spread_belief(self.steps - 2, faced, self.belief)
        total = 0.0
        for cell in range(count):
            cells[-1] = cell
            # The tiny share keeps every hidden cell possible, whatever the evader does.
            belief[cell] = (belief[cell] + 1e-12) * self.rules.unseen(
                cells, self.rules.place, len(cells) - 1
            )
            total += belief[cell]
        self.belief = belief / total
