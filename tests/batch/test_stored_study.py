"""Runs and sweeps of format 2, with users' classes, go on as in the release that wrote them.

`carried_on.json` has the figures that that release gave.
"""

import json
import shutil
import sys
from pathlib import Path

import pytest
from commands import pursuit

from pursuit.agents.registry import load_file
from pursuit.batch import load_run, sweep
from pursuit.model import parse_map

STUDY = Path(__file__).with_name("format_2") / "study"
EXPECTED = json.loads((STUDY / "carried_on.json").read_text())
RUNS = {
    "memory": {
        "pursuer": "own.py:Recalling",
        "state": "own.py:Numbering",
        "evader": "own.py:Wary+own.py:Timid",
    },
    "game": {"game": "own.py:Tiring"},
    "learners": {},
    "portable": {},
    "heir": {},
    "trained": {"evader": "run:/tmp/study/memory#1@own.py"},  # where that run was; it has gone
}
same_bytecode = pytest.mark.skipif(
    sys.version_info[:2] != (3, 11), reason="its digests are of Python 3.11's bytecode"
)


@pytest.fixture(autouse=True)
def study(in_scratch_folder):
    shutil.copytree(STUDY, ".", dirs_exist_ok=True)


@pytest.mark.parametrize("run", RUNS)
def test_a_run_resumes_exactly(run):
    flags = [word for name, value in RUNS[run].items() for word in (f"--{name}", value)]
    said = pursuit(f"train --out {run} --resume --episodes 12 --frozen-episodes 4", *flags).stderr
    assert "edited" not in said
    model = load_run(run, **RUNS[run])
    assert EXPECTED[run] == {
        "steps": model.datacollector.column("steps").tolist(),
        "reward": model.datacollector.column("reward").tolist(),
        "q_sums": [agent.q_table.sum() for agent in model.players if agent.q_table is not None],
        "frozen_curve": [point["mean_steps"] for point in model.history.frozen_curve],
        "next_draw": model.rng.random(),
    }


def settings_of(folder):
    own = load_file(Path("own.py").resolve())
    return {
        "sweep": {"pursuer": "own.py:Recalling", "evader": "own.py:Timid", "keep_runs": True},
        "sweep_of_trained": {"evader": "run:memory#2@own.py", "game": "own.py:Tiring"},
        "sweep_of_function": {"evader": own.Shaped(own.softened)},
    }[folder] | {
        "map": parse_map("....\n.#..\n....", "yard"),
        "step_limit": 12,
        "episodes": 6,
        "engine": "mesa",
    }


@same_bytecode
@pytest.mark.filterwarnings("error:.*edited")
@pytest.mark.parametrize("folder", ["sweep", "sweep_of_trained", "sweep_of_function"])
def test_a_sweep_carries_on(folder):
    runs = sweep({"gamma": [0.9]}, 2, folder, workers=1, progress=False, **settings_of(folder))
    assert {name: runs[name].tolist() for name in EXPECTED[folder]} == EXPECTED[folder]
