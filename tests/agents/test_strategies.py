import pytest
from games import Always, game

from pursuit.agents import EAST, NORTH, SOUTH, WEST, InputError, StateEncoding, Strategy
from pursuit.agents.states.team import ALONE
from pursuit.agents.strategies import scripted
from pursuit.model import PursuitModel, parse_map

OPEN = parse_map(".....\n" * 5)
PILLAR = parse_map(".....\n.....\n..#..\n.....\n.....")


def chances(model, agent=-1):
    player = model.players[agent]
    return list(player.strategy.probabilities(player.knowledge))


@pytest.mark.parametrize(
    ("pursuer", "evader", "action"),
    [
        ((0, 1), (2, 2), EAST),
        ((4, 2), (2, 2), WEST),
        ((2, 4), (1, 2), SOUTH),
        ((1, 1), (2, 2), NORTH),
        ((3, 3), (2, 2), SOUTH),
        ((2, 0), (4, 0), EAST),
    ],
)
def test_flee_runs_along_the_longer_axis(pursuer, evader, action):
    assert chances(game(pursuer, evader, map=OPEN)) == [a == action for a in range(4)]


def test_flee_wanders_only_out_of_sight():
    assert chances(game((0, 2), (4, 2), map=PILLAR, wander=0.4)) == pytest.approx(
        [0.1, 0.7, 0.1, 0.1]
    )


def test_dodge_takes_the_furthest_cell_and_splits_ties():
    assert chances(game((1, 1), (2, 2), map=OPEN, evader="dodge")) == [0.5, 0.5, 0, 0]
    assert chances(game((2, 2), (4, 2), map=OPEN, evader="dodge")) == [0.5, 0, 0.5, 0]


def test_chase_goes_round_a_wall():
    assert chances(game((1, 2), (3, 1), map=PILLAR, pursuer="chase"), 0) == [0, 0, 1, 0]


def test_hide_steps_behind_a_wall_and_stays_there():
    cover = parse_map(".......\n.......\n...#...\n...#...\n...#...")
    model = game((0, 0), (3, 4), map=cover, pursuer=Always(WEST), evader="hide")
    seen = []
    for _ in range(30):
        model.step()
        seen.append(model.pursuers[0].knowledge.target.in_sight)
    assert not any(seen[2:])


def test_agents_attend_to_the_nearest_in_sight_before_a_nearer_one_out_of_it():
    model = game((1, 2), (3, 2), (1, 4), (1, 0), (0, 4), map=PILLAR, n_evaders=4)
    assert model.pursuers[0].knowledge.target.pos == (1, 4)  # which ties with (1, 0)
    model = game((1, 2), (3, 2), (0, 4), map=PILLAR, n_evaders=2)
    assert model.pursuers[0].knowledge.target.pos == (0, 4)


def test_the_states():
    cell = game((1, 2), (3, 2), map=PILLAR).board.cell_at
    assert game((1, 2), (3, 2), map=PILLAR, state="relative").pursuers[0].state == (11, 9, 0, 0b10)
    team = game((0, 0), (3, 0), (3, 2), map=PILLAR, state="team", n_pursuers=2)
    assert team.pursuers[0].state == (cell[0, 0], cell[3, 2], 1, SOUTH)
    assert game((0, 0), (3, 2), map=PILLAR, state="team").pursuers[0].state[-1] == ALONE
    full = game((0, 2), (3, 2), map=PILLAR, state="full", evader=Always(EAST), epsilon=0)
    full.pursuers[0].q_table[..., WEST] = 5
    full.step()
    assert full.pursuers[0].state == (cell[0, 2], cell[4, 2], 0)


def test_a_guess_is_never_a_cell_seen_to_be_empty():
    model, guesses = PursuitModel(map="maze", state="guess", seed=0), 0
    for _ in range(300):
        model.step()
        known = model.pursuers[0].knowledge
        if not known.target.in_sight and not model.episode.over:
            guesses += 1
            assert not model.board.sees[known.cell, known.target.cell]
    assert guesses > 100


@pytest.mark.parametrize(
    ("answer", "fault"),
    [
        ([0.5] * 4, "sums to 2"),
        ([1.5, -0.5, 0, 0], "negative"),
        ([float("nan")] * 4, "NaN"),
        ([1], "4 numbers"),
        (None, "4 numbers"),
    ],
)
def test_bad_probabilities_are_named(answer, fault):
    class Broken(Strategy):
        def probabilities(self, knowledge):
            return answer

    with pytest.raises(InputError, match=f"Broken.*{fault}"):
        PursuitModel(evader=Broken()).step()


@pytest.mark.parametrize("state", [(-1,), (3,), (0.5,), 0, (0, 0)])
def test_a_state_that_numpy_would_misread_is_refused(state):
    class Broken(StateEncoding):
        def shape(self, board):
            return (3,)

        def encode(self, knowledge):
            return state

    with pytest.raises(InputError, match="within the shape"):
        PursuitModel(state=Broken())


def first_action(model):
    """What the evader does first, from the same cells each time, in sight of the pursuer."""
    model.start_episode([(0, 0), (3, 0)])
    model.step()
    return model.evaders[0].action


@pytest.mark.parametrize("owner", [lambda flee: flee, type], ids=["instance", "class"])
@pytest.mark.parametrize("method", ["probabilities", "_best"])
def test_a_replaced_method_of_a_built_in_strategy_is_asked_every_time(owner, method, monkeypatch):
    model = game((0, 0), (3, 0), evader="flee")
    assert first_action(model) == EAST
    strategy = owner(model.evaders[0].strategy)
    monkeypatch.setattr(strategy, method, lambda *_: [action == wanted for action in range(4)])
    for wanted in WEST, NORTH:
        assert first_action(model) == wanted


def test_a_subclass_of_a_built_in_strategy_is_asked_every_time():
    class Counting(scripted.Flee):
        pure, asked = True, 0

        def probabilities(self, knowledge):
            self.asked += 1
            return super().probabilities(knowledge)

    model = game((0, 0), (3, 0), evader=Counting())
    assert [first_action(model) for _ in range(3)] == [EAST] * 3
    assert model.evaders[0].strategy.asked == 3


def test_a_change_of_wander_takes_effect_at_once():
    model = game((0, 0), (3, 0), evader="flee", sight_range=1)
    for wander, actions in (0, {EAST}), (1, {NORTH, EAST, SOUTH, WEST}), (0, {EAST}):
        model.evaders[0].strategy.wander = wander
        assert {first_action(model) for _ in range(100)} == actions
    model.evaders[0].strategy.wander = 2
    with pytest.raises(InputError, match="wander"):
        first_action(model)
