"""What waits for the visitor: messages, questions, and maps that are not yet in use."""

from typing import Any

from ..commands.previewing import is_image
from ..session.session import Session
from ..session.starts import missing_starts
from . import counted, number
from .board import terrain_of

Data = dict[str, Any]


def header_of(session: Session) -> Data:
    question, upload, episodes = session.question, session.upload, session.experiment.episodes
    return {
        "message": session.message,
        "question": question and question.change,
        "trained": question and counted(episodes, "episode"),
        "wanted": upload and [upload.number, upload.received],
        "unsaved": episodes > session.saved or bool(session.drawn or session.experiment.sketch),
    }


def preview_of(session: Session) -> Data | None:
    if not (preview := session.preview):
        return None
    game_map, advice = preview.map, []
    if preview.preset:
        advice.append(f"the preset {preview.preset}")
    if preview.step_limit:
        advice.append(f"a limit of {number(preview.step_limit)} steps")
    return {
        "name": preview.name,
        "is_image": is_image(preview),
        "walls": preview.walls,
        "excerpt": preview.walls is not None and _excerpt(preview.data),
        "fault": preview.fault,
        "terrain": game_map and terrain_of(game_map),
        "floor": game_map
        and counted(game_map.free_cells, "node" if game_map.nodes else "floor cell"),
        "advice": " and ".join(advice),
        "portable": bool(preview.preset),
    }


def _excerpt(data: bytes) -> str:
    lines = data[:20_000].decode("utf-8-sig", errors="replace").splitlines()
    return "\n".join(line[:60] for line in lines[:4])


def unused_starts_of(session: Session) -> list[Data]:
    """What keeps the painted start cells from being used."""
    sketch, settings = session.experiment.sketch, session.experiment.settings
    return [
        {"role": role, "agents": len(settings.team(role)), "more": counted(count, "more cell")}
        for role, count in (missing_starts(sketch, settings) if sketch else {}).items()
    ]
