"""Play a subclass's `reward`, `pursuers_won` and `is_terminal` in the compiled loop.

The subclass's own methods are compiled. Their `self` is a view that reads like the Mesa model, and
holds the loop's state and the attributes that the subclass has added.
"""

from __future__ import annotations

from functools import lru_cache
from math import isfinite
from typing import TYPE_CHECKING, Any

from ...agents.knowledge import Knowledge
from ..jit.classes import reach_of
from ..jit.packing import FixedList
from ..settings.declaration import SETTINGS
from .adapters import Misbehaved
from .loop import World
from .state import Player, position

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel


class OwnRules(World):
    """The loop, which asks the subclass wherever `PursuitModel` would."""

    judge_step: Any
    judge_end: Any

    def _settle(self) -> None:
        self.judge_step()

    def _end_for_all(self) -> None:
        if self._is_decided():
            for player in self.players:
                player.terminal = True

    def _is_decided(self) -> bool:
        if self.shared.won or self.shared.free == 0:
            return True
        self.judge_end()
        return self.shared.is_terminal


class RulesAdapter:
    """Joins the loop to a view of the model.

    Attributes:
        game: the view. `OwnAttributes` gives the model what it assigns.
    """

    def __init__(self, model: PursuitModel, world: OwnRules) -> None:
        self.shared, self.game = world.shared, object.__new__(_view_class(type(model)))
        agents = [*map(AgentView, world.players, (agent.board for agent in model.players))]
        listed = FixedList if isinstance(world.players, FixedList) else list
        pursuers = len(model.pursuers)
        vars(self.game).update(
            vars(model),
            _world=world,
            episode=EpisodeView(world),
            settings=SettingsView(model.settings),
            pursuers=listed(agents[:pursuers]),
            evaders=listed(agents[pursuers:]),
            _players=listed(agents),
        )
        for name in (*vars(ModelView), "engines", "roster"):  # which would keep this batch alive
            vars(self.game).pop(name, None)
        world.judge_step, world.judge_end = self.judge_step, self.judge_end

    def __str__(self) -> str:
        return type(self.game).__name__

    def judge_step(self) -> None:
        shared = self.shared
        shared.won = shared.free == 0  # which is what `episode.caught` says until it is asked
        reward = self.game.reward()
        if not isfinite(reward):
            raise Misbehaved(".reward did not return a number.")
        shared.last_reward = reward
        shared.won = bool(self.game.pursuers_won())

    def judge_end(self) -> None:
        self.shared.is_terminal = bool(self.game.is_terminal())


class OwnAttributes:
    """Those of the model's own attributes that its rules can use, of which the view has copies."""

    def __init__(self, model: PursuitModel, adapter: RulesAdapter) -> None:
        self._model, self._view, reach = model, adapter.game, reach_of(adapter)
        given = {name for name, value in vars(self._view).items() if vars(model).get(name) is value}
        absent = reach.names - vars(self._view).keys() - vars(ModelView).keys()
        self.names = sorted(reach.names & given | absent & reach.assigned)
        self._watched = [*self.names, *absent]  # a new attribute may hide one of the class's
        self.reads_lists = bool({"teammates", "opponents"} & reach.names)

    def are_current(self) -> bool:
        own, copies = vars(self._model), vars(self._view)
        return all(own.get(name) is copies.get(name) for name in self._watched)

    def give_back(self) -> None:
        copies = vars(self._view)
        vars(self._model).update({name: copies[name] for name in self.names if name in copies})


@lru_cache(maxsize=32)
def _view_class(game: type) -> type:
    return type(game.__name__, (ModelView, game), {"__module__": game.__module__})


class ModelView:
    """What changes in a model as it plays."""

    _world: World
    _players: Any

    @property
    def players(self) -> Any:
        return self._players

    @property
    def steps(self) -> int:
        return self._world.played

    @property
    def episodes_done(self) -> int:
        return self._world.finished

    @property
    def alpha(self) -> float:
        return self._world.shared.rates.alpha

    @property
    def epsilon(self) -> float:
        return self._world.shared.rates.epsilon

    @property
    def learning(self) -> bool:
        return self._world.shared.learning


class SettingsView:
    def __init__(self, settings: Any) -> None:
        values = {name: getattr(settings, name) for name in SETTINGS}
        vars(self).update(
            {n: value for n, value in values.items() if isinstance(value, int | float)}
        )


class EpisodeView:
    """It reads as `Episode` does."""

    def __init__(self, world: World) -> None:
        self._shared = world.shared

    @property
    def steps(self) -> int:
        return self._shared.steps

    @property
    def reward(self) -> float:
        return self._shared.reward

    @property
    def last_reward(self) -> float:
        return self._shared.last_reward

    @property
    def gamma(self) -> float:
        return self._shared.rates.gamma

    @property
    def captures(self) -> int:
        return self._shared.captures

    @property
    def all_caught(self) -> bool:
        return self._shared.free == 0

    @property
    def caught(self) -> int:
        return int(self._shared.won)

    @property
    def caught_by(self) -> list[int]:
        return [int(number) for number in self._shared.caught_by]

    @property
    def caught_step(self) -> list[int]:
        return [int(step) for step in self._shared.caught_step]


class AgentView:
    """It reads as `PlayerAgent` does, but that a caught evader's `pos` is (−1, −1) and not None."""

    def __init__(self, player: Player, board: Any) -> None:
        self._player, self._board, self._xy = player, board, board.xy
        self.number, own = player.number, player.own
        self.speed, self.detection, self.capture_range = own.speed, own.detection, own.capture_range

    @property
    def cell(self) -> int:
        return self._player.cell

    @property
    def previous_cell(self) -> int:
        return self._player.previous_cell

    @property
    def pos(self) -> tuple[int, int]:
        return (-1, -1) if self._player.caught else position(self._xy, self._player.cell)

    @property
    def caught(self) -> bool:
        return self._player.caught

    @property
    def captures(self) -> int:
        return self._player.captures

    @property
    def action(self) -> int:
        return self._player.action

    @property
    def exploring(self) -> bool:
        return self._player.exploring

    @property
    def knowledge(self) -> Knowledge:
        return self._player.now.knowledge(self._board)
