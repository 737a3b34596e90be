import pytest

from pursuit.agents import InputError
from pursuit.model import load_map

KINDS = ("scatter", "maze", "rooms")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("width", "height"), [(5, 5), (6, 9), (32, 17), (40, 40)])
def test_a_recipe_gives_a_connected_map_of_its_size(kind, width, height):
    for seed in range(10):
        game_map = load_map(f"{kind}:{width}x{height}:{seed}")
        assert (game_map.width, game_map.height, game_map.cut_off_cells) == (width, height, 0)
        assert 0.4 * width * height < game_map.free_cells


def test_no_part_of_a_maze_is_lost():
    for seed in range(20):
        assert not load_map(f"maze:21x15:{seed}").walls[::2, ::2].any()


@pytest.mark.parametrize("kind", KINDS)
def test_each_seed_has_its_own_map(kind):
    assert len({load_map(f"{kind}:16x16:{seed}") for seed in range(100)}) == 100


@pytest.mark.parametrize(
    ("recipe", "rows"),
    [
        ("scatter:8x5:7", "#......# .....#.. ...#.... .#...... ........"),
        ("maze:8x5:7", ".#...##. .#.####. .#...... .###.### ........"),
        ("rooms:8x5:7", "........ ....#... ###.#.## ....#... ........"),
    ],
)
def test_a_recipe_keeps_its_map(recipe, rows):
    assert load_map(recipe.upper()).rows == tuple(rows.split())


@pytest.mark.parametrize(
    ("recipe", "message"),
    [
        ("maze:32x32", "a size and a seed"),
        ("scatter", "a size and a seed"),
        ("rooms:8x8:-1", "a size and a seed"),
        ("mazes:8x8:1", "mean 'maze'"),
        ("maze:4x8:1", "5 to 2,048"),
        ("maze:9x2049:1", "5 to 2,048"),
    ],
)
def test_a_bad_recipe_is_explained(recipe, message):
    with pytest.raises(InputError, match=message):
        load_map(recipe)
