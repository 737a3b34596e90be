"""Whatever a stored file says, it has no code run and no file read that the user did not name."""

import json
import shutil
import tomllib
from pathlib import Path

import pytest
import tomli_w
from commands import TINY, pursuit, refusal, rewrite_header
from sessions import open_session, uploaded

from pursuit.agents import InputError
from pursuit.batch import load_run, save_run, sweep
from pursuit.model import PursuitModel

STRAY = """
from pathlib import Path
from pursuit.agents import Flee as X

Path("ran").touch()
"""
MINE = """
from pursuit.agents import LastSeen
from pursuit.model.env import Policy

class Still(Policy):
    def act(self, observation):
        return 0

class Seen(LastSeen): ...
"""
STORED = Path(__file__).with_name("format_2") / "study"
SHAPES = [
    {"evader": "stray.py:X"},
    {"evader": "stray:X"},
    {"evader": [["stray.py:X"]]},
    {"evader": [[["flee", "stray.py:X"]]]},
    {"evader": "flee+stray.py:X"},
    {"evader": ["flee,stray.py:X"]},
    {"evader": "run:run#1+stray.py:X"},
    {"pursuer": [["stray.py:X"]]},
    {"state": [["stray.py:X"]]},
    {"state": ["stray.py:X"]},
    {"evader": "flee|stray.py:X"},
    {"pursuer.state": "stray.py:X"},
    {"pursuer.1.own.state": "stray.py:X"},
    {"pursuer.state": ["stray.py:X"]},
]


@pytest.fixture(autouse=True)
def stray_code_never_runs(in_scratch_folder, monkeypatch):
    monkeypatch.syspath_prepend(".")
    shutil.copytree(STORED / "learners", "run")
    for folder in (".", "run"):  # the paths in a settings file start from its own folder
        Path(folder, "stray.py").write_text(STRAY)
    yield
    assert not Path("ran").exists()


def edit_config(**changes):
    config = Path("run/config.toml")
    config.write_text(tomli_w.dumps(tomllib.loads(config.read_text()) | changes))


def assert_upload_is_refused():
    data = Path(shutil.make_archive("run", "zip", "run")).read_bytes()
    kind, text = uploaded(open_session(engine="mesa"), "run.zip", data)
    assert kind == "error"
    return text


@pytest.mark.parametrize("shape", SHAPES, ids=json.dumps)
def test_no_shape_of_kind_in_a_checkpoint_runs_code(shape):
    rewrite_header("run", lambda header: header["settings"].update(shape))
    role = "evader" if "evader" in shape else "pursuer"
    lines = (
        "evaluate run",
        "train --from run",
        "train --out run --resume",
        f"train --{role} run:run",
        f"sweep --{role} run:run --out sweep",
        f"compare --pursuers chase --evaders flee --{role}s run:run",
    )
    for message in [*map(refusal, lines)]:
        assert any(
            cause in message
            for cause in ("not named", "damaged", "with X", "with Flee|X", "on another map")
        ), message
    with pytest.raises(InputError):
        load_run("run")
    assert_upload_is_refused()


@pytest.mark.parametrize("shape", SHAPES, ids=json.dumps)
def test_no_shape_of_kind_in_a_runs_settings_file_runs_code(shape):
    edit_config(**shape)
    for line in ("train", "sweep --out sweep", "evaluate run"):
        refusal(line, "--config", "run/config.toml")
    refusal("train --out run --resume")
    for name in ("checkpoint.npz", "episodes.csv"):  # as if it had been killed at its start
        Path("run", name).unlink()
    refusal("train --out run --resume")


def test_a_runs_settings_file_cannot_vary_code_into_a_sweep():
    config = Path("run/config.toml")
    config.write_text(config.read_text().replace("seed = 3", ""))  # which a sweep would refuse
    edit_config(vary={"evader": ["stray.py:X"]})
    assert "cannot vary" in refusal(f"sweep --config run/config.toml --seeds 1 --out out {TINY}")


@pytest.mark.parametrize("named", [{"evader.state": "stray.py:X"}, {"evader": "run:.@stray.py"}])
def test_a_runs_settings_file_cannot_vouch_for_its_checkpoint(named):
    edit_config(**named)
    rewrite_header("run", lambda header: header["settings"].update(state="stray.py:X"))
    assert "not named" in refusal("evaluate run --config run/config.toml")


@pytest.mark.parametrize(
    "shape", [{"evader": [["stray.py:X"]]}, {"state": [["stray.py:X"]]}, {"state": "stray.py:X"}]
)
def test_the_recipe_of_a_trained_player_runs_no_code(shape):
    save_run(PursuitModel(map="....\n.#..\n....", evader="run:run", engine="mesa"), "host")
    rewrite_header("host", lambda h: h["players"][1]["trained"]["settings"].update(shape))
    lines = "evaluate host", "train --evader run:host", "sweep --evader run:host --out out"
    for message in [*map(refusal, lines)]:
        assert "not named" in message or "damaged" in message


def test_stored_memory_cannot_put_code_into_the_settings():
    def forged(name, value):
        return ["object", "types.SimpleNamespace", None, ["dict", name, value]]

    def change(header):
        claim = forged("name", "stray.py:X")
        header["players"][3]["memory"]["strategy"]["attributes"]["_made_as"] = claim
        added = {"attributes": {"_strategy": forged("_made_as", claim)}, "of_class": {}}
        header["game"] = [{"attributes": {}, "of_class": {}}, added]

    expected = load_run("run").current_settings()
    rewrite_header("run", change)
    assert load_run("run").current_settings() == expected


def test_a_kept_run_of_a_sweep_runs_no_code():
    runs = sweep({}, 1, "study", keep_runs=True, episodes=1, frozen_episodes=1, engine="mesa")
    rewrite_header(runs["run"][0], lambda h: h["settings"].update(state=[["stray.py:X"]]))
    assert "damaged" in refusal("compare --pursuers run:study --evaders flee")


def test_a_parameter_that_names_code_must_be_named_too():
    Path("mine.py").write_text(MINE)
    named = "--evader mine.py:Still"
    pursuit(f"train {named} --set evader.state=mine.py:Seen {TINY} --out own")
    assert "--set evader.state=" in refusal(f"evaluate own {named}")
    pursuit(f"evaluate own {named} --set evader.state=mine.py:Seen --episodes 1")
    pursuit(f"train --evader run:own@mine.py {TINY}")
    rewrite_header("own", lambda h: h["settings"].update({"evader.state": "stray.py:X"}))
    assert "not named" in refusal(f"evaluate own {named}")
    assert "not named" in refusal(f"train --evader run:own@mine.py {TINY}")


def test_a_file_that_the_user_names_may_name_others():
    Path("mine.py").write_text(MINE)
    source = "from pursuit.agents import EVADERS\nclass Mine(EVADERS.load('mine.py:Still')): ...\n"
    Path("outer.py").write_text(source)
    pursuit(f"train --evader outer.py:Mine {TINY} --out own")
    Path("outer.py").write_text(f"{source}\n")  # so that it is run afresh
    assert type(load_run("own", evader="outer.py:Mine").evaders[0].strategy).__name__ == "Mine"


@pytest.mark.parametrize("changes", [{"map": "secret.txt"}, {"evader": "run:other"}])
def test_a_run_cannot_name_a_file(changes):
    Path("secret.txt").write_text("....\n.#..\n....")
    shutil.copytree("run", "other")
    rewrite_header("run", lambda header: header["settings"].update(changes))
    for line in ("evaluate run", "train --from run", "train --pursuer run:run"):
        assert "cannot name a file" in refusal(line)
    assert "cannot name a file" in assert_upload_is_refused()


def test_a_runs_settings_file_cannot_name_a_map_file():
    Path("run/secret.txt").write_text("....\n.#..\n....")
    edit_config(map="secret.txt")
    for line in ("train --config run/config.toml", "train --out run --resume"):
        assert "cannot name a file" in refusal(line)


def test_a_sweeps_manifest_cannot_name_a_file():
    line = f"sweep --out out {TINY} --workers 1 --seeds"
    pursuit(line, 1)
    manifest = json.loads(Path("out/sweep.json").read_text())
    (entry,) = manifest["combinations"].values()
    manifest["combinations"]["../../astray"] = entry
    Path("out/sweep.json").write_text(json.dumps(manifest))
    assert "damaged" in refusal(line, 2)
    assert not list(Path().glob("astray*"))


GAME = """
import numpy as np
from pursuit.model import PursuitModel

class Game(PursuitModel):
    def tidy(self):
        self.network.eval()
        return np.load("weights.npy")
"""


def call_of(function, *arguments, **keywords):
    named = [part for item in keywords.items() for part in item]
    return ["partial", function, ["tuple", *arguments], ["dict", *named]]


EQUIP = ["method", ["code", "pursuit.GridModel.put"], ["landmark", "model"]]


@pytest.mark.parametrize(
    "forged",
    [
        call_of(["code", "builtins.getattr"], ["landmark", "model"], "equip"),
        call_of(["code", "builtins.eval"], "exec(open('stray.py').read())"),
        call_of(["code", "numpy.load"], "weights.npy", allow_pickle=True),
        call_of(["code", "Game"], evader="stray.py:X"),
        call_of(EQUIP, ["landmark", "player.0"], "stray.py:X"),
        ["method", ["code", "builtins.eval"], "exec(open('stray.py').read())"],
    ],
)
def test_memory_cannot_hold_a_call_that_loads_code(forged):
    Path("game.py").write_text(GAME)
    pursuit(f"train --game game.py:Game {TINY} --out own")
    memory = lambda header: header["players"][0]["memory"]["strategy"]["attributes"]  # noqa: E731
    rewrite_header("own", lambda header: memory(header).update(reset=forged))
    assert "could reach files or other code" in refusal("evaluate own --game game.py:Game")
