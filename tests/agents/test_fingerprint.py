import subprocess
import sys

import pytest

from pursuit.agents.fingerprint import fingerprint

CELL = """
import math
from dataclasses import dataclass
import numpy as np
from pursuit.agents import Strategy

FEAR, WEIGHTS, MOODS = 0.5, np.ones(4), {"calm", "wild", "shy"}

def helper(x, scale=2):
    return math.sqrt(x) * FEAR * scale

@dataclass
class Mine(Strategy):
    reach: int = 3
    def probabilities(self, knowledge):
        return [helper(weight) for weight in WEIGHTS if "calm" in MOODS]
"""


def digest_of(source):
    module = {"__name__": "__main__"}
    exec(source, module)
    return fingerprint(module["Mine"])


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
    ],
)
def test_an_edit_to_a_class_a_helper_or_a_global_changes_the_digest(old, new):
    assert digest_of(CELL.replace(old, new)) != digest_of(CELL)


def test_comments_and_code_that_is_not_used_change_nothing():
    assert digest_of(f"# A note\n\nUNUSED = 1\n{CELL}") == digest_of(CELL)


def test_the_digest_is_the_same_in_another_process():
    script = f"{CELL}\nfrom pursuit.agents.fingerprint import fingerprint\nprint(fingerprint(Mine))"
    digests = {subprocess.check_output([sys.executable, "-c", script]) for _ in range(2)}
    assert len(digests) == 1
