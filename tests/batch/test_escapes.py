"""An episode that the pursuers did not win counts as the step limit wherever steps are a score."""

from pathlib import Path

import pandas as pd
import pytest
from commands import pursuit, result_of
from PIL import ImageDraw

from pursuit.batch import compare, diagnose, draw_misses, replay, sweep, train_and_evaluate
from pursuit.model import PursuitModel, evaluate, frozen_episodes, parse_map
from pursuit.server.session.duel import YOU, Duel

DOOR = """
from pursuit.model import PursuitModel

class Door(PursuitModel):
    def is_terminal(self):
        return super().is_terminal() or self.episode.steps == 2
"""
CORRIDOR = "P....E\n"
SLOW = {"pursuer": "chase", "evader_speed": 0, "step_limit": 10, "engine": "mesa"}


class Door(PursuitModel):
    """The evader leaves after two steps."""

    def is_terminal(self):
        return super().is_terminal() or self.episode.steps == 2


def door(text=CORRIDOR, **settings):
    return Door(**SLOW | {"map": parse_map(text), "seed": 0} | settings)


@pytest.mark.parametrize(("limit", "escapes"), [(10, 1), (2, 1), (1, 0)])
def test_an_escape_is_no_time_out_even_in_the_last_step(limit, escapes):
    assert evaluate(door(), 3, step_limit=limit) == {
        "episodes": 3,
        "total_steps": 3 * min(2, limit),
        "mean_reward": -min(2, limit),
        "mean_steps": limit,
        "capture_rate": 0,
        "escape_rate": escapes,
    }


def test_the_table_keeps_the_true_lengths():
    model = door("EP...E")  # one start is caught in a step, and the other gets away
    table, figures = frozen_episodes(model, 20), evaluate(model, 20)
    assert {*map(tuple, table[["steps", "caught", "escaped"]].values)} == {(1, 1, 0), (2, 0, 1)}
    assert figures["escape_rate"] == table["escaped"].mean()
    assert figures["mean_steps"] == pytest.approx(1 + 9 * figures["escape_rate"])
    model.datacollector.add_reporter("escaped", lambda _: "mine")
    assert {*frozen_episodes(model, 2)["escaped"]} == {"mine"}
    assert list(frozen_episodes(PursuitModel(), 1)) == ["episode", "reward", "steps", "caught"]


def test_commands_score_an_escape_as_the_limit():
    Path("door.py").write_text(DOOR)
    Path("corridor.txt").write_text(CORRIDOR)
    rules = "--pursuer chase --evader-speed 0 --step-limit 10 --map corridor.txt --engine mesa"
    game = "--game door.py:Door"
    trained = result_of(f"train {rules} {game} --episodes 3 --frozen-episodes 2 --out run")
    assert (trained["total_steps"], trained["mean_steps"]) == (6, 10)
    assert trained["frozen"]["mean_steps"] == 10
    figures = result_of(f"evaluate run {game} --episodes 2 --out e.csv")
    assert (figures["mean_steps"], figures["escape_rate"]) == (10, 1)
    assert pd.read_csv("e.csv")["steps"].tolist() == [2, 2]
    assert "escapes, which count as 10 steps" in pursuit(f"evaluate run {game} --episodes 2").stdout


def test_curves_sweeps_and_comparisons_score_an_escape_as_the_limit():
    curve = train_and_evaluate(door(), 2, every=1, frozen_episodes=2)
    assert curve["mean_steps"].tolist() == curve["mean_steps_low"].tolist() == [10, 10]
    rules = SLOW | {"map": parse_map(CORRIDOR), "game": Door, "episodes": 2, "progress": False}
    runs = sweep({"alpha": [0.5]}, 1, **rules, frozen_episodes=2, workers=1)
    assert runs[["total_steps", "frozen_steps"]].values.tolist() == [[4, 10]]
    del rules["pursuer"]
    rules |= {"map": parse_map("..P.E"), "episodes": 40}
    results = compare(["chase", "random"], ["flee"], **rules).results
    assert results["mean_steps"].tolist() == pytest.approx(10 - 8 * results["capture_rate"])
    assert results["among_best"].tolist() == [True, False]


def test_a_diagnosis_and_a_replay_call_an_escape_by_its_name(monkeypatch):
    found = diagnose(door(), 2, seed=5)
    assert [(miss.seed, miss.cause, miss.cells) for miss in found.misses] == [
        (5, "escaped", [1, 2]),
        (6, "escaped", [1, 2]),
    ]
    assert draw_misses(found).axes[0].get_title("left") == "The evader escaped: 2"
    assert "escaped" not in diagnose(door(), 1, step_limit=1).by_cause()
    written = []
    monkeypatch.setattr(
        ImageDraw.ImageDraw, "text", lambda _, at, text, *a, **k: written.append(text)
    )
    assert replay(door(), "escape.gif").escaped
    assert written[-1] == "Step 2: escaped"


@pytest.mark.parametrize("role", ["pursuer", "evader"])
def test_a_round_on_the_page_scores_an_escape_as_the_limit(role):
    duel = Duel(door(), role, seed=0)
    list(duel.finish())
    assert {score.steps / score.episodes for score in duel.scores.values()} == {10}
    assert duel.scores[YOU].episodes == 1
