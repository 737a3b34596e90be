"""A pool of strategies and learners, of which one plays each episode."""

from collections.abc import Callable, Iterable, Mapping
from numbers import Real
from typing import Any

from .errors import InputError

_MOST_MEMBERS = 1000


class Pool:
    """It stands wherever a side's name does. Each member is a name, a class or an object.

    A member's chance is its share of the `weights`. Without them, all are equally likely.
    """

    def __init__(self, members: Iterable[Any], weights: Iterable[float] | None = None) -> None:
        if isinstance(members, str) or not isinstance(members, Iterable):
            raise InputError(f"expected a list of members, not {members!r}.", about="Pool")
        if isinstance(weights, Mapping) or (isinstance(members, Mapping) and weights is not None):
            raise InputError(
                "give a list of weights, or else one dict of them by member.", about="Pool"
            )
        weights = [*members.values()] if isinstance(members, Mapping) else weights
        self.members = tuple(members)
        if not 1 <= len(self.members) <= _MOST_MEMBERS:
            size = f"{len(self.members):,} members" if self.members else "no members"
            raise InputError(f"it has {size}, and takes from 1 to {_MOST_MEMBERS:,}.", about="Pool")
        given: Any = [1.0] * len(self.members) if weights is None else weights
        given = [*given] if isinstance(given, Iterable) else []
        are_numbers = all(isinstance(each, Real) and not each < 0 for each in given)
        if not (are_numbers and len(given) == len(self.members) and 0 < sum(given) < float("inf")):
            raise InputError(
                f"each of its {len(self.members)} members needs a weight of 0 or more, and one "
                f"must be above 0. They are {weights!r}.",
                about="Pool",
            )
        self.weights = tuple(map(float, given))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pool) and vars(self) == vars(other)

    def __hash__(self) -> int:
        return hash(self.weights)

    def __repr__(self) -> str:
        return f"Pool({[*self.members]!r}, weights={[*self.weights]!r})"

    def __str__(self) -> str:
        """As it is typed, if its members are names."""
        weights = (f"{w!r}".removesuffix(".0") + "*" if w != 1 else "" for w in self.weights)
        return "|".join(f"{w}{member}" for w, member in zip(weights, self.members, strict=True))


def members_of(kind: Any) -> tuple[Any, ...]:
    """A pool's members. Anything else is its own only member."""
    return kind.members if isinstance(kind, Pool) else (kind,)


def for_each_member(change: Callable[[Any], Any], kind: Any) -> Any:
    return Pool(map(change, kind.members), kind.weights) if isinstance(kind, Pool) else change(kind)
