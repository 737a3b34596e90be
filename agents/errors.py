"""The error that means "the input is wrong", as opposed to "the program is wrong"."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message names the cause, and is shown to the user without a traceback.

    Attributes:
        about: the setting, the argument or the file that is at fault, if one can be named.
        reason: what is wrong with it. The message is "about: reason".
    """

    def __init__(self, reason: str, about: object = None) -> None:
        super().__init__(reason if about is None else f"{about}: {reason}")
        self.reason, self.about = reason, about


class PursuitWarning(UserWarning):
    """Something that the user should be told, though the result is right."""


class TrainedElsewhere(PursuitWarning):
    """A trained player meets other rules than those under which it was trained."""


def suggestion(word: str, names: Iterable[str]) -> str:
    """A sentence with the name that was probably meant or, failing that, the choices."""
    names = list(names)
    if close := get_close_matches(word, names, n=1):
        return f"Did you mean {close[0]!r}?"
    return f"The choices are: {', '.join(names) or 'none'}."
