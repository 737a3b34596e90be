"""The gate through which every saved run is read, which is `open_run`.

A run may name Python code, and may come from anyone. While it is open, the only code that can load
is what the user has named.
"""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from ...agents.errors import InputError
from ...agents.pool import members_of
from ...agents.registry import REGISTRIES, only_named_code, require_named
from ...agents.support.shell import quoted
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import all_in, as_team, class_name, names_code, registry_for
from ...model.settings.run_names import RunName
from ...model.settings.settings import Settings
from ...model.settings.teams_as_text import as_kinds, as_typed_team
from ...model.subclasses import GAMES
from .archives import DAMAGE, open_arrays, unzipped
from .folder import CHECKPOINT, checkpoint_file
from .saved import Checkpoint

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
            _require_own_copies(checkpoint, run)
            with gate(checkpoint.settings, given, game, run):
                yield checkpoint
    except InputError:
        raise
    except (*DAMAGE, *_BAD_CONTENTS) as error:
        raise InputError(f"the checkpoint is damaged ({error}).", about=path) from error


def gate(stored: Keywords, given: Keywords, game: Any, source: object) -> AbstractContextManager:
    """Let only the code in `given` and `game` load. `stored` serves to say what else to name."""

    def refusal(setting: str, spec: str) -> str:
        parameters = [
            n for n in stored if Key(n).owner and (setting, spec) in _code_in({n: stored[n]})
        ]
        if parameters:
            flag, value = "--set", f"{parameters[0]}={spec}"
        elif setting in naming_code(stored):
            flag, value = f"--{setting}", as_typed_team(stored[setting])
        else:
            flag, value = f"--{setting}", spec
        return (
            f"{source} uses Python code that you have not named, and opening a run never runs "
            f"such code. If you trust it, name it yourself: {flag} {quoted(value)}"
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
            if isinstance(kind, RunName):
                yield from ((setting, file) for file in kind.code)
            elif names_code(kind):
                yield setting, kind


def _require_own_copies(checkpoint: Checkpoint, run: Path) -> None:
    """A run holds a copy of each trained player, so it has no need of another folder."""
    for setting in REGISTRIES:
        recipes = checkpoint.recipes(setting) if setting in ROLES else []
        copies = [name_in(recipe).without_code() for recipe in recipes]
        for kind in all_in(checkpoint.settings[setting]):
            if isinstance(kind, RunName) and not (kind.number and kind.without_code() in copies):
                raise InputError(
                    f"it has no copy of the trained {setting} that it names, and a saved "
                    "run cannot name a file.",
                    about=run,
                )


def as_the_user_names(stored: Keywords, given: Keywords, source: object) -> Settings:
    """Stored settings, with the user's own naming of each class, whose file may have moved."""
    named = code_named_again(stored, given)
    for name, kinds in named.items():
        setting = Key(name).name
        if names_other_classes(setting, stored[name], kinds):
            names = "+".join(_class_names(setting, stored[name]))
            raise InputError(f"{source} was trained with {names}.", about=name)
        team = as_team(as_kinds(setting, kinds))
        if name in ROLES and len(team) != stored[f"n_{name}s"]:  # all are of one class
            named[name] = team[0]
    return through_the_gate(stored | named)


def code_named_again(stored: Keywords, given: Keywords) -> Keywords:
    """What the user has given for the stored settings that name code."""
    return {setting: given[setting] for setting in naming_code(stored) if setting in given}


def naming_code(stored: Keywords) -> list[str]:
    """The settings that name a file or a module."""
    kinds = {name: value for name, value in stored.items() if registry_for(name, value)}
    return [name for name, value in kinds.items() if any(map(names_code, all_in(value)))]


def names_other_classes(setting: str, saved: Any, given: Any) -> bool:
    """Whether the user has named other classes than those that were saved."""
    return _class_names(setting, as_kinds(setting, given)) != _class_names(setting, saved)


def _class_names(setting: str, kinds: Any) -> list[str]:
    """For each agent, or once if all are alike."""
    names = ["|".join(class_name(setting, k) for k in members_of(each)) for each in as_team(kinds)]
    return names[:1] if len(set(names)) == 1 else names


def name_in(recipe: Keywords) -> RunName:
    """The name under which a trained player was taken from its run."""
    return RunName.read(recipe["name"], as_stored=True)
