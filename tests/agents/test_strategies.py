import pytest
from games import Always, game

from pursuit.agents import EAST, NORTH, SOUTH, WEST, InputError, StateEncoding, Strategy
from pursuit.agents.states.team import ALONE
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
        ([1], "four numbers"),
        (None, "four numbers"),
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
