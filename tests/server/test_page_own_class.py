"""A server with a class of the user's own and little memory, in Chromium."""

import secrets

import pytest
from browsing import (
    Tab,
    answered,
    applied,
    apply,
    decide,
    download,
    field,
    metric,
    press,
    start_training,
    train,
    upload,
)
from commands import PURSUIT
from playwright.sync_api import expect
from serving import serving

from pursuit.model import PursuitModel

pytestmark = [pytest.mark.slow, pytest.mark.xdist_group("tabs")]

# No cache has its code, for the sake of NEW. The compiler waits for as long as a file is there.
LAZY = """
import time
from dataclasses import dataclass
from pathlib import Path
from numba.core import event
from pursuit.agents import Strategy

class Hold(event.Listener):
    def on_start(self, event):
        while Path("hold").exists():
            time.sleep(0.02)

    def on_end(self, event):
        pass

event.register("numba:run_pass", Hold())

@dataclass
class Lazy(Strategy):
    way: int = 0
    patience: "float | None" = None
    haste: float = None
    log: str | None = None
    compiled = True

    def probabilities(self, knowledge):
        return (1.0, 0.0, 0.0, 0.0) if self.way < NEW else (0.0, 1.0, 0.0, 0.0)
"""
CROWD = {"n_pursuers": 2, "evader": "random", "engine": "mesa", "step_limit": 5}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own")
    (folder / "lazy.py").write_text(LAZY.replace("NEW", str(4 + secrets.randbits(40))))
    return folder


@pytest.fixture(scope="module")
def tab(context, folder):
    just_enough = 1.001 * PursuitModel(**CROWD).check_memory() / 2**30
    flags = ["--evader", "lazy.py:Lazy", "--step-limit", 5, "--max-memory", just_enough]
    with serving(*PURSUIT, "serve", "--seed", 0, *flags, cwd=folder) as address:
        yield (tab := Tab(context, address))
        tab.close()


@pytest.fixture
def page(tab):
    with tab.borrowed() as page:
        yield page


def test_the_page_lives_and_stop_works_while_a_class_is_compiled(page, folder):
    (hold := folder / "hold").touch()
    try:
        start_training(page, 3)
        expect(page.get_by_role("progressbar", name="Compiling this set-up")).to_be_visible()
        press(page, "Stop")
        expect(page.get_by_role("progressbar")).to_have_count(0)
        press(page, "Step")
        expect(metric(page, "Step")).to_have_text("1")
    finally:
        hold.unlink()
    train(page, 3)
    assert page.get_by_role("alert").count() == 0  # as it would be on the slower engine


def test_parameters_are_kept_and_one_that_is_none_can_be_typed(page):
    expect(field(page, "evader.log")).to_have_count(0)
    apply(page, **{"evader.patience": "notes.txt"})
    expect(page.locator(".refused")).to_contain_text("Patience: 'notes.txt' is not one number")
    applied(page, **{"evader.way": 2, "evader.patience": "−0,5"})
    applied(page, evader="random")
    expect(field(page, "evader.way")).to_have_count(0)
    applied(page, evader="Lazy")
    expect(field(page, "evader.way")).to_have_value("2")
    expect(field(page, "evader.patience")).to_have_value("-0.5")
    applied(page, **{"evader.patience": ""})
    expect(field(page, "evader.patience")).to_have_value("")
    answered(page, lambda: press(page, "Reset"))
    assert page.get_by_role("alert").count() == 0


def test_a_run_that_only_just_fits_is_taken_back(page):
    applied(page, **CROWD)
    train(page, 3)
    upload(page, "run.zip", download(page, "Run"))
    decide(page, "Discard it")
    expect(page.get_by_role("alert")).to_contain_text("Opened run.zip. Episodes trained: 3.")
