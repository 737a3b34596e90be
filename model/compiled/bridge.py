"""Connect a model's agents to the compiled loop, play a batch, and hand the model back."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.player import PlayerAgent
from ...agents.support.class_records import as_defined
from ...agents.support.digest import digest_of
from ...agents.support.flags import declared_compiled, is_tabulated
from ...agents.support.inspection import is_ours
from ..jit.call import Call
from ..jit.errors import CannotCompile
from ..settings.factory import STARTED_WITH
from ..snapshot import Playable, Snapshot
from .adapters import (
    Misbehaved,
    StateAdapter,
    States,
    StrategyAdapter,
    TableAdapter,
    adapter_for_learner,
)
from .eligibility import Unsupported, require_built_in_rules, require_compiled, require_tables
from .loop import COLUMNS, world_for
from .position import place, snapshot_of
from .state import Player, SharedState
from .tabulate import NotPure, StrategyTable, tabulate

_MOST_NUMBERS = 500_000  # in the record of one batch, which bounds its memory

Tables = dict[str, StrategyTable | NotPure]
"""The tables of pure strategies, by their digests."""


def linked(method: Any) -> Call:
    try:
        return Call(method)
    except CannotCompile as fault:
        raise Unsupported(str(fault).removesuffix(".")) from fault


def blamed(error: Exception, call: Call) -> Exception:
    """An error from compiled code, with the name of the class in which it was raised."""
    if isinstance(error, Misbehaved):
        return InputError(f"{call.failed()}{error}")
    error.add_note(f"It was raised in {call.failed()}. With engine=mesa, Python names the line.")
    return error


def users_parts(model: Playable) -> list[Any]:
    """The strategies, learners and states that are not built in."""
    parts = (part for agent in model.players for part in (agent.strategy, agent.encoding))
    return [part for part in parts if part is not None and not is_ours(type(part))]


class PlayerMaker:
    """Makes the players that stand for a model's agents in compiled code."""

    def __init__(self, model: Playable, shared: SharedState, tables: Tables) -> None:
        self.model, self.shared = model, shared
        self.states: dict[PlayerAgent, States] = {}
        self._old_tables, self.tables = tables, Tables()
        self.tabulated: list[Any] = []

    def player_for(self, agent: PlayerAgent) -> Player:
        model = self.model
        sides = len(model.pursuers), len(model.evaders)
        team, others = sides if agent.role == "pursuer" else sides[::-1]
        return Player(agent, team - 1, others, model.board.cells)

    def connect(self, agent: PlayerAgent, player: Player) -> Player:
        """Give a player the callbacks of an agent's strategy, or of its learner and its state."""
        model, strategy = self.model, agent.strategy
        around = player, self.shared, model.board
        if isinstance(strategy, Learner) and agent.encoding:
            shape = tuple(map(int, agent.encoding.shape(model.board)))
            require_compiled(strategy)
            require_compiled(agent.encoding)
            require_tables(agent, shape)
            learner: Any = adapter_for_learner(strategy, agent.visits is not None)(
                strategy, *around
            )
            state = StateAdapter(agent.encoding, *around)
            learner.q, learner.visits, state.shape = agent.q_table, agent.visits, shape
            learner.learning = self.shared.learning and not agent.frozen
            learner.states = state.states = self.states[agent] = States(self._state(agent, shape))
            player.reset, player.decide, player.learn = learner.reset, learner.decide, learner.learn
            player.reset_state, player.encode = state.reset, state.encode
        else:
            table = self._table(strategy)
            self.tabulated += [strategy] if table else []
            player.reads_lists &= not table
            adapter = (
                TableAdapter(table, player, self.shared)
                if table
                else StrategyAdapter(strategy, *around)
            )
            # It is never asked to learn, but all players must have the same attributes.
            player.reset, player.decide, player.learn = adapter.reset, adapter.decide, adapter.reset
            player.reset_state, player.encode = adapter.reset, adapter.reset
        return player

    def _state(self, agent: PlayerAgent, shape: tuple[int, ...]) -> tuple[int, ...]:
        if self.model.episode.over or agent.caught:
            return (0,) * len(shape)
        state = tuple(map(int, agent.state))
        if len(state) != len(shape) or not all(map(range.__contains__, map(range, shape), state)):
            raise Unsupported(f"a {agent.role}'s `state` is outside its table")
        return state

    def _table(self, strategy: Any) -> StrategyTable | None:
        """A strategy's table, or None if it is to be compiled and asked at each step."""
        compiled, board = declared_compiled(strategy), self.model.board
        if not is_tabulated(strategy, board.cells):
            return require_compiled(strategy)
        meetings = self.model.settings.surround or self.model.settings.captors > 1
        if (key := digest_of(strategy, meetings)) not in self.tables:
            try:
                self.tables[key] = self._old_tables.get(key) or tabulate(strategy, board, meetings)
            except NotPure as fault:
                self.tables[key] = fault
        if not isinstance(table := self.tables[key], NotPure):
            return table
        if not compiled:
            raise Unsupported(str(table))
        return None


class Batch(PlayerMaker):
    """One stretch of play, with the model exactly as it is now. Making it may compile code."""

    def __init__(self, model: Playable, episodes: int, tables: Tables) -> None:
        if not (model.pursuers and model.evaders):
            model.start_episode()  # which says what is missing
        require_built_in_rules(model)
        model.notice_changes()
        super().__init__(model, SharedState(model), tables)
        players = [self.connect(agent, self.player_for(agent)) for agent in model.players]
        most = max(1, _MOST_NUMBERS // (len(COLUMNS) + 2 * len(model.evaders)))
        self.world = world_for(model, players, self.shared, min(episodes, most))
        if not model.episode.over:
            place(self.world, Snapshot.of(model))
        self._call = linked(self.world.play)
        self.users_parts = users_parts(model)
        tabulated = (type(part) for part in self.tabulated if not is_ours(type(part)))
        self.code = " ".join([self._call.digest, *{as_defined(cls).code: 0 for cls in tabulated}])
        """A digest of all the code that it runs."""

    def parameters(self) -> str:
        """A digest of the parameters with which the user's classes began."""
        return digest_of([vars(part).get(STARTED_WITH) for part in self.users_parts])

    def failed(self) -> Any:
        """What was running when `play` raised an error."""
        return self._call.failed()

    def play(self, stretches: Iterable[int]) -> None:
        """Make so many steps, and so many more, until the episodes are played."""
        half_made = False
        try:
            for steps in stretches:
                self.world.steps_left[0] = steps
                self._call.run()
                if self.world.steps_left[0]:
                    break
        except Exception as error:
            half_made = True
            raise blamed(error, self._call) from None
        finally:
            self._call.copy_back()
            self.shared.over |= half_made  # an episode cannot go on from half a step
            self._record()
            self._hand_back()

    def _record(self) -> None:
        model, finished = self.model, self.world.finished
        columns: dict[str, Any] = dict(zip(COLUMNS, self.world.rows[:finished].T, strict=True))
        columns["episode"] = model.episodes_done + 1 + np.arange(finished)
        for number, captures in enumerate(self.world.captures[:finished].transpose(1, 2, 0), 1):
            columns[f"evader_{number}_caught_by"] = captures[0]
            columns[f"evader_{number}_caught_step"] = captures[1]
        started_at = model.steps - (0 if model.episode.over else model.episode.steps)
        model.datacollector.extend(columns, started_at + columns["steps"].cumsum())

    def _hand_back(self) -> None:
        model, world = self.model, self.world
        states = [self.states[a].now if a in self.states else None for a in model.players]
        steps, episodes = model.steps + world.played, model.episodes_done + world.finished
        snapshot_of(world, steps, episodes, states).restore(model)
