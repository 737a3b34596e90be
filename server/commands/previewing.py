"""An uploaded map. It is shown first, unless it is plainly a map and the settings suit it."""

from typing import Any

from PIL import Image

from ...agents.errors import InputError
from ...model.maps.map import Map
from ...model.maps.marks import MarksInDoubt
from ...model.maps.reading import map_from_bytes
from ...model.settings.descriptions import Descriptions
from ...model.settings.factory import make
from ...model.settings.kinds import learns
from ...model.settings.memory import TooMuchMemory
from ...model.settings.settings import Settings
from ...model.settings.setup import Setup
from ..session.fields import preset_changes
from ..session.session import Preview, Session
from ..session.words import in_plain_words
from . import changing

_STEPS_A_SIDE = 4
"""A limit that suits a map has so many steps for each cell of its width and of its height."""
_USUAL_LIMIT = Settings.model_fields["step_limit"].default
_FEW_MARKS = 4
_MOST_MARKS = 100  # characters


def open_map(session: Session, name: str, data: bytes) -> None:
    preview = Preview(name, data)
    try:
        preview.map = map_from_bytes(data, name)
    except MarksInDoubt as doubt:
        has_names = any(n == 1 and len(m) > 1 and m.isalpha() for m, n in doubt.counts.items())
        if has_names or len(doubt.counts) > max(_FEW_MARKS, doubt.counts.total() / 3):
            marks = f"{len(doubt.counts):,} different marks in {doubt.counts.total():,} cells"
            raise InputError(f"this does not look like a map. It has {marks}.", name) from None
        preview.walls, session.preview = "", preview
        return name_walls(session, doubt.walls)
    _advise(session, preview, preview.map)
    if is_image(preview) or preview.preset or preview.step_limit:
        session.preview = preview
    else:
        game_map = changing.renamed(session, preview.map)
        changing.play_on(session, "Another map", session.experiment.settings, game_map)


def is_image(preview: Preview) -> bool:
    """Any picture can be read as a map, so only the visitor can tell whether it is one."""
    return preview.name.lower().endswith(tuple(Image.registered_extensions()))


def name_walls(session: Session, walls: str) -> None:
    """Read the file again, with these marks as its walls."""
    if (preview := session.preview) and preview.walls is not None:
        preview.walls, preview.map, preview.fault = str(walls)[:_MOST_MARKS], None, ""
        if not preview.walls:
            preview.fault = "Type at least one mark."
            return
        try:
            preview.map = map_from_bytes(preview.data, preview.name, walls=preview.walls)
        except InputError as error:
            preview.fault = str(error)
        else:
            _advise(session, preview, preview.map)


def take_map(session: Session, as_advised: bool) -> None:
    """Play on the map that is on show, with what stands in the form and what was advised."""
    if not ((preview := session.preview) and preview.map):
        return
    changes, now = _form(session), session.experiment.settings
    if as_advised:
        changes |= preset_changes(preview.preset, now) if preview.preset else {}
        changes |= {"step_limit": preview.step_limit} if preview.step_limit else {}
    game_map = changing.renamed(session, preview.map)
    try:
        settings = changing.drafted(session, changes, game_map)
    except InputError as error:
        preview.fault = in_plain_words(now, error)
    else:
        session.preview = None
        changing.play_on(session, "Another map", settings, game_map, lambda: changing.undo(session))


def leave_map(session: Session) -> None:
    session.preview = None


def _form(session: Session) -> dict[str, Any]:
    return {name: value for name, value in session.draft.items() if name != "map"}


def _advise(session: Session, preview: Preview, game_map: Map) -> None:
    """On a large map, a table over the cells learns too slowly, and a chase takes longer."""
    settings, sides = session.experiment.settings, game_map.width + game_map.height
    limit = round(_STEPS_A_SIDE * sides, -2)
    is_large = limit > 2 * _USUAL_LIMIT
    has_table = any(learns("pursuer", kind) for kind in settings.team("pursuer"))
    has_table &= not make(Descriptions(settings).plain_state("pursuer"), "state").portable
    needs_portable = has_table and (is_large or not _fits(settings.replace(map=game_map)))
    preview.preset = "portable" if needs_portable else None
    preview.step_limit = limit if is_large and 2 * settings.step_limit < limit else None


def _fits(settings: Settings) -> bool:
    try:
        Setup(settings)
    except InputError as error:
        return not isinstance(error, TooMuchMemory)  # another preset would cure nothing else
    return True


COMMANDS = (name_walls, take_map, leave_map)
