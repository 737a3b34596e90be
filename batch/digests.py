"""Digests of the user's code, which are stored so that an edit is noticed later."""

import sys
from collections.abc import Iterable, Mapping
from typing import Any

from ..agents.fingerprint import fingerprint
from ..agents.inspection import is_ours
from ..model.play.games import subclasses_in
from ..model.play.memory import classes_of
from ..model.pursuit_model import PursuitModel
from ..model.settings.origins import first_met

_PYTHON = sys.implementation.cache_tag


def digests_to_save(model: PursuitModel) -> dict[str, Any]:
    """Those of each player's classes, and of the subclasses of the model and its agents."""

    def by_name(classes: Iterable[type]) -> dict[str, str]:
        return {cls.__name__: first_met(cls).code for cls in classes if not is_ours(cls)}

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
        if name in saved and not first_met(cls).is_coded_as(saved[name])
    ]


def digests_of(thing: Any) -> tuple[str, str]:
    """What a sweep stores for a class or a parameter as it is now, and what format 2 stored."""
    return fingerprint(thing, with_ours=False), fingerprint(thing, format_2=True)
