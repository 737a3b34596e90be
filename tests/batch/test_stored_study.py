"""Runs and sweeps of format 2, with users' classes, go on as in the release that wrote them.

`carried_on.json` has the figures that that release gave.
"""

import json
import shutil
import sys
from contextlib import nullcontext
from pathlib import Path

import pytest
from commands import pursuit, refusal

from pursuit.agents import InputError
from pursuit.agents.registry import load_file
from pursuit.batch import load_run, sweep
from pursuit.batch.sweeps.identity import Entry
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


@same_bytecode
@pytest.mark.filterwarnings("error:.*edited")
@pytest.mark.parametrize("folder", ["sweep", "sweep_of_trained", "sweep_of_function"])
def test_a_sweep_carries_on(folder):
    runs = sweep({"gamma": [0.9]}, 2, folder, workers=1, progress=False, **settings_of(folder))
    assert {name: runs[name].tolist() for name in EXPECTED[folder]} == EXPECTED[folder]


def edit(old, new):
    Path("own.py").write_text(Path("own.py").read_text().replace(old, new))


@same_bytecode
def test_an_edit_that_format_2_could_see_is_still_noticed():
    edit("0.99", "0.98")
    assert "Recalling has been edited" in refusal(
        "train --out memory --resume", *flags_of("memory")
    )
    with pytest.raises(InputError, match="Recalling has changed"):
        sweep({"gamma": [0.9]}, 2, "sweep", **settings_of("sweep"))


@same_bytecode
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


def test_each_value_of_a_varied_parameter_keeps_a_digest_of_its_own():
    stored = Entry({"evader.temper": "a"}, {"evader": ["Own, code 1"], "evader.temper": "2"})
    renamed = {"Own, code 1": "Own, code 3", "2": "4"}
    assert [*stored.with_digests(renamed, True).identity.values()] == [["Own, code 3"], "4"]
    assert [*stored.with_digests(renamed, False).identity.values()] == [["Own, code 3"], "2"]
