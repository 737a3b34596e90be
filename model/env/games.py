"""What every environment is built on: some games, the agents outside, and an engine to play."""

import secrets
import warnings
from math import prod
from numbers import Integral
from typing import Any

import numpy as np
from gymnasium.spaces import Box, Discrete
from numpy.typing import NDArray

from ...agents.errors import InputError, PursuitWarning, suggestion
from ...agents.natures import Nature
from ..compiled.eligibility import Unsupported
from ..drawing.images import draw_board
from ..game.training import refusal, slow_note
from ..pursuit_model import PursuitModel
from ..settings.declaration import settings_about
from ..settings.keys import ROLES, Key
from ..settings.memory import GIB, too_much_memory
from ..settings.settings import Settings
from .compiled_games import CompiledGames
from .inputs import checked_mask, checked_options, checked_seeds, starting_cells
from .mesa_games import MesaGames, Remote, remote_agents
from .observations import Observer, scaled_positions
from .seeding import ModelMaker
from .vector_loop import START, START_AS_PLACED, WAIT, Exchange

METADATA = {"name": "sarsa_pursuit_v0", "render_modes": ["rgb_array"], "render_fps": 6}
NOT_STARTED = "No episode is in progress. Call reset() first."
_SIDES = {"pursuers": ("pursuer",), "evaders": ("evader",), "both": ROLES}


class Games:
    """`count` games in which the sides in `control` act through `exchange`.

    Attributes:
        names: the agents outside, in the order of the exchange's second axis.
        everyone: all the players, pursuers first.
        shape: that of one agent's observation.
        alternates: whether both sides are outside and take turns, so that a step has two parts.
    """

    def __init__(
        self,
        count: int,
        control: str = "pursuers",
        render_mode: str | None = None,
        observation: str = "vector",
        window: int | None = None,
        game: Any = None,
        **settings: Any,
    ) -> None:
        if not isinstance(count, Integral) or count < 1:
            raise InputError(
                f"expected a whole number, 1 or more, not {count!r}.", about="num_envs"
            )
        if control not in _SIDES:
            raise InputError(
                f"{control!r} is unknown. {suggestion(control, _SIDES)}", about="control"
            )
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"{render_mode!r} is unknown. Use 'rgb_array'.", about="render_mode")
        self.count, self.render_mode = int(count), render_mode
        self.observer = Observer(observation, window)
        maker = ModelMaker(game, _with_remotes(settings, _SIDES[control]), self.count)
        model = maker.first
        if not (agents := remote_agents(model)):
            raise InputError(
                f"{type(model).__name__} leaves no agent to act from outside.", about="game"
            )
        self.board, self.settings = model.board, model.settings
        self.names, self.everyone = [*map(_name, agents)], [*map(_name, model.players)]
        self._roles = {agent.role for agent in agents}
        self.alternates = self.settings.turns and len(self._roles) == 2
        self._places = [*map(model.players.index, agents)]
        self.shape = self.observer.shape(model)
        self.observation_spaces = [self.observer.space(agent) for agent in agents]
        self.action_spaces = [Discrete(len(self.board.actions)) for _ in agents]
        self.state_space = Box(0, 1, (3 * len(model.players) + 1,))
        self.engine_reason: str | None = None
        self.engine = self._choose_engine(maker)
        self.started = False
        is_unseeded = settings.get("seed") is None and settings.get("rng") is None
        self._unseeded = [is_unseeded] * self.count
        self._is_fresh_copy = False
        # Kept until the first reset, whose seed may yet have to give a learner its first table.
        learns = any(mind.is_in_training for mind in model.minds)
        self._maker = maker if is_unseeded and learns else None

    @property
    def exchange(self) -> Exchange:
        return self.engine.exchange

    @property
    def engine_used(self) -> str:
        return "mesa" if isinstance(self.engine, MesaGames) else "compiled"

    def reset(self, seed: Any, options: Any, partly: bool = False) -> None:
        """Start new episodes. A seed renews the generator. Opponents keep what they learned."""
        options = checked_options(options, ["positions", *(["reset_mask"] if partly else [])])
        seeds, chosen, order = checked_seeds(seed, self.count), np.ones(self.count, bool), START
        if "reset_mask" in options:
            chosen = checked_mask(options["reset_mask"], self.count)
            if not (self.started or chosen.all()):
                raise InputError(
                    "reset all the games once, before some of them.", about="reset_mask"
                )
        if self._maker and any(each is not None for each in seeds):
            self._make_again(self._maker, seeds)
        if (positions := options.get("positions")) is not None:
            cells = starting_cells(positions, self.everyone, self.board, self.count)
            self.exchange.starts[:], order = cells, START_AS_PLACED
        if self._is_fresh_copy:  # or it would play the same starts as every other copy
            for game in np.flatnonzero(self._unseeded).tolist():
                self.engine.reseed(game, secrets.randbits(128))
            self._is_fresh_copy = False
        for game in np.flatnonzero(chosen).tolist() if seed is not None else ():
            if (own := seeds[game]) is not None:
                self.engine.reseed(game, int(own))
                self._unseeded[game] = False
        self.exchange.orders[:] = np.where(chosen, order, WAIT)
        self.started, self._maker = True, None
        self.step()

    def restart(self, chosen: NDArray[np.bool_]) -> None:
        """Start the next episode in these games, and leave the others as they are."""
        self.exchange.orders[:] = np.where(chosen, START, WAIT)
        self.step()

    def step(self) -> None:
        """Play the actions in `exchange`. A game that is over starts its next episode instead."""
        self._require_started()
        if isinstance(self.engine, CompiledGames):
            try:
                self.engine.check_engines()
            except Unsupported as difference:
                self._leave_the_compiled_engine(str(difference))
        self.started = False  # and it stays so if the step is left half made
        self.engine.play()
        self.started = True

    def state(self) -> NDArray[np.float32]:
        """For each game: every player's x, y and "in play", and the share of the time used."""
        self._require_started()
        cells, in_play, steps = self.engine.truth()
        players = np.dstack([scaled_positions(self.board)[cells] * in_play[..., None], in_play])
        used = steps / self.settings.step_limit
        return np.column_stack([players.reshape(self.count, -1), used]).astype(np.float32)

    def masks(self) -> NDArray[np.int8] | None:
        """On a graph: by the game, the agent and the action, 1 unless it has no edge."""
        if not (board := self.board).is_graph:
            return None
        cells = self.engine.truth()[0][:, self._places]
        masks = (board.moves[cells] != cells[..., None]).view(np.int8)
        masks[..., board.ways :] = 1
        return masks

    def require_whole_steps(self) -> None:
        if self.alternates:
            raise InputError(
                "in turns, the two sides cannot act at once. Use `env`, which asks each in turn.",
                about="control",
            )

    def render(self, game: int) -> NDArray[np.uint8] | None:
        if not self.render_mode:
            return None
        if self.engine_used == "compiled" and self.count > 1:  # only the first has a model
            self._require_started()
        return np.array(draw_board(self.engine.shown(game)))

    def model(self) -> PursuitModel:
        """The model of a single game. From now on it plays, as it may be changed or watched."""
        self._maker = None
        self._move_to_mesa("the environment's `model` was asked for")
        return self.engine.shown(0)

    def close(self) -> None:
        """Bring the opponents' own objects up to date with what they have come to remember."""
        if isinstance(self.engine, CompiledGames):
            self.engine.unlink()

    def __getstate__(self) -> dict[str, Any]:
        self.close()
        return vars(self)

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _is_fresh_copy=True)

    def _leave_the_compiled_engine(self, difference: str) -> None:
        """What the agent outside has seen cannot be taken back, so the note says so."""
        reason = f"{difference} of a trial. The latest steps may have differed too"
        if self.count > 1 or self.settings.engine == "compiled":
            raise InputError(f"{reason}. Use engine mesa.", about="engine")
        self._move_to_mesa(reason)

    def _move_to_mesa(self, reason: str) -> None:
        if isinstance(old := self.engine, CompiledGames):
            model = old.hand_back() if old.has_played else old.model
            self.engine = MesaGames([model], old.exchange, self.observer)
            self.engine_reason = reason
            warnings.warn(slow_note(reason), PursuitWarning, stacklevel=4)

    def _require_started(self) -> None:
        if not self.started:
            raise InputError(NOT_STARTED)

    def _make_again(self, maker: ModelMaker, seeds: list[int | None]) -> None:
        pairs = zip(seeds, maker.seeds, strict=True)
        maker = maker.with_seeds([old if new is None else int(new) % 2**63 for new, old in pairs])
        if maker.first.settings.map == self.settings.map:  # the spaces are those of this map
            engine = type(vars(self).pop("engine"))  # its tables go before the new ones come
            self.engine = self._made(engine, maker)

    def _choose_engine(self, maker: ModelMaker) -> CompiledGames | MesaGames:
        wanted = self.settings.engine
        if wanted == "mesa":
            return self._made(MesaGames, maker)
        try:
            return self._made(CompiledGames, maker)
        except Unsupported as unsupported:
            self.engine_reason = str(unsupported)
        if wanted == "compiled":
            raise refusal(self.engine_reason)
        warnings.warn(slow_note(self.engine_reason), PursuitWarning, stacklevel=4)
        return self._made(MesaGames, maker)

    def _made(self, engine: Any, maker: ModelMaker) -> CompiledGames | MesaGames:
        model, agents, size = maker.first, len(self.names), prod(self.shape)
        each = engine.bytes_for_a_game(model) + _bytes_remembered(model) + 16 * agents * (size + 2)
        needed, most = model.check_memory() + each * (self.count - 1), model.settings.max_memory
        if needed > most * GIB:
            fits = 1 + int(most * GIB - model.check_memory()) // each
            what, advice = f"playing {self.count:,} games", f"Use at most {fits:,} games"
            raise too_much_memory(what, needed, most, advice)
        exchange = Exchange(self.count, agents, len(self.everyone), size, self.observer.dtype)
        exchange.halts = model.settings.turns and "evader" in self._roles
        exchange.leads = exchange.halts and not self.alternates
        if engine is MesaGames:
            return MesaGames([model, *maker.others()], exchange, self.observer)
        return CompiledGames(maker, exchange, self.observer)


def _with_remotes(settings: dict[str, Any], roles: tuple[str, ...]) -> dict[str, Any]:
    """A side that acts from outside keeps only its size, and its own settings but for rates."""
    of_sides = (*roles, *(f"n_{role}s" for role in roles))
    named = Settings.each_checked(**{n: settings[n] for n in settings if Key(n).field in of_sides})
    own = [key for key in named.own_keys() if key.subject not in settings_about(Nature.LEARNING)]
    kept = {n: value for n, value in settings.items() if n in own or Key(n).field not in roles}
    for role in settings.keys() & roles:
        kept[f"n_{role}s"] = len(named.team(role))
    return kept | dict.fromkeys(roles, Remote)


def _name(agent: Any) -> str:
    return f"{agent.role}_{agent.number - 1}"


def _bytes_remembered(model: PursuitModel) -> int:
    """The size of the tables of which each game needs its own."""
    tables = {}
    for mind in model.minds:
        own = [] if mind.frozen else [mind.q_table, mind.visits]
        for part in mind.parts:
            own += vars(part).values()
        tables |= {id(t): t.nbytes for t in own if isinstance(t, np.ndarray) and t.flags.writeable}
    return sum(tables.values())
