from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pursuit.agents import InputError
from pursuit.model import PursuitModel, Settings, load_map, parse_map

ROWS = ("..#.", "#...", "....")
WALLS = np.array([[mark == "#" for mark in row] for row in ROWS])


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("%%%%%\n%P.o%\n% %G%\n%%%%%", "##### #E..# #.#P# #####"),
        ("%%%%%\n P.G\n%%%%%", "##### .E.P. #####"),
        ("## ##\n#A  #\n# # B\n#####", "##.## #...# #.#.. #####"),
        ("#####\n# #\n#   #\n#####", "##### #.#.. #...# #####"),
        (" # B\n #\nA  #", ".#.. .#.. ...#"),
        (" # #\n    \n# # ", ".#.# .... #.#."),
        ("# # # #\n#     #\n# # # #", "#### #..# ####"),
        ("# . .\n. . #", "#.. ..#"),
        ("███\nS G\n███", "### ... ###"),
        ("XXSXX\nX   X\nXXGXX", "##.## #...# ##.##"),
        ("0,1,F\nS,0,0\nP,1,E", ".#. ... P#E"),
        ("0 1 0\nS 0 0\n0 1 G", ".#. ... .#."),
        ("height 2\nwidth 3\nmap\n.E@\nSE.", "..# ..."),
    ],
)
def test_layouts_and_mazes(text, rows):
    for saved in text, text.replace("\n", "  \r\n"), f"A small level\n{text}\n\n":
        assert parse_map(saved).rows == tuple(rows.split())


@pytest.mark.parametrize("kind", [int, float, bool])
@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("index", [True, False])
@pytest.mark.parametrize("columns", [None, [*"apex"], ["c0", "c1", "c2", "c3"], [1, 2, 3, 4]])
def test_a_grid_saved_by_pandas(kind, header, index, columns):
    frame = pd.DataFrame(WALLS.astype(kind), columns=columns)
    assert parse_map(frame.to_csv(header=header, index=index)).rows == ROWS


def test_zero_and_one_alone_are_cells_and_not_labels():
    assert parse_map("0,1\n1,0").rows == (".#", "#.")
    assert parse_map(",0,1\n0,0,1\n1,0,0").rows == (".#", "..")
    assert parse_map("row,0,1\n0,0,1\n1,0,0").rows == (".#", "..")


@pytest.mark.parametrize(
    ("text", "walls", "rows"),
    [
        ("0,2,0\n1,0,0", "12", ".#. #.."),
        ("0,2,0\n1,0,0", "1,2", ".#. #.."),
        ("0,2,0\n1,0,0", 1, "... #.."),
        ("0,1,1\n1,1,0", "0", "#.. ..#"),
        ("0 255 2\n-1 5 0", [255, -1], ".#. #.."),
        ("+-+\n|P|\n+ +", "+-|", "### #P# #.#"),
        ("height 1\nwidth 3\nmap\nWE@", "@", "..#"),
    ],
)
def test_walls_lists_every_mark_that_is_wall(text, walls, rows):
    assert Settings.create(map=text, walls=walls).map.rows == tuple(rows.split())


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,0,0\n1,2,0", "line 2: '2'.* marks are '0' '1' '2'.* --walls \"1,2\""),
        ("..T.\n@.T.", "'T'.*--walls"),
        ("B..B\n....", "'B'.*--walls"),
        ("0,X\n1,0", "'X'.*--walls"),
        ("#####\n#  #\n#   #\n#####", "line 2: this row has 4 cells"),
        (" # #\n\n# # ", "line 2: this empty line"),
        ("episode,steps,reward\n1,12,-1.0\n2,200,-200.0", "a table of figures, not a map"),
        ("version 1\n0\tcave.map\t9\t9\t1\t1\t2\t2\t1.41", "a scenario, not a map.*cave.map"),
        ("alpha = 0.5\nevader = 'hide'", "words, not a map"),
        ("PK\x03\x04", "a workbook"),
        ("0,1\n" * 30_000, "too large"),
        ("0," * 2049, "too large"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_a_refusal_names_the_cause(text, message):
    Path("file").write_text(text)
    with pytest.raises(InputError, match=f"^file.*{message}"):
        load_map("file")


def test_walls_that_mean_nothing_are_refused():
    with pytest.raises(InputError, match="walls is '7', but the map's marks are '0' '1'"):
        parse_map("01\n00", walls="7")
    with pytest.raises(InputError, match="give map too"):
        Settings.create(walls="1")


@pytest.mark.parametrize("name", ["m.png", "m.pgm", "m.BMP", "m.gif", "m.tiff"])
def test_only_near_white_is_floor(name):
    greys = [[254, 255, 205, 240], [0, 254, 254, 254], [254] * 4]
    Image.fromarray(np.array(greys, dtype=np.uint8)).save(name)
    assert load_map(name).rows == ROWS


@pytest.mark.parametrize(
    ("wall", "floor"),
    [
        (np.uint16(52_000), np.uint16(65_000)),
        (np.uint8([255, 255, 0]), np.uint8([255, 255, 255])),
        (np.uint8([0, 0x72, 0xB2]), np.uint8([255, 255, 255])),  # a pursuer's colour
        (np.uint8([0, 0, 0, 255]), np.uint8([0, 0, 0, 0])),
        (np.uint8([255, 255, 255, 0]), np.uint8([255, 255, 255, 255])),
    ],
)
def test_images_in_other_modes(wall, floor):
    Image.fromarray(np.array([floor, wall])[WALLS.astype(int)]).save("m.png")
    assert load_map("m.png").rows == ROWS


def test_images_that_are_no_map():
    Image.new("1", (2049, 1), 1).save("wide.png")
    Image.new("L", (4, 4), 200).save("grey.png")
    Path("cut.png").write_bytes(Path("grey.png").read_bytes()[:45])
    for name, message in {"wide": "too large", "grey": "near white", "cut": "damaged"}.items():
        with pytest.raises(InputError, match=f"{name}.png: .*{message}"):
            load_map(f"{name}.png")


@pytest.mark.parametrize(
    "given",
    [
        "\n    ..#.\n    #...\n    ....\n    ",
        ROWS,
        [f"{row}\n" for row in ROWS],
        [[*row] for row in ROWS],
        WALLS,
        WALLS.astype(float),
        WALLS.astype(int).tolist(),
        pd.DataFrame(WALLS),
    ],
)
def test_a_map_from_python(given):
    assert PursuitModel(map=given).settings.map.rows == ROWS


def test_long_text_is_a_map_and_not_a_path():
    assert Settings.create(map=("." * 100 + "\n") * 100).map.free_cells == 10_000
    assert Settings.create(map="." * 300).map.width == 300


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ("word" * 2000, "neither a built-in map nor a file"),
        ("~nobody-at-all/m.txt", "neither a built-in map nor a file"),
        ([[0, 1], [0]], "line 2: this row has 1 cells"),
        (np.array([[0, 2]]), "walls="),
        (np.zeros((2, 2, 3)), "two dimensions"),
        (np.zeros((1, 2049)), "too large"),
        (np.zeros(4), "expected a name"),
        ([], "expected a name"),
        (7, "expected a name"),
    ],
    ids=lambda value: repr(value)[:16],
)
def test_what_python_gives_that_is_no_map(given, message):
    with pytest.raises(InputError, match=message):
        Settings.create(map=given)
