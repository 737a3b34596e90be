import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from commands import pursuit, refusal, result_of
from games import Always, assert_same_run
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LogNorm, to_rgb
from matplotlib.figure import Figure

from pursuit.agents import InputError
from pursuit.batch import draw_cell_counts
from pursuit.batch.figures import heat_maps
from pursuit.model.drawing import palette
from pursuit.model.frozen_play import evaluation
from pursuit.model.frozen_play.cell_counts import cell_counts
from pursuit.model.frozen_play.evaluation import evaluate
from pursuit.model.frozen_play.frozen_tables import trajectories
from pursuit.model.maps.reading import parse_map
from pursuit.model.pursuit_model import PursuitModel

TEAMS = {"pursuer": "chase", "evader": "random", "n_pursuers": 2, "n_evaders": 2, "seed": 0}


def walking_east(text, **settings):
    """The pursuers walk east, and the evaders push against the wall to the north."""
    model = PursuitModel(map=parse_map(text), engine="mesa", **settings)
    for team, offset in (model.pursuers, (1, 0)), (model.evaders, (0, 1)):
        for agent in team:
            agent.strategy = Always([*map(tuple, model.board.offsets)].index(offset))
    return model


def along_the_top(counts):
    return [each[:, -1].tolist() for each in (counts.pursuers, counts.evaders, counts.captures)]


def test_one_against_one_by_hand():
    model = walking_east("P..E.\n#.###")
    counts = cell_counts(model, 2)
    assert along_the_top(counts) == [[2, 2, 2, 2, 0], [0, 0, 0, 8, 0], [0, 0, 0, 2, 0]]
    assert counts.pursuers.shape == model.board.walls.shape
    assert not any(each[:, 0].any() for each in counts[:3])


def test_a_caught_evader_is_counted_no_further():
    counts = cell_counts(walking_east("PE..E", n_evaders=2), 3)
    assert along_the_top(counts) == [[3] * 5, [0, 6, 0, 0, 15], [0, 3, 0, 0, 3]]


def test_a_capture_from_a_distance_is_on_the_evader_s_cell():
    counts = cell_counts(walking_east("P..E.", capture_range=1), 1)
    assert along_the_top(counts) == [[1, 1, 1, 0, 0], [0, 0, 0, 3, 0], [0, 0, 0, 1, 0]]


def test_a_miss_is_counted_up_to_the_limit():
    counts = cell_counts(walking_east("E.P."), 1, step_limit=4)
    assert along_the_top(counts) == [[0, 0, 1, 4], [5, 0, 0, 0], [0] * 4]
    assert draw_cell_counts(counts, "captures").axes[0].get_title("left") == "Captures: 0"


@pytest.mark.parametrize("engine", ["mesa", pytest.param("compiled", marks=pytest.mark.slow)])
def test_these_are_the_episodes_that_evaluate_scores(engine, monkeypatch):
    model, untouched = (PursuitModel(**TEAMS, engine=engine) for _ in range(2))
    play = {"episodes": 12, "seed": 5, "step_limit": 15}
    steps, means = trajectories(model, **play), evaluate(model, **play)
    monkeypatch.setattr(evaluation, "NUMBERS_AT_ONCE", 3000)  # several blocks
    counts = cell_counts(model, **play)
    assert counts.pursuers.sum() == 2 * (means["total_steps"] + 12)
    expected = np.zeros((3, *model.board.walls.shape), int)
    for _, episode in steps.groupby("episode"):
        for number in 1, 2:
            for row in episode.to_dict("records"):
                expected[0, row[f"pursuer_{number}_x"], row[f"pursuer_{number}_y"]] += 1
            for row in episode.to_dict("records"):
                x, y, caught = (row[f"evader_{number}_{name}"] for name in ("x", "y", "caught"))
                expected[1:, x, y] += 1, caught
                if caught:
                    break
    assert np.array_equal(counts[:3], expected)
    assert 0 < counts.captures.sum() < 24
    assert_same_run(model, untouched)


@pytest.mark.slow
def test_the_memory_does_not_grow_with_the_episodes():
    model, peaks = PursuitModel(pursuer="random", engine="compiled"), []
    cell_counts(model, 1)
    for episodes in 1000, 10_000:
        tracemalloc.start()
        cell_counts(model, episodes)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.2 * peaks[0]


def test_each_cell_is_drawn_in_its_place():
    figure = draw_cell_counts(cell_counts(walking_east("P..E.\n#.###"), 1), "captures")
    (canvas := FigureCanvasAgg(figure)).draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3] / 255

    def colour_at(*cell):
        x, y = figure.axes[0].transData.transform(cell).astype(int)
        return pytest.approx(pixels[y, x].tolist(), abs=0.01)

    assert colour_at(0, 0) == to_rgb(palette.WALL)
    assert colour_at(1, 0) == [1, 1, 1]
    assert colour_at(2, 1) == [1, 1, 1]
    assert colour_at(3, 1) == heat_maps._SHADES(1.0)[:3]


def test_a_wide_range_has_a_logarithmic_scale():
    for limit, is_logarithmic in (10, False), (50, True):
        counts = cell_counts(walking_east("E.P."), 1, step_limit=limit)
        shading = draw_cell_counts(counts, "pursuers").axes[0].images[0]
        assert isinstance(shading.norm, LogNorm) == is_logarithmic


def test_a_lone_capture_on_a_large_map_is_a_dot():
    counts = cell_counts(walking_east("P.E" + "." * 150), 1)
    (dots,) = draw_cell_counts(counts, "captures").axes[0].collections
    assert dots.get_offsets().tolist() == [[2, 0]]


def test_one_map_on_axes_of_your_own():
    counts, axes = cell_counts(walking_east("P.E"), 1), Figure().subplots()
    assert draw_cell_counts(counts, "evaders", axes) is axes.figure
    assert axes.images[0].get_array().tolist() == [[None, None, 3]]
    for wrong in {"of": "walls"}, {"ax": axes}:
        with pytest.raises(InputError, match="pursuers, evaders or captures"):
            draw_cell_counts(counts, **wrong)


PLAY = "evaluate --pursuer chase --engine mesa --episodes 4 --seed 3 --step-limit 9"


@pytest.mark.slow
@pytest.mark.parametrize("name", ["where.png", "where.pdf", "where.svg"])
def test_the_command_draws_what_it_scores(name, monkeypatch):
    drawn = []
    monkeypatch.setattr(
        heat_maps,
        "draw_cell_counts",
        lambda counts: drawn.append(counts) or draw_cell_counts(counts),
    )
    means = result_of(f"{PLAY} --heat-maps {name}")
    assert means == result_of(PLAY)
    assert drawn[0].pursuers.sum() == means["total_steps"] + 4
    assert drawn[0].captures.sum() == means["capture_rate"] * 4
    assert f"Wrote {name}." in pursuit(f"{PLAY} --heat-maps {name}").stdout  # over its own


def test_the_command_refuses_a_bad_file_before_it_writes_any():
    Path("mine.png").write_text("mine")
    assert "exists" in refusal(f"{PLAY} --out rows.csv --heat-maps mine.png")
    assert ".png, .pdf or .svg" in refusal(f"{PLAY} --out rows.csv --heat-maps where.csv")
    assert Path("mine.png").read_text() == "mine"
    assert not Path("rows.csv").exists()
