"""Tell quickly whether some code or values are still as they were. A digest takes far longer."""

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain
from operator import call
from types import FunctionType, ModuleType
from typing import Any

import numpy as np

from .contents import are_the_same, attributes_of, has_attributes
from .digest import Walk, digest_of
from .inspection import is_library, is_ours

Reader = Callable[[], Iterable[Any]]


class Watch:
    """It looks where the digest of `things` does, and at the members of our classes among them."""

    def __init__(self, things: list[Any]) -> None:
        walk = Walk(stored=True)
        found = [part for part in walk.parts(things) if isinstance(part, np.ndarray)]
        self._contents: list[Any] = [(array.tobytes, array.tobytes()) for array in found]
        classes = (each if isinstance(each, type) else type(each) for each in things)
        ours = {base for cls in classes for base in cls.__mro__ if is_ours(base)}
        self._readers: list[Reader] = [vars(cls).values for cls in ours]
        for thing, names in walk.met():
            if reader := _reader_for(thing, names, walk):
                self._readers.append(reader)
            else:  # a library's object, which makes its parts anew each time that it is asked
                self._contents.append((partial(digest_of, thing), digest_of(thing)))
        self._members = self._read()

    def is_unchanged(self) -> bool:
        is_alike = are_the_same(self._read(), self._members)
        return is_alike and all(read() == then for read, then in self._contents)

    def _read(self) -> list[Any]:
        return [*chain.from_iterable(map(call, self._readers))]


def _reader_for(thing: Any, names: frozenset[str], walk: Walk) -> Reader | None:
    if isinstance(thing, type):
        return vars(thing).values
    if type(thing) in (list, set):
        return thing.copy
    if type(thing) is dict:
        return lambda: chain(thing, thing.values())
    if isinstance(thing, FunctionType | ModuleType | property | staticmethod | classmethod):
        return partial(walk.members, thing, names)
    if has_attributes(thing) and not any(map(is_library, type(thing).__mro__[1:-1])):
        return lambda: attributes_of(thing).values()
    return None
