"""Set-ups that show what the laboratory is for, each in one click."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...model.maps.reading import Map
from ...model.settings.declaration import Settings
from ..session.session import Session
from . import changing, playing, training


class Scene(NamedTuple):
    title: str
    summary: str
    settings: dict[str, Any]
    episodes: int
    """How long it trains, before `then`."""
    then: Callable[[Session], None] = playing.play


def _town(blocks: int = 8, block: int = 6) -> Map:
    """Streets on a grid, between houses of random sizes."""
    rng = np.random.default_rng(3)
    marks = np.full((blocks * block + 1,) * 2, ".")
    for row, column in np.ndindex(blocks, blocks):
        top, left = row * block + 1, column * block + 1
        height, width = rng.integers(2, block, size=2)
        marks[top : top + height, left : left + width] = "#"
    return Map(tuple(map("".join, marks)), "town")


SCENES = {
    "thesis": Scene(
        "The thesis",
        "One SARSA pursuer learns for 10,000 episodes to catch an evader that flees.",
        {"preset": "thesis"},
        10_000,
    ),
    "corner": Scene(
        "Two corner a dodger",
        "One pursuer never catches the evader dodge. Two learn to corner it.",
        {"preset": "research", "n_pursuers": 2, "evader": "dodge"},
        200_000,
    ),
    "town": Scene(
        "A large map",
        "Two pursuers that generalise learn to hunt through a town. Zoom in, and drag the board.",
        {"preset": "portable", "map": _town(), "n_pursuers": 2, "evader": "flee"},
        1_000,
    ),
    "run": Scene(
        "Run from it yourself",
        "A pursuer is trained, and then you are the evader.",
        {"preset": "tuned"},
        2_000,
        lambda session: playing.take_over(session, "evader"),
    ),
}


def scene(session: Session, name: str) -> None:
    chosen, options = SCENES[name], session.options.settings
    settings = Settings.create(**chosen.settings, seed=options.seed, max_memory=options.max_memory)

    def begin() -> None:
        changing.undo(session)
        training.start_training(session, chosen.episodes, lambda: chosen.then(session))

    changing.propose(session, f"The scene “{chosen.title}”", settings, begin)


COMMANDS = (scene,)
