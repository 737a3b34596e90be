"""A sweep's folder holds one experiment, played frozen in one way, and says when it is damaged."""

import json
import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest
from commands import PURSUIT, ROOT, TIMID, contents, pursuit, refusal, result_of

from pursuit.agents import InputError, Strategy
from pursuit.batch import compare, load_run, load_sweep, save_run, sweep
from pursuit.batch.statistics import SUMMARISED, interval
from pursuit.batch.sweeps import parquet, run
from pursuit.batch.sweeps.job import RunResult
from pursuit.model import PursuitModel, evaluate

SMALL = "sweep --episodes 5 --out out --workers 1"
QUIET = {"workers": 1, "progress": False, "episodes": 5}
HOPELESS = f"{SMALL} --pursuer chase --evader dodge --seeds 1 --frozen-episodes 3"
OLD = "sweep --vary alpha=0.5,0.9 --seeds 3 --episodes 20 --out out --workers 1"


@pytest.fixture
def no_runs(monkeypatch):
    """Sweeps plan and check, but every run is the same short one, and needs no worker."""
    metrics = dict.fromkeys(["episodes", *SUMMARISED], 1)
    outcome = RunResult(parquet.to_parquet({"reward": [10]}, metrics), [])
    monkeypatch.setattr(run, "run_jobs", lambda jobs, *_: ((job, outcome) for job in jobs))
    monkeypatch.setattr(run, "draw_sweep", lambda *_: None)


def frozen_steps():
    return load_sweep("out").runs()["frozen_steps"].tolist()


def test_a_run_is_evaluated_on_its_own_seed():
    sweep({}, 3, "out", pursuer="chase", frozen_episodes=50, **QUIET)
    chase = PursuitModel(pursuer="chase")
    assert frozen_steps() == [evaluate(chase, 50, seed)["mean_steps"] for seed in range(3)]
    row = load_sweep("out").summary().iloc[0]
    assert (
        row["frozen_steps_low"] < evaluate(chase, 20_000)["mean_steps"] < row["frozen_steps_high"]
    )


@pytest.mark.parametrize(
    ("flags", "limit", "remarked"),
    [
        ("--step-limit 300", 300, False),
        ("--step-limit 300 --frozen-step-limit 40", 40, False),
        ("--vary step-limit=10,300", 200, True),
        ("--vary step-limit=10,300 --frozen-step-limit 40", 40, False),
    ],
)
def test_the_step_limit_of_frozen_play(flags, limit, remarked):
    result = pursuit(f"{HOPELESS} {flags}")
    assert set(frozen_steps()) == {limit}
    assert f"3 episodes of at most {limit} steps" in result.stdout
    assert ("under one step limit" in result.stderr) == remarked


def test_a_folder_keeps_its_way_of_playing_frozen():
    Path("s.toml").write_text("frozen-episodes = 7\nfrozen_step_limit = 30")
    pursuit(f"{SMALL} --seeds 1 --config s.toml")
    way = {"episodes": 7, "step_limit": 30, "seed": None}
    assert result_of(f"{SMALL} --seeds 2")["frozen"] == way
    before = contents("out")
    for flag in ("--frozen-episodes 8", "--frozen-step-limit 200"):
        assert "is 7 episodes of at most 30 steps" in refusal(f"{SMALL} --seeds 3 {flag}")
    assert contents("out") == before


def test_a_sweep_of_format_1_carries_on_in_its_own_way():
    shutil.copytree(ROOT / "tests/batch/format_1/sweep", "out")
    before = contents("out")
    assert "--preset thesis" in refusal(OLD)
    assert "--preset thesis" not in refusal(f"{OLD} --gamma 0.5")
    assert "on seed 0" in refusal(f"{OLD} --preset thesis --frozen-episodes 100")
    assert contents("out") == before
    model = PursuitModel(preset="thesis", alpha=0.5, seed=2)
    model.train(20)
    for _ in range(2):  # the second time, from the manifest that the first has written
        assert "on seed 0" in pursuit(f"{OLD} --preset thesis").stderr
        assert frozen_steps()[2] == evaluate(model, 2000, 0, 200)["mean_steps"]


def test_a_shares_interval_stays_between_0_and_1():
    assert interval([0, 0.9], (0, 1)) == (0.45, 0, 1)
    sweep({}, 2, "out", **QUIET | {"episodes": 30})
    summary = pd.read_csv("out/summary.csv").filter(like="rate")
    assert summary.min(axis=None) == 0
    assert summary.max(axis=None) <= 1


@pytest.mark.usefixtures("no_runs")
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("--vary map=m.txt --vary alpha=0.1", "--vary map=m.txt --vary alpha=0.2"),
        ("--vary map=open,m.txt --vary alpha=0.1", "--vary map=ring,m.txt --vary alpha=0.2"),
        ("--vary evader=t.py:Timid --vary alpha=0.1", "--vary evader=t.py:Timid --vary alpha=0.2"),
        ("--vary evader=flee,t.py:Timid", "--vary evader=flee+t.py:Timid"),
        ("--evader t.py:Timid --vary n_evaders=1", "--evader t.py:Timid --vary n_evaders=2"),
    ],
)
def test_an_edited_file_is_refused_under_its_old_label(first, second):
    Path("m.txt").write_text("....\n....")
    Path("t.py").write_text(TIMID)
    pursuit(f"{SMALL} {first}")
    shutil.copytree("out", "unedited")
    pursuit(f"{SMALL} {second} --out unedited")
    Path("m.txt").write_text("....\n.#..")
    Path("t.py").write_text(TIMID.replace("/ 4", "* 0.25"))
    assert "has changed" in refusal(f"{SMALL} {second}")


@pytest.mark.usefixtures("no_runs")
@pytest.mark.parametrize(
    ("first", "allowed", "refused"),
    [
        ("--vary n_evaders=1", "--vary n_evaders=2", "--vary n_evaders=3 --evader hide"),
        (
            "--vary pursuer=sarsa",
            "--vary pursuer=sarsa+chase",
            "--vary pursuer=chase --n-pursuers 2",
        ),
        (
            "--vary evader=flee --set evader.wander=0.1",
            "--vary evader=dodge --set evader.wander=0.10",
            "--vary evader=flee+dodge --set evader.wander=0.9",
        ),
    ],
)
def test_a_new_value_brings_no_other_change_with_it(first, allowed, refused):
    pursuit(f"{SMALL} {first}")
    pursuit(f"{SMALL} {allowed}")
    assert "different experiment" in refusal(f"{SMALL} {refused}")


@pytest.mark.usefixtures("no_runs")
def test_a_comment_is_no_edit():
    Path("t.py").write_text(TIMID)
    pursuit(f"{SMALL} --evader t.py:Timid")
    before = Path("out/sweep.json").read_bytes()
    Path("t.py").write_text(f"# A timid evader\n{TIMID}")
    pursuit(f"{SMALL} --evader t.py:Timid")
    assert Path("out/sweep.json").read_bytes() == before


@pytest.mark.usefixtures("no_runs")
def test_an_older_sweep_is_held_to_the_code_with_which_it_is_first_carried_on():
    Path("t.py").write_bytes(b"from pursuit.agents import Flee\nclass Own(Flee): ...\n")
    shutil.copytree(ROOT / "tests/batch/format_1/sweep", "out")
    manifest = Path("out/sweep.json")
    manifest.write_text(manifest.read_text().replace('"flee"', '"Own, code eab3da0af171"'))
    Path("edited.py").write_text(Path("t.py").read_text().replace("...", "wander = 0.5"))
    first = pursuit(f"{OLD} --preset thesis --evader t.py:Own --json")
    assert "could not be checked" in first.stderr and json.loads(first.stdout)["skipped"] == 4
    assert "has changed" in refusal(f"{OLD} --preset thesis --evader edited.py:Own")


CELL = """
from pursuit.agents import Strategy
from pursuit.batch import sweep

WAY = {}
class Straight(Strategy):
    def probabilities(self, knowledge):
        return [float(action == WAY) for action in range(4)]

for _ in range(2):
    sweep({{}}, 1, "out", evader=Straight(), episodes=1, frozen_episodes=1, workers=1)
assert Straight.probabilities.__globals__ is globals()
"""


@pytest.mark.slow
def test_a_class_from_a_notebook_is_known_again_after_a_restart():
    def cell(way):
        return subprocess.run([sys.executable, "-c", CELL.format(way)], capture_output=True)

    assert [cell(0).returncode for _ in range(2)] == [0, 0]
    assert b"Straight has changed" in cell(1).stderr


QUITS = """
import os, sys
from pursuit.agents import Strategy

class Quits(Strategy):
    def __init__(self, how="never"):
        self.how = how

    def probabilities(self, knowledge):
        print("not a result")
        {"sys": sys.exit, "os": os._exit, "never": int}[self.how](0)
        return [0.25] * 4
"""


@pytest.mark.slow
def test_an_extension_that_quits_is_a_failed_run_with_one_worker_too():
    Path("q.py").write_text(QUITS)
    line = f"{SMALL} --evader q.py:Quits --vary evader.how=sys,os,never --seeds 1 --json"
    more = ["--frozen-episodes", "1", "--engine", "mesa"]
    done = subprocess.run([*PURSUIT, *line.split(), *more], capture_output=True)
    result = json.loads(done.stdout)
    assert (done.returncode, result["failed"], len(frozen_steps())) == (1, 2, 1)
    assert "called sys.exit(0)" in result["failures"][0]


@pytest.mark.parametrize(
    "evaders", [pytest.param("q.py:Quits", marks=pytest.mark.slow), "flee,q.py:Quits"]
)
def test_an_extension_that_never_finished_a_run_may_be_mended(evaders):
    line = f"{SMALL} --vary evader={evaders} --seeds 1 --frozen-episodes 1 --engine mesa"
    Path("q.py").write_text(QUITS.replace("[0.25] * 4", "1 / 0"))
    assert ("Frozen steps" in pursuit(line, code=1).stdout) == ("flee" in evaders)
    Path("q.py").write_text(QUITS)
    assert result_of(line)["failed"] == 0


class Cornered(Exception):
    def __init__(self, cell, why):
        super().__init__(f"No way out of {cell}: {why}.")


class Wordy(Strategy):
    def __init__(self, fault="lines"):
        self.fault = fault

    def probabilities(self, knowledge):
        raise {
            "lines": RuntimeError("It went wrong.\nThis is why."),
            "arguments": Cornered(3, "walls"),
            "lock": ValueError("It holds a lock", threading.Lock()),
        }[self.fault]


@pytest.mark.filterwarnings("ignore:The run with")
def test_a_failure_is_reported_whole():
    faults = {"evader.fault": ["lines", "arguments", "lock"]}
    lines, arguments, lock = sweep(faults, 1, evader=Wordy, **QUIET).attrs["failures"]
    assert lines.endswith("RuntimeError: It went wrong. This is why.")
    assert arguments.endswith("Cornered: No way out of 3: walls.")
    assert "ValueError: ('It holds a lock'" in lock


def trained_further(run, other):
    pursuit("train --resume --episodes 9 --frozen-episodes 1 --out", run)


def replaced(run, other):
    shutil.copytree(other, run, dirs_exist_ok=True)


def edited(run, other):
    model = load_run(run)
    model.pursuers[0].q_table[0] += 1
    shutil.rmtree(run)
    save_run(model, run)


@pytest.mark.parametrize("alter", [trained_further, replaced, edited])
def test_a_kept_run_that_was_altered_is_no_seed_of_its_sweep(alter):
    def kept():
        return sweep({"alpha": [0.5, 0.9]}, 1, "out", keep_runs=True, frozen_episodes=1, **QUIET)

    def compared():
        return compare(["run:out"], ["flee"], episodes=5, progress=False).results

    run, other = kept()["run"]
    before = compared()
    alter(run, other)
    with pytest.raises(InputError, match=f"{Path(run).name} has been trained further or changed"):
        compared()
    shutil.move(run, "elsewhere")
    kept()
    assert compared().equals(before)


def test_no_flipped_bit_reads_back_as_other_data():
    sweep({"alpha": [0.5], "evader": ["flee"]}, 1, "out", **QUIET)
    (file,) = load_sweep("out").files()
    sound, episodes, metrics = (
        file.read_bytes(),
        parquet.read_episodes(file),
        parquet.read_metrics(file),
    )
    refused = 0
    for place in range(len(sound)):
        damaged = bytearray(sound)
        damaged[place] ^= 1 << place % 8
        file.write_bytes(damaged)
        try:
            assert parquet.read_metrics(file) == metrics, place
            assert parquet.read_episodes(file).to_pydict() == episodes.to_pydict(), place
        except InputError as error:
            refused += file.name in str(error)
    assert refused > len(sound) / 4


def test_damage_among_the_episodes_is_named_by_the_next_command():
    pursuit(f"{SMALL} --seeds 1")
    (file,) = load_sweep("out").files()
    column = parquet.pq.read_metadata(file).row_group(0).column(2)
    damaged = bytearray(file.read_bytes())
    damaged[column.data_page_offset + column.total_compressed_size - 2] ^= 1
    file.write_bytes(damaged)
    assert file.name in refusal(f"{SMALL} --seeds 2")
    with pytest.raises(InputError, match=file.name):
        load_sweep("out").episodes()


def test_a_sweep_of_format_2_opens_whole_and_carries_on():
    shutil.copytree(ROOT / "tests/batch/format_2/sweep", "out")
    folder = load_sweep("out")
    pd.testing.assert_frame_equal(folder.runs(), pd.read_csv("out/runs.csv"), check_dtype=False)
    assert len(folder.episodes()) == 4 * 20
    result = result_of(
        "sweep --vary step-limit=50,100 --seeds 3 --episodes 20 --out out --workers 1"
    )
    assert (result["skipped"], result["frozen"]["episodes"]) == (4, 30)
