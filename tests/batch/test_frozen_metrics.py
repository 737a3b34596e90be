from pathlib import Path

import pytest
from commands import pursuit, refusal, result_of

from pursuit.agents import Flee
from pursuit.batch import save_run
from pursuit.batch.cli.frozen import explain_difference
from pursuit.model import PursuitModel, evaluate

HOPELESS = "--pursuer chase --evader dodge --episodes 3"


def test_every_command_plays_frozen_under_the_runs_own_limit():
    trained = result_of(f"train {HOPELESS} --step-limit 250 --frozen-episodes 4 --out run")
    assert (trained["frozen"]["episodes"], trained["frozen"]["mean_steps"]) == (4, 250)
    assert result_of("evaluate run --episodes 4")["mean_steps"] == 250
    assert result_of("evaluate run --episodes 4 --step-limit 9")["mean_steps"] == 9
    pursuit(f"train {HOPELESS} --step-limit 6 --out short")
    assert result_of("replay short --out miss.gif")["steps"] == 6


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--frozen-episodes 0", "frozen_episodes: '0'"),
        ("--n-evaders 50 --max-memory 0.002", "2,000 frozen episodes"),
    ],
)
def test_frozen_play_that_cannot_be_done_is_refused_before_training(flags, message):
    assert message in refusal(f"train --episodes 10 --out run {flags}")
    assert not Path("run").exists()


@pytest.mark.parametrize("wander", [0.5, 1])
def test_wander_overrules_the_value_that_the_evader_was_saved_with(wander):
    save_run(PursuitModel(pursuer="chase", evader=Flee(wander=0.2)), "run")
    expected = evaluate(PursuitModel(pursuer="chase", wander=wander))["total_steps"]
    assert result_of("evaluate run --wander", wander)["total_steps"] == expected
    assert result_of("evaluate run")["total_steps"] != expected


def test_wander_for_an_evader_that_has_none_is_remarked_on():
    save_run(PursuitModel(pursuer="chase", evader="random"), "run")
    assert "wander changes nothing" in pursuit("evaluate run --wander 0.1").stderr


def test_a_difference_is_explained_only_when_there_is_one():
    assert "is slower" in pursuit("train --preset thesis --seed 0").stdout
    assert "because" not in pursuit("train --evader dodge --episodes 50 --seed 0").stdout
    steady, erratic = [19, 21] * 500, [2, 38]
    assert "faster" in explain_difference(steady, {"mean_steps": 15, "episodes": 2000})
    assert explain_difference(steady, {"mean_steps": 21, "episodes": 2000}) is None
    assert explain_difference(erratic, {"mean_steps": 30, "episodes": 2000}) is None
