"""What `PursuitModel` has besides the game: its grid, roster and record, and Mesa's bookkeeping."""

from __future__ import annotations

import io
import secrets
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from mesa import Agent

from ...agents import rules
from ...agents.errors import InputError, PursuitWarning
from ...agents.evader import EvaderAgent
from ...agents.geometry import Position
from ...agents.mind import Mind, minds_of
from ...agents.player import PlayerAgent
from ...agents.position import Rates
from ...agents.pursuer import PursuerAgent
from ...agents.support.overrides import built_in
from ...agents.wall import FIXED_WALLS, WallAgent
from ..drawing.images import draw_board
from ..settings.memory import collect_old_models
from ..settings.settings import Settings
from ..settings.setup import Setup
from .assignments import BuiltFrom, GuardedModel
from .collector import EpisodeCollector
from .episode import Episode
from .grid import WalledGrid
from .history import History
from .mesa_compat import forget_id_counter
from .roster import Roster
from .schedule import StagedSchedule
from .tracking import track
from .training import Engines, slow_note
from .turns import TurnSchedule

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel


@built_in
class GridModel(GuardedModel):
    """A walled grid with two sides on it. `PursuitModel` adds the game.

    Attributes:
        rates: the plain α, ε and γ, which the record shows. Each agent has its own.
        start_rng: in frozen play, the generator of the starting cells.
        engine_used, engine_reason: what last trained, and why it was not the compiled engine.
    """

    settings: Settings = cast(Settings, BuiltFrom())
    schedule: StagedSchedule
    track = staticmethod(track)

    def __init__(self, rng: Any, keywords: dict[str, Any]) -> None:
        setup = Setup(settings := seeded_settings(rng, keywords))
        collect_old_models(setup.bytes)
        super().__init__(rng=settings.seed)
        self.settings, self.board, self.start_cells = settings, setup.board, setup.starts
        self.rates = Rates(settings.alpha, settings.epsilon, settings.gamma)
        self.learning = True
        self.episodes_done = self._agents_made = 0
        self.episode = Episode(settings.gamma, [], [], over=True)
        self.is_in_step = False
        self.start_rng: np.random.Generator | None = None
        self.engines = Engines()
        self.engine_used: str | None = None
        self.engine_reason: str | None = None
        self.history = History()
        self.datacollector = self._own_record = EpisodeCollector()
        self.grid = WalledGrid(self, self.board)
        self.pursuers: list[PursuerAgent] = []
        self.evaders: list[EvaderAgent] = []
        self.roster = Roster(self._whole, setup)
        for note in self.notes():
            warnings.warn(note, PursuitWarning, stacklevel=3)

    @property
    def _whole(self) -> PursuitModel:
        return cast("PursuitModel", self)

    @property
    def players(self) -> list[PlayerAgent]:
        """The pursuers and then the evaders: the order in which they act and draw numbers."""
        return [*self.pursuers, *self.evaders]

    @property
    def minds(self) -> list[Mind]:
        """Those of all the players, with every member of their pools."""
        return minds_of(self.players)

    @property
    def alpha(self) -> float:
        return self.rates.alpha

    @alpha.setter
    def alpha(self, rate: float) -> None:
        self.roster.give_rate("alpha", rate)

    @property
    def epsilon(self) -> float:
        return self.rates.epsilon

    @epsilon.setter
    def epsilon(self, rate: float) -> None:
        self.roster.give_rate("epsilon", rate)

    def train(self, episodes: int) -> None:
        """Finish this many more episodes, counting one in progress, on the chosen engine."""
        for _ in self.training(episodes):
            pass

    def training(self, episodes: int, batch: int | None = None) -> Iterator[int]:
        """`train`, yielding `episodes_done` several times a second, and every `batch` episodes."""
        return self.engines.train(self._whole, episodes, batch)

    def half_step(self) -> None:
        """In turns, make only the pursuers' move of the next step. `step` then makes the rest."""
        if not isinstance(self.schedule, TurnSchedule):
            raise InputError("only a game in turns has half steps.", about="turns")
        if not self.episode.awaits_evaders:
            self._whole.open_step()
            self.play_stages(self.schedule.first_half)

    def next_move(self) -> None:
        """A step or, in turns, one side's half of it. The last capture ends the step."""
        opens = self.settings.turns and not self.episode.awaits_evaders
        if opens:
            self.half_step()
        if not opens or self.episode.all_caught:
            self.step()

    def play_stages(self, stages: Callable[[], None]) -> None:
        """If they are cut short, drop the episode, which cannot go on from half a step."""
        self.is_in_step = True
        try:
            stages()
        except BaseException:
            self.episode.over = True
            raise
        finally:
            self.is_in_step = self.grid.disturbed = False

    def place_players(self, positions: Sequence[Position] | None) -> None:
        """Stand everyone on these cells or on random ones, and pick the members of any pools."""
        players, rng = self.players, self.start_rng or self.rng
        if not (self.pursuers and self.evaders):
            raise InputError("An episode needs at least one pursuer and one evader.")
        if positions is None:
            rules.draw_starts(players, rng)
            positions = [self.board.positions[agent.cell] for agent in players]
        elif {len(positions), len({*positions} & self.board.cell_at.keys())} != {len(players)}:
            raise InputError(f"The {len(players)} agents need a floor cell each, not {positions}.")
        else:
            for side in self.pursuers, self.evaders:
                if any(len(agent.minds) > 1 for agent in side):
                    side[0].pool_draw = rng.random()
        for agent, position in zip(players, positions, strict=True):
            self.put(agent, position)
        self.roster.pick_minds()
        self.line_up()

    def put(self, agent: PlayerAgent, position: Position, caught: bool = False) -> None:
        """Put an agent on the grid or, if it was caught there, take it off."""
        self.grid.put(agent, position)
        agent.caught = caught
        if caught:
            self.grid.remove_agent(agent)

    def line_up(self) -> None:
        """Tell the schedule who is in play."""
        is_halfway = self.episode.is_halfway
        self.schedule.activate(a for a in self.players if not rules.is_out(a, is_halfway))
        self.grid.disturbed = False

    def notice_changes(self) -> None:
        """Between steps, let everyone look again if an agent has been moved on the grid."""
        if self.episode.over or self.episode.is_halfway:
            return
        for agent in self.players:
            if agent.pos != (None if agent.caught else self.board.positions[agent.cell]):
                raise InputError(
                    f"The grid and the game disagree about {agent.role} {agent.number}. Move an "
                    "agent with grid.move_agent, and take one out of the game with agent.remove()."
                )
            if agent.caught and agent in self.schedule.active:
                raise InputError(
                    "An evader can be caught only in a step, by a pursuer's `capture`."
                )
        if self.grid.disturbed:
            self.line_up()
            self._whole.glance()
            for agent in self.schedule.active:
                agent.plan = None
                agent.look()

    @property
    def episode_record(self) -> EpisodeCollector:
        """The rows of the episodes: `datacollector`, unless a user has put another kind there.

        Such a collector is the user's, and the model adds no rows to it.
        """
        collector = self.datacollector
        return collector if isinstance(collector, EpisodeCollector) else self._own_record

    def start_record(self, record: EpisodeCollector) -> None:
        """Collect the episodes in an empty record from now on."""
        if self.datacollector is self.episode_record:
            self.datacollector = record
        self._own_record = record
        self.roster.add_columns()

    def register_agent(self, agent: Agent) -> None:
        if isinstance(agent, WallAgent) and hasattr(self, "roster"):
            raise InputError(FIXED_WALLS)
        super().register_agent(agent)
        agent.unique_id = self._agents_made = self._agents_made + 1
        forget_id_counter(self)

    def deregister_agent(self, agent: Agent) -> None:
        if isinstance(agent, WallAgent):
            raise InputError(FIXED_WALLS)
        if isinstance(agent, PlayerAgent) and agent in self.roster.side(agent.role):
            self.roster.dismiss(agent)
        super().deregister_agent(agent)

    def check_memory(self, episodes: int = 0) -> int:
        """The bytes of the tables, with a record of so many episodes in all, if they fit."""
        return self.roster.check_memory(episodes)

    def current_settings(self) -> Settings:
        """The settings, with the agents as they are now, each kind under its name."""
        return self.roster.current_settings()

    def notes(self) -> list[str]:
        """What the user should be told: floor that is not played, and why training is slow."""
        slow = self.engine_reason and slow_note(self.engine_reason)
        return [note for note in (self.settings.map.cut_off_note, slow) if note]

    def release(self) -> None:
        """Free the tables now, without waiting for the garbage collector. The model is spent."""
        for part in (*self.players, self.roster, self):
            vars(part).clear()

    def _repr_png_(self) -> bytes:
        """A notebook shows a model as its board."""
        draw_board(self._whole).save(file := io.BytesIO(), "png")
        return file.getvalue()


def seeded_settings(rng: Any, keywords: dict[str, Any]) -> Settings:
    """Settings whose `seed` repeats the run, be it given, drawn, or taken from Mesa's `rng`."""
    seed = keywords.get("seed")
    if rng is not None:
        if seed is not None:
            raise InputError("give either seed or Mesa's rng, not both.", about="seed")
        whole = isinstance(rng, int | np.integer)
        seed = rng if whole else np.random.default_rng(rng).integers(2**53)
    return Settings.create(**keywords | {"seed": secrets.randbits(32) if seed is None else seed})
