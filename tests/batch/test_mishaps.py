"""Nothing is lost: real processes are really stopped."""

import errno
import io
import os
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import (
    PURSUIT,
    TIMID,
    TINY,
    contents,
    pursuit,
    refusal,
    result_of,
    running,
    wait_until,
)
from games import assert_same_run, rows

from pursuit.batch import load_run, load_sweep, save_run
from pursuit.model import PursuitModel

posix_only = pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
STORED = Path(__file__).with_name("format_1")
LONG = ["train", "--preset", "tuned", "--seed", 1, "--episodes", 10**7, "--out", "run"]


def assert_resumes_exactly():
    total = load_run("run").episodes_done + 1000
    pursuit("train --out run --resume --episodes", total)
    unbroken = PursuitModel(preset="tuned", seed=1)
    unbroken.train(total)
    assert_same_run(load_run("run"), unbroken)
    assert pd.read_csv("run/episodes.csv")["reward"].equals(rows(unbroken)["reward"])


@pytest.mark.slow
def test_a_killed_run_resumes_and_a_running_one_is_locked():
    with running([*PURSUIT, *LONG, "--checkpoint-every", 0]):
        wait_until(Path("run/checkpoint.npz").exists)
        assert "another command" in refusal("train --out run --resume")
        wait_until(Path("run/.checkpoint.npz.part").exists)  # killed in the middle of a save
    assert_resumes_exactly()


@posix_only
@pytest.mark.slow
def test_ctrl_c_saves_and_says_how_to_resume():
    command = [*PURSUIT, *LONG, "--checkpoint-every", 0]
    with running(command, stderr=subprocess.PIPE) as process:
        wait_until(Path("run/checkpoint.npz").exists)
        process.send_signal(signal.SIGINT)
        said = process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert "pursuit train --out run --resume" in said
    assert "Traceback" not in said
    assert len(pd.read_csv("run/episodes.csv")) == load_run("run").episodes_done
    assert_resumes_exactly()


@pytest.mark.parametrize("writes", range(1, 4))
def test_a_full_disk_at_any_write_loses_nothing(writes, monkeypatch):
    pursuit("train --seed 1 --episodes 30 --out whole")
    allowed = iter(range(writes))

    def fsync(_):
        if next(allowed, None) is None:
            raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", fsync)
        said = pursuit("train --seed 1 --episodes 30 --out run --frozen-episodes 5", code=1).stderr
    assert "No space left" in said
    assert "--resume --frozen-episodes 5" in said
    pursuit("train --out run --resume")
    assert_same_run(load_run("run"), load_run("whole"))
    assert Path("run/curve.png").read_bytes() == Path("whole/curve.png").read_bytes()


@pytest.mark.parametrize("flags", ["--evaluate-every 2", "--from source --evaluate-every 3"])
@pytest.mark.parametrize("files", [1, 2])
def test_a_kill_after_the_first_files_loses_nothing_that_was_asked_for(flags, files, monkeypatch):
    class Killed(BaseException): ...

    def replace(draft, target, real=Path.replace):
        real(draft, target)
        if len(contents("run")) == files:
            raise Killed

    save_run(PursuitModel(step_limit=5), "source")
    line = f"train {flags} --seed 1 --episodes 6 --frozen-episodes 3 --step-limit 5 --engine mesa"
    pursuit(f"{line} --out whole")
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(Path, "replace", replace)
        pursuit(f"{line} --out run")
    assert result_of("train --out run --resume")["frozen"]["episodes"] == 3
    assert_same_run(load_run("run"), load_run("whole"))
    for name in ("frozen.csv", "config.toml"):
        assert Path("run", name).read_bytes() == Path("whole", name).read_bytes()


def test_a_class_that_fails_at_once_may_be_mended_and_tried_in_the_same_folder():
    line = f"train --evader own.py:Timid --evaluate-every 1 {TINY} --out run"
    Path("own.py").write_text(TIMID.replace("/ 4", "/ 0"))
    with pytest.raises(ZeroDivisionError):
        pursuit(line)
    Path("own.py").write_text(TIMID)
    assert result_of(line)["episodes"] == 2


def rewritten(data, **changes):
    file = io.BytesIO()
    np.savez(file, **dict(np.load(io.BytesIO(data))) | changes)
    return file.getvalue()


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda data: b"", "damaged"),
        (lambda data: b"not an archive", "damaged"),
        (lambda data: data[: len(data) // 2], "damaged"),
        (lambda data: data[:9000] + b"12345678" + data[9008:], "damaged"),
        (lambda data: rewritten(data, header=np.array([print], dtype=object)), "damaged"),
        (lambda data: rewritten(data, format_version=99), "format version 99 is newer"),
    ],
)
def test_a_spoilt_checkpoint_is_refused_by_name_and_left(spoil, message):
    pursuit("train --episodes 5 --out run")
    checkpoint = Path("run/checkpoint.npz")
    checkpoint.write_bytes(spoil(checkpoint.read_bytes()))
    before = contents("run")
    for command in ("evaluate run", "train --out run --resume --episodes 9"):
        said = refusal(command)
        assert message in said
        assert "checkpoint.npz" in said
    assert contents("run") == before


def test_a_run_of_format_1_opens_whole():
    shutil.copytree(STORED / "run", "run")
    model = load_run("run")
    stored = pd.read_csv("run/episodes.csv", engine="pyarrow")
    pd.testing.assert_frame_equal(rows(model), stored, check_exact=True)
    with np.load("run/checkpoint.npz") as archive:
        assert np.array_equal(model.pursuers[0].q_table, archive["q_table.0"])
        assert np.array_equal(model.evaders[0].visits, archive["visits.2"])
        assert np.array_equal(model.pursuers[0].strategy.memory, archive["memory.0.memory"])
    pursuit("train --out run --resume --episodes 60")
    pursuit("train --config run/config.toml --out again")
    assert_same_run(load_run("run"), load_run("again"))


def test_a_sweep_of_format_1_opens_whole():
    shutil.copytree(STORED / "sweep", "sweep")
    folder = load_sweep("sweep")
    pd.testing.assert_frame_equal(folder.runs(), pd.read_csv("sweep/runs.csv"), check_dtype=False)
    summary = pd.read_csv("sweep/summary.csv")
    shares = summary.filter(like="rate").clip(0, 1)  # format 1 let their intervals stray outside
    pd.testing.assert_frame_equal(folder.summary(), summary.assign(**shares), check_dtype=False)
    assert len(folder.episodes()) == 4 * 20
    line = "sweep --preset thesis --vary alpha=0.5,0.9 --seeds 3 --episodes 20 --out sweep"
    result = result_of(f"{line} --workers 1")
    assert (result["runs"], result["skipped"]) == (6, 4)
