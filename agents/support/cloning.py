"""The one way to copy a strategy, a state or a whole model."""

import copy
from collections import defaultdict
from collections.abc import Iterable
from typing import Any, TypeVar

import numpy as np
from mesa import Agent, Model

from ..learners.learner import Learner
from ..states.encoding import StateEncoding
from ..strategies.strategy import ExternalStrategy, Strategy
from .contents import View, attributes_of, held_by, is_view, owner_of, reachable, set_attributes

T = TypeVar("T")

# These keep all their attributes, even those that `__getstate__` leaves out of a saved run. They
# are also made before they are filled, or copying a crowd would nest as deep as it has agents.
_BY_ATTRIBUTE = (Strategy, Learner, StateEncoding, Agent, Model)


def clone(thing: T, shared: Iterable[Any] = (), replaced: Iterable[tuple[Any, Any]] = ()) -> T:
    """A deep copy, in which arrays that were views of each other still are.

    The copy shares what is in `shared`, read-only arrays, a policy's network, and whatever has no
    copy, such as a file or a lock. `replaced` has pairs of a value and what to use in its place.
    """
    copies = {id(each): each for each in shared} | {id(old): new for old, new in replaced}

    def enters(each: Any) -> bool:
        if isinstance(each, ExternalStrategy):
            copies[id(each.function)] = each.function
        copies_itself = hasattr(each, "__deepcopy__") and not isinstance(each, np.ndarray)
        return id(each) not in copies and (isinstance(each, _BY_ATTRIBUTE) or not copies_itself)

    kept = [each for each in copies.values() if isinstance(each, np.ndarray)]
    found = [each for each in [*reachable(thing, enters)] if id(each) not in copies]
    _copy_views([each for each in found if type(each) is np.ndarray], kept, copies)
    hollow = [each for each in found if isinstance(each, _BY_ATTRIBUTE)]
    copies |= {id(each): _hollow_copy(each) for each in hollow}
    for leaf in (each for each in found if not (enters(each) and held_by(each))):
        try:
            copy.deepcopy(leaf, copies)
        except (TypeError, RuntimeError):
            copies[id(leaf)] = leaf
    for each in hollow:
        set_attributes(copies[id(each)], copy.deepcopy(attributes_of(each), copies))
    return copy.deepcopy(thing, copies)


def _hollow_copy(thing: Any) -> Any:
    is_plain = type(thing).__new__ is object.__new__ or isinstance(thing, Agent | Model)
    return object.__new__(type(thing)) if is_plain else copy.copy(thing)


def _copy_views(arrays: list[Any], kept: list[Any], copies: dict[int, Any]) -> None:
    """Arrays with one owner get one new owner. Those on memory that is shared stay as they are."""
    shared, families = {id(owner_of(array)) for array in kept}, defaultdict(list)
    for array in arrays:
        if id(owner := owner_of(array)) in shared or not owner.flags.writeable:
            copies[id(array)] = array
        elif owner is array or is_view(array):
            families[id(owner)].append(array)
    for family in (family for family in families.values() if len(family) > 1):
        new = (owner := owner_of(family[0])).copy("K")
        for array in family:
            copies[id(array)] = new if array is owner else View.of(array, owner).on(new)
            copies[id(array)].flags.writeable = array.flags.writeable
