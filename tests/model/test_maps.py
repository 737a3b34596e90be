from pathlib import Path

import pytest

from pursuit.agents import InputError
from pursuit.agents.errors import PursuitWarning
from pursuit.model import PursuitModel, load_map, parse_map
from pursuit.model.maps.map import GRIDS

CLEAN = ("..#.", "#...", "....")


def read(text):
    path = Path("a folder é") / "the map.txt"
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text.encode())
    return load_map(path)


@pytest.mark.parametrize(
    "text",
    [
        "..#.\n#...\n....",
        "..x.\n*...\n....\n",
        "\ufeff\r\n..@.  \r\nX...\r\n....\r\n\r\n",
        "  ..#.\n  #...\n  ....",
        "My first map\n\n..#.\n#...\n....",
        ".,.,#,.\n#,.,.,.\n.,.,.,.",
        "0010\n1000\n0000",
        "0 0 1 0\n1 0 0 0\n0  0 0 0",
        "0,0,1,0\n1,0,0,0\n0,0,0,0\n,,,\n",
        "0;0;1;0;\n;;;;\n1;0;0;0;\n0;0;0;0;",
        "\t0\t0\t1\t0\n\t1\t0\t0\t0\n\t0\t0\t0\t0",
        '"0","0","1","0"\n"1","0","0","0"\n"0","0","0","0"',
        "0.0e+00 0.0 1.0E+00 0\n1.000 0 0 0\n0 0 0 0",
        "0,0;0,0;1,0;0,0\n1,000;0;0;0\n0;0;0;０",
        '"0,0",0,"1,0",0\n1,0,0,0\n0,0,0,0',
        "sep=|\r\n0|0|1|0\r\n1|0|0|0\r\n0|0|0|0",
        '"0,0,1,0"\n"1,0,0,0"\n"0,0,0,0"',
        "sep=;\n0;0;1;0\n1;0;0;0\n0;0;0;0",
        "# saved by numpy\n0 0 1 0\n1 0 0 0\n0 0 0 0",
        "Floor plan,,,\n0,0,1,0\n1,0,0,0\n0,0,0,0",
        "type octile\nheight 3\nwidth 4\nmap\n.GT.\n@S..\n....",
        "WIDTH 4\r\nHeight 3\r\nTYPE octile\r\nMap\r\n..t.\r\nw.g.\r\n....\r\n",
        "Arena three\nheight 3\nwidth 4\nmap\n..O.\nT...\n....",
    ],
)
def test_a_map_as_people_save_it(text):
    assert read(text).rows == CLEAN


def test_a_space_is_floor_inside_a_border():
    assert read("####\n#  #\n# .#\n####").rows == ("####", "#..#", "#..#", "####")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("....\n...\n....", "line 2: this row has 3 cells"),
        ("....\n\n..?.\n....", r"line 3: '\?' could be floor or wall"),
        ("....\n. ..\n....", "line 2: a space"),
        ("XOXO\n....\n....", "line 1.*title"),
        ("MAZE\n....\n....", "line 1.*title"),
        ("#DIV/0!,0,1\n0,0,0\n0,0,0", "line 1"),
        ("..#. start here\n....\n....", "line 1"),
        ("2024\n0010\n0000", "line 1"),
        ("0,2,1\n0,1,0\n0,0,0", "line 1: '2'"),
        ("0,0,0\n0,,0\n0,0,0", "line 2"),
        ("0,0;1,0", "line 1.*two separators"),
        ("0,0;0,5\n0,0;0,0", "line 1: '0,5'.*fraction"),
        ("0,0 1,0\n0,0 0,0", "line 1.*second separator"),
        ("0 0\n0 0.5", "line 2: '0.5'"),
        ("height 3\nwidth 2\nmap\n..\n..", "line 1: the header says height 3, but the map has 2"),
        ("height 2\nwidth 3\nmap\n..\n..", "line 2: the header says width 3"),
        ("height 2\nmap\n..\n..", "no 'width' line"),
        ("height 0\nwidth 0\nmap", "line 1"),
        ("##\n##", "no floor"),
        ("\n \n", "empty"),
        ("." * 2049, "too large"),
    ],
)
def test_what_is_ambiguous_is_refused_with_its_file_and_line(text, message):
    with pytest.raises(InputError, match=f"the map.txt.*{message}"):
        read(text)


def test_files_that_are_no_map_at_all():
    with Path("huge").open("wb") as file:
        file.truncate(2**30)
    Path("binary").write_bytes(b"..\n\xff\xfe")
    faults = {"huge": "32 MiB", "binary": "line 2.*UTF-8", "theses": "mean 'thesis'", ".": r"\.: "}
    for name, message in faults.items():
        with pytest.raises(InputError, match=message):
            load_map(name)


def test_north_is_at_the_top():
    assert parse_map("#..\n...").walls.tolist() == [[False, True], [False, False], [False, False]]


def test_only_the_largest_region_is_played_and_the_user_is_told():
    with pytest.warns(PursuitWarning, match="cut off.*3 cells"):
        model = PursuitModel(map=parse_map("#.#..\n#.###\n###.#"))
    assert model.board.positions == ((1, 1), (1, 2))  # the first of two equal regions


@pytest.mark.parametrize("name", GRIDS)
def test_built_in_maps_are_connected(name):
    assert load_map(name.upper()).cut_off_cells == 0
