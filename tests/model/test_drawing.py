import numpy as np
import pytest
from games import game
from PIL import ImageColor

from pursuit.model import PursuitModel
from pursuit.model.drawing import palette
from pursuit.model.drawing.images import draw_board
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
