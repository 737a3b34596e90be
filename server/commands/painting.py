"""Commands that paint the cells on which each side starts."""

from ...agents.errors import InputError
from ...model.maps.map import Map
from ..session.session import Session
from ..session.starts import MARKS, missing_starts
from . import changing


def start(session: Session, role: str, x: int, y: int) -> None:
    """Mark a cell as one on which a side starts, or take the mark away."""
    experiment, mark = session.experiment, MARKS[role]
    settings = experiment.settings
    if (x, y) not in experiment.model.board.cell_at:
        raise InputError("An agent cannot start on a wall, or on floor that is cut off.")
    rows = list((experiment.sketch or settings.map).rows)
    row = rows[-1 - y]
    rows[-1 - y] = row[:x] + ("." if row[x] == mark else mark) + row[x + 1 :]
    painted = Map(tuple(rows), settings.map.name.removesuffix(" (edited)") + " (edited)")
    if missing_starts(painted, settings):
        experiment.sketch = painted
    elif painted == settings.map:
        experiment.sketch = None
    else:
        changing.redraw(session, "Painting a start cell", painted)


def unpaint(session: Session) -> None:
    """Go back to the start cells that are in use."""
    session.experiment.sketch = None


COMMANDS = (unpaint,)
