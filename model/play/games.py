"""The game that is played: `PursuitModel`, or a subclass that the user names."""

from typing import Any

from ...agents.errors import InputError
from ...agents.inspection import is_ours
from ...agents.registry import Registry
from ..pursuit_model import PursuitModel
from ..settings.origins import first_met

GAMES = Registry("game", {})


def game_class(game: Any = None) -> type[PursuitModel]:
    """The class that `game` is, or names as `file.py:Class`. None is the built-in game."""
    if isinstance(game, str):
        if ":" not in game:
            raise InputError(f"game: expected a file and a class, as in my.py:MyGame, not {game}.")
        game = GAMES.load(game)
    game = PursuitModel if game is None else game
    if not (isinstance(game, type) and issubclass(game, PursuitModel)):
        name = getattr(game, "__name__", repr(game))
        raise InputError(f"game: {name} must be a subclass of pursuit.model.PursuitModel.")
    first_met(game)
    return game


def new_game(game: Any = None, **settings: Any) -> PursuitModel:
    return game_class(game)(**settings)


def subclasses_in(model: PursuitModel) -> list[type]:
    """The user's own classes among those of a model and its players."""
    classes = dict.fromkeys(type(part) for part in (model, *model.players))
    return [cls for cls in classes if not is_ours(cls)]
