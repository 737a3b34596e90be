"""Set-ups that show what the laboratory is for, or mend a run, each in one click."""

from typing import Any, NamedTuple

from ...agents.player import PlayerAgent
from ...model.settings.declaration import SETTINGS
from ...model.settings.keys import Key
from ...model.settings.settings import Settings
from ..session.background import Stage
from ..session.recorder import has_own_rates
from ..session.session import LongJob, Session, Work
from . import changing, playing, training

_WATCHED_TICKS, _TICKS_A_STEP = 72, 3  # the page ticks 20 times a second
_MEASURED_AT_FIRST = 500  # episodes
_SLOWED = "at three quarters of the pursuer's speed"


class Scene(NamedTuple):
    title: str
    summary: str
    settings: dict[str, Any]
    episodes: int
    your_role: str | None = None
    """The side that the visitor takes once the training is over. With none, the trained play on."""


SCENES = {
    "thesis": Scene(
        "The thesis",
        "One pursuer learns for 10,000 episodes to catch an evader that runs straight away.",
        {"preset": "thesis"},
        10_000,
    ),
    "corner": Scene(
        "Two corner a dodger",
        "One pursuer never catches this evader. Two learn to corner it.",
        {"preset": "research", "n_pursuers": 2, "evader": "dodge"},
        200_000,
    ),
    "town": Scene(
        "A large map",
        "Two pursuers that chase and search from the start learn to close in from both sides.",
        {"preset": "portable", "map": "rooms:36x28:11", "n_pursuers": 2, "evader": "dodge"},
        1_000,
    ),
    "run": Scene(
        "Run from it yourself",
        f"A pursuer learns to catch an evader that moves {_SLOWED}.",
        {"preset": "research", "evader": "dodge", "evader_speed": 0.75},
        100_000,
        "evader",
    ),
    "perfect": Scene(
        "The perfect evader",
        f"The evader plays perfectly, {_SLOWED}. A pursuer that sees through walls learns this "
        "one's habits. Worst case finds an evader that knows the pursuer's, and lasts longer.",
        {"preset": "research", "state": "full", "evader": "perfect", "evader_speed": 0.75},
        100_000,
        "pursuer",
    ),
    "cops": Scene(
        "Cops and robbers",
        "The sides move in turn, and all see everything. Two cops learn to trap a perfect robber.",
        {"preset": "research", "map": "streets:20:2", "turns": True, "stay": True}
        | {"n_pursuers": 2, "state": "joint", "share_q": True, "evader": "perfect"},
        20_000,
        "pursuer",
    ),
}


def scene(session: Session, name: str) -> None:
    """It asks nothing if the model is only what a scene has made, since that can be had again."""
    chosen, options, old = SCENES[name], session.options.settings, session.experiment
    settings = Settings.create(**chosen.settings, seed=options.seed, max_memory=options.max_memory)

    old_episodes, is_a_scenes = old.episodes, old.is_a_scenes

    def end() -> None:
        if chosen.your_role:
            playing.take_over(session, chosen.your_role)
        else:
            playing.play(session)

    def begin() -> None:
        changing.undo(session)
        if is_a_scenes and old_episodes:
            session.earlier.pop()
        for earlier in session.earlier:
            earlier.hidden = True
        experiment = session.experiment
        experiment.story, experiment.is_a_scenes = chosen.summary, True
        session.options.memory.reserve(session, experiment.model.check_memory(chosen.episodes))
        session.job = LongJob("The scene", _before_and_after(session, chosen), chosen.episodes, end)

    title = f"The scene “{chosen.title}”"
    changing.propose(session, title, settings, begin, asks=not is_a_scenes)


def _before_and_after(session: Session, chosen: Scene) -> Work:
    experiment = session.experiment
    experiment.story = f"{chosen.summary} This is how it goes untrained."
    try:
        experiment.frozen = shown = playing.frozen_recorder(session, 0)
        for tick in range(_WATCHED_TICKS):
            shown.advance(int(tick % _TICKS_A_STEP == 0))
            yield Stage("Untrained", tick / _WATCHED_TICKS)
    finally:
        experiment.story, experiment.frozen = chosen.summary, None
    yield from training.evaluation(experiment, _MEASURED_AT_FIRST)
    before, experiment.evaluation = experiment.evaluation, None
    yield from training.training(session, chosen.episodes)
    yield from training.evaluation(experiment)
    assert before and experiment.evaluation
    then, now = before.metrics, experiment.evaluation.metrics
    who = "the pursuers" if len(experiment.model.pursuers) > 1 else "the pursuer"
    experiment.story += (
        f" With learning off, {who} caught {then['capture_rate']:.0%} at first, and now "
        f"{now['capture_rate']:.0%}; a chase took {then['mean_steps']:.0f} steps, and now "
        f"{now['mean_steps']:.0f}."
    )
    experiment.story += f" Now you play the {chosen.your_role}." if chosen.your_role else ""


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
