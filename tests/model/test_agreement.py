"""The default engine gives Python's result, even for a class that compiles to something else."""

import os
import subprocess
import warnings
from dataclasses import dataclass

import numba
import numpy as np
import pytest
from commands import PURSUIT
from games import assert_same_run, on_both

from pursuit.agents import InputError, Sarsa, Strategy, best_of
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import train_and_evaluate
from pursuit.model import PursuitModel, evaluate, solve
from pursuit.model.compiled import agreement, savepoint, tabulate
from pursuit.model.env import PursuerEnv
from pursuit.model.jit.hooks import REPLACEMENTS

SMALL = {"pursuer": "chase", "seed": 0, "step_limit": 20}


@pytest.fixture(autouse=True)
def short_stretches(monkeypatch):
    """Verdicts last for one test, and the intervals are short enough for the Mesa engine."""
    verdicts = {}
    for module in agreement, tabulate:
        monkeypatch.setattr(module, "recall", verdicts.get)
        monkeypatch.setattr(module, "remember", verdicts.__setitem__)
    monkeypatch.setattr(agreement, "NEW_CODE", agreement.Stretch(50, 60))
    monkeypatch.setattr(agreement, "NEW_PARAMETERS", agreement.Stretch(30, 60))
    monkeypatch.setattr(agreement, "LATER", agreement.Stretch(10, 60))
    monkeypatch.setattr(agreement, "FIRST_DUE", 100)
    monkeypatch.setattr(agreement, "_BYTES_A_STEP", 10**9)


def bonus():
    """It stands for a fault of Numba's, as compiled code is given another function."""
    return 1.0


REPLACEMENTS[bonus] = numba.njit(lambda: 2.0)


@dataclass
class Drifting(Strategy):
    """It plays otherwise when compiled, from step `since` on."""

    since: int = 0
    fails_at: int = -1
    compiled = True

    def __post_init__(self):
        self.steps, self.weights = 0, np.ones(4)

    def probabilities(self, knowledge):
        self.steps += 1
        self.weights[:] = 1.0
        if self.steps > self.since:
            self.weights[1] += bonus()
        if self.steps == self.fails_at:
            self.weights[4] = 0
        return self.weights / self.weights.sum()


def trained(episodes, engine="auto", **parameters):
    model = PursuitModel(evader=Drifting(**parameters), engine=engine, **SMALL)
    model.train(episodes)
    return model


def test_a_difference_from_the_start_is_named_and_remembered():
    note = "Drifting plays otherwise when it is compiled: .* `weights` at step 1"
    for ending in r"\.", " of an earlier run":
        with pytest.warns(PursuitWarning, match=note + ending):
            model = trained(5)
        assert model.engine_used == "mesa"
        assert_same_run(model, trained(5, "mesa"))
    with pytest.raises(InputError, match=note):
        trained(5, "compiled")


@pytest.mark.parametrize(("since", "agreed"), [(500, 100), (900, 800)])
def test_a_late_difference_takes_play_back_to_the_last_agreement(since, agreed):
    with pytest.warns(PursuitWarning, match=f"Drifting .* goes back to step {agreed},"):
        model = trained(100, since=since)
    assert 900 < model.steps < 6400  # so the second is found only as the call ends
    assert_same_run(model, reference := trained(100, "mesa", since=since))
    assert model.evaders[0].strategy.steps == model.steps
    assert evaluate(model, 5) == evaluate(reference, 5)


def test_earlier_calls_and_their_frozen_curve_are_taken_back_too():
    models = [PursuitModel(evader=Drifting(400), engine=e, **SMALL) for e in ("mesa", "auto")]
    with pytest.warns(PursuitWarning):
        curves = [train_and_evaluate(model, 90, 3, frozen_episodes=1) for model in models]
    assert_same_run(*models)
    assert curves[0].equals(curves[1])


def test_what_the_user_has_changed_meanwhile_is_never_taken_back():
    model = PursuitModel(evader=Drifting(400), **SMALL | {"pursuer": "sarsa"})
    with pytest.warns(PursuitWarning, match="the model has been changed since"):
        for episodes in range(1, 200):
            model.train(1)
            model.pursuers[0].q_table[0, 0, 0, 0] = episodes
            if model.engine_used == "mesa":
                break
    assert model.episodes_done == episodes == len(model.datacollector)


def test_agreement_is_remembered_and_built_in_agents_are_never_compared(monkeypatch):
    stretches, compare = [], agreement.compare
    monkeypatch.setattr(agreement, "compare", lambda *a: stretches.append(a[1]) or compare(*a))
    PursuitModel(seed=0).train(20)
    assert not stretches
    firsts = agreement.NEW_CODE, agreement.LATER, agreement.NEW_PARAMETERS
    for since, first in zip([10**9, 10**9, 10**8], firsts, strict=True):
        assert trained(100, "compiled", since=since).engine_used == "compiled"
        assert stretches == [first, *[agreement.LATER] * 3]  # at 100, at 800, and at the end
        stretches.clear()


class Faint(Sarsa):
    compiled = True

    def prepare(self, task):
        self.share = np.full(1, 0.9, np.float32)

    def onward(self, values, step):
        return values[step.next_action] * self.share[0]


def test_rounding_in_32_bits_is_no_difference():
    (model := PursuitModel(pursuer=Faint, seed=0)).train(2)
    assert model.engine_used == "compiled"


def test_an_error_is_pythons_own_with_its_line():
    with pytest.raises(IndexError, match="index 4") as error:
        trained(100, since=10**9, fails_at=700)
    assert "self.weights[4] = 0" in str(error.traceback[-1].statement)
    assert error.traceback[-1].locals["self"].steps == 700


class Doubling(Strategy):
    compiled = True
    count = 1

    def reset(self):
        self.count *= 2

    def probabilities(self, knowledge):
        return best_of([action == self.count % 3 for action in range(4)])


def test_a_whole_number_that_outgrows_64_bits_goes_on_in_python():
    models = [PursuitModel(evader=Doubling, engine=e, **SMALL) for e in ("mesa", "auto")]
    with pytest.warns(PursuitWarning, match="Doubling .* OverflowError"):
        for model in models:
            model.train(70)
    assert_same_run(*models)
    assert models[1].evaders[0].strategy.count == 2**70


class Rounding(Sarsa):
    compiled = True

    def onward(self, values, step):
        return np.log(np.exp(np.array(values) * 0.1).sum())


def test_rounding_is_no_difference_and_large_tables_are_kept_on_disk(monkeypatch):
    monkeypatch.setattr(savepoint, "_BLOCK", 50_000)
    models = [PursuitModel(pursuer=Rounding, seed=0, engine=e) for e in ("mesa", "compiled")]
    for model in models:
        model.train(5)
    assert np.allclose(*(model.pursuers[0].q_table for model in models), rtol=1e-12)


class Leaning(Strategy):
    compiled = pure = True

    def probabilities(self, knowledge):
        weights = np.ones(4)
        if knowledge.cell == 2 and knowledge.target.cell == 5:
            weights[1] += bonus()
        return weights / weights.sum()


def test_a_table_of_a_pure_strategy_holds_pythons_answers():
    class InPython(Leaning):
        compiled = False

    on_both(lambda model: model.train(20), evader=Leaning, map="ring", **SMALL)
    assert (
        solve(evader=Leaning, map="ring").floor_steps
        == solve(evader=InPython, map="ring").floor_steps
    )


def play_environment(engine, steps, since):
    env = PursuerEnv(evader=Drifting(since), engine=engine)
    seen = [env.reset(seed=0)[0]]
    for _ in range(steps):
        observation, _, ended, stopped, _ = env.step(1)
        seen.append(env.reset()[0] if ended or stopped else observation)
    return np.array(seen)


def test_an_environment_compares_the_engines_too():
    with pytest.warns(PursuitWarning, match="Drifting plays otherwise"):
        assert np.array_equal(play_environment("auto", 50, 0), play_environment("mesa", 50, 0))
    with pytest.warns(PursuitWarning, match="latest steps may have differed"):
        play_environment("auto", 1300, 700)
    with warnings.catch_warnings(action="error", category=PursuitWarning):
        agreeing = play_environment("compiled", 1300, 10**9)
    assert np.array_equal(agreeing, play_environment("mesa", 1300, 10**9))


def test_a_class_that_is_defined_again_is_a_new_class():
    def define(step):
        class Mine(Strategy):
            compiled = True
            turn = 0

            def probabilities(self, knowledge):
                self.turn = (self.turn + step) % 4
                return best_of([action == self.turn for action in range(4)])

        return Mine

    for step in 0.5, 1:
        model = on_both(lambda m: m.train(1), evader=define(step), **SMALL | {"step_limit": 1})[1]
        assert type(model.evaders[0].strategy.turn) is type(step)


@pytest.mark.slow
def test_with_numba_turned_off_the_mesa_engine_plays():
    command = [*PURSUIT, "train", "--episodes", "3", "--step-limit", "5", "--out", "run"]
    env = os.environ | {"NUMBA_DISABLE_JIT": "1"}
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert done.returncode == 0 and "NUMBA_DISABLE_JIT is set" in done.stdout + done.stderr
