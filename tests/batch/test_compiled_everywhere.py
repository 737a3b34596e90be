"""`check` reports on the compiled engine, and every way of running a class gets that engine."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

import pytest
from commands import pursuit, result_of

from pursuit.agents.errors import PursuitWarning
from pursuit.agents.learners.q_learning import QLearning
from pursuit.batch import sweep
from pursuit.model import check_extension

CLASSES = """
from pursuit.agents import Learner, Strategy

class Silent(Learner):
    def onward(self, values, step):
        return 0.9 * max(values) + 0.1 * min(values)

class Wraps(Learner):
    compiled = True
    def onward(self, values, step):
        return max(values) + ((step.action + 4) << 62 > 0)

class Counts(Strategy):
    def reset(self):
        self.seen = {}
    def probabilities(self, knowledge):
        return [0.25] * 4

class Claims(Counts):
    compiled = True
"""


@pytest.fixture(autouse=True)
def classes():
    Path("mine.py").write_text(CLASSES)


def test_check_tries_a_class_that_has_not_asked():
    said = pursuit("check --pursuer mine.py:Silent --step-limit 20").stdout
    assert "Silent can be compiled. Add `compiled = True`" in said
    assert "agree bit for bit" in said and "times as fast" in said


def test_check_judges_each_class_by_itself():
    result = result_of("check --pursuer mine.py:Silent --evader mine.py:Counts --step-limit 20")
    assert (result["ok"], result["agreement"], result["speed_up"]) == (True, None, None)
    silent, counts = result["classes"]
    assert (silent["name"], silent["compiles"], counts["compiles"]) == ("Silent", True, False)
    assert "Counts.seen is a dict" in counts["fault"]


@pytest.mark.parametrize(
    ("given", "problem"),
    [
        ({"evader": "mine.py:Claims"}, "Claims cannot be compiled"),
        ({"pursuer": "mine.py:Wraps"}, "Wraps plays otherwise when it is compiled"),
    ],
)
def test_a_class_that_asks_has_a_problem_if_it_is_refused_or_differs(given, problem):
    (found,) = check_extension(**given, step_limit=20)
    assert problem in found


NOTEBOOK = """
import sys
import mesa
from distributed import LocalCluster
from pursuit.agents import Learner
from pursuit.batch import EpisodeModel, sweep

def blend(values):
    return max(values) - 1 / %d

class Mine(Learner):
    compiled = True
    def onward(self, values, step):
        return blend(values)

given = {"pursuer": Mine(), "engine": "compiled", "episodes": 5}  # which refuses to use Mesa's
vary = {"alpha": [0.2, 0.4]}
local = sweep(vary, seeds=2, workers=2, **given)
print("The sweep is over.", file=sys.stderr)
with LocalCluster(n_workers=1, host="127.0.0.1", dashboard_address=None) as cluster:
    remote = sweep(vary, seeds=2, scheduler=cluster.scheduler_address, **given)
assert len(local) == 4 and local.equals(remote)
rows = mesa.batch_run(EpisodeModel, given | {"pursuer": [Mine], "seed": 0}, display_progress=False)
assert rows[-1]["episode"] == 5
"""


@pytest.mark.slow
def test_a_class_without_a_file_is_compiled_in_workers_on_dask_and_in_batch_run():
    script = NOTEBOOK % (1 + int.from_bytes(os.urandom(4)))  # so that it is not in the cache
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert done.stderr.partition("The sweep is over.")[0].count("Compiling Mine") == 1


@pytest.mark.slow
def test_a_worker_gets_a_flag_that_a_class_repeats_from_its_base():
    class Again(QLearning):
        compiled = True

        def onward(self, values, step):
            return max(values)

    with warnings.catch_warnings(action="error", category=PursuitWarning):
        runs = sweep({}, 1, pursuer=Again, episodes=2, frozen_episodes=2, engine="compiled")
    assert len(runs) == 1
