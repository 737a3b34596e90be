"""A map that is a graph. Each node has a cell of the grid, and all other cells are wall."""

import io
import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from .map import Map, MapError, rows_of
from .placing import on_a_grid, points_of

MOST_NODES, MOST_EDGES_AT_A_NODE = 50_000, 64


@dataclass(frozen=True, kw_only=True, repr=False)
class GraphMap(Map):
    """Its nodes come in the order of their cells.

    Attributes:
        points: where they truly are, on the scale of the grid.
        edges: pairs of cells.
        dropped: what it lacks of the graph that it was made from.
    """

    points: tuple[tuple[float, float], ...]
    edges: tuple[tuple[int, int], ...]
    dropped: str = field(default="", compare=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        count, graph = self.free_cells, nx.Graph(self.edges)
        is_whole = {*graph} == {*range(count)} and len(self.nodes) == len(self.points) == count
        if not (is_whole and nx.is_connected(graph) and np.isfinite(self.points).all()):
            raise MapError("the graph's nodes, edges and cells do not fit together.")
        _check_limits(graph)

    @classmethod
    def of(cls, graph: Any, name: str) -> Self:
        """The largest component of a NetworkX graph, with each edge as one move both ways."""
        _check_size(len(graph))
        simple = nx.Graph(graph.edges())
        simple.remove_edges_from(list(nx.selfloop_edges(simple)))
        if not simple.number_of_edges():
            raise MapError("the graph has no edge between two nodes.")
        largest = max(nx.connected_components(simple), key=len)
        played = nx.Graph()
        played.add_nodes_from(item for item in graph.nodes.items() if item[0] in largest)
        played.add_edges_from(edge for edge in simple.edges if edge[0] in largest)
        _check_limits(played)
        floor, points, order = on_a_grid(points_of(played, graph.graph.get("crs")))
        listed = [*played]
        cell_of = {listed[place]: cell for cell, place in enumerate(order.tolist())}
        ends = ((cell_of[one], cell_of[other]) for one, other in played.edges)
        return cls(
            rows_of(np.where(floor.T[::-1], b".", b"#")),
            name,
            nodes=tuple(map(str, cell_of)),
            points=tuple(map(tuple, points[order].round(3).tolist())),
            edges=tuple(sorted((min(pair), max(pair)) for pair in ends)),
            dropped=_dropped(graph, len(largest)),
        )

    @classmethod
    def from_stored(cls, stored: dict[str, Any]) -> Self:
        try:
            return cls(
                stored["rows"],
                str(stored.get("name", "custom")),
                nodes=tuple(map(str, stored["nodes"])),
                points=tuple(zip(map(float, stored["x"]), map(float, stored["y"]), strict=True)),
                edges=tuple(zip(map(int, stored["from"]), map(int, stored["to"]), strict=True)),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise MapError(f"this is not a graph as a run stores it ({error}).") from None

    def stored(self) -> dict[str, Any]:
        (x, y), (ones, others) = (
            np.transpose(self.points).tolist(),
            np.transpose(self.edges).tolist(),
        )
        return super().stored() | {
            "nodes": [*self.nodes],
            "x": x,
            "y": y,
            "from": ones,
            "to": others,
        }

    @cached_property
    def walls(self) -> NDArray[np.bool_]:
        return np.ascontiguousarray((self.marks == b"#")[::-1].T)

    @property
    def cut_off_note(self) -> str | None:
        return f"{self.name} is played without its {self.dropped}." if self.dropped else None

    @cached_property
    def graph(self) -> tuple[NDArray[np.int64], NDArray[np.float64]]:  # pyright: ignore[reportIncompatibleMethodOverride]
        """Where each node's edges lead, clockwise from north, and then nowhere; and the points."""
        points, pairs = np.array(self.points), np.array(self.edges)
        here, there = np.concatenate([pairs, pairs[:, ::-1]]).T
        bearings = np.arctan2(*(points[there] - points[here]).T).round(9) % math.tau
        order = np.lexsort((there, bearings, here))
        here, there = here[order], there[order]
        ways = np.arange(len(here)) - np.searchsorted(here, here)
        moves = np.arange(len(points)).repeat(ways.max() + 1).reshape(len(points), -1)
        moves[here, ways] = there
        return moves, points

    @property
    def is_built_in(self) -> bool:
        return False  # a run stores every graph in full

    def text(self) -> str:
        """The map as a GraphML file."""
        graph, file = nx.Graph(), io.BytesIO()
        graph.add_nodes_from(
            (node, {"x": x, "y": y}) for node, (x, y) in zip(self.nodes, self.points, strict=True)
        )
        graph.add_edges_from((self.nodes[one], self.nodes[other]) for one, other in self.edges)
        nx.write_graphml_xml(graph, file)
        return file.getvalue().decode()

    def as_played(self) -> Map:
        return self


def _check_size(nodes: int) -> None:
    if nodes > MOST_NODES:
        raise MapError(f"the graph has {nodes:,} nodes. The limit is {MOST_NODES:,}.")


def _check_limits(graph: Any) -> None:
    _check_size(len(graph))
    node, edges = max(graph.degree, key=lambda pair: pair[1])
    if edges > MOST_EDGES_AT_A_NODE:
        raise MapError(
            f"the node {str(node)!r:.60} has {edges:,} edges. The limit is {MOST_EDGES_AT_A_NODE}."
        )


def _dropped(graph: Any, played: int) -> str:
    loops, outside = nx.number_of_selfloops(graph), len(graph) - played
    parallel = graph.number_of_edges() - len({*graph.edges()}) if graph.is_multigraph() else 0
    counts = {"loops": loops, "parallel edges": parallel, "nodes that are cut off": outside}
    parts = [f"{what} ({count:,})" for what, count in counts.items() if count]
    parts += ["directions"] * graph.is_directed()
    parts += ["lengths"] * any(
        {"length", "weight"} & data.keys() for *_, data in graph.edges.data()
    )
    return ", ".join(parts)
