"""Watching, training and playing, without a browser."""

import gc
import threading
import weakref
from pathlib import Path

import pytest
from commands import pursuit, result_of
from games import assert_same_run
from sessions import change, click, do, downloaded, open_session, send, tick

from pursuit.agents import EAST, StateEncoding, Strategy
from pursuit.model import PursuitModel, cell_counts, evaluate, worst_case
from pursuit.server.session.duel import TRIES
from pursuit.server.session.experiment import BinnedCurve, FoundAnswer
from pursuit.server.session.fields import preset_changes
from pursuit.server.session.options import ServerOptions
from pursuit.server.session.recorder import frozen_copy
from pursuit.server.session.session import Session
from pursuit.server.views.board import actions_of, frame_of
from pursuit.server.views.chart import chart_of, runs_of
from pursuit.server.views.differences import differences_of
from pursuit.server.views.panels import caption
from pursuit.server.views.policy import policy_of, q_values_of
from pursuit.server.views.probes import heat_of, probes_of


@pytest.mark.parametrize("settings", [{}, {"preset": "tuned"}, {"n_pursuers": 2, "n_evaders": 2}])
def test_nothing_but_training_disturbs_the_run(settings):
    session, plain = open_session(seed=1, **settings), PursuitModel(seed=1, **settings)
    do(session, "train", episodes=60)
    do(session, "rewind", by=2)
    do(session, "learning", on=False)
    for command in ("step", "next_episode", "step", "evaluate"):
        assert do(session, command) is None
    for role in ("pursuer", "evader"):
        do(session, "take_over", role=role)
        for _ in range(200):
            assert do(session, "move", action=EAST) is None
    send(session, "train", episodes=90)
    tick(session)
    send(session, "download", what="run")  # both are in the middle of the training
    tick(session)
    do(session, "evaluate")
    plain.train(150)
    assert_same_run(session.experiment.model, plain)


def test_evaluate_gives_the_commands_metrics_and_says_when_they_are_old():
    session = open_session(seed=1)
    do(session, "train", episodes=200)
    do(session, "evaluate")
    assert session.experiment.evaluation.metrics == evaluate(session.experiment.model)
    assert not runs_of(session)[0]["frozen_after"]
    do(session, "train", episodes=1)
    assert runs_of(session)[0]["frozen_after"] == "after 200"


def test_frozen_play_keeps_to_the_runs_step_limit():
    session = open_session(seed=0, step_limit=3, pursuer="random", evader="dodge")
    do(session, "learning", on=False)
    do(session, "next_episode")
    assert caption(session.experiment.recorder) == "The last episode: missed after 3 steps"


def test_a_large_team_plays_frozen():
    session = open_session(map="open", pursuer="chase", n_pursuers=45, n_evaders=45)
    assert do(session, "learning", on=False) is None
    assert do(session, "step") is None


def test_a_miss_from_diagnose_plays_and_the_page_calls_it_a_loop():
    pursuit("train --preset thesis --seed 1 --out run")
    seed = result_of("diagnose run --episodes 40")["causes"]["wall"]["seeds"][0]
    session, said = open_session(Path("run")), set()
    do(session, "replay", seed=seed)
    while session.playing:
        tick(session)
        said.add(caption(session.experiment.recorder))
    assert "Missed after 200 steps" in said
    assert any("pushing against a wall" in text for text in said)


def test_a_download_leaves_a_replay_where_it_was():
    endings = []
    for interrupted in (False, True):
        session = open_session(seed=1, evader="random")
        do(session, "replay", seed=7)
        tick(session)
        if interrupted:
            downloaded(session, "run")
        while session.playing:
            tick(session, 50)
        endings.append([frame.poses for frame in session.experiment.recorder.frames])
    assert endings[0] == endings[1]


def test_a_tick_that_is_sent_again_is_carried_out_once():
    session = open_session(evader="dodge")
    do(session, "play")
    for _ in range(2):
        send(session, "tick", number=1)
    assert session.experiment.model.steps == 1


def test_rewinding_shows_each_steps_own_values():
    session, plain, values = open_session(seed=3), PursuitModel(seed=3), []
    do(session, "train", episodes=30)
    plain.train(29)
    plain.start_episode()
    while not plain.episode.over:
        values.append(plain.pursuers[0].q_table[plain.pursuers[0].state].tolist())
        plain.step()
    for expected in reversed(values):
        do(session, "rewind", by=1)
        assert session.experiment.recorder.frame.decisions[0].values == expected
    assert session.experiment.recorder.frame.step == 0


def test_the_record_is_of_the_last_episode_and_this_one_and_is_bounded():
    session = open_session(evader="dodge", step_limit=5)
    for command in ("next_episode", "next_episode", "step"):
        do(session, command)
    times = [(frame.episode, frame.step) for frame in session.experiment.recorder.frames]
    assert times == [*((2, step) for step in range(6)), (3, 0), (3, 1)]
    session = open_session(evader="dodge", step_limit=3000)
    do(session, "next_episode")
    assert len(session.experiment.recorder.frames) == 2000


def test_greedy_is_said_only_of_the_highest_value():
    session, explained = open_session(seed=0, epsilon=0, epsilon_min=0, evader="dodge"), 0
    for _ in range(150):
        do(session, "step")
        q_values = q_values_of(session.experiment)
        action, why = q_values["move"].partition("Next: ")[2].split(", ", 1)
        assert (why == "greedy.") == any(
            value["best"] and value["action"] == action for value in q_values["values"]
        )
        explained += "before the last update" in why
    assert explained


def test_a_choice_is_settled_by_its_lead_over_what_an_update_could_change():
    experiment = open_session(seed=0, alpha=0.5).experiment
    pursuer, cell = experiment.model.pursuers[0], experiment.model.board.cell_at
    assert "Never visited" in q_values_of(experiment)["state"]
    state = cell[0, 0], cell[3, 0], 1
    pursuer.visits[state], pursuer.q_table[state] = 1000, [3, 4, 2.1, 0]
    policy = policy_of(pursuer, cell[3, 0], False)
    assert policy["layers"] == []
    ((chance, arrow),) = policy["unsettled"]
    assert (chance, arrow[:18]) == (1, "M0.25 9.5L0.75 9.5")
    pursuer.visits[state], pursuer.q_table[state] = 1, [3.9, 4, 1.9, 0]
    policy = policy_of(pursuer, cell[3, 0], False)
    (layer,) = policy["layers"]
    assert (layer["cells"], policy["range"]) == ("M0 9H1v1H0z", ["4.0", "4.0"])
    assert layer["arrows"] == [(1, arrow)]
    assert policy_of(pursuer, cell[3, 0], True)["layers"] == []
    pursuer.visits[state] = 0
    assert policy_of(pursuer, cell[3, 0], False)["layers"] == []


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
    session, unseen = open_session(map="maze", pursuer="random", evader="random", sight_range=2), 0
    do(session, "take_over", role=role)
    duel, board = session.experiment.duel, session.experiment.model.board
    for action in list(range(4)) * 10:
        if duel.recorder.model.episode.over:
            do(session, "next_round")
        (other,) = duel.you.opponents
        frame, in_sight = (
            frame_of(board, duel.recorder.frame),
            board.sees[duel.you.cell, other.cell],
        )
        theirs = [token for token in frame["tokens"] if token["role"] != role]
        assert (len(theirs), len(frame["seen"])) == (in_sight, not in_sight)
        assert all(" " not in token["trail"] for token in theirs)
        assert duel.recorder.frame.seen_from == {duel.you.knowledge.board: [duel.you.cell]}
        unseen += not in_sight
        do(session, "move", action=action)
    assert unseen


def test_the_tally_has_the_others_on_your_own_starts():
    corridor = {"rows": ["......"]}
    session = open_session(map=corridor, evader="random", evader_speed=0)
    do(session, "take_over", role="pursuer")
    duel = session.experiment.duel
    gap = duel.recorder.model.evaders[0].pos[0] - duel.you.pos[0]
    for _ in range(abs(gap) + 2):  # a key held too long does nothing
        do(session, "move", action=1 if gap > 0 else 3)
    assert list(duel.scores) == ["You", "sarsa, as trained", "chase", "cover", "random", "perfect"]
    assert (duel.scores["You"].steps, duel.scores["You"].caught) == (abs(gap), 1)
    assert duel.scores["chase"].steps == TRIES * abs(gap)


def finish_a_round(session):
    while not session.experiment.duel.is_over:
        send(session, "move", action=EAST)


@pytest.mark.parametrize("game", [{"n_pursuers": 3}, {"n_pursuers": 2, "map": "open"}])
def test_the_perfect_rival_stays_out_of_a_game_that_is_too_large_or_slow_to_solve(game):
    session = open_session(pursuer="chase", step_limit=2, **game)
    do(session, "take_over", role="pursuer")
    finish_a_round(session)
    assert do(session, "dismiss") is None
    scores = session.experiment.duel.scores
    assert [name for name in scores if scores[name].episodes] == ["You", "chase", "cover", "random"]


def test_nobody_waits_for_the_perfect_rival_and_it_catches_up():
    session, go = open_session(map={"rows": ["......"]}, pursuer="chase"), threading.Event()
    do(session, "take_over", role="pursuer")
    duel = session.experiment.duel
    duel.perfect_play = lambda: lambda _: go.wait()
    finish_a_round(session)
    while duel.scoring:
        tick(session)
    assert (send(session, "next_round"), session.job) == (None, None)
    go.set()
    del duel.perfect_play
    finish_a_round(session)
    do(session, "dismiss")
    assert duel.scores["perfect"].episodes == duel.scores["chase"].episodes == 2 * TRIES


@pytest.mark.slow
def test_the_worst_case_and_the_heat_maps_are_the_librarys_and_say_when_they_are_old():
    game = {"map": {"rows": ["....."]}, "seed": 0, "step_limit": 5, "engine": "mesa"}
    session, plain = open_session(**game), PursuitModel(**game)
    experiment = session.experiment
    do(session, "train", episodes=30)
    for side in ("evader", "pursuer"):
        assert do(session, "find_worst_case", side=side) is None
        assert experiment.worst_case.result == worst_case(experiment.model, side)
    assert do(session, "replay_answer") is None
    assert type(experiment.recorder.model.evaders[0].strategy).__name__ == "BestAnswer"
    assert do(session, "show_heat", of="evaders") is None
    counts = cell_counts(experiment.model).evaders
    assert heat_of(experiment)["range"] == [f"{counts.min():,}", f"{counts.max():,}"]
    do(session, "train", episodes=1)
    assert "after 30 episodes" in probes_of(experiment)["worst_case"]
    assert do(session, "replay_answer")[0] == "error"
    plain.train(31)
    assert_same_run(experiment.model, plain)


def test_a_worst_case_that_is_only_a_bound_says_so():
    experiment = open_session().experiment
    result = {"worst_steps": 31.0, "standard_error": 0.5, "exact": False, "value": None}
    result |= {"step_limit": 200, "opponent": "hide"}
    for side, bound in (("pursuer", "at least"), ("evader", "at most")):
        found = result | {"side": side, "why_not_exact": "it has a pool"}
        experiment.worst_case = FoundAnswer(0, found, experiment.model)
        assert probes_of(experiment)["worst_case"].endswith(
            f"is {bound} 31.0 ± 0.5 steps. This is only a bound, since it has a pool. "
            "The opponent that did most harm was hide."
        )


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        (2.0, "is 2.0 steps, of at most 9. Perfect play on both sides takes 2.0."),
        (9.0, "all 9 steps. A perfect evader lasts to the limit against any pursuer"),
    ],
)
def test_a_worst_case_at_the_step_limit_is_not_given_as_a_time_of_capture(steps, words):
    experiment = open_session().experiment
    found = {"side": "pursuer", "worst_steps": steps, "value": steps, "exact": True}
    experiment.worst_case = FoundAnswer(0, found | {"step_limit": 9}, experiment.model)
    assert words in probes_of(experiment)["worst_case"]


def test_a_frozen_copy_does_its_working_apart_from_the_model():
    model = PursuitModel(map={"rows": ["..."]}, pursuer="minimax_q")
    learner = model.pursuers[0].strategy
    learner.mixes[:] = learner.room[:] = 7
    frozen_copy(model).step()
    assert {*learner.mixes.flat, *learner.room.flat} == {7}


def test_a_preset_stands_for_its_evader_and_a_changed_parameter_or_drawing_is_named():
    def differences(*runs):
        small = {"map": {"rows": ["...."]}, "seed": 0}
        return differences_of([PursuitModel(**small | run).current_settings() for run in runs])

    assert differences({"preset": "minimax"}, {}) == [
        "preset minimax",
        "preset standard, evader = flee",
    ]
    assert differences({"preset": "tuned", "pursuer.replays": 5}, {}) == [
        "preset tuned, replays = 5",
        "preset standard",
    ]
    assert differences(*({"map": {"rows": [row]}} for row in (".P..", "P...", "...."))) == [
        "map = custom, 1 start cell, drawing 3",
        "map = custom, 1 start cell, drawing 2",
        "map = custom",
    ]


def test_placing_agents():
    session = open_session(seed=0)
    click(session, "place 0", 0, 0)
    click(session, "place 1", 9, 9)
    assert "wall" in click(session, "place 1", 0, 6)[1]
    assert "Another agent" in click(session, "place 1", 0, 0)[1]
    click(session, "wall", 5, 5)
    assert [agent.pos for agent in session.experiment.model.players] == [(0, 0), (9, 9)]
    assert click(session, "wall", 9, 9) is None
    assert session.experiment.model.pursuers[0].pos == (0, 0)


def test_curves_are_labelled_by_what_differs():
    session = open_session(seed=0)

    def labels_after(**changes):
        do(session, "train", episodes=3)
        do(session, "draft", changes=changes)
        do(session, "apply")
        do(session, "confirm", yes=True)
        return [row["label"] for row in runs_of(session)]

    assert labels_after() == ["This run", "1: the same settings"]
    thesis = {"alpha_min": "0", "epsilon_min": "0", "gamma_decay": "0.875"}
    assert labels_after(**thesis)[:2] == ["Now: preset thesis", "2: preset standard"]
    assert labels_after(swap_captures=True)[:2] == [
        "Now: preset thesis, a swap is a capture = on",
        "3: preset thesis, a swap is a capture = off",
    ]
    assert labels_after(alpha="0.5")[0].endswith("capture = on, learning rate α = 0.5")


def test_the_chart_does_not_grow_with_the_episodes_and_has_a_line_early():
    model = PursuitModel(preset="research", seed=0)
    model.train(300_000)
    chart = chart_of(BinnedCurve.of(model.datacollector.model_vars), goal=100_000_000)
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
    session = Session(ServerOptions.for_model(model))
    assert do(session, "train", episodes=5) == ("error", "SystemExit: 0")
    assert session.experiment.model is model
    assert change(session, evader="flee") is None
    assert model.evaders  # a notebook's model is never spent


def test_a_change_of_settings_keeps_a_notebooks_own_rules():
    class Mine(PursuitModel):
        pass

    session = Session(ServerOptions.for_model(Mine()))
    change(session, evader="random")
    assert type(session.experiment.model) is Mine


def test_a_large_table_is_freed_with_its_model_though_copies_have_shared_it():
    session = open_session(n_pursuers=40)
    table = weakref.ref(session.experiment.model.pursuers[0].q_table)
    gc.disable()
    try:
        for on in (False, True, False):
            do(session, "learning", on=on)
        change(session, n_pursuers="1")
        assert table() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(("preset", "is_told"), [("minimax", True), ("standard", False)])
def test_a_person_is_told_what_the_usual_player_is_told(preset, is_told):
    session = open_session(seed=1, preset=preset, sight_range=0, known_start=False)
    do(session, "take_over", role="pursuer")
    do(session, "move", action=EAST)
    recorder = session.experiment.recorder
    assert recorder.frame.last_seen == [recorder.model.evaders[0].cell] * is_told


def test_finding_the_worst_case_pauses_the_play_that_would_outdate_it():
    session = open_session(seed=1, step_limit=3)
    send(session, "play")
    send(session, "find_worst_case")
    assert not session.playing


def test_the_later_of_two_different_requests_is_answered():
    session = open_session(seed=1, step_limit=3)
    send(session, "show_heat", of="pursuers")
    do(session, "show_heat", of="captures")
    assert session.experiment.heat_shown == "captures"
    send(session, "find_worst_case", side="pursuer")
    do(session, "find_worst_case", side="evader")
    assert session.experiment.worst_case.result["side"] == "evader"


def test_a_preset_takes_away_another_presets_evader_and_no_other():
    session = open_session(seed=1, preset="minimax")
    change(session, **preset_changes("standard", session.experiment.settings))
    assert session.experiment.settings == PursuitModel(seed=1).settings
    assert "evader" not in preset_changes("tuned", PursuitModel(evader="dodge").settings)
