"""Open a run folder, without ever running code that only the folder names."""

import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import tomli_w

from ..agents.errors import InputError, PursuitWarning
from ..agents.fingerprint import fingerprint
from ..agents.learners.learner import Learner
from ..model.pursuit_model import PursuitModel
from ..model.settings.config import ConfigFile, made_with_subclasses
from ..model.settings.declaration import PRACTICAL, SET_BY_PRESETS, Settings
from ..model.settings.kinds import (
    STARTED_WITH,
    build,
    build_team,
    class_of,
    in_text,
    parameters_of,
)
from ..model.settings.origins import is_ours
from .checkpoint import Checkpoint, code_digests, open_checkpoint
from .migration import with_built_ins_named, with_namesakes
from .trust import is_another, naming_code, require_named, vouched
from .zipped import unzipped

CONFIG, CHECKPOINT, EPISODES, CURVE = RUN_FILES = (
    "config.toml",
    "checkpoint.npz",
    "episodes.csv",
    "curve.png",
)
_OF_THE_EVADER = ("evader", "wander", "evader_speed")
_ALWAYS_WRITTEN = {"map", "seed", "engine", "max_memory", "alpha_decay", "gamma_decay_after"}
_STOCK = ("PursuitModel", "PursuerAgent", "EvaderAgent")


def load_run(folder: str | Path, classes: Sequence[type] = (), **given: Any) -> PursuitModel:
    """The model that a run folder or its zip holds, exactly as it was saved.

    If the run used your own code, name it again, as in `evader="my_file.py:MyEvader"`, and list
    any subclasses of the model and its agents in `classes`. Of the other settings, only
    `episodes`, `engine` and `max_memory` may differ from the run's.
    """
    with open_run(Path(folder), given) as checkpoint:
        saved = _saved(checkpoint, checkpoint.header["settings"], given, folder)
        model = _restore(checkpoint, _same_run(saved, given, folder), classes)
        _note(folder, _differences(checkpoint, model))
    return model


def load_for_play(folder: Path, **given: Any) -> PursuitModel:
    """A run's pursuers, for frozen play: maybe against another evader, or on another map."""
    with open_run(folder, given) as checkpoint:
        stored = dict(checkpoint.header["settings"])
        new_evader = "evader" in given and is_another("evader", stored["evader"], given["evader"])
        if new_evader:
            stored = {name: value for name, value in stored.items() if "evader." not in name}
            stored["evader"] = "random"  # the run's own is not needed, so its code is not either
        saved = _saved(checkpoint, stored, given, folder)
        settings = saved.replace(**_expanded(given))
        free = [*PRACTICAL, *_OF_THE_EVADER]
        if settings.map != saved.map and _is_portable(settings):
            free.append("map")
        refuse_differences(saved, settings, free, folder)
        model = _construct(checkpoint, settings.replace(episodes=1), ())
        if new_evader and any(evader.q_table is not None for evader in model.evaders):
            raise InputError(f"evader: {folder} holds no trained table for this learning evader.")
        count = len(model.pursuers) if new_evader else None
        checkpoint.load_players(model, count)
        if not new_evader:
            _apply_new_parameters(model, saved, settings)
        _note(folder, _differences(checkpoint, model, count))
    return model


def load_to_resume(folder: Path, **given: Any) -> PursuitModel:
    """A run's model, or a new one if the run was stopped before its first checkpoint."""
    if not holds_run(folder):
        raise InputError(f"{folder}: there is no run to resume here. Nothing has been changed.")
    stored = with_built_ins_named(ConfigFile(folder / CONFIG).settings())
    if not (folder / CHECKPOINT).exists():
        return PursuitModel(**_same_run(vouched(stored, given, folder), given, folder).keywords())
    with open_checkpoint(_checkpoint_of(folder)) as checkpoint:
        wanted = _same_run(_saved(checkpoint, stored, given, folder), given, folder).keywords()
        saved = _saved(checkpoint, checkpoint.header["settings"], wanted, folder)
        if checkpoint.version == 1:
            model = _resumed_from_1(checkpoint, saved, wanted, folder)
        else:
            model = _restore(checkpoint, _same_run(saved, wanted, folder), ())
        if differences := _differences(checkpoint, model):
            raise InputError(f"{folder} cannot be resumed, since {differences[0]}.")
        if (code := checkpoint.header["code"]) and _other_python(code) and any(code["players"]):
            _note(folder, ["another version of Python saved it, so edits to your code go unseen"])
    if model.episodes_done > model.settings.episodes:
        raise InputError(f"episodes: {folder} already has {model.episodes_done:,} episodes.")
    return model


def _resumed_from_1(
    checkpoint: Checkpoint, saved: Settings, wanted: dict[str, Any], folder: Path
) -> PursuitModel:
    """Its checkpoint has a user's parameters as play left them, and its config as they began."""
    own = tuple(f"{setting}." for setting in naming_code(checkpoint.header["settings"]))
    first = Settings.create(**wanted)
    others = {name: value for name, value in wanted.items() if not name.startswith(own)}
    model = _restore(checkpoint, _same_run(saved, others, folder), ())
    players = [*build_team(first, "pursuer"), *build_team(first, "evader")]
    for agent, begun in zip(model.players, players, strict=True):
        vars(agent.strategy)[STARTED_WITH] = vars(begun)[STARTED_WITH]
    return model


def holds_run(folder: Path) -> bool:
    """Whether the files in a folder are a run's, and not a user's own under the same names."""
    if not (folder / CONFIG).is_file():
        return False
    if (folder / CHECKPOINT).exists():
        return True  # opening it will tell
    if any((folder / name).exists() for name in (EPISODES, CURVE)):
        return False  # a run writes these after its checkpoint
    contents = ConfigFile(folder / CONFIG).contents
    texts = (folder / CONFIG).read_bytes(), tomli_w.dumps(contents).encode()
    as_written = len({text.replace(b"'", b'"') for text in texts}) == 1  # a map's rows take '
    return as_written and contents.keys() >= _ALWAYS_WRITTEN


def settings_to_repeat(
    config: Path, stored: dict[str, Any], given: dict[str, Any]
) -> dict[str, Any]:
    """The settings that repeat a run, from those that `config`, in the run's folder, has."""
    stored = with_built_ins_named(stored)
    require_named(stored, given, config)
    try:
        with open_checkpoint(config.with_name(CHECKPOINT)) as checkpoint:
            header, version = checkpoint.header, checkpoint.version
    except InputError:
        return stored  # repeating a run is the way to replace a checkpoint that cannot be read
    names = [header["class"], *(player["class"] for player in header["players"])]
    if own := [name for name in dict.fromkeys(names) if name not in _STOCK]:
        raise made_with_subclasses(config, own)
    if version == 1:
        kinds = {name: given[name] for name in naming_code(stored)}
        return with_namesakes(Settings.create(**stored).replace(**kinds)).parameters | stored
    return stored


def _saved(
    checkpoint: Checkpoint, stored: dict[str, Any], given: dict[str, Any], folder: object
) -> Settings:
    settings = vouched(stored, given, folder)
    return with_namesakes(settings) if checkpoint.version == 1 else settings


def _same_run(saved: Settings, given: dict[str, Any], folder: object) -> Settings:
    """Saved settings under the given ones, which may change nothing about the game."""
    settings = saved.replace(**_expanded(given))
    refuse_differences(saved, settings, PRACTICAL, folder)
    return settings


def _restore(checkpoint: Checkpoint, settings: Settings, classes: Sequence[type]) -> PursuitModel:
    model = _construct(checkpoint, settings, classes)
    checkpoint.load_history(model)
    checkpoint.load_players(model)  # last, so that nothing else touches what they remember
    return model


def _apply_new_parameters(model: PursuitModel, saved: Settings, settings: Settings) -> None:
    """Whatever an evader's constructor makes of a changed parameter overrides its saved memory."""
    teams = (build_team(each, "evader") for each in (saved, settings))
    for agent, old, new in zip(model.evaders, *teams, strict=True):
        if vars(old)[STARTED_WITH] != vars(new)[STARTED_WITH]:
            before = {name: fingerprint(value) for name, value in vars(old).items()}
            for name, value in vars(new).items():
                if fingerprint(value) != before.get(name):
                    vars(agent.strategy)[name] = value


def _differences(
    checkpoint: Checkpoint, model: PursuitModel, count: int | None = None
) -> list[str]:
    """How the first `count` players of an opened model may differ from those that were saved."""
    found = [f"the attribute {name!r} was not saved" for name in checkpoint.header["lost"]]
    if (code := checkpoint.header["code"]) and not _other_python(code):
        for before, now in zip(code["players"][:count], code_digests(model), strict=False):
            edited = [name for name in before if now.get(name, before[name]) != before[name]]
            found += [f"the code of {name} has been edited since it was saved" for name in edited]
    return list(dict.fromkeys(found))


def _other_python(code: dict[str, Any]) -> bool:
    return code["python"] != sys.implementation.cache_tag  # the digests are of bytecode


def _note(folder: object, differences: list[str]) -> None:
    for difference in differences:
        warnings.warn(f"{folder}: {difference}.", PursuitWarning, stacklevel=3)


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


@contextmanager
def open_run(run: Path, given: dict[str, Any]) -> Iterator[Checkpoint]:
    """The checkpoint of a run folder, or of a zip of one."""
    if run.is_file() and run.suffix.lower() == ".zip":
        limit = Settings.create(**{name: given[name] for name in given.keys() & {"max_memory"}})
        source = unzipped(run, CHECKPOINT, limit.max_memory)
    else:
        source = nullcontext(_checkpoint_of(run))
    with source as path, open_checkpoint(path) as checkpoint:
        yield checkpoint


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


def _is_portable(settings: Settings) -> bool:
    def learns(role: str) -> bool:
        return any(issubclass(class_of(role, kind), Learner) for kind in settings.team(role))

    portable = build(settings, "state", settings.state).portable
    return not learns("evader") and (portable or not learns("pursuer"))


def _construct(checkpoint: Checkpoint, settings: Settings, classes: Sequence[type]) -> PursuitModel:
    """A model and agents of the classes that were saved."""
    if checkpoint.version == 1:
        state = build(settings, "state", settings.state)
        kept = vars(state).keys() - {STARTED_WITH, *parameters_of(type(state))}
        if kept and not is_ours(type(state)):
            name = f"{type(state).__name__}.{min(kept)}"
            _note(name, ["a run of format 1 does not hold this attribute, so it starts afresh"])
    _note("In this run", checkpoint.header.get("notes", []))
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
