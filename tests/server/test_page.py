"""The real server, in Chromium. Every test also fails on a script error or a request elsewhere."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
from commands import PURSUIT, ROOT, TIMID, result_of
from playwright.sync_api import Error, expect, sync_playwright
from serving import serving

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            path = shutil.which("chromium") or shutil.which("chromium-browser")
            chromium = playwright.chromium.launch(executable_path=path)
        except Error as error:
            if os.environ.get("PURSUIT_REQUIRE_BROWSER"):
                raise
            pytest.skip(f"No Chromium; try `playwright install chromium`. {str(error)[:80]}")
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def url(browser):
    with serving(*PURSUIT, "serve", "--seed", 1) as address:
        yield address


@pytest.fixture
def visit(browser):
    context, faults = browser.new_context(viewport={"width": 1280, "height": 720}), []
    context.set_default_timeout(30_000)

    def open_tab(address, shows=".pursuit-board"):
        page = context.new_page()
        own = (address, address.replace("http", "ws"), "blob:", "data:")
        for event in ("request", "websocket"):
            page.on(event, lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.goto(address)
        page.locator(shows).wait_for()
        return page

    yield open_tab
    found = list(faults)
    for page in context.pages:
        page.goto("about:blank")
    context.close()
    assert found == []


@pytest.fixture
def page(visit, url):
    return visit(url)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def figure(page, name):
    return page.locator(f"[data-figure='{name}']")


def click_cell(page, x, y, side=10):
    box = page.locator(".pursuit-board svg > rect").bounding_box()
    unit = box["width"] / side
    page.mouse.click(box["x"] + (x + 0.5) * unit, box["y"] + (side - y - 0.5) * unit)


def train(page, episodes):
    page.get_by_label("episodes", exact=True).fill(str(episodes))
    press(page, "Train")
    expect(figure(page, "Episode")).to_have_text(f"{episodes:,}")


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/plain", "buffer": text.encode()}
    page.set_input_files("input[type=file]", file)


def test_step_and_next_episode(page):
    press(page, "Step")
    press(page, "Step")
    expect(figure(page, "Reward")).to_have_text("−2")
    expect(page.locator(".move")).to_contain_text(re.compile("Last move: .*(greedy|exploring)"))
    expect(page.locator(".value")).to_have_count(4)
    press(page, "Next episode")
    expect(figure(page, "Episode")).to_have_text("2")
    expect(figure(page, "Step")).to_have_text("0")


def test_the_page_catches_up_after_a_lost_connection(page):
    press(page, "Step")
    expect(figure(page, "Step")).to_have_text("1")
    with page.expect_websocket() as reconnection:
        page.evaluate("solara.debug.dropConnection()")
    reconnection.value.wait_for_event("framereceived", lambda frame: "update_states" in str(frame))
    press(page, "Step")
    expect(figure(page, "Step")).to_have_text("2")


def test_every_speed_plays_and_pauses(page):
    for speed in range(9):
        page.get_by_role("slider").fill(str(speed))
        press(page, "Play")
        expect(page.get_by_role("button", name="Pause")).to_be_visible()
        start = int(page.locator(".transport").get_attribute("data-frame"))
        page.wait_for_function(f"document.querySelector('.transport').dataset.frame > {start}")
        press(page, "Pause")
        expect(page.get_by_role("button", name="Play")).to_be_visible()


def test_train_then_inspect_and_download(page):
    train(page, 3000)
    assert len(page.locator("polyline.reward").get_attribute("points").split()) == 100
    expect(page.get_by_text("Lower bound, 8.8 steps")).to_be_visible()
    click_cell(page, 4, 4)
    expect(page.locator(".policy .arrows").first).to_be_attached()
    for _ in range(2):  # the second download must be of the run as it is then
        with page.expect_download() as download:
            press(page, "Run")
        zipfile.ZipFile(download.value.path()).extractall()
        press(page, "Next episode")
        press(page, "Next episode")
        expect(figure(page, "Episode")).not_to_have_text(re.compile("3,00[01]"))
    assert Path("pursuit-run/episodes.csv").read_text().count("\n") == 1 + 3001
    assert result_of("evaluate pursuit-run")["capture_rate"] > 0.5


def test_long_training_can_be_stopped(page):
    page.get_by_label("episodes", exact=True).fill("20000000")
    press(page, "Train")
    expect(page.get_by_role("progressbar", name="Training")).to_be_visible()
    press(page, "Stop")
    expect(page.get_by_role("button", name="Train")).to_be_visible()
    assert 1 < int(figure(page, "Episode").inner_text().replace(",", "")) < 20_000_000


def test_edit_a_wall_and_place_an_agent(page):
    press(page, "Edit walls")
    expect(page.get_by_role("button", name="Edit walls")).to_have_attribute("aria-pressed", "true")
    click_cell(page, 9, 0)
    expect(page.locator("path.walls")).to_have_attribute("d", re.compile("M9 9h"))
    press(page, "Place evader")
    click_cell(page, 0, 9)
    expect(page.locator(".token.evader")).to_have_attribute("data-at", "0,0")


def test_reset_while_playing_asks_before_it_discards(page):
    train(page, 100)
    press(page, "Play")
    expect(figure(page, "Episode")).not_to_have_text("100")
    press(page, "Reset")
    expect(page.get_by_text("Discard the training?")).to_be_visible()
    press(page, "Discard it")
    expect(figure(page, "Episode")).to_have_text("1")
    press(page, "Step")
    expect(figure(page, "Step")).to_have_text("1")


def test_settings(page):
    page.fill("[name=n_evaders]", "200")
    press(page, "Apply")
    expect(page.get_by_role("alert")).to_contain_text("201 agents")
    page.fill("[name=n_evaders]", "2")
    page.select_option("[name=preset]", "research")
    press(page, "Apply")
    expect(page.locator(".token")).to_have_count(3)
    expect(figure(page, "ε")).to_have_text("0.200")


def test_a_bad_upload_keeps_the_model_and_a_name_stays_text(page):
    press(page, "Step")
    upload(page, "bad.txt", "...\n..")
    expect(page.get_by_role("alert")).to_contain_text("bad.txt, line 2")
    expect(figure(page, "Step")).to_have_text("1")
    name = "<img src=x onerror=boom()>{{ 6*7 }}"
    upload(page, name, "...\n...")
    expect(page.locator(".matchup")).to_contain_text(name)


def test_each_tab_has_its_own_model_and_a_closed_one_is_freed(visit):
    with serving(*PURSUIT, "serve", "--max-memory", 0.004) as address:  # room for two models
        first, second = visit(address), visit(address)
        train(first, 50)
        press(second, "Step")
        expect(figure(second, "Step")).to_have_text("1")
        expect(figure(second, "Episode")).to_have_text("1")
        third = visit(address, shows=".refusal")
        expect(third.locator(".refusal")).to_contain_text("max_memory")
        first.close(run_before_unload=True)
        for page in (second, third, visit(address)):
            page.close()


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080)])
def test_the_main_parts_need_no_scrolling(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})
    for part in (
        ".pursuit-board",
        ".pursuit-curve",
        ".transport",
        ".trainer",
        ".tools",
        ".insight",
    ):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.99)


def test_an_evader_of_ones_own(visit):
    Path("timid.py").write_text(TIMID)
    with serving(*PURSUIT, "serve", "--evader", "timid.py:Timid") as address:
        page = visit(address)
        page.fill("[name='evader.fear']", "0.1")
        press(page, "Apply")
        expect(page.get_by_role("button", name="Apply")).to_be_disabled()
        train(page, 500)
        expect(page.locator(".matchup")).to_contain_text("against Timid")
        page.close()


WARY = """
from pursuit.agents import Strategy

class Wary(Strategy):
    pure = True

    def probabilities(self, knowledge):
        gap = int(knowledge.board.distances[knowledge.cell, knowledge.target.cell])
        return [1 / gap, 1 - 1 / gap, 0, 0]
"""


def test_an_evader_that_raises_gives_a_message(visit):
    Path("wary.py").write_text(WARY)
    with serving(*PURSUIT, "serve", "--evader", "wary.py:Wary", "--seed", 0) as address:
        page = visit(address)
        press(page, "Next episode")
        expect(page.get_by_role("alert")).to_contain_text("ZeroDivisionError")
        expect(figure(page, "Episode")).to_have_text("2")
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
