"""The matches of a comparison, every one checked before the first is played."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.pool import members_of
from ...agents.strategies.strategy import ExternalStrategy
from ...agents.support.cloning import clone
from ...agents.support.inspection import is_ours
from ...model.maps.map import Map
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import OF_THE_PLAYERS, PRACTICAL, SETTINGS, UNLIMITED, Settings
from ...model.settings.factory import encoding_of
from ...model.settings.keys import OF_THE_BODY, OWN, parts_of, plain_name
from ...model.settings.kinds import ROLES
from ...model.settings.own import given_to, resolved
from ...model.settings.setup import Setup
from ...model.settings.trained import trained_as
from ..statistics import Scores
from .contenders import Contender, Entrant

METRICS = ("mean_steps", "capture_rate", "mean_reward")
"""What is reported with an interval."""
RULES = [name for name in SETTINGS if name not in (*OF_THE_PLAYERS, *PRACTICAL, "map", "seed")]
_UNSURPRISING = ("n_pursuers", "n_evaders", "wander", "shaping", "step_limit")  # if they differ
MOST_MATCHES = 100_000
MOST_CONTENDERS = 100  # on one side


class Cell(NamedTuple):
    """One pursuer against one evader on one map."""

    map: str
    pursuer: str
    evader: str
    pursuers: list[Entrant]
    evaders: list[Entrant]

    def matches(self) -> Iterator[tuple[Entrant, Entrant]]:
        return itertools.product(self.pursuers, self.evaders)


Match = tuple[Cell, tuple[Entrant, Entrant]]


class CellResult(NamedTuple):
    cell: Cell
    metrics: list[dict[str, Any]]
    """What `evaluate` gives for each match."""
    scores: dict[str, Scores]
    lower_bound: float | None
    team_size: int = 1
    """The most pursuers in any of its matches."""


@dataclass
class Tournament:
    maps: dict[str, Map]
    pursuers: list[Contender]
    evaders: list[Contender]
    given: dict[str, Any]
    """The settings of every match, with `episodes` and `seed` those of frozen play."""
    game: type[PursuitModel]
    notes: dict[str, None] = field(default_factory=dict)
    """What the reader should be told, each once."""
    has_own_code: bool = False
    largest: int = 0
    """The most bytes that a match needs in a worker."""

    def cells(self) -> Iterator[Cell]:
        for place, name in enumerate(self.maps):
            for pursuer, evader in itertools.product(self.pursuers, self.evaders):
                entrants = pursuer.entrants[place], evader.entrants[place]
                yield Cell(name, pursuer.name, evader.name, *entrants)

    def check(self) -> int:
        """Refuse now whatever would stop a match later. Returns the number of matches."""
        count = sum(len(cell.pursuers) * len(cell.evaders) for cell in self.cells())
        if count > MOST_MATCHES or max(len(self.pursuers), len(self.evaders)) > MOST_CONTENDERS:
            raise InputError(
                f"The comparison has {len(self.pursuers):,} pursuers, {len(self.evaders):,} "
                f"evaders and {count:,} matches. The limits are {MOST_CONTENDERS} on each side, "
                f"and {MOST_MATCHES:,} matches."
            )
        unused, sizes = {name for name in self.given if "." in name}, set()
        for cell in self.cells():
            for match in cell.matches():
                settings = self.settings_of(cell, match)
                self._check_teams(cell, setup := Setup(settings))
                self._note_needs(setup)
                unused -= settings.parameters.keys()
                sizes.add((settings.n_pursuers, settings.n_evaders))
        if unused:
            raise InputError(
                "no contender has such a parameter, or a use for such a setting.", about=min(unused)
            )
        if len(sizes) > 1:
            note = "The teams differ in size, and only those of one size meet the same starts."
            self.notes[note] = None
        return count

    def settings_of(self, cell: Cell, match: tuple[Entrant, Entrant]) -> Settings:
        """A parameter, such as `evader.fear`, goes to those contenders that take it."""
        # An object is copied, so that it enters each match as it was given.
        teams = clone({role: entrant.kinds for role, entrant in zip(ROLES, match, strict=True)})
        settings = Settings.create(**self.given | teams | {"map": self.maps[cell.map]})
        taken = {n: value for n, value in settings.parameters.items() if _is_taken(settings, n)}
        return settings.model_copy(update={"parameters": taken})

    def _note_needs(self, setup: Setup) -> None:
        members = [member for role in ROLES for member in _members(setup, role)]
        trained = [each for each in map(trained_as, members) if each]
        states = [*map(encoding_of, trained)]
        self.has_own_code |= not is_ours(self.game) or any(
            isinstance(part, ExternalStrategy) or not is_ours(type(part))
            for part in (*members, *states, *setup.encodings.values())
        )
        # Tables are held three times: as they are sent, as they arrive, and in the model.
        self.largest = max(self.largest, setup.bytes * (3 if trained else 1))

    def _check_teams(self, cell: Cell, setup: Setup) -> None:
        for role, name in zip(ROLES, (cell.pursuer, cell.evader), strict=True):
            for member in _members(setup, role):
                if not isinstance(member, Learner):
                    continue
                if not (trained := trained_as(member)):
                    raise InputError(
                        f"{name} has a learner that is untrained, and a comparison does "
                        "not train. Train it first, and enter it as run:FOLDER.",
                        about=f"{role}s",
                    )
                if (game := trained.recipe["game"]) != self.game.__name__:
                    note = f"{name} was trained in {game}, and plays {self.game.__name__}."
                    self.notes[note] = None
                for rule, then, now in _changed_rules(trained.settings, setup.settings):
                    then, now = (UNLIMITED if each is None else each for each in (then, now))
                    note = f"{name} was trained with {rule} = {then}, and plays with {now}."
                    self.notes[note] = None


def _members(setup: Setup, role: str) -> list[Any]:
    return [member for kind, _ in setup.teams[role] for member in members_of(kind)]


def _is_taken(settings: Settings, key: str) -> bool:
    if parts_of(key)[0] not in ROLES or not settings.kinds_for(key):
        return False
    return settings.is_parameter(key) or plain_name(key) in (*OF_THE_BODY, "omniscient")


def _changed_rules(then: Settings, now: Settings) -> Iterator[tuple[str, Any, Any]]:
    """Each rule that differs, with both values. An agent's own setting goes by the agent."""
    plain = {OWN[name] for name in OF_THE_BODY}
    for rule in (rule for rule in RULES if rule not in (*_UNSURPRISING, *plain)):
        if getattr(then, rule) != getattr(now, rule):
            yield rule, getattr(then, rule), getattr(now, rule)
    for role in ROLES:
        for number in range(1, 1 + min(len(each.team(role)) for each in (then, now))):
            givens = [given_to(each, role, number, OF_THE_BODY) for each in (then, now)]
            before, after = map(resolved, (then, now), [role] * 2, givens)
            for name in OF_THE_BODY:
                is_own = any(name in given for given in givens)
                if (values := (getattr(before, name), getattr(after, name)))[0] != values[1]:
                    yield f"{role}.{number}.{name}" if is_own else str(OWN[name]), *values
