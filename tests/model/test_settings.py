import os
from pathlib import Path

import numpy as np
import pytest
from commands import refusal

from pursuit.agents import InputError, PursuerAgent
from pursuit.model import PursuitModel, Settings, parse_map
from pursuit.model.compiled.tabulate import tabulate
from pursuit.model.settings.config import ConfigFile, settings_toml
from pursuit.model.settings.setup import Setup


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"alpha": 1.5}, "alpha: 1.5"),
        ({"gamma": float("nan")}, "gamma: nan"),
        ({"sight_range": "nan"}, "sight_range"),
        ({"epsilon": True}, "epsilon"),
        ({"episodes": "10.000"}, "episodes: '10.000' could be 10 or 10000. Write one"),
        ({"step_limit": "137.512"}, "could be 137.512 or 137512"),
        ({"capture_reward": "10.000"}, "could be 10 or 10000"),
        ({"step_reward": "-1,250"}, "could be -1.25 or -1250"),
        ({"step_limit": "2,5"}, "step_limit"),
        ({"step_limit": "1,00,0"}, "step_limit"),
        ({"step_limit": "10²"}, "step_limit"),
        ({"step_reward": "1e999"}, "step_reward.*finite"),
        ({"step_limit": 2.5}, "step_limit"),
        ({"seed": -1}, "seed"),
        ({"alhpa": 0.5}, "Did you mean 'alpha'"),
        ({"evader": "flea"}, "Did you mean 'flee'"),
        ({"evader": 3}, "evader"),
        ({"preset": "reserch"}, "Did you mean 'research'"),
        ({"engine": "gpu"}, "engine"),
        ({"pursuer": "sarsa+chase", "n_pursuers": 3}, "2 kinds"),
        ({"n_pursuers": 60, "n_evaders": 31}, "91 agents.*90 floor cells"),
        ({"max_memory": 0.0001}, "max_memory.*needs"),
        ({"episodes": 100_000_000}, "fewer episodes"),
        ({"map": parse_map(("." * 200 + "\n") * 200)}, "needs 119.* GiB.*at most about"),
    ],
)
def test_bad_settings_are_named(given, message):
    with pytest.raises(InputError, match=message):
        PursuitModel(**given)


def test_values_as_people_give_them():
    given = {"evader": "Flee, DODGE", "alpha": np.float32(0.5), "sight_range": "Unlimited"}
    settings = Settings.create(**given, share_q="on", episodes=1e3)
    assert (settings.evader, settings.n_evaders) == (("flee", "dodge"), 2)
    assert (settings.alpha, settings.sight_range, settings.share_q) == (0.5, None, True)
    assert settings.episodes == 1000


@pytest.mark.parametrize(
    ("name", "texts", "value"),
    [
        ("alpha", ["0,5", ",5", "0.500", "0,500", "50%", "50 %", "5E-1", "０.５"], 0.5),
        ("gamma", ["1.000", "1,000", "1."], 1.0),
        ("n_pursuers", ["2.000", "2.0", "+2", "02"], 2),
        ("episodes", ["10,000", "10 000", "10\u202f000", "10’000", "10_000", "1e4"], 10_000),
        ("episodes", ["1.000.000", "1,000,000.00", "1.000.000,00"], 1_000_000),
        ("step_reward", ["−1,5", "–1.5"], -1.5),
        ("capture_reward", ["1,234.5", "1.234,5", "1 234,5"], 1234.5),
        ("sight_range", ["1.414"], 1.414),
        ("seed", ["9,223,372,036,854,775,807"], 2**63 - 1),
    ],
)
def test_numbers_as_people_type_them(name, texts, value):
    for text in texts:
        assert getattr(Settings.create(**{name: text}), name) == value


def test_a_file_of_settings_does_not_take_ten_thousand_for_ten():
    Path("s.toml").write_text("gamma = 1.000\nshaping = 2.000\nevader.weights = [1.000]\n")
    read = Settings.create(**ConfigFile(Path("s.toml")).settings())
    assert (read.gamma, read.shaping) == (1, 2)
    assert [type(weight) for weight in read.parameters["evader.weights"]] == [float]
    Path("s.toml").write_text("gamma = 1.000\nepisodes = 10.000\n")
    with pytest.raises(InputError, match=r"line 2: episodes: '10.000' could be 10 or 10000"):
        ConfigFile(Path("s.toml")).settings()


def test_parameters_and_varied_values_are_read_as_settings_are():
    given = {"pursuer": "replay_sarsa", "pursuer.replays": "1,000"}
    assert PursuitModel(**given).pursuers[0].strategy.replays == 1000
    line = "train --pursuer replay_sarsa --episodes 1 --set pursuer.replays=10.000"
    assert "pursuer.replays: '10.000' could be 10 or 10000" in refusal(line)
    line = "sweep --out s --seeds 1 --episodes 1 --vary capture_reward=5,1,000"
    assert "'1,000' could be one value of capture_reward or two" in refusal(line)


def test_a_path_may_hold_the_marks_that_part_a_team():
    team = Settings.create(evader="flee+/c++, old/x.py:A+dodge").evader
    assert (team[0], team[-1]) == ("flee", "dodge")
    assert Settings.create(evader="/c++, old/x.py:A").evader.endswith(f"c++, old{os.sep}x.py:A")


def test_max_memory_counts_at_least_the_tables_that_are_made():
    given = {"pursuer": "sarsa+replay_sarsa+chase", "evader": "hide+learner", "state": "team"}
    model = PursuitModel(**given, episodes=1)
    model.train(1)
    board = model.board
    tables = [board.sees, board.catches, board.distances, board.to_cover]
    tables += [tabulate(agent.strategy, board).outcomes for agent in model.players[2:4]]
    for agent in model.players:
        tables += [agent.q_table, agent.visits, getattr(agent.strategy, "memory", None)]
    made = sum(table.nbytes for table in tables if table is not None)
    assert 0.9 < made / Setup(model.settings).bytes <= 1


def test_max_memory_holds_for_what_comes_later():
    model = PursuitModel(max_memory=0.001, episodes=10)
    with pytest.raises(InputError, match="max_memory"):
        model.train(100_000)
    with pytest.raises(InputError, match="max_memory"):
        PursuerAgent(model)
    assert len(model.pursuers) == 1


def test_a_settings_file_as_people_save_it():
    folder = Path("my études")
    folder.mkdir()
    (folder / "m.txt").write_text("...\n...")
    text = "\ufeff# Title\r\n\r\nAlpha = 5e-1  \r\nstep-limit = 9\r\n"
    text += 'MAP = "m.txt"\r\n[evader]\r\nwander = 1'
    (folder / "s.toml").write_bytes(text.encode())
    found = ConfigFile(folder / "s.toml").settings()
    assert found == {
        "alpha": 0.5,
        "step_limit": 9,
        "map": parse_map("...\n..."),
        "evader.wander": 1,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("alpha = 0.5\ngama = 1", "s.toml, line 2: 'gama' is not a setting. Did you mean 'gamma'"),
        ("\nalpha = 7", "s.toml, line 2: alpha"),
        ("alpha = 0,5", "line 1"),
        ("alpha = 0.5\nALPHA = 0.6", "given twice"),
        ('map = "gone.map"', "line 1: map"),
    ],
)
def test_a_bad_settings_file_is_refused_with_its_line(text, message):
    Path("s.toml").write_text(text)
    assert message in refusal("train --config s.toml")


def test_settings_survive_toml():
    settings = Settings.create(map=parse_map("..\n#.", 'a "b"'), pursuer="sarsa+chase", seed=2**62)
    Path("s.toml").write_text(settings_toml(settings))
    assert Settings.create(**ConfigFile(Path("s.toml")).settings()) == settings


@pytest.mark.parametrize(
    ("line", "name"),
    [
        ('map =\u00a0"ring"', "no-break space"),
        ("map = “ring”", "left double quotation mark"),
        ("step_reward = −1", "minus sign"),
    ],
)
def test_a_sign_that_only_looks_plain_is_named(line, name):
    Path("s.toml").write_text(f"seed = 1\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=f"line 2.* That is a {name}"):
        ConfigFile(Path("s.toml"))
