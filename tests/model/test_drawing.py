import numpy as np
import pytest
from games import game
from PIL import Image, ImageColor, ImageSequence

from pursuit.batch import replay
from pursuit.model import PursuitModel
from pursuit.model.drawing import palette
from pursuit.model.drawing.images import Painter, draw_board
from pursuit.model.frozen_play.evaluation import frozen
from pursuit.model.maps.map import BUILT_IN


def pixels_of(colour, image):
    return (np.array(image) == ImageColor.getrgb(colour)).all(axis=2)


@pytest.mark.parametrize("name", [*BUILT_IN, "maze:13x7:0", "rooms:41x39:0", "." * 301])
def test_a_frame_has_even_sides(name):
    width, height = draw_board(PursuitModel(map=name, pursuer="random")).size
    assert width % 2 == height % 2 == 0


@pytest.mark.parametrize("side", [100, 249, 2048])
def test_agents_at_the_edge_of_a_large_map_are_whole_in_a_bounded_picture(side):
    corridor = "P" + "." * (side - 2) + "E"
    image = draw_board(game((0, 0), (side - 1, 0), map=corridor, pursuer="random"))
    assert max(image.size) <= 1024
    for colour in palette.PURSUER, palette.EVADER:
        rows, columns = pixels_of(colour, image).nonzero()
        assert len(rows) > image.width / 20
        assert 0 < columns.min() < columns.max() < image.width - 1


def test_each_cell_has_its_colour_with_north_at_the_top():
    image = draw_board(game((0, 0), (3, 0), map="P#.E\n.#..\n....", pursuer="random"))
    unit = image.width // 4
    expected = {
        (0, 0): palette.PURSUER_START,
        (1, 0): palette.WALL,
        (2, 0): palette.FLOOR,
        (3, 0): palette.EVADER_START,
        (1, 2): palette.LIT,
    }
    for (column, row), colour in expected.items():
        assert pixels_of(colour, image)[row * unit + 9, column * unit + 9]


@pytest.mark.parametrize("name", ["thesis", "scatter:249x7:1", "." * 2000])
def test_a_picture_that_is_painted_over_is_the_same_as_a_new_one(name):
    model = PursuitModel(map=name, pursuer="chase+random", n_evaders=2, step_limit=9, seed=0)
    painter = Painter(model.settings.map)
    for _ in range(14):
        assert painter.draw(model).tobytes() == draw_board(model).tobytes()
        model.step()


def test_a_replay_keeps_every_colour_of_a_plain_frame(tmp_path):
    model = PursuitModel(map="open", pursuer="chase", seed=0)
    replay(model, tmp_path / "a.gif", step_limit=2)
    with frozen(model), Image.open(tmp_path / "a.gif") as animation:
        model.start_episode()
        frames = [np.array(frame.convert("RGB")) for frame in ImageSequence.Iterator(animation)]
        assert np.array_equal(frames[0][:440], draw_board(model))
