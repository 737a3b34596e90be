"""What a strategy or learner remembers, in a form that can be saved without pickle."""

import ast
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..settings.kinds import parameters_of


class Memory(NamedTuple):
    arrays: dict[str, NDArray[Any]]
    literals: dict[str, str]
    """Attributes that are plain Python values, each as its `repr`."""
    unsaved: list[str]


def memory_of(strategy: object, model: Any) -> Memory:
    """A strategy's attributes, but for its parameters and what it would make again by itself."""
    memory = Memory({}, {}, [])
    for name, value in vars(strategy).items():
        remade = value is model.board or value is model.rng or callable(value)
        if remade or name == "_made_with" or name in parameters_of(type(strategy)):
            continue
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            memory.arrays[name] = value
            continue
        with np.printoptions(legacy="1.25"):  # NumPy's numbers as plain ones
            text = repr(value)
        try:
            ast.literal_eval(text)
            memory.literals[name] = text
        except (ValueError, SyntaxError):
            memory.unsaved.append(name)
    return memory


def recall(strategy: object, memory: Memory) -> None:
    literals = {name: ast.literal_eval(text) for name, text in memory.literals.items()}
    vars(strategy).update(literals | memory.arrays)
