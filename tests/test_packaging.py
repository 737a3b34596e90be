"""What the package declares is what it needs, and admits nothing that is known to fail."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions

import pytest
from commands import ROOT
from packaging.requirements import Requirement
from packaging.specifiers import SpecifierSet
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
NEEDED = {Requirement(line).name: Requirement(line) for line in PROJECT["dependencies"]}


def imported():
    for layer in ("agents", "model", "batch", "server"):
        for file in (ROOT / layer).rglob("*.py"):
            for node in ast.walk(ast.parse(file.read_bytes())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and not node.level:
                    yield node.module.partition(".")[0]


def test_every_library_that_is_imported_is_declared():
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    declared = {*NEEDED, *(Requirement(line).name for line in extras)}
    declared |= {"solara-ui", "distributed", "llvmlite"}  # parts of solara, dask and numba
    sources = packages_distributions()
    for module in set(imported()) - sys.stdlib_module_names:
        assert declared & set(map(canonicalize_name, sources[module])), module


def test_every_dependency_has_a_lowest_version():
    for requirement in NEEDED.values():
        assert any(clause.operator == ">=" for clause in requirement.specifier), requirement


@pytest.mark.parametrize(("name", "version"), [("mesa", "3.4.2"), ("numba", "0.63.0b1")])
def test_a_version_that_fails_is_not_admitted(name, version):
    assert not NEEDED[name].specifier.contains(version, prereleases=True)


def test_a_python_that_fails_is_not_admitted():
    assert "3.14.0" not in SpecifierSet(PROJECT["requires-python"])
