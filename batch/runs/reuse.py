"""Use a run's tables under other settings: to play them frozen, or to go on training them."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

from ...agents.errors import InputError
from ...agents.mind import Mind
from ...agents.natures import Nature
from ...agents.player import PlayerAgent
from ...agents.pool import for_each_member
from ...agents.registry import REGISTRIES
from ...agents.states.encoding import StateEncoding
from ...agents.support.digest import digest_of
from ...agents.support.inspection import is_ours
from ...agents.support.paths import given_path
from ...model.game.history import History, Record
from ...model.memory.saving import PARTS, Seat
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import settings_about
from ...model.settings.descriptions import Descriptions
from ...model.settings.factory import (
    kind_of,
    make,
    parameters_at_start,
    require_same_meaning,
    trained_as,
)
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import (
    all_in,
    as_team,
    class_name,
    class_of,
    is_trained,
    kinds_label,
    parameters_taken,
    spec_of,
)
from ...model.settings.precedence import is_of_use
from ...model.settings.presets import PRESETS, preset_named
from ...model.settings.settings import Settings
from ...model.settings.teams_as_text import as_kinds
from ...model.subclasses import additions, game_class, new_game
from .folder import warn_about
from .gate import names_other_classes, naming_code, open_run
from .loader import (
    as_it_was_played,
    expand_preset,
    refuse_differences,
    require_saved_classes,
    saved_and_wanted,
    saved_game,
    saved_settings,
    warn_of_losses,
)
from .saved import Checkpoint, SavedMind

_STAND_IN = "linear_sarsa"  # for a saved class that is not needed. Its table takes no room.
_OF_THE_PURSUERS = ("pursuer", "n_pursuers", "share_q")

Pairs = list[tuple[SavedMind, Seat]]
"""Each saved mind that goes on, with who takes it over."""


def load_for_play(run: Path, game: Any = None, **given: Any) -> PursuitModel:
    """A run's pursuers, for frozen play under any settings that leave their tables' meaning."""
    with open_run(run, given, game) as checkpoint:
        reuse = _plan_reuse(checkpoint, run, given, replaceable=["evader"])
        reuse.refuse_changes(_OF_THE_PURSUERS, "It is the run's own pursuers that play.")
        reuse.refuse_changes(["state"], "Its tables are indexed by that state.")
        why = "Frozen play does not learn, so that would change nothing."
        reuse.refuse_changes(Nature.LEARNING, why)
        reuse.require_tables_fit(reuse.kept)
        model = reuse.model(game, as_it_was_played(reuse.wanted, reuse.kept), episodes=1)
        pairs = [pair for role in ROLES for pair in reuse.pairs(model, role, to_train=False)]
        if {mind for mind in model.minds if mind.is_in_training} - {s.mind for _, s in pairs}:
            raise InputError(
                f"{run} holds no trained table for this learning evader.", about="evader"
            )
        reuse.require_tables_fit({seat.agent.role for mind, seat in pairs if mind.has_learned})
        reuse.hand_over(model, pairs)
    return model


def new_for_play(game: Any = None, **given: Any) -> PursuitModel:
    """A model for frozen play with no run behind it, so none of its players may need training."""
    if "pursuer" not in given:
        raise InputError("Give a RUN, or name with --pursuer a player that needs no training.")
    model = new_game(game, **given, episodes=1)
    for agent in model.players:
        if any(mind.is_in_training for mind in agent.minds):
            raise InputError(
                "this learner is untrained. Give the RUN that trained it.", about=agent.role
            )
    return model


def continue_from(run: str | Path, game: Any = None, **settings: Any) -> PursuitModel:
    """A new model that starts with a run's tables. The settings that are not given are the run's.

    It has played no episodes, and its α and ε are at their starting values.
    """
    run = given_path(run)
    with open_run(run, settings, game) as checkpoint:
        reuse = _plan_reuse(checkpoint, run, _with_own_learner(settings), replaceable=[*ROLES])
        model = reuse.model(game, reuse.wanted)
        pairs = [pair for role in ROLES for pair in reuse.pairs(model, role, to_train=True)]
        if not (learning := {seat.agent.role for mind, seat in pairs if mind.has_learned}):
            raise InputError(f"{run} has no table that a learner of this game could go on with.")
        reuse.require_tables_fit(learning)
        reuse.hand_over(model, pairs)
        model.history = History((*checkpoint.history.ancestry, _ancestor(checkpoint, run)))
    model.start_episode()  # with the memories that the players now have
    return model


def _with_own_learner(given: dict[str, Any]) -> dict[str, Any]:
    """A preset spelt out. It leaves the run's pursuer and state, unless it names others."""
    if "preset" not in given:
        return given
    named = given.keys() | PRESETS[preset_named(given["preset"])]
    spelt = expand_preset(given).items()
    return {n: value for n, value in spelt if n != "preset" and (n in named or n not in REGISTRIES)}


def _ancestor(checkpoint: Checkpoint, run: Path) -> Record:
    stored, changes = checkpoint.settings, checkpoint.history.changes
    return {
        "run": str(run.resolve()),
        "episodes": checkpoint.header["position"]["episodes_done"],
        **{role: kinds_label(stored[role]) for role in ROLES},
        "map": stored["map"] if isinstance(stored["map"], str) else stored["map"]["name"],
        "seed": stored["seed"],
    } | ({"changes": list(changes)} if changes else {})


class _Reuse(NamedTuple):
    """A run, and the settings under which it is to be used."""

    checkpoint: Checkpoint
    run: Path
    saved: Settings
    wanted: Settings
    kept: list[str]
    """The sides whose players are of the kinds that were saved."""

    def refuse_changes(self, kept: Nature | Collection[str], why: str) -> None:
        refuse_differences(self.saved, self.wanted, kept, self.run, why)

    def require_tables_fit(self, roles: Iterable[str]) -> None:
        """Refuse settings under which a row or a column of these sides' tables would be another."""
        for role in sorted(roles):
            for state in self._states(role).values():
                require_same_meaning(self.saved, self.wanted, state, self.run)

    def model(self, game: Any, settings: Settings, **practical: Any) -> PursuitModel:
        """Another game may be named, but a run's own is never left out by default."""
        warn_of_losses(self.checkpoint, self.saved)
        cls = saved_game(self.checkpoint, None) if game is None else game_class(game)
        return cls(**settings.keywords() | practical)

    def pairs(
        self, model: PursuitModel, role: str, to_train: bool
    ) -> Iterator[tuple[SavedMind, Seat]]:
        """Each of a side's minds that goes on from a saved one. Several take those in turn.

        That is one of its own class. A learner that is `to_train` can go on with any table of its
        state, though the user's own classes and the members of pools look for their own kind first.
        """
        saved, turns = self.checkpoint.minds(role), Counter[tuple[int, ...]]()
        names = {each.place: class_name(role, each.kind) for each in saved}
        states = {place: _described(state) for place, state in self._states(role).items()}
        has_pool = len(saved) > len(self.checkpoint.side(role))
        for agent in model.roster.side(role):
            for mind in agent.minds:
                if (trained := trained_as(mind.strategy)) and role not in self.kept:
                    continue  # its folder has been read again
                name, fitting = class_name(role, trained or mind.strategy), saved
                if mind.is_in_training:
                    fitting = [e for e in saved if states.get(e.place) == _described(mind.encoding)]
                    if states and not fitting:
                        raise self._other_state(agent, mind, states.values())
                alike = [each for each in fitting if names[each.place] == name]
                if to_train and mind.is_in_training:
                    is_particular = has_pool or not is_ours(type(mind.strategy))
                    alike = (alike if is_particular else []) or fitting
                if alike:
                    source = alike[turns[key := tuple(e.place for e in alike)] % len(alike)]
                    turns[key] += 1
                    keeps = _kept_parts(mind, names[source.place] == name, to_train)
                    yield source, Seat(agent, mind, keeps)

    def hand_over(self, model: PursuitModel, pairs: Pairs) -> None:
        """Saved memory gives way to whatever a constructor makes of a setting that has changed."""
        agents, fresh = None, []
        if type(model).__name__ == self.checkpoint.header["class"]:
            sides = (
                zip(self.checkpoint.side(r), model.roster.side(r), strict=False) for r in ROLES
            )
            agents, fresh = dict(chain(*sides)), self._following_the_settings(model)
            require_saved_classes(self.checkpoint, agents)
        descriptions = Descriptions(self.saved)
        for source, (agent, mind, keeps) in pairs:
            if mind and "strategy" in keeps and not mind.frozen:
                then = descriptions.of(agent.role, source.number).kinds[source.member - 1]
                kinds = then, kind_of(mind.strategy)
                old, new = (make(replace(kind, ready_made=None), agent.role) for kind in kinds)
                if digest_of(parameters_at_start(old)) != digest_of(parameters_at_start(new)):
                    fresh.append((mind.strategy, _changed(vars(old), vars(new))))
        seats = [(source.place, seat) for source, seat in pairs]
        self.checkpoint.hand_over(model, seats, agents)
        for owner, attributes in fresh:
            vars(owner).update(attributes)
        model.roster.follow_settings()  # what the players remember is of the run's game
        warn_about(self.run, self.checkpoint.edits_to(model, seats))

    def _states(self, role: str) -> dict[int, StateEncoding]:
        """The state of each of a side's saved minds that has learned, by its place."""
        descriptions, players = Descriptions(self.saved), len(self.checkpoint.header["players"])
        kinds = {
            each.place: descriptions.own(role, each.number)[1] or descriptions.plain_state(role)
            for each in self.checkpoint.minds(role)
            if each.has_learned
        }
        return {place: make(kind, "state").for_players(players) for place, kind in kinds.items()}

    def _other_state(self, agent: PlayerAgent, mind: Mind, saved: Iterable[str]) -> InputError:
        is_own = "state" in agent.given or not agent.is_pursuer
        return InputError(
            f"{self.run} was trained with {' and '.join(dict.fromkeys(saved))}, "
            f"not {_described(mind.encoding)}. Its tables are indexed by that state.",
            about=Key.of(agent.role, agent.number, "state") if is_own else "state",
        )

    def _following_the_settings(self, model: PursuitModel) -> list[tuple[Any, dict[str, Any]]]:
        """The attributes of subclasses that start otherwise than under the run's own settings."""
        if not any(now := additions(model)) or self.saved == self.wanted:
            return []
        practical = {
            name: getattr(model.settings, name) for name in settings_about(Nature.PRACTICAL)
        }
        as_saved = type(model)(**as_it_was_played(self.saved).keywords() | practical)
        places = {(a.role, a.number): place for place, a in enumerate(as_saved.players, start=1)}
        then = additions(as_saved)
        before = [then[0], *(then[places.get((a.role, a.number), 0)] for a in model.players)]
        found = [*zip([model, *model.players], map(_changed, before, now), strict=True)]
        as_saved.release()
        return found


def _plan_reuse(
    checkpoint: Checkpoint, run: Path, given: dict[str, Any], replaceable: list[str]
) -> _Reuse:
    stored, kept = dict(checkpoint.settings), [*ROLES]
    for role in given.keys() & replaceable:
        # A folder that is named again is read again, unless that is just to name its code.
        kinds = as_kinds(role, given[role])
        rereads = any(map(is_trained, all_in(kinds))) and role not in naming_code(stored)
        if rereads or names_other_classes(role, stored[role], kinds):
            stored = _with_classes_at_hand(stored, role, kinds, checkpoint.own_keys)
            kept.remove(role)
    saved = saved_settings(checkpoint, stored, given, run)
    return _Reuse(checkpoint, run, *saved_and_wanted(checkpoint, saved, given, run, kept), kept)


def _with_classes_at_hand(
    stored: dict[str, Any], role: str, kinds: Any, own_keys: list[Key]
) -> dict[str, Any]:
    """A run's settings, for a side that these kinds take over. They need none of its own code.

    A saved class that is among the new ones stays, with its parameters.
    """
    at_hand = {class_name(role, k): class_of(role, k) for k in all_in(kinds) if not is_trained(k)}

    def replaced(kind: Any) -> Any:
        return at_hand.get(class_name(role, kind), _STAND_IN)

    team = tuple(for_each_member(replaced, entry) for entry in as_team(stored[role]))
    team = team if len(team) > 1 else team * stored[f"n_{role}s"]
    side = Settings.each_checked(**{role: team})

    def is_kept(key: Key) -> bool:
        if key in own_keys:
            return is_of_use(key.for_whole_side(), kinds)
        takers = (kind for kind in side.kinds_for(key) if kind in at_hand.values())
        return any(key.name in parameters_taken(role, kind) for kind in takers)

    keys = [key for key in map(Key, stored) if key.owner != role or is_kept(key)]
    return {str(key): stored[key] for key in keys} | {role: team if len(team) > 1 else team[0]}


def _kept_parts(mind: Mind, is_same_class: bool, to_train: bool) -> tuple[str, ...]:
    """What a built-in learner or state remembers is of the old game's steps, and is left."""
    parts = dict(zip(PARTS, mind.parts, strict=False))
    kept = (
        n for n, part in parts.items() if not (to_train and mind.learner and is_ours(type(part)))
    )
    return tuple(name for name in kept if is_same_class or name == "state")


def _described(state: Any) -> str:
    parameters = ", ".join(f"{n}={v!r}" for n, v in parameters_at_start(state).items())
    name = spec_of("state", type(state)).rpartition(":")[2]
    return repr(f"{name}({parameters})" if parameters else name)


def _changed(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    before = {name: digest_of(value) for name, value in old.items()}
    return {name: value for name, value in new.items() if digest_of(value) != before.get(name)}
