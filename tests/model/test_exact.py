import networkx as nx
import numpy as np
import pytest
from commands import pursuit, refusal, result_of
from games import Always, rows

from pursuit.agents import InputError, PursuerAgent, Strategy
from pursuit.model import PursuitModel, cop_number, parse_map, solve
from pursuit.model.exact.lower_bound import known_lower_bound

TUNNEL = parse_map(".###\n....\n.###\n.###\n.###\n.###")
PILLARS = parse_map(".....\n.#.#.\n.....\n.#...")


@pytest.mark.parametrize(
    ("settings", "bound"),
    [
        ({}, 8.8467),
        ({"evader": "random"}, 9.1870),
        ({"evader": "random", "swap_captures": True}, 8.0833),
        ({"map": TUNNEL}, 4.0808),
        ({"map": TUNNEL, "evader": "random"}, 3.5230),
        ({"evader": "dodge"}, 200),
    ],
)
def test_known_lower_bounds(settings, bound):
    assert solve(**settings).floor_steps == pytest.approx(bound, abs=5e-5)


def test_an_evader_that_never_moves_is_caught_by_the_shortest_path():
    distances = PursuitModel(map=PILLARS).board.distances
    apart = distances[distances > 0]
    assert solve(map=PILLARS, evader_speed=0).floor_steps == pytest.approx(apart.mean())
    cut_short = solve(map=PILLARS, evader_speed=0, step_limit=3)
    assert cut_short.floor_steps == pytest.approx(np.minimum(apart, 3).mean())
    assert cut_short.hopeless_starts == pytest.approx((apart > 3).mean())


class Eastward(Strategy):
    pure = True

    def probabilities(self, knowledge):
        return [0.1, 0.7, 0.1, 0.1] if knowledge.target.pos[0] < 2 else [0.4, 0, 0.1, 0.5]


@pytest.mark.parametrize(
    "settings",
    [
        pytest.param({}, marks=pytest.mark.slow),
        {"map": PILLARS, "evader": Eastward, "swap_captures": True, "evader_speed": 0.6},
        {"map": PILLARS, "evader": "dodge", "capture_range": 1, "sight_range": 2},
    ],
)
def test_playing_the_solution_averages_its_lower_bound(settings):
    solution = solve(**settings)

    class Perfect(PursuerAgent):
        def decide(self):
            evader = self.model.evaders[0]
            self.action = solution.action(self.cell, evader.cell, evader.knowledge.target.cell)

    class Model(PursuitModel):
        pursuer_class = Perfect

    model = Model(**settings, pursuer="random", engine="mesa", seed=0)
    model.train(3000)
    steps = rows(model)["steps"]
    assert steps.mean() == pytest.approx(solution.floor_steps, abs=3.5 * steps.sem())


def test_what_cannot_be_solved():
    with pytest.raises(InputError, match="declared pure"):
        solve(evader=Always(0))
    assert "declared pure" in refusal("solve --evader learner")
    assert "one against one" in refusal("solve --n-pursuers 2")
    assert "max_memory" in refusal("solve --max-memory 0.002")
    assert "cannot catch" in pursuit("solve --evader dodge").stdout
    assert result_of("solve --evader dodge")["catchable"] is False


def test_a_costly_bound_is_shown_only_once_it_is_cached():
    model = PursuitModel(step_limit=1001)
    assert known_lower_bound(model) is None
    assert solve(step_limit=1001).floor_steps == known_lower_bound(model)
    assert known_lower_bound(PursuitModel(step_limit=1001, wander=0.4)) is None


@pytest.mark.parametrize(("m", "n"), [(2, 2), (2, 5), (3, 3), (4, 7), (6, 6)])
def test_an_open_grid_needs_two_cops(m, n):
    """Mehrabian, The capture time of grids, arXiv:1008.4424."""
    assert cop_number(map=parse_map(("." * m + "\n") * n)) == (2, (m + n) // 2 - 1)


@pytest.mark.parametrize("seed", range(6))
def test_a_tree_needs_one_cop_and_takes_its_radius(seed):
    tree = nx.random_spanning_tree(nx.grid_2d_graph(4, 3), seed=seed)
    marks = np.full((7, 5), "#")
    for a, b in tree.edges:
        for x, y in np.add(a, a), np.add(a, b), np.add(b, b):
            marks[x, y] = "."
    game_map = parse_map("\n".join(map("".join, marks)))
    moves = PursuitModel(map=game_map).board.moves
    graph = nx.Graph((cell, after) for cell, row in enumerate(moves.tolist()) for after in row)
    assert cop_number(map=game_map) == (1, nx.radius(graph))


@pytest.mark.parametrize(
    ("given", "cops"),
    [
        ({"map": "petersen"}, 3),
        ({"map": "dodecahedron"}, 3),
        ({"map": "open:5x4", "torus": True}, 3),
        ({"map": nx.wheel_graph(6)}, 1),
        *(({"map": nx.hypercube_graph(n)}, -(-(n + 1) // 2)) for n in (2, 3, 4, 5)),
    ],
)
def test_known_cop_numbers(given, cops):
    assert cop_number(**given).cop_number == cops


def test_cops_on_the_thesis_map():
    result = result_of("cops")
    assert (result["cop_number"], result["capture_time"]) == (2, 10)
    assert "differ" in pursuit("cops").stdout
    assert cop_number(map=TUNNEL) == (1, 4)
    assert "max_memory" in refusal("cops --max-memory 0.0001")


def test_working_in_short_calls_changes_no_answer(monkeypatch):
    """The calls are short so that Ctrl-C is heard."""
    whole = solve(map=PILLARS), cop_number(map=PILLARS)
    monkeypatch.setattr("pursuit.model.exact.backups._STATES_A_CALL", 7)
    monkeypatch.setattr("pursuit.model.exact.won_bits._WORDS_A_CALL", 50)
    parts = solve(map=PILLARS)
    assert (parts.floor_steps, parts.states) == (whole[0].floor_steps, whole[0].states)
    assert cop_number(map=PILLARS) == whole[1]


def test_a_strategy_that_fails_when_tabulated_only_has_no_bound():
    class Fussy(Strategy):
        pure = True

        def probabilities(self, knowledge):
            return [knowledge.cell / knowledge.cell, 0, 0, 0]

    assert known_lower_bound(PursuitModel(evader=Fussy)) is None
