"""`train --from`, and a run's history."""

import tomllib
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import PURSUIT, contents, pursuit, refusal, result_of, running, wait_until
from games import assert_same_run

from pursuit.agents import EvaderAgent, InputError
from pursuit.batch import continue_from, load_run, save_run
from pursuit.model import PursuitModel, evaluate


def train(line):
    pursuit(f"train --frozen-episodes 5 {line}")


def config(run):
    return tomllib.loads(Path(run, "config.toml").read_text())


def test_a_new_run_goes_on_with_the_tables_under_other_settings():
    train("--preset research --sight-range 3 --evader random --episodes 200 --seed 4 --out easy")
    before = contents("easy")
    train("--from easy --evader flee --capture-range 1 --episodes 50 --out hard")
    assert contents("easy") == before
    easy, hard = load_run("easy"), load_run("hard")
    assert hard.pursuers[0].visits.sum() == easy.steps + hard.steps
    changes = {"evader": "flee", "capture_range": 1, "episodes": 50}
    assert hard.settings.keywords() == easy.settings.keywords() | changes
    first = pd.read_csv("hard/episodes.csv").iloc[0]
    assert first[["episode", "alpha_now", "epsilon_now"]].tolist() == [1, 0.8, 0.2]
    by_hand = PursuitModel(**hard.settings.keywords())
    by_hand.pursuers[0].q_table = easy.pursuers[0].q_table
    by_hand.start_episode()
    by_hand.train(50)
    assert np.array_equal(by_hand.pursuers[0].q_table, hard.pursuers[0].q_table)


def test_the_folder_records_its_ancestry_and_does_not_claim_to_repeat():
    train("--episodes 20 --seed 1 --evader random --out a")
    train("--from a --evader flee --episodes 10 --out b")
    train("--from b --evader dodge --episodes 7 --out c")
    told = [(Path(a["run"]).name, a["episodes"], a["evader"]) for a in config("c")["ancestry"]]
    assert told == [("a", 20, "random"), ("b", 10, "flee")]
    assert "would not repeat it" in refusal("train --config c/config.toml")
    train("--from b --config c/config.toml --out again")
    assert_same_run(load_run("c"), load_run("again"))
    train("--from b --evader dodge --episodes 3 --out parts")
    assert "did not start from" in refusal("train --from a --out parts --resume")
    train("--from b --out parts --resume --episodes 7")
    assert_same_run(load_run("c"), load_run("parts"))
    assert config("parts") == config("c")


def test_a_swap_in_the_middle_of_training_is_recorded():
    model = PursuitModel(seed=0)
    model.evaders[0].strategy = "dodge"  # before play, the settings tell it all
    model.train(3)
    model.evaders[0].strategy = "random"
    EvaderAgent(model, "hide").remove()
    save_run(model, "run")
    assert config("run")["changes"] == [
        "After 3 episodes, evader 1 changed from Dodge to RandomWalk.",
        "After 3 episodes, evader 2 joined as Hide.",
        "After 3 episodes, evader 2 was removed.",
    ]
    assert "would not repeat it" in refusal("train --config run/config.toml")
    train("--out run --resume --episodes 5")
    assert len(config("run")["changes"]) == 3


def test_what_may_change_and_what_may_not():
    train("--episodes 30 --pursuer q_learning --evader learner --out both")
    train("--episodes 30 --state relative --out small")
    train("--episodes 1 --pursuer chase --out scripted")
    both = load_run("both")
    more = continue_from("both", n_pursuers=2, preset="research")
    assert more.current_settings().pursuer == "q_learning"
    for agent, source in zip(more.players, [both.pursuers[0], *both.players], strict=True):
        assert np.array_equal(agent.q_table, source.q_table)
    moved = continue_from("small", map="maze", pursuer="double_q")
    assert np.array_equal(moved.pursuers[0].q_table, load_run("small").pursuers[0].q_table)
    for run, change, reason in [
        ("both", {"map": "maze"}, "another map"),
        ("small", {"diagonal": True}, "changes the actions"),
        ("small", {"state": "full"}, "indexed by that state"),
        ("scripted", {}, "has no table"),
    ]:
        with pytest.raises(InputError, match=reason):
            continue_from(run, **change)
    assert "never overwritten" in refusal("train --from small --out small")


def test_steps_remembered_from_the_old_game_are_not_replayed_in_the_new():
    train("--preset tuned --episodes 5 --out old")
    model = continue_from("old", capture_range=2)
    assert model.pursuers[0].strategy.count == 0
    assert evaluate(continue_from("old"), 20) == evaluate(load_run("old"), 20)


@pytest.mark.slow
def test_a_killed_command_leaves_its_source_whole_and_can_be_resumed():
    train("--episodes 30 --seed 0 --out source")
    before = contents("source")
    line = "train --from source --episodes 1000000 --checkpoint-every 1000 --out next"
    with running([*PURSUIT, *line.split()]):
        wait_until(Path("next/checkpoint.npz").exists)
    assert contents("source") == before
    train("--out next --resume --episodes 10")
    train("--from source --episodes 10 --out unbroken")
    assert_same_run(load_run("next"), load_run("unbroken"))


def test_a_portable_learner_goes_on_and_plays_on_another_map():
    train("--preset portable --episodes 50 --seed 0 --out small")
    weights = load_run("small").pursuers[0].q_table
    large = {"map": "scatter:24x24:1", "engine": "mesa"}
    by_hand = PursuitModel(preset="portable", **large)
    by_hand.pursuers[0].q_table = weights
    expected = evaluate(by_hand, 5)
    assert evaluate(continue_from("small", **large), 5) == expected
    assert evaluate(PursuitModel(pursuer="run:small", **large), 5) == expected
    line = "evaluate small --map scatter:24x24:1 --engine mesa --episodes 5"
    assert result_of(line).items() >= expected.items()
    train("--from small --map scatter:24x24:1 --episodes 5 --out large")
    assert not np.array_equal(load_run("large").pursuers[0].q_table, weights)
