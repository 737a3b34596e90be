"""`compiled` and `pure` are promises about code, and do not pass to the code that replaces it."""

from ..strategies.scripted import Scripted
from .overrides import is_patched, methods_in, overridden


def declared_compiled(thing: object) -> bool:
    """Whether a strategy, learner, state or model has asked to be compiled, as it now is."""
    classes = type(thing).__mro__
    if any(map(is_patched, classes)):
        return False
    for index, owner in enumerate((thing, *classes)):
        if "compiled" in vars(owner):
            return vars(owner)["compiled"] is True
        replaced = methods_in(owner).keys() - (
            {"step"} if owner is thing else set()
        )  # Mesa's doing
        if any(name in vars(base) for name in replaced for base in classes[index:]):
            return False
    return False


def declared_pure(strategy: object) -> bool:
    """Whether a strategy has promised to be pure, as its `probabilities` now is."""
    for owner in (strategy, *type(strategy).__mro__):
        if "pure" in vars(owner):
            return bool(vars(owner)["pure"]) and (owner is not Scripted or is_scripted(strategy))
        if "probabilities" in vars(owner):
            return False
    return False


def is_scripted(strategy: object) -> bool:
    """Whether this is a built-in strategy, with no method replaced."""
    return isinstance(strategy, Scripted) and not overridden(strategy)


def is_tabulated(strategy: object, cells: int) -> bool:
    """Whether the compiled engine reads a strategy's answers from a table, on a map of this size.

    Beyond the first limit it is quicker to ask compiled code; beyond the second, to use Python.
    """
    return declared_pure(strategy) and cells <= (600 if declared_compiled(strategy) else 4000)
