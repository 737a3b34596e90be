"""What the package declares is what it needs, and admits nothing that is known to fail."""

import ast
import runpy
import sys
import tomllib
import venv
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from commands import ROOT
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
LAYERS = ("agents", "model", "batch", "server")
NEEDED = {Requirement(line).name: Requirement(line) for line in PROJECT["dependencies"]}


def test_every_library_that_is_imported_is_declared():
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    declared = {*NEEDED, *(Requirement(line).name for line in extras)}
    declared |= {"solara-ui", "distributed"}  # parts of solara and dask
    imported = {module.partition(".")[0] for layer in LAYERS for _, module in imports_in(layer)}
    sources = packages_distributions()
    for module in imported - {*sys.stdlib_module_names, *LAYERS}:
        assert declared & set(map(canonicalize_name, sources[module])), module


def imports_in(folder, at_top_level=False):
    """Each file, with each module that it imports as it runs. Ours are named from the root."""
    for file in (ROOT / folder).rglob("*.py"):
        tree = ast.parse(file.read_bytes())
        tree.body = [n for n in tree.body if not ast.unparse(n).startswith("if TYPE_CHECKING")]
        for node in tree.body if at_top_level else ast.walk(tree):
            if isinstance(node, ast.Import):
                yield from ((file, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                package = file.relative_to(ROOT).parts[: -node.level] if node.level else ()
                for module in [node.module] if node.module else [each.name for each in node.names]:
                    yield file, ".".join([*package, module])


def test_agents_and_model_have_no_import_circle():
    order = TopologicalSorter()
    for file, module in (found for layer in LAYERS[:2] for found in imports_in(layer, True)):
        order.add(".".join(file.relative_to(ROOT).with_suffix("").parts), module)
    modules = [*order.static_order()]
    assert modules.index("agents.rules") < modules.index("model.pursuit_model")


@pytest.mark.parametrize("place", range(len(LAYERS)))
def test_imports_run_one_way(place):
    for file, module in imports_in(LAYERS[place]):
        assert module.partition(".")[0] not in (*LAYERS[place + 1 :], "pursuit"), file


def test_the_game_imports_nothing_that_studies_it():
    studies = ("model.exact", "model.frozen_play", "model.env", "model.memory")
    for file, module in imports_in("model", at_top_level=True):
        is_of_the_game = {"game", "settings", "maps", "pursuit_model.py"} & {*file.parts[-2:]}
        assert not (is_of_the_game and module.startswith(studies)), file


def test_the_compiler_alone_uses_numba_and_knows_nothing_of_the_game():
    for file, module in (found for layer in LAYERS for found in imports_in(layer)):
        if file.parent.name != "jit":
            assert module.partition(".")[0] not in ("numba", "llvmlite"), file
        elif module.partition(".")[0] in LAYERS:
            assert module.startswith(("model.jit", "model.cache", "agents.support")), file


def test_every_dependency_has_a_lowest_version():
    for requirement in NEEDED.values():
        assert any(clause.operator == ">=" for clause in requirement.specifier), requirement


@pytest.mark.parametrize(
    ("name", "version"), [("mesa", "3.4.2"), ("numba", "0.63.0b1"), ("numba", "0.69")]
)
def test_a_version_that_fails_is_not_admitted(name, version):
    assert not NEEDED[name].specifier.contains(version, prereleases=True)


def test_an_environment_whose_python_does_not_start_is_made_again(monkeypatch):
    monkeypatch.setenv("VENV", str(folder := Path("env").absolute()))
    tasks = runpy.run_path(str(ROOT / "tasks.py"))
    assert sys.version_info[1] in tasks["supported"]()
    folder.mkdir()
    for name in "pyvenv.cfg", ".has-base":
        (folder / name).touch()
    calls = []
    monkeypatch.setitem(tasks["set_up"].__globals__, "call", calls.append)
    monkeypatch.setattr(venv.EnvBuilder, "_setup_pip", lambda *_: None)  # which takes seconds
    for _ in range(2):
        tasks["set_up"]("")
    assert tasks["is_usable"]() and [each[1] for each in calls] == ["ensurepip", "pip"]
