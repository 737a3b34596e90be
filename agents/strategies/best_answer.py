"""The player that `worst_case` finds: the best answer to one opponent, written down as a table."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..errors import InputError
from ..knowledge import Knowledge
from ..support.overrides import built_in
from ..task import Task
from .strategy import Strategy, best_of


@built_in
class BestAnswer(Strategy):
    """Sees everything, and works out what its opponents remember from what they could see.

    A *situation* is everyone's cell and those memories, as one number. The tables are its side's.

    Attributes:
        situations: all that can come about against that opponent, in order.
        turns: in order, a situation's place times (`limit` + 1), plus a number of steps left.
        choices: for each turn, the side's joint action from so many steps left up to the next turn.
        memory: how the opponents remember, as `situation_of` takes it.
        game: the step limit, the `fingerprint` of its rules, and any number of phases.
            In turns, the limit and the steps that are left count half steps.
    """

    compiled = omniscient = True

    def prepare(self, task: Task) -> None:
        def table(name: str, *shape: int) -> Any:
            return task.shared.get(f"answer.{name}", np.zeros((0, *shape), np.int64))

        self.situations, self.turns, self.choices = map(table, ("situations", "turns", "choices"))
        self.memory, self.game = table("memory", 3), table("game")
        self.rules = task.rules
        self.steps = self.situation = 0

    def adapt(self, task: Task) -> None:
        if len(self.game) and self.game[1] != task.rules.fingerprint:
            raise InputError(
                "a best answer plays only on its own map, with its own actions and sizes of teams.",
                about=task.role,
            )

    def reset(self) -> None:
        self.steps = 0

    def probabilities(self, knowledge: Knowledge) -> Sequence[float]:
        rules, board = self.rules, knowledge.board
        if len(self.game) == 0:
            raise InputError("A best answer comes from `exploit --out DIR`, and plays as run:DIR.")
        cells, actions = rules.cells_known(knowledge), len(board.actions)
        is_evader, turns = rules.place >= rules.n_pursuers, int(rules.settings.turns)
        ticks = self.steps * (1 + turns) + turns * is_evader
        self.situation = self._situation(cells, ticks % self.game[2] if len(self.game) > 2 else 0)
        left, self.steps = max(1, self.game[0] - ticks), self.steps + 1
        index = np.searchsorted(self.situations, self.situation)
        if index == len(self.situations) or self.situations[index] != self.situation:
            sign = 1 if is_evader else -1  # another opponent has led it here
            gaps = [board.distances[c, knowledge.target.cell] for c in board.moves[knowledge.cell]]
            return best_of([sign * gap for gap in gaps])
        choice = self.choices[
            np.searchsorted(self.turns, index * (self.game[0] + 1) + left + 1) - 1
        ]
        own = choice // actions ** max(0, rules.n_pursuers - 1 - rules.place) % actions
        return [float(action == own) for action in board.actions]

    def _situation(self, cells: Any, phase: int) -> int:
        rules, as_seen, base = self.rules, cells.copy(), len(self.rules.moves)
        memories, position = base ** len(self.memory), phase
        for place in range(len(cells)):
            position = position * base + cells[place]
            is_opponent = (place < rules.n_pursuers) != (rules.place < rules.n_pursuers)
            if rules.settings.turns and is_opponent and self.steps:  # it looked before it moved
                as_seen[place] = (
                    self.situation // (memories * base ** (len(cells) - 1 - place)) % base
                )
        looked = situation_of(rules, self.memory, as_seen, self.situation, self.steps == 0)
        return position * memories + looked % memories


def situation_of(rules: Any, memory: Any, cells: Any, before: int, is_start: bool) -> int:
    """The number whose digits are the cells and then the memories, in the base of the cells.

    `memory` has a row for each: the observer's place, the place of the one that it remembers, and
    whether it is told where that one starts. `before` is the situation of the step before.
    """
    base, situation = len(rules.moves), 0
    for cell in cells:
        situation = situation * base + cell
    for row in range(len(memory)):
        observer, other, is_told = memory[row, 0], memory[row, 1], memory[row, 2]
        if (is_start and is_told) or rules.unseen(cells, observer, other) == 0:
            known = cells[other]
        else:
            known = (
                cells[observer] if is_start else before // base ** (len(memory) - 1 - row) % base
            )
        situation = situation * base + known
    return situation
