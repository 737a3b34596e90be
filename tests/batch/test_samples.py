from pathlib import Path

import pytest

from pursuit.agents import InputError
from pursuit.batch.sweeps.samples import read_samples
from pursuit.model import Settings


def read(text):
    Path("points.csv").write_bytes(text.encode())
    return read_samples(Path("points.csv"))


def values(text):
    return [
        {name: Settings.create(**point).keywords()[name] for name in point} for point in read(text)
    ]


@pytest.mark.parametrize(
    "text",
    [
        "step_limit,step_reward\n10000,-0.5\n20,-1.125",
        "sep=;\r\nstep_limit;step_reward\r\n10.000;-0,5\r\n20;-1,125\r\n",
        "\ufeffsep=:\rstep_limit:step_reward\r10000:-0.5\r20:-1.125",
        "Step limit\tStep Reward\n10\u00a0000\t−0,5\n20\t−1,125",
        'step_limit, step_reward\n"10,000", "-0.5"\n20.0, -1.125',
        'step_limit,step_reward\n1e4,"-0,5"\n20,"-1,125"',
        "A study of step_limit and step_reward; second try\n\n# saved: 2020-02-11\n"
        "Limits,Rewards\nstep_limit,step_reward\n10000,-0.5\n,\n# and a short one\n20,-1.125",
        "# step_limit step_reward\n1.000000e+04 -5.000000e-01\n2.000000e+01   -1.125000e+00",
        '"step_limit,step_reward"\n"10000,-0.5"\n"20,-1.125"',
        "Unnamed: 0,step_limit,step_reward\n0,10000,-50%\n1,20,-112.5%",
    ],
)
def test_points_as_people_save_them(text):
    assert values(text) == [
        {"step_limit": 10_000, "step_reward": -0.5},
        {"step_limit": 20, "step_reward": -1.125},
    ]


@pytest.mark.parametrize(
    "text", ["alpha\n0,5", '"alpha"\n"0,5"', "Report\nalpha\n0.5,", "alpha;\n0,5;"]
)
def test_one_column(text):
    assert values(text) == [{"alpha": 0.5}]


def test_only_numbers_take_a_decimal_comma():
    (point,) = read("evader.fear;walls;evader\n0,5;1,2;flee,hide")
    assert point == {"evader.fear": "0.5", "walls": "1,2", "evader": "flee,hide"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("step_limit\n20\n10.000", "line 3: step_limit: '10.000' could be 10 or 10000. Write"),
        ("alpha;step_limit\n0.5;1.000", "line 2: .* could be 1 or 1000"),
        ("alpha;step_limit\n0,500;200,000", "line 2: .* could be 200 or 200000"),
        ("capture_reward;evader\n10.000;flee", "line 2: .* could be 10 or 10000"),
        ("alpha\n0.5\n\n#DIV/0!", "line 4: alpha: '#div/0!' is not allowed"),
        ("0.1,flee\nalpha,evader\n0.2,hide", "line 1: '0.1' stands above the row of names"),
        ("episodes,100\nalpha,gamma\n0.2,1", "line 1: 'episodes' stands above"),
        ("Title\nalpha;gama\n0.2;1", "line 2: .*Did you mean 'gamma'"),
        ("alpha\n" + "0.5\n" * 20_000, "The limit is 10,000 points"),
        ("sep=;", "a row for each point"),
    ],
    ids=lambda value: repr(value[:24]),
)
def test_a_refusal_names_the_line_and_the_cause(text, message):
    with pytest.raises(InputError, match=f"^points.csv.*{message}"):
        read(text)
