"""Frozen play as tables: a row for each episode, or for each step."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from ..agents.knowledge import Sighting
from ..agents.player import PlayerAgent
from . import evaluation
from .collector import ESCAPED
from .evaluation import FrozenLoop, FrozenPlay, Progress, playing
from .pursuit_model import PursuitModel
from .settings.declaration import FROZEN_EPISODES

_OF_LEARNING = ["epsilon_now", "alpha_now"]


def frozen_episodes(
    model: PursuitModel,
    episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    step_limit: int | None = None,
) -> pd.DataFrame:
    """A row for each of the episodes over which `evaluate` takes its means. It changes nothing."""
    with reporting(model, FrozenPlay(episodes, step_limit, seed)) as loop:
        return pd.concat(episode_blocks(loop), ignore_index=True)


def trajectories(
    model: PursuitModel, episodes: int = 1, seed: int = 0, step_limit: int | None = None
) -> pd.DataFrame:
    """A row for the start and for each step of the same episodes. It changes nothing."""
    with playing(model, FrozenPlay(episodes, step_limit, seed)) as loop:
        return pd.concat(step_blocks(loop), ignore_index=True)


@contextmanager
def reporting(model: PursuitModel, way: FrozenPlay) -> Iterator[FrozenLoop]:
    """`playing`, with the columns that the user has added to the model's record."""
    own = model.episode_record
    with playing(model, way) as loop:
        for name in own.additions():
            if name in own.model_reporters and name not in loop.record.model_vars:
                loop.record.add_reporter(name, own.model_reporters[name])
        yield loop


def episode_blocks(loop: FrozenLoop, progress: Progress | None = None) -> Iterator[pd.DataFrame]:
    """`frozen_episodes`, a part at a time. Only rules of a user's own can have escapes."""
    for rows in loop.blocks():
        if progress:
            progress(loop.model.episodes_done)
        if rows is not None:
            if not (loop.model.has_plain_rules() or "escaped" in rows):
                rows["escaped"] = rows[ESCAPED]
            yield rows.drop(columns=[*_OF_LEARNING, ESCAPED])


def step_blocks(loop: FrozenLoop, progress: Progress | None = None) -> Iterator[pd.DataFrame]:
    """`trajectories`, a part at a time."""
    model, rows, acted = loop.model, [], []
    for episode in loop.steps():
        number = model.episodes_done + (not episode.over)
        row: dict[str, Any] = {"episode": number, "step": episode.steps}
        row["reward"] = episode.last_reward if acted else None
        for agent in model.players:
            row |= _columns_of(agent, agent in acted)
        rows.append(row)
        acted = [agent for agent in model.players if not (agent.caught or episode.over)]
        if progress and episode.over:
            progress(number)
        is_full = len(rows) * len(row) > evaluation.FIGURES_AT_ONCE
        if is_full or model.episodes_done == loop.episodes:
            yield pd.DataFrame(rows).astype({name: _type_of(name) for name in row})
            rows = []


def _columns_of(agent: PlayerAgent, acted: bool) -> dict[str, Any]:
    """Once the game is over for an agent, it looks no more, and so what it knew is left empty."""
    x, y = agent.model.board.positions[agent.cell]
    looked = not agent.caught and bool(agent.opponents)
    columns = {"cell": agent.cell, "x": x, "y": y, "action": agent.action if acted else None}
    if agent.role == "evader":
        columns["caught"] = agent.caught
    columns |= _sighting("target", agent.knowledge.target if looked else None)
    model: Any = agent.model
    others = model.evaders if agent.role == "pursuer" else model.pursuers
    for other in others if len(others) > 1 else ():
        known = agent.sightings[other] if looked and not other.caught else None
        columns |= _sighting(f"{other.role}_{other.number}", known)
    return {f"{agent.role}_{agent.number}_{name}": value for name, value in columns.items()}


def _sighting(whom: str, sighting: Sighting | None) -> dict[str, Any]:
    cell, (x, y), in_sight = sighting or (None, (None, None), None)
    return {f"{whom}_cell": cell, f"{whom}_x": x, f"{whom}_y": y, f"{whom}_in_sight": in_sight}


def _type_of(column: str) -> str:
    """Types that allow empty values, and are the same in every block."""
    if column.endswith(("_in_sight", "_caught")):
        return "boolean"
    return {"episode": "int64", "step": "int64", "reward": "float64"}.get(column, "Int64")
