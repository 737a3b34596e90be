"""Dotted names, such as `evader.2.speed`: for classes' parameters, and agents' own settings."""

import re
from typing import Any

from ...agents.registry import REGISTRIES
from .kinds import all_in, learns, parameters_taken

OF_LEARNING = (
    *("alpha", "alpha_decay", "alpha_min", "epsilon", "epsilon_decay", "epsilon_min"),
    *("gamma", "gamma_decay", "gamma_decay_after", "trace_decay"),
)
"""The settings that say how to learn, and so play no part in frozen play."""
HANDED_ON = {"wander": "evader", "trace_decay": "pursuer"}
"""Settings that are also a parameter of the strategies or learners on one side."""
OF_THE_BODY = ("speed", "sight_range", "detection", "capture_range")
"""The own settings that are rules of the game, and so hold whoever plays."""
OWN = {"speed": "evader_speed", "omniscient": None} | {
    name: name
    for name in ("sight_range", "detection", "capture_range", "state", *OF_LEARNING)
    if name not in HANDED_ON
}
"""The settings that a side or an agent can have, each with the plain one whose values it takes."""

MEMBER = "member_"
"""With a number, it gives a parameter to one member of a pool, as in `evader.member_2.fear`."""
OF_THE_AGENT = ("own", "state")
DOTTED = re.compile(
    r"(pursuer|evader|state)\.(\d+\.)?((?:own|state|member_[1-9]\d*)\.)?([A-Za-z_]\w*)"
)


def registry_for(name: str, value: Any) -> str | None:
    """The setting whose kinds a keyword names, if it does, as `evader.state` may."""
    texts = [v for v in (value if isinstance(value, list | tuple) else [value]) if type(v) is str]
    names_a_file = name.endswith(".state") and any(":" in text for text in texts)
    return "state" if names_a_file else name if name in REGISTRIES else None


def parts_of(key: str) -> tuple[str, int | None, str, str]:
    """`evader.2.state.size` as its owner, its number, the word between, if any, and its name."""
    parts = DOTTED.fullmatch(key)
    assert parts
    return parts[1], int(parts[2][:-1]) if parts[2] else None, (parts[3] or "")[:-1], parts[4]


def plain_name(key: str) -> str:
    """What a side's or an agent's setting is about: `state` for `evader.2.state.size`."""
    _, _, part, name = parts_of(key)
    return "state" if part == "state" else name


def is_of_use(key: str, kinds: Any) -> bool:
    """Whether a side of this kind, or of these, has a use for one of its own settings."""
    role, number, _, _ = parts_of(key)
    team = (
        (kinds[number - 1 : number] if number else kinds) if isinstance(kinds, tuple) else [kinds]
    )
    needs_a_learner = plain_name(key) in ("state", *OF_LEARNING)
    return any(learns(role, kind) or not needs_a_learner for kind in team)


def kept_as_own(key: str, kinds: Any) -> str:
    """The name under which a setting does not become a parameter of these kinds."""
    role, _, part, name = parts_of(key)
    is_taken = not part and any(name in parameters_taken(role, kind) for kind in all_in(kinds))
    return f"{key.removesuffix(name)}own.{name}" if is_taken else key
