"""Settings as TOML files."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import tomli_w

from ...agents.errors import InputError
from ...agents.registry import REGISTRIES
from ..maps.reading import as_map
from ..text_input import read_toml
from .declaration import UNLIMITED
from .keys import Key, tidy_name
from .kinds import registry_for
from .settings import Settings
from .teams_as_text import as_kinds, as_stored

SUBCLASSES = "made_with_subclasses"
"""A run's file has this key if its settings alone do not describe its game."""
HISTORY = ("ancestry", "changes")
"""A run's file has one of these keys if its settings alone would not repeat it."""


def made_with_subclasses(path: Path, names: list[str]) -> InputError:
    listed = ", ".join(names)
    return InputError(
        f"this run was made with your own {listed}, and its settings alone would play "
        f"other rules. Name its model with --game FILE.py:Class, or open it from Python, with "
        f"load_run(folder, classes=[{listed}]).",
        about=path,
    )


class ConfigFile:
    """A TOML file of settings. Paths in it are relative to it, and messages give the line."""

    def __init__(self, path: Path, walls: str | None = None) -> None:
        self.path = path
        self.contents, self._lines = read_toml(path)
        self.walls = walls or self.entries(self.contents).get("walls")

    def settings(self, besides: tuple[str, ...] = ()) -> dict[str, Any]:
        """The file's settings as checked keywords. The names in `besides` are passed over."""
        entries = self.entries(self.contents)
        if told := [name for name in HISTORY if name in entries and name not in besides]:
            raise InputError(
                f"its `{told[0]}` shows that these settings alone did not make that "
                "run, so they would not repeat it. To use them anyway, copy them without it.",
                about=self.path,
            )
        if SUBCLASSES in entries and SUBCLASSES not in besides:
            raise made_with_subclasses(self.path, str(entries[SUBCLASSES]).split(", "))
        return {
            name: self.checked(name, value)
            for name, value in entries.items()
            if Key(name).field not in besides
        }

    def entries(self, table: dict[str, Any]) -> dict[str, Any]:
        """A table by tidied names, with TOML's nested form of `evader.fear` made flat."""
        flat: dict[str, Any] = {}
        for key, value in table.items():
            name = str(tidy_name(key))
            found = {name: value}
            if isinstance(value, dict) and name.split(".")[0] in REGISTRIES:
                found = self.entries({f"{name}.{part}": inner for part, inner in value.items()})
            with self.blaming(name):
                if twice := found.keys() & flat.keys():
                    raise InputError(f"{twice.pop()} is given twice.")
            flat |= found
        return flat

    def checked(self, name: str, value: Any) -> Any:
        if name == "walls":
            return value  # it is checked with the map
        with self.blaming(name):
            if name == "map":
                value = as_map(value, self.path.parent, self.walls)
            elif setting := registry_for(name, value):
                value = as_kinds(setting, value, self.path.parent)
            Settings.each_checked(**{name: value})
        return value

    @contextmanager
    def blaming(self, name: str) -> Iterator[None]:
        """Add the file, and the line that sets `name`, to any complaint."""
        try:
            yield
        except InputError as error:
            keys = (tidy_name(re.sub(r"""["'\[\]]|=.*""", "", line)) for line in self._lines)
            line = next((f", line {n}" for n, key in enumerate(keys, 1) if key == name), "")
            raise InputError(str(error), about=f"{self.path}{line}") from None


def plain_settings(settings: Settings) -> dict[str, Any]:
    """Settings whose kinds are all text, as values that TOML and JSON can hold."""
    values = settings.keywords()
    game_map = settings.map
    values["map"] = game_map.name if game_map.is_built_in else game_map.stored()
    if settings.sight_range is None:
        values["sight_range"] = UNLIMITED
    return {name: as_stored(value) for name, value in values.items() if value is not None}


def settings_toml(settings: Settings) -> str:
    """A file that stands alone: a map that is not built in is written out in full."""
    values, table = plain_settings(settings), ""
    if not settings.map.is_built_in:
        # TOML's libraries take a step for each character, except in reading single quotes.
        stored = values.pop("map")
        rows = "".join(f"    '{row}',\n" for row in stored.pop("rows"))
        table = f"\n[map]\n{tomli_w.dumps(stored)}rows = [\n{rows}]\n"
    try:
        return tomli_w.dumps(values) + table
    except TypeError as error:
        names = ", ".join(settings.parameters)
        raise InputError(f"The parameters {names} cannot all be saved: {error}.") from None
