"""Views and aliases among an agent's arrays last through copying, frozen play and saving."""

import threading
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
import pytest
from games import assert_same_run, on_both

from pursuit.agents import Strategy, best_of
from pursuit.agents.support.cloning import clone
from pursuit.batch import load_run, save_run
from pursuit.batch.sweeps.job import PickledSettings
from pursuit.model import PursuitModel, evaluate

VIEWS = {
    "flat": lambda: (base := np.zeros((6, 50)), base.reshape(-1)),
    "turned": lambda: (base := np.zeros((6, 50), order="F"), base.T[::-1]),
    "two parts": lambda: ((base := np.zeros(300))[100:], base[:200]),
    "retyped": lambda: (base := np.zeros(300), base.view(np.int32)),
    "windows": lambda: (base := np.zeros(300), np.lib.stride_tricks.sliding_window_view(base, 3)),
}


class Holding(Strategy):
    def __init__(self, kind="flat"):
        self.kind = kind
        self.written, view = VIEWS[kind]()
        self.inside = {"view": [view]}

    def probabilities(self, knowledge):
        return [0.25] * 4

    def view_after_a_write(self):
        self.written[...] = np.arange(self.written.size).reshape(self.written.shape)
        return self.inside["view"][0]


def reopened(strategy):
    save_run(PursuitModel(evader=strategy, pursuer="chase", map="open", seed=0), "run")
    return load_run("run", evader=Holding).evaders[0].strategy


@pytest.mark.parametrize("duplicate", [clone, reopened])
@pytest.mark.parametrize("kind", VIEWS)
def test_a_view_stays_a_view_of_the_copy(kind, duplicate):
    original = Holding(kind)
    seen = duplicate(original).view_after_a_write()
    assert not original.written.any()
    assert np.array_equal(seen, original.view_after_a_write())


def test_what_has_no_copy_is_shared_and_what_holds_it_is_not():
    original = Holding()
    original.tools = [threading.Lock()]
    twin = clone(original)
    assert twin.tools == original.tools and twin.tools is not original.tools


class Patrol(Strategy):
    """Goes where it has been least. It counts through a view, or else directly."""

    def __init__(self, through_a_view=True):
        self.through_a_view, self.been = through_a_view, np.zeros((10, 10))
        self.marks = self.been.reshape(-1) if through_a_view else None

    def probabilities(self, knowledge):
        board, (x, y) = knowledge.board, knowledge.pos
        (self.marks if self.through_a_view else self.been.reshape(-1))[10 * x + y] += 1
        return best_of([-self.been[board.positions[c]] for c in board.moves[knowledge.cell]])


def test_frozen_play_and_a_team_play_a_view_as_they_play_the_array():
    given = {"evader": "random", "n_pursuers": 2, "seed": 0, "engine": "mesa", "step_limit": 30}
    models = [PursuitModel(pursuer=Patrol(view), **given) for view in (True, False)]
    assert evaluate(models[0], 10) == evaluate(models[1], 10)
    assert not models[0].pursuers[1].strategy.been.any()


class Phases(Strategy):
    """Compiled code gives two attributes one array: one that it was given, and then a new one."""

    compiled = True

    def __init__(self):
        self.now, self.late, self.steps = np.zeros(90), np.zeros(90), 0

    def probabilities(self, knowledge):
        self.steps += 1
        if self.steps % 100 == 20:
            self.late = self.late * 0.5
        if self.steps % 10 == 0:
            self.now = self.late[:]
        self.now[knowledge.cell] += 1
        return best_of(-self.late[knowledge.board.moves[knowledge.cell]])


@pytest.mark.parametrize("episodes", [1, 4])
def test_an_alias_that_compiled_code_has_made_is_saved(episodes):
    given = {"pursuer": "chase", "evader": Phases, "seed": 0, "step_limit": 12}
    on_mesa, compiled = on_both(lambda model: model.train(episodes), **given)
    assert evaluate(on_mesa, 10) == evaluate(compiled, 10)
    save_run(compiled, "run")
    models = on_mesa, load_run("run", evader=Phases)
    for model in models:
        model.train(5)
    assert_same_run(*models)


@dataclass
class Lean(Strategy):
    north: object
    pure = True

    def probabilities(self, knowledge):
        return [float(self.north)] + [float(1 - self.north) / 3] * 3


def test_two_pure_strategies_that_differ_in_a_librarys_object_have_a_table_each():
    evaders = [Lean(Fraction(9, 10)), Lean(Fraction(1, 10))]
    on_both(lambda model: model.train(5), pursuer="chase", evader=evaders, seed=0, map="ring")


def test_a_view_reaches_a_sweeps_worker_as_a_view():
    packed = PickledSettings.of({"evader": (original := Holding("turned"))})
    seen = packed.opened()["evader"].view_after_a_write()
    assert np.array_equal(seen, original.view_after_a_write())
