"""What differs on a laptop: the home folder, the shell, files in use, and zips."""

import zipfile
from pathlib import Path

import pytest
from commands import PURSUIT, TINY, pursuit, running, wait_until
from filelock import FileLock

from pursuit.agents import PursuitWarning
from pursuit.agents.support.shell import quoted
from pursuit.batch import compare, continue_from, files, load_run, load_sweep, save_run, sweep
from pursuit.model import PursuitModel

SMALL = {"map": "ring", "step_limit": 5, "engine": "mesa"}


def test_every_path_may_start_from_the_home_folder(monkeypatch):
    (home := Path("home").absolute()).mkdir()
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, str(home))
    save_run(PursuitModel(**SMALL), "~/run")
    assert load_run("~/run").board.cells == continue_from("~/run").board.cells
    sweep({}, 1, "~/sweep", episodes=1, frozen_episodes=1, workers=1, **SMALL)
    assert len(load_sweep("~/sweep").runs()) == 1
    compare("run:~/run", "flee", "ring", episodes=1, out="~/table", step_limit=5, engine="mesa")
    pursuit(f"train {TINY} --config ~/run/config.toml --out ~/again")
    pursuit("evaluate ~/again --episodes 1 --out ~/rows.csv")
    assert {path.name for path in home.iterdir()} >= {"run", "sweep", "table", "again", "rows.csv"}
    assert [*Path().iterdir()] == [Path("home")]


@pytest.mark.parametrize(
    ("word", "written"),
    [
        (r"C:\runs\a-1", r"C:\runs\a-1"),
        ("flee|my.py:Mine", '"flee|my.py:Mine"'),
        ("R&D", '"R&D"'),
        ("a,b", '"a,b"'),
        ("my runs\\", '"my runs\\\\"'),
    ],
)
def test_a_word_is_quoted_for_windows_if_its_shells_would_act_on_it(word, written):
    assert quoted(word, for_windows=True) == written


@pytest.fixture
def refused(monkeypatch):
    """Holds how many more times a checkpoint that exists cannot be replaced."""
    times, real = [0], Path.replace

    def replace(draft, path):
        if path.name == "checkpoint.npz" and path.exists() and times[0]:
            times[0] -= 1
            raise PermissionError(13, "Access is denied")
        return real(draft, path)

    monkeypatch.setattr(Path, "replace", replace)
    monkeypatch.setattr(files.time, "sleep", lambda _: None)
    return times


def test_training_outlasts_a_reader_of_its_checkpoint(refused):
    refused[0] = 20
    notes = pursuit(f"train {TINY} --checkpoint-every 0 --out run").stderr
    assert "Waiting for another program to close" in notes and refused == [0]
    assert load_run("run").episodes_done == 2 and not [*Path("run").glob("*.part")]


def test_what_cannot_take_a_files_place_is_kept(refused):
    (path := Path("checkpoint.npz")).write_bytes(b"old")
    refused[0] = 10**6
    with pytest.warns(PursuitWarning), pytest.raises(OSError, match=r"rename \.checkpoint"):
        files.write_bytes(path, b"new")
    assert (path.read_bytes(), Path(".checkpoint.npz.part").read_bytes()) == (b"old", b"new")


def test_a_zip_with_backslashes_opens():
    save_run(PursuitModel(**SMALL, seed=7), "run")
    with zipfile.ZipFile("run.zip", "w") as zipped:
        zipped.writestr("run\\checkpoint.npz", Path("run/checkpoint.npz").read_bytes())
    assert load_run("run.zip").settings.seed == 7


STALLS = """
import time
from pathlib import Path
from filelock import FileLock
from pursuit.agents import RandomWalk

class Stalls(RandomWalk):
    def reset(self):
        with FileLock("held"):
            Path("stalled").touch()
            time.sleep(120)
"""


def test_a_worker_ends_with_a_sweep_that_is_killed():
    Path("stalls.py").write_text(STALLS)
    line = f"sweep {TINY} --evader stalls.py:Stalls --seeds 1 --out out"
    with running([*PURSUIT, *line.split()]):
        wait_until(Path("stalled").exists)
    with FileLock("held", timeout=60) as lock:
        assert lock.is_locked
