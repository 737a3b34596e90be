"""Read who plays. A *kind* is a strategy, learner or state: its name, its class or an object."""

import inspect
import os
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import Pool, for_each_member, members_of
from ...agents.registry import REGISTRIES
from .trained import IN_A_TEAM, WEIGHT, RunName, Trained, names_run, players_in, trained_kind

ROLES = ("pursuer", "evader")


def as_kinds(setting: str, value: Any, folder: Path | None = None) -> Any:
    """One kind or pool, or a tuple with each agent's. Any names among them are checked."""
    if isinstance(value, str):
        value = split_team(value)
    kinds = []
    for kind in value if isinstance(value, list | tuple) else [value]:
        if isinstance(kind := read_pool(setting, kind), Pool):
            kinds += _pools_of_agents(setting, kind, folder)
        elif names_run(kind):
            kinds += players_in(setting, kind, folder)
        else:
            named = isinstance(kind, str)
            kinds.append(REGISTRIES[setting].normalise(kind, folder) if named else kind)
    if not kinds or any(isinstance(kind, int | float | dict | list | None) for kind in kinds):
        raise InputError(f"expected a name, a class or an object, not {value!r}.", about=setting)
    if setting == "state" and (len(kinds) > 1 or isinstance(kinds[0], Pool)):
        advice = "Give an agent its own, as in pursuer.2.state=team."
        raise InputError(f"name only one. {advice}", about="state")
    return kinds[0] if len(kinds) == 1 else tuple(kinds)


def _pools_of_agents(setting: str, pool: Pool, folder: Path | None) -> list[Any]:
    """A pool of teams is a team of pools, which draw alike. One inside another is spread out."""
    teams = [as_kinds(setting, member, folder) for member in pool.members]
    if len(sizes := {len(team) for team in teams if isinstance(team, tuple)}) > 1:
        raise InputError(f"the teams in a pool differ in size: {sorted(sizes)}.", about=setting)
    pools = []
    for place in range(max(sizes, default=1)):
        members, weights = [], []
        for team, weight in zip(teams, pool.weights, strict=True):
            kind = team[place] if isinstance(team, tuple) else team
            inner = kind.weights if isinstance(kind, Pool) else (1.0,)
            members += members_of(kind)
            weights += [weight * share / sum(inner) for share in inner]
        pools.append(Pool(members, weights) if len(members) > 1 else members[0])
    return pools


def _words(text: str) -> list[re.Match[str]]:
    """Split at +, | or a comma, but not at one inside the path of a run or a `file.py:Class`."""
    if names_run(text) and os.path.lexists(RunName.read(text).folder):
        return []
    name = rf"{IN_A_TEAM}|[\w-]+|[^+,|].*?:\w+|[^+,|]+"
    return [*re.finditer(rf"\s*(?:({WEIGHT})\s*\*\s*)?({name})\s*([+,|]|$)", text)]


def split_team(text: str) -> list[str]:
    """The text of each agent's kind or pool."""
    parts, start = [], 0
    for word in _words(text):
        if word[3] != "|" or word.end() == len(text):
            parts.append(text[start : word.end()].strip("+, \t\n"))
            start = word.end()
    return parts or [text]


def read_pool(setting: str, text: Any) -> Any:
    """Text such as `3*flee|dodge` as a pool of names, which are not checked. All else stays."""
    if not (isinstance(text, str) and {"|", "*"} & {*text}):
        return text
    words = _words(text)
    if any(re.fullmatch(r"[\w%.-]+\s*\*\s*[\w%.-]+", word[2].strip()) for word in words):
        raise InputError(f"in {text!r}, write a weight as in 3*flee|0.5*hide.", about=setting)
    if words and words[-1][3] == "" and "".join(word[0] for word in words) == text:
        if len(words) == 1 and not words[0][1]:
            return text  # a path has the mark in it
        try:
            return Pool(
                [word[2].strip() for word in words], [float(word[1] or 1) for word in words]
            )
        except InputError as error:
            raise InputError(f"in the pool {text!r}, {error.reason}", about=setting) from None
    if names_run(text) and not words:
        return text
    raise InputError(f"the pool {text!r} lacks a member. Write one as flee|dodge.", about=setting)


def all_in(kinds: Any) -> list[Any]:
    """Every kind in a team or a pool, even one that is still in the text of a stored file."""
    team = kinds if isinstance(kinds, list | tuple) else [kinds]
    return [member for kind in team for member in members_of(read_pool("pool", kind))]


def kinds_label(kinds: Any) -> str:
    """A kind, pool or team, named in text, as it is shown: without the paths of its files."""

    def label(spec: str) -> str:
        return RunName.read(spec).label if names_run(spec) else spec.rpartition(":")[2]

    team = kinds if isinstance(kinds, tuple) else (kinds,)
    return "+".join(str(for_each_member(label, read_pool("pool", kind))) for kind in team)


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
