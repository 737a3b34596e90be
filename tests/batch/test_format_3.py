"""Runs of format 3, with pools, agents' own settings and trained players, go on as they did.

`carried_on.json` has the figures of the release that wrote them. The folder in which they were
made, and which some of them name, has gone.
"""

import json
import shutil
from pathlib import Path

import pytest
from commands import pursuit
from games import tables_of

from pursuit.batch import load_run, sweep
from pursuit.model import evaluate, parse_map

STUDY = Path(__file__).with_name("format_3") / "study"
EXPECTED = json.loads((STUDY / "carried_on.json").read_text())
RUNS = {
    "unequal": {},
    "own": {
        "pursuer": "own.py:Counting+own.py:Scout+own.py:Scout",
        "pursuer.1.state": "own.py:Coarse",
    },
    "guests": {"pursuer": "run:/tmp/study/own#1@own.py+sarsa|chase"},
    "changed": {},
    "perfect": {},
    "shrunk": {},
}
SWEEPS = {
    "sweep": {
        "pursuer": "own.py:Counting|chase",
        "evader": "run:unequal#1.3",
        "pursuer.state": "own.py:Coarse",
    },
    "sweep_of_pool": {"evader": "flee|dodge", "evader.member_2.wander": 0.1},
}


@pytest.fixture(autouse=True)
def study(in_scratch_folder):
    shutil.copytree(STUDY, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("run", RUNS)
def test_a_run_plays_and_resumes_exactly(run):
    frozen = evaluate(load_run(run, **RUNS[run]), 8)["mean_steps"]
    named = [word for name, value in RUNS[run].items() for word in ("--set", f"{name}={value}")]
    pursuit(f"train --out {run} --resume --episodes 12 --frozen-episodes 1", *named)
    model = load_run(run, **RUNS[run])
    assert EXPECTED[run] == {
        "frozen": frozen,
        "steps": model.datacollector.column("steps").tolist(),
        "reward": model.datacollector.column("reward").tolist(),
        "q_sums": [table.sum() for table in tables_of(model)],
        "next_draw": model.rng.random(),
    }


@pytest.mark.parametrize("folder", SWEEPS)
def test_a_sweep_carries_on(folder):
    game = {"map": parse_map("....\n.#..\n....", "yard"), "step_limit": 12, "engine": "mesa"}
    given = game | SWEEPS[folder] | {"episodes": 6, "workers": 1, "progress": False}
    runs = sweep({"pursuer.speed": [0.9]}, 2, folder, **given)
    assert {name: runs[name].tolist() for name in EXPECTED[folder]} == EXPECTED[folder]
