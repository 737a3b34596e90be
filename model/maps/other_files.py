"""Say what a file is, and what to do with it, where it is taken for a map and is none."""

import re

from .labels import NAME, is_title
from .map import MapError
from .marks import NUMERIC, mark_of

_BY_FIRST_BYTES = {
    b"PK\x03\x04": "a workbook or another zip archive, not a map. Save a map's sheet as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook or a document, not a map. Save a map's sheet as CSV",
    b"\x93NUMPY": "a NumPy file, not a map file. In Python, give map=numpy.load(…)",
    b"PAR1": "a Parquet table, not a map",
    b"%PDF": "a PDF document, not a map",
    b"\x89PNG": "an image. To have it read as one, let its name end in .png",
}
_YAML_ENTRY = re.compile(r"^[ \t-]*(\w+):(?:[ \t]+(.*))?$", re.MULTILINE)
_FROM_TILED = "If it is from Tiled, export the layer of walls as CSV."


def refuse_binary(data: bytes) -> None:
    for start, what in _BY_FIRST_BYTES.items():
        if data.startswith(start):
            raise MapError(f"this is {what}.")


def refuse_structured(lines: list[str]) -> None:
    """Refuse YAML, JSON and XML, which `walls` could otherwise turn into a drawing."""
    text = "\n".join(line[:300] for line in lines).lstrip()
    entries = dict(_YAML_ENTRY.findall(text))
    if {"image", "resolution"} <= entries.keys():
        image = entries["image"].partition(" #")[0].strip("'\" ")
        is_negated = entries.get("negate", "").lower().startswith(("1", "true"))
        raise MapError(
            f"this is the YAML file that describes a ROS map. Give its image, {image!r}, as the map"
            + (", once you have inverted it so that free space is white." if is_negated else ".")
        )
    if {"dimensions", "obstacles"} <= entries.keys() or {"agents", "goal"} <= entries.keys():
        raise MapError(
            "this is a path-finding (MAPF) problem in YAML, not a grid. Give the .map file that it "
            "was made from or, in Python, an array with 1 at each of its obstacles and 0 elsewhere."
        )
    if re.match(r"<\?xml|<map\s", text):
        raise MapError(f"this is XML, not a grid. {_FROM_TILED}")
    if re.match(r'\{\s*"\w+"\s*:', text):
        raise MapError(f"this is JSON, not a grid. {_FROM_TILED}")


def refuse_words(lines: list[str]) -> None:
    """Say what a text is, in place of what would be wrong with it as a map."""
    if len(lines) < 2:
        return
    if lines[0].lower().startswith("version") and (named := re.search(r"\S+\.map", lines[1])):
        raise MapError(f"this is a scenario, not a map. It lists routes on {named[0][:80]!r}.")
    names, figures = (list(map(mark_of, re.split("[,;\t]", line))) for line in lines[:2])
    is_named = len({*filter(NAME.fullmatch, names)}) >= max(3, len(names) - 1)
    is_named = is_named and not {*names} & {*figures}
    if is_named and len(figures) == len(names) and len({*figures} - NUMERIC.keys()) > 1:
        raise MapError(f"this is a table of figures, not a map. It begins {lines[0][:40]!r}.")
    in_words = sum(is_title(line) and not line.isupper() for line in lines)
    if in_words > max(len(lines) / 2, lines[-1].count("#")):
        raise MapError(f"this is text in words, not a map. It begins {lines[0][:40]!r}.")
