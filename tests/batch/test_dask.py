"""Sweeps on a Dask cluster whose parts may lack this package."""

import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from threading import Thread
from typing import NamedTuple
from uuid import uuid4

import pytest
from commands import PURSUIT, TINY, free_port, pursuit, running, wait_until
from distributed import Client, LocalCluster

from pursuit.agents.support.digest import source_digest
from pursuit.batch import load_sweep
from pursuit.batch.sweeps.workers import run_jobs

DASK = [sys.executable, "-m", "dask"]
WITHOUT_US = "import sys; sys.modules['pursuit'] = None; from dask.cli import run_cli; run_cli()"
BARE_DASK = [sys.executable, "-c", WITHOUT_US]
QUIET = ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
STALLS = """
import time
from pathlib import Path
from pursuit.agents import RandomWalk

class Stalls(RandomWalk):
    def reset(self):
        if not Path("stalled").exists():
            Path("stalled").touch()
            time.sleep(600)

class Cornered(Exception):
    def __init__(self, cell, why):
        super().__init__(f"no way out of {cell}: {why}")

class Raises(RandomWalk):
    def reset(self):
        raise Cornered(3, "walls")
"""


def test_a_cluster_gives_each_runs_result_or_the_text_of_its_error():
    Path("stalls.py").write_text(STALLS)
    line = f"sweep {TINY} --seeds 1 --vary evader=flee"
    pursuit(f"{line} --workers 1 --out here")
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(processes=False, protocol="tcp", host="127.0.0.1", **options) as cluster:
        more = f"--out out --scheduler {cluster.scheduler_address}"
        said = pursuit(f"{line},stalls.py:Raises {more}", code=1).stderr
    assert "Cornered: no way out of 3: walls" in said
    assert load_sweep("out").runs().equals(load_sweep("here").runs())


@pytest.mark.slow
def test_only_workers_need_the_package_and_a_sweep_says_when_it_has_none():
    Path("stalls.py").write_text(STALLS)
    address = f"tcp://127.0.0.1:{free_port()}"
    worker = ["worker", address, "--host", "127.0.0.1", "--no-nanny", "--nthreads", 1, *QUIET]
    line = "sweep --evader stalls.py:Stalls --seeds 1 --episodes 2 --frozen-episodes 2 --out out"
    sweep = [*PURSUIT, *line.split(), "--scheduler", address]
    with ExitStack() as stack:
        stack.enter_context(running([*BARE_DASK, "scheduler", "--host", address, *QUIET]))
        client = stack.enter_context(Client(address, timeout=120))
        with running([*BARE_DASK, *worker]):
            failed = subprocess.run(sweep, capture_output=True, text=True)
        assert failed.returncode == 1
        assert "A worker needs sarsa-pursuit installed" in failed.stderr

        wait_until(lambda: not client.nthreads())
        log = Path("log")
        with running([*DASK, *worker]):
            client.wait_for_workers(1, timeout=120)
            process = stack.enter_context(running(sweep, stderr=stack.enter_context(log.open("w"))))
            wait_until(Path("stalled").exists)
        wait_until(lambda: "has no workers" in log.read_text("utf-8"))
        stack.enter_context(running([*DASK, *worker]))
        assert process.wait(timeout=180) == 0
    assert len(load_sweep("out").runs()) == 1


class Meets(NamedTuple):
    """A job that ends only once five are running at the same time."""

    release: str = source_digest()

    def run(self):
        Path(f"running {uuid4()}").touch()
        wait_until(lambda: len([*Path().iterdir()]) >= 5, seconds=30)
        return "met"


def test_workers_that_join_later_are_used():
    options = {"n_workers": 1, "threads_per_worker": 1, "dashboard_address": None}
    with LocalCluster(processes=False, protocol="tcp", host="127.0.0.1", **options) as cluster:
        Thread(target=lambda: (wait_until(lambda: any(Path().iterdir())), cluster.scale(5))).start()
        results = run_jobs([Meets()] * 5, 5, None, cluster.scheduler_address, False)
        assert [outcome for _, outcome in results] == ["met"] * 5
