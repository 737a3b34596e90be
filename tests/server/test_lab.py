"""Watching, training and playing, without a browser."""

import gc
import weakref
from pathlib import Path

import pytest
from commands import pursuit, result_of
from games import assert_same_run
from labs import change, click, do, downloaded, open_lab, send, tick

from pursuit.agents import EAST, StateEncoding, Strategy
from pursuit.model import PursuitModel, evaluate
from pursuit.server.lab.actions import actions_of
from pursuit.server.lab.curves import Curve
from pursuit.server.lab.duel import TRIES
from pursuit.server.lab.host import Host
from pursuit.server.lab.lab import Lab
from pursuit.server.views.board import frame_of
from pursuit.server.views.chart import chart_of, runs_of
from pursuit.server.views.insight import insight_of
from pursuit.server.views.panels import happening
from pursuit.server.views.policy import WELL_TRIED, policy_of


@pytest.mark.parametrize("settings", [{}, {"preset": "tuned"}, {"n_pursuers": 2, "n_evaders": 2}])
def test_nothing_but_training_disturbs_the_run(settings):
    lab, plain = open_lab(seed=1, **settings), PursuitModel(seed=1, **settings)
    do(lab, "train", episodes=60)
    do(lab, "rewind", by=2)
    do(lab, "learning", on=False)
    for command in ("step", "next_episode", "step", "evaluate"):
        assert do(lab, command) is None
    for role in ("pursuer", "evader"):
        do(lab, "take_over", role=role)
        for _ in range(200):
            assert do(lab, "move", action=EAST) is None
    send(lab, "train", episodes=90)
    tick(lab)
    send(lab, "download", what="run")  # both are in the middle of the training
    tick(lab)
    do(lab, "evaluate")
    plain.train(150)
    assert_same_run(lab.experiment.model, plain)


def test_evaluate_gives_the_commands_figures_and_says_when_they_are_old():
    lab = open_lab(seed=1)
    do(lab, "train", episodes=200)
    do(lab, "evaluate")
    assert lab.experiment.evaluation.figures == evaluate(lab.experiment.model)
    assert not runs_of(lab)[0]["frozen_after"]
    do(lab, "train", episodes=1)
    assert runs_of(lab)[0]["frozen_after"] == "after 200"


def test_frozen_play_keeps_to_the_runs_step_limit():
    lab = open_lab(seed=0, step_limit=3, pursuer="random", evader="dodge")
    do(lab, "learning", on=False)
    do(lab, "next_episode")
    assert happening(lab.experiment.stage) == "The last episode: missed after 3 steps"


def test_a_large_team_plays_frozen():
    lab = open_lab(map="open", pursuer="chase", n_pursuers=45, n_evaders=45)
    assert do(lab, "learning", on=False) is None
    assert do(lab, "step") is None


def test_a_miss_from_diagnose_plays_and_the_page_calls_it_a_loop():
    pursuit("train --preset thesis --seed 1 --out run")
    seed = result_of("diagnose run --episodes 40")["causes"]["wall"]["seeds"][0]
    lab, said = open_lab(Path("run")), set()
    do(lab, "replay", seed=seed)
    while lab.playing:
        tick(lab)
        said.add(happening(lab.experiment.stage))
    assert "Missed after 200 steps" in said
    assert any("pushing against a wall" in text for text in said)


def test_a_download_leaves_a_replay_where_it_was():
    endings = []
    for interrupted in (False, True):
        lab = open_lab(seed=1, evader="random")
        do(lab, "replay", seed=7)
        tick(lab)
        if interrupted:
            downloaded(lab, "run")
        while lab.playing:
            tick(lab, 50)
        endings.append([moment.poses for moment in lab.experiment.stage.moments])
    assert endings[0] == endings[1]


def test_a_tick_that_is_sent_again_is_carried_out_once():
    lab = open_lab(evader="dodge")
    do(lab, "play")
    for _ in range(2):
        send(lab, "tick", number=1)
    assert lab.experiment.model.steps == 1


def test_rewinding_shows_each_steps_own_values():
    lab, plain, values = open_lab(seed=3), PursuitModel(seed=3), []
    do(lab, "train", episodes=30)
    plain.train(29)
    plain.start_episode()
    while not plain.episode.over:
        values.append(plain.pursuers[0].q_table[plain.pursuers[0].state].tolist())
        plain.step()
    for expected in reversed(values):
        do(lab, "rewind", by=1)
        assert lab.experiment.stage.moment.minds[0].values == expected
    assert lab.experiment.stage.moment.step == 0


def test_the_record_is_of_the_last_episode_and_this_one_and_is_bounded():
    lab = open_lab(evader="dodge", step_limit=5)
    for command in ("next_episode", "next_episode", "step"):
        do(lab, command)
    times = [(moment.episode, moment.step) for moment in lab.experiment.stage.moments]
    assert times == [*((2, step) for step in range(6)), (3, 0), (3, 1)]
    lab = open_lab(evader="dodge", step_limit=3000)
    do(lab, "next_episode")
    assert len(lab.experiment.stage.moments) == 2000


def test_greedy_is_said_only_of_the_highest_value():
    lab, explained = open_lab(seed=0, epsilon=0, epsilon_min=0, evader="dodge"), 0
    for _ in range(150):
        do(lab, "step")
        insight = insight_of(lab.experiment)
        action, why = insight["move"].partition("Next: ")[2].split(", ")
        assert (why == "greedy.") == any(
            value["best"] and value["action"] == action for value in insight["values"]
        )
        explained += "before the last update" in why
    assert explained


def test_only_well_tried_states_are_shown_as_learned():
    experiment = open_lab(seed=0).experiment
    pursuer, cell = experiment.model.pursuers[0], experiment.model.board.cell_at
    assert "Never visited" in insight_of(experiment)["state"]
    state = cell[0, 0], cell[3, 0], 1
    pursuer.visits[state], pursuer.q_table[state][EAST] = 1, 4
    policy = policy_of(pursuer, cell[3, 0], False)
    assert policy["layers"] == []
    assert policy["barely"].startswith("M0.375 9.5L0.625 9.5")
    pursuer.visits[state] = WELL_TRIED
    policy = policy_of(pursuer, cell[3, 0], False)
    (layer,) = policy["layers"]
    assert (layer["cells"], policy["range"]) == ("M0 9H1v1H0z", ["4.0", "4.0"])
    assert layer["arrows"].startswith("M0.25 9.5L0.75 9.5")
    assert policy_of(pursuer, cell[3, 0], True)["layers"] == []


class Numbering(StateEncoding):
    def __init__(self):
        self.index = {}

    def shape(self, board):
        return (board.cells,)

    def encode(self, knowledge):
        return (self.index.setdefault(knowledge.cell, len(self.index)),)


def test_showing_the_policy_leaves_a_states_memory_alone():
    (pursuer,) = PursuitModel(state=Numbering).pursuers
    policy_of(pursuer, 0, False)
    assert len(pursuer.encoding.index) == 1


@pytest.mark.parametrize("count", [4, 5, 8, 9])
def test_the_actions_follow_the_board(count):
    board = PursuitModel(diagonal=count > 5, stay=count % 4 == 1).board
    names = [action.name for action in actions_of(board)]
    assert len(set(names)) == count
    assert (names[-1] == "stay", "north-east" in names) == (count in (5, 9), count > 5)


def test_the_actions_lead_where_the_board_does():
    board = PursuitModel(map="open").board
    ends = [board.positions[cell] for cell in board.moves[board.cell_at[4, 4]]]
    assert ends == [(4 + action.dx, 4 + action.dy) for action in actions_of(board)]


@pytest.mark.parametrize("role", ["pursuer", "evader"])
def test_a_player_is_sent_only_what_their_agent_knows(role):
    lab, unseen = open_lab(map="maze", pursuer="random", evader="random", sight_range=2), 0
    do(lab, "take_over", role=role)
    duel, board = lab.experiment.duel, lab.experiment.model.board
    for action in list(range(4)) * 10:
        if duel.stage.model.episode.over:
            do(lab, "next_round")
        (other,) = duel.you.opponents
        frame, in_sight = frame_of(board, duel.stage.moment), board.sees[duel.you.cell, other.cell]
        theirs = [token for token in frame["tokens"] if token["role"] != role]
        assert (len(theirs), len(frame["seen"])) == (in_sight, not in_sight)
        assert all(" " not in token["trail"] for token in theirs)
        assert duel.stage.moment.eyes == [duel.you.cell]
        unseen += not in_sight
        do(lab, "move", action=action)
    assert unseen


def test_the_tally_has_the_others_on_your_own_starts():
    corridor = {"rows": ["......"]}
    lab = open_lab(map=corridor, evader="random", evader_speed=0)
    do(lab, "take_over", role="pursuer")
    duel = lab.experiment.duel
    gap = duel.stage.model.evaders[0].pos[0] - duel.you.pos[0]
    for _ in range(abs(gap) + 2):  # a key held too long does nothing
        do(lab, "move", action=1 if gap > 0 else 3)
    assert list(duel.scores) == ["You", "sarsa, as trained", "chase", "random"]
    assert (duel.scores["You"].steps, duel.scores["You"].caught) == (abs(gap), 1)
    assert duel.scores["chase"].steps == TRIES * abs(gap)


def test_placing_agents():
    lab = open_lab(seed=0)
    click(lab, "place 0", 0, 0)
    click(lab, "place 1", 9, 9)
    assert "wall" in click(lab, "place 1", 0, 6)[1]
    assert "Another agent" in click(lab, "place 1", 0, 0)[1]
    click(lab, "wall", 5, 5)
    assert [agent.pos for agent in lab.experiment.model.players] == [(0, 0), (9, 9)]
    assert click(lab, "wall", 9, 9) is None
    assert lab.experiment.model.pursuers[0].pos == (0, 0)


def test_curves_are_labelled_by_what_differs():
    lab = open_lab(seed=0)

    def labels_after(**changes):
        do(lab, "train", episodes=3)
        do(lab, "draft", changes=changes)
        do(lab, "apply")
        do(lab, "confirm", yes=True)
        return [row["label"] for row in runs_of(lab)]

    assert labels_after() == ["This run", "1: the same settings"]
    thesis = {"alpha_min": "0", "epsilon_min": "0", "gamma_decay": "0.875"}
    assert labels_after(**thesis)[:2] == ["Now: preset thesis", "2: preset standard"]
    assert labels_after(swap_captures=True)[:2] == [
        "Now: preset thesis, swap_captures on",
        "3: preset thesis, swap_captures off",
    ]
    assert labels_after(alpha="0.5")[0] == "Now: preset thesis, swap_captures on, alpha 0.5"


def test_the_chart_does_not_grow_with_the_episodes_and_has_a_line_early():
    model = PursuitModel(preset="research", seed=0)
    model.train(300_000)
    chart = chart_of(Curve.of(model.datacollector), goal=100_000_000)
    points = chart["lines"][0]["reward"].split()
    assert len(points) == 100
    assert float(points[-1].split(",")[0]) > 10
    assert len(str(chart)) < 15_000


class Quits(Strategy):
    def probabilities(self, knowledge):
        raise SystemExit(0)


@pytest.mark.filterwarnings("ignore:Using the slower")
def test_an_extension_that_fails_stops_the_work_and_keeps_the_model():
    model = PursuitModel(evader=Quits)
    lab = Lab(Host.lending(model))
    assert do(lab, "train", episodes=5) == ("error", "SystemExit: 0")
    assert lab.experiment.model is model
    assert change(lab, evader="flee") is None
    assert model.evaders  # a notebook's model is never spent


def test_a_change_of_settings_keeps_a_notebooks_own_rules():
    class Mine(PursuitModel):
        pass

    lab = Lab(Host.lending(Mine()))
    change(lab, evader="random")
    assert type(lab.experiment.model) is Mine


def test_a_large_table_is_freed_with_its_model_though_twins_have_shared_it():
    lab = open_lab(n_pursuers=40)
    table = weakref.ref(lab.experiment.model.pursuers[0].q_table)
    gc.disable()
    try:
        for on in (False, True, False):
            do(lab, "learning", on=on)
        change(lab, n_pursuers="1")
        assert table() is None
    finally:
        gc.enable()
