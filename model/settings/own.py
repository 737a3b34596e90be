"""Settings for a side, as in `pursuer.speed`, and for one agent, as in `pursuer.2.speed`.

They are kept among the `parameters`, since a class's parameter of the same name comes first.
"""

from collections.abc import Iterable, Sequence
from typing import Any

from ...agents.board import Board
from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.own_settings import OwnSettings
from ...agents.pool import members_of
from ...agents.strategies.strategy import ExternalStrategy
from .declaration import UNLIMITED, Settings, checked_own
from .keys import OF_LEARNING, OWN
from .trained import trained_as

Given = dict[str, Any]
"""The settings that an agent has been given, in place of the plain ones. A state is an object."""
Sides = dict[str, list[tuple[OwnSettings, Board]]]
"""For each side, each agent's settings and its board."""


def given_to(settings: Settings, role: str, number: int, names: Iterable[str] = OWN) -> Given:
    """Those that the settings give to an agent, or as number 0 to its side. No state is made."""
    given = {}
    for prefix in f"{role}.", f"{role}.own.", f"{role}.{number}.", f"{role}.{number}.own.":
        for name in names if settings.parameters else ():
            if (key := prefix + name) in settings.parameters and not settings.is_parameter(key):
                given[name] = checked_own(key, settings.parameters[key])
    return given


def resolved(settings: Settings, role: str, given: Given) -> OwnSettings:
    plain: Given = {name: getattr(settings, name, None) for name in OwnSettings._fields}
    plain |= {"speed": settings.evader_speed if role == "evader" else 1.0, "omniscient": False}
    return OwnSettings(*[given.get(name, value) for name, value in plain.items()])


def why_unused(name: str, role: str, cls: type, is_trained: bool) -> str | None:
    """Why a setting would do nothing for a player of this class, if so."""
    if name == "capture_range" and role == "evader":
        return "only a pursuer has a range of capture."
    if name == "state" or name in OF_LEARNING:
        if is_trained:
            return "a trained player brings its own state, and learns no more."
        if not issubclass(cls, (Learner, ExternalStrategy) if name == "state" else Learner):
            what = "state" if name == "state" else "rates"
            return f"{cls.__name__} does not learn, so it has no {what}."
    return None


def why_unused_by(strategy: Any, name: str, role: str) -> str | None:
    """The same for an agent's object, or its pool."""
    whys = [why_unused(name, role, type(m), bool(trained_as(m))) for m in members_of(strategy)]
    return whys[0] if all(whys) else None


def refuse_contradictions(settings: Settings, pursuers: Sequence[OwnSettings]) -> None:
    """Refuse ranges of capture that the rules leave no use for, or that could never catch."""
    ranged = [number for number, own in enumerate(pursuers, start=1) if own.capture_range]
    if settings.surround and ranged:
        reason = "surround alone decides a capture, so it cannot be set."
        raise InputError(reason, about=f"pursuer.{ranged[0]}.capture_range")
    if settings.blocking and len(ranged) < settings.captors - 1 < len(pursuers):
        raise InputError(
            f"teammates never share a cell, so of {settings.captors} captors all but one need a "
            "capture_range.",
            about="blocking",
        )


def tailored(settings: Settings, board: Board, givens: dict[str, list[Given]]) -> Sides:
    """What holds for each agent. An evader's board has the pursuers' longest sight and reach."""
    sides = {role: [resolved(settings, role, given) for given in givens[role]] for role in givens}
    pursuers = [board.with_ranges(own.sight_range, own.capture_range) for own in sides["pursuer"]]
    sights: list[Any] = [each.sight_range for each in pursuers or [board]]
    reach = max(each.capture_range for each in pursuers or [board])
    danger = board.with_ranges(None if None in sights else max(sights), reach)
    evaders = [board.with_ranges(own.sight_range, reach, danger) for own in sides["evader"]]
    boards = {"pursuer": pursuers, "evader": evaders}
    return {role: [*zip(sides[role], boards[role], strict=True)] for role in sides}


def as_text(name: str, value: Any) -> Any:
    """A value as a settings file can hold it."""
    return UNLIMITED if name == "sight_range" and value is None else value
