"""What a visitor can change, send and fetch, and what is kept for them, without a browser."""

import io
import re
import threading
import zipfile
from pathlib import Path

import pytest
from commands import TIMID, pursuit, result_of
from games import assert_same_run
from sessions import (
    change,
    click,
    do,
    downloaded,
    fields_of,
    open_session,
    send,
    tick,
    uploaded,
    with_settings,
)

from pursuit.agents import InputError
from pursuit.model import evaluate
from pursuit.model.exact.solver import watching
from pursuit.model.settings.declaration import SETTINGS
from pursuit.server.commands.scenes import SCENES
from pursuit.server.session.options import ServerOptions
from pursuit.server.session.session import Session
from pursuit.server.session.store import SessionStore
from pursuit.server.views.form import form_of
from pursuit.server.views.header import unused_starts_of
from pursuit.server.views.panels import welcome_of


def test_the_form_has_every_setting_that_is_not_free_text():
    expected = {name for name, field in SETTINGS.items() if "str" not in str(field.annotation)}
    assert fields_of(open_session()).keys() >= expected - {"max_memory", "episodes"}


@pytest.mark.parametrize(
    "changes",
    [
        {"map": "secret.txt"},
        {"map": {"rows": [".."]}},
        {"evader": "timid.py:Timid"},
        {"max_memory": 999},
        {"n_pursuers": 80, "state": "team"},
        {"alpha": "7"},
    ],
)
def test_a_visitor_cannot_name_a_file_or_pass_the_memory(changes):
    Path("secret.txt").write_text("...")
    Path("timid.py").write_text(TIMID)
    session = open_session(max_memory=0.01)
    experiment = session.experiment
    assert change(session, **changes)[0] == "error"
    assert session.experiment is experiment
    assert not Path("timid.ran").exists()


@pytest.mark.parametrize("typed", ["1,000", "1.000", "1 000", "1'000", "1000"])
def test_thousands_may_be_marked(typed):
    session = open_session()
    assert change(session, step_limit=typed, alpha="0.500") is None
    assert (session.experiment.settings.step_limit, session.experiment.settings.alpha) == (
        1000,
        0.5,
    )


def test_every_map_in_the_list_can_be_chosen_and_is_then_named():
    session = open_session(pursuer="random")
    for name in fields_of(session)["map"]["choices"]:
        change(session, map=name)
        assert fields_of(session)["map"]["value"] == session.experiment.settings.map.name == name


def test_a_second_drawing_does_not_replace_the_first():
    session = open_session()
    for cells in ([(0, 0), (1, 0)], [(9, 9)]):
        for x, y in cells:
            click(session, "wall", x, y)
        change(session, map="thesis")
    floors = {name: drawing.free_cells for name, drawing in session.maps.items()}
    assert floors == {"thesis (edited)": 88, "thesis (edited) 2": 89}


def test_start_cells_can_be_painted_and_taken_away_again():
    session = open_session(n_pursuers=2)
    assert "wall" in click(session, "start pursuer", 0, 6)[1]
    for expected in (((0, 0), (1, 0)), ()):
        click(session, "start pursuer", 0, 0)
        assert unused_starts_of(session) == [
            {"role": "pursuer", "agents": 2, "more": "1 more cell"}
        ]
        assert click(session, "wall", 5, 5)[0] == "error"
        assert click(session, "start pursuer", 1, 0) is None
        assert session.experiment.settings.map.pursuer_starts == expected


def test_an_uploaded_map_survives_a_download_and_hides_no_other():
    session = open_session()
    uploaded(session, "thesis", b"0,0,0\n0,1,0")
    assert downloaded(session, "map") == b"...\n.#.\n"
    change(session, map="thesis")
    assert session.experiment.model.board.cells == 90


@pytest.mark.parametrize("episodes", [0, 200])
def test_a_downloaded_run_opens_everywhere(episodes):
    session, other = open_session(seed=2), open_session(map="maze")
    model = session.experiment.model
    model.train(episodes)
    do(session, "step")
    Path("run.zip").write_bytes(data := downloaded(session, "run"))
    zipfile.ZipFile("run.zip").extractall()
    assert result_of("evaluate pursuit-run").items() >= evaluate(model).items()
    assert_same_run(open_session(Path("run.zip")).experiment.model, model)
    assert uploaded(other, "run.zip", data)[0] == "note"
    assert_same_run(other.experiment.model, model)
    assert downloaded(session, "episodes") == Path("pursuit-run/episodes.csv").read_bytes()


def test_a_run_whose_file_is_larger_than_the_limit_allows_its_model_is_taken_back():
    tiny = {"map": {"rows": ["...."]}, "episodes": 1}
    limit = 1.001 * open_session(**tiny).options.opening_bytes / 2**30
    session = open_session(**tiny, max_memory=limit)
    assert uploaded(session, "run.zip", downloaded(session, "run"))[0] == "note"
    assert session.experiment.settings.max_memory == limit


def test_solving_is_named_and_stop_ends_it_and_keeps_the_model():
    session, has_ended = open_session(map="ring"), threading.Event()
    experiment = session.experiment

    def solve_for_ever(**_):
        try:
            while not has_ended.wait(0.01):
                watching()("Solving", 1, 4)
        finally:
            has_ended.set()

    session.options.game = solve_for_ever
    send(session, "draft", changes={"evader": "perfect"})
    send(session, "apply")
    while not session.job.stage.label:
        tick(session)
    assert session.job.stage == ("Solving this game, once only", 0.25)
    send(session, "stop")
    assert has_ended.wait(180)
    assert (session.experiment, session.draft) == (experiment, {"evader": "perfect"})


def test_too_few_start_cells_come_into_use_when_the_team_shrinks():
    session = open_session(map="ring", n_pursuers=2)
    click(session, "start pursuer", 0, 0)
    assert change(session, n_pursuers="1") is None
    assert session.experiment.settings.map.pursuer_starts == ((0, 0),)


@pytest.mark.parametrize(("text", "walls"), [(b"7;7;7\r\n7;4;7\r\n", "4"), (b"TTT\nT~\nTTT", "~")])
def test_a_map_with_marks_of_its_own_is_never_told_of_a_flag(text, walls):
    session = open_session(map="ring")
    message = uploaded(session, "mine.csv", text)
    assert session.preview.walls == walls
    assert "--walls" not in f"{message} {session.preview.fault}"


def test_a_download_that_is_stopped_leaves_nothing_running():
    session, threads = (
        open_session(preset="tuned", map="rooms", n_pursuers=8),
        threading.active_count(),
    )
    send(session, "download", what="run")
    while not session.chunk:
        tick(session)
    send(session, "stop")
    assert (session.side_job, session.chunk, threading.active_count()) == (None, None, threads)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"evader": "timid.py:Timid"}, "runs no code"),
        ({"map": "secret.txt"}, "cannot name a file"),
        ({"evader": "run:secret#1"}, "cannot name a file"),
        ({"evader.log": "secret.txt"}, "text parameter"),
        ({"n_pursuers": 80, "max_memory": 999}, "memory limit"),
        ({"map": "open"}, "shape"),
    ],
)
def test_an_upload_runs_no_code_and_keeps_to_the_limits(changes, cause):
    Path("secret.txt").write_text("...")
    Path("timid.py").write_text(TIMID)
    session = open_session(max_memory=0.01)
    experiment = session.experiment
    kind, text = uploaded(
        session, "r.zip", with_settings(io.BytesIO(downloaded(session, "run")), **changes)
    )
    assert (kind, session.experiment) == ("error", experiment)
    assert cause in text
    assert not Path("timid.ran").exists()


@pytest.mark.parametrize("name", ["run.zip", "map.txt"])
def test_an_upload_that_is_too_large_is_refused_before_it_is_sent(name):
    session = open_session(max_memory=0.01)
    assert do(session, "upload", name=name, size=20_000_000)[0] == "error"
    assert session.upload is None


def test_a_run_with_the_servers_own_evader_can_be_uploaded():
    Path("timid.py").write_text(TIMID)
    session, other = open_session(evader="timid.py:Timid"), open_session(evader="timid.py:Timid")
    change(session, **{"evader.fear": "0.1"})
    assert uploaded(other, "run.zip", downloaded(session, "run"))[0] == "note"
    assert other.experiment.model.evaders[0].strategy.fear == 0.1


def test_a_game_of_ones_own_is_kept_through_changes_and_uploads():
    Path("my.py").write_text("from pursuit.model import PursuitModel as M\nclass Mine(M): ...")
    session = Session(ServerOptions.of(None, {}, "my.py:Mine"))
    change(session, evader="random")
    run = downloaded(session, "run")
    assert uploaded(session, "run.zip", run)[0] == "note"
    assert type(session.experiment.model).__name__ == "Mine"
    assert "Mine" in uploaded(open_session(), "run.zip", run)[1]


def test_a_saved_run_plays_in_the_page_and_its_path_is_not_shown():
    pursuit("train --episodes 50 --out old")
    session = open_session(pursuer="run:old")
    assert change(session, evader="random") is None
    do(session, "take_over", role="evader")
    for _ in range(200):
        assert do(session, "move", action=0) is None
    assert session.experiment.duel.scores["You"].episodes == 1
    assert fields_of(session)["pursuer"]["value"] == "run:old"
    assert str(Path.cwd()) not in str([form_of(session), welcome_of(session.experiment)])


def store_with_room_for(sessions):
    one = ServerOptions.of(None, {}).opening_bytes
    return SessionStore(ServerOptions.of(None, {"max_memory": (sessions + 0.5) * one / 2**30}))


def test_idle_sessions_are_freed_only_for_room_and_the_untrained_first():
    store = store_with_room_for(3)
    trained, untrained, present = (store.connect("") for _ in range(3))
    do(trained.session, "train", episodes=5)
    with pytest.raises(InputError, match="other tabs"):
        store.connect("")
    assert "memory limit" in do(present.session, "train", episodes=30_000)[1]
    store.disconnect(trained)
    store.disconnect(untrained)
    newcomer = store.connect("")
    assert store.connect(trained.key).session is trained.session
    store.disconnect(newcomer)
    again = store.connect(untrained.key)
    assert again.key != untrained.key
    assert "freed while you were away" in again.session.message[1]


def test_training_that_is_stopped_gives_its_room_back():
    store = store_with_room_for(2)
    session = store.connect("").session
    send(session, "train", episodes=25_000)
    with pytest.raises(InputError):
        store.connect("")
    send(session, "stop")
    assert store.connect("").session is not session


def test_a_tab_that_left_in_the_middle_of_training_makes_room():
    store = store_with_room_for(1)
    gone = store.connect("")
    send(gone.session, "train", episodes=5)
    store.disconnect(gone)
    assert store.connect("").session is not gone.session


def test_a_reserve_that_cannot_be_met_frees_nothing():
    store = store_with_room_for(3)
    idle, first, _ = (store.connect("") for _ in range(3))
    store.disconnect(idle)
    assert "other tabs" in do(first.session, "train", episodes=42_000)[1]  # three sessions' worth
    assert store.connect(idle.key).session is idle.session


def test_a_page_that_has_lost_its_session_cannot_set_it_idle():
    store = store_with_room_for(1)
    old = store.connect("")
    store.connect(old.key)
    store.disconnect(old)  # as after a reload, when the old page's farewell comes late
    with pytest.raises(InputError):
        store.connect("")


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", SCENES)
def test_a_scene_shows_learning_and_ends_in_play(name, seed):
    session = open_session(seed=seed)
    assert do(session, "scene", name=name) is None
    experiment = session.experiment
    assert session.playing or experiment.duel
    assert experiment.episodes == SCENES[name].episodes
    figures = re.search(
        r"caught (\d+)% .* now (\d+)%; .* (\d+) steps, and now (\d+)", experiment.story
    )
    caught_then, caught, steps_then, steps = map(int, figures.groups())
    assert caught > max(70, caught_then + 15) and steps < steps_then / 2, figures[0]
    assert steps == round(evaluate(experiment.model)["mean_steps"])
