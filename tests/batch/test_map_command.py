from pathlib import Path

import pandas as pd
import pytest
from commands import pursuit, refusal, result_of
from PIL import Image

from pursuit.batch import load_run, sweep
from pursuit.batch.runs.folder import holds_run
from pursuit.model import Settings, load_map
from pursuit.model.settings.config import ConfigFile, settings_toml

MARKED = "P.#E\n....\nP...\n"
SHORT = "--episodes 2 --frozen-episodes 2 --engine mesa"


def test_start_marks_are_shown():
    Path("m.txt").write_text(MARKED)
    assert MARKED in pursuit("map m.txt").stdout
    result = result_of("map m.txt")
    assert (result["pursuer_starts"], result["evader_starts"]) == ([[0, 0], [0, 2]], [[3, 2]])


@pytest.mark.parametrize(
    ("flag", "unit"), [("", 40), *((f"--cell-pixels {n}", n) for n in (1, 9, 12))]
)
def test_a_picture_is_read_back_as_its_map(flag, unit):
    Path("m.txt").write_text(MARKED)
    pursuit(f"map m.txt --out m.png {flag}")
    with Image.open("m.png") as picture:
        assert picture.size == (4 * unit, 3 * unit)
    assert load_map("m.png").text() == MARKED


def test_a_picture_replaces_only_its_like():
    pursuit("map ring --out m.png")
    pursuit("map maze --out m.png")
    assert load_map("m.png") == load_map("maze")
    Image.new("L", (3, 3), 255).save("mine.png")
    assert "exists" in refusal("map mine.png --out mine.png")
    assert "at most 204" in refusal("map open --out m.png --cell-pixels 205")


def test_walls_reach_runs_settings_files_and_sweeps():
    Path("m.csv").write_text("0,2,0\n0,0,0\n1,0,0")
    Path("s.toml").write_text('map = "m.csv"\nwalls = 12')
    assert "--walls" in refusal("map m.csv")
    assert result_of("map m.csv --walls 12")["rows"] == [".#.", "...", "#.."]
    pursuit(f"train --config s.toml --walls 2 --out run {SHORT}")
    assert load_run("run").settings.map.rows == (".#.", "...", "...")
    assert ConfigFile(Path("s.toml")).settings()["map"].free_cells == 7
    pursuit("evaluate run --map m.csv --walls 2 --episodes 2")
    line = f"sweep --vary map=m.csv,maze:5x5:1 --seeds 1 --workers 1 --out sweep {SHORT}"
    pursuit(f"{line} --walls 12")
    assert pd.read_csv("sweep/runs.csv")["map"].tolist() == ["m.csv", "maze:5x5:1"]
    assert "map" in refusal(f"{line} --walls 1")


def test_a_sweep_tells_unnamed_maps_apart_by_their_marks():
    maps = [["P..", "..E"], ["E..", "..P"]]
    sweep({"map": maps}, 1, "out", episodes=2, frozen_episodes=2, engine="mesa", workers=1)
    assert pd.read_csv("out/runs.csv")["map"].nunique() == 2


def test_the_largest_map_is_saved_and_read_again():
    game_map, config = load_map("scatter:2048x2048:1"), Path("config.toml")
    config.write_text(settings_toml(Settings.create(map=game_map, seed=0)))
    assert ConfigFile(config).settings()["map"] == game_map


def test_a_run_with_its_own_map_is_known_by_its_settings_alone():
    Path("config.toml").write_bytes(settings_toml(Settings.create(map=MARKED, seed=0)).encode())
    assert holds_run(Path())
