"""Check every match of a comparison, and then play them, one model at a time."""

import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...model.evaluation import FrozenPlay, play_frozen
from ...model.exact.lower_bound import known_lower_bound
from ...model.maps.map import Map
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import (
    OF_THE_PLAYERS,
    PRACTICAL,
    ROLES,
    SETTINGS,
    UNLIMITED,
    Settings,
)
from ...model.settings.factory import class_of, parameters_of
from ...model.settings.setup import Setup
from ...model.settings.trained import trained_as, trained_kind
from ..statistics import Scores, blocks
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


class CellResult(NamedTuple):
    cell: Cell
    metrics: list[dict[str, Any]]
    """What `evaluate` gives for each match."""
    scores: dict[str, Scores]
    lower_bound: float | None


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
    _bounds: dict[tuple[Any, ...], float | None] = field(default_factory=dict)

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
                settings = self._settings(cell, match)
                self._check_teams(cell, Setup(settings))
                unused -= settings.parameters.keys()
                sizes.add((settings.n_pursuers, settings.n_evaders))
        if unused:
            raise InputError("no contender takes this parameter.", about=min(unused))
        if len(sizes) > 1:
            note = "The teams differ in size, and only those of one size meet the same starts."
            self.notes[note] = None
        return count

    def play(self, progress: Callable[[int], object]) -> list[CellResult]:
        """`progress` gets the number of episodes so far."""
        results, done = [], 0
        for cell in self.cells():
            outcomes = []
            for match in cell.matches():
                outcomes.append(self._match(cell, match, lambda n, done=done: progress(done + n)))
                done += self.given["episodes"]
            metrics, scores, bounds = zip(*outcomes, strict=True)
            shape = len(cell.pursuers), len(cell.evaders), -1
            arrays = {name: np.reshape([s[name] for s in scores], shape) for name in METRICS}
            bound = None if None in bounds else float(np.mean(bounds))
            results.append(CellResult(cell, [*metrics], arrays, bound))
        return results

    def _match(
        self, cell: Cell, match: tuple[Entrant, Entrant], progress: Callable[[int], object]
    ) -> tuple[dict[str, Any], dict[str, Scores], float | None]:
        settings = self._settings(cell, match)
        model = self.game(**settings.keywords())
        try:
            play = FrozenPlay(settings.episodes, seed=settings.seed)
            outcomes = play_frozen(model, play, progress)
            if (key := (cell.map, id(match[1]), len(model.players))) not in self._bounds:
                self._bounds[key] = known_lower_bound(model)
            scores = {name: blocks(each) for name, each in outcomes.scores().items()}
            return outcomes.summary(), scores, self._bounds[key]
        finally:
            model.release()

    def _settings(self, cell: Cell, match: tuple[Entrant, Entrant]) -> Settings:
        """A parameter, such as `evader.fear`, goes to those contenders that take it."""
        teams = {role: entrant.kinds for role, entrant in zip(ROLES, match, strict=True)}
        taken = {
            (role, name)
            for role, kinds in teams.items()
            for kind in (kinds if isinstance(kinds, tuple) else [kinds])
            if not trained_kind(role, kind)
            for name in parameters_of(class_of(role, kind))
        }
        given = {
            name: value
            for name, value in self.given.items()
            if "." not in name or (name.partition(".")[0], name.rpartition(".")[2]) in taken
        }
        return Settings.create(**given | teams | {"map": self.maps[cell.map]})

    def _check_teams(self, cell: Cell, setup: Setup) -> None:
        for role, name in zip(ROLES, (cell.pursuer, cell.evader), strict=True):
            for member in setup.teams[role]:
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
                for rule in (rule for rule in RULES if rule not in _UNSURPRISING):
                    then, now = getattr(trained.settings, rule), getattr(setup.settings, rule)
                    if then != now:
                        then, now = (UNLIMITED if each is None else each for each in (then, now))
                        note = f"{name} was trained with {rule} = {then}, and plays with {now}."
                        self.notes[note] = None
