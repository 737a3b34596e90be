"""Commands replace only what they wrote, and hold no more of a large output than they must."""

import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import pursuit, refusal, result_of
from games import rows
from PIL import Image, ImageSequence

from pursuit.batch import learning_curve, save_run
from pursuit.batch.runs.reuse import load_for_play
from pursuit.model import PursuitModel, parse_map
from pursuit.model.drawing.images import draw_board
from pursuit.model.frozen_play.evaluation import frozen


@pytest.fixture
def run():
    model = PursuitModel(seed=0, pursuer="chase", step_limit=12, engine="mesa")
    model.train(1)
    save_run(model, "run")
    return model


@pytest.mark.parametrize(
    ("command", "name"),
    [("replay run --out", "a.gif"), ("diagnose run --episodes 2 --out", "a.png")],
)
def test_a_picture_replaces_only_its_own_kind(run, command, name):
    for write in (Image.new("P", (3, 3)).save, lambda name: Path(name).write_text("notes")):
        write(name)
        before = Path(name).read_bytes()
        assert f"{name} exists" in refusal(command, name)
        assert Path(name).read_bytes() == before
    Path(name).unlink()
    pursuit(command, name)
    before = Path(name).read_bytes()
    pursuit(command, name, "--seed", 5)
    assert Path(name).read_bytes() != before


def test_diagnose_leaves_the_curve_and_steps_round_a_file_with_its_default_name(run):
    assert "exists" in refusal("diagnose run --out run/curve.png")
    Path("run/misses.png").write_text("mine")
    for _ in range(2):
        assert Path(result_of("diagnose run --episodes 2")["figure"]).name == "misses-2.png"
    assert Path("run/misses.png").read_text() == "mine"


def test_each_frame_of_a_replay_shows_its_step(run):
    pursuit("replay run --out a.gif")
    with frozen(run), Image.open("a.gif") as animation:
        run.start_episode()
        assert animation.info["loop"] == 0
        for frame in ImageSequence.Iterator(animation):
            shown = np.array(frame.convert("RGB"), int)[:440]
            assert (abs(shown - np.array(draw_board(run))) > 60).mean() < 0.001
            run.step()


def test_opening_a_run_makes_no_second_copy_of_its_table():
    model = PursuitModel(map=parse_map(("." * 20 + "\n") * 20), seed=0)
    save_run(model, "run")
    tracemalloc.start()
    try:
        agent = load_for_play(Path("run")).pursuers[0]
        held, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert np.array_equal(agent.q_table, model.pursuers[0].q_table)
    assert peak - held < agent.q_table.nbytes / 2


def test_episodes_written_in_blocks_are_all_there(monkeypatch):
    monkeypatch.setattr("pursuit.batch.runs.save._NUMBERS_AT_ONCE", 20)
    model = PursuitModel(seed=0, step_limit=3, engine="mesa")
    model.train(10)
    save_run(model, "run")
    assert pd.read_csv("run/episodes.csv", engine="pyarrow").equals(rows(model))


def test_a_long_curve_samples_its_dots_but_averages_every_episode():
    rewards = pd.Series(np.random.default_rng(0).integers(-200, 10, 200_000))
    dots, key, mean = learning_curve(pd.DataFrame({"reward": rewards})).axes[0].lines
    assert (len(dots.get_xdata()), key.get_label()) == (50_000, "One episode in every 4")
    expected = rewards.rolling(4000, min_periods=1).mean()[mean.get_xdata() - 1]
    assert np.allclose(mean.get_ydata(), expected)


def test_too_little_memory_for_frozen_play_is_refused_before_training():
    assert "max_memory" in refusal("train --n-evaders 50 --episodes 10 --max-memory 0.002")
    assert not list(Path().iterdir())
