"""Digests of the user's code, which are stored so that an edit is noticed later."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ...agents.support.class_records import as_defined
from ...agents.support.digest import digest_of
from ...agents.support.inspection import is_ours
from ...model.memory.saving import classes_of
from ...model.pursuit_model import PursuitModel
from ...model.subclasses import subclasses_in

_PYTHON = sys.implementation.cache_tag


def digests_to_save(model: PursuitModel) -> dict[str, Any]:
    """Those of each player's classes, and of the subclasses of the model and its agents."""

    def by_name(classes: Iterable[type]) -> dict[str, str]:
        return {cls.__name__: as_defined(cls).code for cls in classes if not is_ours(cls)}

    players = [by_name(classes_of(agent)) for agent in model.players]
    return {"python": _PYTHON, "players": players, "game": by_name(subclasses_in(model))}


def can_compare(code: Mapping[str, Any] | None) -> bool:
    """Digests are of bytecode, which differs between versions of Python. Format 1 has none."""
    return code is not None and code["python"] == _PYTHON


def edits(saved: Mapping[str, str], classes: Iterable[type]) -> list[str]:
    """A sentence for each class that differs from the one that was saved under its name."""
    return [
        f"the code of {name} has been edited since it was saved"
        for name, cls in {cls.__name__: cls for cls in classes}.items()
        if name in saved and not as_defined(cls).is_coded_as(saved[name])
    ]


def digests_of(thing: Any) -> tuple[str, str]:
    """What a sweep stores for a class or a parameter as it is now, and what format 2 stored."""
    return digest_of(thing, with_ours=False), digest_of(thing, format_2=True)
