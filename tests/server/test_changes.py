"""What a visitor can change, send and fetch, and what is kept for them, without a browser."""

import io
import json
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from commands import TIMID, pursuit, result_of
from games import assert_same_run
from labs import change, click, do, downloaded, open_lab, send, tick, uploaded

from pursuit.agents import InputError
from pursuit.model import evaluate
from pursuit.model.settings.declaration import SETTINGS
from pursuit.server.lab.host import Host
from pursuit.server.lab.keeper import Keeper
from pursuit.server.lab.lab import Lab
from pursuit.server.lab.scenes import SCENES
from pursuit.server.views.form import form_of
from pursuit.server.views.panels import welcome_of


def fields_of(lab):
    return {field["name"]: field for group in form_of(lab)["groups"] for field in group["fields"]}


def test_the_form_has_every_setting_that_is_not_free_text():
    expected = {name for name, field in SETTINGS.items() if "str" not in str(field.annotation)}
    assert fields_of(open_lab()).keys() >= expected - {"max_memory", "episodes"}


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
    lab = open_lab(max_memory=0.01)
    experiment = lab.experiment
    assert change(lab, **changes)[0] == "error"
    assert lab.experiment is experiment
    assert not Path("timid.ran").exists()


@pytest.mark.parametrize("typed", ["1,000", "1.000", "1 000", "1'000", "1000"])
def test_thousands_may_be_marked(typed):
    lab = open_lab()
    assert change(lab, step_limit=typed, alpha="0.500") is None
    assert (lab.experiment.settings.step_limit, lab.experiment.settings.alpha) == (1000, 0.5)


def test_every_map_in_the_list_can_be_chosen_and_is_then_named():
    lab = open_lab(pursuer="random")
    for name in fields_of(lab)["map"]["choices"]:
        change(lab, map=name)
        assert fields_of(lab)["map"]["value"] == lab.experiment.settings.map.name == name


def test_a_second_drawing_does_not_replace_the_first():
    lab = open_lab()
    for cells in ([(0, 0), (1, 0)], [(9, 9)]):
        for x, y in cells:
            click(lab, "wall", x, y)
        change(lab, map="thesis")
    floors = {name: drawing.free_cells for name, drawing in lab.maps.items()}
    assert floors == {"thesis (edited)": 88, "thesis (edited) 2": 89}


def test_start_cells_can_be_painted_and_taken_away_again():
    lab = open_lab(n_pursuers=2)
    assert "wall" in click(lab, "start pursuer", 0, 6)[1]
    for expected in (((0, 0), (1, 0)), ()):
        assert "Not in use yet" in click(lab, "start pursuer", 0, 0)[1]
        assert click(lab, "wall", 5, 5)[0] == "error"
        assert click(lab, "start pursuer", 1, 0) is None
        assert lab.experiment.settings.map.pursuer_starts == expected


def test_an_uploaded_map_survives_a_download_and_hides_no_other():
    lab = open_lab()
    uploaded(lab, "thesis", b"0,0,0\n0,1,0")
    assert downloaded(lab, "map") == b"...\n.#.\n"
    change(lab, map="thesis")
    assert lab.experiment.model.board.cells == 90


@pytest.mark.parametrize("episodes", [0, 200])
def test_a_downloaded_run_opens_everywhere(episodes):
    lab, other = open_lab(seed=2), open_lab(map="maze")
    model = lab.experiment.model
    model.train(episodes)
    do(lab, "step")
    Path("run.zip").write_bytes(data := downloaded(lab, "run"))
    zipfile.ZipFile("run.zip").extractall()
    assert result_of("evaluate pursuit-run").items() >= evaluate(model).items()
    assert_same_run(open_lab(Path("run.zip")).experiment.model, model)
    assert uploaded(other, "run.zip", data)[0] == "note"
    assert_same_run(other.experiment.model, model)
    assert downloaded(lab, "episodes") == Path("pursuit-run/episodes.csv").read_bytes()


def test_a_download_that_is_stopped_leaves_nothing_running():
    lab, threads = open_lab(preset="tuned", map="rooms", n_pursuers=8), threading.active_count()
    send(lab, "download", what="run")
    while not lab.parcel:
        tick(lab)
    send(lab, "stop")
    assert (lab.aside, lab.parcel, threading.active_count()) == (None, None, threads)


def with_settings(run, **changes):
    """A zipped run whose checkpoint has other settings."""
    arrays = dict(np.load(io.BytesIO(zipfile.ZipFile(run).read("pursuit-run/checkpoint.npz"))))
    header = json.loads(arrays["header"].tobytes())
    header["settings"] |= changes
    np.savez("checkpoint", **arrays | {"header": np.frombuffer(json.dumps(header).encode(), "u1")})
    with zipfile.ZipFile(result := io.BytesIO(), "w") as archive:
        archive.write("checkpoint.npz")
    return result.getvalue()


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"evader": "timid.py:Timid"}, "runs no code"),
        ({"map": "secret.txt"}, "cannot name a file"),
        ({"evader": "run:secret#1"}, "cannot name a file"),
        ({"evader.log": "secret.txt"}, "text parameter"),
        ({"n_pursuers": 80, "max_memory": 999}, "max_memory"),
        ({"map": "open"}, "shape"),
    ],
)
def test_an_upload_runs_no_code_and_keeps_to_the_limits(changes, cause):
    Path("secret.txt").write_text("...")
    Path("timid.py").write_text(TIMID)
    lab = open_lab(max_memory=0.01)
    experiment = lab.experiment
    kind, text = uploaded(
        lab, "r.zip", with_settings(io.BytesIO(downloaded(lab, "run")), **changes)
    )
    assert (kind, lab.experiment) == ("error", experiment)
    assert cause in text
    assert not Path("timid.ran").exists()


@pytest.mark.parametrize("name", ["run.zip", "map.txt"])
def test_an_upload_that_is_too_large_is_refused_before_it_is_sent(name):
    lab = open_lab(max_memory=0.01)
    assert do(lab, "upload", name=name, size=20_000_000, offset=0, data="")[0] == "error"
    assert lab.upload is None


def test_a_run_with_the_hosts_own_evader_can_be_uploaded():
    Path("timid.py").write_text(TIMID)
    lab, other = open_lab(evader="timid.py:Timid"), open_lab(evader="timid.py:Timid")
    change(lab, **{"evader.fear": "0.1"})
    assert uploaded(other, "run.zip", downloaded(lab, "run"))[0] == "note"
    assert other.experiment.model.evaders[0].strategy.fear == 0.1


def test_a_game_of_ones_own_is_kept_through_changes_and_uploads():
    Path("my.py").write_text("from pursuit.model import PursuitModel as M\nclass Mine(M): ...")
    lab = Lab(Host.of(None, {}, "my.py:Mine"))
    change(lab, evader="random")
    run = downloaded(lab, "run")
    assert uploaded(lab, "run.zip", run)[0] == "note"
    assert type(lab.experiment.model).__name__ == "Mine"
    assert "Mine" in uploaded(open_lab(), "run.zip", run)[1]


def test_a_saved_run_plays_in_the_page_and_its_path_is_not_shown():
    pursuit("train --episodes 50 --out old")
    lab = open_lab(pursuer="run:old")
    assert change(lab, evader="random") is None
    do(lab, "take_over", role="evader")
    for _ in range(200):
        assert do(lab, "move", action=0) is None
    assert lab.experiment.duel.scores["You"].episodes == 1
    assert fields_of(lab)["pursuer"]["value"] == "run:old"
    assert str(Path.cwd()) not in str([form_of(lab), welcome_of(lab.experiment)])


def keeper_with_room_for(labs):
    one = Host.of(None, {}).opening_bytes
    return Keeper(Host.of(None, {"max_memory": (labs + 0.5) * one / 2**30}))


def test_idle_labs_are_freed_only_for_room_and_the_untrained_first():
    keeper = keeper_with_room_for(3)
    trained, untrained, present = (keeper.enter("") for _ in range(3))
    do(trained.lab, "train", episodes=5)
    with pytest.raises(InputError, match="other tabs"):
        keeper.enter("")
    assert "max_memory" in do(present.lab, "train", episodes=30_000)[1]
    keeper.leave(trained)
    keeper.leave(untrained)
    newcomer = keeper.enter("")
    assert keeper.enter(trained.key).lab is trained.lab
    keeper.leave(newcomer)
    again = keeper.enter(untrained.key)
    assert again.key != untrained.key
    assert "freed while you were away" in again.lab.message[1]


def test_training_that_is_stopped_gives_its_room_back():
    keeper = keeper_with_room_for(2)
    lab = keeper.enter("").lab
    send(lab, "train", episodes=25_000)
    with pytest.raises(InputError):
        keeper.enter("")
    send(lab, "stop")
    assert keeper.enter("").lab is not lab


def test_a_claim_that_cannot_be_met_frees_nothing():
    keeper = keeper_with_room_for(3)
    idle, first, _ = (keeper.enter("") for _ in range(3))
    keeper.leave(idle)
    assert "other tabs" in do(first.lab, "train", episodes=42_000)[1]  # three labs' worth
    assert keeper.enter(idle.key).lab is idle.lab


def test_a_page_that_has_lost_its_lab_cannot_set_it_idle():
    keeper = keeper_with_room_for(1)
    old = keeper.enter("")
    keeper.enter(old.key)
    keeper.leave(old)  # as after a reload, when the old page's farewell comes late
    with pytest.raises(InputError):
        keeper.enter("")


@pytest.mark.parametrize("name", SCENES)
def test_a_scene_ends_in_play_that_is_worth_watching(name):
    lab = open_lab(seed=0)
    assert do(lab, "scene", name=name) is None
    assert lab.playing or lab.experiment.duel
    assert lab.experiment.episodes == SCENES[name].episodes
    assert evaluate(lab.experiment.model, 100)["capture_rate"] > 0.6
