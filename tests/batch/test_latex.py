import pytest

from pursuit.batch import compare


@pytest.fixture(scope="module")
def table():
    names = ["SARSA(λ)", "α≤0.5 × 10⁻³", "Re\u0301my", "Wałęsa", "地≰", "bell\a"]
    pursuers = dict.fromkeys(names, "chase")
    return compare(pursuers, {"Δ": "random"}, "open", episodes=2, progress=False).latex()


@pytest.mark.parametrize(
    "start",
    [
        r"Pursuer & \ensuremath{\Delta} \\",
        r"SARSA(\ensuremath{\lambda}) &",
        r"\ensuremath{\alpha}\ensuremath{\leq}0.5 {\texttimes} 10\ensuremath{^-}",
        r"R\'emy &",
        r"Wa{\l}\unicodechar{ę}{e}sa &",
        r"\unicodechar{地}{[U+5730]}\unicodechar{≰}{[U+2270]} &",
        r"bell\unicodechar{}{[U+0007]} &",
        r"\providecommand{\unicodechar}[2]{#2}",
    ],
)
def test_pdflatex_meets_only_characters_that_it_can_set(table, start):
    assert f"\n{start}" in table


def test_a_table_of_plain_names_defines_nothing():
    table = compare("chase", "random", "open", episodes=2, progress=False).latex()
    assert table.startswith("% This needs \\usepackage{booktabs}.\n\\begin{table}")
