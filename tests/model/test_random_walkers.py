"""Random walkers' mean times to a capture, beside Markov chains that are worked out here."""

from itertools import product

import networkx as nx
import numpy as np
import pytest

from pursuit.model import PursuitModel, frozen_episodes, solve, worst_case

LIMIT = 30
KITE = nx.Graph([(0, 1), (1, 2), (2, 0), (2, 3), (3, 4)])


def on_a_grid(width, height, torus):
    def step(x, y, dx, dy):
        to = ((x + dx) % width, (y + dy) % height)
        return to if torus or to == (x + dx, y + dy) else (x, y)

    ways = (0, 1), (1, 0), (0, -1), (-1, 0)
    return {at: [step(*at, *way) for way in ways] for at in product(range(width), range(height))}


def on_a_graph(graph):
    most = max(degree for _, degree in graph.degree)
    return {node: [*graph[node], *[node] * (most - len(graph[node]))] for node in graph}


def mean_steps(moves, turns=False, beat=1, choose=np.mean):
    """By backward induction. The evader moves in every `beat`-th step."""
    left = dict.fromkeys(product(moves, repeat=2), 0.0)
    for step in range(LIMIT, 0, -1):
        left = {
            (p, e): 1
            + choose(
                [
                    np.mean([(q != f and not (turns and q == e)) * left[q, f] for f in replies])
                    for replies in [moves[e] if step % beat == 0 else [e]]
                    for q in moves[p]
                ]
            )
            for p, e in left
        }
    return np.mean([steps for (p, e), steps in left.items() if p != e])


TORUS = {"map": "open:4x3", "torus": True}, on_a_grid(4, 3, True)
GRAPH = {"map": KITE}, on_a_graph(KITE)
GRID = {"map": "open:3x2"}, on_a_grid(3, 2, False)


@pytest.mark.parametrize(
    ("board", "turns", "beat"),
    [(TORUS, False, 1), (GRAPH, False, 1), (GRID, True, 1), (GRID, False, 3), (GRAPH, True, 2)],
)
def test_the_mean_time_is_that_of_the_chain(board, turns, beat):
    rules = {
        "turns": turns,
        "steady": True,
        "evader_speed": {1: 1, 2: 0.5, 3: 0.333333333334}[beat],
    }
    model = PursuitModel(**board[0], **rules, pursuer="random", evader="random", step_limit=LIMIT)
    steps = frozen_episodes(model, 100_000)["steps"]
    assert steps.mean() == pytest.approx(mean_steps(board[1], turns, beat), abs=4 * steps.sem())


@pytest.mark.parametrize("board", [TORUS, GRAPH])
def test_the_solvers_agree_with_the_chain_of_the_best_pursuer(board):
    given, best = (
        board[0] | {"evader": "random", "step_limit": LIMIT},
        mean_steps(board[1], choose=min),
    )
    assert solve(**given).floor_steps == pytest.approx(best)
    found = worst_case(PursuitModel(**given), "evader")
    assert found["exact"] and found["worst_steps"] == pytest.approx(best, abs=1e-5)


def test_a_ring_has_one_value_as_a_graph_and_as_a_torus():
    given = {"evader": "perfect", "n_pursuers": 2}
    as_graph = solve(map=nx.cycle_graph(7), stay=True, **given)
    as_torus = solve(map="open:7x1", torus=True, **given)  # north and south lead nowhere
    assert as_graph.is_reached and as_graph.floor_steps == pytest.approx(as_torus.floor_steps)
    assert 1 < as_graph.floor_steps < 10


@pytest.mark.parametrize(("turns", "beat"), [(True, 1), (False, 2), (True, 2)])
def test_so_they_do_in_turns_and_by_a_beat(turns, beat):
    rules = {"turns": turns, "steady": True, "evader_speed": 1 / beat, "step_limit": LIMIT}
    best = mean_steps(GRID[1], turns, beat, choose=min)
    assert solve(**GRID[0], **rules, evader="random").floor_steps == pytest.approx(best, abs=1e-5)
