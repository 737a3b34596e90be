from pathlib import Path

import pytest
from commands import refusal, result_of
from matplotlib.figure import Figure

from pursuit.batch import thesis_curves, thesis_sensitivity
from pursuit.batch.statistics import Interval, interval
from pursuit.batch.thesis.claims import DEPENDS, FAILS, HOLDS, UNDECIDED, Check, joint_verdict


@pytest.mark.parametrize(
    ("low", "high", "verdict"),
    [(1, 9, HOLDS), (8, 12, UNDECIDED), (-1, 11, UNDECIDED), (11, 12, FAILS)],
)
def test_a_verdict_follows_from_the_whole_interval(low, high, verdict):
    assert Check("", 0, 10, None).verdict(Interval((low + high) / 2, low, high)) == verdict


def test_one_seed_decides_nothing_and_a_claim_needs_all_its_checks():
    assert Check("", 0, 10, None).verdict(interval([5])) == UNDECIDED
    assert joint_verdict([HOLDS, UNDECIDED]) == UNDECIDED
    assert joint_verdict([HOLDS, UNDECIDED, FAILS]) == FAILS


@pytest.mark.slow
def test_reproduce():
    result = result_of("reproduce --out report --seeds 4 --workers 1")
    verdicts = {claim["number"]: claim["verdict"] for claim in result["claims"]}
    assert len(verdicts) == 10
    assert [verdicts[n] for n in (3, 5, 10)] == [DEPENDS, FAILS, FAILS]
    page = Path("report/report.html").read_text(encoding="utf-8")
    for number in range(3, 13):
        assert page.count(f'src="figure-{number:02}.png"') == 1
        assert Path(f"report/figure-{number:02}.png").exists()
    assert "were fitted" in page
    left, right = Figure().subplots(2)
    thesis_curves("report", 4, "without γ's decay", ax=left)
    thesis_sensitivity("report", "wander", ax=right)
    assert left.get_title(loc="left") == "Against the random evader, without γ's decay"
    assert right.get_xticks().tolist() == [0.25, 0.5, 0.75]


def test_reproduce_keeps_out_of_a_folder_in_use():
    Path("report.html").write_text("mine")
    assert "already holds" in refusal("reproduce --out .")
