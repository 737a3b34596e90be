"""Reporters, tables of steps and a subclass's rules run compiled, and give what Mesa gives."""

import gc
import weakref
from pathlib import Path

import numpy as np
import pytest
from commands import ROOT, result_of
from games import on_both, rows
from own_games import Tollgate

from pursuit.agents import InputError, PursuitWarning, Sarsa
from pursuit.batch import diagnose, load_run, save_run
from pursuit.model import PursuitModel, evaluate, on_compile
from pursuit.model.compiled import bridge

SMALL = {"seed": 0, "step_limit": 20, "map": "ring"}


def test_a_reporter_that_changes_the_model_has_its_effect():
    def meddle(model):
        model.epsilon = model.rng.random()
        if model.episodes_done == 4:
            model.evaders[0].strategy = "dodge"
        return model.evaders[0].strategy.wander

    def play(model):
        model.datacollector.add_reporter("loose", meddle)
        model.train(8)

    assert on_both(play, **SMALL)[1].engine_used == "compiled"


def test_a_reporter_that_fails_leaves_a_whole_model():
    def play(model):
        model.datacollector.add_reporter("ratio", lambda model: 1 / (model.episodes_done - 2))
        with pytest.raises(ZeroDivisionError):
            model.train(4)
        assert model.episodes_done == 2
        model.train(2)

    on_both(play, **SMALL)


SHARE = [0.5]


class Blending(Sarsa):
    compiled = True
    bias = 0.0

    def __init__(self):
        self.weights, self.fading = [1.0, 0.0], np.ones(2)

    def onward(self, values, step):
        self.fading = self.fading * 0.5 + step.action
        return SHARE[0] * self.weights[0] * max(values) + self.bias + 0.01 * self.fading[0]


def test_a_batch_is_used_again_until_anything_that_it_holds_is_changed(monkeypatch):
    made, make = [], bridge.Batch.__init__
    monkeypatch.setattr(bridge.Batch, "__init__", lambda *a: made.append(1) or make(*a))
    model = PursuitModel(**SMALL)
    for _ in range(5):
        model.train(1)
        model.step()
    assert len(made) == 1

    def play(model):
        learner = model.pursuers[0].strategy
        for change in (
            lambda: None,
            lambda: learner.weights.__setitem__(0, 0.25),
            lambda: setattr(learner, "fading", np.full(2, 9.0)),
            lambda: learner.fading.fill(-5),
            lambda: monkeypatch.setattr(Blending, "bias", 1.0),
            lambda: SHARE.__setitem__(0, 0.75),
            lambda: setattr(model, "rng", np.random.default_rng(5)),
        ):
            model.train(1)
            change()
            model.train(1)
        SHARE[0], Blending.bias = 0.5, 0.0

    on_both(play, pursuer=Blending, **SMALL)


@pytest.mark.slow
def test_a_subclass_keeps_its_attributes_through_frozen_play_and_saving():
    models = [Tollgate(**SMALL, engine=engine) for engine in ("mesa", "compiled")]
    for model in models:
        model.train(20)
        model.toll = 3.0
        model.train(10)
    on_mesa, compiled = models
    assert rows(on_mesa).equals(rows(compiled))
    assert (frozen := evaluate(compiled, 30)) == evaluate(on_mesa, 30)
    assert 0 < frozen["escape_rate"] < 1
    assert diagnose(compiled, 10).misses == diagnose(on_mesa, 10).misses
    save_run(compiled, "run")
    for model in compiled, load_run("run", game=Tollgate):
        assert (model.paid, model.visits.tolist()) == (on_mesa.paid, on_mesa.visits.tolist())


def test_a_subclass_must_ask_and_may_override_only_the_three_rules():
    class Silent(Tollgate):
        def reward(self):
            return -1

    class Stepping(Tollgate):
        compiled = True

        def step(self):
            super().step()

    class OnTheGrid(PursuitModel):
        compiled = True

        def reward(self):
            return self.grid.width

    reasons = "Add `compiled = True`", "overrides `step`", r"OnTheGrid\.grid is a WalledGrid"
    for game, reason in zip([Silent, Stepping, OnTheGrid], reasons, strict=True):
        with pytest.warns(PursuitWarning, match=reason) as notes, on_compile(len):
            (model := game(**SMALL)).train(2)
            model.train(2)
        assert (len(notes), model.engine_used) == (1, "mesa")


def test_a_reward_that_is_no_number_names_the_game():
    model = Tollgate(**SMALL, engine="compiled")
    model.toll = np.nan
    with pytest.raises(InputError, match=r"Tollgate\.reward"):
        model.train(5)


def test_check_reports_on_a_game_and_the_example_is_compiled():
    Path("exit.py").write_text((ROOT / "examples/exit_game.py").read_text())
    found = result_of("check --game exit.py:ExitGame --evader exit.py:MakeForExit --step-limit 20")
    assert {each["name"]: each["compiles"] for each in found["classes"]} == {
        "MakeForExit": True,
        "ExitGame": True,
    }
    assert (found["ok"], found["agreement"]) == (True, "exact")


@pytest.mark.parametrize("game", [PursuitModel, Tollgate])
def test_a_released_model_frees_its_table_without_the_collector(game):
    game(seed=0, engine="compiled").train(1)  # the compiler's own garbage may hold this one
    gc.disable()
    try:
        model = game(seed=0, engine="compiled")
        model.train(3)
        evaluate(model, 2)
        table = weakref.ref(model.pursuers[0].q_table)
        model.release()
        assert table() is None
    finally:
        gc.enable()


class Priced(PursuitModel):
    compiled = True
    price = 1.0

    def reward(self):
        return -self.price


def test_compiled_rules_see_an_attribute_that_hides_the_classs():
    model = Priced(**SMALL, engine="compiled")
    model.train(2)
    model.price = 5.0
    model.train(1)
    assert model.episode.reward == -5 * model.episode.steps


def test_a_reporter_finds_whom_an_agent_has_overlooked():
    def seen(engine):
        model = PursuitModel(seed=0, step_limit=5, detection=0.5, n_evaders=2, engine=engine)
        pursuer = model.pursuers[0]
        model.datacollector.add_reporter(
            "seen", lambda _: sum(map(pursuer.sees, pursuer.opponents))
        )
        model.train(60)
        return list(model.datacollector.model_vars["seen"])

    assert seen("compiled") == seen("mesa")


@pytest.mark.parametrize(
    ("part", "name", "reason"),
    [
        (lambda model: model.grid, "move_agent", "WalledGrid overrides `move_agent`"),
        (lambda model: model, "reward", "assigned to the model's `reward`"),
    ],
)
def test_a_method_that_is_assigned_takes_the_mesa_engine(part, name, reason):
    model = Priced(**SMALL)
    method = getattr(part(model), name)
    setattr(part(model), name, lambda *given: method(*given))
    with pytest.warns(PursuitWarning, match=reason):
        model.train(1)
