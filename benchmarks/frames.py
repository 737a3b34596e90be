"""Frames a second in Chromium: our page, and Mesa's Matplotlib board."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import PURSUIT
from playwright.sync_api import Page, sync_playwright

# Left to itself, Solara sends telemetry from Mesa's page, and fetches its scripts from a CDN.
_OFFLINE = {"SOLARA_TELEMETRY_MIXPANEL_ENABLE": "false", "SOLARA_ASSETS_CDN": "offline:///"}
_SECONDS = 8
# Counts the screen refreshes at which the board has changed.
_COUNT = """([selector, seconds]) => new Promise((done) => {
  const end = performance.now() + 1000 * seconds;
  let frames = 0, last = null;
  const look = () => {
    const now = document.querySelector(selector)?.outerHTML ?? last;
    frames += now !== last;
    last = now;
    performance.now() < end ? requestAnimationFrame(look) : done(frames / seconds);
  };
  look();
})"""


@contextmanager
def _serving(page: Page, *command: str) -> Iterator[None]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    server = subprocess.Popen(
        [*command, "--no-open", "--host", "127.0.0.1", "--port", str(port)],
        env=os.environ | _OFFLINE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        for _ in range(300):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.2)
        page.goto(f"http://127.0.0.1:{port}")
        yield
    finally:
        page.goto("about:blank")
        server.kill()
        server.wait()


def frame_rates() -> tuple[float, float]:
    board = str(Path(__file__).with_name("matplotlib_board.py"))
    solara = [sys.executable, "-m", "solara", "run", board, "--production", "--no-check-version"]
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with _serving(page, *PURSUIT, "serve", "--seed", "0", "--evader", "dodge"):
            page.get_by_label("Speed", exact=True).fill("8")
            page.get_by_role("button", name="Play", exact=True).click()
            ours = page.evaluate(_COUNT, [".pursuit-board svg", _SECONDS])
        theirs = 0.0
        for pause in ("1", "20", "60"):  # in ms. Driven too fast, its page freezes.
            os.environ["PLAY_INTERVAL"] = pause
            with _serving(page, *solara):
                page.locator("img.widget-image").wait_for()
                page.get_by_role("button", name="▶").click()
                theirs = max(theirs, page.evaluate(_COUNT, ["img.widget-image", _SECONDS]))
    return ours, theirs
