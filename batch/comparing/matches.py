"""The matches of a comparison, every one checked before the first is played."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.natures import Nature
from ...agents.pool import members_of
from ...agents.strategies.strategy import ExternalStrategy
from ...agents.support.cloning import clone
from ...agents.support.inspection import is_ours
from ...model.maps.map import Map
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import OWN, nature_of, settings_about
from ...model.settings.factory import state_of_trained, trained_as
from ...model.settings.keys import ROLES, Key
from ...model.settings.settings import Settings
from ...model.settings.setup import Setup
from ..statistics import Scores
from .contenders import Contender, Entrant

METRICS = ("mean_steps", "capture_rate", "mean_reward")
"""What is reported with an interval."""
COMMON = settings_about(Nature.RULES | Nature.TEAMS | Nature.TUNING)
"""The settings that hold for every match, whoever plays."""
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
        unused, sizes = {name for name in self.given if Key(name).owner}, set()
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
        return settings.without(
            [key for key in settings.parameters if not _is_taken(settings, key)]
        )

    def _note_needs(self, setup: Setup) -> None:
        members = [member for role in ROLES for member in _members(setup, role)]
        trained = [each for each in map(trained_as, members) if each]
        states = [*map(state_of_trained, trained)]
        self.has_own_code |= not is_ours(self.game) or any(
            isinstance(part, ExternalStrategy) or not is_ours(type(part))
            for part in (*members, *states, setup.state)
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
                for difference in trained.other_rules(setup.settings, self.game.__name__):
                    self.notes[f"{name} {difference}"] = None


def _members(setup: Setup, role: str) -> list[Any]:
    return [member for kind, _ in setup.recruits[role] for member in members_of(kind)]


def _is_taken(settings: Settings, key: Key) -> bool:
    if key.owner not in ROLES or not settings.kinds_for(key):
        return False
    return settings.is_parameter(key) or (
        key.subject in OWN and nature_of(key.subject) in Nature.RULES
    )
