"""A player travels whole, and a value that is given later is never hidden by an earlier one."""

import tomllib
import warnings
from pathlib import Path

import numpy as np
import pytest
from commands import TIMID, TINY, pursuit, refusal, result_of
from extensions import TwoTables

from pursuit.agents import InputError, PursuitWarning, QLearning
from pursuit.batch import continue_from, load_run, load_sweep, save_run, sweep
from pursuit.model import PursuitModel

SMALL = {"map": "....\n....\n....", "step_limit": 20, "engine": "mesa", "seed": 0}


def saved(folder, episodes=5, **settings):
    model = PursuitModel(**SMALL | settings)
    model.train(episodes)
    save_run(model, folder)
    return model


def config(run):
    return tomllib.loads(Path(run, "config.toml").read_text("utf-8"))


@pytest.mark.parametrize(
    "team", [[TwoTables, TwoTables], [TwoTables, "random"], ["random", TwoTables]]
)
def test_own_attributes_go_on_with_the_table_when_a_teammate_joins(team):
    before = saved("run", pursuer=TwoTables).pursuers[0]
    learners = [a for a in continue_from("run", pursuer=team).pursuers if a.q_table is not None]
    assert before.strategy.a.any() and len(learners) == team.count(TwoTables)
    for agent in learners:
        assert np.array_equal(agent.q_table, before.q_table)
        assert np.array_equal(agent.strategy.a, before.strategy.a)
    assert len({id(agent.strategy.a) for agent in learners}) == len(learners)


def test_a_trained_player_that_could_guess_stays_omniscient():
    saved("run", state="guess", sight_range=0, **{"pursuer.omniscient": True})
    model = PursuitModel(**SMALL, sight_range=0, pursuer="run:run")
    for _ in range(10):
        model.step()
        pursuer, evader = model.players
        assert evader.caught or pursuer.knowledge.target.cell == evader.cell


def test_a_trained_player_says_under_which_other_rules_it_was_trained():
    pursuit(f"train {TINY} --evader-speed 0.5 --capture-range 1 --out run")
    line = "evaluate --pursuer run:run --episodes 1 --engine mesa"
    notes = pursuit(line).stderr
    assert "run:run was trained with capture_range = 1, and plays with 0" in notes
    assert "evader_speed = 0.5" in notes
    assert "was trained" not in pursuit(f"{line} --evader-speed 0.5 --capture-range 1").stderr


class Mine(QLearning):
    compiled = True

    def onward(self, values, step):
        return max(values)


def test_a_sweep_compiles_a_subclass_that_asks_for_it():
    with warnings.catch_warnings(action="error", category=PursuitWarning):
        done = sweep({"alpha": [0.5]}, 1, workers=1, pursuer=Mine, episodes=2, frozen_episodes=2)
    assert len(done) == 1


@pytest.mark.parametrize("flag", ["--set evader.wander=1", "--wander 1"])
def test_a_typed_parameter_takes_the_place_of_the_members_own(flag):
    own = "--set evader.member_1.wander=0.2 --set evader.member_2.wander=0.8"
    pursuit(f"train {TINY} --evader flee|dodge {own} --out first")
    pursuit(f"train {TINY} --from first {flag} --out second")
    assert [each.wander for each in load_run("second").evaders[0].strategy.members] == [1, 1]


def test_a_typed_setting_reaches_an_agent_that_had_its_own():
    pursuit(f"train {TINY} --n-pursuers 2 --set pursuer.1.sight_range=6 --out first")
    pursuit(f"train {TINY} --config first/config.toml --sight-range 1 --out second")
    assert [agent.sight_range for agent in load_run("second").players] == [1, 1, 1]
    typed = result_of("evaluate first --episodes 20 --sight-range 1")
    meant = "--set pursuer.sight_range=1 --set evader.sight_range=1"
    assert typed == result_of(f"evaluate first --episodes 20 {meant}")


def test_a_varied_setting_reaches_an_agent_that_had_its_own():
    Path("own.toml").write_text('"pursuer.1.sight_range" = 6\n')
    pursuit(f"sweep {TINY} --config own.toml --vary sight_range=1,2 --seeds 1 --keep-runs --out s")
    runs = load_sweep("s").runs()
    assert [load_run(run).pursuers[0].sight_range for run in runs["run"]] == [1, 2]


def test_the_models_rate_is_every_agents_and_a_change_is_recorded():
    model = PursuitModel(**SMALL, **{"pursuer.epsilon_min": 0.05, "pursuer.epsilon": 0.5})
    model.train(2)
    model.epsilon = 0.0
    model.train(1)
    assert model.pursuers[0].epsilon == model.datacollector.model_vars["epsilon_now"][-1] == 0
    save_run(model, "run")
    assert config("run")["changes"] == ["After 2 episodes, the model was given the epsilon 0.0."]
    assert "changes" in refusal("train --config run/config.toml --out again")


def test_a_rate_that_is_assigned_before_play_is_the_runs_setting():
    model = PursuitModel(**SMALL)
    model.alpha = 0.25
    model.train(3)
    save_run(model, "run")
    pursuit("train --config run/config.toml --frozen-episodes 1 --out again")
    assert np.array_equal(load_run("again").pursuers[0].q_table, model.pursuers[0].q_table)


@pytest.mark.parametrize("folder", ["trial#1", "me@example.org/run", "alpha=0.5,gamma=1", "a+b"])
def test_a_folders_name_may_have_marks_in_it(folder):
    table = saved(folder).pursuers[0].q_table
    model = PursuitModel(**SMALL, pursuer=f"run:{folder}+chase")
    assert np.array_equal(model.pursuers[0].q_table, table) and len(model.pursuers) == 2
    save_run(model, "guest")
    assert np.array_equal(load_run("guest").pursuers[0].q_table, table)


def test_a_name_that_fits_two_runs_is_refused_with_a_name_for_each():
    tables = [saved(name, seed=n).pursuers[0].q_table for n, name in enumerate(["a", "a#1"])]
    with pytest.raises(InputError, match=r"either of two runs. Write run:\S+a/#1 or run:\S+a#1/"):
        PursuitModel(**SMALL, pursuer="run:a#1")
    for name, table in zip(["run:a/#1", "run:a#1/"], tables, strict=True):
        assert np.array_equal(PursuitModel(**SMALL, pursuer=name).pursuers[0].q_table, table)


def test_a_file_of_code_may_lie_under_an_at_sign(monkeypatch):
    (drive := Path("me@example.org")).mkdir()
    monkeypatch.chdir(drive)
    Path("my.py").write_text(TIMID)
    pursuit(f"train {TINY} --pursuer my.py:Timid --out a")
    assert result_of("evaluate --pursuer run:a@my.py --episodes 1 --engine mesa")["episodes"] == 1
