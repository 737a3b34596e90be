"""Make strategies, learners and states from descriptions, and describe those that are made."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.natures import Nature
from ...agents.pool import Pool, members_of
from ...agents.registry import only_named_code
from ...agents.states.encoding import StateEncoding
from ...agents.strategies.strategy import ExternalStrategy, Strategy
from ...agents.support.class_records import as_defined
from ...agents.support.cloning import clone
from ...agents.support.inspection import is_ours
from .declaration import nature_of
from .descriptions import Description, Descriptions, Kind
from .keys import ROLES
from .kinds import class_of, parameters_of
from .own import why_unused
from .settings import Settings
from .teams_as_text import as_kinds
from .trained import Trained

MADE_AS = "_made_as"
"""The attribute that keeps an object's `Kind`, with its parameters as they were at first."""


class Recruit(NamedTuple):
    """A player whose objects are made. An agent has these two attributes too."""

    strategy: Any
    """An object, or a pool of them."""
    given: dict[str, Any]
    """Its own settings. A state is an object."""


Recruits = Mapping[str, list[Recruit]]
"""By side."""


def make(kind: Kind, setting: str) -> Any:
    """The object of a kind. One that is ready made is used as it is, if it can be."""
    as_defined(cls := kind.cls)
    arguments = kind.parameters
    if (given := kind.ready_made) is not None:
        if not arguments:
            return given if MADE_AS in vars(given) else note_start(given)
        arguments = _arguments_of(given) | {**arguments}
    defaults = {key: parameter.default for key, parameter in parameters_of(cls).items()}
    typed = {key: _like(defaults.get(key), value) for key, value in arguments.items()}
    name = kind.trained and kind.trained.name
    with only_named_code(name.code, name.refusal) if name else nullcontext():
        try:
            made = cls(**_detached(typed))
        except (TypeError, ValueError) as error:
            raise InputError(f"cannot make {cls.__name__}: {error}", about=setting) from error
        if isinstance(made, ExternalStrategy) and made.state:
            class_of("state", made.state)  # it may name code, which is loaded with the player's own
    started = {**parameters_at_start(note_start(made))}
    for key, default in defaults.items():
        # The attribute stands in for a default that is not plain, such as a dataclass's factory.
        if key not in started or isinstance(default, int | float | str):
            started[key] = default
    vars(made)[MADE_AS] = Kind(cls, started | {**arguments}, kind.trained)
    return made


def _like(default: object, value: Any) -> Any:
    """A file holds a tuple as a list. It is a tuple again wherever the default has one."""
    if type(default) is tuple and type(value) is list:
        return tuple(_like(default[0] if default else default, part) for part in value)
    return value


def make_recruits(descriptions: Descriptions) -> dict[str, list[Recruit]]:
    """Every player. An object that was given for several is copied, unless it is pure."""
    recruits: dict[str, list[Recruit]] = {}
    for role in ROLES:
        recruits[role], taken = [], []
        for number in range(1, len(descriptions.settings.team(role)) + 1):
            player = descriptions.of(role, number)
            strategy = _pool(descriptions.settings, role, player.kinds, player.weights, taken)
            recruits[role].append(Recruit(strategy, make_given(player.own, player.state)))
    return recruits


def make_given(own: Mapping[str, Any], state: Kind | None) -> dict[str, Any]:
    return {**own} | ({"state": make(state, "state")} if state else {})


def make_strategy(descriptions: Descriptions, role: str, number: int, entry: Any) -> Any:
    """What an agent plays that is given this entry or, for None, its side's last.

    A name or a class gets its parameters from the settings. An object stays as it is.
    """
    if entry is None:
        player = descriptions.of(role, number)
        given = [kind.ready_made for kind in player.kinds]  # which another agent has
        return _pool(descriptions.settings, role, player.kinds, player.weights, given)
    if isinstance(entry := as_kinds(role, entry), tuple):
        raise InputError(f"one agent cannot play a team of {len(entry)}.", about=role)
    kinds, weights = descriptions.pool(role, number, entry)
    kinds = [k if k.ready_made is None else Kind(k.cls, ready_made=k.ready_made) for k in kinds]
    return _pool(descriptions.settings, role, kinds, weights, [])


def make_state(descriptions: Descriptions, role: str, number: int, kind: Any) -> StateEncoding:
    return make(descriptions.own_state(role, number, kind), "state")


def _pool(
    settings: Settings, role: str, kinds: Sequence[Kind], weights: Sequence[float], taken: list[Any]
) -> Any:
    """The object of a plain player, or a pool. It adds to those that are `taken`."""
    for kind in kinds:
        made = make(kind, role)
        if kind.trained and isinstance(made, Learner):
            then, folder = kind.trained.settings, kind.trained.name.folder
            require_same_meaning(then, settings, state_of_trained(kind.trained), folder)
        can_be_shared = getattr(made, "pure", False) and type(made).prepare is Strategy.prepare
        is_taken = kind.ready_made is made and any(made is each for each in taken)
        taken.append(
            clone(made, [getattr(made, "model", None)]) if is_taken and not can_be_shared else made
        )
    members = taken[-len(kinds) :]
    return Pool(members, weights) if len(members) > 1 else members[0]


def state_of_trained(trained: Trained) -> StateEncoding:
    """A new object of the state with which a player was trained."""
    assert trained.description.state
    players = trained.settings.n_pursuers + trained.settings.n_evaders
    return make(trained.description.state, "state").for_players(players)


def require_same_meaning(
    then: Settings, now: Settings, encoding: StateEncoding, source: object
) -> None:
    """Refuse to use a table, which `source` trained under one set of settings, under another.

    Its rows and columns depend on the board, and perhaps on how many play. All else may change.
    """
    for name, (was, _) in then.differences(now, Nature.BOARD | Nature.TEAMS).items():
        if name == "map":
            are_grids = not (then.map.nodes or now.map.nodes)
            is_alike = are_grids and np.array_equal(then.map.walls, now.map.walls)
            is_alike |= encoding.portable
            reason = (
                f"on another map, {then.map.name}, and its table is indexed by that map's cells. "
                "Only a portable state, such as `relative`, can change maps"
            )
        elif nature_of(name) is Nature.TEAMS:
            is_alike = encoding.for_players(now.n_pursuers + now.n_evaders) is encoding
            reason = f"with {was}, and its state has a place for each"
        elif name in ("torus", "sight_shape"):
            is_alike = encoding.portable or then.map.free_cells == now.map.free_cells
            reason = f"with it {'on' if was else 'off'}, which leaves other floor in play"
        else:
            is_alike = False
            reason = (
                f"with it {'on' if was else 'off'}. It changes the actions, and a table has a "
                "value for each action that it was trained with"
            )
        if not is_alike:
            raise InputError(f"{source} was trained {reason}.", about=name)


def note_start(made: Any) -> Any:
    """Keep an object's parameters as they are now. What it does to them in play is its memory."""
    now = {name: getattr(made, name) for name in parameters_of(type(made)) if hasattr(made, name)}
    parameters = {**parameters_at_start(made), **_detached(now)}
    vars(made)[MADE_AS] = Kind(type(made), parameters, trained_as(made))
    return made


def parameters_at_start(made: object) -> Mapping[str, Any]:
    kind = vars(made).get(MADE_AS)
    return kind.parameters if kind else {}


def trained_as(made: object) -> Trained | None:
    kind = vars(made).get(MADE_AS)
    return kind.trained if kind else None


def kind_of(made: object) -> Kind:
    """What would make an object again, as it was before it played."""
    if trained := trained_as(made):
        return Kind(type(made), trained=trained)
    if is_ours(type(made)) or getattr(made, "pure", False):
        return Kind(type(made), _arguments_of(made))  # play does not change these, but a user may
    return Kind(type(made), _arguments_of(made) | {**parameters_at_start(made)})


def description_of(role: str, recruit: Recruit) -> Description:
    """A player as it now is, without the own settings for which it has no use."""
    strategy, given = recruit
    own = {name: given[name] for name in sorted(given) if not why_unused_by(strategy, name, role)}
    state = own.pop("state", None)
    kinds = tuple(map(kind_of, members_of(strategy)))
    weights = strategy.weights if isinstance(strategy, Pool) else (1.0,)
    return Description(role, kinds, weights, own, state and kind_of(state))


def _arguments_of(made: object) -> dict[str, Any]:
    """What would make this object as it is now: the attributes named after its parameters."""
    started, arguments = parameters_at_start(made), {}
    for name in parameters_of(type(made)):
        if not hasattr(made, name) and name not in started:
            raise InputError(f"{type(made).__name__} must keep its parameter as `self.{name}`.")
        arguments[name] = getattr(made, name, started.get(name))
    return arguments


def _detached(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """With copies of any lists and tables, which the object may go on to change."""
    return {n: clone(v) if isinstance(v, list | dict) else v for n, v in arguments.items()}


def why_unused_by(strategy: Any, name: str, role: str) -> str | None:
    """Why an own setting would do nothing for an agent that plays this object or pool, if so."""
    whys = [why_unused(name, role, type(m), bool(trained_as(m))) for m in members_of(strategy)]
    return whys[0] if all(whys) else None
