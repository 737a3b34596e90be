"""A subclass of the model, wherever a game is played."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest
from commands import ROOT, pursuit, refusal, result_of
from games import assert_same_run
from mesa import DataCollector

from pursuit.agents import InputError
from pursuit.batch import load_run, save_run, sweep
from pursuit.model import PursuitModel, evaluate

GAME = """
from pursuit.agents import PursuerAgent
from pursuit.model import PursuitModel
import json

class Tiring(PursuerAgent):
    walked = 0

    def move(self):
        self.walked += 1
        if self.walked % 7:
            super().move()
        else:
            self.previous_cell = self.cell

class Toll(PursuitModel):
    pursuer_class = Tiring

    def __init__(self, **settings):
        self.paid = []
        super().__init__(**settings)
        self.toll = 0.25 + self.settings.capture_range

    def reward(self):
        self.paid.append(self.toll)
        return super().reward() - self.toll - len(self.paid) % 2

class Leaky(PursuitModel):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.lines = iter([])
"""
SMALL = "--step-limit 20 --engine mesa --frozen-episodes 5"


@pytest.fixture(autouse=True)
def game_file():
    Path("game.py").write_text(GAME)


def test_what_subclasses_add_is_saved_so_a_run_resumes_exactly():
    line = f"train --game game.py:Toll {SMALL} --seed 0"
    assert "--game" in pursuit(f"{line} --episodes 9 --out whole").stdout
    pursuit(f"{line} --episodes 4 --out parts")
    assert "--game" in refusal("train --out parts --resume --episodes 9")
    pursuit("train --out parts --resume --episodes 9 --game game.py:Toll")
    pursuit("train --config whole/config.toml --game game.py:Toll --out again")
    whole, *others = (load_run(f, game="game.py:Toll") for f in ("whole", "parts", "again"))
    assert len(whole.paid) == whole.pursuers[0].walked == whole.steps
    for other in others:
        assert_same_run(whole, other)
    assert "not Leaky" in refusal("train --config whole/config.toml --game game.py:Leaky")
    Path("game.py").write_text(GAME.replace("% 7", "% 5"))
    assert "edited" in refusal("train --out parts --resume --episodes 10 --game game.py:Toll")


def test_an_attribute_that_cannot_be_saved_is_refused_by_name_before_training():
    assert "Leaky.lines cannot be saved" in refusal("train --game game.py:Leaky --out run")
    assert "must be a subclass" in refusal("train --game game.py:Tiring --out run")
    assert "my.py:MyGame" in refusal("train --game game.py --out run")
    assert not Path("run").exists()


def test_every_command_that_plays_takes_the_game():
    pursuit(f"train --game game.py:Toll {SMALL} --episodes 3 --out run")
    for line in (
        "evaluate run --episodes 2",
        "replay run --out a.gif",
        "diagnose run --episodes 2",
    ):
        assert "subclass Toll" in refusal(line)
        pursuit(line, "--game", "game.py:Toll")
    one_step = "evaluate run --episodes 1 --step-limit 1 --game"
    assert result_of(one_step, "pursuit.model:PursuitModel")["mean_reward"] == -1
    # The toll follows the new capture_range, though the run saved the old one.
    rewards = [
        result_of(one_step, "game.py:Toll", "--capture-range", reach)["mean_reward"]
        for reach in (0, 1)
    ]
    assert rewards[0] - rewards[1] == 1


def test_a_sweep_treats_the_game_as_it_treats_an_extension():
    line = f"sweep {SMALL} --episodes 3 --out study --workers 1"
    pursuit(f"{line} --game game.py:Toll --seeds 1 --keep-runs")
    run = pd.read_csv("study/runs.csv").iloc[0]
    assert run["mean_reward"] < -1.25 * run["mean_steps"] + 11
    assert load_run(run["run"], game="game.py:Toll").steps == run["total_steps"]
    assert "its game is" in refusal(f"{line} --seeds 2")
    Path("game.py").write_text(GAME.replace("% 7", "% 5"))
    assert "code of its game Toll has changed" in refusal(f"{line} --game game.py:Toll --seeds 2")


def test_the_game_can_be_varied():
    class Free(PursuitModel):
        def reward(self):
            return 0

    small = {"episodes": 2, "step_limit": 1, "frozen_episodes": 1, "engine": "mesa"}
    runs = sweep({"game": [PursuitModel, Free]}, 1, workers=1, progress=False, **small)
    assert runs.set_index("game")["mean_reward"].to_dict() == {"PursuitModel": -1, "Free": 0}


def test_evaluate_takes_other_rules_and_refuses_what_changes_the_tables():
    pursuit("train --preset research --seed 0 --episodes 2000 --frozen-episodes 1 --out run")
    trained = load_run("run").pursuers[0].q_table
    for name, value in {
        "sight_range": 2,
        "capture_range": 1,
        "detection": 0.5,
        "known_start": False,
        "step_reward": -0.5,
        "n_evaders": 2,
    }.items():
        twin = PursuitModel(**{name: value})
        twin.pursuers[0].q_table = trained
        figures = result_of(f"evaluate run --episodes 100 --set {name}={value}")
        assert figures.items() >= evaluate(twin, 100).items()
    assert "changes the actions" in refusal("evaluate run --diagonal")
    assert "changes the actions" in refusal("evaluate run --stay")
    assert "does not learn" in refusal("evaluate run --alpha 0.1")


def test_a_setting_that_a_sweep_never_stored_is_at_its_default():
    shutil.copytree(ROOT / "tests/batch/format_2/sweep", "old")
    stored = json.loads(Path("old/sweep.json").read_text())["combinations"]
    assert all("detection" not in entry["identity"] for entry in stored.values())
    line = "sweep --episodes 5 --frozen-episodes 5 --workers 1 --out study"
    pursuit(f"{line} --seeds 1")
    manifest = json.loads(Path("study/sweep.json").read_text())
    for entry in manifest["combinations"].values():
        del entry["identity"]["detection"], entry["identity"]["swap_captures"]
    Path("study/sweep.json").write_text(json.dumps(manifest))
    assert "its detection is 1.0, not 0.5" in refusal(f"{line} --detection 0.5")
    assert result_of(f"{line} --seeds 2")["skipped"] == 1


def test_agent_reporters_and_tables_are_saved():
    model = PursuitModel(seed=0, step_limit=5, engine="mesa")
    model.datacollector.add_agent_reporter("where", lambda agent: agent.pos)
    model.train(2)
    model.datacollector.add_agent_reporter("cell", "cell")
    model.train(1)
    rows = model.datacollector.get_agent_vars_dataframe()
    assert rows["cell"].isna().tolist() == [True] * 4 + [False] * 2
    save_run(model, "run")
    assert len(pd.read_csv("run/agents.csv")) == 6
    again = load_run("run")
    assert again.datacollector.get_agent_vars_dataframe().equals(rows)
    again.datacollector.add_agent_reporter("cell", "cell")
    again.train(1)
    last = again.datacollector.get_agent_vars_dataframe().iloc[-1]
    assert (last["where"], last["cell"]) == (None, again.evaders[0].cell)
    with pytest.raises(InputError, match="already the name"):
        again.datacollector.add_agent_reporter("cell", "cell")


def test_a_second_collector_is_saved_and_frozen_play_stays_out_of_it():
    class Watched(PursuitModel):
        def __init__(self, **settings):
            super().__init__(**settings)
            self.each_step = DataCollector({"n": "steps"}, {"where": "pos"})

        def step(self):
            super().step()
            self.each_step.collect(self)

    model = Watched(seed=0, step_limit=4, engine="mesa", map="open")
    model.train(2)
    evaluate(model, 3)
    save_run(model, "run")
    again = load_run("run", game=Watched)
    for each in (model, again):
        each.train(1)
        assert each.each_step.model_vars["n"] == list(range(1, each.steps + 1))
    assert again.each_step.get_agent_vars_dataframe().equals(
        model.each_step.get_agent_vars_dataframe()
    )


class OverAtOnce(PursuitModel):
    def is_terminal(self):
        return True


def test_a_sweep_that_scored_escapes_by_their_length_takes_no_more_runs(tmp_path):
    small = {"game": OverAtOnce, "engine": "mesa", "episodes": 2, "frozen_episodes": 2}
    small |= {"out": tmp_path / "old", "workers": 1}
    before = sweep({"alpha": [0.1]}, seeds=1, **small)
    manifest = json.loads((tmp_path / "old" / "sweep.json").read_text())
    assert manifest.pop("scores_escapes")
    (tmp_path / "old" / "sweep.json").write_text(json.dumps(manifest))
    assert sweep({"alpha": [0.1]}, seeds=1, **small).equals(before)
    with pytest.raises(InputError, match="score an escape by its length"):
        sweep({"alpha": [0.1]}, seeds=2, **small)
