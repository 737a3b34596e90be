"""Saved memory brings back the functions that users hold, and never a way to load code."""

import heapq
import math
from functools import partial
from pathlib import Path

import pytest
from commands import rewrite_header

from pursuit.agents import Flee, PursuitWarning
from pursuit.batch import load_run, save_run
from pursuit.model import PursuitModel
from pursuit.model.env import Policy


def attributes_in(header):
    return header["players"][1]["memory"]["strategy"]["attributes"]


class Holding(PursuitModel):
    def __init__(self, **settings):
        super().__init__(**settings)
        self.heap, self.cut, self.usual = [], math.trunc, super().reward
        self.push = partial(heapq.heappush, self.heap)
        self.again = partial(self.start_episode, [(0, 0), (3, 3)])


def test_ordinary_functions_and_calls_come_back():
    (model := Holding(map="open")).push(2)
    save_run(model, "run")
    opened = load_run("run", game=Holding)
    opened.push(opened.cut(1.5))
    opened.again()
    assert (opened.heap, opened.evaders[0].pos, opened.usual()) == ([1, 2], (3, 3), -1)


class Reading(Flee):
    def __init__(self):
        super().__init__()
        self.read, self.count = open, 0

    def __getstate__(self):
        return {name: value for name, value in vars(self).items() if name != "read"}


def test_a_run_that_holds_unsafe_code_opens_with_the_constructors():
    (model := PursuitModel(evader=Reading, map="open")).evaders[0].strategy.count = 5
    save_run(model, "run")
    rewrite_header(
        "run", lambda header: attributes_in(header).update(read=["code", f"{open.__module__}.open"])
    )
    with pytest.warns(PursuitWarning, match="Reading.read is left as its constructor has made it"):
        strategy = load_run("run", evader=Reading).evaders[0].strategy
    assert (strategy.read, strategy.count) == (open, 5)


class North(Policy):
    def act(self, observation):
        return 0


def test_a_policys_state_cannot_be_made_to_name_a_file():
    Path("stray.py").write_text("open('ran', 'w').close()")
    save_run(PursuitModel(evader=North, map="open"), "run")
    rewrite_header("run", lambda header: attributes_in(header).update(state="stray.py:X"))
    PursuitModel(evader=load_run("run", evader=North).evaders[0].strategy)
    assert not Path("ran").exists()
