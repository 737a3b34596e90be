"""All that the page shows of one step, kept so that it can be shown again."""

from typing import Any, NamedTuple, Self

from ...agents.player import PlayerAgent
from ...model.pursuit_model import PursuitModel


class Pose(NamedTuple):
    role: str
    number: int
    trail: tuple[int, ...]
    """The latest cells, ending with the one that the agent is on."""
    caught: bool
    is_viewer: bool


class Mind(NamedTuple):
    """A learner's values, and its last and next move. A move is (action, exploring)."""

    values: list[float]
    visits: int | None
    """None for a learner that has weights, and no count for each state."""
    last: tuple[int, bool] | None
    plan: tuple[int, bool] | None
    knowledge: Any
    """None once the learner has no opponent left."""


class Moment(NamedTuple):
    episode: int
    step: int
    reward: float
    over: bool
    caught: bool
    epsilon: float
    alpha: float
    poses: list[Pose]
    eyes: list[int]
    """The cells whose sight is shown."""
    last_seen: list[int]
    """Where opponents that are out of sight are taken to be."""
    minds: list[Mind | None]
    """One for each pursuer."""

    @classmethod
    def of(cls, model: PursuitModel, viewer: PlayerAgent | None = None) -> Self:
        """The model as it is now. With a `viewer`, it holds only what that agent knows."""
        episode = model.episode
        watchers = [viewer] if viewer else model.pursuers
        shares = viewer in model.pursuers and model.settings.share_sight
        hidden = {
            other: sighting.cell
            for other, sighting in (viewer.sightings.items() if viewer else ())
            if not (sighting.in_sight or other.caught or episode.over)
        }
        remembered = {
            sighting.cell
            for agent in watchers
            for other, sighting in agent.sightings.items()
            if not (sighting.in_sight or other.caught or episode.caught)
            and other not in agent.never_noticed
        }
        return cls(
            episode=model.episodes_done + (not episode.over),
            step=episode.steps,
            reward=episode.reward,
            over=episode.over,
            caught=bool(episode.caught),
            epsilon=model.epsilon * model.learning,
            alpha=model.alpha * model.learning,
            poses=[_pose(agent, viewer) for agent in model.players if agent not in hidden],
            eyes=[agent.cell for agent in (model.pursuers if shares else watchers)],
            last_seen=sorted(remembered),
            minds=[None if viewer else _mind(agent) for agent in model.pursuers],
        )


def _pose(agent: PlayerAgent, viewer: PlayerAgent | None) -> Pose:
    told = viewer is None or viewer.role == agent.role  # a trail gives away an unseen path
    trail = (*list(agent.trail)[:-1], agent.cell) if told else (agent.cell,)
    return Pose(agent.role, agent.number, trail, agent.caught, agent is viewer)


def _mind(agent: PlayerAgent) -> Mind | None:
    if agent.q_table is None:
        return None
    last = None if agent.action is None else (agent.action, agent.exploring)
    if not agent.opponents:
        return Mind([], 0, last, None, None)
    visits = None if agent.visits is None else int(agent.visits[agent.state])
    return Mind([*map(float, agent.action_values())], visits, last, agent.plan, agent.knowledge)
