import json
import os
import random
import subprocess
from pathlib import Path

import numpy as np
import pytest
from commands import PURSUIT, TIMID, pursuit, refusal

from pursuit.agents import EVADERS, InputError, Learner, Strategy
from pursuit.agents.registry import Registry
from pursuit.model import PursuitModel, check_extension


@pytest.fixture
def timid():
    Path("timid.py").write_text(TIMID)
    return "timid.py:Timid"


def test_a_name_cannot_be_registered_twice():
    registry = Registry("evader", {"flee": "scripted:Flee"})
    registry.register("mine")(Strategy)
    assert registry.load("Mine") is Strategy
    for name in ("mine", "flee"):
        with pytest.raises(InputError, match="already registered"):
            registry.register(name)(Strategy)


def test_a_file_gives_a_kind_with_parameters_for_each_agent(timid):
    model = PursuitModel(
        evader=[timid, "flee", timid], **{"evader.fear": "0.1", "evader.3.fear": 1}
    )
    assert [getattr(agent.strategy, "fear", None) for agent in model.evaders] == [0.1, None, 1.0]
    model.train(3)
    assert model.engine_used == "compiled"


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--evader timid.py:Timd", "Did you mean 'Timid'"),
        ("--evader gone.py:Timid", "cannot load"),
        ("--evader timid.py", "name the class"),
        ("--evader timid.py:Path", "must be a subclass"),
        ("--evader timid.py:Timid --set evader.faer=1", "Did you mean 'fear'"),
        ("--evader timid.py:Timid --set evader.fear=lots", "evader.fear"),
        ("--evader timid.py:Timid --set evader.fear=nan", "evader.fear"),
    ],
)
def test_mistakes_in_naming_an_extension(timid, flags, message):
    assert message in refusal(f"train {flags}")
    assert not Path("runs").exists()


@pytest.mark.slow
def test_an_entry_point_publishes_a_kind():
    Path("plugin.py").write_text(TIMID)
    info = Path("plugin-1.dist-info")
    info.mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: plugin\nVersion: 1\n")
    (info / "entry_points.txt").write_text(
        "[sarsa_pursuit.evaders]\ntimid = plugin:Timid\ndodge = plugin:Timid\n"
    )
    env = os.environ | {"PYTHONPATH": str(Path.cwd())}

    def train(*flags):
        command = [*PURSUIT, "train", "--episodes", "5", "--json", *flags]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    assert json.loads(train("--evader", "timid", "--out", "run").stdout)["engine"] == "compiled"
    assert 'evader = "timid"' in Path("run/config.toml").read_text()
    assert "registered twice" in train("--evader", "dodge").stderr
    assert "timid" not in EVADERS.names()


class Viewing(Strategy):
    def __init__(self):
        self.table = np.zeros((2, 4))
        self.row = self.table[0]


def test_teammates_made_from_one_object_each_keep_its_views():
    first, second = (a.strategy for a in PursuitModel(evader=Viewing(), n_evaders=2).evaders)
    second.table += 1
    assert (first.row.sum(), second.row.sum()) == (0, 4)


class Dicey(Strategy):
    def probabilities(self, knowledge):
        return random.sample([1, 0, 0, 0], 4)


class Forgetful(Strategy):
    pure = True
    calls = 0

    def probabilities(self, knowledge):
        self.calls += 1
        return [1, 0, 0, 0] if self.calls % 3 else [0, 1, 0, 0]


class Crashing(Strategy):
    def probabilities(self, knowledge):
        return knowledge.enemy


class Hoarding(Strategy):
    def probabilities(self, knowledge):
        self.last = object()
        return [0.25] * 4


class Idle(Learner):
    def update(self, q, step):
        q = q + 1


@pytest.mark.parametrize(
    ("settings", "problem"),
    [
        ({"evader": Dicey}, "two different runs"),
        ({"evader": Forgetful}, "declared pure, but"),
        ({"evader": Crashing}, "AttributeError at"),
        ({"evader": Hoarding}, "Hoarding.last cannot be saved"),
        ({"pursuer": Idle}, "left the Q-table as it was"),
    ],
)
def test_the_check_says_what_is_wrong(settings, problem):
    assert problem in " ".join(check_extension(**settings, step_limit=30))


@pytest.mark.slow
def test_the_check_as_a_command(timid):
    assert "No problems" in pursuit(f"check --evader {timid}").stdout
    assert "negative" in pursuit(f"check --evader {timid} --set evader.fear=2", code=1).stdout
