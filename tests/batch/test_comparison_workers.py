"""`compare` on several processes, and on a cluster."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from commands import PURSUIT, TIMID, contents, pursuit, running, wait_until
from distributed import LocalCluster

from pursuit.agents import InputError, PursuitWarning, RandomWalk, Strategy
from pursuit.batch import compare
from pursuit.batch.comparing import playing
from pursuit.model import PursuitModel
from pursuit.model.env import Policy

SHORT = {"episodes": 5, "step_limit": 15, "progress": False}


class Drifts(Strategy):
    """It changes with each episode, and so with each model that it is given to."""

    def __init__(self):
        self.resets = 0

    def reset(self):
        self.resets += 1

    def probabilities(self, knowledge):
        return [float(action == self.resets % 4) for action in range(4)]


def same(one, other):
    names = "results", "differences", "matches"
    return all(getattr(one, name).equals(getattr(other, name)) for name in names)


@pytest.fixture
def asked(monkeypatch):
    """The most at once of each call for workers. The jobs are then run here."""
    calls, real = [], playing.run_jobs
    monkeypatch.setattr(playing, "_WORTH_WORKERS", 0)
    monkeypatch.setattr("loky.cpu_count", lambda: 4)
    monkeypatch.setattr(
        playing, "run_jobs", lambda jobs, n, *_: calls.append(n) or real(jobs, 1, 1, None, False)
    )
    return calls


def test_a_long_comparison_hands_its_remaining_matches_to_workers(asked, monkeypatch):
    sides = "chase,random", "flee,random,dodge"
    assert same(compare(*sides, **SHORT), compare(*sides, workers=1, **SHORT))
    assert asked == [4]
    monkeypatch.setattr(playing, "_WORTH_WORKERS", 1000)
    compare(*sides, **SHORT)
    assert asked == [4]


def test_workers_together_respect_max_memory(asked):
    for gib in (0.00055, 0.0003):  # a match needs about 0.00023
        compare("chase", "flee,random,dodge", workers=3, max_memory=gib, **SHORT)
    assert asked == [2]


def test_what_cannot_be_sent_plays_here_unless_workers_are_asked_for(asked):
    lock = threading.Lock()
    sides = ["chase", Policy(lambda _: int(lock.locked()))], "flee,random,dodge"
    with pytest.warns(PursuitWarning, match="Mesa engine") as said:
        assert len(compare(*sides, **SHORT).results) == 6
    assert len(said) == 1
    with pytest.raises(InputError, match="cannot be sent"):
        compare(*sides, workers=2, **SHORT)
    with pytest.raises(InputError, match="whole number"):
        compare(*sides, workers=0)
    assert asked == []


def test_an_object_enters_each_match_as_it_was_given():
    sides = {"a": "chase", "b": "chase"}, [Drifts()]
    first, second = compare(*sides, engine="mesa", **SHORT).results["mean_steps"]
    assert first == second


@pytest.mark.slow
def test_workers_and_a_cluster_give_the_same_results_and_say_a_note_once():
    class Double(PursuitModel):
        def reward(self):
            return 2 * super().reward()

    Path("timid.py").write_text(TIMID)
    pursuit("train --episodes 50 --seed 0 --frozen-episodes 1 --out run")
    sides = ["run:run", "chase+chase", Policy(lambda _: 1)], ["flee", "timid.py:Timid", Drifts()]
    with pytest.warns(PursuitWarning, match="Mesa engine") as said:
        spread = compare(*sides, game=Double, workers=2, **SHORT)
    assert len(said) == len({str(each.message) for each in said})
    with pytest.warns(PursuitWarning):
        assert same(spread, compare(*sides, game=Double, **SHORT))
    line = "compare --pursuers run:run,chase --evaders flee,random --episodes 20"
    pursuit(f"{line} --out here")
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(processes=False, protocol="tcp", host="127.0.0.1", **options) as cluster:
        pursuit(f"{line} --out there --scheduler {cluster.scheduler_address}")
    assert [*contents("here").values()] == [*contents("there").values()]


@pytest.mark.slow
def test_a_worker_that_dies_names_its_match():
    class Dies(RandomWalk):
        def reset(self):
            os._exit(3)

    with pytest.raises(ChildProcessError, match="Dies against flee on thesis failed"):
        compare(["chase", Dies], "flee", workers=2, **SHORT | {"engine": "mesa"})


@pytest.mark.slow
def test_a_script_needs_no_main_guard():
    call = "compare('chase', 'flee,random', episodes=5, engine='mesa', workers=2)"
    Path("a.py").write_text(f"from pursuit.batch import compare\nprint(len({call}.results))")
    assert subprocess.check_output([sys.executable, "a.py"], text=True) == "2\n"


@pytest.mark.slow
def test_ctrl_c_ends_the_workers():
    Path("stalls.py").write_text(
        "import os, pathlib, time\nfrom pursuit.agents import Strategy\n"
        "class Stalls(Strategy):\n    def probabilities(self, knowledge):\n"
        "        pathlib.Path(f'{os.getpid()}.pid').touch()\n        time.sleep(600)\n"
    )
    line = "compare --pursuers chase,random --evaders stalls.py:Stalls --engine mesa --workers 2"
    with running([*PURSUIT, *line.split()]) as process:
        wait_until(lambda: len([*Path().glob("*.pid")]) == 2)
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 130
    for file in Path().glob("*.pid"):
        with pytest.raises(ProcessLookupError):
            os.kill(int(file.stem), 0)
