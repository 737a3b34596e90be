"""Code that a folder names is run only if the user names it too."""

import shlex
from typing import Any

from ..agents.errors import InputError
from ..agents.registry import REGISTRIES
from ..model.settings.declaration import Settings
from ..model.settings.kinds import class_of, names_code
from ..model.settings.run_names import RunName, names_run


def require_named(stored: dict[str, Any], given: dict[str, Any], source: object) -> None:
    """Refuse stored settings that name code, unless the user has given each such setting."""
    for setting in naming_code(stored):
        if setting not in given:
            flag = shlex.quote("+".join(_listed(stored[setting])))
            raise InputError(
                f"{source} names code, which is never run on a folder's word alone. "
                f"If you trust it, name it yourself: --{setting} {flag}"
            )


def vouched(stored: dict[str, Any], given: dict[str, Any], source: object) -> Settings:
    """Stored settings, with any code that they name replaced by the user's own naming of it."""
    require_named(stored, given, source)
    for setting in naming_code(stored):
        names = _saved_class_names(setting, stored[setting])
        if _class_names(setting, given[setting]) != names:
            raise InputError(f"{setting}: {source} was trained with {'+'.join(names)}.")
    return Settings.create(**stored | {name: given[name] for name in naming_code(stored)})


def naming_code(stored: dict[str, Any]) -> list[str]:
    return [name for name in REGISTRIES if any(map(names_code, _listed(stored.get(name, ""))))]


def _listed(kinds: Any) -> list[Any]:
    return list(kinds) if isinstance(kinds, list | tuple) else [kinds]


def _class_names(setting: str, kinds: Any) -> list[str]:
    kinds = _listed(getattr(Settings.create(**{setting: kinds}), setting))
    return _collapsed([_run(kind) or class_of(setting, kind).__name__ for kind in kinds])


def _saved_class_names(setting: str, specs: Any) -> list[str]:
    """As `_class_names`, but without loading any file."""

    def name(spec: str) -> str:
        if names_code(spec):
            return spec.rpartition(":")[2].rpartition(".")[2]
        return class_of(setting, spec).__name__

    return _collapsed([_run(spec) or name(spec) for spec in _listed(specs)])


def _run(kind: Any) -> str | None:
    """A trained player goes by its run, wherever its code may now be."""
    return str(RunName.read(kind)._replace(code=())) if names_run(kind) else None


def _collapsed(names: list[str]) -> list[str]:
    return names[:1] if len(set(names)) == 1 else names


def is_another(setting: str, saved: Any, given: Any) -> bool:
    """Whether the user has named other classes than those that were saved."""
    return _class_names(setting, given) != _saved_class_names(setting, saved)
