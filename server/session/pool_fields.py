"""A pool as the form holds it: a row for each member, with its label and its weight as text."""

import math
from collections.abc import Mapping
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import Pool
from ...model.settings.kinds import all_in, kinds_label
from ...model.settings.teams_as_text import as_kinds
from ...model.text_input import read_number

Rows = list[list[str]]


def member_choices(kinds: Mapping[str, Any]) -> dict[str, str]:
    """The single kinds among a side's choices, and inside their teams and pools, by label."""
    choices: dict[str, str] = {}
    for member in dict.fromkeys(member for kind in kinds.values() for member in all_in(kind)):
        label = kinds_label(member)
        while label in choices:  # classes of one name, from different files
            label += "′"
        choices[label] = member
    return choices


def rows_of(kind: Any, kinds: Mapping[str, Any]) -> Rows:
    """The rows of one of a side's choices. Those of a mixed team are its first agent's."""
    labels = {member: label for label, member in member_choices(kinds).items()}
    first = kind[0] if isinstance(kind, tuple) else kind
    pool = first if isinstance(first, Pool) else Pool([first])
    pairs = zip(pool.members, pool.weights, strict=True)
    return [[labels[member], f"{weight!r}".removesuffix(".0")] for member, weight in pairs]


def are_rows(value: Any) -> bool:
    return isinstance(value, list) and all(
        isinstance(row, list) and [*map(type, row)] == [str, str] for row in value
    )


def pool_from(role: str, rows: Rows, kinds: Mapping[str, Any]) -> Any:
    """The pool that a visitor has built from a side's choices. One member is just that kind."""
    choices = member_choices(kinds)
    try:
        if any(label not in choices for label, _ in rows):
            raise InputError("pick each member from the choices.")
        weights = [_weight(*row) for row in rows]
        if rows and not any(weights):
            raise InputError("give at least one member a weight above 0.")
        return as_kinds(role, Pool([choices[label] for label, _ in rows], weights))
    except InputError as error:
        raise InputError(error.reason, about=role) from None


def _weight(label: str, text: str) -> float:
    number = read_number(text.strip())
    try:
        weight = float(number)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise InputError(f"the weight of {label} must be a number of 0 or more, not {text!r}.")
    return weight
