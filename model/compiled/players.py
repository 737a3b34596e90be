"""Make the players that stand for a model's agents in compiled code, and link their code."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from ...agents.board import Board
from ...agents.errors import InputError
from ...agents.mind import Mind
from ...agents.natures import Nature
from ...agents.player import PlayerAgent
from ...agents.support.digest import digest_of
from ...agents.support.flags import declared_compiled, is_tabulated
from ...agents.support.inspection import is_ours
from ..jit.call import Call
from ..jit.errors import CannotCompile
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
from .loop import World, world_with
from .pools import PoolPlayer, Pools
from .state import Player, SharedState
from .tabulate import NotPure, StrategyTable, tabulate
from .turns import Turns

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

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


def users_parts(model: PursuitModel) -> list[Any]:
    """The strategies, learners and states that are not built in."""
    return [part for mind in model.minds for part in mind.parts if not is_ours(type(part))]


class PlayerMaker:
    """Makes the players that stand for a model's agents in compiled code."""

    def __init__(self, model: PursuitModel, shared: SharedState, tables: Tables) -> None:
        self.model, self.shared = model, shared
        self.states: dict[Mind, States] = {}
        self._old_tables, self.tables = tables, Tables()
        self.tabulated: list[Any] = []
        self.has_pools = len(model.minds) > len(model.players)

    def player_for(self, agent: PlayerAgent) -> Player:
        return (PoolPlayer if self.has_pools else Player)(agent)

    def world_for(self, players: list[Player], episodes: int, *extras: type[World]) -> World:
        cls = world_with(*extras, *[Pools] * self.has_pools, *[Turns] * self.model.settings.turns)
        return cls(self.model, players, self.shared, episodes)

    def connect(self, agent: PlayerAgent, player: Player) -> Player:
        """Give a player the callbacks of an agent's mind or, through a relay, of all its minds."""
        callbacks = [Callbacks(self._connect(agent, mind, player)) for mind in agent.minds]
        if len(callbacks) > 1:
            Relay(callbacks, player).serve(player)
        return player

    def _connect(self, agent: PlayerAgent, mind: Mind, player: Player) -> Player:
        around = player, self.shared, agent.board
        if mind.learner and mind.encoding:
            shape = tuple(map(int, mind.encoding.shape(agent.board)))
            require_compiled(mind.learner)
            require_compiled(mind.encoding)
            require_tables(agent, mind, shape)
            learner: Any = adapter_for_learner(mind.learner, mind.visits is not None)(
                mind.learner, *around
            )
            state = StateAdapter(mind.encoding, *around)
            learner.q, learner.visits, state.shape = mind.q_table, mind.visits, shape
            learner.learning = self.shared.learning and not mind.frozen
            learner.states = state.states = self.states[mind] = States((0,) * len(shape))
            player.reset, player.decide, player.learn = learner.reset, learner.decide, learner.learn
            player.reset_state, player.encode = state.reset, state.encode
        else:
            table = self._table(mind.strategy, agent.board)
            self.tabulated += [mind.strategy] if table else []
            player.reads_lists &= not table or len(agent.minds) > 1
            adapter = (
                TableAdapter(table, player, self.shared)
                if table
                else StrategyAdapter(mind.strategy, *around)
            )
            # It is never asked to learn, but all players must have the same attributes.
            player.reset, player.decide, player.learn = adapter.reset, adapter.decide, adapter.reset
            player.reset_state, player.encode = adapter.reset, adapter.reset
        return player

    def _table(self, strategy: Any, board: Board) -> StrategyTable | None:
        """A strategy's table, or None if it is to be compiled and asked at each step."""
        compiled = declared_compiled(strategy)
        if not is_tabulated(strategy, board.cells):
            return require_compiled(strategy)
        # Under any other way of catching, two may stand on one cell and play on.
        meetings = bool(self.model.settings.rule_besides((~Nature.CATCHING, "swap_captures")))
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
