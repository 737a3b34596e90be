"""Commands that change the settings or draw on the map, and so replace the model."""

import dataclasses
from collections.abc import Callable
from functools import partial
from itertools import count
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import members_of
from ...agents.strategies.perfect import Perfect
from ...model.maps.map import BUILT_IN, Map
from ...model.pursuit_model import PursuitModel
from ...model.settings.memory import TooMuchMemory
from ...model.settings.settings import Settings
from ...model.settings.setup import Setup
from ..session.background import in_background
from ..session.fields import (
    as_shown,
    check_form,
    choices_for,
    is_respelt,
    offered,
    shown,
    with_changes,
    with_remembered,
)
from ..session.own_fields import own_name, past_parameters, value_in_force
from ..session.parameters import without_unset
from ..session.session import LongJob, Session, Work
from ..session.starts import missing_starts
from ..session.words import in_plain_words, label_for

_MOST_MAPS = 30
_MANY_SQUARES = 10_000
Then = Callable[[], None] | None


def draft(session: Session, changes: dict[str, Any]) -> None:
    """Note what stands in the form."""
    settings = session.experiment.settings
    check_form(settings, changes, choices_for(session.options, settings, session.maps))
    typed = {name: value for name, value in changes.items() if value != shown(settings, name)}
    session.respelt = {n: typed.pop(n) for n in [*typed] if is_respelt(settings, n, typed[n])}
    session.faults = {
        name: text
        for name, text in session.faults.items()
        if name in typed and typed[name] == session.draft.get(name)
    }
    session.draft = typed


def add_own(session: Session, who: str, name: str) -> None:
    """Give `pursuer` or `pursuer.2` a field of its own, with the value that holds for it now."""
    settings, key = session.experiment.settings, f"{who}.{name}"
    if not own_name(Settings.create(), key):
        raise InputError("this cannot be set from the page.", about=key)
    key = past_parameters(settings, key)
    if session.draft.get(key) is None:
        draft(session, session.draft | {key: as_shown(name, value_in_force(settings, key))})
    session.form_version += 1


def undo(session: Session) -> None:
    session.draft, session.respelt, session.faults = {}, {}, {}
    session.form_version += 1


def apply(session: Session, then: Then = None) -> None:
    """Start a model with the form's settings. If they are refused, mark the field at fault."""
    try:
        settings = drafted(session, session.draft)
    except InputError as error:
        session.faults = _fields_at_fault(session, error)
        if session.faults:
            raise InputError(next(iter(session.faults.values()))) from None
        raise

    def applied() -> None:
        undo(session)
        if then:
            then()

    change, sketch = "Applying the changed settings", session.experiment.sketch
    if sketch and "map" not in session.draft and not missing_starts(sketch, settings):
        play_on(session, change, settings, _as_drawing(session, sketch), applied)  # now enough
    else:
        propose(session, change, settings, applied)


def reset(session: Session) -> None:
    propose(session, "Reset", session.experiment.settings)


def wall(session: Session, x: int, y: int) -> None:
    """Add a wall or remove one. Agents that the visitor has placed stay where they are."""
    old = session.experiment
    if old.sketch:
        raise InputError("Finish painting the start cells first, or remove them.")
    placed = [old.model.board.positions[agent.cell] for agent in old.recorder.model.players]

    def put_back() -> None:
        new = session.experiment
        floor = new.model.board.cell_at
        drawn = [new.model.board.positions[agent.cell] for agent in new.model.players]
        spare = (pos for pos in dict.fromkeys([*drawn, *floor]) if pos not in placed)
        new.learning.start_episode([pos if pos in floor else next(spare) for pos in placed])
        new.placed = True

    keep = old.placed and not old.recorder.model.episode.steps
    redraw(session, "Editing a wall", old.settings.map.toggled(x, y), put_back if keep else None)


def redraw(session: Session, change: str, drawing: Map, then: Then = None) -> None:
    def drawn() -> None:
        session.drawn.add(session.experiment.settings.map.name)
        if then:
            then()

    play_on(session, change, session.experiment.settings, _as_drawing(session, drawing), drawn)


def _as_drawing(session: Session, drawing: Map) -> Map:
    """An edited map. Further edits go into the same drawing, and never into another."""
    current = session.experiment.settings.map.name
    in_progress = current in session.maps and "(edited)" in current
    return dataclasses.replace(drawing, name=current) if in_progress else renamed(session, drawing)


def confirm(session: Session, yes: bool) -> None:
    question, session.question = session.question, None
    if yes and question:
        session.when_free(question.if_yes)


def propose(
    session: Session, change: str, settings: Settings, then: Then = None, asks: bool = True
) -> None:
    """Start a new model, after asking if need be. An impossible one is refused without asking."""
    setup = Setup(settings := without_unset(settings))
    needed, is_slow = setup.bytes, _must_solve(setup) or _is_new_and_large(session, settings.map)

    def make() -> PursuitModel:
        return session.options.game(**settings.keywords())

    def at_once() -> None:  # so that quick clicks on the board each find the last one's model
        session.halt()
        with session.room_for(needed):
            _switch_to(session, make())
        if then:
            then()

    slowly = partial(make_slowly, session, "Setting up the game", needed, make, then)
    (partial(session.ask, change) if asks else session.when_free)(slowly if is_slow else at_once)


def make_slowly(
    session: Session, label: str, needed: int, make: Callable[[], PursuitModel], then: Then
) -> None:
    """Make the next model in the background. Stop keeps the present one."""

    def work() -> Work:
        with session.room_for(needed):
            _switch_to(session, (yield from in_background(lambda _: make())))

    session.halt()
    session.job = LongJob(label, work(), then=then)


def _is_new_and_large(session: Session, game_map: Map) -> bool:
    old = session.experiment.settings.map
    is_new = (game_map.width, game_map.height) != (old.width, old.height)  # and so is no edit
    return is_new and game_map.width * game_map.height > _MANY_SQUARES


def _must_solve(setup: Setup) -> bool:
    kinds = (recruit.strategy for side in setup.recruits.values() for recruit in side)
    return any(isinstance(member, Perfect) for kind in kinds for member in members_of(kind))


def _switch_to(session: Session, model: PursuitModel) -> None:
    """Replace the model. What is typed in the form stays, as far as it still means anything."""
    session.replace_model(model)
    settings = session.experiment.settings
    choices = choices_for(session.options, settings, session.maps)
    fields = offered(settings, choices, session.draft)
    draft(session, {name: value for name, value in session.draft.items() if name in fields})
    session.form_version += 1


def play_on(
    session: Session, change: str, settings: Settings, game_map: Map, then: Then = None
) -> None:
    """`propose`, with a map that then joins the list of maps."""

    def keep() -> None:
        session.maps.pop(game_map.name, None)
        session.maps = dict([*session.maps.items(), (game_map.name, game_map)][-_MOST_MAPS:])
        session.draft.pop("map", None)
        if then:
            then()

    propose(session, change, settings.replace(map=game_map), keep)


def renamed(session: Session, game_map: Map) -> Map:
    """The map, under a name with which it hides no other."""
    taken = session.maps | {(opening := session.options.settings.map).name: opening}
    names = (game_map.name + (f" {n}" if n > 1 else "") for n in count(1))
    name = next(n for n in names if n not in BUILT_IN and taken.get(n, game_map) == game_map)
    return dataclasses.replace(game_map, name=name)


def drafted(session: Session, changes: dict[str, Any], game_map: Map | None = None) -> Settings:
    """The settings after some changes in the form, and perhaps on another map. They are checked."""
    current = session.experiment.settings
    settings = with_changes(current, changes, choices_for(session.options, current, session.maps))
    settings = with_remembered(current, settings, session.remembered)
    settings = session.options.with_own_functions(settings)
    settings = settings.replace(map=game_map) if game_map else settings
    Setup(settings)
    return settings


def _fields_at_fault(session: Session, error: InputError) -> dict[str, str]:
    """The field that a refusal names or, failing that, those without which it would not be."""
    settings = session.experiment.settings
    named, message = str(error.about), in_plain_words(settings, error)
    parameters = (name for name in session.draft if not own_name(settings, name))
    if named in session.draft and not any(name.startswith(f"{named}.") for name in parameters):
        return {named: message}
    faults = {}
    for name in session.draft:
        try:
            drafted(
                session, {other: value for other, value in session.draft.items() if other != name}
            )
        except InputError:
            continue
        faults[name] = message
        if (
            isinstance(error, TooMuchMemory) and "map" not in session.draft
        ):  # whose advice is about the map
            faults[name] = f"{label_for(settings, name)}: with this value, {error.shortfall}"
    return faults


COMMANDS = (draft, add_own, undo, reset, confirm)
