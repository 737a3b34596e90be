"""Painted start cells, which are in use only once each side has enough of them, or none."""

from ...model.maps.map import Map
from ...model.settings.settings import Settings

MARKS = {"pursuer": "P", "evader": "E"}


def missing_starts(painted: Map, settings: Settings) -> dict[str, int]:
    """For each side that has some start cells but too few, how many more it needs."""
    marked = {role: "".join(painted.rows).count(mark) for role, mark in MARKS.items()}
    lacking = {role: len(settings.team(role)) - count for role, count in marked.items() if count}
    return {role: count for role, count in lacking.items() if count > 0}
