"""Small games, set up by hand."""

import numpy as np
from hypothesis import strategies as st

from pursuit.agents import Strategy
from pursuit.model import PursuitModel, parse_map

CORRIDOR = parse_map(".......")


class Always(Strategy):
    """Takes the given actions in turn, and then the last for ever."""

    def __init__(self, *actions):
        self.actions = actions

    def reset(self):
        self.known = []

    def probabilities(self, knowledge):
        self.known.append(knowledge)
        return np.eye(4)[self.actions[min(len(self.known), len(self.actions)) - 1]]


def game(*positions, **settings):
    """A model on the Mesa engine, with its agents on the given cells."""
    model = PursuitModel(**{"map": CORRIDOR, "seed": 0, "engine": "mesa"} | settings)
    model.start_episode(positions)
    return model


def rows(model):
    return model.datacollector.get_model_vars_dataframe()


def tables_of(model):
    """Every Q-table, those of pools' members included."""
    return [each.q_table for each in model.minds if each.q_table is not None]


def assert_same_run(first, second):
    assert rows(first).equals(rows(second))
    assert (first.steps, first.alpha, first.epsilon) == (second.steps, second.alpha, second.epsilon)
    assert first.episode == second.episode
    assert first.rng.bit_generator.state == second.rng.bit_generator.state
    for one, other in zip(first.players, second.players, strict=True):
        assert (one.pos, one.alpha, one.epsilon) == (other.pos, other.alpha, other.epsilon)
    for one, other in zip(first.minds, second.minds, strict=True):
        assert np.array_equal(one.q_table, other.q_table)
        assert np.array_equal(one.visits, other.visits)


def on_both(play, **given):
    """Do the same to a model on each engine, and check that they gave one run."""
    models = [PursuitModel(**given, engine=engine) for engine in ("mesa", "compiled")]
    for model in models:
        play(model)
    assert_same_run(*models)
    return models


@st.composite
def maps(draw, least=1, side=7):
    width, height = draw(st.integers(1, side)), draw(st.integers(1, side))
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    walls = rng.random((height, width)) < draw(st.sampled_from([0.1, 0.25, 0.4]))
    lines = ["".join(".#"[wall] for wall in row) for row in walls.tolist()]
    game_map = parse_map("\n".join(lines)) if not walls.all() else None
    if game_map is None or game_map.free_cells < least:
        return parse_map("....\n.#..\n..#.\n....")
    # Without the floor that is cut off, so that no warning is due.
    played = game_map.walls.T[::-1].tolist()
    return parse_map("\n".join("".join(".#"[wall] for wall in row) for row in played))
