"""Commands print to outputs that are not UTF-8, as a redirected one on Windows is not."""

from pathlib import Path

import pytest
from click.testing import CliRunner

from pursuit.batch.cli import main


def printed(line, encoding):
    result = CliRunner(charset=encoding).invoke(main, line, catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split())


@pytest.mark.parametrize("command", main.commands)
def test_help(command):
    assert "Usage" in printed(f"{command} --help", "cp1252")


def test_a_symbol_is_spelt_out_only_where_it_must_be():
    assert "learning rate alpha" in printed("train --help", "cp1252")
    assert "learning rate α" in printed("train --help", "utf-8")


@pytest.mark.parametrize(("encoding", "times"), [("cp1252", "×"), ("ascii", "x")])
def test_a_summary(encoding, times):
    Path("地.txt").write_text("...\n...")
    summary = printed("train --n-pursuers 2 --map 地.txt --episodes 10", encoding)
    assert f"2 {times} sarsa" in summary
    assert "\\u5730" in summary
