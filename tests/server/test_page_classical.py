"""Graphs, a torus and turns in the page."""

import networkx as nx
import pytest
from browsing import answered, applied, cell, field, metric, on_map, press, upload
from playwright.sync_api import expect
from sessions import click, do, downloaded, open_session, uploaded

from pursuit.server.views.board import frame_of


def test_a_step_in_turns_is_shown_as_two_moves():
    session = open_session(map="P......E", turns=True, pursuer="chase", evader="dodge")
    board, shown = session.experiment.model.board, []
    for _ in range(3):
        do(session, "step")
        frame = frame_of(board, session.experiment.recorder.frame)
        shown.append((frame["time"][1], frame["tokens"][0]["at"][0]))
    assert shown == [(0.5, 1), (1, 1), (1.5, 2)]


def test_a_person_who_evades_in_turns_decides_after_the_pursuers_move():
    session = open_session(map="P..E", turns=True, pursuer="chase")
    do(session, "take_over", role="evader")
    duel = session.experiment.duel
    for pursuer in 1, 2:
        assert duel.recorder.model.pursuers[0].cell == pursuer and not duel.is_over
        assert do(session, "move", action=0) is None
    assert duel.is_over and duel.reward == 1 + 1 - 10 and duel.scores["You"].steps == 3


@pytest.mark.slow
def test_in_turns_the_reply_is_seen_after_ones_own_move(page):
    upload(page, "corridor.txt", "P....E....")
    on_map(page, "corridor.txt")
    field(page, "turns").check()
    applied(page, evader="dodge")
    press(page, "the pursuer")
    expect(page.locator(".token .you")).to_have_count(1)
    page.wait_for_timeout(300)  # a hurried player is not kept waiting
    # A busy browser reports starts and ends out of order, so each glide's planned times are read.
    page.evaluate("""() => {
      window.glides = {};
      document.querySelector(".surface").addEventListener("transitionrun", ({ target }) => {
        const style = getComputedStyle(target), start = parseFloat(style.transitionDelay);
        const end = start + parseFloat(style.transitionDuration);
        if (target.matches(".token")) glides[target.classList[1]] = { start, end };
      });
    }""")
    page.keyboard.press("ArrowRight")
    page.wait_for_function("glides.pursuer && glides.evader")
    own, reply = page.evaluate("[glides.pursuer, glides.evader]")
    assert own["start"] < own["end"] < reply["start"] < reply["end"]


def test_a_graph_comes_back_from_its_download_and_cannot_be_drawn_on():
    session, other = open_session(map="petersen"), open_session()
    assert "only on a grid" in click(session, "wall", 1.2, 0.7)[1]
    assert uploaded(other, "map.graphml", downloaded(session, "map")) is None
    assert sorted(other.experiment.settings.map.nodes) == [*"0123456789"]
    assert uploaded(other, "run.zip", downloaded(session, "run"))[0] == "note"
    assert other.experiment.settings.map == session.experiment.settings.map
    assert "cannot read this as GraphML" in uploaded(other, "a.graphml", b"Dear Sir")[1]


def test_an_uploaded_graph_is_played_by_clicking_a_neighbour(page):
    ring = nx.relabel_nodes(nx.cycle_graph(12), {0: "<b>0</b>"})
    upload(page, "ring.graphml", "".join(nx.generate_graphml(ring)))
    expect(page.locator(".surface path.edges")).to_have_count(1)
    applied(page, evader_speed=0, evader="random")
    press(page, "the pursuer")
    expect(page.locator(".duel .rules")).to_contain_text("Click a neighbour")
    token = page.locator(".token.pursuer")
    before = token.get_attribute("data-at")
    height = page.locator(".surface svg > rect").get_attribute("height")
    answered(page, lambda: page.mouse.click(*cell(page, *[int(height) / 2] * 2)))
    expect(metric(page, "Step")).to_have_text("1")
    assert token.get_attribute("data-at") != before
