"""Read who plays. A *kind* is a strategy, learner or state: its name, its class or an object."""

import inspect
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.registry import REGISTRIES
from ...agents.states.encoding import StateEncoding
from ...agents.strategies.strategy import Strategy
from .trained import IN_A_TEAM, RunName, Trained, members, names_run, trained_kind

ROLES = ("pursuer", "evader")


def as_kinds(setting: str, value: Any, folder: Path | None = None) -> Any:
    """One kind, or a tuple with each agent's. Any names among them are checked."""
    if isinstance(value, str):
        value = split_team(value)
    kinds = []
    for kind in value if isinstance(value, list | tuple) else [value]:
        if names_run(kind):
            kinds += members(setting, kind, folder)
        else:
            named = isinstance(kind, str)
            kinds.append(REGISTRIES[setting].normalise(kind, folder) if named else kind)
    if not kinds or any(isinstance(kind, int | float | dict | list | None) for kind in kinds):
        raise InputError(f"expected a name, a class or an object, not {value!r}.", about=setting)
    if setting == "state" and len(kinds) > 1:
        advice = "Give an agent its own, as in pursuer.2.state=team."
        raise InputError(f"name only one. {advice}", about="state")
    return kinds[0] if len(kinds) == 1 else tuple(kinds)


def split_team(text: str) -> list[str]:
    """Split at + or a comma, but not at one inside the path of a `file.py:Class`."""
    if names_run(text) and os.path.lexists(RunName.read(text).folder):
        return [text]
    member = rf"{IN_A_TEAM}|[\w-]+|[^+,].*?:\w+|[^+,]+"
    return re.findall(rf"\s*({member})\s*(?:[+,]|$)", text) or [text]


def kinds_label(kinds: str | tuple[str, ...]) -> str:
    """A kind or a team, named in text, as it is shown: without the paths of its files."""
    specs = kinds if isinstance(kinds, tuple) else (kinds,)
    return "+".join(RunName.read(s).label if names_run(s) else s.rpartition(":")[2] for s in specs)


@lru_cache(maxsize=64)
def parameters_of(cls: type) -> dict[str, inspect.Parameter]:
    """A kind's own parameters: the named arguments of its constructor."""
    return {
        name: parameter
        for name, parameter in inspect.signature(cls).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
    }


def class_of(setting: str, kind: Any) -> type:
    if trained := trained_kind(setting, kind):
        kind = getattr(trained.settings, trained.role)
    if isinstance(kind, str):
        registry, spec = kind.split(":") if _is_borrowed(kind) else (setting, kind)
        kind = REGISTRIES[registry].load(spec)
    cls = kind if isinstance(kind, type) else type(kind)
    bases = (StateEncoding,) if setting == "state" else (Strategy, Learner)
    if not issubclass(cls, bases):
        wanted = " or ".join(f"pursuit.agents.{base.__name__}" for base in bases)
        raise InputError(f"{cls.__name__} must be a subclass of {wanted}.", about=setting)
    return cls


def parameters_taken(setting: str, kind: Any) -> dict[str, inspect.Parameter]:
    """Those that the settings can give to a kind. A trained player brings its own."""
    return {} if is_trained(kind) else parameters_of(class_of(setting, kind))


def learns(role: str, kind: Any) -> bool:
    return not is_trained(kind) and issubclass(class_of(role, kind), Learner)


def is_trained(kind: Any) -> bool:
    return names_run(kind) or isinstance(kind, Trained)


def spec_of(setting: str, cls: type) -> str:
    """The text that names a class in a saved run. A built-in one goes by its registered name.

    One that is registered for the other side alone is written as in `pursuer:chase`.
    """
    specs = {name: registry.spec_of(cls) for name, registry in REGISTRIES.items()}
    lenders = [name for name, spec in specs.items() if spec in REGISTRIES[name].built_in]
    borrowed = lenders and setting not in lenders
    return f"{lenders[0]}:{specs[lenders[0]]}" if borrowed else specs[setting]


def names_code(spec: str) -> bool:
    """Whether loading this text would run a file or a module that it names."""
    if names_run(spec):
        return bool(RunName.read(spec).code)
    return ":" in spec and not _is_borrowed(spec)


def _is_borrowed(spec: str) -> bool:
    side, _, name = spec.partition(":")
    return side in ROLES and name in REGISTRIES[side].built_in
