"""Bring what an earlier release has stored up to date, as it is read. Its files do not change."""

from typing import Any

from . import format_1

Json = dict[str, Any]


def upgraded(header: Json, version: int) -> Json:
    """A checkpoint's header in the present format."""
    if version >= 4:
        return header
    header = format_1.upgraded(header, version)
    entries = [*header["players"], *header.get("members", [])]
    for recipe in (entry["trained"] for entry in entries if "trained" in entry):
        recipe["code"] = {"classes": _without_digests((recipe["code"] or {}).get("classes", {}))}
    code = header["code"] or {"players": [{}] * len(entries)}
    header["code"] = {
        "players": [*map(_without_digests, code["players"])],
        "game": _without_digests(code.get("game", {})),
    }
    return header


def _without_digests(classes: Json) -> Json:
    """Those of earlier formats were of bytecode, which tells nothing under another Python."""
    return dict.fromkeys(classes)
