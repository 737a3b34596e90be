"""The models of an environment's games, each made from a seed of its own."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from ...agents.errors import InputError, PursuitWarning
from ...agents.support.cloning import clone
from ..pursuit_model import PursuitModel
from ..subclasses import new_game


class ModelMaker:
    """Makes each game's model as a single environment with that game's seed would.

    Attributes:
        first: the first game's model, which plays with the very objects that the user gave.
        seeds: those of all the games, from the first one's upwards unless they were given.
    """

    def __init__(
        self, game: Any, keywords: dict[str, Any], count: int, seeds: Sequence[int] = ()
    ) -> None:
        self._game, self._keywords = game, keywords
        self._unplayed = clone(keywords) if count > 1 else {}
        self.first = new_game(game, **keywords | ({"seed": seeds[0]} if seeds else {}))
        self.seeds = seeds or range(start := self.first.settings.seed or 0, start + count)

    def with_seeds(self, seeds: Sequence[int]) -> "ModelMaker":
        with warnings.catch_warnings(action="ignore", category=PursuitWarning):  # said already
            return ModelMaker(self._game, self._keywords, len(seeds), seeds)

    def others(self) -> Iterator[PursuitModel]:
        """The models of the games after the first. They share its map and its frozen tables."""
        first = self.first
        keywords = {name: value for name, value in self._unplayed.items() if name != "rng"}
        shared = {"map": first.settings.map} if keywords.pop("map", None) is not None else {}
        for seed in self.seeds[1:]:
            with warnings.catch_warnings(action="ignore", category=PursuitWarning):
                model = new_game(self._game, **clone(keywords) | shared | {"seed": seed})
            if model.settings.map != first.settings.map:
                raise InputError(
                    f"{type(first).__name__} has another map with each seed, and the games "
                    "of a vector environment share one. Use single environments.",
                    about="game",
                )
            for mind, original in zip(model.minds, first.minds, strict=True):
                if mind.frozen:
                    mind.q_table, mind.visits = original.q_table, original.visits
            yield model
