"""All that is peculiar to runs and sweeps of format 1. Their files are left as they are.

A function that takes the `version` of a file changes nothing unless that is 1.
"""

import ast
from pathlib import Path
from typing import Any

from ...agents.registry import REGISTRIES
from ...agents.support.inspection import is_ours
from ...model.memory.codec import MemoryPacker
from ...model.pursuit_model import PursuitModel
from ...model.settings.declaration import SETTINGS, is_handed_on
from ...model.settings.descriptions import Descriptions
from ...model.settings.factory import MADE_AS, make, make_recruits
from ...model.settings.keys import ROLES, Key
from ...model.settings.kinds import all_in, class_of, parameters_of
from ...model.settings.settings import Settings

# Format 1 named a built-in class by its file if only the other side had a name for it.
_BUILT_IN = {
    "learners.py:ExpectedSarsa": "pursuer:expected_sarsa",
    "learners.py:QLearning": "pursuer:q_learning",
    "learners.py:SarsaLambda": "pursuer:sarsa_lambda",
    "replay.py:ReplaySarsa": "pursuer:replay_sarsa",
    "scripted.py:Chase": "pursuer:chase",
    "scripted.py:Flee": "evader:flee",
    "scripted.py:Dodge": "evader:dodge",
    "scripted.py:Hide": "evader:hide",
}


def upgraded(header: dict[str, Any], version: int) -> dict[str, Any]:
    """Format 1 kept a strategy's arrays and literals, and the names of its other attributes."""
    if version != 1:
        return header
    packer, players, lost = MemoryPacker([], {}), [], []
    for place, player in enumerate(header["players"]):
        literals = player["literals"].items()
        attributes = {name: packer.pack(ast.literal_eval(text)) for name, text in literals}
        attributes |= {name: ["array", f"{place}.{name}"] for name in player["arrays"]}
        memory = {"strategy": {"attributes": attributes, "of_class": {}}}
        players.append({"class": player["class"], "tables": player["tables"], "memory": memory})
        lost += player["unsaved"]
    changes = {"players": players, "lost": lost, "code": None, "random": None}
    return header | changes


def with_built_ins_named(stored: dict[str, Any]) -> dict[str, Any]:
    """Stored settings, with registered names in place of the paths of built-in classes."""
    renamed = dict(stored)
    for role in stored.keys() & ROLES:
        team = stored[role]
        renamed[role] = _named(team) if isinstance(team, str) else [*map(_named, team)]
    return renamed


def _named(spec: str) -> str:
    path = Path(str(spec).replace("\\", "/"))
    root = path.parent.parent
    ours = root.name == "pursuit" or (root / "model" / "pursuit_model.py").is_file()
    return _BUILT_IN.get(path.name, spec) if path.parent.name == "agents" and ours else spec


def with_implied_parameters(settings: Settings, version: int) -> Settings:
    """In format 1, a parameter that was named after any setting was given that setting's value."""
    if version != 1:
        return settings
    implied = {
        f"{setting}.{name}": getattr(settings, name)
        for setting in REGISTRIES
        for kind in all_in(getattr(settings, setting))
        for name in parameters_of(class_of(setting, kind))
        if name in SETTINGS and not is_handed_on(name)
    }
    return Settings.create(**implied | settings.keywords())


def implied_parameters(
    stored: dict[str, Any], kinds: dict[str, Any], version: int
) -> dict[str, Any]:
    """The parameters that repeat a run, with the implied ones. `kinds` names the user's classes."""
    if version != 1:
        return {}
    return with_implied_parameters(Settings.create(**stored | kinds), version).parameters


def without_first_parameters(
    keywords: dict[str, Any], own: list[str], version: int
) -> dict[str, Any]:
    """Leave out the parameters of the settings in `own`, which play may since have changed."""
    if version != 1:
        return keywords
    return {name: value for name, value in keywords.items() if Key(name).owner not in own}


def restore_first_parameters(model: PursuitModel, first: Settings, version: int) -> None:
    """A checkpoint has a user's parameters as play left them, and its config as they began."""
    if version != 1:
        return
    recruits = make_recruits(Descriptions(first))
    for agent, begun in zip(model.players, recruits["pursuer"] + recruits["evader"], strict=True):
        vars(agent.strategy)[MADE_AS] = vars(begun.strategy)[MADE_AS]


def lost_attribute(settings: Settings, version: int) -> str | None:
    """Nothing of a state's memory was saved. This names a part of it, if it has any."""
    if version != 1:
        return None
    state = make(Descriptions(settings).plain_state("pursuer"), "state")
    kept = vars(state).keys() - {MADE_AS, *parameters_of(type(state))}
    return f"{type(state).__name__}.{min(kept)}" if kept and not is_ours(type(state)) else None


def frozen_play(manifest: dict[str, Any], version: int) -> dict[str, Any]:
    """How a sweep plays its runs frozen. Format 1 did not say, since it was always the same."""
    return {"episodes": 2000, "step_limit": 200, "seed": 0} if version == 1 else manifest["frozen"]
