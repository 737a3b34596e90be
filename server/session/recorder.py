"""A frame for each step of the model on show, so that the page can rewind an episode."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, Self

from ...agents.base import other_side
from ...agents.board import Board
from ...agents.geometry import Position
from ...agents.knowledge import Sighting
from ...agents.learners.minimax_q import MinimaxQ
from ...agents.learners.mixed import MixedLearner
from ...agents.mind import label_of_minds
from ...agents.natures import Nature
from ...agents.player import PlayerAgent
from ...agents.rules import shares_sight
from ...agents.support.cloning import clone
from ...agents.wall import WallAgent
from ...model.frozen_play.evaluation import frozen
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import nature_of
from ...model.settings.keys import ROLES
from .settling import is_settled, visits_to

_MOST_POSES = 4000  # which is 2,000 steps of one against one


class Pose(NamedTuple):
    role: str
    number: int
    trail: tuple[int, ...]
    """The latest cells, ending with the one that the agent is on."""
    caught: bool
    is_viewer: bool
    replies: bool
    """In turns: whether it moves after the viewer has, within one frame."""


class Decision(NamedTuple):
    """A learner's values, and its last and next move. A move is (action, exploring)."""

    values: list[float]
    visits: int | None
    """None for a learner that has weights, and no count for each state."""
    last: tuple[int, bool] | None
    plan: tuple[int, bool] | None
    knowledge: Any
    """None once the learner has no opponent left, or is caught."""
    settled: bool = False
    chances: list[float] | None = None
    """The policy, if it is mixed."""
    is_mixed: bool = False
    held: str = ""
    """Why its last move left it where it was, if it did."""


class Frame(NamedTuple):
    """All that the page shows of one step."""

    episode: int
    step: int
    reward: float
    over: bool
    caught: bool
    rates: list[tuple[float, float]]
    """Each player's ε and α."""
    poses: list[Pose]
    seen_from: dict[Board, list[int]]
    """The cells whose sight is shown, by the board of whoever stands there."""
    last_seen: list[int]
    """Where opponents that are out of sight are taken to be."""
    decisions: list[Decision | None]
    """One for each player."""
    members: dict[str, str]
    """For each side that has a pool, who plays. A viewer is told once the episode is over."""
    is_halfway: bool

    @classmethod
    def of(
        cls, model: PursuitModel, viewer: PlayerAgent | None = None, with_decisions: bool = True
    ) -> Self:
        """The model as it is now. With a `viewer`, it holds only what that agent knows."""
        episode = model.episode
        watchers = [viewer] if viewer else model.pursuers
        shares = viewer and shares_sight(model.settings, viewer)
        hidden = {
            other: sighting.cell
            for other, sighting in (_sightings(viewer) if viewer else ())
            if not (sighting.in_sight or other.caught or episode.over)
        }
        remembered = {
            sighting.cell
            for agent in watchers
            for other, sighting in _sightings(agent)
            if not (sighting.in_sight or other.caught or episode.caught)
            and not agent.senses.never_noticed[other.number - 1]
        }
        seen_from: dict[Board, list[int]] = {}
        for agent in model.pursuers if shares else watchers:
            seen_from.setdefault(agent.knowledge.board, []).append(agent.cell)
        members = {
            role: "?" if viewer and viewer.role != role and not episode.over else label
            for role, team in zip(ROLES, (model.pursuers, model.evaders), strict=True)
            if (label := members_playing(team))
        }
        return cls(
            episode=model.episodes_done + (not episode.over),
            step=episode.steps,
            reward=episode.reward,
            over=episode.over,
            caught=bool(episode.caught),
            rates=[(a.epsilon * model.learning, a.alpha * model.learning) for a in model.players],
            poses=[_pose(agent, viewer) for agent in model.players if agent not in hidden],
            seen_from=seen_from,
            last_seen=sorted(remembered),
            decisions=[
                _decision(agent) if with_decisions and not viewer else None
                for agent in model.players
            ],
            members=members,
            is_halfway=episode.is_halfway,
        )


def has_tables(agent: PlayerAgent) -> bool:
    """Whether an agent is a learner, or has one in its pool."""
    return any(mind.q_table is not None for mind in agent.minds)


def members_playing(agents: Sequence[PlayerAgent]) -> str | None:
    """The names of those who play for these agents' pools, if they have any."""
    return label_of_minds(agent.mind for agent in agents)


def has_own_rates(agent: PlayerAgent) -> bool:
    return any(nature_of(name) is Nature.LEARNING for name in agent.given)


def _sightings(agent: PlayerAgent) -> Iterator[tuple[PlayerAgent, Sighting]]:
    return zip(other_side(agent), agent.sightings(), strict=True)


def _pose(agent: PlayerAgent, viewer: PlayerAgent | None) -> Pose:
    told = viewer is None or viewer.role == agent.role  # a trail gives away an unseen path
    is_ahead = agent.model.episode.is_halfway and agent.is_pursuer  # of its trail
    trail = (*list(agent.trail)[: None if is_ahead else -1], agent.cell) if told else (agent.cell,)
    replies = agent.model.settings.turns and not told
    return Pose(agent.role, agent.number, trail, agent.caught, agent is viewer, replies)


def _why_held(agent: PlayerAgent) -> str:
    action, board = agent.action, agent.board
    if action is None or agent.cell != agent.previous_cell or board.action_names[action] == "stay":
        return ""
    if board.moves[agent.cell, action] == agent.cell:
        return "that leads nowhere" if board.is_graph else "a wall was in the way"
    return "was too slow" if agent.speed < 1 else "was blocked"


def _decision(agent: PlayerAgent) -> Decision | None:
    if agent.q_table is None:
        return None
    last = None if agent.action is None else (agent.action, agent.exploring)
    is_mixed, held = isinstance(agent.mind.strategy, MixedLearner), _why_held(agent)
    if agent.caught or not agent.opponents:
        return Decision([], 0, last, None, None, is_mixed=is_mixed, held=held)
    values, visits = [*map(float, agent.action_values())], visits_to(agent, agent.state)
    chances = [*map(float, agent.action_chances())] if is_mixed else None
    settled = is_settled(agent, values, visits)
    return Decision(
        values, visits, last, agent.plan, agent.knowledge, settled, chances, is_mixed, held
    )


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
        for _ in range(
            max((n for n, frame in enumerate(self.frames) if not frame.step), default=0)
        ):
            self.frames.popleft()
        self._record()

    def step(self) -> None:
        """The model's next move. An episode's start counts as one, so that it can be seen."""
        if self.model.episode.over:
            self.start_episode()
        else:
            self.model.next_move()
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
        kept = [part for mind in model.minds for part in (*mind.parts, mind.q_table, mind.visits)]
        kept += [agent for agent in model.agents if isinstance(agent, WallAgent)]
        for learner in (part for part in kept if isinstance(part, MinimaxQ)):
            # It writes to these even when frozen, and the copy may be played in another thread.
            learner.mixes, learner.room = learner.mixes.copy(), learner.room.copy()
        return clone(model, [*kept, model.settings])
