"""Frozen play as tables: a row for each episode, or for each step."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from ...agents.base import other_side
from ...agents.natures import Nature
from ..game.changed_rules import OF_THE_VALUE, changed_rule
from ..game.collector import ESCAPED
from ..game.step_log import ACTION, CAUGHT, CELL, EPISODE, NOTHING, REWARD, STEP, TARGET, Steps
from ..pursuit_model import PursuitModel
from ..settings.declaration import FROZEN_EPISODES
from . import evaluation
from .evaluation import FrozenLoop, FrozenPlay, Progress, playing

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
            if changed_rule(loop.model, OF_THE_VALUE | Nature.PAYING) and "escaped" not in rows:
                rows["escaped"] = rows[ESCAPED]
            yield rows.drop(columns=[*_OF_LEARNING, ESCAPED])


def step_blocks(loop: FrozenLoop, progress: Progress | None = None) -> Iterator[pd.DataFrame]:
    """`trajectories`, a part at a time."""
    for steps in loop.logged_steps():
        if progress:
            progress(loop.model.episodes_done)
        if steps is not None:  # one episode may be longer than a block
            size = max(1, evaluation.NUMBERS_AT_ONCE // steps.players[0].size)
            for start in range(0, len(steps.game), size):
                part = slice(start, start + size)
                yield _table(loop.model, Steps(steps.game[part], steps.players[part]))


def _table(model: PursuitModel, steps: Steps) -> pd.DataFrame:
    """Once the game is over for an agent, it looks no more, and so what it knew is left empty."""
    game, xy, game_map = steps.game, model.board.xy, model.settings.map
    names = pd.array(game_map.nodes, "string") if game_map.nodes else None
    table: dict[str, Any] = {
        "episode": game[:, EPISODE].astype(np.int64),
        "step": game[:, STEP].astype(np.int64),
        "reward": np.where(game[:, STEP] > 0, game[:, REWARD], np.nan),
    }
    is_caught = dict(zip(model.players, steps.players[:, :, CAUGHT].T == 1, strict=True))
    all_caught = np.logical_and.reduce([is_caught[evader] for evader in model.evaders])
    never = np.zeros(len(game), bool)
    for agent, own in zip(model.players, steps.players.transpose(1, 2, 0), strict=True):
        columns = _place(xy, names, own[CELL], never)
        columns["action"] = _with_gaps(own[ACTION], own[ACTION] == NOTHING)
        if agent.role == "evader":
            columns["caught"] = _with_gaps(is_caught[agent], never)
        others = other_side(agent)
        is_over = is_caught[agent] | all_caught
        sightings = {"target": is_over}
        if len(others) > 1:
            sightings |= {f"{o.role}_{o.number}": is_over | is_caught[o] for o in others}
        for index, (whom, is_empty) in enumerate(sightings.items()):
            cells, in_sight = own[TARGET + 2 * index], own[TARGET + 2 * index + 1] == 1
            seen = _place(xy, names, cells, is_empty) | {"in_sight": _with_gaps(in_sight, is_empty)}
            columns |= {f"{whom}_{name}": values for name, values in seen.items()}
        table |= {f"{agent.role}_{agent.number}_{name}": each for name, each in columns.items()}
    return pd.DataFrame(table, copy=False)


def _place(xy: Any, names: Any, cells: Any, is_empty: Any) -> dict[str, Any]:
    parts = {"cell": cells, "x": xy[cells, 0], "y": xy[cells, 1]}
    columns = {name: _with_gaps(values, is_empty) for name, values in parts.items()}
    if names is not None:
        columns["node"] = names.take(np.where(is_empty, -1, cells), allow_fill=True)
    return columns


def _with_gaps(values: Any, is_empty: Any) -> Any:
    """A column of a type that allows empty values, and so is the same in every block."""
    kind = pd.arrays.BooleanArray if values.dtype == bool else pd.arrays.IntegerArray
    return kind(values, is_empty, copy=True)
