"""The one walk over data: what an object holds, and which arrays share their memory."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from operator import is_
from types import FunctionType, MemberDescriptorType, MethodType, ModuleType, SimpleNamespace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from .inspection import is_library

_EMPTY = (type(None), bool, int, float, complex, str, bytes, np.generic)
_CODE = (type, ModuleType, FunctionType)


def reachable(root: Any, enters: Callable[[Any], bool]) -> Iterator[Any]:
    """Each value that `root` leads to, once, but for numbers, text and code.

    A value is yielded before `enters` is asked whether to look inside it.
    """
    waiting, met = [root], {}
    while waiting:
        thing = waiting.pop()
        if not isinstance(thing, _EMPTY + _CODE) and id(thing) not in met:
            met[id(thing)] = thing
            yield thing
            waiting += held_by(thing) if enters(thing) else ()


def held_by(thing: Any) -> list[Any]:
    """The items and attributes of a container or of a user's object. A library's has none."""
    if isinstance(thing, partial):
        return [thing.func, thing.args, thing.keywords]
    if isinstance(thing, MethodType):
        return [thing.__self__]
    items = []
    if isinstance(thing, dict):
        items = [*thing.keys(), *thing.values()]
    elif isinstance(thing, list | tuple | set | frozenset | deque):
        items = [*thing]
    elif isinstance(thing, np.ndarray) and thing.dtype == object:
        items = [*thing.flat]
    return [*items, *attributes_of(thing).values()] if has_attributes(thing) else items


def has_attributes(thing: Any) -> bool:
    """Whether an object's attributes are ours to look at, and not a library's business."""
    return isinstance(thing, SimpleNamespace) or not is_library(type(thing))


def attributes_of(thing: Any) -> dict[str, Any]:
    """A copy of an object's own attributes, slots included."""
    filled = {name: getattr(thing, name) for name in _slots(type(thing)) if hasattr(thing, name)}
    return {**getattr(thing, "__dict__", {}), **filled}


def set_attributes(thing: Any, attributes: dict[str, Any]) -> None:
    """Write attributes as they are, past any property or `__setattr__`."""
    for name, value in attributes.items():
        if name in _slots(type(thing)):
            getattr(type(thing), name).__set__(thing, value)
        else:
            vars(thing)[name] = value


@lru_cache(maxsize=256)
def _slots(cls: type) -> tuple[str, ...]:
    members = (item for base in cls.__mro__ if not is_library(base) for item in vars(base).items())
    return tuple(name for name, member in members if isinstance(member, MemberDescriptorType))


def are_the_same(these: list[Any], those: list[Any]) -> bool:
    """Whether two lists hold the very same objects, in the same order."""
    return len(these) == len(those) and all(map(is_, these, those))


def owner_of(array: NDArray[Any]) -> NDArray[Any]:
    """The array whose memory this one is a view of, or else itself."""
    owner, base = array, array.base
    while base is not None:
        owner = base if isinstance(base, np.ndarray) else owner
        base = getattr(base, "base", None)
    return owner


def as_laid_out(array: NDArray[Any]) -> NDArray[Any]:
    """An array with its axes in the order of its memory. For an owner, that is C order."""
    return array.transpose(np.argsort([-stride for stride in array.strides], kind="stable"))


class View(NamedTuple):
    """Where an array lies in its owner's memory."""

    shape: tuple[int, ...]
    offset: int
    strides: tuple[int, ...]
    dtype: Any

    @classmethod
    def of(cls, array: NDArray[Any], owner: NDArray[Any]) -> "View":
        return cls(array.shape, array.ctypes.data - owner.ctypes.data, array.strides, array.dtype)

    def on(self, owner: NDArray[Any]) -> NDArray[Any]:
        """The same view of another array that is laid out like its owner."""
        return np.ndarray(self.shape, self.dtype, as_laid_out(owner), self.offset, self.strides)


def is_view(array: Any) -> bool:
    """Whether this is a view that `View` can describe."""
    if type(array) is not np.ndarray or array.dtype.hasobject or not array.size:
        return False
    return (owner := owner_of(array)) is not array and as_laid_out(owner).flags.c_contiguous
