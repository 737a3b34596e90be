"""The manual's code runs, its links lead somewhere, and the source keeps its stated shape.

Blocks marked `bash` and `python` are run, in order. Those marked `sh` install, serve or take long.
A block whose first line is a comment with a file's name is saved under that name.
Each block has a namespace of its own, and all share this process, which saves importing for each.
"""

import importlib
import re
import runpy
import shlex
import subprocess
import sys
from pathlib import Path

import matplotlib.pyplot as plt
import pytest
from commands import ROOT, pursuit

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
QUICK_PAGES = ["maps.md", "rules.md"]


def blocks(page):
    return re.findall(r"^```(bash|python|toml)\n(.*?)^```", page.read_text("utf-8"), re.M | re.S)


@pytest.fixture
def run_script(monkeypatch, tmp_path):
    """Run a file as `python` would, and afterwards forget its modules and its style of plots."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # so that a sweep starts no workers

    def run(path):
        importlib.invalidate_caches()
        runpy.run_path(str(path), run_name="__main__")

    with plt.rc_context():
        yield run
    plt.close("all")
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


@pytest.mark.parametrize(
    "page",
    [
        pytest.param(page, id=page.name, marks=[] if page.name in QUICK_PAGES else pytest.mark.slow)
        for page in filter(blocks, PAGES)
    ],
)
def test_the_code_in_a_page_runs(page, run_script):
    for language, code in blocks(page):
        if named := re.match(r"# (\w+\.\w+)\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")
        elif language == "python":
            Path("block.py").write_text(code, encoding="utf-8")
            run_script("block.py")
        elif language == "bash":
            for line in code.splitlines():
                assert pursuit("", *shlex.split(line.removeprefix("pursuit "))).stdout


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_links(page):
    for link in re.findall(r'(?:\]\(|src=")(?!http)([^)"]+)', page.read_text("utf-8")):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_tutorial_quotes_the_source_as_it_is():
    quotes = re.findall(r"```py\n(.*?)```", (ROOT / "docs/tutorial.md").read_text("utf-8"), re.S)
    files = "model/game/schedule.py", "agents/player.py", "agents/learners/sarsa.py"
    for quoted, file in zip(quotes, files, strict=True):
        assert " ".join(quoted.split()) in " ".join((ROOT / file).read_text("utf-8").split())


def test_the_tutorial_ends_with_the_league_table():
    example = (ROOT / "examples/league_table.py").read_text("utf-8")
    assert example.endswith(blocks(ROOT / "docs/tutorial.md")[-1][1])
    assert len(example.splitlines()) < 20


def test_the_tables_of_settings_are_current():
    script = runpy.run_path(str(ROOT / "docs/update_settings_table.py"))
    for table in script["tables"]():
        assert table in script["PAGE"].read_text("utf-8")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("cornering", r"1: caught 0\.0%.*\n2: caught (9[89]|100)\."),
        ("exit_game", r"speed 0.25: caught [7-9]\d%(?s:.*)speed 1.0: caught [12]\d%"),
        ("exploiter", r"run:team \| +[12]\d\.\d\d ± .* \| \*\*1\d\d\."),
        ("korf_predators", r"0.0: caught [12]?\d%\n.*0.5: caught [7-9]\d%"),
        ("streets", r"after 0 episodes: caught \d%(?s:.*)100000 episodes: caught (9\d|100)%"),
        (
            "moving_target",
            r"flee: [3-7]\d%(?s:.*)trailmax: [78]\d%.*\n perfect: (9[7-9]|10[0-3])%",
        ),
        ("tan_hunters", r"apart: [78]\.\d steps\nsight shared: [67]\."),
        ("outside_agent", r"caught (9\d|100) of 100"),
        (
            "predators",
            r"after 0 episodes: caught [0-5]?\d%(?s:.*)20000 episodes: caught (9\d|100)%",
        ),
        ("rollouts", r"chase: 9\.[89].*\n +rollouts: 9\.[0-4].*\nlower bound: 8\.85"),
        ("scout_and_catcher", r"sees +0 cells far: [3-9]\d\.(?s:.*)inf cells far: 1\d\."),
        ("softmax_sarsa", r"after 0 episodes: 19\d.*\nafter 1000 episodes: \d\d "),
        ("surrounded", r"alarm 4: survives \d+ steps"),
    ],
)
def test_examples(name, output, run_script, capsys):
    run_script(ROOT / "examples" / f"{name}.py")
    assert re.search(output, capsys.readouterr().out)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "output"),
    [
        ("batch_run", r"5000 +-\d+\.\d+ +-\d+\.\d+"),
        ("sarsa_or_q_learning", r"difference: -?\d\.\d frozen steps, from"),
    ],
)
def test_examples_that_start_workers(name, output):
    script = ROOT / "examples" / f"{name}.py"
    assert re.search(output, subprocess.check_output([sys.executable, script], text=True))
