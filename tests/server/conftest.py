"""One real server for the browser's tests. Each fails on a script error or a request elsewhere.

Each worker that runs such tests starts a server and a Chromium, so they are kept in two groups.
"""

import os
import shutil

import pytest
from browsing import LAPTOP, PHONE, Tab
from commands import PURSUIT
from playwright.sync_api import Error, sync_playwright
from serving import serving


@pytest.fixture(scope="session")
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


@pytest.fixture(scope="session")
def context(browser):
    """Shared, so that the scripts are fetched and compiled once. Tabs share nothing else."""
    return browser.new_context(**LAPTOP)


@pytest.fixture(scope="session")
def url(tmp_path_factory):
    with serving(*PURSUIT, "serve", "--seed", 1, cwd=tmp_path_factory.mktemp("served")) as address:
        yield address


@pytest.fixture
def visit(context):
    """Opens a tab for this test alone."""
    tabs = []

    def open_tab(address, shows=".pursuit-board", may_fail_to_load=False):
        tabs.append(tab := Tab(context, address, may_fail_to_load))
        return tab.open(shows)

    yield open_tab
    faults = [fault for tab in tabs for fault in tab.faults]
    for tab in tabs:
        tab.close()
    assert faults == []


@pytest.fixture(scope="session")
def laptop_tab(context, url):
    return Tab(context, url)


@pytest.fixture(scope="session")
def phone_tab(browser, url):
    return Tab(browser.new_context(**PHONE), url)


@pytest.fixture
def page(laptop_tab):
    with laptop_tab.borrowed() as page:
        yield page


@pytest.fixture
def phone(phone_tab):
    with phone_tab.borrowed() as page:
        yield page
