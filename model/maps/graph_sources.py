"""Where graphs come from: NetworkX's readers, two famous graphs, and a recipe for streets."""

import io
import math
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np

from ..text_input import decode
from .generating import joining
from .graph import MOST_NODES, GraphMap
from .map import MapError

_WOBBLE = 0.3  # of a block. With less than a third, no two streets can cross.
_LOOPS = 0.5  # the chance of a street that is not needed to connect the town


def graph_from_bytes(data: bytes, name: str) -> GraphMap:
    """The graph in a `.graphml` or an `.edgelist` file."""
    is_graphml = name.lower().endswith(".graphml")
    lines = [] if is_graphml else decode(data, name).splitlines()
    try:
        if is_graphml:
            graph = nx.read_graphml(io.BytesIO(data))
        else:
            graph = nx.parse_edgelist(lines, create_using=nx.MultiGraph)
    except (nx.NetworkXError, ParseError, LookupError, TypeError, ValueError) as error:
        form = "GraphML" if is_graphml else "a list of edges, with two names on each line"
        raise MapError(f"NetworkX cannot read this as {form} ({error!s:.150}).") from None
    if lines and not graph.number_of_edges():
        raise MapError("no line has an edge, which is two names with a space between them.")
    return GraphMap.of(graph, name)


def famous_graph(name: str) -> GraphMap:
    """Each is a ring with a spoke at every node. The spokes' other ends join at every second."""
    size, graph = {"petersen": 5, "dodecahedron": 10}[name], nx.Graph()
    for node in range(size):
        radii = (2, 1) if size == 5 else (2.2, 4) if node % 2 == 0 else (1.9, 1)
        for end, radius in zip((node, size + node), radii, strict=True):
            angle = math.tau * node / size
            graph.add_node(
                end, x=round(radius * math.sin(angle), 3), y=round(radius * math.cos(angle), 3)
            )
    for node in range(size):
        graph.add_edges_from([(node, (node + 1) % size), (node, size + node)])
        graph.add_edge(size + node, size + (node + 2) % size)
    return GraphMap.of(graph, name)


def streets(nodes: int, seed: int) -> GraphMap:
    """The crossings of a crooked lattice, with enough of its streets to connect them, and more."""
    if not 4 <= nodes <= MOST_NODES:
        raise MapError(f"streets have 4 to {MOST_NODES:,} nodes.")
    rng, width, crossings = np.random.RandomState(seed), math.isqrt(nodes - 1) + 1, np.arange(nodes)
    points = np.column_stack(np.divmod(crossings, width)[::-1])
    points = points + _WOBBLE * (2 * rng.random_sample(points.shape) - 1)
    west, south = crossings[:-1][crossings[1:] % width > 0], crossings[:-width]
    here, there = np.concatenate([west, south]), np.concatenate([west + 1, south + width])
    is_built, graph = joining(rng, here, there, _LOOPS), nx.Graph()
    graph.add_nodes_from((node, {"pos": point}) for node, point in enumerate(points.tolist()))
    graph.add_edges_from(zip(here[is_built].tolist(), there[is_built].tolist(), strict=True))
    return GraphMap.of(graph, f"streets:{nodes}:{seed}")
