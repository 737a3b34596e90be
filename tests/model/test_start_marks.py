import pytest

from pursuit.agents import InputError
from pursuit.model import parse_map
from pursuit.model.settings.config import ConfigFile, settings_toml
from pursuit.model.settings.settings import Settings

MARKED = "P.#E\n..P.\nP...\n"


def test_marks_are_floor_and_are_listed_by_x_and_then_y():
    game_map = parse_map(MARKED)
    assert game_map.pursuer_starts == ((0, 0), (0, 2), (2, 1))
    assert game_map.evader_starts == ((3, 2),)
    assert (game_map.free_cells, game_map.cut_off_cells) == (11, 0)


def test_marks_tell_maps_apart():
    plain = parse_map("..#.\n....\n....")
    assert plain.pursuer_starts == plain.evader_starts == ()
    assert len({plain, parse_map(MARKED), parse_map(MARKED.lower())}) == 2


def test_marks_are_saved(tmp_path):
    assert parse_map(MARKED).text() == MARKED
    path = tmp_path / "config.toml"
    path.write_text(settings_toml(Settings.create(map=parse_map(MARKED))))
    assert ConfigFile(path).settings()["map"].evader_starts == ((3, 2),)


def test_a_mark_on_cut_off_floor_is_refused():
    with pytest.raises(InputError, match="mark in row 1, column 4 is cut off"):
        parse_map("P.#E\n..##")
