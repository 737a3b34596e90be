"""Users' own code in the page, and the page's parts in users' own, in Chromium."""

import os
import re
import sys
from pathlib import Path

import pytest
from browsing import apply, decide, download, metric, press, start_training
from commands import PURSUIT, ROOT
from games import assert_same_run
from playwright.sync_api import expect
from serving import serving

from pursuit.model import PursuitModel

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tabs")]

WARY = """
from dataclasses import dataclass
from pursuit.agents import Strategy

@dataclass
class Wary(Strategy):
    margin: int = 0
    pure = True

    def probabilities(self, knowledge):
        gap = self.margin + int(knowledge.board.distances[knowledge.cell, knowledge.target.cell])
        return [1 / gap, 1 - 1 / gap, 0, 0]
"""
BEHIND = """(part) => {
  const colour = () => getComputedStyle(part).backgroundColor;
  while (colour() === "rgba(0, 0, 0, 0)") part = part.parentElement;
  return colour();
}"""


def test_an_evader_that_raises_gives_a_message_and_the_page_stays(visit):
    Path("wary.py").write_text(WARY)
    with serving(*PURSUIT, "serve", "--evader", "wary.py:Wary", "--seed", 0) as address:
        page = visit(address)
        press(page, "Next episode")
        expect(metric(page, "Episode")).to_have_text("2")  # the lower bound has asked it by now
        assert download(page, "Run").startswith(b"PK")
        apply(page, **{"evader.margin": -1})  # now it raises in play, next to the pursuer
        decide(page, "Discard it")
        start_training(page, 1000)
        expect(page.get_by_role("alert")).to_contain_text("ZeroDivisionError")
        expect(page.locator(".matchup")).to_contain_text("(Wary)")
        page.close()


def test_the_components_work_in_a_users_solara_viz(visit):
    command = [sys.executable, "-m", "solara", "run", ROOT / "examples/own_page.py", "--production"]
    flags = ["--no-check-version", "--host", "127.0.0.1"]
    offline = {"SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false", "SOLARA_ASSETS_CDN": "offline:///"}
    with serving(*command, *flags, env=os.environ | offline) as address:
        page = visit(address)
        press(page, "Step")
        expect(page.locator("path.trail").first).to_have_attribute("d", re.compile(" "))
        expect(page.locator(".pursuit-curve")).to_be_visible()
        page.evaluate("document.querySelector('.v-application').__vue__.$vuetify.theme.dark = true")
        expect(page.locator(".v-application.theme--dark")).to_be_attached()
        for part in (".pursuit-board", ".pursuit-curve"):
            assert page.locator(part).evaluate(BEHIND) == "rgb(255, 255, 255)"
        page.close()


def test_the_components_can_be_drawn_at_any_point_of_a_step():
    """As they are under "Use Threads". Here they are drawn at each call that the steps make."""
    import solara  # here, since these are too slow to import for the quick tests

    from pursuit.server import Board, Curve

    game = {"map": {"rows": ["..."]}, "pursuer": "minimax_q", "step_limit": 2, "seed": 0}
    model, plain, drawn = PursuitModel(**game), PursuitModel(**game), []
    model.run_episode()

    def draw(*_):
        for component in (Board, Curve):
            solara.render(component(model), handle_error=False)[1].close()
        drawn.append(len(model.datacollector))

    tracer = sys.gettrace()
    sys.settrace(draw)
    try:
        model.run_episode()
    finally:
        sys.settrace(tracer)
    assert {*drawn} == {1, 2}
    for _ in range(2):
        plain.run_episode()
    assert_same_run(model, plain)
