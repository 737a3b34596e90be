"""Open a saved run: `load_run`, and the steps of it that resuming and reusing a run share."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.natures import Nature
from ...agents.player import PlayerAgent
from ...agents.pool import for_each_member
from ...agents.support.paths import given_path
from ...model.memory.saving import seats_in
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import nature_of
from ...model.settings.describing import in_text
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import all_in, class_of
from ...model.settings.presets import SET_BY_PRESETS, preset_values
from ...model.settings.settings import Settings, laid_over
from ...model.settings.teams_as_text import as_stored
from ...model.subclasses import game_class
from . import format_1
from .folder import warn_about
from .gate import as_the_user_names, open_run
from .saved import Checkpoint, unchecked
from .trained import with_own_copies


def load_run(
    folder: str | Path, classes: Sequence[type] = (), game: Any = None, **given: Any
) -> PursuitModel:
    """The model that a run folder or its zip holds, exactly as it was saved.

    If the run used your own code, name it again, as in `evader="my_file.py:MyEvader"`. Give a
    subclass of the model as `game`, and list in `classes` any subclasses of agents that it does not
    make itself. Of the other settings, only `episodes`, `engine` and `max_memory` may differ.
    """
    with open_run(folder := given_path(folder), given, game) as checkpoint:
        saved = saved_settings(checkpoint, checkpoint.settings, given, folder)
        settings = settings_of_same_game(checkpoint, saved, given, folder)
        model = restore_model(checkpoint, settings, saved_game(checkpoint, game, classes), classes)
        warn_about(folder, checkpoint.edits_to(model, enumerate(seats_in(model))))
    return model


def saved_settings(
    checkpoint: Checkpoint, stored: dict[str, Any], given: dict[str, Any], folder: object
) -> Settings:
    """The settings of a run, with its code taken from where the user has said that it is."""
    settings = as_the_user_names(stored, given, folder)
    return format_1.with_implied_parameters(settings, checkpoint.version)


def saved_and_wanted(
    checkpoint: Checkpoint,
    saved: Settings,
    given: dict[str, Any],
    folder: Path,
    roles: Iterable[str] = ROLES,
) -> tuple[Settings, Settings]:
    """A run's settings, and the same under the given ones.

    In both, the trained players of `roles` are the copies that the run holds.
    """
    wanted = with_own_copies(with_changes(saved, given), checkpoint, folder, roles)
    return with_own_copies(saved, checkpoint, folder, roles), wanted


def settings_of_same_game(
    checkpoint: Checkpoint, saved: Settings, given: dict[str, Any], folder: Path
) -> Settings:
    """Saved settings under the given ones, which may change nothing about the game."""
    saved, wanted = saved_and_wanted(checkpoint, saved, given, folder)
    refuse_differences(saved, wanted, ~Nature.PRACTICAL, folder)
    return wanted


def with_changes(saved: Settings, given: dict[str, Any]) -> Settings:
    hidden = saved.parameters.keys() - laid_over(saved.keywords(), given).keys()
    return saved.without(hidden).replace(**expand_preset(given))


def expand_preset(given: dict[str, Any]) -> dict[str, Any]:
    """A preset spelt out, so that it is compared with the run's settings, not lost under them."""
    if "preset" not in given:
        return given
    preset = Settings.create(preset=given["preset"])
    named = preset_values(given["preset"], given)
    return named | {name: getattr(preset, name) for name in SET_BY_PRESETS} | given


def refuse_differences(
    saved: Settings, wanted: Settings, kept: Nature | Collection[str], folder: object, why: str = ""
) -> None:
    """Refuse a change to a setting of these natures or names, or to its parameters."""
    own = {*saved.own_keys(), *wanted.own_keys()}
    for name, (before, after) in (was := in_text(saved)).differences(in_text(wanted)).items():
        subject = Key(name).subject if name in own else Key(name).field
        if nature_of(subject) in kept if isinstance(kept, Nature) else subject in kept:
            before, after = map(as_stored, (before, after))
            if before == after:  # as a tuple is, once it has been stored
                continue
            how = f"with {before!r}, not {after!r}" if name in was.keywords() else "without it"
            how = "on another map" if name == "map" else how
            raise InputError(f"{folder} was trained {how}. {why}".strip(), about=name)


def saved_game(checkpoint: Checkpoint, game: Any, classes: Sequence[type] = ()) -> type:
    """The class of a run's model, which the user must have named if it is their own."""
    name = checkpoint.header["class"]
    if game is None:
        return game_class(_class_named(name, [PursuitModel, *classes]))
    if (cls := game_class(game)).__name__ != name:
        raise InputError(f"the run was made with {name}, not {cls.__name__}.", about="game")
    return cls


def restore_model(
    checkpoint: Checkpoint, settings: Settings, game: type, classes: Sequence[type] = ()
) -> PursuitModel:
    """Build the model, and give it all that the checkpoint holds."""
    warn_of_losses(checkpoint, settings)
    model: PursuitModel = game(**as_it_was_played(settings).keywords())
    known = [*classes, model.pursuer_class, model.evader_class, *map(type, model.players)]
    known += [PursuitModel.pursuer_class, PursuitModel.evader_class]
    wanted = [_class_named(player["class"], known) for player in checkpoint.header["players"]]
    if wanted != [type(agent) for agent in model.players]:
        model.roster.assemble(
            zip(wanted, [agent.strategy for agent in model.players], strict=False)
        )
        model.start_episode()
    checkpoint.load_history(model)
    # Last, so that nothing else touches what they remember.
    checkpoint.hand_over(model, enumerate(seats_in(model)), dict(enumerate(model.players)))
    return model


def as_it_was_played(settings: Settings, roles: Iterable[str] = ROLES) -> Settings:
    """With a `perfect` that plays under any rules, since every stored run must open."""

    def lenient(role: str, kind: Any) -> Any:
        if kind == "perfect":
            (kind := class_of(role, kind)()).any_rules = True
        return kind

    teams = {
        role: tuple(for_each_member(partial(lenient, role), each) for each in settings.team(role))
        for role in roles
        if "perfect" in all_in(getattr(settings, role))
    }
    return settings.model_copy(update=teams)


def require_saved_classes(checkpoint: Checkpoint, by_place: dict[int, PlayerAgent]) -> None:
    """Refuse agents that are not of the classes that were saved in their places."""
    for place, agent in by_place.items():
        _class_named(checkpoint.header["players"][place]["class"], [type(agent)])


def _class_named(name: str, classes: Iterable[type]) -> type:
    for cls in classes:
        if cls.__name__ == name:
            return cls
    raise InputError(
        f"The run was made with the subclass {name}. Name its model with --game FILE.py:Class, "
        f"or open it from Python, with load_run(folder, classes=[{name}])."
    )


def warn_of_losses(checkpoint: Checkpoint, settings: Settings) -> None:
    """Say what is known to be missing from a checkpoint."""
    if name := format_1.lost_attribute(settings, checkpoint.version):
        warn_about(name, ["a run of format 1 does not hold this attribute, so it starts afresh"])
    code, notes = checkpoint.header["code"], checkpoint.header.get("notes", [])
    warn_about("In this run", notes)
    warn_about("This run", unchecked([code["game"], *code["players"]]))
