import logging
import os
import subprocess
import sys
import threading
from collections import defaultdict, deque
from decimal import Decimal
from fractions import Fraction
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from pursuit.agents.registry import load_file
from pursuit.agents.support.digest import can_be_compared, digest_of, lasting_digest

CELL = """
import math
from dataclasses import dataclass
from functools import partial
from types import SimpleNamespace
import numpy as np
from pursuit.agents import Strategy

FEAR, WEIGHTS, MOODS = 0.5, np.ones(4), {"calm", "wild", "shy"}

def helper(x, scale=2):
    return math.sqrt(x) * FEAR * scale * CONFIG.gain

CONFIG, halved = SimpleNamespace(gain=7), partial(helper, scale=0.25)

@dataclass
class Mine(Strategy):
    reach: int = 3
    def probabilities(self, knowledge):
        return [helper(weight) + halved(self.reach) for weight in WEIGHTS if "calm" in MOODS]
"""


def digest_of_cell(source):
    module = {"__name__": "__main__"}
    exec(source, module)
    return digest_of(module["Mine"])


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.5,", "0.6,"),
        ("np.ones", "np.zeros"),
        ("math.sqrt", "math.exp"),
        ("scale=2", "scale=3"),
        ("int = 3", "int = 4"),
        ("helper(weight)", "-helper(weight)"),
        ('"shy"', '"bold"'),
        ("gain=7", "gain=8"),
        ("scale=0.25", "scale=0.75"),
    ],
)
def test_an_edit_to_a_class_a_helper_or_a_global_changes_the_digest(old, new):
    assert digest_of_cell(CELL.replace(old, new)) != digest_of_cell(CELL)


def test_comments_and_code_that_is_not_used_change_nothing():
    assert digest_of_cell(f"# A note\n\nUNUSED = 1\n{CELL}") == digest_of_cell(CELL)


def test_the_digest_is_the_same_in_another_process():
    script = f"{CELL}\nfrom pursuit.agents.support.digest import digest_of\nprint(digest_of(Mine))"
    other = os.environ | {"PYTHONHASHSEED": "1"}
    printed = subprocess.check_output([sys.executable, "-c", script], text=True, env=other)
    assert printed.strip() == digest_of_cell(CELL)


def test_a_global_that_only_shares_its_name_with_an_attribute_does_not_count():
    assert (
        digest_of_cell(f"{CELL}\nreach = 1")
        == digest_of_cell(f"{CELL}\nreach = 2")
        == digest_of_cell(CELL)
    )


class Slotted:
    __slots__ = ("value",)

    def __init__(self, value):
        self.value = value

    def method(self):
        return self.value


@pytest.mark.parametrize(
    "holding",
    [
        Fraction,
        Decimal,
        Slotted,
        np.random.default_rng,
        lambda n: Slotted(n).method,
        lambda n: SimpleNamespace(n=n),
        lambda n: partial(max, n),
        lambda n: deque([n]),
        lambda n: defaultdict(partial(int, n)),
        lambda n: pd.Series([n]),
        lambda n: Path(f"{n}/weights.npy"),
        lambda n: {Fraction(n)},
        lambda n: np.array([Fraction(n)]),
    ],
)
def test_an_object_counts_with_what_it_holds(holding):
    assert digest_of(holding(1)) == digest_of(holding(1)) != digest_of(holding(2))


def test_a_stored_digest_leaves_out_what_differs_in_each_process():
    def tools(place):
        return threading.Lock(), np.random.default_rng(), logging.getLogger(place), Path(place)

    here, there = tools("here"), tools("there")
    assert lasting_digest(here) == lasting_digest(there)
    assert digest_of(here[0]) != digest_of(there[0])


def test_a_long_chain_of_objects_is_no_recursion_error():
    chain = None
    for _ in range(5000):
        chain = Slotted(chain)
    assert digest_of(chain) != digest_of(chain.value)


def lasting_digest_of_file(source, name="mine.py"):
    Path(name).write_text(source)
    return lasting_digest(load_file(Path(name).resolve()).Mine)


@pytest.mark.parametrize(
    ("old", "new", "is_same"),
    [
        (
            "[helper(weight) + halved(self.reach) for",
            "[\nhelper(weight)+halved(self.reach)\nfor",
            1,
        ),
        ("    reach: int", '    """Documented."""\n    reach: int', True),
        ("(self, knowledge):", '(self, knowledge: "Any"):\n        """Said."""', True),
        ("+ halved", "- halved", False),
        ("scale=2", "scale=3", False),
    ],
)
def test_a_lasting_digest_goes_by_the_syntax_tree(old, new, is_same):
    before, after = map(lasting_digest_of_file, (CELL, CELL.replace(old, new)))
    assert (before == after, can_be_compared(before, after)) == (is_same, True)


def test_a_lasting_digest_is_the_same_under_every_python():
    """CI runs this on the oldest Python and on the newest. The figure must never change."""
    more = """
import enum, typing
from dataclasses import field
class Mood(enum.Enum):
    CALM = 1
class Pair(typing.NamedTuple):
    one: int = 0
@dataclass
class Mine(Mine):
    seen: list = field(default_factory=lambda: [Mood.CALM, Pair()])
    up, down = (lambda self: f"{self.reach:>{3}}"), (lambda self: [-n for n in self.seen])
"""
    assert lasting_digest_of_file(CELL + more) == "9559367ff487f3fc"


def test_a_file_that_is_edited_after_it_has_run_does_not_speak_for_the_code():
    Path("mine.py").write_text(CELL)
    loaded = load_file(Path("mine.py").resolve()).Mine
    edited = lasting_digest_of_file(CELL.replace("+ halved", "- halved"))
    assert not can_be_compared(lasting_digest(loaded), edited)
