"""A user's subclasses of the model and its agents: finding one, and the attributes that it adds."""

import copy
from functools import cache
from typing import Any

from mesa import DataCollector

from ..agents.errors import InputError
from ..agents.own_settings import OwnSettings
from ..agents.registry import Registry
from ..agents.support.class_records import as_defined
from ..agents.support.inspection import is_ours
from .maps.reading import parse_map
from .pursuit_model import PursuitModel

GAMES = Registry("game", {})


def game_class(game: Any = None) -> type[PursuitModel]:
    """The class that `game` is, or names as `file.py:Class`. None is the built-in game."""
    if isinstance(game, str):
        if ":" not in game:
            raise InputError(
                f"expected a file and a class, as in my.py:MyGame, not {game}.", about="game"
            )
        game = GAMES.load(game)
    game = PursuitModel if game is None else game
    if not (isinstance(game, type) and issubclass(game, PursuitModel)):
        name = getattr(game, "__name__", repr(game))
        raise InputError(f"{name} must be a subclass of pursuit.model.PursuitModel.", about="game")
    as_defined(game)
    return game


def new_game(game: Any = None, **settings: Any) -> PursuitModel:
    return game_class(game)(**settings)


def subclasses_in(model: PursuitModel) -> list[type]:
    """The user's own classes among those of a model and its players."""
    classes = dict.fromkeys(type(part) for part in (model, *model.players))
    return [cls for cls in classes if not is_ours(cls)]


_RECORDS = ("model_vars", "_collection_steps", "_agent_records", "_agenttype_records", "tables")


def additions(model: PursuitModel) -> list[dict[str, Any]]:
    """The added attributes of the model, and then of each player."""
    if not subclasses_in(model):
        return []
    of_model, of_player = _built_in_names()
    return [_added(model, of_model), *(_added(agent, of_player) for agent in model.players)]


def _added(part: Any, built_in: frozenset[str]) -> dict[str, Any]:
    return {name: value for name, value in part.__getstate__().items() if name not in built_in}


@cache
def _built_in_names() -> tuple[frozenset[str], frozenset[str]]:
    """What a plain model and its players have once they have played, Mesa's own included."""
    model = PursuitModel(map=parse_map("..."), step_limit=1, episodes=1, seed=0, engine="mesa")
    model.train(1)
    players = frozenset(name for agent in model.players for name in dir(agent))
    players -= {*OwnSettings._fields}  # which a subclass may declare as attributes of its own
    return frozenset(dir(model)), players


def records_of(collector: DataCollector) -> dict[str, Any]:
    """What a collector has gathered, without its reporters, which its model makes afresh."""
    return {name: vars(collector)[name] for name in _RECORDS if name in vars(collector)}


def emptied(collector: DataCollector) -> DataCollector:
    """A collector with the same reporters and tables, and no rows."""
    twin = copy.copy(collector)
    vars(twin).update({name: type(rows)() for name, rows in records_of(collector).items()})
    twin.model_vars = {name: [] for name in collector.model_vars}
    twin.tables = {name: {c: [] for c in columns} for name, columns in collector.tables.items()}
    return twin
