"""Where Numba's meaning is not Python's, compiled code gives Python's answer or is refused."""

import math
import random
from pathlib import Path

import numba
import numpy as np
import pytest
from llvmlite import ir

from pursuit.agents.learners.learner import values_in
from pursuit.agents.support.digest import digest_of
from pursuit.model import PursuitModel, on_compile  # noqa: F401  the engine says what `values` is
from pursuit.model.jit.call import Call
from pursuit.model.jit.errors import CannotCompile
from pursuit.model.jit.sequences import put_last

SOURCE = """\
class Mine:
    def __init__(self):
        self.q, self.n, self.answer, self.pair = np.array([[0.3, 0.1, 0.2, 0]]), 7, 0.0, (0.0, 0)
        self.rng, self.log, self.last = np.random.default_rng(0), [1], None
        self.kept, self.small = np.zeros(4), np.int8(0)
    def __str__(self):
        return "Mine"
    def mix(self, a, b=2.0, *, share=0.5):
        return share * a + (1 - share) * b
    def go(self):
        values, n, rng = values_in(self.q, (0,)), self.n, self.rng
        %s
def endless(n): return 1 if n < 0 else endless(n) + 1
"""
GLOBALS = {"np": np, "math": math, "random": random, "TABLE": np.zeros(2), "NAMES": {0: 1}}


def mine(line):
    Path("mine.py").write_text(SOURCE % line)
    scope = GLOBALS | {"values_in": values_in, "__name__": "mine"}
    exec(compile(SOURCE % line, "mine.py", "exec"), scope)
    return scope["Mine"]()


def compiled(line):
    call = Call((thing := mine(line)).go)
    call.run()
    call.copy_back()
    return thing


@pytest.mark.parametrize(
    "line",
    [
        "self.answer = (np.array(values) * 2)[0] + (np.ones(4) * values)[1] + (0.2 in values)",
        "self.answer = sum([0.1] * 10)",
        "self.answer = ((n * 6364136223846793005 + 1) & 0xFFFF) + (n * 2**62 + 5) % 1024",
        "self.kept += 1; self.kept += self.kept; self.answer = (n > 0) + (n > 1) + self.kept[0]",
        "m = np.eye(3); m[:, 0] += m[:, 1]; self.answer = m[1, 0] + self.q[0].argsort()[0]",
        "self.answer = 0.9**n + n**2 + 2.0**-n",
        "for _ in range(50): self.answer += rng.choice(3, p=[0.2, 0.3, 0.5]) + rng.choice(values)",
        "self.answer = self.mix(1.0, share=0.25) + self.mix(1.0, b=3.0)",
        "self.pair = 1, 0.5; self.answer = self.pair[1]",
        "self.answer = values[0]; self.q[0, 0] = 9; self.answer += values[0]",
        "self.answer = sum(self.q[0].tolist()) + float(n > 0) + sum([0.9**k for k in range(n)])",
    ],
)
def test_the_answer_is_pythons(line):
    (plain := mine(line)).go()
    assert compiled(line).answer == plain.answer != 0


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ("self.answer = len(values + values)", "np.array(values)"),
        ("self.answer = (values[1:] * 2)[0]", "np.array(values)"),
        ("values += values", "Change a copy"),
        ("values.copy()[0] = 1", "list(values)"),
        ("self.kept = values", "np.array(values)"),
        ("self.small = 1000", "Use int or float"),
        ("self.answer = self.q is self.q", "`is`"),
        ("self.answer = endless(n)", "Use a loop"),
        ("values[0] = -math.inf", "list(values)"),
        ("chances = [0] * 4; chances[n % 4] = 0.5", "[0.0] * 4"),
        ("self.answer = np.random.random()", "`rng`"),
        ("self.answer = random.random()", "A strategy should return its probabilities"),
        ("self.answer = list({n, 1, 33})[0]", "a set"),
        ("np.take_along_axis(self.q[0], np.array([n]), 0)", "does not check its indices"),
        ("view = TABLE[:]; view += 1", "read-only"),
        ("self.q = np.zeros((1, 4), np.int64)", "cannot become"),
        ("rng.integers(4)", "rng.integers(0, 4)"),
        ("max(range(4), key=lambda action: values[action])", "scores.index"),
        ("list(zip(values, values, strict=True))", "Leave it out"),
        ("tuple([n for _ in values])", "written out"),
        ("self.q[0, [1, 2]]", "np.array("),
        ("self.log.append(n)", "a NumPy array and a count"),
        ("self.last = n", "Start it with a number"),
        ("NAMES[0]", "`NAMES` is a dict"),
        ("math.dist((0, 0), (n, n))", "`math.dist`"),
        ("super(Mine, self).go()", "`super().method(…)`"),
    ],
)
def test_a_refusal_names_the_line_and_says_what_to_write(line, advice):
    with pytest.raises(CannotCompile) as refusal:
        compiled(line)
    place, _, cause = str(refusal.value).rpartition("`: ")
    assert f"mine.py, line {13 if 'endless' in line else 12}" in place
    assert advice in cause


def test_advice_is_about_the_line_as_it_is_after_an_edit():
    for line, advice in ("max(values, key=lambda v: -v)", "key="), ("self.q[0, [1, 3]]", "index"):
        with pytest.raises(CannotCompile) as refusal:
            compiled(line)
        assert advice in str(refusal.value).rpartition("`: ")[2].partition(". ")[0]


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("self.answer = 2**-n", ValueError),
        ("self.answer = pow(2, -n)", ValueError),
        ("x = 2; x **= -n; self.answer = x", ValueError),
        ("self.answer = [2**-k for k in range(n)][-1]", ValueError),
        ("self.answer = math.log(n - 7)", ValueError),
        ("self.answer = int(math.inf * n)", ValueError),
        ("self.answer = n * 2**62", OverflowError),
        ("self.answer = (n - 7.0) ** -0.5", ValueError),
        ("self.answer = rng.integers(n, 7)", ValueError),
        ("self.kept += np.ones(n)", ValueError),
        ("self.kept[1:] += self.kept[:-1]", ValueError),
        ("square = np.eye(n); square += square.T", ValueError),
        ("self.kept[np.ones(3) > 0] = 1", IndexError),
        ("self.answer = np.argsort(self.kept)[0]", ValueError),
        ("self.answer = (self.q[0, 0] > 0) + (n > 0)", ValueError),
        ("self.answer = np.full(1, 100, np.int8)[0] * n", OverflowError),
        ("np.zeros(1, np.uint8)[0] = -n", OverflowError),
        ("self.answer = 1 << 10 * n", OverflowError),
        ("self.answer = 10 ** (3 * n)", OverflowError),
        ("if n < 0: x = 1.0\n        self.answer = x", UnboundLocalError),
        ("for k in range(n - 7): pass\n        self.answer = k", UnboundLocalError),
    ],
)
def test_what_numba_would_give_a_wrong_number_for_is_an_error(line, error):
    with pytest.raises(error):
        compiled(line)


def test_a_variable_that_is_set_in_one_branch_may_be_read_once_it_is():
    assert compiled("if n > 0: x = 1.5\n        self.answer = x").answer == 1.5


@pytest.mark.parametrize(
    "use", [lambda a, rng: a.tolist(), lambda a, rng: a.count(0), lambda a, rng: rng.choice(3)]
)
def test_other_numba_code_is_taught_nothing(use):
    with pytest.raises(numba.TypingError):
        numba.njit(use)(np.zeros(3), np.random.default_rng(0))


def test_a_listener_hears_of_compiling_and_a_refusal_is_not_compiled_twice(capsys):
    heard = []
    for _ in range(2):
        heard.append([])
        with on_compile(heard[-1].append), pytest.raises(CannotCompile):
            compiled("open('only here')")
    assert (set(heard[0]), heard[1]) == ({"Mine"}, [])
    assert capsys.readouterr().err == ""


def test_the_name_in_the_cache_does_not_depend_on_what_the_compiler_has_done():
    before = digest_of(put_last)
    ir.IntType(max(set(range(128)) - ir.IntType._instance_cache.keys()))  # which it remembers
    assert digest_of(put_last) == before
