"""Run the project's tasks on any machine, as in `python tasks.py run`.

Each task installs what it needs into the virtual environment `.venv`, or into the folder that the
variable VENV names. This file keeps to what old Pythons can read, so that it can refuse them.
"""

from __future__ import annotations

import os
import re
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).absolute().parent
PROJECT, VENV = ROOT / "pyproject.toml", ROOT / os.environ.get("VENV", ".venv")
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
PYTEST = ["-m", "pytest", "-n", "auto", "--maxprocesses", "4"]
TASKS = {  # the extra that each needs, and what it gives to Python
    "run": ("", [["-m", "pursuit.batch.cli", "train", "--preset", "thesis"]]),
    "serve": ("", [["-m", "pursuit.batch.cli", "serve"]]),
    "test": ("test", [PYTEST]),
    "test-all": ("test", [[*PYTEST, "-m", ""]]),
    "lint": (
        "dev",
        [
            ["-m", "ruff", "check", "."],
            ["-m", "ruff", "format", "--check", "."],
            ["-m", "pyright", "--pythonpath", str(PYTHON)],
        ],
    ),
    "bench": ("bench", [["benchmarks/speed.py"]]),
    "results": ("", [["benchmarks/results.py"], ["benchmarks/perfect_play.py"]]),
}


def supported() -> range:
    """The minor versions of Python 3 that the project takes."""
    first, beyond = re.findall(r'python = ">=3\.(\d+),<3\.(\d+)"', PROJECT.read_text("utf-8"))[0]
    return range(int(first), int(beyond))


def is_usable() -> bool:
    """Whether the environment has a Python that starts, and that the project takes."""
    check = f"import sys; sys.exit(sys.version_info[1] not in {supported()})"
    return PYTHON.exists() and subprocess.call([str(PYTHON), "-c", check]) == 0


def set_up(extra: str) -> None:
    if not is_usable():
        minors = supported()
        if sys.version_info[1] not in minors:
            ours = sys.version.split()[0]
            sys.exit(f"This needs Python 3.{minors[0]} to 3.{minors[-1]}, and was run with {ours}.")
        is_an_environment = (VENV / "pyvenv.cfg").exists()  # no other folder is ever emptied
        venv.create(VENV, clear=is_an_environment, symlinks=os.name != "nt", with_pip=True)
    done = VENV / f".has-{extra or 'base'}"
    installed = f"{ROOT}\n".encode() + PROJECT.read_bytes()  # a clone may have been moved
    if not done.exists() or done.read_bytes() != installed:
        if not any(VENV.glob("*/**/site-packages/pip")):  # as in an environment that uv has made
            call(["-m", "ensurepip"])
        call(["-m", "pip", "install", "--quiet", "--editable", f".[{extra}]" if extra else "."])
        done.write_bytes(installed)


def call(arguments: list[str]) -> None:
    with subprocess.Popen([str(PYTHON), *arguments], cwd=ROOT) as process:
        try:
            process.wait()
        except KeyboardInterrupt:  # which it has had too, and may need some time for
            process.wait()
    if process.returncode:
        sys.exit(process.returncode)


if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TASKS:
        sys.exit(f"Name a task: {', '.join(TASKS)}. Further words are passed on to it.")
    extra, commands = TASKS[sys.argv[1]]
    set_up(extra)
    for command in commands:
        call(command + sys.argv[2:])
