"""What can be told of a *kind*: a strategy, a learner or a state, as a name, class or object."""

import inspect
from functools import lru_cache
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import for_each_member, members_of
from ...agents.registry import REGISTRIES
from .keys import ROLES, Key
from .run_names import RunName
from .trained import Trained, trained_kind


def as_team(kinds: Any) -> tuple[Any, ...]:
    return tuple(kinds) if isinstance(kinds, list | tuple) else (kinds,)


def all_in(kinds: Any) -> list[Any]:
    """Every kind in a team or a pool."""
    return [member for kind in as_team(kinds) for member in members_of(kind)]


def kinds_label(kinds: Any) -> str:
    """A kind, pool or team of names, as it is shown: without the paths of its files."""

    def label(name: str | RunName) -> str:
        return name.label if isinstance(name, RunName) else name.rpartition(":")[2]

    return "+".join(str(for_each_member(label, kind)) for kind in as_team(kinds))


def registry_for(name: str, value: Any) -> str | None:
    """The setting whose kinds a keyword names. `evader.state` counts if it names a file."""
    key = Key(name)
    if key.owner:
        names_a_file = any(isinstance(each, str) and ":" in each for each in as_team(value))
        return "state" if key.name == "state" and names_a_file else None
    return key.name if key in REGISTRIES else None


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
        kind = trained.description.kinds[0].cls
    if isinstance(kind, str):
        registry, spec = kind.split(":") if _is_borrowed(kind) else (setting, kind)
        kind = REGISTRIES[registry].load(spec)
    cls = kind if isinstance(kind, type) else type(kind)
    bases = _bases(setting)
    if not issubclass(cls, bases):
        wanted = " or ".join(f"pursuit.agents.{base.__name__}" for base in bases)
        raise InputError(f"{cls.__name__} must be a subclass of {wanted}.", about=setting)
    return cls


def _bases(setting: str) -> tuple[type, ...]:
    """They are imported late, so that a command can start without NumPy."""
    from ...agents.learners.learner import Learner
    from ...agents.states.encoding import StateEncoding
    from ...agents.strategies.strategy import Strategy

    return (StateEncoding,) if setting == "state" else (Strategy, Learner)


def parameters_taken(setting: str, kind: Any) -> dict[str, inspect.Parameter]:
    """Those that the settings can give to a kind. A trained player brings its own."""
    return {} if is_trained(kind) else parameters_of(class_of(setting, kind))


def learns(role: str, kind: Any) -> bool:
    _, learner = _bases(role)
    untrained = (each for each in members_of(kind) if not is_trained(each))
    return any(issubclass(class_of(role, each), learner) for each in untrained)


def is_trained(kind: Any) -> bool:
    return isinstance(kind, RunName | Trained)


def spec_of(setting: str, cls: type) -> str:
    """The text that names a class in a saved run. A built-in one goes by its registered name.

    One that is registered for the other side alone is written as in `pursuer:chase`.
    """
    specs = {name: registry.spec_of(cls) for name, registry in REGISTRIES.items()}
    lenders = [name for name, spec in specs.items() if spec in REGISTRIES[name].built_in]
    borrowed = lenders and setting not in lenders
    return f"{lenders[0]}:{specs[lenders[0]]}" if borrowed else specs[setting]


def names_code(kind: object) -> bool:
    """Whether this is a name that would have a file or a module run."""
    if isinstance(kind, RunName):
        return bool(kind.code)
    return isinstance(kind, str) and ":" in kind and not _is_borrowed(kind)


def class_name(setting: str, kind: Any) -> str:
    """What a kind is, wherever its code may be: its class's name, or its run. It runs no code."""
    if isinstance(kind, RunName | Trained):
        return str((kind.name if isinstance(kind, Trained) else kind).without_code())
    if names_code(kind):
        return kind.rpartition(":")[2].rpartition(".")[2]
    return class_of(setting, kind).__name__


def _is_borrowed(spec: str) -> bool:
    side, _, name = spec.partition(":")
    return side in ROLES and name in REGISTRIES[side].built_in
