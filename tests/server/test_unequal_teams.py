"""Agents' own settings, pools and learning evaders in a session, without a browser."""

import io
from pathlib import Path

import numpy as np
import pytest
from commands import TIMID, pursuit
from games import assert_same_run
from sessions import (
    change,
    click,
    do,
    downloaded,
    fields_of,
    open_session,
    uploaded,
    with_settings,
)

from pursuit.agents import Flee, Pool
from pursuit.model import PursuitModel, evaluate
from pursuit.model.settings.declaration import OWN
from pursuit.server.session.options import ServerOptions
from pursuit.server.session.session import Session
from pursuit.server.views import panels
from pursuit.server.views.board import frame_of, squares
from pursuit.server.views.chart import runs_of
from pursuit.server.views.form import form_of
from pursuit.server.views.policy import policy_of, q_values_of

SMALL = {"map": {"name": "yard", "rows": ["....", ".#..", "...."]}, "seed": 0, "step_limit": 20}
MIXED = SMALL | {
    "n_pursuers": 2,
    "pursuer": "sarsa|chase",
    "evader": "2*flee|q_learning",
    "pursuer.1.state": "joint",
    "pursuer.2.speed": 0.5,
    "sight_range": 1,
    "pursuer.2.sight_range": "unlimited",
    "evader.state": "full",
    "evader.alpha": 0.3,
    "evader.member_1.wander": 0.1,
}
OWN_CLASSES = """
from dataclasses import dataclass
from pursuit.agents import Flee, LastSeen

@dataclass
class Named(Flee):
    speed: float = 7.0
    state: str = "calm"

@dataclass
class Deep(LastSeen):
    depth: int = 1
    log: str = "nowhere"
"""


def parameters(session):
    return session.experiment.settings.parameters


def rows(*pairs):
    return [[label, str(weight)] for label, weight in pairs]


def test_every_own_setting_can_be_added_and_starts_at_what_holds():
    session = open_session(**SMALL, **{"pursuer.alpha": 0.3})
    do(session, "draft", changes={"n_pursuers": "2"})
    adding = form_of(session)["adding"]
    assert [who["key"] for who in adding["whom"]] == ["pursuer", "pursuer.1", "pursuer.2", "evader"]
    assert [name for name, _ in adding["names"]["pursuer"]] == [*OWN]
    assert "capture_range" not in dict(adding["names"]["evader"])
    for name in OWN:
        assert do(session, "add_own", who="pursuer.2", name=name) is None
    assert do(session, "apply") is None
    first, second = session.experiment.model.pursuers
    assert (second.given.keys(), second.own, second.alpha) == (OWN.keys(), first.own, 0.3)


def test_an_own_setting_is_changed_and_removed_and_names_its_run():
    session = open_session(**SMALL, sight_range=1, engine="mesa")
    assert change(session, **{"evader.speed": "0,5", "pursuer.sight_range": ""}) is None
    assert parameters(session) == {"evader.speed": 0.5, "pursuer.sight_range": "unlimited"}
    assert fields_of(session)["evader.speed"]["label"] == "All evaders: Speed"
    do(session, "train", episodes=1)
    change(session, **{"evader.speed": None})
    do(session, "confirm", yes=True)
    assert session.experiment.model.evaders[0].speed == 1
    assert parameters(session) == {"pursuer.sight_range": "unlimited"}
    assert [row["label"] for row in runs_of(session)] == ["This run", "1: all evaders: Speed = 0.5"]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("pursuer.speed", "2", "slow the others down"),
        ("pursuer.3.speed", "0.5", "there is no pursuer 3"),
        ("evader.state", "full", "does not learn"),
        ("pursuer.state", "timid.py:Timid", "pick one of the choices"),
        ("evader", rows(("flee", 1), ("timid.py:Timid", 1)), "from the choices"),
        ("evader", rows(("flee", 1), ("hide", "much")), "the weight of hide"),
        ("evader", rows(("flee", -1), ("hide", 2)), "the weight of flee"),
        ("evader", rows(("flee", 0), ("hide", 0)), "above 0"),
        ("evader", [], "no members"),
    ],
)
def test_a_fault_is_shown_at_its_field(name, value, cause):
    Path("timid.py").write_text(TIMID)
    session = open_session(**SMALL)
    experiment = session.experiment
    change(session, **{"evader.detection": "0.5", name: value})
    faults = {key: field["fault"] for key, field in fields_of(session).items() if field["fault"]}
    assert [*faults] == [name]
    assert cause in faults[name]
    assert session.experiment is experiment
    assert not Path("timid.ran").exists()


@pytest.mark.parametrize(
    "changes", [{"alpha": None}, {"evader": [["flee"]]}, {"state": []}, {"evader.log": "a.txt"}]
)
def test_what_no_form_could_hold_is_refused(changes):
    session = open_session(**SMALL)
    assert "cannot be set from the page" in do(session, "draft", changes=changes)[1]


def test_a_pool_keeps_its_parameters_while_only_its_weights_change():
    session = open_session(**MIXED)
    before = parameters(session)
    editor = fields_of(session)["evader"]["pool"]
    assert editor["rows"]["2*flee|q_learning"] == rows(("flee", 2), ("q_learning", 1))
    assert change(session, evader=rows(("flee", "0,5"), ("q_learning", 1))) is None
    assert session.experiment.settings.evader == Pool(["flee", "q_learning"], [0.5, 1])
    assert parameters(session) == before
    do(session, "draft", changes={"evader": rows(("flee", 1), ("hide", 1))})
    unused = {name for name, field in fields_of(session).items() if field["belongs_to"]}
    assert unused == {"evader.state", "evader.alpha", "evader.wander"}
    assert do(session, "apply") is None
    assert parameters(session).keys() == before.keys() - unused


def test_a_setting_is_kept_apart_from_a_parameter_of_its_name():
    Path("my.py").write_text(OWN_CLASSES)
    session = open_session(**SMALL, evader="my.py:Named", **{"pursuer.state": "my.py:Deep"})
    assert fields_of(session)["pursuer.state"]["value"] == "Deep"
    assert str(Path.cwd()) not in str(form_of(session))
    assert change(session, **{"evader.1.speed": "0.5", "pursuer.state": "full"}) is None
    evader = session.experiment.model.evaders[0]
    assert (evader.speed, evader.strategy.speed) == (0.5, 7)
    assert "pursuer.state.depth" not in parameters(session)


def test_the_lit_cells_are_those_that_each_pursuer_sees():
    own = {"pursuer.1.sight_range": 0, "pursuer.2.sight_range": 1}
    session = open_session(map="open", n_pursuers=2, pursuer="random", **own)
    board, recorder = session.experiment.model.board, session.experiment.recorder
    recorder.start_episode([(5, 5), (0, 0), (9, 9)])
    lit = [board.cell_at[pos] for pos in [(5, 5), (0, 0), (0, 1), (1, 0)]]
    assert frame_of(board, recorder.frame)["lit"] == squares(board, lit)


def test_the_policy_uses_the_agents_own_sight_and_leaves_the_others_in_place():
    own = {"evader.state": "joint", "evader.sight_range": 1}
    model = PursuitModel(**SMALL, n_pursuers=2, evader="sarsa", **own)
    model.start_episode([(3, 2), (0, 0), (1, 0)])  # the second pursuer is the evader's target
    evader, cell = model.evaders[0], model.board.cell_at
    evader.visits[:, cell[3, 2], cell[2, 0], 1] = 10
    evader.q_table[:] = [9, 0, 0, 0]
    policy = policy_of(evader, cell[2, 0], False)
    near = [cell[pos] for pos in [(1, 0), (2, 0), (3, 0), (2, 1)]]
    assert [layer["cells"] for layer in policy["layers"]] == [squares(model.board, near)]
    assert policy["opponent"] == "pursuer"


def test_the_member_that_plays_is_named_with_its_values_and_own_rates():
    session = open_session(**MIXED, alpha_decay=1)
    experiment, met = session.experiment, set()
    evader = experiment.model.evaders[0]
    do(session, "inspect", player=2, as_hidden=False)
    assert click(session, "pick", 0, 0) is None
    for _ in range(10):
        status, values = panels.status_of(session), q_values_of(experiment)["values"]
        met.add(member := status["members"]["evader"])
        assert dict(status["metrics"])["α of evader 1"] == "0.300"
        assert bool(values) == bool(policy_of(evader, 0, False)) == (member == "q_learning")
        assert do(session, "next_episode") is None
        record = experiment.model.datacollector.get_model_vars_dataframe()
        assert record["evader_member"].iloc[-1] == member
    assert met == {"flee", "q_learning"}
    assert panels.welcome_of(experiment)["verb"] == "learn to catch"


def test_frozen_play_shares_the_tables_of_every_member():
    session = open_session(**MIXED)
    do(session, "learning", on=False)
    models = session.experiment.model, session.experiment.frozen.model
    ours, theirs = ([id(each.q_table) for each in model.minds] for model in models)
    assert ours == theirs


def test_rivals_in_a_duel_meet_the_member_that_the_person_met(monkeypatch):
    monkeypatch.setattr("pursuit.server.session.duel.TRIES", 4)
    corridor = {"map": {"name": "corridor", "rows": ["P..E"]}, "step_limit": 3, "evader_speed": 0}
    session = open_session(**corridor, pursuer="chase|random", evader="flee|q_learning")
    do(session, "take_over", role="evader")
    duel = session.experiment.duel
    while (pursuer := duel.recorder.model.pursuers[0]).mind is not pursuer.minds[0]:
        do(session, "next_round")
    assert duel.recorder.frame.members == {"pursuer": "?"}
    for _ in range(3):
        assert do(session, "move", action=0) is None
    assert duel.recorder.frame.members == {"pursuer": "chase"}
    assert "flee|q_learning, as trained" in duel.scores
    assert all(score.caught == score.episodes for score in duel.scores.values())


@pytest.mark.parametrize("engine", ["mesa", pytest.param("compiled", marks=pytest.mark.slow)])
def test_a_mixed_game_is_trained_downloaded_and_uploaded(engine):
    session, other = open_session(**MIXED, engine=engine), open_session()
    assert do(session, "train", episodes=10) is None
    assert uploaded(other, "run.zip", downloaded(session, "run"))[0] == "note"
    model, again = session.experiment.model, other.experiment.model
    assert_same_run(again, model)
    assert form_of(other)["groups"][2] == form_of(session)["groups"][2]
    for ours, theirs in zip(model.minds, again.minds, strict=True):
        assert np.array_equal(ours.q_table, theirs.q_table)


@pytest.mark.slow
def test_a_notebooks_pool_of_objects_is_evaluated_as_in_python():
    model = PursuitModel(**SMALL, evader=Pool([Flee(wander=0.1), "q_learning"], [2, 1]))
    session = Session(ServerOptions.for_model(model))
    assert do(session, "train", episodes=100) is do(session, "evaluate") is None
    assert session.experiment.evaluation.metrics.items() <= evaluate(model).items()
    assert do(session, "reset") is do(session, "confirm", yes=True) is None
    assert session.experiment.model.evaders[0].strategy.members[0].wander == 0.1


def test_the_servers_classes_can_join_pools_and_be_uploaded_again():
    Path("my.py").write_text(OWN_CLASSES)
    own = SMALL | {"evader": "my.py:Named", "pursuer.state": "my.py:Deep"}
    session, other = open_session(**own), open_session(**own)
    pool = rows(("sarsa", 3), ("Named", 1))
    assert change(session, evader=pool, **{"pursuer.state.depth": "2"}) is None
    run = downloaded(session, "run")
    assert uploaded(other, "run.zip", run)[0] == "note"
    assert other.experiment.settings.evader == session.experiment.settings.evader
    assert other.experiment.model.pursuers[0].encoding.depth == 2
    for key in "evader.state", "pursuer.state.log":  # a header may call these own settings
        forged = with_settings(io.BytesIO(run), [key], **{key: "full"})
        assert f"text parameter {key}" in uploaded(other, "run.zip", forged)[1]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"evader": "flee|timid.py:Timid"}, "runs no code"),
        ({"pursuer.1.state": "timid.py:Timid"}, "runs no code"),
        ({"pursuer.own.state": "timid.py:Timid"}, "runs no code"),
        ({"evader": "flee|run:secret#1"}, "cannot name a file"),
        ({"pursuer.state": "run:secret"}, "only a pursuer or an evader"),
    ],
)
def test_an_uploads_members_and_own_states_run_no_code(changes, cause, plain_run):
    Path("timid.py").write_text(TIMID)
    session = open_session(**SMALL)
    kind, text = uploaded(session, "r.zip", with_settings(io.BytesIO(plain_run), **changes))
    assert kind == "error"
    assert cause in text
    assert not Path("timid.ran").exists()


@pytest.fixture(scope="module")
def plain_run():
    return downloaded(open_session(**SMALL | {"evader": "flee|dodge"}), "run")


@pytest.mark.slow
def test_a_saved_run_in_a_pool_plays_but_cannot_be_uploaded():
    pursuit("train --episodes 50 --evader q_learning --out old")
    session = open_session(evader="run:old")
    assert change(session, evader=rows(("run:old", 1), ("flee", 1))) is None
    assert do(session, "train", episodes=5) is None
    assert str(Path.cwd()) not in str([form_of(session), panels.status_of(session)])
    assert "cannot name a file" in uploaded(session, "run.zip", downloaded(session, "run"))[1]
