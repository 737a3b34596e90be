"""Runs and sweeps of format 2, with users' classes, go on as in the release that wrote them.

`carried_on.json` has the figures that that release gave.
"""

import json
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest
from commands import pursuit

from pursuit.agents import InputError
from pursuit.agents.errors import PursuitWarning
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


@pytest.fixture(autouse=True)
def study(in_scratch_folder):
    shutil.copytree(STUDY, ".", dirs_exist_ok=True)


def flags_of(run):
    return [word for name, value in RUNS[run].items() for word in (f"--{name}", value)]


@pytest.mark.parametrize("run", RUNS)
def test_a_run_resumes_exactly(run):
    line = f"train --out {run} --resume --episodes 12 --frozen-episodes 4"
    assert "edited" not in pursuit(line, *flags_of(run)).stderr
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


@pytest.mark.parametrize("folder", ["sweep", "sweep_of_trained", "sweep_of_function"])
def test_a_sweep_carries_on(folder):
    runs = sweep({"gamma": [0.9]}, 2, folder, workers=1, progress=False, **settings_of(folder))
    assert {name: runs[name].tolist() for name in EXPECTED[folder]} == EXPECTED[folder]


def edit(old, new):
    Path("own.py").write_text(Path("own.py").read_text().replace(old, new))


def test_code_that_an_earlier_format_cannot_vouch_for_is_named():
    edit("0.99", "0.98")
    with pytest.warns(PursuitWarning, match="edits to Recalling and .* could not be checked"):
        load_run("memory", **RUNS["memory"])
    with pytest.warns(PursuitWarning, match="edits to your code could not be checked"):
        sweep({"gamma": [0.9]}, 1, "sweep", progress=False, **settings_of("sweep"))
    with pytest.raises(InputError, match="different experiment: its pursuer is 'Recalling"):
        sweep({"gamma": [0.9]}, 1, "sweep", **settings_of("sweep") | {"pursuer": "sarsa"})


@pytest.mark.parametrize(
    ("old", "new", "is_code"),
    [("fear=0.75", "fear=0.7", True), ("fear=0.5", "fear=0.4", True), ("= 0.25", "= 0.3", False)],
    ids=["namespace", "partial", "a global that no class reads"],
)
def test_once_carried_on_they_are_held_to_all_that_their_code_reads(old, new, is_code):
    def resume(code):
        line = "train --out memory --resume --frozen-episodes 1"
        return pursuit(line, *flags_of("memory"), code=code).stderr

    def carry_on(folder):
        sweep({"gamma": [0.9]}, 1, folder, progress=False, **settings_of(folder))

    resume(0)
    carry_on("sweep")
    edit(old, new)
    assert ("Timid has been edited" in resume(2 * is_code)) == is_code
    with pytest.raises(InputError, match="Timid has changed") if is_code else nullcontext():
        carry_on("sweep")
