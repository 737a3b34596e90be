"""The gate through which every saved run is read, which is `open_run`.

A run may name Python code, and may come from anyone. While it is open, the only code that can load
is what the user has named.
"""

import shlex
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.registry import REGISTRIES, only_named_code, require_named
from ...model.maps.map import BUILT_IN
from ...model.settings.declaration import Settings
from ...model.settings.keys import registry_for
from ...model.settings.kinds import ROLES, all_in, as_kinds, class_of, names_code, split_team
from ...model.settings.trained import RunName, names_run
from ...model.subclasses import GAMES
from .archives import DAMAGE, open_arrays, unzipped
from .checkpoint import Checkpoint
from .folder import CHECKPOINT, checkpoint_file

Keywords = dict[str, Any]
_BAD_CONTENTS = (AttributeError, LookupError, TypeError, ValueError, RecursionError)


@contextmanager
def open_run(run: Path, given: Keywords, game: Any = None) -> Iterator[Checkpoint]:
    """The checkpoint of a run folder, or of a zip of one. `given` and `game` are the user's.

    If it turns out to be damaged, the error names the file.
    """
    path = checkpoint_file(run)
    limit = Settings.create(**{name: given[name] for name in given.keys() & {"max_memory"}})
    try:
        with (
            unzipped(run, CHECKPOINT, limit.max_memory) if path == run else path.open("rb") as file,
            open_arrays(file, path, limit.max_memory) as arrays,
        ):
            checkpoint = Checkpoint(path, arrays)
            require_as_written(stored := checkpoint.header["settings"], run)
            _require_own_copies(checkpoint, run)
            with gate(stored, given, game, run):
                yield checkpoint
    except InputError:
        raise
    except (*DAMAGE, *_BAD_CONTENTS) as error:
        raise InputError(f"the checkpoint is damaged ({error}).", about=path) from error


def gate(stored: Keywords, given: Keywords, game: Any, source: object) -> AbstractContextManager:
    """Let only the code in `given` and `game` load. `stored` serves to say what else to name."""

    def refusal(setting: str, spec: str) -> str:
        parameters = [n for n in stored if "." in n and (setting, spec) in _code_in({n: stored[n]})]
        if parameters:
            flag, value = "--set", f"{parameters[0]}={spec}"
        elif setting in naming_code(stored):
            flag, value = f"--{setting}", "+".join(_as_list(stored[setting]))
        else:
            flag, value = f"--{setting}", spec
        return (
            f"{source} uses Python code that you have not named, and opening a run never runs "
            f"such code. If you trust it, name it yourself: {flag} {shlex.quote(value)}"
        )

    named = [spec for _, spec in _code_in(given)]
    if isinstance(game, str) and ":" in game:
        named.append(GAMES.normalise(game))
    return only_named_code(named, refusal)


def through_the_gate(keywords: Keywords) -> Settings:
    """Settings that may be used once the gate has gone, as all the code in them has passed it."""
    for setting, spec in _code_in(keywords):
        require_named(setting, spec)
    return Settings.create(**keywords)


def _code_in(keywords: Keywords) -> Iterator[tuple[str, str]]:
    """Each class, or whole file, that some keywords name, with the setting that it is for."""
    for name, value in keywords.items():
        setting = registry_for(name, value) or ""
        for kind in all_in(as_kinds(setting, value)) if setting else ():
            if names_run(kind):
                yield from ((setting, file) for file in RunName.read(kind).code)
            elif isinstance(kind, str) and names_code(kind):
                yield setting, kind


def require_own_map(stored: Keywords, source: object) -> None:
    """A run holds its map's rows, or a built-in name. Any other text would be read as a path."""
    if isinstance(name := stored.get("map"), str) and name not in BUILT_IN:
        raise InputError("its map is a path, and a saved run cannot name a file.", about=source)


def require_as_written(stored: Keywords, source: object) -> None:
    """Refuse settings that we never write, and that could be read in more than one way."""
    require_own_map(stored, source)
    for setting in (name for name in stored if registry_for(name, stored[name])):
        for kind in _as_list(stored[setting]) if setting in REGISTRIES else [stored[setting]]:
            if not isinstance(kind, str) or split_team(kind) != [kind]:
                raise InputError(f"{source} is damaged: {kind!r:.200} is not one {setting}'s name.")


def _require_own_copies(checkpoint: Checkpoint, run: Path) -> None:
    """A run holds a copy of each trained player, so it has no need of another folder."""
    for setting in REGISTRIES:
        recipes = checkpoint.recipes(setting) if setting in ROLES else []
        copies = [RunName.read(recipe["name"]).without_code() for recipe in recipes]
        for kind in filter(names_run, all_in(checkpoint.header["settings"][setting])):
            if not (name := RunName.read(kind)).number or name.without_code() not in copies:
                raise InputError(
                    f"it has no copy of the trained {setting} that it names, and a saved "
                    "run cannot name a file.",
                    about=run,
                )


def as_the_user_names(stored: Keywords, given: Keywords, source: object) -> Settings:
    """Stored settings, with the user's own naming of each class, whose file may have moved."""
    named = code_named_again(stored, given)
    for name, kinds in named.items():
        setting = name.rpartition(".")[2]
        if names_other_classes(setting, stored[name], kinds):
            names = "+".join(_saved_class_names(setting, stored[name]))
            raise InputError(f"{source} was trained with {names}.", about=name)
    return through_the_gate(stored | named)


def code_named_again(stored: Keywords, given: Keywords) -> Keywords:
    """What the user has given for the stored settings that name code."""
    return {setting: given[setting] for setting in naming_code(stored) if setting in given}


def naming_code(stored: Keywords) -> list[str]:
    """The settings that name a file or a module."""
    kinds = {name: value for name, value in stored.items() if registry_for(name, value)}
    return [name for name, value in kinds.items() if any(map(names_code, all_in(value)))]


def _as_list(kinds: Any) -> list[Any]:
    return list(kinds) if isinstance(kinds, list | tuple) else [kinds]


def names_other_classes(setting: str, saved: Any, given: Any) -> bool:
    """Whether the user has named other classes than those that were saved."""
    names = _once_if_alike(
        [
            "|".join(_run_name(each) or class_of(setting, each).__name__ for each in all_in(kind))
            for kind in _as_list(as_kinds(setting, given))
        ]
    )
    return names != _saved_class_names(setting, saved)


def class_name(spec: str) -> str:
    """The name of the class in `file.py:Class` or `module:Outer.Class`."""
    return spec.rpartition(":")[2].rpartition(".")[2]


def _saved_class_names(setting: str, specs: Any) -> list[str]:
    def name(spec: str) -> str:
        return class_name(spec) if names_code(spec) else class_of(setting, spec).__name__

    return _once_if_alike(
        [
            "|".join(_run_name(each) or name(each) for each in all_in(spec))
            for spec in _as_list(specs)
        ]
    )


def _run_name(kind: Any) -> str | None:
    """A trained player goes by its run, wherever its code may now be."""
    return str(RunName.read(kind).without_code()) if names_run(kind) else None


def _once_if_alike(names: list[str]) -> list[str]:
    return names[:1] if len(set(names)) == 1 else names
