"""What the page can ask for, without a browser."""

import base64
import io
import zipfile
from pathlib import Path

import pytest
from commands import TIMID, pursuit, result_of
from games import assert_same_run

from pursuit.agents import EAST, InputError
from pursuit.model import PursuitModel, evaluate
from pursuit.server.drawing import curve_of, policy_of
from pursuit.server.host import Host
from pursuit.server.lab import Lab
from pursuit.server.readouts import happening, insight_of


def open_lab(run=None, **settings):
    host = Host()
    host.configure(run, settings)
    return Lab(host)


def do(lab, command, **arguments):
    lab.handle({"do": command} | arguments)
    while lab.training:
        lab.handle({"do": "tick"})
    return lab.message


def test_watching_frozen_play_does_not_disturb_the_run():
    lab, plain = open_lab(seed=1), PursuitModel(seed=1)
    do(lab, "train", episodes=300)
    do(lab, "learning", on=False)
    for command in ("step", "next_episode", "step"):
        do(lab, command)
    lab.run_file()
    do(lab, "train", episodes=200)
    plain.train(500)
    assert_same_run(lab.model, plain)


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
    model = lab.model
    assert do(lab, "settings", changes=changes)[0] == "error"
    assert lab.model is model
    assert not Path("timid.ran").exists()


def test_tabs_share_max_memory_and_a_closed_one_frees_its_part():
    host = Host()
    host.configure(None, {"max_memory": 0.004})
    first, second = Lab(host), Lab(host)
    with pytest.raises(InputError, match="other tabs"):
        Lab(host)
    assert "max_memory" in do(second, "train", episodes=20_000)[1]
    first.close()
    assert do(second, "train", episodes=20_000) is None


def test_a_change_that_discards_training_asks_first():
    lab = open_lab()
    do(lab, "wall", x=0, y=0)
    assert lab.model.board.cells == 89
    do(lab, "train", episodes=10)
    do(lab, "settings", changes={"evader": "hide"})
    do(lab, "confirm", yes=False)
    assert (lab.settings.evader, lab.model.episodes_done) == ("flee", 10)
    do(lab, "settings", changes={"evader": "hide"})
    do(lab, "confirm", yes=True)
    assert (lab.settings.evader, lab.model.episodes_done, lab.model.board.cells) == ("hide", 0, 89)


def test_placing_agents():
    lab = open_lab(seed=0)
    do(lab, "place", agent=0, x=0, y=0)
    do(lab, "place", agent=1, x=9, y=9)
    assert "wall" in do(lab, "place", agent=1, x=0, y=6)[1]
    assert "Another agent" in do(lab, "place", agent=1, x=0, y=0)[1]
    assert [agent.pos for agent in lab.model.players] == [(0, 0), (9, 9)]


def test_an_uploaded_map_survives_a_download():
    lab = open_lab()
    do(lab, "upload", name="thesis", data=base64.b64encode(b"0,0,0\n0,1,0").decode())
    assert lab.map_file() == b"...\n.#.\n"
    do(lab, "settings", changes={"map": "thesis"})
    assert lab.model.board.cells == 90


@pytest.mark.parametrize("episodes", [0, 200])
def test_a_downloaded_run_opens_in_evaluate_and_in_the_page(episodes):
    lab = open_lab(seed=2)
    lab.model.train(episodes)
    do(lab, "step")
    zipfile.ZipFile(io.BytesIO(lab.run_file())).extractall()
    assert result_of("evaluate pursuit-run").items() >= evaluate(lab.model).items()
    assert_same_run(open_lab(Path("pursuit-run")).model, lab.model)
    assert lab.episodes_file().count(b"\n") == episodes + 1


def test_a_miss_from_diagnose_plays_and_the_page_calls_it_a_loop():
    pursuit("train --preset thesis --seed 1 --out run")
    seed = result_of("diagnose run --episodes 40")["causes"]["wall"]["seeds"][0]
    lab, said = open_lab(Path("run")), set()
    do(lab, "replay", seed=seed)
    while not lab.model.episode.over:
        do(lab, "tick")
        said.add(happening(lab.model))
    assert "Missed: out of steps" in said
    assert any("pushing against a wall" in text for text in said)


def test_only_visited_states_are_shown_as_learned():
    lab = open_lab(seed=0)
    pursuer, cell = lab.model.pursuers[0], lab.model.board.cell_at
    assert "Never visited" in insight_of(lab)["state"]
    assert policy_of(pursuer, cell[3, 0], False)["layers"] == []
    pursuer.visits[cell[0, 0], cell[3, 0], 1] = 1
    pursuer.q_table[cell[0, 0], cell[3, 0], 1, EAST] = 4
    policy = policy_of(pursuer, cell[3, 0], False)
    (layer,) = policy["layers"]
    assert (layer["cells"], policy["range"]) == ("M0 9h1v1h-1z", ["4.0", "4.0"])
    assert layer["arrows"].startswith("M0.25 9.5L0.75 9.5")
    assert policy_of(pursuer, cell[3, 0], True)["layers"] == []


def test_the_curve_does_not_grow_with_the_episodes():
    model = PursuitModel(preset="research", seed=0)
    model.train(300_000)
    curve = curve_of(model.datacollector)
    assert len(curve["reward"].split()) == 100
    assert len(str(curve)) < 15_000


def test_frozen_play_keeps_to_the_runs_step_limit():
    lab = open_lab(seed=0, step_limit=3, pursuer="random", evader="dodge")
    do(lab, "learning", on=False)
    assert "a miss, in step 3." in do(lab, "next_episode")[1]
