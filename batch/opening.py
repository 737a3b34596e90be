"""Open a run folder, without ever running code that only the folder names."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from ..agents.errors import InputError
from ..agents.learners import Learner
from ..agents.registry import REGISTRIES
from ..model.pursuit_model import PursuitModel
from ..model.settings.config import ConfigFile
from ..model.settings.declaration import PRACTICAL, SET_BY_PRESETS, Settings
from ..model.settings.kinds import build, class_of, in_text
from .checkpoint import Checkpoint, open_checkpoint

CONFIG, CHECKPOINT, EPISODES, CURVE = RUN_FILES = (
    "config.toml",
    "checkpoint.npz",
    "episodes.csv",
    "curve.png",
)
_OF_THE_EVADER = ("evader", "wander", "evader_speed")


def load_run(folder: str | Path, classes: Sequence[type] = (), **given: Any) -> PursuitModel:
    """The model that a run folder holds, exactly as it was saved.

    If the run used your own code, name it again, as in `evader="my_file.py:MyEvader"`, and list
    any subclasses of the model and its agents in `classes`. Of the other settings, only
    `episodes`, `engine` and `max_memory` may differ from the run's.
    """
    with open_checkpoint(_checkpoint_of(Path(folder))) as checkpoint:
        settings = _same_run(checkpoint.header["settings"], given, folder)
        return _restore(checkpoint, settings, classes)


def load_for_play(folder: Path, **given: Any) -> PursuitModel:
    """A run's pursuers, for frozen play: maybe against another evader, or on another map."""
    with open_checkpoint(_checkpoint_of(folder)) as checkpoint:
        stored = dict(checkpoint.header["settings"])
        new_evader = "evader" in given and _class_names("evader", given["evader"]) != (
            _saved_class_names("evader", stored["evader"])
        )
        if new_evader:
            stored = {name: value for name, value in stored.items() if "evader." not in name}
            stored["evader"] = "random"  # the run's own is not needed, so its code is not either
        saved = vouched(stored, given, folder)
        settings = saved.replace(**_expanded(given))
        free = [*PRACTICAL, *_OF_THE_EVADER]
        if settings.map != saved.map and _is_portable(settings):
            free.append("map")
        refuse_differences(saved, settings, free, folder)
        model = _construct(checkpoint, settings.replace(episodes=1), ())
        if new_evader and any(evader.q_table is not None for evader in model.evaders):
            raise InputError(f"evader: {folder} holds no trained table for this learning evader.")
        for place, agent in enumerate(model.pursuers if new_evader else model.players):
            checkpoint.load_agent(place, agent)
    return model


def load_to_resume(folder: Path, **given: Any) -> PursuitModel:
    """A run's model, or a new one if the run was stopped before its first checkpoint."""
    if not (folder / CONFIG).is_file():
        raise InputError(f"{folder}: there is no run to resume; it has no {CONFIG}.")
    settings = _same_run(ConfigFile(folder / CONFIG).settings(), given, folder)
    if not any((folder / name).exists() for name in (CHECKPOINT, EPISODES)):
        return PursuitModel(**settings.keywords())
    with open_checkpoint(_checkpoint_of(folder)) as checkpoint:
        if lost := [name for player in checkpoint.header["players"] for name in player["unsaved"]]:
            raise InputError(
                f"{folder}: cannot resume, as the attribute {lost[0]!r} was not saved."
            )
        settings = _same_run(checkpoint.header["settings"], settings.keywords(), folder)
        model = _restore(checkpoint, settings, ())
    if model.episodes_done > settings.episodes:
        raise InputError(f"episodes: {folder} already has {model.episodes_done:,} episodes.")
    return model


def _same_run(stored: dict[str, Any], given: dict[str, Any], folder: object) -> Settings:
    """Stored settings under the given ones, which may change nothing about the game."""
    saved = vouched(stored, given, folder)
    settings = saved.replace(**_expanded(given))
    refuse_differences(saved, settings, PRACTICAL, folder)
    return settings


def _restore(checkpoint: Checkpoint, settings: Settings, classes: Sequence[type]) -> PursuitModel:
    model = _construct(checkpoint, settings, classes)
    for place, agent in enumerate(model.players):
        checkpoint.load_agent(place, agent)
    checkpoint.load_history(model)
    return model


def require_named(stored: dict[str, Any], given: dict[str, Any], source: object) -> None:
    """Refuse stored settings that name code, unless the user has given each such setting."""
    for setting in _naming_code(stored):
        if setting not in given:
            flag = shlex.quote("+".join(_listed(stored[setting])))
            raise InputError(
                f"{source} names code, which is never run on a folder's word alone. "
                f"If you trust it, name it yourself: --{setting} {flag}"
            )


def vouched(stored: dict[str, Any], given: dict[str, Any], source: object) -> Settings:
    """Stored settings, with any code that they name replaced by the user's own naming of it."""
    require_named(stored, given, source)
    for setting in _naming_code(stored):
        names = _saved_class_names(setting, stored[setting])
        if _class_names(setting, given[setting]) != names:
            raise InputError(f"{setting}: {source} was trained with {'+'.join(names)}.")
    return Settings.create(**stored | {name: given[name] for name in _naming_code(stored)})


def _naming_code(stored: dict[str, Any]) -> list[str]:
    return [name for name in REGISTRIES if ":" in "".join(_listed(stored.get(name, "")))]


def refuse_differences(
    saved: Settings, wanted: Settings, free: Iterable[str], folder: object
) -> None:
    before, after = in_text(saved).keywords(), in_text(wanted).keywords()
    for name in before | after:
        if name.partition(".")[0] not in free and before.get(name) != after.get(name):
            if name == "map":
                hint = "Only a pursuer with the state `relative` can be evaluated on another."
                raise InputError(f"map: {folder} was trained on another map. {hint}")
            was, now = before.get(name), after.get(name)
            raise InputError(f"{name}: {folder} was trained with {was!r}, not {now!r}.")


def _checkpoint_of(folder: Path) -> Path:
    if not (folder / CHECKPOINT).is_file():
        raise InputError(f"{folder}: this is not a run folder, as it has no {CHECKPOINT}.")
    return folder / CHECKPOINT


def _expanded(given: dict[str, Any]) -> dict[str, Any]:
    """A preset spelt out, so that it is compared with the run's settings, not lost under them."""
    if "preset" not in given:
        return given
    preset = Settings.create(preset=given["preset"])
    return {name: getattr(preset, name) for name in SET_BY_PRESETS} | given


def _listed(kinds: Any) -> list[Any]:
    return list(kinds) if isinstance(kinds, list | tuple) else [kinds]


def _class_names(setting: str, kinds: Any) -> list[str]:
    kinds = _listed(getattr(Settings.create(**{setting: kinds}), setting))
    return _collapsed([class_of(setting, kind).__name__ for kind in kinds])


def _saved_class_names(setting: str, specs: Any) -> list[str]:
    """As `_class_names`, but without loading any file."""
    return _collapsed(
        [
            spec.rpartition(":")[2].rpartition(".")[2]
            if ":" in spec
            else class_of(setting, spec).__name__
            for spec in _listed(specs)
        ]
    )


def _collapsed(names: list[str]) -> list[str]:
    return names[:1] if len(set(names)) == 1 else names


def _is_portable(settings: Settings) -> bool:
    def learns(role: str) -> bool:
        return any(issubclass(class_of(role, kind), Learner) for kind in settings.team(role))

    portable = build(settings, "state", settings.state).portable
    return not learns("evader") and (portable or not learns("pursuer"))


def _construct(checkpoint: Checkpoint, settings: Settings, classes: Sequence[type]) -> PursuitModel:
    """A model and agents of the classes that were saved."""
    known = {cls.__name__: cls for cls in (PursuitModel, *classes)}

    def find(name: str) -> type:
        if name not in known:
            hint = f"Open it from Python, with load_run(folder, classes=[{name}])."
            raise InputError(f"The run was made with the subclass {name}. {hint}")
        return known[name]

    model: PursuitModel = find(checkpoint.header["class"])(**settings.keywords())
    known |= {cls.__name__: cls for cls in (model.pursuer_class, model.evader_class)}
    known |= {cls.__name__: cls for cls in (PursuitModel.pursuer_class, PursuitModel.evader_class)}
    wanted = [find(player["class"]) for player in checkpoint.header["players"]]
    if wanted != [type(agent) for agent in model.players]:
        strategies = [agent.strategy for agent in model.players]
        for agent in model.players:
            agent.remove()
        for cls, strategy in zip(wanted, strategies, strict=False):
            cls(model, strategy)
        model.start_episode()
    return model
