"""Carry a run on from where it stopped, or repeat it from its settings file."""

from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.natures import Nature
from ...model.memory.saving import seats_in
from ...model.pursuit_model import PursuitModel
from ...model.settings.config import HISTORY, SUBCLASSES, ConfigFile, made_with_subclasses
from ...model.settings.declaration import is_of_the_body
from ...model.settings.describing import in_text
from ...model.settings.keys import ROLES, Key
from ...model.settings.settings import laid_over
from ...model.settings.teams_as_text import split_at
from ...model.subclasses import game_class
from . import format_1
from .folder import CHECKPOINT, CONFIG, holds_run
from .gate import (
    as_the_user_names,
    code_named_again,
    gate,
    name_in,
    naming_code,
    open_run,
    through_the_gate,
)
from .loader import (
    refuse_differences,
    restore_model,
    saved_game,
    saved_settings,
    settings_of_same_game,
    with_changes,
)
from .saved import read_stored
from .trained import require_as_it_was

_BUILT_IN_CLASSES = ("PursuitModel", "PursuerAgent", "EvaderAgent")


def load_to_resume(folder: Path, game: Any = None, **given: Any) -> PursuitModel:
    """A run's model, or a new one if the run was stopped before its first checkpoint."""
    if not holds_run(folder):
        raise InputError("there is no run to resume here. Nothing has been changed.", about=folder)
    if not (folder / CHECKPOINT).exists():
        return _from_the_start(folder, game, given)
    with open_run(folder, given, game) as checkpoint:
        stored = last = checkpoint.settings
        if (folder / CONFIG).exists():  # it has the number of episodes that was last asked for
            passed_over = (*HISTORY, *([SUBCLASSES] if game else ()))
            stored = stored_settings(ConfigFile(folder / CONFIG), passed_over)
        begun_with = saved_settings(checkpoint, stored, given, folder)
        wanted = (first := with_changes(begun_with, given)).keywords()
        saved, cls = saved_settings(checkpoint, last, wanted, folder), saved_game(checkpoint, game)
        settings_of_same_game(checkpoint, begun_with, given, folder)
        wanted = format_1.without_first_parameters(wanted, naming_code(last), checkpoint.version)
        settings = settings_of_same_game(checkpoint, saved, wanted, folder)
        model = restore_model(checkpoint, settings, cls)
        format_1.restore_first_parameters(model, first, checkpoint.version)
        if found := checkpoint.edits_to(model, enumerate(seats_in(model))):
            raise InputError(f"{folder} cannot be resumed, since {found[0]}.")
    if model.episodes_done > model.settings.episodes:
        raise InputError(
            f"{folder} already has {model.episodes_done:,} episodes.", about="episodes"
        )
    return model


def _from_the_start(folder: Path, game: Any, given: dict[str, Any]) -> PursuitModel:
    stored = stored_settings(config := ConfigFile(folder / CONFIG), (SUBCLASSES,) if game else ())
    require_same_game(config, game)
    with gate(stored, given, game, folder):
        settings = with_changes(saved := as_the_user_names(stored, given, folder), given)
        refuse_differences(saved, settings, ~Nature.PRACTICAL, folder)
        return game_class(game)(**settings.keywords())


def stored_settings(config: ConfigFile, besides: tuple[str, ...]) -> dict[str, Any]:
    """The settings in a run's own settings file, which is trusted no more than its checkpoint."""
    entries = config.entries(config.contents)
    if "vary" in entries:
        raise InputError(f"{config.path} is a run's, so it cannot vary settings. Copy it first.")
    for role in (role for role in ROLES if isinstance(entries.get(role), str)):
        team = split_at("+,", entries[role], as_stored=True)  # the user may have typed one in
        entries[role] = team if len(team) > 1 else entries[role]
    config.contents = read_stored(entries, config.path)
    return config.settings(besides)


def own_rules_of(config: ConfigFile) -> dict[str, Any]:
    """The agents' own speeds and ranges in a run's settings file."""
    entries = config.entries(config.contents)
    if not (
        keys := [key for key in entries if Key(key).owner and is_of_the_body(Key(key).subject)]
    ):
        return {}
    with open_run(config.path.parent, {}) as checkpoint:
        return {key: entries[key] for key in keys if key in checkpoint.own_keys}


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
        in_text(
            through_the_gate(laid_over(stored, given) | given)
        )  # which loads their code here and now
    try:
        with open_run(config.parent, {}) as checkpoint:
            header = checkpoint.header
    except InputError:
        return stored  # repeating a run is the way to replace a checkpoint that cannot be read
    names = [header["class"], *(player["class"] for player in header["players"])]
    own = [name for name in dict.fromkeys(names) if name not in _BUILT_IN_CLASSES]
    if own and game is None:
        raise made_with_subclasses(config, own)
    for recipe, role in ((each, side) for side in ROLES for each in checkpoint.recipes(side)):
        if role not in given or name_in(recipe).code:
            require_as_it_was(recipe, role)
    with gate(stored, given, game, config):
        kinds = code_named_again(stored, given)
        return format_1.implied_parameters(stored, kinds, checkpoint.version) | stored
