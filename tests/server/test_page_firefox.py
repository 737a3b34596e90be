"""The page's main jobs, in Firefox."""

import zipfile

import pytest
from commands import wait_until
from firefox import PROGRAM, firefox

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("page")]
EPISODE, RIGHT_ARROW = "[data-metric=Episode]", "\ue014"
IS_STYLED = "getComputedStyle(document.querySelector('.lab')).display === 'grid'"


@pytest.mark.skipif(not PROGRAM, reason="Debian's package firefox-esr is not installed")
def test_train_stay_download_upload_and_play(url, tmp_path):
    with firefox(tmp_path) as page:
        page.open(url)
        for panel in (".top", ".scenes", ".pursuit-board", ".pursuit-curve", ".settings"):
            page.wait_for(panel)  # until then, things move about
        wait_until(lambda: page.evaluate(IS_STYLED)["value"])
        page.click(".trainer input")
        page.type("25")
        page.click("button", "Train")
        page.wait_for(EPISODE, "25")
        page.wait_for(".work > :not(.busy)")
        page.wait_for(".pursuit-curve polyline")

        page.evaluate("setTimeout(() => location.assign('/readyz'))")
        wait_until(lambda: page.evaluate("0") and page.prompts)
        page.click("button", "Next episode")
        page.wait_for(EPISODE, "26")

        page.click(".downloads button", "Run")
        wait_until(lambda: zipfile.is_zipfile(tmp_path / "pursuit-run.zip"))
        page.upload(tmp_path / "pursuit-run.zip")
        page.click("dialog[open] button:enabled", "Discard it")
        page.wait_for("[role=alert]", "Episodes trained: 25.")

        page.click("summary", "Play yourself")
        page.click(".sides button", "pursuer")
        page.wait_for(".duel")
        page.type(RIGHT_ARROW)
        page.wait_for("[data-metric=Step]", "1")
        assert (page.prompts, page.errors) == (["beforeunload"], [])
