"""Rewrite the table in settings.md from the declaration of the settings."""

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


def table() -> str:
    others = [preset for preset in PRESETS if PRESETS[preset]]
    header = ["Setting", "Meaning", "Values", "Default", *(f"`{preset}`" for preset in others)]
    rows = [
        [f"`{name}`", field.description, values_of(name), default_of(name)]
        + [PRESETS[preset].get(name, "") for preset in others]
        for name, field in SETTINGS.items()
    ]
    return "".join(
        f"| {' | '.join(map(str, row))} |\n" for row in (header, ["---"] * len(header), *rows)
    )


if __name__ == "__main__":
    text = re.sub(r"\| Setting \|.*\n(\|.*\n)*", table(), PAGE.read_text(encoding="utf-8"))
    PAGE.write_text(text, encoding="utf-8")
