"""Run the command `pursuit`: in this process, or as a real one."""

import json
import socket
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from click.testing import CliRunner

from pursuit.batch.cli import main

ROOT = Path(__file__).parents[2]
PURSUIT = [sys.executable, "-m", "pursuit.batch.cli"]
TINY = "--episodes 2 --frozen-episodes 2 --step-limit 5 --engine mesa"
TIMID = """
from dataclasses import dataclass
from pathlib import Path
from pursuit.agents import Strategy, best_of

Path(__file__).with_suffix(".ran").touch()

@dataclass
class Timid(Strategy):
    fear: float = 0.5
    pure = True

    def probabilities(self, knowledge):
        board = knowledge.board
        away = best_of(board.distances[board.moves[knowledge.cell], knowledge.target.cell])
        return [self.fear * chance + (1 - self.fear) / 4 for chance in away]
"""


def words(line, more):
    return [*line.split(), *map(str, more)]


def pursuit(line, *more, code=0):
    result = CliRunner().invoke(main, words(line, more), catch_exceptions=False)
    assert result.exit_code == code, result.output
    return result


def result_of(line, *more):
    return json.loads(pursuit(line, *more, "--json").stdout)


def refusal(line, *more):
    result = pursuit(line, *more, code=2)
    assert result.stdout == ""
    return result.stderr


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("[!.]*") if path.is_file()}


def rewrite_header(run, change):
    """Have `change` alter the header of a run's checkpoint in place."""
    with np.load(file := Path(run, "checkpoint.npz")) as archive:
        entries = dict(archive)
    change(header := json.loads(entries["header"].tobytes()))
    np.savez(file, **entries | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})


@contextmanager
def running(command, **options):
    options = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL} | options
    with subprocess.Popen(list(map(str, command)), text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition, seconds=180):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end, "it did not happen in time"
        time.sleep(0.01)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
