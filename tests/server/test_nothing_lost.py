"""Unusual orders of commands lose no work, and leave the page telling the truth."""

import pytest
from sessions import click, do, downloaded, open_session, send, tick, uploaded

from pursuit.agents import Strategy
from pursuit.batch import load_run, save_run
from pursuit.model import PursuitModel
from pursuit.server.views.header import header_of
from pursuit.server.views.policy import q_values_of


def test_only_training_of_ones_own_makes_a_scene_ask():
    session = open_session(seed=0)
    do(session, "scene", name="thesis")
    for _ in range(2):
        do(session, "next_episode")
    assert session.experiment.episodes > 10_000
    send(session, "scene", name="thesis")
    assert not session.question
    send(session, "stop")
    do(session, "train", episodes=5)
    send(session, "scene", name="thesis")
    assert session.question


@pytest.mark.parametrize("command", ["play", "step", "evaluate"])
def test_a_download_gives_way_to_nothing_but_stop(command):
    session = open_session()
    send(session, "download", what="run")
    send(session, command)
    assert "is under way" in session.message[1]
    while not (session.chunk or {}).get("last"):
        assert session.side_job
        tick(session)


def test_an_old_answer_is_dropped_behind_a_game_of_ones_own():
    session = open_session(map="ring", pursuer="chase", step_limit=5)
    for command in "find_worst_case", "replay_answer":
        do(session, command)
    do(session, "take_over", role="evader")
    do(session, "find_worst_case")
    assert session.experiment.frozen is None


def test_each_drawing_is_unsaved_until_it_is_downloaded():
    session = open_session()
    for name in "first.txt", "second.txt":
        uploaded(session, name, b"....\n....\n")
        click(session, "wall", 0, 0)
    downloaded(session, "map")
    assert header_of(session)["unsaved"]


def test_a_move_into_a_wall_is_not_told_as_made():
    session = open_session(map="P..E", pursuer="linear_sarsa", epsilon=1, seed=0)
    pursuer = session.experiment.model.pursuers[0]
    pursuer.plan = 0, True
    do(session, "step")
    said = q_values_of(session.experiment)["move"]
    assert "it chose north, exploring, but a wall was in the way" in said


@pytest.mark.parametrize(
    ("text", "walls", "is_playable"),
    [
        ("_____\n_ww__\n___w_\n_____", "W", True),
        ("7,7,7,7,7\n7,4,4,4,7\n7,4,4,4,7\n7,7,7,7,7", "7", True),
        ("P,7,4,4,4\n7,7,4,4,4\n4,4,4,4,E", "7", False),
    ],
)
def test_the_guess_at_the_walls_can_always_be_seen(text, walls, is_playable):
    uploaded(session := open_session(), "mine.csv", text.encode())
    assert (session.preview.walls, bool(session.preview.map)) == (walls, is_playable)
    assert is_playable or "row 1, column 1" in session.preview.fault


class Homing(Strategy):
    def __init__(self, homes=((0, 0), (1, 1))):
        self.homes, self.count = homes, len(set(homes))

    def probabilities(self, knowledge):
        return [0.25] * 4


def test_a_stored_parameter_gets_its_tuples_back():
    save_run(PursuitModel(evader=Homing(((2, 3), (4, 5), (6, 7)))), "run")
    assert load_run("run", evader=Homing).evaders[0].strategy.homes == ((2, 3), (4, 5), (6, 7))
