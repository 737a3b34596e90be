"""The cache of compiled code misses after an edit that matters, and never stops a run."""

import os
import subprocess
import time
from pathlib import Path

import pytest
from commands import PURSUIT

from pursuit.model.cache import prune
from pursuit.model.jit.functions import compiled, shared

CALLER = "@compiled()\ndef probe():\n    return three()\n"
CALLEE = "@shared\ndef three():\n    return 3.0\n"


@pytest.fixture(autouse=True)
def empty_cache(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(Path("cache").absolute()))


def called(caller=CALLER, callee=CALLEE):
    """The answer of functions that are defined afresh, and whether it came from the cache."""
    scope = {"compiled": compiled, "shared": shared, "__name__": "__main__"}
    exec(compile(callee, "callee.py", "exec"), scope)
    exec(compile(caller, "caller.py", "exec"), scope)
    return scope["probe"](), bool(scope["probe"].stats.cache_hits)


def test_an_edit_to_a_callee_in_another_file_misses_the_cache_and_a_comment_does_not():
    assert [called(), called()] == [(3.0, False), (3.0, True)]
    assert called(f"# A note.\n\n{CALLER}", f"# Another.\n{CALLEE}") == (3.0, True)
    assert called(callee=CALLEE.replace("3.0", "6.0")) == (6.0, False)


@pytest.mark.parametrize(
    "spoil", [lambda data: b"", lambda data: data[:-50], lambda data: data[:900] + data[:899:-1]]
)
def test_a_spoilt_file_is_made_again(spoil):
    called()
    (file,) = Path("cache").rglob("*.kept")
    file.write_bytes(spoil(file.read_bytes()))
    assert [called(), called()] == [(3.0, False), (3.0, True)]


def test_a_cache_that_cannot_be_written_is_done_without():
    Path("cache").touch()
    assert [called(), called()] == [(3.0, False), (3.0, False)]


def test_the_cache_keeps_the_files_that_were_read_last():
    for age, name in enumerate(["c.kept", "a.kept", "b.kept", "other.pyc"]):
        Path(name).touch()
        os.utime(name, (time.time() + 1000 - 100 * age, 1000))  # ahead, so no look can renew it
    prune(Path(), most_files=2)
    assert {file.name for file in Path().iterdir()} == {"c.kept", "a.kept", "other.pyc"}


@pytest.mark.slow
@pytest.mark.parametrize(
    "line",
    [
        "solve --map open:4x4 --turns --evader flee",
        "evaluate --map ring --turns --pursuer cover+perfect --evader perfect --episodes 2",
        "evaluate --map petersen --pursuer perfect --evader trailmax --episodes 2",
    ],
)
def test_what_is_compiled_once_is_not_compiled_by_the_next_process(line):
    for _ in range(2):
        done = subprocess.run([*PURSUIT, *line.split()], capture_output=True, text=True, check=True)
    assert "Compiling" not in done.stderr
