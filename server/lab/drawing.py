"""Commands that draw on the map: its walls, and the cells on which each side starts."""

from ...agents.support.errors import InputError
from ...model.maps.reading import Map
from . import changing
from .lab import Lab

_MARKS = {"pursuer": "P", "evader": "E"}


def wall(lab: Lab, x: int, y: int) -> None:
    """Add a wall or remove one. Agents that the visitor has placed stay where they are."""
    old = lab.experiment
    if old.sketch:
        raise InputError("Finish painting the start cells first.")
    placed = [old.model.board.positions[agent.cell] for agent in old.stage.model.players]

    def put_back() -> None:
        new = lab.experiment
        floor = new.model.board.cell_at
        drawn = [new.model.board.positions[agent.cell] for agent in new.model.players]
        spare = (pos for pos in dict.fromkeys([*drawn, *floor]) if pos not in placed)
        new.learning.start_episode([pos if pos in floor else next(spare) for pos in placed])
        new.placed = True

    keep = old.placed and not old.stage.model.episode.steps
    changing.redraw(
        lab, "Editing a wall", old.settings.map.toggled(x, y), put_back if keep else None
    )


def start(lab: Lab, role: str, x: int, y: int) -> None:
    """Mark a cell as one on which a side starts, or take the mark away."""
    experiment, mark = lab.experiment, _MARKS[role]
    settings = experiment.settings
    if (x, y) not in experiment.model.board.cell_at:
        raise InputError("An agent cannot start on a wall, or on floor that is cut off.")
    rows = list((experiment.sketch or settings.map).rows)
    row = rows[-1 - y]
    rows[-1 - y] = row[:x] + ("." if row[x] == mark else mark) + row[x + 1 :]
    painted = Map(tuple(rows), settings.map.name.removesuffix(" (edited)") + " (edited)")
    for side, its_mark in _MARKS.items():
        marked, needed = painted.text().count(its_mark), len(settings.team(side))
        if 0 < marked < needed:
            experiment.sketch = painted
            lab.note(f"Not in use yet: {needed} {side}s need as many start cells, or none.")
            return
    if painted == settings.map:
        experiment.sketch = None
    else:
        changing.redraw(lab, "Painting a start cell", painted)
