"""Check what an agent outside hands in: actions, seeds and the options of `reset`."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode
from numpy.typing import NDArray

from ...agents.board import Board
from ...agents.errors import InputError, suggestion

_OF_CONFORMANCE_TESTS = "options"  # PettingZoo's tests pass an option of this name


def as_action(given: Any, actions: int) -> int | None:
    """The action that a number, or an array of one number, stands for, if it does."""
    if type(given) is not int:
        given = given.tolist() if hasattr(given, "tolist") else given
        while isinstance(given, list | tuple) and len(given) == 1:
            given = given[0]
    return int(given) if isinstance(given, int | float) and given in range(actions) else None


def checked_action(given: Any, actions: int, name: str) -> int:
    if (action := as_action(given, actions)) is None:
        raise InputError(f"the action must be 0 to {actions - 1}, not {given!r}.", about=name)
    return action


def checked_actions(given: Any, actions: int, shape: tuple[int, ...]) -> NDArray[Any]:
    """An array of actions, which may have a last axis of length 1."""
    array = _numbers(given)
    if array is None or array.shape not in (shape, (*shape, 1)):
        got = type(given).__name__ if array is None else f"the shape {array.shape}"
        raise InputError(
            f"expected an array of numbers of shape {shape}, not {got}.", about="actions"
        )
    if array.dtype.kind == "f" or array.min() < 0 or array.max() >= actions:
        wrong = array[~np.isin(array, range(actions))]
        if wrong.size:
            raise InputError(f"each must be 0 to {actions - 1}, not {wrong[0]}.", about="actions")
    return array


def checked_seeds(seed: Any, games: int) -> list[int | None]:
    """A seed for each game. One number stands for itself and those after it, as in Gymnasium."""
    if seed is None:
        return [None] * games
    if isinstance(seed, Integral) and int(seed) >= 0:
        return [*range(int(seed), int(seed) + games)]
    seeds = list(seed) if isinstance(seed, list | tuple | np.ndarray) else []
    if len(seeds) != games or not all(
        each is None or (isinstance(each, Integral) and int(each) >= 0) for each in seeds
    ):
        several = f", or a list of {games}" if games > 1 else ""
        raise InputError(
            f"expected a whole number, 0 or more{several}, not {seed!r}.", about="seed"
        )
    return seeds


def checked_autoreset_mode(given: Any) -> AutoresetMode:
    try:
        return AutoresetMode(given)
    except ValueError:
        advice = suggestion(str(given), [mode.value for mode in AutoresetMode])
        raise InputError(f"{given!r} is unknown. {advice}", about="autoreset_mode") from None


def checked_options(options: Any, known: Sequence[str]) -> Mapping[str, Any]:
    if options is not None and not isinstance(options, Mapping):
        raise InputError(f"expected a dict, not {options!r}.", about="options")
    for name in options or ():
        if name not in (*known, _OF_CONFORMANCE_TESTS):
            raise InputError(
                f"{name!r} is unknown. {suggestion(str(name), known)}", about="options"
            )
    return options or {}


def checked_mask(given: Any, games: int) -> NDArray[np.bool_]:
    mask = _numbers(given)
    if mask is None or (mask.shape, mask.dtype) != ((games,), bool):
        raise InputError(
            f"expected an array of {games} booleans, not {given!r}.", about="reset_mask"
        )
    return mask


def starting_cells(given: Any, names: Sequence[str], board: Board, games: int) -> NDArray[np.int64]:
    """Each player's cell in each game, from a position for each player, in order or by name."""
    if isinstance(given, Mapping):
        if given.keys() != {*names}:
            raise InputError(f"name each of {', '.join(names)}, not {[*given]}.", about="positions")
        given = [given[name] for name in names]
    xy, shape = _numbers(given), (games, len(names), 2)
    if xy is None or xy.shape not in (shape, shape[1:]):
        several = f", or an array of shape {shape}" if games > 1 else ""
        raise InputError(
            f"expected an (x, y) for each of {', '.join(names)}{several}.", about="positions"
        )
    pairs = [(x, y) for x, y in xy.reshape(-1, 2).tolist()]
    if walls := [pair for pair in pairs if pair not in board.cell_at]:
        raise InputError(f"{walls[0]} is not a floor cell.", about="positions")
    cells = np.reshape([board.cell_at[pair] for pair in pairs], (-1, len(names)))
    if (np.diff(np.sort(cells)) == 0).any():
        raise InputError(
            "the agents need a cell each, and two are on the same one.", about="positions"
        )
    return np.broadcast_to(cells, shape[:2])


def _numbers(given: Any) -> NDArray[Any] | None:
    try:
        array = np.asarray(given)
    except ValueError:  # rows of different lengths
        return None
    return array if array.dtype.kind in "biuf" else None


def keywords_of(name: str, first: Any, settings: dict[str, Any]) -> dict[str, Any]:
    """An environment's first argument is `name` or, as RLlib passes them, a dict of keywords."""
    return {**first, **settings} if isinstance(first, Mapping) else {name: first, **settings}
