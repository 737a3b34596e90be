"""Make the players that stand for a model's agents in compiled code, and link their code."""

from typing import Any

from ...agents.board import Board
from ...agents.errors import InputError
from ...agents.learners.learner import Learner
from ...agents.player import PlayerAgent
from ...agents.pool import Member, holders
from ...agents.support.digest import digest_of
from ...agents.support.flags import declared_compiled, is_tabulated
from ...agents.support.inspection import is_ours
from ..jit.call import Call
from ..jit.errors import CannotCompile
from ..snapshot import Playable
from .adapters import (
    Callbacks,
    Misbehaved,
    Relay,
    StateAdapter,
    States,
    StrategyAdapter,
    TableAdapter,
    adapter_for_learner,
)
from .eligibility import Unsupported, require_compiled, require_tables
from .loop import World, world_for
from .pools import PoolPlayer, Pools
from .state import Player, SharedState
from .tabulate import NotPure, StrategyTable, tabulate

Tables = dict[tuple[str, Board], StrategyTable | NotPure]
"""The tables of pure strategies, by their digests and their boards."""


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
    parts = (part for each in holders(model.players) for part in (each.strategy, each.encoding))
    return [part for part in parts if part is not None and not is_ours(type(part))]


class PlayerMaker:
    """Makes the players that stand for a model's agents in compiled code."""

    def __init__(self, model: Playable, shared: SharedState, tables: Tables) -> None:
        self.model, self.shared = model, shared
        self.states: dict[Any, States] = {}
        self.shapes: dict[Any, tuple[int, ...]] = {}
        self._old_tables, self.tables = tables, Tables()
        self.tabulated: list[Any] = []
        self.has_pools = any(agent._members for agent in model.players)

    def player_for(self, agent: PlayerAgent) -> Player:
        model = self.model
        sides = len(model.pursuers), len(model.evaders)
        team, others = sides if agent.role == "pursuer" else sides[::-1]
        return (PoolPlayer if self.has_pools else Player)(agent, team - 1, others)

    def world_for(self, players: list[Player], episodes: int, *extras: type[World]) -> World:
        return world_for(
            self.model, players, self.shared, episodes, *extras, *[Pools] * self.has_pools
        )

    def connect(self, agent: PlayerAgent, player: Player) -> Player:
        """Give a player the callbacks of an agent's strategy, or of its learner and its state."""
        if not agent._members:
            return self._connect(agent, player)
        Relay([Callbacks(self._connect(m, player)) for m in agent._members], player).serve(player)
        return player

    def _connect(self, agent: Any, player: Player) -> Player:
        """`agent` may be a member of a pool."""
        model, strategy = self.model, agent.strategy
        around = player, self.shared, agent._board
        if isinstance(strategy, Learner) and agent.encoding:
            shape = self.shapes[agent] = tuple(map(int, agent.encoding.shape(model.board)))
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
            table = self._table(strategy, agent._board)
            self.tabulated += [strategy] if table else []
            player.reads_lists &= not table or isinstance(agent, Member)
            adapter = (
                TableAdapter(table, player, self.shared)
                if table
                else StrategyAdapter(strategy, *around)
            )
            # It is never asked to learn, but all players must have the same attributes.
            player.reset, player.decide, player.learn = adapter.reset, adapter.decide, adapter.reset
            player.reset_state, player.encode = adapter.reset, adapter.reset
        return player

    def _state(self, holder: Any, shape: tuple[int, ...]) -> tuple[int, ...]:
        agent = holder.agent if isinstance(holder, Member) else holder
        if holder is not agent and holder.place != agent._member:
            return (0,) * len(shape)
        state = tuple(map(int, agent.state))
        if len(state) == len(shape) and all(map(range.__contains__, map(range, shape), state)):
            return state
        if self.model.episode.over or agent.caught:  # it will not be used
            return (0,) * len(shape)
        raise Unsupported(f"a {agent.role}'s `state` is outside its table")

    def _table(self, strategy: Any, board: Board) -> StrategyTable | None:
        """A strategy's table, or None if it is to be compiled and asked at each step."""
        compiled = declared_compiled(strategy)
        if not is_tabulated(strategy, board.cells):
            return require_compiled(strategy)
        meetings = self.model.settings.surround or self.model.settings.captors > 1
        if (key := (digest_of(strategy, meetings), board)) not in self.tables:
            try:
                self.tables[key] = self._old_tables.get(key) or tabulate(strategy, board, meetings)
            except NotPure as fault:
                self.tables[key] = fault
        if not isinstance(table := self.tables[key], NotPure):
            return table
        if not compiled:
            raise Unsupported(str(table))
        return None
