"""No result rests on what a class says of itself."""

import random
import runpy

import pytest
from commands import ROOT
from games import assert_same_run, on_both, rows

from pursuit.agents import Learner, PerfectEvader, PursuitWarning, Sarsa, Strategy, best_of
from pursuit.model import PursuitModel, frozen, worst_case

GAME = {"map": "....\n....", "evader_speed": 0.5, "step_limit": 20, "seed": 0, "engine": "mesa"}


def towards(knowledge):
    board = knowledge.board
    return best_of(-board.distances[board.moves[knowledge.cell], knowledge.target.cell])


class Honest(Strategy):
    pure = True

    def reset(self):
        self.unused = 0

    def probabilities(self, knowledge):
        return towards(knowledge)


class Late(Strategy):
    pure = True

    def reset(self):
        self.steps = 0

    def probabilities(self, knowledge):
        self.steps += 1
        return [0.25] * 4 if self.steps <= 5 else towards(knowledge)


class Whimsical(Sarsa):
    def prepare(self, task):
        self.draw = task.rng.random

    def reset(self):
        self.liking = 1 if self.draw() < 0.5 else -1

    def action_values(self, q, state, knowledge):
        return [self.liking * chance for chance in towards(knowledge)]


class Unseeded(Whimsical):
    def prepare(self, task):
        self.draw = lambda: random.random()


PATH = []


class Loops(Strategy):
    def probabilities(self, knowledge):
        PATH.append(knowledge.cell)
        return [0.25] * 4 if PATH[-8:] == PATH[-2:] * 4 else towards(knowledge)


class Seldom(Honest):
    pure = True

    def reset(self):
        self.is_lazy = random.random() < 1e-6


class Tidy(Sarsa):
    def reset(self):
        self.pending = []


@pytest.mark.parametrize(
    ("pursuer", "is_exact"),
    [
        (Honest, True),
        (Tidy, True),
        *((c, False) for c in (Late, Whimsical, Unseeded, Loops, Seldom)),
    ],
)
def test_a_worst_case_is_exact_only_if_no_memory_is_found(pursuer, is_exact):
    assert worst_case(PursuitModel(**GAME, pursuer=pursuer), episodes=2)["exact"] is is_exact


def test_a_subclass_of_perfect_does_not_inherit_its_certificate():
    class Sleepy(PerfectEvader):
        def probabilities(self, knowledge):
            return [1, 0, 0, 0]

    found = worst_case(PursuitModel(**GAME, pursuer="chase", evader=Sleepy), "evader", episodes=2)
    assert found["worst_steps"] < found["value"] - 0.5


class Moody(Strategy):
    pure = True

    def prepare(self, task):
        self.rng = task.rng

    def probabilities(self, knowledge):
        return towards(knowledge) if self.rng.random() < 0.7 else [0.25] * 4


def test_finding_a_strategy_impure_leaves_the_run_as_it_would_have_been():
    auto, mesa = (PursuitModel(**GAME | {"engine": e}, pursuer=Moody) for e in ("auto", "mesa"))
    with pytest.warns(PursuitWarning, match="declared pure, but"):
        auto.train(5)
    mesa.train(5)
    assert_same_run(auto, mesa)


class EastUnlessFrozen(Learner):
    compiled = True

    def choose(self, values, epsilon, rng):
        return 1, False

    def choose_frozen(self, values, rng):
        return 3, False

    def onward(self, values, step):
        return 0.0


def test_a_learner_can_tell_frozen_play_from_an_epsilon_of_0():
    def play(model):
        model.train(2)
        with frozen(model):
            model.train(2)
            assert rows(model)["caught"].tolist() == [0, 0]

    given = {"map": ".P.E", "evader_speed": 0, "step_limit": 5, "epsilon": 0, "seed": 0}
    model, _ = on_both(play, pursuer=EastUnlessFrozen, **given)
    assert rows(model)["steps"].tolist() == [2, 2]


def test_the_softmax_example_explores_whatever_epsilon_is():
    learner = runpy.run_path(str(ROOT / "examples/softmax_sarsa.py"))["SoftmaxSarsa"]
    model = PursuitModel(**GAME, pursuer=learner, epsilon=0)
    assert any(model.step() or model.pursuers[0].exploring for _ in range(50))
