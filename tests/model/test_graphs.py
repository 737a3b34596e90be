"""Graphs as maps: how they are read, placed, played and stored."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from commands import pursuit
from games import assert_same_run, on_both
from hypothesis import given, settings
from hypothesis import strategies as st

from pursuit.agents import InputError, PursuitWarning
from pursuit.batch import load_run, save_run
from pursuit.model import PursuitModel, load_map, trajectories

STAR = {"hub": (0, 0), "=n": (0, 2), "se": (2, -1), "w": (-2, 0), "far": (-4, 0)}


def star():
    graph = nx.Graph([("hub", "w"), ("hub", "se"), ("hub", "=n"), ("w", "far")])
    nx.set_node_attributes(graph, STAR, "pos")
    return graph


def placed(*nodes, **given):
    model = PursuitModel(map=star(), seed=0, **given)
    cells = map(model.settings.map.nodes.index, nodes)
    model.start_episode([model.board.positions[cell] for cell in cells])
    return model, model.settings.map.nodes


def as_networkx(game_map):
    return nx.Graph((game_map.nodes[a], game_map.nodes[b]) for a, b in game_map.edges)


def test_actions_go_clockwise_from_north_and_then_nowhere():
    model, names = placed("hub", "far", stay=True)
    leads = {
        name: [names[to] for to in row] for name, row in zip(names, model.board.moves, strict=True)
    }
    assert leads["hub"] == ["=n", "se", "w", "hub"]
    assert leads["w"] == ["hub", "far", "w", "w"]


@pytest.mark.parametrize(("start", "end"), [("w", "se"), ("se", "w"), ("far", "se")])
def test_flee_takes_the_edge_that_points_most_nearly_away(start, end):
    model, names = placed(start, "hub", **{"pursuer.speed": 0})
    model.step()
    assert names[model.evaders[0].cell] == end


def test_sight_counts_moves():
    model, names = placed("far", "se", sight_range=2)
    assert {names[cell] for cell in np.flatnonzero(model.board.sees[model.pursuers[0].cell])} == {
        "far",
        "w",
        "hub",
    }


@pytest.mark.parametrize(("third", "caught"), [("w", 1), ("far", 0)])
def test_surround_asks_for_a_pursuer_on_every_neighbour(third, caught):
    still = {"pursuer.speed": 0, "evader_speed": 0}
    model, _ = placed("=n", "se", third, "hub", n_pursuers=3, surround=True, **still)
    model.step()
    assert model.episode.caught == caught


@pytest.mark.parametrize(
    ("name", "graph"),
    [("petersen", nx.petersen_graph()), ("dodecahedron", nx.dodecahedral_graph())],
)
def test_the_famous_graphs(name, graph):
    assert nx.is_isomorphic(as_networkx(load_map(name)), graph)


@settings(max_examples=20)
@given(st.integers(4, 400), st.integers(0, 99))
def test_streets_are_connected_and_planar(nodes, seed):
    graph = as_networkx(load_map(f"streets:{nodes}:{seed}"))
    assert len(graph) == nodes and nx.is_connected(graph) and nx.is_planar(graph)


@settings(max_examples=40)
@given(st.integers(2, 60), st.sampled_from([0, 1e-9, 0.1, 1]), st.integers(0, 99))
def test_each_node_has_a_cell_of_its_own_however_they_crowd(nodes, breadth, seed):
    graph, rng = nx.path_graph(nodes), np.random.default_rng(seed)
    nx.set_node_attributes(
        graph, dict(enumerate(rng.integers(0, 4, (nodes, 2)) * (1, breadth))), "pos"
    )
    game_map = PursuitModel(map=graph, pursuer="random").settings.map
    assert nx.utils.graphs_equal(as_networkx(game_map), nx.path_graph(map(str, range(nodes))))


def test_a_cell_is_near_its_node():
    board = PursuitModel(map="streets:500:1", pursuer="chase").board
    assert np.abs(board.xy - board.points).max() < 1.5


def test_a_large_graph_without_coordinates_is_laid_out_with_short_edges():
    board = PursuitModel(map=nx.grid_2d_graph(30, 30), pursuer="chase").board
    lengths = np.linalg.norm(board.points[board.moves] - board.points[:, None], axis=2)
    assert lengths.max() < max(board.width, board.height) / 8


def test_a_file_as_osmnx_saves_it():
    graph = nx.MultiDiGraph([(1, 2), (1, 2), (2, 1), (2, 3), (3, 3), (8, 9)], crs="epsg:4326")
    places = {1: (10, 60), 2: (10.002, 60), 3: (10.002, 60.001), 8: (0, 0), 9: (1, 1)}
    graph.add_nodes_from((n, {"x": str(x), "y": str(y)}) for n, (x, y) in places.items())
    nx.set_edge_attributes(graph, "3.5", "length")
    nx.write_graphml(graph, "Town.GraphML")
    dropped = (
        r"loops \(1\), parallel edges \(1\), nodes that are cut off \(2\), directions, lengths"
    )
    with pytest.warns(PursuitWarning, match=dropped):
        model = PursuitModel(map="Town.GraphML")
    assert nx.utils.edges_equal(as_networkx(model.settings.map).edges, [("1", "2"), ("2", "3")])
    across, up = np.ptp(model.board.points, axis=0)
    assert across == pytest.approx(up, rel=0.01)  # a degree of longitude is half as long there


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.graphml", "Dear Sir", "cannot read this as GraphML"),
        ("a.graphml", "<svg/>", "cannot read this as GraphML"),
        ("a.edgelist", "a,b\nb,c", "no line has an edge"),
        ("a.edgelist", "Dear Sir or Madam", "two names on each line"),
        ("a.edgelist", "a a", "no edge between two nodes"),
        ("a.edgelist", "".join(f"hub {n}\n" for n in range(65)), "'hub' has 65 edges"),
        ("a.edgelist", "".join(f"{n} {n + 1}\n" for n in range(50_000)), "50,001 nodes"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_played_names_the_cause(name, text, cause):
    Path(name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        load_map(name)


@pytest.mark.parametrize(
    "given", [{"diagonal": True}, {"torus": True}, {"sight_shape": "square"}, {"state": "relative"}]
)
def test_what_needs_a_grid_is_refused_by_name(given):
    with pytest.raises(InputError, match=f"^{next(iter(given))}: .*needs a grid"):
        PursuitModel(map="petersen", **given)


@pytest.mark.slow
def test_the_engines_agree_on_a_large_graph_with_many_edges():
    graph = nx.random_regular_graph(30, 2100, seed=0)
    given = {"preset": "portable", "n_pursuers": 2, "evader": "flee+dodge+hide", "sight_range": 1}
    on_both(lambda model: model.train(2), map=graph, seed=0, step_limit=8, **given)


def test_a_run_holds_its_graph_and_its_tables_keep_names_as_text():
    nx.write_edgelist(star(), "star.edgelist")
    pursuit("train --map star.edgelist --episodes 20 --frozen-episodes 5 --seed 1 --out run")
    model = PursuitModel(map="star.edgelist", seed=1)
    Path("star.edgelist").unlink()
    model.train(20)
    assert_same_run(opened := load_run("run"), model)
    save_run(opened, "again")
    pursuit("train --config again/config.toml --frozen-episodes 5 --out third")
    assert load_run("third").settings.map == model.settings.map
    steps = trajectories(model, 20)
    assert [*steps.pursuer_1_node] == [model.settings.map.nodes[c] for c in steps.pursuer_1_cell]
    pursuit("evaluate run --episodes 20 --steps steps.csv --heat-maps heat.png")
    assert {*pd.read_csv("steps.csv").pursuer_1_node} == {*STAR, "'=n"} - {"=n"}
    with pytest.raises(InputError, match="another map"):
        PursuitModel(map=nx.path_graph(5), pursuer="run:run")
