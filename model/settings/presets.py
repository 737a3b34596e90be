"""The presets: named groups of settings."""

from typing import Any

from ...agents.errors import InputError, suggestion
from .keys import Key
from .precedence import is_of_use
from .teams_as_text import as_kinds

PRESETS: dict[str, dict[str, Any]] = {
    "standard": {},
    "thesis": {"alpha_min": 0.0, "epsilon_min": 0.0, "gamma_decay": 0.875},
    "research": {
        "alpha": 0.8,
        "alpha_decay": 0.9999,
        "alpha_min": 0.2,
        "epsilon": 0.2,
        "epsilon_decay": 0.9995,
        "epsilon_min": 0.02,
        "gamma": 0.99,
        "gamma_decay": 1.0,
    },
    "tuned": {
        "pursuer": "replay_sarsa",
        "state": "guess",
        "alpha": 0.1,
        "alpha_decay": 0.9998,
        "alpha_min": 0.003,
        "epsilon": 0.1,
        "epsilon_decay": 0.9997,
        "epsilon_min": 0.01,
        "gamma": 1.0,
        "gamma_decay": 1.0,
    },
    "portable": {
        "pursuer": "linear_sarsa",
        "state": "search",
        "share_q": True,
        "alpha": 0.02,
        "alpha_decay": 0.9996,
        "alpha_min": 0.0005,
        "epsilon": 0.2,
        "epsilon_decay": 0.9995,
        "epsilon_min": 0.01,
        "gamma": 0.87,
    },
    "minimax": {
        "pursuer": "minimax_q",
        "state": "full",
        "evader": "minimax_q",
        "evader.state": "full",
        "alpha": 0.2,
        "alpha_decay": 1.0,
        "epsilon": 0.3,
        "epsilon_decay": 1.0,
        "gamma": 0.99,
    },
}
SET_BY_PRESETS = sorted(
    {name for values in PRESETS.values() for name in values if not name.startswith("evader")}
)
"""The settings for which every preset stands. Only one that names the evader has a say in that."""


def preset_named(typed: Any) -> str:
    if (preset := str(typed or "standard").strip().lower()) not in PRESETS:
        raise InputError(f"{preset!r} is unknown. {suggestion(preset, PRESETS)}", about="preset")
    return preset


def preset_values(preset: Any, given: dict[str, Any]) -> dict[str, Any]:
    """What a preset sets, but for a side's own settings that the given kinds have no use for."""

    def applies(key: Key) -> bool:
        return key.owner not in given or is_of_use(key, as_kinds(key.owner, given[key.owner]))

    return {n: value for n, value in PRESETS[preset_named(preset)].items() if applies(Key(n))}
