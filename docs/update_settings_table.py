"""Rewrite the tables in settings.md from the declaration of the settings."""

import re
from pathlib import Path

from pursuit.batch.cli.options import choices_of, default_of
from pursuit.model.settings.declaration import SETTINGS
from pursuit.model.settings.presets import PRESETS

PAGE = Path(__file__).with_name("settings.md")


def values_of(name: str) -> str:
    if choices := choices_of(name):
        return ", ".join(f"`{choice}`" for choice in choices)
    signs = {"ge": "≥", "gt": ">", "le": "≤", "lt": "<"}
    bounds = [
        (sign, getattr(b, key, None))
        for b in SETTINGS[name].metadata
        for key, sign in signs.items()
    ]
    limits = [
        f"{sign} {value:,}".replace(f"{2**63:,}", "2⁶³")
        for sign, value in bounds
        if value is not None
    ]
    return ", ".join(limits) or ("on, off" if SETTINGS[name].annotation is bool else "any number")


def _table(header: list[str], rows: list[list[object]]) -> str:
    lines = header, ["---"] * len(header), *rows
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def tables() -> list[str]:
    settings = [
        [f"`{name}`", field.description, values_of(name), default_of(name)]
        for name, field in SETTINGS.items()
    ]
    defaults = {name: field.default for name, field in SETTINGS.items()}
    presets = [
        [f"`{preset}`", ", ".join(f"`{name}={value}`" for name, value in changed.items())]
        for preset in PRESETS
        if (changed := {n: v for n, v in PRESETS[preset].items() if v != defaults.get(n)})
    ]
    return [
        _table(["Setting", "Meaning", "Values", "Default"], settings),
        _table(["Preset", "Its settings"], presets),
    ]


if __name__ == "__main__":
    text = PAGE.read_text(encoding="utf-8")
    for table in tables():
        text = re.sub(re.escape(table.splitlines()[0][:11]) + r".*\n(\|.*\n)*", table, text)
    PAGE.write_text(text, encoding="utf-8")
