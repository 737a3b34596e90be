"""The commands train, evaluate, map and replay, and run folders."""

import json
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import TIMID, TINY, contents, pursuit, refusal, result_of
from games import assert_same_run, rows
from PIL import Image

from pursuit.agents import EvaderAgent, InputError, PursuerAgent, Strategy
from pursuit.batch import load_run, save_run
from pursuit.model import PursuitModel


def test_train_writes_a_run_folder_that_matches_its_summary():
    result = result_of("train --episodes 1500 --seed 3")
    folder = Path(result["out"])
    assert folder.parent == Path("runs")
    episodes = pd.read_csv(folder / "episodes.csv")
    assert list(episodes) == ["episode", "reward", "steps", "caught", "epsilon_now", "alpha_now"]
    assert episodes["episode"].tolist() == list(range(1, 1501))
    assert result["total_steps"] == episodes["steps"].sum()
    assert result["mean_reward"] == pytest.approx(episodes["reward"][500:].mean())
    assert result["floor_steps"] == pytest.approx(8.8467, abs=1e-4)
    assert Image.open(folder / "curve.png").size == (960, 540)
    before = contents(folder)
    assert result_of("evaluate", folder).items() >= result["frozen"].items()
    assert contents(folder) == before


def test_the_summary_gives_both_results():
    text = pursuit("train --episodes 20").stdout
    assert all(part in text for part in ("While learning", "Frozen", "Lower bound"))


def test_a_flag_overrides_the_file_which_overrides_the_preset():
    Path("s.toml").write_text("alpha = 0.3\ngamma = 0.4\nepisodes = 2")
    pursuit("train --preset research --config s.toml --alpha 0.2 --no-share-sight --out run")
    saved = tomllib.loads(Path("run/config.toml").read_text())
    assert [saved[n] for n in ("alpha", "gamma", "epsilon", "share_sight")] == [
        0.2,
        0.4,
        0.2,
        False,
    ]


def test_the_config_repeats_the_run_from_anywhere_without_the_map(monkeypatch):
    Path("m.txt").write_text(".....\n..#..\n.....")
    pursuit("train --map m.txt --episodes 50 --pursuer sarsa+chase --out first")
    Path("m.txt").unlink()
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    pursuit("train --config ../first/config.toml --out second")
    assert Path("second/episodes.csv").read_bytes() == Path("../first/episodes.csv").read_bytes()


@pytest.mark.parametrize(
    "flags",
    [
        "--engine mesa --capture-range 9 --evader-speed 0.5",
        "--preset tuned",
        "--pursuer sarsa_lambda+q_learning --share-q --evader learner+flee --state team",
    ],
)
def test_resuming_gives_the_unbroken_run(flags):
    flags += " --frozen-episodes 5"
    pursuit(f"train {flags} --seed 5 --episodes 60 --out whole")
    pursuit(f"train {flags} --seed 5 --episodes 25 --out parts")
    pursuit(f"train {flags} --episodes 60 --out parts --resume")
    assert_same_run(load_run("whole"), load_run("parts"))
    for name in ("episodes.csv", "config.toml"):
        assert Path("whole", name).read_bytes() == Path("parts", name).read_bytes()


def test_settings_that_are_right_only_together_are_resumed_and_repeated():
    pursuit(f"train --n-pursuers 2 --captors 2 {TINY} --out run")
    pursuit("train --out run --resume --episodes 3 --frozen-episodes 2")
    pursuit("train --config run/config.toml --frozen-episodes 2 --out again")
    assert_same_run(load_run("run"), load_run("again"))
    assert "n_pursuers is 1" in refusal("train --config run/config.toml --n-pursuers 1")


def test_a_run_is_never_overwritten_or_changed_in_kind():
    pursuit("train --episodes 20 --out run")
    before = contents("run")
    assert "never overwritten" in refusal("train --out run")
    assert "alpha: run was trained with 0.95" in refusal("train --out run --resume --alpha 0.5")
    assert "was trained with" in refusal("train --out run --resume --preset research")
    assert "already has 20" in refusal("train --out run --resume --episodes 10")
    assert "--resume" in refusal("train --out other --resume")
    assert contents("run") == before
    config = Path("run/config.toml")
    config.write_text(config.read_text().replace("gamma = 0.95", "gamma = 0.5"))
    assert "gamma" in refusal("train --out run --resume")


@pytest.mark.parametrize(
    "flags",
    ["--alpha 2", "--epsilon nan", "--alhpa 1", "--n-evaders 90", "--max-memory 1e-6", "--map no"],
)
def test_bad_input_writes_nothing(flags):
    assert flags.split()[0].strip("-").replace("-", "_") in refusal(f"train {flags} --out run")
    assert not list(Path().iterdir())


def test_evaluate_against_another_evader_or_on_another_map():
    pursuit("train --preset research --state relative --seed 0 --out small")
    pursuit("train --episodes 20 --out run")
    assert result_of("evaluate small --evader dodge")["capture_rate"] == 0
    assert result_of("evaluate small --map open")["capture_rate"] > 0.8
    assert result_of("evaluate run --episodes 7 --step-limit 1")["total_steps"] == 7
    for flags in ("--map open", "--state full", "--n-pursuers 2", "--evader learner"):
        assert refusal(f"evaluate run {flags}").startswith(
            f"Error: {flags.split()[0][2:].replace('-', '_')}"
        )
    assert "not a run folder" in refusal("evaluate nowhere")


def test_a_folder_never_runs_code_on_its_own_word():
    Path("timid.py").write_text(TIMID)
    named = "--evader timid.py:Timid"
    trained = result_of(f"train {named} --set evader.fear=0.2 --episodes 30 --out run")
    Path("timid.py").write_text(TIMID + "\n")  # so that it would be loaded afresh
    Path("timid.ran").unlink()
    for command in (
        "evaluate run",
        "diagnose run",
        "replay run --out x.gif",
        "train --out run --resume",
        "train --config run/config.toml",
        "sweep --config run/config.toml --out sweep",
    ):
        assert "name it yourself" in refusal(command)
    pursuit("evaluate run --evader random")
    assert not Path("timid.ran").exists()
    shutil.move("timid.py", "moved.py")
    assert result_of("evaluate run --evader moved.py:Timid").items() >= trained["frozen"].items()
    assert load_run("run", evader="moved.py:Timid").evaders[0].strategy.fear == 0.2


def test_an_extension_that_is_refused_does_not_use_the_folder_up():
    Path("timid.py").write_text(TIMID)
    line = "train --evader timid.py:Timid --episodes 3 --out run --set"
    assert "negative" in refusal(line, "evader.fear=3")
    assert result_of(line, "evader.fear=1")["episodes"] == 3


def test_what_an_extension_prints_stays_out_of_the_json():
    Path("timid.py").write_text(TIMID + "\nprint('hello')")
    assert result_of("train --evader timid.py:Timid --episodes 3")["episodes"] == 3


class Habit(Strategy):
    def __init__(self):
        self.counts = {}

    def probabilities(self, knowledge):
        self.counts[knowledge.pos] = self.counts.get(knowledge.pos, 0) + 1
        return np.eye(4)[self.counts[knowledge.pos] % 4]


class Marked(PursuerAgent):
    pass


def test_a_model_from_python_is_saved_whole_in_mid_episode():
    model = PursuitModel(seed=1, state="guess", map="maze", engine="mesa", step_limit=30)
    model.datacollector.add_reporter("note", lambda _: "=1+1")
    model.train(2)
    Marked(model, "sarsa_lambda")
    EvaderAgent(model, Habit())
    for _ in range(40):
        model.step()
    save_run(model, "run")
    assert pd.read_csv("run/episodes.csv")["note"][0] == "'=1+1"
    with pytest.raises(InputError, match="subclass Marked"):
        load_run("run", evader=["flee", Habit])
    again = load_run("run", classes=[Marked], evader=["flee", Habit])
    assert rows(again)[list(rows(model))].equals(rows(model))
    for each in (model, again):
        each.train(3)
    assert rows(again)["steps"].equals(rows(model)["steps"])
    assert np.array_equal(again.pursuers[1].q_table, model.pursuers[1].q_table)


def test_map():
    Path("m.txt").write_text("..#.\n.##.")
    result = result_of("map m.txt")
    assert [result[n] for n in ("width", "height", "free_cells", "visible_pairs")] == [4, 2, 3, 6]
    assert "..##\n.###" in pursuit("map m.txt").stdout
    assert "2 cells" in pursuit("map m.txt").stdout


def test_replay_has_a_frame_for_each_step():
    pursuit("train --pursuer chase --episodes 1 --out run")
    result = result_of("replay run --out chase.gif --seed 2")
    assert Image.open("chase.gif").n_frames == result["steps"] + 1
    assert result["steps"] == result_of("evaluate run --episodes 1 --seed 2")["total_steps"]
    assert ".gif" in refusal("replay run --out run/episodes.csv")


def test_help_imports_nothing_heavy():
    script = (
        "import json, sys; from pursuit.batch.cli import main;"
        "[main([*c, '--help'], standalone_mode=False) for c in ([], ['train'], ['serve'])];"
        "print(json.dumps(list(sys.modules)))"
    )
    output = subprocess.check_output([sys.executable, "-X", "utf8", "-c", script], encoding="utf-8")
    assert not {"mesa", "numba", "matplotlib", "pandas"} & {*json.loads(output.splitlines()[-1])}
