"""Classes that are written at random, from the Python that the manual allows, play as in Python."""

import random
from pathlib import Path

import numpy as np
import pytest
from games import on_both

CLASS = """\
import math
import numpy as np
from pursuit.agents import Sarsa, Strategy, best_of

WEIGHTS = (0.5, -1.25, 2.0, 0.1)

def blend(a, b, share=0.25):
    return share * a + (1 - share) * b

class Memory:
    def __init__(self):
        self.count, self.level, self.pair = 3, 0, (1, 0.5)
        self.scores, self.other = np.zeros(4), np.arange(4.0)

    @property
    def half(self):
        return self.level / 2

class Evader(Memory, Strategy):
    compiled = True

    def probabilities(self, knowledge):
        board, values = knowledge.board, [0.5, 0.25, -1.0, 2.0]
{evader}
        return best_of(self.scores)

class Pursuer(Memory, Sarsa):
    compiled = True

    def update(self, q, step):
        knowledge, board = step.after, step.after.board
        values = self.action_values(q, step.state, step.before)
        super().update(q, step)
{pursuer}
        q[step.state][step.action] += 0.01 * self.scores[step.action]
"""
GRAMMAR = {
    "whole": [
        *("-3", "7", "self.count", "self.pair[0]", "knowledge.cell", "knowledge.target.pos[1]"),
        "board.offsets[{action}][0]",
        "int(board.distances[board.moves[knowledge.cell, {action}], knowledge.target.cell])",
        "len([cell for cell in board.moves[knowledge.cell] if cell != knowledge.cell])",
        *("({whole} - {whole})", "({whole} * {whole})", "({whole} // 3)", "({whole} % -5)"),
        *("abs({whole})", "max({whole}, {whole})", "int({truth})", "math.floor({real})"),
        *("({whole} ** 2)", "({whole} & 6)", "round({real})", "values.index(max(values))"),
    ],
    "action": ["0", "-1", "{whole} % 4", "int(self.other.argmin())"],
    "real": [
        *("0.3", "self.level", "self.half", "self.pair[1]", "values[{action}]", "max(values)"),
        *("self.scores[{action}]", "WEIGHTS[{action}]", "sum(values)", "float({whole})"),
        *("({real} + {whole})", "({real} * 0.7)", "({whole} / 4)", "({real} % 3)"),
        *("blend({real}, {real}, share=0.5)", "math.sqrt(abs({real}))", "2.0 ** -({whole} % 5)"),
        "({real} * 1.0 if {truth} else {real} * 1.0)",
    ],
    "truth": [
        *("knowledge.target.in_sight", "({whole} < {whole})", "({real} >= {real})"),
        *("(not {truth})", "({truth} and {truth})", "(knowledge.pos[0], 3) in board.cell_at"),
    ],
    "line": [
        "self.count = {whole} % 101",
        "self.level = {real} % 10",
        "self.pair = {whole} % 7, {real} % 1.5",
        "self.scores[{action}] += {real} % 2",
        "self.scores = self.scores * 0.5 + np.array(values)",
        "self.scores, self.other = self.other, self.scores",
        "self.other[:2] = self.scores[2:] * 0.25",
        "for index in range({whole} % 4): self.other[index] -= {real} % 1",
        "if {truth}: self.count += 1",
    ],
}


def written(rng, sort, depth=3):
    class Parts(dict):
        def __missing__(self, name):
            return written(rng, name, depth - 1)

    forms = [form for form in GRAMMAR[sort] if depth > 0 or "{" not in form]
    return rng.choice(forms).format_map(Parts())


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 5))]
)
def test_the_engines_agree(seed):
    rng = random.Random(seed)
    bodies = {
        role: "\n".join(" " * 8 + written(rng, "line") for _ in range(8))
        for role in ("pursuer", "evader")
    }
    Path("made.py").write_text(CLASS.format(**bodies))
    given = {"pursuer": "made.py:Pursuer", "evader": "made.py:Evader", "step_limit": 25}
    models = on_both(lambda model: model.train(12), **given, seed=seed)
    for one, other in zip(*(model.players for model in models), strict=True):
        for name in ("count", "level", "pair", "scores", "other"):
            assert np.array_equal(getattr(one.strategy, name), getattr(other.strategy, name)), name
