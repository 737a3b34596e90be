"""Users' own code in the page, and the page's parts in users' own, in Chromium."""

import os
import re
import sys
from pathlib import Path

import pytest
from browsing import apply, decide, download, metric, press, start_training
from commands import PURSUIT, ROOT
from playwright.sync_api import expect
from serving import serving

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
        expect(page.locator("polyline.trail").first).to_have_attribute("points", re.compile(" "))
        expect(page.locator(".pursuit-curve")).to_be_visible()
        page.close()
