"""Stored runs, and those of format 1 that named classes and parameters in ways since changed."""

import shutil
import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import remembering
import tomli_w
from commands import pursuit, refusal, rewrite_header
from games import assert_same_run, rows

from pursuit.agents import QLearning
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import load_run

pytestmark = pytest.mark.filterwarnings("ignore:Using the slower")
BRIEF = "--frozen-episodes 2"


def old_run(settings, change=lambda header: None):
    """A copy of the stored run, as format 1 would have it under some other settings."""
    shutil.copytree(Path(__file__).with_name("format_1") / "run", "run")
    shutil.copy(remembering.__file__, "own.py")
    config = Path("run/config.toml")
    config.write_bytes(tomli_w.dumps(tomllib.loads(config.read_text()) | settings).encode())
    rewrite_header("run", lambda header: header["settings"].update(settings))
    rewrite_header("run", change)


def test_a_built_in_class_that_was_named_by_its_file_is_found():
    old_run({"evader": "/gone/site-packages/pursuit/agents/learners.py:QLearning"})
    assert type(load_run("run").evaders[0].strategy) is QLearning
    assert type(load_run("run", evader=QLearning).evaders[0].strategy) is QLearning
    pursuit(f"train --config run/config.toml --episodes 2 --out again {BRIEF}")
    pursuit(f"train --out run --resume --episodes 31 {BRIEF}")


def test_a_file_of_the_users_is_not_taken_for_ours():
    old_run({"evader": "/thesis/agents/learners.py:QLearning"})
    assert "name it yourself" in refusal("evaluate run")


def test_a_namesake_keeps_the_value_of_the_setting():
    team = "replay_sarsa+own.py:Namesake"
    old_run({"pursuer": team.split("+")})
    assert load_run("run", pursuer=team).pursuers[1].strategy.gamma == 0.95
    pursuit(f"train --config run/config.toml --pursuer {team} --episodes 2 --out again {BRIEF}")
    pursuit(f"train --out run --resume --pursuer {team} --episodes 31 {BRIEF}")
    for folder in ("run", "again"):
        assert load_run(folder, pursuer=team).pursuers[1].strategy.gamma == 0.95


def test_a_parameter_that_changed_in_play_is_resumed_as_memory():
    named = {"evader": "own.py:Cooling"}
    old_run(
        named | {"evader.temperature": 1.0},
        lambda header: header["settings"].update({"evader.temperature": 0.9}),
    )
    unbroken = load_run("run", **named)
    unbroken.train(2)
    pursuit(f"train --out run --resume --evader own.py:Cooling --episodes 32 {BRIEF}")
    assert_same_run(load_run("run", **named), unbroken)
    assert '"evader.temperature" = 1.0' in Path("run/config.toml").read_text()


def test_what_format_1_did_not_save_is_named():
    old_run({}, lambda header: header["players"][1].update(unsaved=["seen"]))
    with pytest.warns(PursuitWarning, match="'seen' was not saved"):
        load_run("run")
    assert "'seen' was not saved" in refusal("train --out run --resume")


def test_the_config_of_a_subclass_is_refused():
    old_run({}, lambda header: header.update({"class": "Tired"}))
    assert "classes=[Tired]" in refusal("train --config run/config.toml")


def test_a_run_of_format_2_opens_whole():
    shutil.copytree(Path(__file__).with_name("format_2") / "run", "run")
    model = load_run("run")
    assert rows(model).equals(pd.read_csv("run/episodes.csv", engine="pyarrow"))
    with np.load("run/checkpoint.npz") as archive:
        assert np.array_equal(model.pursuers[0].strategy.memory, archive["memory.0"])
    pursuit("train --out run --resume --episodes 60")
    pursuit("train --config run/config.toml --out again")
    assert_same_run(load_run("run"), load_run("again"))
