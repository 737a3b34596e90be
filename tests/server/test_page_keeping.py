"""Nothing is lost: reloads, dropped connections, other tabs, downloads and uploads, in Chromium."""

import signal
from contextlib import closing
from pathlib import Path

import pytest
from browsing import (
    KEY,
    applied,
    button,
    count,
    decide,
    download,
    field,
    metric,
    press,
    start_training,
    train,
    upload,
)
from commands import PURSUIT, free_port, result_of, running, wait_until
from playwright.sync_api import expect
from relay import Relay
from serving import ready

from pursuit.server.session.options import ServerOptions

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tabs")]


def test_a_reload_and_back_and_forward_come_to_the_same_model(visit, url):
    page = visit(url, may_fail_to_load=True)  # the page that it goes to has no icon
    train(page, 7)
    field(page, "alpha").fill("0.5")
    expect(button(page, "Apply and train")).to_be_visible()
    page.reload()
    expect(metric(page, "Episode")).to_have_text("7")
    expect(field(page, "alpha")).to_have_value("0.5")
    page.goto(f"{url}/readyz")
    page.evaluate("history.back()")
    page.wait_for_function("performance.getEntriesByType('navigation')[0].name.endsWith('/')")
    page.wait_for_function("window.solara?.debug?.kernel().connectionStatus === 'connected'")
    press(page, "Next episode")
    expect(metric(page, "Episode")).to_have_text("8")


def test_training_goes_on_after_a_reload_and_a_dropped_connection(visit, url):
    with closing(Relay(int(url.rpartition(":")[2]))) as relay:
        page = visit(relay.url, may_fail_to_load=True)
        start_training(page, 20_000_000)
        expect(metric(page, "Episode")).not_to_have_text("1")
        page.reload()
        assert count(page, "Episode") > 1
        with relay.cut():
            expect(page.get_by_text("Server disconnected")).to_be_visible()
            reached = metric(page, "Episode").inner_text()
        for _ in range(2):  # the first change may be the answer that was cut off
            expect(metric(page, "Episode")).not_to_have_text(reached)
            reached = metric(page, "Episode").inner_text()
        press(page, "Stop")
        expect(button(page, "Train")).to_be_enabled()
        page.close()


def test_a_connection_that_drops_for_a_moment_is_given_the_tabs_states(visit, url):
    page, frames = visit(url, may_fail_to_load=True), []
    train(page, 4)
    key = page.evaluate(KEY)
    page.route("**/readyz", lambda asked: asked.abort())  # or the page may reload instead
    page.on("websocket", lambda ws: ws.on("framereceived", lambda frame: frames.append(frame)))
    page.evaluate("solara.debug.dropConnection()")
    wait_until(lambda: page.title() and any("update_states" in f and key in f for f in frames))
    press(page, "Next episode")
    expect(metric(page, "Episode")).to_have_text("5")


def test_tabs_stay_apart_and_a_copied_tab_takes_the_model_over(page, visit, url):
    first, second = page, visit(url)
    train(first, 3)
    press(second, "Step")
    expect(metric(second, "Step")).to_have_text("1")
    expect(metric(second, "Episode")).to_have_text("1")
    assert first.url == f"{url}/"
    second.evaluate(f"(key) => {{ {KEY} = key }}", first.evaluate(KEY))  # as Duplicate Tab does
    second.reload()
    expect(metric(second, "Episode")).to_have_text("3")
    press(first, "Next episode")
    press(first, "Bring it back here")
    expect(metric(first, "Episode")).to_have_text("3")


def test_a_downloaded_run_can_be_uploaded(page, visit, url):
    first, second = page, visit(url)
    applied(first, n_pursuers=4, evader="random")  # so that it takes several chunks each way
    train(first, 30)
    Path("run.zip").write_bytes(data := download(first, "Run"))
    assert len(data) > 2**20
    assert result_of("evaluate run.zip --episodes 20")["episodes"] == 20
    train(second, 2)
    upload(second, "run.zip", data)
    decide(second, "Discard it")
    expect(metric(second, "Episode")).to_have_text("30")
    assert download(second, "Episodes") == download(first, "Episodes")


def test_a_large_download_has_a_busy_sign_and_stop(page):
    applied(page, n_pursuers=2, state="team")
    press(page, "Run")
    expect(page.get_by_role("progressbar", name="Downloading pursuit-run.zip")).to_be_visible()
    press(page, "Stop")
    assert download(page, "Map").count(b"#") == 10


def test_an_idle_model_makes_room_and_the_server_stops_when_told(visit):
    port, room_for_one = free_port(), 1.9 * ServerOptions.of(None, {}).opening_bytes / 2**30
    address = f"http://127.0.0.1:{port}"
    command = [*PURSUIT, "serve", "--no-open", "--port", port, "--max-memory", room_for_one]
    with running(command) as server:
        wait_until(lambda: ready(address))
        first = visit(address, may_fail_to_load=True)
        train(first, 3)
        second = visit(address, shows=".refusal")
        expect(second.locator(".refusal")).to_contain_text("max_memory")
        first.goto("about:blank")
        wait_until(lambda: second.reload() and entered(second))
        second.goto("about:blank")
        wait_until(lambda: first.goto(address) and entered(first))
        expect(first.get_by_role("alert")).to_contain_text("freed while you were away")

        applied(first, evader="dodge", step_limit=1_000_000)
        press(first, "Next episode")
        expect(button(first, "Stop")).to_be_visible()
        server.send_signal(signal.SIGTERM)
        wait_until(lambda: server.poll() is not None)
        first.close()


def entered(page):
    page.locator(".refusal, .lab").wait_for()
    return page.locator(".lab").count()
