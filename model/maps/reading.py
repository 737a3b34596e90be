"""Get a map from wherever a user has it: a name, a recipe, a file, a text, rows or an array."""

import os
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...agents.errors import InputError, suggestion
from ...agents.support.paths import given_path
from ..text_input import LineError, check_length, decode, read_bytes
from .formats import read_rows, refuse_binary
from .map import BUILT_IN, GRAPHS, Map, MapError, built_in_text, check_size
from .marks import as_text, mark_of, translate

MAX_FILE_BYTES = 32 * 2**20

_IMAGE = re.compile(r".*\.(png|p[bgpn]m|bmp|gif|jpe?g|tiff?|webp)", re.IGNORECASE)
_GRAPH_FILES = (".graphml", ".edgelist")
_RECIPE = re.compile(r"(scatter|maze|rooms|open|streets):.*|scatter|streets|\w\w+:\d+x\d+(:\d+)?")


def as_map(value: Any, folder: Path | None = None, walls: Any = None) -> Map:
    """A map from anything that the setting `map` takes. `walls` lists the marks that are wall."""
    match value:
        case Map():
            return value
        case str() if _is_drawing(value):
            return _unnamed(parse_map(value, "map", walls=walls).rows)
        case str() | os.PathLike():
            return load_map(value if isinstance(value, str) else Path(value), folder, walls)
        case {"rows": [*_], "nodes": [*_]}:
            from .graph import GraphMap

            with _blaming("map"):
                return GraphMap.from_stored(value)
        case object(adj=_, nodes=_):  # a NetworkX graph
            from .graph import GraphMap

            with _blaming("map"):
                made = GraphMap.of(value, "graph")
            return replace(made, name=f"graph-{zlib.crc32(made.text().encode()):08x}")
        case {"rows": [*rows]} if all(isinstance(row, str) for row in rows):  # as runs hold it
            return parse_map("\n".join(rows), str(value.get("name", "custom")))
    rows = _listed(value)
    if rows and all(isinstance(row, str | bytes) for row in rows):
        text = "\n".join(as_text(row).rstrip("\r\n") for row in rows)
        return _unnamed(parse_map(text, "map", walls=walls).rows)
    with _blaming("map"):
        check_size(len(rows))
        try:
            grid = [(n, _cells(row)) for n, row in enumerate(rows, 1)]
        except TypeError:
            raise MapError("an array has two dimensions, with one mark for each cell.") from None
        if not any(cells for _, cells in grid):
            raise MapError(
                f"expected a name, a file, text, rows, an array or a graph, not {value!r:.60}."
            )
        return _unnamed(Map(translate(grid, _marks(walls))).rows)


def load_map(source: str | Path, folder: Path | None = None, walls: str | None = None) -> Map:
    """A built-in map, a generated one, or a file. A relative path starts from `folder`."""
    name = str(source).strip().lower()
    if isinstance(source, str) and name in GRAPHS:
        from .graph_sources import famous_graph

        return famous_graph(name)
    if isinstance(source, str) and name in BUILT_IN:
        return parse_map(built_in_text(name), name)
    path = given_path(source, folder)
    if os.path.exists(path):  # noqa: PTH110  Path's own method raises an error for a long name
        return map_from_bytes(read_bytes(path, MAX_FILE_BYTES), path.name, str(path), walls)
    if isinstance(source, str) and _RECIPE.fullmatch(name):
        from .generating import generate

        with _blaming("map"):
            return generate(name)
    hint = "" if path.suffix else f" {suggestion(name[:100], BUILT_IN)}"
    raise InputError(f"{path!s:.300} is neither a built-in map nor a file.{hint}", about="map")


def map_from_bytes(
    data: bytes, name: str, where: str | None = None, walls: str | None = None
) -> Map:
    """A map from the contents of a file, such as an upload."""
    where = where or name
    check_length(data, where, MAX_FILE_BYTES)
    if name.lower().endswith(_GRAPH_FILES):
        from .graph_sources import graph_from_bytes

        with _blaming(where):
            return graph_from_bytes(data, name)
    if _IMAGE.fullmatch(name):
        from .images import image_rows

        with _blaming(where):
            return Map(image_rows(data), name)
    with _blaming(where):
        refuse_binary(data)
    return parse_map(decode(data, where), name, where, walls)


def parse_map(
    text: str, name: str = "custom", where: str | None = None, walls: str | None = None
) -> Map:
    """A map from a text in any of the formats. `where` names the source in messages."""
    with _blaming(where or name):
        return Map(read_rows(text, _marks(walls)), name)


@contextmanager
def _blaming(where: str) -> Iterator[None]:
    try:
        yield
    except LineError as fault:
        raise fault.within(where) from None


def _is_drawing(text: str) -> bool:
    """Whether a text is the map itself. `.` and `..` are folders."""
    return "\n" in text.strip() or (len(text) > 2 and not text.strip().strip(".#PE"))


def _unnamed(rows: tuple[str, ...]) -> Map:
    """A map that is named after its contents, so that a sweep can tell it from others."""
    return Map(rows, f"custom-{zlib.crc32(' '.join(rows).encode()):08x}")


def _listed(value: Any) -> list[Any]:
    """The items of a list, a tuple, an array or a DataFrame. Anything else has none."""
    if hasattr(value, "__array__") and (array := value.__array__()).ndim:
        return array.tolist() if array.ndim == 1 else list(array)
    return list(value) if isinstance(value, list | tuple) else []


def _cells(row: Any) -> list[str]:
    """The marks in a row of an array. A space is a mark there, and not an empty cell."""
    return [mark_of(cell) or as_text(cell)[:1] for cell in _listed(row)]


def _marks(walls: Any) -> str | None:
    """`walls` as text, though Python or TOML may give a number or a list."""
    return None if walls is None else ",".join(map(as_text, _listed(walls) or [walls]))
