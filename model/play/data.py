"""Frozen play as tables: a row for each episode, or for each step."""

from collections.abc import Generator
from typing import Any

import pandas as pd

from ...agents.knowledge import Sighting
from ...agents.player import PlayerAgent
from ..collector import EpisodeCollector
from ..pursuit_model import PursuitModel
from ..settings.declaration import FROZEN_EPISODES, Settings
from .evaluation import frozen

_FIGURES_AT_ONCE = 500_000  # in a block, which bounds the memory of writing a long table
_OF_LEARNING = ["epsilon_now", "alpha_now"]


def frozen_episodes(
    model: PursuitModel,
    episodes: int = FROZEN_EPISODES,
    seed: int = 0,
    step_limit: int | None = None,
) -> pd.DataFrame:
    """A row for each of the episodes over which `evaluate` takes its means. It changes nothing."""
    return pd.concat(episode_blocks(model, episodes, seed, step_limit), ignore_index=True)


def trajectories(
    model: PursuitModel, episodes: int = 1, seed: int = 0, step_limit: int | None = None
) -> pd.DataFrame:
    """A row for the start and for each step of the same episodes. It changes nothing."""
    return pd.concat(step_blocks(model, episodes, seed, step_limit), ignore_index=True)


def episode_blocks(
    model: PursuitModel, episodes: int, seed: int = 0, step_limit: int | None = None
) -> Generator[pd.DataFrame]:
    """`frozen_episodes`, a part at a time. The model is frozen until the last has been taken."""
    episodes, own = Settings.create(episodes=episodes).episodes, model.datacollector
    with frozen(model, seed, step_limit):
        collector = model.datacollector
        for name in own.additions() if isinstance(own, EpisodeCollector) else ():
            if name in own.model_reporters and name not in collector.model_vars:
                collector.add_reporter(name, own.model_reporters[name])
        for done in model.training(episodes):
            if done == episodes or len(collector) * len(collector.model_vars) > _FIGURES_AT_ONCE:
                yield collector.get_model_vars_dataframe().drop(columns=_OF_LEARNING)
                collector.truncate(0)


def step_blocks(
    model: PursuitModel, episodes: int, seed: int = 0, step_limit: int | None = None
) -> Generator[pd.DataFrame]:
    """`trajectories`, a part at a time. The model is frozen until the last has been taken."""
    episodes, rows = Settings.create(episodes=episodes).episodes, []
    with frozen(model, seed, step_limit):
        while model.episodes_done < episodes:
            number, acted = model.episodes_done + 1, []
            if model.episode.over:
                model.start_episode()
            else:
                acted = [agent for agent in model.players if not agent.caught]
                model.step()
            episode = model.episode
            row: dict[str, Any] = {"episode": number, "step": episode.steps}
            row["reward"] = episode.last_reward if acted else None
            for agent in model.players:
                row |= _columns_of(agent, agent in acted)
            rows.append(row)
            if model.episodes_done == episodes or len(rows) * len(row) > _FIGURES_AT_ONCE:
                types = {name: _type_of(name) for name in row}
                yield pd.DataFrame(rows).astype(types)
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
