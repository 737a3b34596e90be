"""Open a run as it was saved: to look at it, to resume it, or to repeat it."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ...agents.player import PlayerAgent
from ...agents.support.errors import InputError, PursuitWarning
from ...model.memory.saving import classes_of
from ...model.pursuit_model import PursuitModel
from ...model.settings.config import HISTORY, SUBCLASSES, ConfigFile, made_with_subclasses
from ...model.settings.declaration import PRACTICAL, ROLES, SET_BY_PRESETS, Settings
from ...model.settings.factory import in_text, names_code
from ...model.subclasses import game_class, subclasses_in
from . import format_1
from .checkpoint import Checkpoint
from .digests import can_compare, edits
from .folder import CHECKPOINT, CONFIG, holds_run
from .loader import (
    as_the_user_names,
    gate,
    naming_code,
    open_run,
    require_as_written,
    require_own_map,
    through_the_gate,
)
from .trained import require_as_it_was, with_own_copies

_STOCK = ("PursuitModel", "PursuerAgent", "EvaderAgent")


def load_run(
    folder: str | Path, classes: Sequence[type] = (), game: Any = None, **given: Any
) -> PursuitModel:
    """The model that a run folder or its zip holds, exactly as it was saved.

    If the run used your own code, name it again, as in `evader="my_file.py:MyEvader"`. Give a
    subclass of the model as `game`, and list in `classes` any subclasses of agents that it does not
    make itself. Of the other settings, only `episodes`, `engine` and `max_memory` may differ.
    """
    with open_run(Path(folder), given, game) as checkpoint:
        saved = saved_settings(checkpoint, checkpoint.header["settings"], given, folder)
        settings = _same_run(checkpoint, saved, given, Path(folder))
        model = _restore(checkpoint, settings, saved_game(checkpoint, game, classes), classes)
        note(folder, differences(checkpoint, model))
    return model


def load_to_resume(folder: Path, game: Any = None, **given: Any) -> PursuitModel:
    """A run's model, or a new one if the run was stopped before its first checkpoint."""
    if not holds_run(folder):
        raise InputError("there is no run to resume here. Nothing has been changed.", about=folder)
    if not (folder / CHECKPOINT).exists():
        return _from_the_start(folder, game, given)
    with open_run(folder, given, game) as checkpoint:
        stored = last = checkpoint.header["settings"]
        if (folder / CONFIG).exists():  # it has the number of episodes that was last asked for
            passed_over = (*HISTORY, *([SUBCLASSES] if game else ()))
            stored = stored_in(ConfigFile(folder / CONFIG), passed_over)
        begun_with = saved_settings(checkpoint, stored, given, folder)
        wanted = (first := begun_with.replace(**expanded(given))).keywords()
        saved, cls = saved_settings(checkpoint, last, wanted, folder), saved_game(checkpoint, game)
        _same_run(checkpoint, begun_with, given, folder)
        if checkpoint.version == 1:  # its checkpoint has their parameters as play left them
            own = tuple(f"{setting}." for setting in naming_code(last))
            wanted = {name: value for name, value in wanted.items() if not name.startswith(own)}
        model = _restore(checkpoint, _same_run(checkpoint, saved, wanted, folder), cls)
        if checkpoint.version == 1:
            format_1.restore_first_parameters(model, first)
        if found := differences(checkpoint, model):
            raise InputError(f"{folder} cannot be resumed, since {found[0]}.")
        code = checkpoint.header["code"]
        if code and not can_compare(code) and (any(code["players"]) or code.get("game")):
            note(folder, ["another version of Python saved it, so edits to your code go unseen"])
    if model.episodes_done > model.settings.episodes:
        raise InputError(
            f"{folder} already has {model.episodes_done:,} episodes.", about="episodes"
        )
    return model


def _from_the_start(folder: Path, game: Any, given: dict[str, Any]) -> PursuitModel:
    stored = stored_in(config := ConfigFile(folder / CONFIG), (SUBCLASSES,) if game else ())
    require_same_game(config, game)
    with gate(stored, given, game, folder):
        settings = (saved := as_the_user_names(stored, given, folder)).replace(**expanded(given))
        refuse_differences(saved, settings, PRACTICAL, folder)
        return game_class(game)(**settings.keywords())


def stored_in(config: ConfigFile, besides: tuple[str, ...]) -> dict[str, Any]:
    """The settings in a run's own settings file, which is trusted no more than its checkpoint."""
    entries = config.entries(config.contents)
    require_own_map(entries, config.path)  # before the map is read
    if "vary" in entries:
        raise InputError(f"{config.path} is a run's, so it cannot vary settings. Copy it first.")
    stored = format_1.with_built_ins_named(config.settings(besides))
    require_as_written(stored, config.path)
    return stored


def require_same_game(config: ConfigFile, game: Any) -> None:
    """Refuse a game that is not the one with which a run's settings file was written."""
    names = str(config.contents.get(SUBCLASSES, "PursuitModel")).split(", ")
    if (name := game_class(game).__name__) not in names:
        raise InputError(f"{config.path} is of a run of {names[0]}, not {name}.", about="game")


def settings_to_repeat(
    config: Path, stored: dict[str, Any], given: dict[str, Any], game: Any = None
) -> dict[str, Any]:
    """The settings that repeat a run, from those that `config`, in the run's folder, has."""
    with gate(stored, given, game, config):
        in_text(through_the_gate(stored | given))  # which loads their code here and now
    try:
        with open_run(config.parent, {}) as checkpoint:
            header, version = checkpoint.header, checkpoint.version
    except InputError:
        return stored  # repeating a run is the way to replace a checkpoint that cannot be read
    names = [header["class"], *(player["class"] for player in header["players"])]
    if game is None and (own := [name for name in dict.fromkeys(names) if name not in _STOCK]):
        raise made_with_subclasses(config, own)
    for recipe, role in ((p.get("trained"), r) for r in ROLES for p in checkpoint.players(r)):
        if recipe and (role not in given or names_code(recipe["name"])):
            require_as_it_was(recipe, role)
    if version == 1:
        kinds = {name: given[name] for name in naming_code(stored) if name in given}
        with gate(stored, given, game, config):
            first = format_1.with_namesakes(Settings.create(**stored).replace(**kinds))
        return first.parameters | stored
    return stored


def saved_settings(
    checkpoint: Checkpoint, stored: dict[str, Any], given: dict[str, Any], folder: object
) -> Settings:
    settings = as_the_user_names(stored, given, folder)
    return format_1.with_namesakes(settings) if checkpoint.version == 1 else settings


def saved_game(checkpoint: Checkpoint, game: Any, classes: Sequence[type] = ()) -> type:
    """The class of a run's model, which the user must have named if it is their own."""
    name = checkpoint.header["class"]
    if game is None:
        return game_class(_class_named(name, [PursuitModel, *classes]))
    if (cls := game_class(game)).__name__ != name:
        raise InputError(f"the run was made with {name}, not {cls.__name__}.", about="game")
    return cls


def _same_run(
    checkpoint: Checkpoint, saved: Settings, given: dict[str, Any], folder: Path
) -> Settings:
    """Saved settings under the given ones, which may change nothing about the game."""
    settings = with_own_copies(saved.replace(**expanded(given)), checkpoint, folder)
    refuse_differences(with_own_copies(saved, checkpoint, folder), settings, PRACTICAL, folder)
    return settings


def _restore(
    checkpoint: Checkpoint, settings: Settings, game: type, classes: Sequence[type] = ()
) -> PursuitModel:
    note_losses(checkpoint, settings)
    model: PursuitModel = game(**settings.keywords())
    known = [*classes, model.pursuer_class, model.evader_class, *map(type, model.players)]
    known += [PursuitModel.pursuer_class, PursuitModel.evader_class]
    wanted = [_class_named(player["class"], known) for player in checkpoint.header["players"]]
    if wanted != [type(agent) for agent in model.players]:
        strategies = [agent.strategy for agent in model.players]
        for agent in model.players:
            agent.remove()
        for cls, strategy in zip(wanted, strategies, strict=False):
            cls(model, strategy)
        model.start_episode()
    checkpoint.load_history(model)
    # Last, so that nothing else touches what they remember.
    checkpoint.load_players(model, dict(enumerate(model.players)), game=True)
    return model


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


def differences(
    checkpoint: Checkpoint, model: PursuitModel, by_place: dict[int, PlayerAgent] | None = None
) -> list[str]:
    """How an opened model, and the agents in the saved players' places, may differ from those."""
    found = [f"the attribute {name!r} was not saved" for name in checkpoint.header["lost"]]
    if can_compare(code := checkpoint.header["code"]):
        found += edits(code.get("game", {}), subclasses_in(model))
        for place, agent in enumerate(model.players) if by_place is None else by_place.items():
            found += edits(code["players"][place], classes_of(agent))
    return list(dict.fromkeys(found))


def note(folder: object, sentences: list[str]) -> None:
    for sentence in sentences:
        warnings.warn(f"{folder}: {sentence}.", PursuitWarning, stacklevel=3)


def note_losses(checkpoint: Checkpoint, settings: Settings) -> None:
    """Say what is known to be missing from a checkpoint."""
    if checkpoint.version == 1 and (name := format_1.lost_attribute(settings)):
        note(name, ["a run of format 1 does not hold this attribute, so it starts afresh"])
    note("In this run", checkpoint.header.get("notes", []))


def refuse_differences(
    saved: Settings, wanted: Settings, free: Iterable[str], folder: object, why: str = ""
) -> None:
    before, after = in_text(saved).keywords(), in_text(wanted).keywords()
    for name in before | after:
        if name.partition(".")[0] not in free and before.get(name) != after.get(name):
            was = f"with {before.get(name)!r}, not {after.get(name)!r}"
            was = "on another map" if name == "map" else was
            raise InputError(f"{name}: {folder} was trained {was}. {why}".strip())


def expanded(given: dict[str, Any]) -> dict[str, Any]:
    """A preset spelt out, so that it is compared with the run's settings, not lost under them."""
    if "preset" not in given:
        return given
    preset = Settings.create(preset=given["preset"])
    return {name: getattr(preset, name) for name in SET_BY_PRESETS} | given
