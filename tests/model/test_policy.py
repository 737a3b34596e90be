"""A `Policy` plays wherever a strategy does, and sees what the environment showed it."""

from pathlib import Path

import numpy as np
import pytest
from commands import refusal, result_of
from PIL import Image
from sessions import change, do

from pursuit.agents import InputError
from pursuit.batch import compare, load_run, replay, save_run
from pursuit.model import PursuitModel, evaluate
from pursuit.model.env import Policy, PursuerEnv
from pursuit.server.session.options import ServerOptions
from pursuit.server.session.session import Session

pytestmark = pytest.mark.filterwarnings("ignore:Using the slower Mesa engine")
GAME = {"map": "open", "evader": "random"}
IN_A_FILE = """
from pursuit.model.env import Policy

class Closer(Policy):
    def act(self, seen):
        dx, dy = seen[6:8] - seen[:2]
        return (1 if dx > 0 else 3) if abs(dx) > abs(dy) else (0 if dy > 0 else 2)
"""


def closer(seen):
    dx, dy = seen[6:8] - seen[:2]
    return (1 if dx > 0 else 3) if abs(dx) > abs(dy) else (0 if dy > 0 else 2)


@pytest.mark.parametrize(
    "view",
    [{}, {"state": "full"}, {"observation": "grid", "window": 5}, {"observation": "discrete"}],
)
def test_it_is_shown_what_the_environment_showed(view):
    env, shown = PursuerEnv(**view), []
    expected = [env.reset(seed=7)[0], *(env.step(step % 3)[0] for step in range(19))]

    def function(seen):
        shown.append(seen)
        return (len(shown) - 1) % 3

    model = PursuitModel(pursuer=Policy(function, **view), seed=7)
    for _ in range(20):
        model.step()
    assert [(type(s), s.dtype, s.tolist()) for s in shown] == [
        (type(s), s.dtype, s.tolist()) for s in expected
    ]


def test_chances_are_drawn_from_the_models_own_stream():
    uniform = Policy(lambda seen: np.full((1, 4), 0.25, np.float32))
    ours, built_in = (
        evaluate(PursuitModel(evader=e, pursuer="chase"), 10) for e in (uniform, "random")
    )
    assert ours == built_in


@pytest.mark.parametrize("answer", [4, 0.5, None, [3.0, -1, 2, 0], (np.array(1), None), "north"])
def test_a_wrong_answer_is_named(answer):
    with pytest.raises(InputError, match=r"Policy returned .* neither an action from 0 to 3 nor"):
        PursuitModel(pursuer=Policy(lambda seen: answer)).step()


def test_it_is_evaluated_compared_and_replayed_with_no_run():
    model = PursuitModel(pursuer=Policy(closer), **GAME)
    figures = evaluate(model, 20)
    assert figures["capture_rate"] == 1
    compare([Policy(closer), "chase"], "random", "open", episodes=20, out="league", progress=False)
    row = Path("league/results.csv").read_text().splitlines()[1]
    assert "Policy(closer)" in row
    assert f",{figures['mean_steps']}," in row
    assert replay(model, "one.gif").steps + 1 == Image.open("one.gif").n_frames

    Path("mine.py").write_text(IN_A_FILE)
    flags = "--pursuer mine.py:Closer --map open --evader random"
    assert result_of(f"evaluate {flags} --episodes 20")["mean_steps"] == figures["mean_steps"]
    assert result_of(f"replay {flags} --out two.gif")["caught"] == 1
    assert Path("two.gif").read_bytes() == Path("one.gif").read_bytes()
    assert "Give a RUN" in refusal("evaluate")
    assert "untrained" in refusal("evaluate --pursuer sarsa")


def test_it_plays_in_the_page_through_a_change_of_settings():
    session = Session(ServerOptions.for_model(PursuitModel(pursuer=Policy(closer), seed=0, **GAME)))
    do(session, "step")
    assert session.experiment.model.steps > 0
    for changes in ({"step_limit": 150}, {"pursuer": "chase"}, {"pursuer": "Policy"}):
        assert change(session, **changes) is None
    assert session.experiment.model.pursuers[0].strategy.function is closer
    assert do(session, "take_over", role="evader") is None
    assert do(session, "move", action=0) is None
    assert session.experiment.duel.recorder.model.episode.steps == 1
    do(session, "hand_back")
    do(session, "evaluate")
    assert session.experiment.evaluation is not None


def test_a_run_against_a_policy_in_a_file_is_saved_and_opened():
    Path("mine.py").write_text(IN_A_FILE)
    model = PursuitModel(evader="mine.py:Closer", seed=0)
    model.train(3)
    save_run(model, "run")
    assert evaluate(load_run("run", evader="mine.py:Closer"), 3) == evaluate(model, 3)


def test_a_subclass_may_name_its_observation_in_its_body():
    class Local(Policy):
        observation, window, state = "grid", 3, "full"

        def act(self, seen):
            self.shape = seen.shape
            return np.array([0.3, 0.3, 0.3, 0.1], np.float16)

    model = PursuitModel(pursuer=Local)
    model.step()
    assert model.pursuers[0].strategy.shape == (3, 3, 4)
    assert model.pursuers[0].encoding.omniscient


def test_its_network_is_not_copied_for_a_team_or_for_frozen_play():
    class Network:
        calls = 0

        def __call__(self, seen):
            self.calls += 1
            return 0

    network = Network()
    figures = evaluate(PursuitModel(pursuer=Policy(network), n_pursuers=2, step_limit=5), 1)
    assert network.calls == 2 * figures["mean_steps"]


def test_a_learner_that_takes_its_place_does_not_inherit_its_state():
    model = PursuitModel(pursuer=Policy(closer, state="full"))
    model.pursuers[0].strategy = "sarsa"
    assert not model.pursuers[0].encoding.omniscient
