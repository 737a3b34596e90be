"""Set-ups that show what the laboratory is for, or mend a run, each in one click."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ...agents.player import PlayerAgent
from ...model.maps.map import Map
from ...model.settings.declaration import SETTINGS
from ...model.settings.keys import Key
from ...model.settings.settings import Settings
from ..session.recorder import has_own_rates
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
        "Two pursuers that generalise hunt through a town. Zoom in, and drag the board.",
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
    "perfect": Scene(
        "The perfect evader",
        "No evader can last longer. Minimax-Q trains against it, and then you try.",
        {"preset": "minimax", "evader": "perfect", "evader_speed": 0.75, "epsilon": 0.1},
        100_000,
        lambda session: playing.take_over(session, "pursuer"),
    ),
}


def scene(session: Session, name: str) -> None:
    chosen, options = SCENES[name], session.options.settings
    settings = Settings.create(**chosen.settings, seed=options.seed, max_memory=options.max_memory)

    def begin() -> None:
        changing.undo(session)
        session.experiment.story = chosen.summary
        training.start_training(session, chosen.episodes, lambda: chosen.then(session))

    changing.propose(session, f"The scene “{chosen.title}”", settings, begin)


def lowest_alpha_for(agent: PlayerAgent) -> float:
    """A floor under α with which this learner would go on learning."""
    return min(SETTINGS["alpha_min"].default, agent.own.alpha / 4)


def keep_learning(session: Session) -> None:
    """Train as long again from the start, with a floor under the α that has decayed to nothing."""
    old = session.experiment
    if agent := old.stalled:
        name = (
            Key.of(agent.role, agent.number, "alpha_min") if has_own_rates(agent) else "alpha_min"
        )
        settings, count = old.settings.replace(**{name: lowest_alpha_for(agent)}), old.episodes
        changing.propose(
            session, "Training again", settings, lambda: training.start_training(session, count)
        )


COMMANDS = (scene, keep_learning)
