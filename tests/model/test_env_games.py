"""The environments play the Mesa model's games, on either engine and however many at once."""

import copy
import pickle

import numpy as np
import pytest
from games import CORRIDOR, Always, maps
from hypothesis import given, settings
from hypothesis import strategies as st

from pursuit.agents import EAST, WEST, InputError, LastSeen, Strategy
from pursuit.agents.errors import PursuitWarning
from pursuit.batch import save_run
from pursuit.model import PursuitModel
from pursuit.model.env import Policy, PursuerEnv, vector_env

SHARE = st.sampled_from([0, 0.4, 1])
RULES = st.fixed_dictionaries(
    {
        "map": maps(least=6),
        "step_limit": st.sampled_from([1, 4, 12]),
        "pursuer": st.lists(st.sampled_from(["chase", "sarsa_lambda"]), min_size=2, max_size=3),
        "evader": st.lists(st.sampled_from(["flee", "hide", "learner"]), min_size=1, max_size=3),
        "state": st.sampled_from(["last_seen", "full", "guess", "team"]),
        "detection": st.sampled_from([0.4, 0.9]),
    },
    optional={
        **dict.fromkeys(["evader_speed", "epsilon_decay", "gamma_decay"], SHARE),
        **dict.fromkeys(["share_sight", "share_q", "known_start", "shared_reward"], st.booleans()),
        **dict.fromkeys(["stay", "blocking", "surround"], st.booleans()),
        "gamma_decay_after": st.integers(0, 3),
        "sight_range": st.sampled_from([0, 1.5]),
        "step_reward": st.sampled_from([0, 0.1]),
        "shaping": st.just(0.3),
    },
)


class Puppet(Policy):
    """Takes the action that it is handed, and keeps what it was shown."""

    def act(self, observation):
        self.shown = observation
        return self.action


def assert_plays_as_the_model(control, observation, games=3, steps=30, **rules):
    """Each game is set beside a plain model, whose outside agents are policies."""
    env = vector_env(games, control=control, observation=observation, seed=9, **rules)
    assert env.games.engine_used == rules.get("engine", "compiled")
    sides = ["pursuer", "evader"] if control == "both" else [control[:-1]]
    models = []
    for game in range(games):
        sizes = {side: getattr(env.games.settings, f"n_{side}s") for side in sides}
        puppets = {s: [Puppet(observation=observation) for _ in range(n)] for s, n in sizes.items()}
        models.append(model := PursuitModel(seed=9 + game, **rules | puppets))
        model.rng.bit_generator.state = np.random.default_rng(5 + game).bit_generator.state
        model.start_episode()
    seen, _ = env.reset(seed=5)
    env.action_space.seed(0)
    for _ in range(steps):
        actions, before = env.action_space.sample(), seen
        seen, rewards, terminated, truncated, _ = env.step(actions)
        assert seen in env.observation_space
        for game, model in enumerate(models):
            agents = [agent for agent in model.players if agent.role in sides]
            acting = [not (agent.caught or model.episode.over) for agent in agents]
            for agent, action in zip(agents, actions[game], strict=True):
                agent.strategy.action = action
            model.start_episode() if model.episode.over else model.step()
            for slot, agent in enumerate(agents):
                ended = agent.caught or bool(model.episode.caught)
                assert rewards[game, slot] == (model.reward_for(agent) if acting[slot] else 0)
                assert terminated[game, slot] == ended
                assert truncated[game, slot] == (model.episode.over and not ended)
                if acting[slot]:
                    assert np.array_equal(before[game, slot], agent.strategy.shown)
            scale = np.maximum(1, [model.board.width - 1, model.board.height - 1])
            truth = [(0, 0, 0) if a.caught else (*a.pos / scale, 1) for a in model.players]
            used = model.episode.steps / model.settings.step_limit
            assert env.state()[game] == pytest.approx([*np.ravel(truth), used])


@pytest.mark.slow  # each size of team is compiled afresh
@settings(max_examples=40)
@given(RULES, st.sampled_from(["pursuers", "evaders", "both"]), st.sampled_from([0, 0, 1, 2]))
def test_a_vector_environment_plays_the_models_games(rules, control, kind):
    assert_plays_as_the_model(control, ["vector", "grid", "discrete"][kind], **rules)


@pytest.mark.parametrize(
    "rules",
    [
        {"step_limit": 9},
        {
            "n_pursuers": 3,
            "captors": 2,
            "capture_range": 2,
            "swap_captures": True,
            "diagonal": True,
        },
        pytest.param(
            {"map": "scatter:90x90:1", "n_pursuers": 2, "step_limit": 9, "evader": "dodge"},
            marks=pytest.mark.slow,
        ),
        {"map": CORRIDOR, "evader": "learner", "state": "guess", "detection": 0.4},
        {"map": CORRIDOR, "n_evaders": 2, "evader": "learner", "engine": "mesa"},
    ],
    ids=["duel", "captors", "large", "learner", "mesa"],
)
def test_it_does_so_under_other_rules(rules):
    assert_plays_as_the_model("pursuers", "vector", **rules)


def transcript(env, steps=40):
    env.action_space.seed(1)
    return [np.concatenate(env.step(env.action_space.sample())[:4], None) for _ in range(steps)]


@pytest.mark.parametrize("observation", ["vector", "discrete"])
def test_both_engines_show_the_same_even_of_agents_that_are_out(observation):
    rules = {"map": CORRIDOR, "n_evaders": 3, "control": "both", "observation": observation}
    envs = [vector_env(4, **rules, step_limit=9, engine=engine) for engine in ("mesa", "compiled")]
    for env in envs:
        env.reset(seed=0)
    assert np.array_equal(*map(transcript, envs))


class Pacing(Strategy):
    compiled = True

    def __init__(self):
        self.steps = 0

    def probabilities(self, knowledge):
        self.steps += 1
        return [0.0, 1.0, 0.0, 0.0] if self.steps % 5 < 3 else [0.0, 0.0, 0.0, 1.0]


class Aged(LastSeen):
    compiled = True

    def shape(self, board):
        return board.cells, board.cells, 3

    def reset(self):
        self.age = 0

    def encode(self, knowledge):
        self.age += 1
        return knowledge.cell, knowledge.target.cell, self.age % 3


def test_each_game_has_its_own_memory_of_an_opponent_and_a_state():
    assert_plays_as_the_model("pursuers", "discrete", map=CORRIDOR, evader=Pacing, state=Aged)


def test_a_trained_opponent_plays_frozen_with_one_table_for_all_games(tmp_path):
    trained = PursuitModel(seed=0)
    trained.train(300)
    save_run(trained, tmp_path / "run")
    assert_plays_as_the_model("evaders", "vector", pursuer="run:run", step_limit=12)
    assert vector_env(300, control="evaders", pursuer="run:run", max_memory=0.05).num_envs == 300
    with pytest.raises(InputError, match=r"max_memory: playing 300 games .* at most \d+ games"):
        vector_env(300, control="evaders", max_memory=0.05)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))])
@pytest.mark.parametrize("engine", ["compiled", "mesa"])
@pytest.mark.parametrize("evader", ["learner", Pacing])
def test_a_copy_goes_on_as_the_original_does(duplicate, engine, evader):
    evader = evader if isinstance(evader, str) else evader()
    env = vector_env(3, map=CORRIDOR, evader=evader, step_limit=7, engine=engine)
    env.reset(seed=0)
    transcript(env, 11)
    twin = duplicate(env)
    assert np.array_equal(transcript(env), transcript(twin))
    assert np.array_equal(env.reset()[0], twin.reset()[0])


@pytest.mark.parametrize("observation", ["vector", "discrete"])
@pytest.mark.filterwarnings("ignore:Using the slower Mesa engine")
def test_asking_for_the_model_in_mid_episode_does_not_change_the_game(observation):
    def played(ask_at):
        rules = {"evader": "learner", "state": "guess", "known_start": False, "detection": 0.4}
        env = PursuerEnv(observation=observation, seed=0, **rules)
        env.reset()
        for step in range(12):
            if step == ask_at:
                assert env.model.episode.steps == step
            yield np.ravel(env.step(step % 4)[0]).tolist()

    assert list(played(5)) == list(played(None))


@pytest.mark.filterwarnings("error::pursuit.agents.errors.PursuitWarning")
def test_a_game_that_may_be_drawn_is_compiled_and_has_the_mesa_engines_pictures():
    rules = {"pursuer": "chase+chase", "evader": "random+flee", "control": "evaders", "seed": 0}
    rules |= {"step_limit": 90, "render_mode": "rgb_array"}
    fast, slow = vector_env(1, **rules), vector_env(1, engine="mesa", **rules)
    assert np.array_equal(fast.render(), slow.render())
    np.testing.assert_equal(fast.reset(seed=1), slow.reset(seed=1))
    for step, actions in enumerate(np.random.default_rng(0).integers(4, size=(120, 1, 2)), 1):
        np.testing.assert_equal(fast.step(actions), slow.step(actions))
        if step % 5 == 0:
            assert np.array_equal(fast.render(), slow.render()), step
    assert fast.games.engine_used == "compiled"


def test_asking_for_the_model_gives_one_note_and_keeps_the_trails():
    env = PursuerEnv(map=CORRIDOR, evader_speed=0)
    env.reset(options={"positions": [(0, 0), (6, 0)]})
    for action in [EAST, WEST] * 40 + [EAST, EAST]:
        env.step(action)
    with pytest.warns(PursuitWarning, match="slower Mesa engine, because .*`model`") as notes:
        assert list(env.model.pursuers[0].trail) == [1, 0] * 29 + [1, 2]
        assert list(env.model.evaders[0].trail) == [6] * 60
    assert len(notes) == 1


class Exit(PursuitModel):
    """The evader wins at the corridor's east end."""

    def is_terminal(self):
        return super().is_terminal() or self.evaders[0].pos == (6, 0)

    def reward(self):
        return -7.5 if self.evaders[0].pos == (6, 0) else super().reward()


def test_a_game_of_ones_own_is_played_by_its_own_rules_with_a_note():
    with pytest.warns(PursuitWarning, match="slower Mesa engine, because Exit overrides"):
        env = vector_env(2, game=Exit, map=CORRIDOR, evader=Always(EAST))
    env.reset(options={"positions": [[(0, 0), (5, 0)], [(0, 0), (3, 0)]]})
    _, rewards, terminated, truncated, _ = env.step([[WEST], [WEST]])
    assert rewards.tolist() == [[-7.5], [-1]]
    assert (terminated.tolist(), truncated.any()) == ([[True], [False]], False)
    with pytest.raises(InputError, match="compiled engine cannot play this, because Exit"):
        PursuerEnv(game=Exit, engine="compiled")


class Faulty(Strategy):
    compiled = True

    def probabilities(self, knowledge):
        return [0.5, 0.0, 0.0, 0.0]


def test_an_opponents_fault_is_named_and_ends_the_episodes():
    env = vector_env(2, evader=Faulty)
    env.reset()
    with pytest.raises(InputError, match=r"Faulty\.probabilities"):
        env.step([[0], [0]])
    with pytest.raises(InputError, match="reset"):
        env.step([[0], [0]])
