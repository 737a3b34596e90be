"""Settings for a side, as in `pursuer.speed`, and for one agent, as in `pursuer.2.speed`.

They are kept among the `parameters`, since a class's parameter of the same name comes first.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ...agents.board import Board
from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.natures import Nature
from ...agents.own_settings import OwnSettings
from ...agents.strategies.strategy import ExternalStrategy
from .declaration import OWN, UNLIMITED, Declared, is_of_the_body, nature_of
from .keys import ROLES, Key
from .precedence import winning
from .settings import Settings, checked_own

Sides = dict[str, list[tuple[OwnSettings, Board]]]
"""For each side, each agent's settings and its board."""


def own_values(settings: Settings, keys: Iterable[Key], role: str, number: int) -> dict[str, Any]:
    """The values that some own settings' keys give to an agent, or as number 0 to its side."""
    held = winning((key for key in keys if key.name in OWN and key.part != "state"), role, number)
    return {name: checked_own(key, settings.parameters[key]) for name, key in held.items()}


def in_force(settings: Settings, role: str, given: Mapping[str, Any]) -> OwnSettings:
    """What holds for an agent that has been given these settings of its own."""

    def plain(declared: Declared) -> Any:
        return getattr(settings, declared.name) if role in declared.sides else declared.default

    return OwnSettings(*[given.get(name, plain(OWN[name])) for name in OwnSettings._fields])


def bodies_that_differ(then: Settings, now: Settings) -> dict[str, tuple[Any, Any]]:
    """The speeds and the ranges that differ, for the agents that both have, each under its key."""
    found, both = {}, [(each, each.own_keys()) for each in (then, now)]
    for role in ROLES:
        for number in range(1, 1 + min(len(then.team(role)), len(now.team(role)))):
            givens = [own_values(each, keys, role, number) for each, keys in both]
            before, after = map(in_force, (then, now), [role] * 2, givens)
            for name in filter(is_of_the_body, OWN):
                if (pair := (getattr(before, name), getattr(after, name)))[0] != pair[1]:
                    is_own = any(name in given for given in givens)
                    found[Key.of(role, number, name) if is_own else OWN[name].name] = pair
    return found


def why_unused(name: str, role: str, cls: type, is_trained: bool) -> str | None:
    """Why a setting would do nothing for a player of this class, if so."""
    if name == "capture_range" and role == "evader":
        return "only a pursuer has a range of capture."
    if nature_of(name) not in Nature.RULES:
        if is_trained:
            return "a trained player brings its own state, and learns no more."
        if not issubclass(cls, (Learner, ExternalStrategy) if name == "state" else Learner):
            what = "state" if name == "state" else "rates"
            return f"{cls.__name__} does not learn, so it has no {what}."
    return None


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


def sides_under(settings: Settings, board: Board, players: Mapping[str, Sequence[Any]]) -> Sides:
    """What holds for each agent. An evader's board has the pursuers' longest sight and reach."""
    sides = {
        role: [in_force(settings, role, each.given) for each in players[role]] for role in ROLES
    }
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
