"""`run:FOLDER`: a saved run's side, playing frozen in another game."""

import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
from commands import ROOT, contents, pursuit, refusal, result_of
from games import assert_same_run, on_both

from pursuit.agents import InputError
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import load_run, save_run, sweep
from pursuit.model import PursuitModel, evaluate
from pursuit.model.env import parallel_env

OWN = """
from pathlib import Path
from pursuit.agents import Sarsa, Strategy

Path("ran").touch()

class Keeper(Sarsa):
    def __init__(self):
        self.lists = [[1], {2: [3]}]

class Habit(Strategy):
    def __init__(self):
        self.counts = self.same_counts = {}

    def probabilities(self, knowledge):
        assert self.counts is self.same_counts
        self.counts[knowledge.cell] = self.counts.get(knowledge.cell, 0) + 1
        return [float(action == self.counts[knowledge.cell] % 4) for action in range(4)]
"""


def saved(folder, episodes=300, **settings):
    model = PursuitModel(**{"preset": "research", "seed": 0} | settings)
    model.train(episodes)
    save_run(model, folder)
    return model


@pytest.mark.parametrize(
    "settings",
    [
        {"state": "guess", "pursuer": "double_q"},
        {"pursuer": "sarsa+chase+q_learning", "state": "team"},
        {"n_pursuers": 2, "share_q": True},
        {"preset": "portable"},
    ],
)
def test_a_trained_side_plays_as_it_does_in_its_own_run(settings):
    source = saved("source", **settings)
    guest = PursuitModel(pursuer="run:source", engine="compiled")
    assert evaluate(guest, 200, seed=4) == evaluate(source, 200, seed=4)


def test_a_trained_evader_brings_its_tables_and_its_parameters():
    source = saved("source", pursuer="chase", evader="learner")
    assert evaluate(PursuitModel(pursuer="chase", evader="run:source"), 100) == evaluate(
        source, 100
    )
    saved("calm", 1, wander=0.1)
    assert PursuitModel(evader="run:calm", wander=0.9).evaders[0].strategy.wander == 0.1
    with pytest.raises(InputError, match="brings its own parameters"):
        PursuitModel(evader="run:calm", **{"evader.wander": 0.3})


def test_it_stays_frozen_on_both_engines_while_the_others_learn():
    source = saved("source").pursuers[0]
    given = {"pursuer": "run:source+sarsa", "evader": "learner", "share_q": True, "seed": 1}
    for model in on_both(lambda model: model.train(15), **given):
        guest, learner = model.pursuers
        assert np.array_equal(guest.q_table, source.q_table)
        assert np.array_equal(guest.visits, source.visits)
        assert not guest.exploring
        assert learner.visits.sum() == model.evaders[0].visits.sum() == model.steps


def test_a_table_that_does_not_fit_is_refused_with_the_reason():
    saved("source", 5)
    saved("small", 5, state="relative")
    assert "another map" in refusal("train --pursuer run:source --map maze")
    assert "changes the actions" in refusal("train --pursuer run:small --stay")
    assert "not a run folder" in refusal("train --evader run:nowhere")
    assert "has no pursuer 2" in refusal("train --pursuer run:source#2")
    assert "only a pursuer or an evader" in refusal("train --state run:source")
    assert not Path("runs").exists()
    assert evaluate(PursuitModel(pursuer="run:small", map="maze"), 5)["episodes"] == 5


def test_a_run_that_used_one_outlives_its_folder():
    saved("a+b, c", state="guess")
    before = contents("a+b, c")
    line = "train --evader learner --seed 2 --frozen-episodes 20 --pursuer"
    pursuit(line, "run:a+b, c", "--episodes", 60, "--out", "whole")
    pursuit(line, "run:a+b, c", "--episodes", 25, "--out", "parts")
    assert contents("a+b, c") == before
    figures = result_of("evaluate whole --episodes 50")
    shutil.rmtree("a+b, c")
    assert result_of("evaluate whole --episodes 50") == figures
    pursuit("train --out parts --resume --episodes 60")
    assert_same_run(load_run("parts"), load_run("whole"))
    again = PursuitModel(pursuer="run:whole", evader="run:whole")
    assert evaluate(again, 50)["mean_steps"] == figures["mean_steps"]


def test_a_run_is_not_repeated_or_swept_on_against_a_player_that_has_changed():
    pursuit("train --episodes 30 --frozen-episodes 1 --out source")
    line = "--pursuer run:source --evader learner --episodes 10 --frozen-episodes 5"
    pursuit(f"train {line} --out first")
    assert tomllib.loads(Path("first/config.toml").read_text())["pursuer"].startswith("run:")
    pursuit("train --config first/config.toml --out second")
    assert_same_run(load_run("first"), load_run("second"))
    pursuit(f"sweep {line} --seeds 1 --workers 1 --out study")
    pursuit("train --out source --resume --episodes 40")
    assert "has changed since" in refusal("train --config first/config.toml")
    assert "different experiment" in refusal(f"sweep {line} --seeds 2 --out study")


def test_a_sweep_sends_the_tables_with_its_runs():
    source = saved("source")
    runs = sweep({"pursuer": ["run:source", "chase"]}, 1, episodes=1, workers=1, progress=False)
    assert runs["pursuer"].tolist() == ["run:source", "chase"]
    assert runs["frozen_steps"][0] == evaluate(source)["mean_steps"]


def test_its_code_runs_only_if_the_user_names_the_file():
    Path("own.py").write_text(OWN)
    source = saved("source", 5, pursuer="own.py:Keeper", evader="own.py:Habit", engine="mesa")
    Path("own.py").write_text(f"{OWN}\n")  # so that it would be run afresh
    Path("ran").unlink()
    assert f"@{Path('own.py').resolve()}" in refusal("train --evader run:source")
    assert not Path("ran").exists()
    guest = PursuitModel(evader="run:source@own.py", engine="mesa")
    assert guest.evaders[0].strategy.counts == source.evaders[0].strategy.counts != {}
    given = {"episodes": 1, "frozen_episodes": 3, "engine": "mesa", "progress": False}
    runs = sweep({}, 1, "study", evader="run:source@own.py", keep_runs=True, **given)
    assert load_run(runs["run"][0], evader="run:source#1@own.py").evaders[0].frozen
    Path("edited.py").write_text(OWN.replace("% 4", "% 3"))
    with pytest.warns(PursuitWarning, match="Habit has been edited"):
        PursuitModel(evader="run:source@edited.py")
    guest.train(2)
    save_run(guest, "host")
    shutil.rmtree("source")
    assert "name it yourself" in refusal("evaluate host")
    again = load_run("host", evader="run:source#1@own.py")
    assert again.evaders[0].strategy.counts == guest.evaders[0].strategy.counts


def test_a_stored_team_cannot_hide_code_behind_a_run():
    saved("source", 1)
    Path("own.py").write_text(OWN)
    config = Path("source/config.toml")
    text = config.read_text().replace("n_evaders = 1", "n_evaders = 3")
    config.write_text(text.replace('"flee"', '"run:.#1+../own.py:Habit+run:.#1"'))
    assert "name it yourself" in refusal("train --config source/config.toml")
    assert not Path("ran").exists()


def test_a_run_of_format_1_and_a_zip_can_play():
    old = ROOT / "tests/batch/format_1/run"
    shutil.make_archive("old", "zip", old)
    model = load_run(old)
    rules = {name: getattr(model.settings, name) for name in ("map", "step_limit")}
    for name in (f"run:{old}", "run:old.zip"):
        assert evaluate(PursuitModel(pursuer=name, evader=name, **rules), 30) == evaluate(model, 30)


def test_a_trained_evader_plays_in_an_environment():
    source = saved("source", pursuer="chase", evader="learner")
    env = parallel_env(evader="run:source")
    env.reset(seed=0)
    env.step({"pursuer_0": 0})
    assert np.array_equal(env.model.evaders[0].q_table, source.evaders[0].q_table)


def test_a_script_that_imports_only_the_model_can_name_a_run():
    script = (
        "import sys; from pursuit.model import PursuitModel; PursuitModel();"
        "assert 'pursuit.batch' not in sys.modules;"
        "assert PursuitModel(evader='run:source').evaders[0].frozen"
    )
    saved("source", 1)
    subprocess.run([sys.executable, "-c", script], check=True)


def test_other_rewards_do_not_change_how_it_plays():
    source = saved("source", 50, preset="portable")
    guest = PursuitModel(pursuer="run:source", step_reward=-0.01)
    assert evaluate(guest, 50)["mean_steps"] == evaluate(source, 50)["mean_steps"]
