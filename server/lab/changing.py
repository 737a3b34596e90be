"""Commands that change the game, and so replace the model."""

import dataclasses
from collections.abc import Callable
from itertools import count
from typing import Any

from ...agents.support.errors import InputError
from ...model.maps.reading import BUILT_IN, Map
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import Settings
from ...model.settings.setup import Setup
from .fields import choices_for, offered, shown, with_changes
from .lab import Lab

_MOST_MAPS = 30
Then = Callable[[], None] | None


def draft(lab: Lab, changes: dict[str, Any]) -> None:
    """Note what stands in the form."""
    settings = lab.experiment.settings
    fields = offered(settings, choices_for(lab.host, settings, lab.maps))
    if unknown := changes.keys() - fields.keys():
        raise InputError(f"{unknown.pop()}: this cannot be set from the page.")
    typed = {name: value for name, value in changes.items() if value != shown(settings, name)}
    lab.faults = {n: text for n, text in lab.faults.items() if typed.get(n) == lab.draft.get(n)}
    lab.draft = typed


def undo(lab: Lab) -> None:
    lab.draft, lab.faults = {}, {}
    lab.form_version += 1


def apply(lab: Lab, then: Then = None) -> None:
    """Start a model with the form's settings. If they are refused, mark the field at fault."""
    try:
        settings = _drafted(lab, lab.draft)
    except InputError as error:
        lab.faults = _blame(lab, str(error))
        raise InputError(next(iter(lab.faults.values()), str(error))) from None

    def applied() -> None:
        undo(lab)
        if then:
            then()

    propose(lab, "Applying the changed settings", settings, applied)


def reset(lab: Lab) -> None:
    propose(lab, "Reset", lab.experiment.settings)


def redraw(lab: Lab, change: str, drawing: Map, then: Then = None) -> None:
    """Play on an edited map. Further edits go into the same drawing, and never into another."""
    current = lab.experiment.settings.map.name
    in_progress = current in lab.maps and "(edited)" in current
    name = current if in_progress else _unused_name(lab, drawing)
    _play_on(lab, change, dataclasses.replace(drawing, name=name), then)


def use_map(lab: Lab, game_map: Map) -> None:
    _play_on(lab, "Another map", dataclasses.replace(game_map, name=_unused_name(lab, game_map)))


def confirm(lab: Lab, yes: bool) -> None:
    question, lab.question = lab.question, None
    if yes and question:
        question.if_yes()


def propose(lab: Lab, change: str, settings: Settings, then: Then = None) -> None:
    """Start a new model, after asking if need be. An impossible one is refused without asking."""
    needed = Setup(settings).bytes

    def rebuild() -> None:
        adopt(lab, needed, lambda: lab.host.game(**settings.keywords()))
        if then:
            then()

    lab.ask(change, rebuild)


def adopt(lab: Lab, needed: int, make: Callable[[], PursuitModel]) -> None:
    """Replace the model. What is typed in the form stays, as far as it still means anything."""
    lab.replace_model(needed, make)
    settings = lab.experiment.settings
    fields = offered(settings, choices_for(lab.host, settings, lab.maps))
    draft(lab, {name: value for name, value in lab.draft.items() if name in fields})
    lab.form_version += 1


def _play_on(lab: Lab, change: str, game_map: Map, then: Then = None) -> None:
    def keep() -> None:
        lab.maps.pop(game_map.name, None)
        lab.maps = dict([*lab.maps.items(), (game_map.name, game_map)][-_MOST_MAPS:])
        lab.draft.pop("map", None)
        if then:
            then()

    propose(lab, change, lab.experiment.settings.replace(map=game_map), keep)


def _unused_name(lab: Lab, game_map: Map) -> str:
    """A name under which the map hides no other."""
    taken = lab.maps | {(opening := lab.host.settings.map).name: opening}
    names = (game_map.name + (f" {n}" if n > 1 else "") for n in count(1))
    return next(n for n in names if n not in BUILT_IN and taken.get(n, game_map) == game_map)


def _drafted(lab: Lab, changes: dict[str, Any]) -> Settings:
    current = lab.experiment.settings
    settings = with_changes(current, changes, choices_for(lab.host, current, lab.maps))
    settings = lab.host.with_own_functions(settings)
    Setup(settings)
    return settings


def _blame(lab: Lab, message: str) -> dict[str, str]:
    """The field that a refusal names or, failing that, those without which it would not be."""
    named, _, cause = message.partition(": ")
    if named in lab.draft and not any(name.startswith(f"{named}.") for name in lab.draft):
        return {named: message}
    faults = {}
    for name in lab.draft:
        try:
            _drafted(lab, {other: value for other, value in lab.draft.items() if other != name})
        except InputError:
            continue
        faults[name] = message
        if named == "max_memory" and name != "map":  # whose advice is about the map
            faults[name] = f"{name}: with this value, {cause.partition('GiB. ')[0]}GiB."
    return faults
