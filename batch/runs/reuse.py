"""Use a run's tables under other settings: to play them frozen, or to go on training them."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from ...agents.errors import InputError
from ...agents.player import PlayerAgent
from ...agents.pool import holders
from ...agents.registry import REGISTRIES
from ...agents.states.encoding import StateEncoding
from ...agents.support.digest import digest_of
from ...model.collector import History, Record
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import PRACTICAL, PRESETS, SETTINGS, Settings, preset_named
from ...model.settings.describing import spec_of_object
from ...model.settings.factory import STARTED_WITH, build_team, encoding_for, require_same_meaning
from ...model.settings.keys import OF_LEARNING, OWN, is_of_use
from ...model.settings.kinds import ROLES, all_in, as_kinds, kinds_label, spec_of
from ...model.settings.trained import PREFIX
from ...model.subclasses import additions, game_class, new_game
from ...model.tailoring import follow_settings
from .checkpoint import Checkpoint
from .folder import warn_about
from .gate import names_other_classes, naming_code, open_run
from .loader import (
    expand_preset,
    lost_or_edited,
    refuse_differences,
    require_saved_classes,
    saved_and_wanted,
    saved_game,
    saved_settings,
    warn_of_losses,
)

_OF_THE_PURSUERS = ("pursuer", "n_pursuers", "share_q")

ByPlace = dict[int, PlayerAgent]
"""The agent that takes each saved player's place."""


def load_for_play(run: Path, game: Any = None, **given: Any) -> PursuitModel:
    """A run's pursuers, for frozen play under any settings that leave their tables' meaning."""
    with open_run(run, given, game) as checkpoint:
        reuse = _plan_reuse(checkpoint, run, given, replaceable=["evader"])
        reuse.refuse_changes(_OF_THE_PURSUERS, "It is the run's own pursuers that play.")
        reuse.refuse_changes(["state"], "Its tables are indexed by that state.")
        reuse.refuse_changes(
            OF_LEARNING, "Frozen play does not learn, so that would change nothing."
        )
        reuse.require_tables_fit(reuse.kept)
        model = reuse.model(game, episodes=1)
        by_place = reuse.by_place(model)
        if any(map(_learns, holders(a for a in model.evaders if a not in by_place.values()))):
            raise InputError(
                f"{run} holds no trained table for this learning evader.", about="evader"
            )
        reuse.load_players(model, by_place)
    return model


def new_for_play(game: Any = None, **given: Any) -> PursuitModel:
    """A model for frozen play with no run behind it, so none of its players may need training."""
    if "pursuer" not in given:
        raise InputError("Give a RUN, or name with --pursuer a player that needs no training.")
    model = new_game(game, **given, episodes=1)
    for agent in holders(model.players):
        if _learns(agent):
            raise InputError(
                "this learner is untrained. Give the RUN that trained it.", about=agent.role
            )
    return model


def continue_from(run: str | Path, game: Any = None, **settings: Any) -> PursuitModel:
    """A new model that starts with a run's tables. The settings that are not given are the run's.

    It has played no episodes, and its α and ε are at their starting values.
    """
    run = Path(run)
    with open_run(run, settings, game) as checkpoint:
        reuse = _plan_reuse(checkpoint, run, _with_own_learner(settings), replaceable=[*ROLES])
        model = reuse.model(game)
        sources = dict(pair for role in ROLES for pair in reuse.table_sources(model, role))
        if not sources:
            raise InputError(f"{run} has no table that a learner of this game could go on with.")
        reuse.require_tables_fit(sorted({agent.role for agent in sources}))
        # What a built-in learner remembers, besides its table, is of the old game's steps.
        reuse.load_players(model, reuse.by_place(model), built_in=False)
        for agent, place in reversed(sources.items()):  # so that a shared table is the first's
            checkpoint.load_tables(agent, place)
        model.history = History((*checkpoint.history.ancestry, _ancestor(checkpoint, run)))
    model.start_episode()  # with the memories that the players now have
    return model


def _learns(agent: PlayerAgent) -> bool:
    return agent.q_table is not None and not agent.frozen


def _with_own_learner(given: dict[str, Any]) -> dict[str, Any]:
    """A preset spelt out. It leaves the run's pursuer and state, unless it names others."""
    if "preset" not in given:
        return given
    named = given.keys() | PRESETS[preset_named(given["preset"])]
    spelt = expand_preset(given).items()
    return {n: value for n, value in spelt if n != "preset" and (n in named or n not in REGISTRIES)}


def _ancestor(checkpoint: Checkpoint, run: Path) -> Record:
    stored, changes = checkpoint.header["settings"], checkpoint.history.changes
    teams = {r: tuple(stored[r]) if isinstance(stored[r], list) else stored[r] for r in ROLES}
    return {
        "run": str(run.resolve()),
        "episodes": checkpoint.header["position"]["episodes_done"],
        **{role: kinds_label(team) for role, team in teams.items()},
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

    def refuse_changes(self, names: Any, why: str) -> None:
        free = [name for name in (*SETTINGS, *OWN) if name not in names]
        refuse_differences(self.saved, self.wanted, free, self.run, why)

    def require_tables_fit(self, roles: list[str]) -> None:
        """Refuse settings under which a row or a column of these sides' tables would be another."""
        for role in roles:
            for place in self.checkpoint.learners(role):
                require_same_meaning(self.saved, self.wanted, self._state(role, place), self.run)

    def table_sources(self, model: PursuitModel, role: str) -> Iterator[tuple[Any, int]]:
        """Each learner, with the place of the table that it takes.

        That is one with its state and, among members of pools, one of its own kind if there is
        such. Where several will do, the learners take them in turn.
        """
        checkpoint, turns = self.checkpoint, Counter[tuple[int, ...]]()
        states = {p: _described(self._state(role, p)) for p in checkpoint.learners(role)}
        saved = checkpoint.header["settings"][role]
        specs = all_in(saved if isinstance(saved, list) else [saved] * len(checkpoint.side(role)))
        places = [each for player in checkpoint.side(role) for each in checkpoint.holders(player)]
        kinds = dict(zip(places, specs, strict=True))
        has_pool = len(places) > len(checkpoint.side(role))
        for agent in filter(_learns, holders(getattr(model, f"{role}s"))) if states else ():
            now = _described(agent.encoding)
            if not (fitting := [place for place in states if states[place] == now]):
                is_own = "state" in agent._given or role == "evader"
                raise InputError(
                    f"{self.run} was trained with {' and '.join(dict.fromkeys(states.values()))}, "
                    f"not {now}. Its tables are indexed by that state.",
                    about=f"{role}.{agent.number}.state" if is_own else "state",
                )
            own = spec_of_object(role, agent.strategy)
            fitting = [place for place in fitting if has_pool and kinds[place] == own] or fitting
            yield agent, fitting[turns[key := tuple(fitting)] % len(fitting)]
            turns[key] += 1

    def _state(self, role: str, place: int) -> StateEncoding:
        return encoding_for(self.saved, role, self.checkpoint.learners(role)[place])

    def model(self, game: Any, **practical: Any) -> PursuitModel:
        """Another game may be named, but a run's own is never left out by default."""
        warn_of_losses(self.checkpoint, self.saved)
        cls = saved_game(self.checkpoint, None) if game is None else game_class(game)
        return cls(**self.wanted.keywords() | practical)

    def by_place(self, model: PursuitModel) -> ByPlace:
        return {
            place: agent
            for role in self.kept
            for place, agent in zip(
                self.checkpoint.side(role), getattr(model, f"{role}s"), strict=False
            )
        }

    def load_players(self, model: PursuitModel, by_place: ByPlace, built_in: bool = True) -> None:
        """Saved memory gives way to whatever a constructor makes of a setting that has changed."""
        same_game = type(model).__name__ == self.checkpoint.header["class"]
        if same_game:
            require_saved_classes(self.checkpoint, by_place)
        fresh = self._following_the_settings(model) if same_game else []
        self.checkpoint.load_players(model, by_place, same_game, built_in)
        for role in self.kept:
            teams = (all_in(build_team(each, role)) for each in (self.saved, self.wanted))
            for agent, old, new in zip(holders(getattr(model, f"{role}s")), *teams, strict=False):
                if vars(old)[STARTED_WITH] != vars(new)[STARTED_WITH]:
                    fresh.append((agent.strategy, _changed(vars(old), vars(new))))
        for owner, attributes in fresh:
            vars(owner).update(attributes)
        follow_settings(model)  # what the players remember is of the run's game
        warn_about(self.run, lost_or_edited(self.checkpoint, model, by_place))

    def _following_the_settings(self, model: PursuitModel) -> list[tuple[Any, dict[str, Any]]]:
        """The attributes of subclasses that start otherwise than under the run's own settings."""
        if not any(now := additions(model)) or self.saved == self.wanted:
            return []
        practical = {name: getattr(model.settings, name) for name in PRACTICAL}
        as_saved = type(model)(**self.saved.keywords() | practical)
        places = {(a.role, a.number): place for place, a in enumerate(as_saved.players, start=1)}
        then = additions(as_saved)
        before = [then[0], *(then[places.get((a.role, a.number), 0)] for a in model.players)]
        found = [*zip([model, *model.players], map(_changed, before, now), strict=True)]
        as_saved.release()
        return found


def _plan_reuse(
    checkpoint: Checkpoint, run: Path, given: dict[str, Any], replaceable: list[str]
) -> _Reuse:
    stored, kept = dict(checkpoint.header["settings"]), [*ROLES]
    for role in given.keys() & replaceable:
        # A folder that is named again is read again, unless that is just to name its code.
        rereads = PREFIX in str(given[role]) and role not in naming_code(stored)
        if rereads or names_other_classes(role, stored[role], given[role]):
            for name in [name for name in stored if name.startswith(f"{role}.")]:
                of_side = re.sub(r"\.\d+\.", ".", name)
                is_of_side = is_of_use(of_side, as_kinds(role, given[role]))
                if not (name in checkpoint.own_keys and is_of_side):
                    del stored[name]
            # The run's own is not needed, so its code is not either. This one takes no room.
            stored[role] = "linear_sarsa"
            kept.remove(role)
    saved = saved_settings(checkpoint, stored, given, run)
    return _Reuse(checkpoint, run, *saved_and_wanted(checkpoint, saved, given, run, kept), kept)


def _described(state: Any) -> str:
    parameters = ", ".join(f"{n}={v!r}" for n, v in vars(state).get(STARTED_WITH, {}).items())
    name = spec_of("state", type(state)).rpartition(":")[2]
    return repr(f"{name}({parameters})" if parameters else name)


def _changed(old: dict[str, Any], new: dict[str, Any]) -> dict[str, Any]:
    before = {name: digest_of(value) for name, value in old.items()}
    return {name: value for name, value in new.items() if digest_of(value) != before.get(name)}
