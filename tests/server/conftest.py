"""One real server for the browser's tests. Each fails on a script error or a request elsewhere."""

import os
import shutil

import pytest
from commands import PURSUIT
from playwright.sync_api import Error, sync_playwright
from serving import serving


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        try:
            path = shutil.which("chromium") or shutil.which("chromium-browser")
            chromium = playwright.chromium.launch(
                executable_path=path, ignore_default_args=["--disable-back-forward-cache"]
            )
        except Error as error:
            if os.environ.get("PURSUIT_REQUIRE_BROWSER"):
                raise
            pytest.skip(f"No Chromium; try `playwright install chromium`. {str(error)[:80]}")
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def context(browser):
    """Shared, so that the scripts are fetched and compiled once. Tabs share nothing else."""
    context = browser.new_context(viewport={"width": 1280, "height": 720})
    yield context
    context.close()


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    with serving(*PURSUIT, "serve", "--seed", 1, cwd=tmp_path_factory.mktemp("served")) as address:
        yield address


@pytest.fixture
def visit(browser, context):
    pages, faults = [], []

    def open_tab(address, shows=".pursuit-board", phone=False, may_fail_to_load=False):
        screen = {"viewport": {"width": 375, "height": 667}, "has_touch": True, "is_mobile": True}
        pages.append(page := browser.new_page(**screen) if phone else context.new_page())
        own = (address, address.replace("http", "ws"), "blob:", "data:")
        for event in ("request", "websocket"):
            page.on(event, lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.on("pageerror", lambda error: faults.append(error))
        if not may_fail_to_load:
            page.on("console", lambda line: line.type == "error" and faults.append(line.text))
        page.goto(address)
        page.locator(shows).wait_for()
        return page

    yield open_tab
    found = list(faults)
    for page in pages:
        if not page.is_closed():
            page.goto("about:blank")
            page.close()
    assert found == []


@pytest.fixture
def page(visit, url):
    return visit(url)


@pytest.fixture
def phone(visit, url):
    return visit(url, phone=True)
