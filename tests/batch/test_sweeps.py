import errno
import os
import sys
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import pytest
from commands import (
    PURSUIT,
    TIMID,
    contents,
    free_port,
    pursuit,
    refusal,
    result_of,
    running,
    wait_until,
)
from distributed import Client
from scipy import stats

from pursuit.agents import Flee, Strategy
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import load_sweep, sweep
from pursuit.batch.sweeps import run
from pursuit.model import parse_map

SMALL = "sweep --episodes 40 --out out --workers 1"
QUIET = {"workers": 1, "progress": False, "episodes": 40}


def finished(folder="out"):
    return len(list(Path(folder, "episodes").glob("*.parquet")))


def test_each_run_equals_train_and_the_summary_has_t_intervals():
    result = result_of(f"{SMALL} --vary step-limit=20,300 --vary evader=flee,random --seeds 3")
    assert (result["runs"], result["skipped"]) == (12, 0)
    runs, summary = pd.read_csv("out/runs.csv"), pd.read_csv("out/summary.csv")
    alone = result_of("train --episodes 40 --step-limit 20 --evader random --seed 2 --out run")
    row = runs.query("step_limit == 20 and evader == 'random' and seed == 2").iloc[0]
    for name in ("episodes", "total_steps", "mean_reward", "mean_steps", "capture_rate"):
        assert row[name] == alone[name]
    assert row["frozen_steps"] == result_of("evaluate run --seed 2 --step-limit 200")["mean_steps"]
    first = runs["frozen_steps"][:3]
    expected = stats.t.interval(0.95, 2, first.mean(), first.sem())
    assert summary.loc[0, ["frozen_steps_low", "frozen_steps_high"]].tolist() == pytest.approx(
        expected
    )
    assert len(pd.read_parquet("out/episodes")) == 12 * 40
    assert {"curves.png", "heatmap.png"} <= {path.name for path in Path("out").iterdir()}


def test_more_seeds_or_values_carry_on_and_another_experiment_is_refused():
    pursuit(f"{SMALL} --vary alpha=0.5,0.9 --seeds 2")
    assert result_of(f"{SMALL} --vary alpha=0.90,0.1 --seeds 3 --gamma 0.95")["skipped"] == 2
    assert len(pd.read_csv("out/runs.csv")) == 2 + 3 + 3
    before = contents("out")
    assert "its gamma is 0.95, not 0.5" in refusal(f"{SMALL} --vary alpha=0.2 --gamma 0.5")
    assert "it varies alpha" in refusal(f"{SMALL} --vary gamma=0.5")
    assert "its map" in refusal(f"{SMALL} --vary alpha=0.5 --map open")
    assert contents("out") == before


def test_a_sweep_over_presets_is_one_experiment_too():
    pursuit(f"{SMALL} --vary preset=thesis --seeds 1 --alpha 0.5")
    assert "its map" in refusal(f"{SMALL} --vary preset=research --alpha 0.5 --map open")
    assert "overrides" in refusal(f"{SMALL} --vary preset=research --alpha 0.6")
    assert result_of(f"{SMALL} --vary preset=tuned --seeds 1 --alpha 0.5")["runs"] == 1


def test_a_sweep_file():
    Path("study").mkdir()
    Path("study/m.txt").write_text("....\n....")
    Path("study/s.toml").write_text(
        'Seeds = 2\nalpha = 0.1\n[Vary]\nmap = ["m.txt", "open"]\n'
        'pursuer = [["sarsa", "chase"], "chase"]'
    )
    assert result_of(f"{SMALL} --config study/s.toml")["runs"] == 8
    summary = pd.read_csv("out/summary.csv")
    assert summary["map"].tolist() == ["m.txt", "m.txt", "open", "open"]
    assert summary["pursuer"].tolist() == ["sarsa+chase", "chase"] * 2


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--vary alpha=0.5,7", "alpha: '7'"),
        ("--vary alhpa=0.5", "Did you mean 'alpha'"),
        ("--vary alpha", "NAME=VALUE"),
        ("--vary alpha=0.5,0.50", "twice"),
        ("--vary shaping=1,500;2", "could be 1.5"),
        ("--vary alpha=0.5 --alpha 0.5", "both varied and fixed"),
        ("--vary seed=1,2", "seeds"),
        ("--vary n_evaders=1,90", "91 agents"),
        ("--vary alpha=0.5 --seeds 0", "seeds"),
        ("--vary alpha=0.5 --seeds 999999999999", "limits"),
    ],
)
def test_everything_is_checked_before_the_first_run(flags, message):
    assert message in refusal(f"{SMALL} {flags}")
    assert not Path("out").exists()


def test_a_name_in_a_table_or_a_plot_stays_text():
    names = ["=cmd()$\\oops$", "@x"]
    sweep(
        {"map": [parse_map("." * (3 + n), name) for n, name in enumerate(names)]}, 1, "out", **QUIET
    )
    assert pd.read_csv("out/runs.csv")["map"].tolist() == [f"'{name}" for name in names]
    assert load_sweep("out").runs()["map"].tolist() == names


@pytest.mark.slow
def test_an_extension_in_two_workers_gives_what_one_does_until_its_code_changes():
    Path("timid.py").write_text(TIMID)
    line = "sweep --episodes 40 --evader timid.py:Timid --vary evader.fear=0.2,0.8 --seeds 2"
    line += " --frozen-episodes 200"
    pursuit(f"{line} --workers 1 --out one")
    pursuit(f"{line} --workers 2 --out two")
    assert Path("one/runs.csv").read_bytes() == Path("two/runs.csv").read_bytes()
    assert pd.read_csv("two/summary.csv")["frozen_steps"].nunique() == 2
    Path("timid.py").write_text(TIMID.replace("/ 4", "* 0.25"))
    assert "code of its evader Timid has changed" in refusal(f"{line} --out two")


def test_objects_can_be_swept_from_python():
    by_object = sweep({"evader": [Flee(0.0), Flee(1.0)]}, 1, **QUIET)
    by_setting = sweep({"wander": [0, 1]}, 1, **QUIET)
    assert by_object["total_steps"].equals(by_setting["total_steps"])
    assert by_object["evader"].is_unique


class Fragile(Strategy):
    pure = True

    def __init__(self, fault="none"):
        self.fault = fault

    def probabilities(self, knowledge):
        if self.fault == "dies":
            os._exit(9)
        return [0.25] * 4 if self.fault == "none" else 1 / 0


@pytest.mark.slow
def test_a_run_that_fails_or_takes_its_worker_down_loses_no_other():
    faults = {"evader.fault": ["dies", "raises", "none"]}
    with pytest.warns(PursuitWarning, match="failed"):
        runs = sweep(faults, 2, "out", evader=Fragile, **QUIET | {"workers": 2})
    assert runs["evader.fault"].tolist() == ["none", "none"]
    assert sum("ZeroDivisionError" in failure for failure in runs.attrs["failures"]) == 2
    assert len(runs.attrs["failures"]) == 4


def test_workers_together_respect_max_memory(monkeypatch):
    asked, real = [], run.run_jobs
    monkeypatch.setattr(run, "run_jobs", lambda *args: asked.append(args[1]) or real(*args))
    sweep({}, 3, **QUIET | {"workers": 3, "max_memory": 0.0015})
    assert asked == [1]


@pytest.mark.slow
def test_a_killed_sweep_carries_on():
    line = "sweep --episodes 100000 --vary alpha=0.5,0.9 --seeds 8"
    with running([*PURSUIT, *line.split(), "--workers", 2, "--out", "out"]):
        wait_until(lambda: finished() >= 2)
    assert 2 <= result_of(f"{line} --workers 1 --out out")["skipped"] < 16
    pursuit(f"{line} --workers 1 --out whole")
    assert Path("out/runs.csv").read_bytes() == Path("whole/runs.csv").read_bytes()


def test_a_sweep_carries_on_after_a_full_disk(monkeypatch):
    def fsync(_):
        if finished() == 2:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        assert "carries on" in pursuit(f"{SMALL} --seeds 4", code=1).stderr
    assert result_of(f"{SMALL} --seeds 4")["skipped"] == 2


def test_damage_is_refused_by_name():
    pursuit(f"{SMALL} --seeds 1")
    (file,) = Path("out/episodes").iterdir()
    file.write_bytes(b"junk")
    assert file.name in refusal(f"{SMALL} --seeds 1")
    manifest = Path("out/sweep.json")
    manifest.write_text(manifest.read_text().replace('"format_version": 3', '"format_version": 4'))
    assert "newer" in refusal(f"{SMALL} --seeds 1")


@pytest.mark.slow
def test_a_dask_cluster_with_no_shared_files_survives_losing_a_worker():
    Path("timid.py").write_text(TIMID)
    Path("m.txt").write_text("......\n..##..\n......")
    address, dask = f"tcp://127.0.0.1:{free_port()}", [sys.executable, "-m", "dask"]
    line = (
        "sweep --map m.txt --evader timid.py:Timid --vary alpha=0.5,0.9 --seeds 10 --episodes 50000"
    )
    pursuit(f"{line} --workers 1 --out local")
    with ExitStack() as stack:
        quiet = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        stack.enter_context(running([*dask, "scheduler", "--host", address, *quiet]))
        worker = [*dask, "worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", 1]
        workers = [stack.enter_context(running([*worker, *quiet])) for _ in range(2)]
        with Client(address, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        command = [*PURSUIT, *line.split(), "--scheduler", address, "--out", "out"]
        process = stack.enter_context(running(command))
        wait_until(Path("out/sweep.json").exists)
        Path("timid.py").unlink()
        Path("m.txt").unlink()
        wait_until(lambda: finished() >= 2)
        workers[0].kill()
        assert finished() < 20
        assert process.wait(timeout=300) == 0
    assert Path("out/runs.csv").read_bytes() == Path("local/runs.csv").read_bytes()


def test_a_rate_of_1_keeps_an_interval():
    game = {"map": "P.E", "pursuer": "chase", "evader_speed": 0, "engine": "mesa"}
    sweep({}, 3, "out", episodes=2, frozen_episodes=10, workers=1, **game)
    row = load_sweep("out").summary().iloc[0]
    # Wilson's lower end for n out of n is n / (n + 1.96²).
    assert row["frozen_capture_rate_low"] == pytest.approx(30 / (30 + 1.96**2), abs=1e-4)
    assert row["capture_rate_low"] == pytest.approx(6 / (6 + 1.96**2), abs=1e-4)
    assert row["frozen_capture_rate_high"] == row["capture_rate_high"] == 1
