"""A frame for each step of the model on show, so that the page can rewind an episode."""

from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from ...agents.board import Position
from ...agents.player import PlayerAgent
from ...agents.support.cloning import clone
from ...agents.wall import WallAgent
from ...model.evaluation import frozen
from ...model.pursuit_model import PursuitModel

_MOST_POSES = 4000  # which is 2,000 steps of one against one


class Pose(NamedTuple):
    role: str
    number: int
    trail: tuple[int, ...]
    """The latest cells, ending with the one that the agent is on."""
    caught: bool
    is_viewer: bool


class Decision(NamedTuple):
    """A learner's values, and its last and next move. A move is (action, exploring)."""

    values: list[float]
    visits: int | None
    """None for a learner that has weights, and no count for each state."""
    last: tuple[int, bool] | None
    plan: tuple[int, bool] | None
    knowledge: Any
    """None once the learner has no opponent left."""


class Frame(NamedTuple):
    """All that the page shows of one step."""

    episode: int
    step: int
    reward: float
    over: bool
    caught: bool
    epsilon: float
    alpha: float
    poses: list[Pose]
    seen_from: list[int]
    """The cells whose sight is shown."""
    last_seen: list[int]
    """Where opponents that are out of sight are taken to be."""
    decisions: list[Decision | None]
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
            seen_from=[agent.cell for agent in (model.pursuers if shares else watchers)],
            last_seen=sorted(remembered),
            decisions=[None if viewer else _decision(agent) for agent in model.pursuers],
        )


def _pose(agent: PlayerAgent, viewer: PlayerAgent | None) -> Pose:
    told = viewer is None or viewer.role == agent.role  # a trail gives away an unseen path
    trail = (*list(agent.trail)[:-1], agent.cell) if told else (agent.cell,)
    return Pose(agent.role, agent.number, trail, agent.caught, agent is viewer)


def _decision(agent: PlayerAgent) -> Decision | None:
    if agent.q_table is None:
        return None
    last = None if agent.action is None else (agent.action, agent.exploring)
    if not agent.opponents:
        return Decision([], 0, last, None, None)
    visits = None if agent.visits is None else int(agent.visits[agent.state])
    return Decision([*map(float, agent.action_values())], visits, last, agent.plan, agent.knowledge)


class Recorder:
    """Step the model through this, and the episode on the grid and the one before are recorded.

    Attributes:
        viewer: the agent through whose eyes the game is seen, if any.
        back: how many steps before the present the page is looking.
    """

    def __init__(self, model: PursuitModel, viewer: PlayerAgent | None = None) -> None:
        self.model, self.viewer = model, viewer
        self.frames: deque[Frame] = deque(maxlen=max(20, _MOST_POSES // len(model.players)))
        self.back = 0
        self._record()

    @property
    def frame(self) -> Frame:
        return self.frames[-1 - self.back]

    def start_episode(self, positions: Sequence[Position] | None = None) -> None:
        self.model.start_episode(positions)
        while self.frames and not self.frames[-1].step:  # an episode that was never played
            self.frames.pop()
        while self.frames and len(self.frames) > self.frames[-1].step + 1:
            self.frames.popleft()
        self._record()

    def step(self) -> None:
        """One step of the model. An episode's start counts as one, so that it can be seen."""
        if self.model.episode.over:
            self.start_episode()
        else:
            self.model.step()
            self._record()

    def advance(self, steps: int) -> None:
        """Go on through the record, and then through the game. Stop at a start or an ending."""
        for _ in range(steps):
            if self.back:
                self.back -= 1
            else:
                self.step()
            if self.frame.over or not self.frame.step:
                break

    def catch_up(self) -> None:
        """Start the record afresh if the model has been played out of our sight."""
        if self._clock != (self.model.steps, self.model.episodes_done):
            self.frames.clear()
            self._record()

    def _record(self) -> None:
        self.frames.append(Frame.of(self.model, self.viewer))
        self.back, self._clock = 0, (self.model.steps, self.model.episodes_done)


def frozen_copy(model: PursuitModel, seed: int = 0) -> PursuitModel:
    """A second model that plays frozen with the first one's tables, and leaves it untouched."""
    with frozen(model, seed):
        # Here the strategies and states are already copies, which the second model can keep.
        kept = [
            part
            for agent in model.players
            for part in (agent.strategy, agent.encoding, agent.q_table, agent.visits)
        ]
        kept += [agent for agent in model.agents if isinstance(agent, WallAgent)]
        return clone(model, [*kept, model.settings])
