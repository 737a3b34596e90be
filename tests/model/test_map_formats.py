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
        ("o---o---o\n| G   G |\no   o   o\n| S | P\no---o---o", "##### #...# #.#.# #.#P. #####"),
        ("+---+\n| E |\n+   +", "### #E# #.#"),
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
        ("0 −1\n−1 −1", "-1", ".# ##"),
        ("+---+\n|   |\n+---+", "+-|", "##### #...# #####"),
        ("+-+\n|P|\n+ +", "+-|", "### #P# #.#"),
        ("height 1\nwidth 3\nmap\nWE@", "@", "..#"),
    ],
)
def test_walls_lists_every_mark_that_is_wall(text, walls, rows):
    assert Settings.create(map=text, walls=walls).map.rows == tuple(rows.split())


@pytest.mark.parametrize(
    ("text", "walls", "rows"),
    [
        ("0,1,2,3\n8,-1,-1,9\n5,6,6,7", "012356789", "#### #..# ####"),
        ("1,7,7\n2,0,0\n3,7,7", "1237", "### #.. ###"),
        ("7,1,2\n1,0,0\n2,0,0", "127", "### #.. #.."),
        ("-1,0,1\n0,-1,-1\n1,-1,-1", "0,1", ".## #.. #.."),
        ("S,0,1\n0,0,0\n1,0,G", None, "..# ... #.."),
        ("S,F,H\nF,F,F\nH,F,G", "H", "..# ... #.."),
        ("NW,N,NE\n.,.,.", "NW,N,NE", "### ..."),
        ("tree,ice,ice\nice,0,0\nice,0,0", "tree", "#.. ... ..."),
        ("0,1,2,3\n0,2,0,0\n1,0,0,0", "12", ".#.. #..."),
        ("0,1,2\n0,255,0\n0,0,0", "255", ".#. ..."),
    ],
)
def test_only_what_cannot_be_cells_is_left_out(text, walls, rows):
    assert parse_map(text, walls=walls).rows == tuple(rows.split())


@pytest.mark.parametrize(
    ("text", "walls", "message"),
    [
        ("0,1,2,3\n8,-1,-1,9\n5,6,6,7", "56789", "line 1: the first row counts from 0 to 3"),
        ("0,2,0\n1,0,0\n2,0,1", "12", "line 1: the first column counts from 0 to 2"),
        ("SFHFF\nFHFF\nFFHG", "H", "line 2: this row has 4 cells"),
        (",1,0\n0,0,0\n1,0,0", None, "line 1: a cell is empty"),
    ],
)
def test_what_could_be_cells_or_labels_is_refused(text, walls, message):
    with pytest.raises(InputError, match=message):
        parse_map(text, walls=walls)


@pytest.mark.parametrize("walls", [None, "a"])
@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "image: 'a b.pgm'  # lab\nresolution: 0.05\nnegate: 0",
            "ROS map.*'a b.pgm', as the map.$",
        ),
        ("resolution: 0.05\r\nimage: a.png\r\nnegate: 1", "'a.png'.*inverted"),
        ("map:\n  dimensions: [3, 3]\n  obstacles:\n  - [1, 1]", r"\(MAPF\) problem in YAML"),
        ("agents:\n" + "- goal: [1, 1]\n  start: [0, 0]\n" * 200, r"\(MAPF\) problem in YAML"),
        ('<?xml version="1.0"?>\n<map width="3">', "XML.*Tiled"),
        ('{\n "height": 3,\n "layers": []\n}', "JSON.*Tiled"),
    ],
    ids=lambda value: repr(value[:16]),
)
def test_other_programs_files_are_told_what_they_are(text, message, walls):
    with pytest.raises(InputError, match=message):
        parse_map(text, walls=walls)


@pytest.mark.parametrize(
    "lake",
    [
        np.asarray(["SFHF", "HFFF", "FFFG"], dtype="c"),
        np.asarray([b"SFHF", b"HFFF", b"FFFG"]),
        np.asarray(["S H ", "H   ", "   G"], dtype="c"),
        ["SFHF", "HFFF", "FFFG"],
    ],
)
@pytest.mark.parametrize("walls", ["H", b"H", [b"H"]])
def test_bytes_are_marks_too(lake, walls):
    assert Settings.create(map=lake, walls=walls).map.rows == ROWS


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("0,0,0\n1,2,0", "line 2: '2'.* marks are '0' '1' '2'.* --walls \"1,2\""),
        ("..T.\n@.T.", "'T'.*--walls"),
        ("B..B\n....", "'B'.*--walls"),
        ("SFFF\nFHFH\nHFFG", '--walls "H"'),
        ("0,1,2\n-1,-1,7\n5,-1,7", '--walls "0,1,2,5,7"'),
        ("o--o--o\n|G  G |\no--o--o", r'--walls "-O\|"'),
        ("0,X\n1,0", "'X'.*--walls"),
        ("#####\n#  #\n#   #\n#####", "line 2: this row has 4 cells"),
        (" # #\n\n# # ", "line 2: this empty line"),
        ("episode,steps,reward\n1,12,-1.0\n2,200,-200.0", "a table of data, not a map"),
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


@pytest.mark.parametrize("header", ["3,6\n10\n9\n900", "3 6"])
def test_a_header_of_numbers_is_named_and_the_hint_works(header):
    rows, lines = "......\n.r@@r.\n......", header.count("\n") + 1
    with pytest.raises(InputError, match=f"starts after line {lines}. Delete the numbers"):
        parse_map(f"{header}\n{rows}", walls="@")
    assert parse_map(rows, walls="@").free_cells == 16
