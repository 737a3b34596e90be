"""Agents' own settings and pools, in saved runs, sweeps and comparisons."""

import shutil
import tempfile
from pathlib import Path

import mesa
import pandas as pd
import planners
import pytest
from commands import TIMID, TINY, pursuit, refusal, result_of
from games import assert_same_run
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from planners import Marking
from setups import setups

from pursuit.agents import Flee, InputError, PursuerAgent, PursuitWarning
from pursuit.batch import EpisodeModel, compare, continue_from, load_run, save_run, sweep
from pursuit.batch.runs.checkpoint import write_checkpoint
from pursuit.model import PursuitModel, evaluate

STATE = """
from pursuit.agents import StateEncoding

class Coarse(StateEncoding):
    def __init__(self, size=2):
        self.size = size
    def shape(self, board):
        return (self.size,)
    def encode(self, knowledge):
        return (knowledge.target.cell % self.size,)
"""


def stored(model, folder):
    """Saved, without the plot that would take most of the time."""
    Path(folder).mkdir(exist_ok=True)
    with Path(folder, "checkpoint.npz").open("wb") as file:
        write_checkpoint(model, file)
    return folder


@pytest.mark.parametrize("examples", [12, pytest.param(100, marks=pytest.mark.slow)])
def test_a_saved_run_goes_on_as_it_would_have(examples):
    drawn = given(setups(), st.integers(0, 9))
    settings(max_examples=examples, phases=[Phase.generate])(drawn(goes_on))()


def goes_on(given, steps):
    model = PursuitModel(**given, engine="mesa")
    model.train(2)
    for _ in range(steps):
        model.step()
    model.pursuers[0].speed, model.evaders[0].sight_range = 0.5, 1
    with tempfile.TemporaryDirectory() as folder:
        opened = load_run(stored(model, folder))
    for each in model, opened:
        each.train(3)
    assert_same_run(model, opened)
    assert opened.current_settings() == model.current_settings()


def test_a_class_that_cannot_be_loaded_by_name_is_saved_with_its_agents_settings():
    class Local(Flee):
        pass

    model = PursuitModel(evader=Local, **{"evader.speed": 0.5})
    save_run(model, "run")
    assert load_run("run", evader=Local).evaders[0].speed == 0.5


def test_the_commands_take_and_keep_them():
    Path("team.toml").write_text("n_pursuers = 2\n[pursuer.2]\nspeed = 0.5\nstate = 'team'\n")
    pursuit(f"train {TINY} --config team.toml --set evader.sight_range=2 --out run")
    model = load_run("run")
    assert [(a.speed, a.sight_range) for a in model.players] == [(1, None), (0.5, None), (1, 2)]
    play = "evaluate run --episodes 20 --step-limit 30"
    model.pursuers[1].speed, model.evaders[0].strategy = 0, "dodge"
    expected = evaluate(model, 20, step_limit=30)["mean_steps"]
    assert result_of(play, "--evader=dodge", "--set=pursuer.2.speed=0")["mean_steps"] == expected
    assert "pursuer.2.state: run was trained with 'team'" in refusal(
        play, "--set=pursuer.2.state=full"
    )
    assert "does not learn" in refusal(play, "--set=pursuer.alpha=0.1")


def test_tables_go_on_only_under_their_own_state():
    model = PursuitModel(evader="sarsa", **{"evader.state": "full"})
    later = continue_from(stored(model, "run"), evader="q_learning")
    assert (later.evaders[0].q_table == model.evaders[0].q_table).all()
    with pytest.raises(InputError, match=r"evader\.1\.state: run was trained with 'full'"):
        continue_from("run", **{"evader.state": "guess"})
    assert PursuitModel(evader="run:run").evaders[0].encoding.omniscient


def test_an_agents_own_state_is_code_that_must_be_named():
    Path("my.py").write_text(STATE)
    own = {"evader.state": "my.py:Coarse", "evader.state.size": 3}
    stored(PursuitModel(evader="sarsa", **own), "run")
    with pytest.raises(InputError, match=r"--set evader\.state=.*my\.py:Coarse"):
        load_run("run")
    Path("my.py").rename("moved.py")
    opened = load_run("run", **{"evader.state": "moved.py:Coarse"})
    for model in opened, PursuitModel(evader="run:run@moved.py"):
        assert model.evaders[0].q_table.shape == (3, 4)


@pytest.mark.slow
def test_a_sweep_varies_them_and_notices_an_edited_state():
    Path("my.py").write_text(STATE)
    fixed = {"evader": "sarsa", "evader.state": "my.py:Coarse", "n_pursuers": 2, "episodes": 3}
    fixed |= {"seeds": 1, "out": "sweep", "engine": "mesa", "frozen_episodes": 2, "workers": 1}
    runs = sweep({"pursuer.2.sight_range": ["1", "unlimited"]}, **fixed)
    assert sorted(runs["pursuer.2.sight_range"]) == [1, float("inf")]
    assert len(sweep({"pursuer.2.sight_range": [1, 2]}, **fixed)) == 3
    Path("my.py").write_text(STATE.replace("target.cell", "cell"))
    with pytest.raises(InputError, match="code of its state Coarse has changed"):
        sweep({"pursuer.2.sight_range": [3]}, **fixed)


def test_a_comparison_gives_them_to_those_contenders_that_have_such_an_agent():
    own, few = {"pursuer.2.speed": 0.2}, {"episodes": 50, "progress": False, "workers": 1}
    save_run(PursuitModel(**{"pursuer.speed": 0.5}), "slow")
    with pytest.warns(PursuitWarning) as notes:
        results = compare(["chase", "chase+chase", "run:slow"], ["flee"], **few, **own).results
    assert "trained with pursuer.1.speed = 0.5, and plays with 1.0" in str(
        [n.message for n in notes]
    )
    models = PursuitModel(pursuer="chase"), PursuitModel(pursuer="chase+chase", **own)
    assert results.mean_steps[:2].tolist() == [evaluate(m, 50)["mean_steps"] for m in models]
    with pytest.raises(InputError, match=r"pursuer\.2\.speed: no contender"):
        compare(["chase"], ["flee"], **few, **own)


def test_a_run_holds_the_trained_members_of_its_pool():
    (old := PursuitModel(evader="flee|2*q_learning", seed=0, step_limit=9)).train(20)
    stored(old, "old")
    pursuit(f"train {TINY} --episodes 30 --out new --evader", "hide|run:old")
    shutil.rmtree("old")
    model = load_run("new")
    assert {*pd.read_csv("new/episodes.csv").evader_member} == {
        "hide",
        "run:old#1.1",
        "run:old#1.2",
    }
    for each in model, PursuitModel(evader="run:new"):
        assert each.evaders[0].strategy.weights == pytest.approx((1, 1 / 3, 2 / 3))
        assert (each.evaders[0].minds[2].q_table == old.evaders[0].minds[1].q_table).all()
    assert result_of("evaluate new --episodes 9")["mean_steps"] == evaluate(model, 9)["mean_steps"]
    pursuit(f"train {TINY} --episodes 40 --out new --resume")
    with pytest.raises(InputError, match=r"a pool of 3\. Name one"):
        PursuitModel(evader="run:new#1")


def test_code_in_a_pool_must_be_named():
    Path("timid.py").write_text(TIMID)
    pursuit(f"train {TINY} --out run --evader flee|timid.py:Timid --set evader.fear=0.9")
    assert "timid.py:Timid" in refusal("evaluate run")
    assert load_run("run", evader="flee|timid.py:Timid").evaders[0].strategy.members[1].fear == 0.9


def test_a_team_shares_its_object_after_saving_and_in_another_game():
    model = PursuitModel(pursuer=Marking, n_pursuers=2, seed=0, step_limit=9, engine="mesa")
    model.train(2)
    opened = load_run(stored(model, "run"), pursuer=Marking)
    PursuerAgent(opened, Marking)
    for each in opened, PursuitModel(pursuer=f"run:run@{planners.__file__}"):
        first, *others = (agent.strategy.marks for agent in each.pursuers)
        assert first.sum() == 2 * model.steps
        assert {id(marks) for marks in others} == {id(first)}


@pytest.mark.slow
def test_pools_in_a_sweep_a_comparison_and_batch_run():
    line = f"sweep {TINY} --episodes 20 --seeds 2 --keep-runs --out sweep --vary"
    pursuit(line, "pursuer=sarsa|chase,sarsa", "--evader", "3*flee|hide")
    assert {*pd.read_csv("sweep/runs.csv").pursuer} == {"sarsa|chase", "sarsa"}
    assert "its evader is" in refusal(line, "pursuer=sarsa", "--evader", "flee|hide")
    results = compare("run:sweep", "flee|hide,dodge", episodes=9, progress=False).results
    assert sorted(results.evader) == ["dodge", "dodge", "flee|hide", "flee|hide"]
    given = {"evader": "flee|hide", "pursuer.speed": [0.5, 1], "episodes": 20, "seed": 0}
    table = pd.DataFrame(mesa.batch_run(EpisodeModel, given, data_collection_period=1))
    assert {*table.evader_member} == {"flee", "hide"}


def test_a_typed_setting_takes_the_place_of_stored_ones_that_would_keep_it_from_everyone():
    for run, speed in ("own", "--set evader.speed=0.3"), ("plain", "--evader-speed 0.3"):
        pursuit(f"train --episodes 2 --frozen-episodes 2 --seed 0 {speed} --out {run}")
    for line in (
        "evaluate {} --evader-speed 1",
        "evaluate --pursuer chase --config {}/config.toml --evader-speed 0.9",
        "compare --pursuers chase --evaders flee --config {}/config.toml",
    ):
        own, plain = (result_of(line.format(run), "--episodes=50") for run in ("own", "plain"))
        assert own.get("results", own) == plain.get("results", plain)
    with pytest.warns(PursuitWarning, match=r"evader\.1\.speed = 0\.3, and plays with 1"):
        compare("run:own", "flee", episodes=1, progress=False)
    with pytest.raises(InputError, match=r"evader_speed: .* as evader\.speed overrides it"):
        sweep({"evader_speed": [0.1, 1]}, **{"evader.speed": 0.5})


def test_a_table_goes_to_the_learner_of_its_state_and_kind():
    model = PursuitModel(n_pursuers=2, evader="q_learning|sarsa", **{"pursuer.2.state": "full"})
    later = continue_from(stored(model, "run"), pursuer="chase+sarsa", evader="sarsa|q_learning")
    assert (later.pursuers[1].q_table == model.pursuers[1].q_table).all()
    for old, new in zip(model.evaders[0].minds, later.evaders[0].minds[::-1], strict=True):
        assert (old.q_table == new.q_table).all()
    assert (
        continue_from("run", n_pursuers=1).pursuers[0].q_table == model.pursuers[0].q_table
    ).all()


def test_a_trained_player_stays_omniscient_unless_it_is_told_otherwise():
    stored(PursuitModel(**{"pursuer.omniscient": True}), "run")
    assert PursuitModel(pursuer="run:run").pursuers[0].omniscient
    assert (
        not PursuitModel(pursuer="run:run", **{"pursuer.omniscient": False}).pursuers[0].omniscient
    )
