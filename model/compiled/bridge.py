"""Carry a model's state into the compiled engine's records, and back again."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ...agents.learners import Learner, SarsaLambda
from ...agents.player import PlayerAgent
from ...agents.replay import ReplaySarsa
from ...agents.states import LastSeen
from ...agents.stock import stock_class
from ...agents.strategy import Strategy
from ...agents.tabulate import NotPure, StrategyTable, tabulate
from ..episode import Episode
from ..snapshot import PlayerSnapshot, Snapshot
from . import layout as lay
from .eligibility import Unsupported, require_stock
from .engine import World, play
from .layout import NO_ACTION, Record

if TYPE_CHECKING:
    from ..pursuit_model import PursuitModel

_MOST_ROWS = 100_000  # in one call, which bounds the buffers
_NO_DISTANCES = np.zeros((0, 0), dtype=np.uint16)
_NO_DISTANCES.setflags(write=False)


class CompiledEngine:
    """Plays a model's game for one call of `train`, with the strategies as they were at first."""

    def __init__(self, model: PursuitModel) -> None:
        if not (model.pursuers and model.evaders):
            model.start_episode()  # which says what is missing
        require_stock(model)
        self.model = model
        self._tables: dict[int, tuple[Strategy, StrategyTable]] = {}
        try:
            world = self._pack()
        except NotPure as fault:
            raise Unsupported(str(fault)) from None
        if not play.signatures:  # pyright: ignore[reportFunctionMemberAccess]
            self._call(world, 0, 0)  # compile now, while Ctrl-C is not being held back

    def play(self, episodes: int, steps: int) -> None:
        world = self._pack()
        rows, captures = self._call(world, min(episodes, steps, _MOST_ROWS), steps)
        self._record(rows[: world.score.finished], captures[: world.score.finished])
        self._unpack(world)

    def _call(self, world: World, episodes: int, steps: int) -> tuple[NDArray[Any], NDArray[Any]]:
        model = self.model
        rows = np.zeros(episodes, lay.ROW)
        tracked = len(model.evaders) * ("evader_1_caught_by" in model.datacollector.model_vars)
        captures = np.zeros((episodes, tracked, 2), np.int64)
        play(world, model.rng, model.start_rng or model.rng, steps, rows, captures)
        return rows, captures

    def _pack(self) -> World:
        model, board, episode = self.model, self.model.board, self.model.episode
        agents, pursuers = model.players, len(model.pursuers)
        tracking = any(agent.encoding and agent.encoding.tracks for agent in agents)
        world = World(
            lay.new_record(lay.RULES, vars(model.settings) | {"n_pursuers": pursuers}),
            lay.new_record(lay.SCORE, vars(model) | vars(episode)),
            np.zeros(len(agents), lay.PLAYER),
            np.zeros((len(agents), len(agents)), lay.SIGHTING),
            np.zeros((len(agents), len(agents), board.cells * tracking)),
            board.xy,
            board.moves,
            board.sees,
            board.catches,
            board.distances if tracking else _NO_DISTANCES,
        )
        world.score["free"] = episode.caught_by.count(0)
        for me, agent in enumerate(agents):
            player = world.players[me]
            opponents = (pursuers, len(agents)) if me < pursuers else (0, pursuers)
            player["first_opponent"], player["last_opponent"] = opponents
            player["shares_sight"] = me < pursuers > 1 and model.settings.share_sight
            self._pack_strategy(agent, player)
        if not episode.over:
            for me, saved in enumerate(Snapshot.of(model).players):
                self._pack_position(world, me, saved)
        return world

    def _pack_strategy(self, agent: PlayerAgent, player: Record) -> None:
        strategy = agent.strategy
        if isinstance(strategy, Learner):
            values, index = agent.q_table, agent.visits
            player["kind"] = lay.LEARNERS[stock_class(strategy)]
            player["encoding"] = lay.ENCODINGS[stock_class(agent.encoding)]
        else:
            if id(strategy) not in self._tables:
                self._tables[id(strategy)] = strategy, tabulate(strategy, self.model.board)
            index, values = self._tables[id(strategy)][1]
        assert values is not None and index is not None
        player["values"], player["index"] = values.ctypes.data, index.ctypes.data
        player["states"] = index.size
        if isinstance(strategy, lay.REMEMBERING):
            player["memory"], player["count"] = strategy.memory.ctypes.data, strategy.count
            player["memory_rows"] = len(strategy.memory)
        if isinstance(strategy, SarsaLambda):
            player["trace_decay"] = strategy.trace_decay
        if isinstance(strategy, ReplaySarsa):
            player["replays"] = strategy.replays
            player["imagines"] = strategy.all_actions and strategy.can_imagine

    def _pack_position(self, world: World, me: int, saved: PlayerSnapshot) -> None:
        agent, player, episode = self.model.players[me], world.players[me], self.model.episode
        for name in ("cell", "previous_cell", "caught", "exploring"):
            player[name] = getattr(saved, name)
        player["action"] = saved.action or 0
        player["plan"], player["plan_exploring"] = saved.plan or (NO_ACTION, False)
        if saved.caught:
            player["caught_by"] = episode.caught_by[agent.number - 1]
            player["caught_step"] = episode.caught_step[agent.number - 1]
        else:
            encoding = agent.encoding or LastSeen()
            state = encoding.encode(agent.knowledge)
            player["state"] = np.ravel_multi_index(state, encoding.shape(self.model.board))
        for other, cell, in_sight in saved.sightings:
            world.sightings[me, other] = cell, in_sight, False
        for other, belief in saved.beliefs if world.beliefs.size else ():
            world.sightings[me, other]["tracked"], world.beliefs[me, other] = True, belief

    def _record(self, rows: NDArray[Any], captures: NDArray[Any]) -> None:
        model = self.model
        columns = {name: rows[name] for name in lay.ROW.names or ()}
        columns["episode"] = model.episodes_done + 1 + np.arange(len(rows))
        for evader in range(captures.shape[1]):
            columns[f"evader_{evader + 1}_caught_by"] = captures[:, evader, 0]
            columns[f"evader_{evader + 1}_caught_step"] = captures[:, evader, 1]
        started_at = model.steps - (0 if model.episode.over else model.episode.steps)
        model.datacollector.extend(columns, started_at + rows["steps"].cumsum())

    def _unpack(self, world: World) -> None:
        model, score = self.model, lay.as_dict(world.score)
        players = [lay.as_dict(player) for player in world.players]
        evaders = players[len(model.pursuers) :]
        for agent, player in zip(model.players, players, strict=True):
            if isinstance(agent.strategy, lay.REMEMBERING):
                agent.strategy.count = player["count"]
        episode = Episode(
            caught_by=[evader["caught_by"] for evader in evaders],
            caught_step=[evader["caught_step"] for evader in evaders],
            **{name: score[name] for name in ("gamma", "steps", "reward", "last_reward", "over")},
        )
        Snapshot(
            model.steps + score["played"],
            model.episodes_done + score["finished"],
            score["alpha"],
            score["epsilon"],
            episode,
            [_position(world, me, player) for me, player in enumerate(players)],
        ).restore(model)


def _position(world: World, me: int, player: dict[str, Any]) -> PlayerSnapshot:
    opponents = range(player["first_opponent"], player["last_opponent"])
    sightings = world.sightings[me].tolist()
    return PlayerSnapshot(
        player["cell"],
        player["previous_cell"],
        player["caught"],
        player["action"],
        player["exploring"],
        None if player["plan"] == NO_ACTION else (player["plan"], player["plan_exploring"]),
        [(other, *sightings[other][:2]) for other in opponents],
        [(other, world.beliefs[me, other].tolist()) for other in opponents if sightings[other][2]],
    )
