"""docs/reference.md lists every public name and no other, with its true parameters.

A name is public if its package's `__init__.pyi` has it. To add one, give it a row in a table under
that package's heading. A row's first cell holds `name`, or `name(its, parameters=1)`. The
parameters may end in `...`, to leave the rest out.
"""

import ast
import importlib
import inspect
import re

import pytest
from commands import ROOT

from pursuit import agents
from pursuit.model import PursuitModel

PACKAGES = ["agents", "model", "batch", "server"]
IN_FULL = ["Strategy", "Learner", "StateEncoding", "Knowledge", "Sighting", "Transition", "Task"]


def sections():
    """The entries under each module's heading, and under each "Members of" heading."""
    found, module, owner = {}, None, None
    for line in (ROOT / "docs/reference.md").read_text("utf-8").splitlines():
        if line.startswith("## "):
            module = owner = line[3:]
        elif line.startswith("### "):
            owner = line.split()[-1] if "Members of" in line else module
        elif line.startswith("| `"):
            for entry in re.findall(r"`(.*?)`", line.split("|")[1]):
                found.setdefault(owner, {}).setdefault(entry.partition("(")[0], entry)
    return found


SECTIONS = sections()


def assert_lists(owner, public):
    missing, extra = public - SECTIONS[owner].keys(), SECTIONS[owner].keys() - public
    assert not missing, f"In docs/reference.md, under {owner}, add a row for {sorted(missing)}"
    assert not extra, f"In docs/reference.md, under {owner}, take out {sorted(extra)}"


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_has_a_row(package):
    stub = (ROOT / package / "__init__.pyi").read_text("utf-8")
    assert_lists(f"pursuit.{package}", set(re.findall(r" as (\w+)", stub)))


@pytest.mark.parametrize("name", IN_FULL)
def test_every_member_that_an_extension_uses_has_a_row(name):
    cls = getattr(agents, name)
    assert_lists(name, {member for member in dir(cls) if member[0] != "_"} - {*dir(tuple)})


def thing_called(owner):
    if owner.startswith("pursuit."):
        return importlib.import_module(owner)
    model = PursuitModel()
    parts = {"Board": model.board, "Map": model.settings.map, "PlayerAgent": model.pursuers[0]}
    if found := (parts | {"PursuitModel": model, "Rules": model.roster.rules}).get(owner):
        return found
    cls = getattr(agents, owner)
    return cls if issubclass(cls, tuple) else cls()


@pytest.mark.parametrize("owner", SECTIONS)
def test_what_is_listed_exists_with_those_parameters(owner):
    thing = thing_called(owner)
    for name, entry in SECTIONS[owner].items():
        member = getattr(thing, name)
        if owner == "PursuitModel" and entry != name:  # Mesa wraps the `step` of each object
            member = getattr(PursuitModel, name).__get__(thing)
        if entry != name:
            listed = ast.parse(f"def {entry.replace(', ...', '')}: pass").body[0].args
            true = inspect.signature(member).parameters
            names = [each.arg for each in (*listed.args, listed.kwarg) if each]
            advice = f"In docs/reference.md, {entry} should have {[*map(str, true.values())]}"
            assert names == list(true)[: len(names) if "..." in entry else None], advice
            for each, default in zip(listed.args[::-1], listed.defaults[::-1], strict=False):
                assert true[each.arg].default == ast.literal_eval(default), advice
