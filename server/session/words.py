"""What the page calls each setting: in the form, in its help, and in messages."""

import re

from ...agents.errors import InputError
from ...model.settings.declaration import OWN, SETTINGS
from ...model.settings.keys import Key
from ...model.settings.memory import TooMuchMemory
from ...model.settings.settings import Settings
from .own_fields import own_name

OWN_GROUP = "Agents' own settings"
GROUPS = {
    "Players and map": {
        "map": "Map",
        "pursuer": "Pursuer",
        "n_pursuers": "How many pursuers",
        "evader": "Evader",
        "n_evaders": "How many evaders",
    },
    "Learning": {
        "state": "What it learns from",
        "alpha": "Learning rate α",
        "gamma": "Discount γ",
        "epsilon": "Exploration ε",
        "trace_decay": "Trace decay λ",
        "share_q": "One shared table",
    },
    OWN_GROUP: {},
    "Decay of the rates": {
        "alpha_decay": "Decay of α",
        "alpha_min": "Lowest α",
        "epsilon_decay": "Decay of ε",
        "epsilon_min": "Lowest ε",
        "gamma_decay": "Decay of γ",
        "gamma_decay_after": "Steps before γ decays",
    },
    "Moving": {
        "diagonal": "Diagonal moves",
        "stay": "Staying put",
        "turns": "Moves in turn",
        "torus": "Edges join",
        "steady": "Steady speeds",
        "blocking": "Teammates block",
        "evader_speed": "Evader's speed",
        "wander": "Evader's wandering",
    },
    "Seeing": {
        "sight_range": "Range of sight",
        "sight_shape": "Shape of sight",
        "detection": "Chance of noticing",
        "share_sight": "Shared sight",
        "known_start": "Starts are known",
    },
    "Catching": {
        "step_limit": "Most steps",
        "capture_range": "Range of capture",
        "swap_captures": "A swap is a capture",
        "captors": "Captors needed",
        "surround": "By surrounding",
    },
    "Rewards": {
        "step_reward": "For a step",
        "capture_reward": "For a capture",
        "shared_reward": "Shared by the team",
        "shaping": "For coming nearer",
    },
    "Other": {"seed": "Seed", "engine": "Engine"},
}
"""Each group's settings, with their labels. A setting that is not listed joins the last group."""
GROUP_OF = {name: group for group, labels in GROUPS.items() for name in labels}
KINDS = {
    "sarsa": "SARSA",
    "learner": "SARSA",
    "expected_sarsa": "expected SARSA",
    "q_learning": "Q-learning",
    "sarsa_lambda": "SARSA with traces",
    "n_step_sarsa": "n-step SARSA",
    "double_q": "double Q-learning",
    "replay_sarsa": "SARSA with replay",
    "linear_sarsa": "SARSA with features",
    "minimax_q": "minimax-Q",
    "wolf_phc": "WoLF-PHC",
}
"""What the first screen calls the learners."""
PRESET_HELP = {
    "standard": "SARSA, with rates that decay to a floor.",
    "thesis": "SARSA as in the thesis, with rates that decay to nothing.",
    "research": "SARSA, with slow decay for long runs.",
    "tuned": "A learner that replays its steps, and guesses where the evader hides.",
    "portable": "A learner that generalises, for large maps.",
    "minimax": "Both sides see everything, and learn to choose by chance.",
}
_LABELS = {name: label for labels in GROUPS.values() for name, label in labels.items()}
_LABELS |= {"max_memory": "Memory limit"}
_STATE_HELP = "What a learner is told at each step. Its table has a row for each such state."
_HELP = {
    "map": "Pick one, draw on it, or upload one.",
    "state": _STATE_HELP,
    "trace_decay": "How far back along its path the learner sarsa_lambda passes each reward.",
    "engine": "What plays the game. With auto, that is the fast compiled engine where possible.",
}
"""In place of the declaration's, where that is written for the command line."""
_OWN_WORDS = {
    "speed": ("Speed", "The chance that a move is carried out. The fastest agent has 1."),
    "omniscient": ("Omniscient", "It always knows where its opponents are."),
    "state": ("What it learns from", _STATE_HELP),
}
"""The label and the help of those own settings that the plain one's words do not fit."""
_CODED = [name for name in SETTINGS if "_" in name or name in ("alpha", "gamma", "epsilon")]
_CODED_NAME = re.compile(rf"(?<![\w.'-])({'|'.join(_CODED)})(?![\w']|\.\w)")
"""A setting's name that is no plain word, unless it is quoted or is a part of another name."""


def label_for(settings: Settings, name: str) -> str:
    """The label of a setting, of someone's own setting, or of a class's parameter."""
    if own := own_name(settings, name):
        return f"{who(Key(name).owner, Key(name).number)}: {own_words(own)[0]}"
    return _plain_label(name)


def help_for(name: str) -> str | None:
    return _HELP.get(name) or SETTINGS[name].description


def own_words(name: str) -> tuple[str, str | None]:
    """The label and the help of a setting that an agent can have of its own."""
    if name in _OWN_WORDS:
        return _OWN_WORDS[name]
    return _plain_label(name), help_for(plain) if (plain := OWN[name].name) else None


def who(role: str, number: int | None) -> str:
    return f"{role.title()} {number}" if number else f"All {role}s"


def in_plain_words(settings: Settings, error: InputError) -> str:
    """An error's message, with the form's labels in place of the settings' names."""

    def quoted(name: str) -> str:
        return "memory limit" if name == "max_memory" else f"“{label_for(settings, name)}”"

    if isinstance(error, TooMuchMemory):  # for which the form has no field
        advice = _CODED_NAME.sub(lambda found: quoted(found[1]), error.advice).replace("`", "")
        way_out = "or start the server with a higher memory limit"
        return f"{error.shortfall[0].upper()}{error.shortfall[1:]} {advice}, {way_out}."
    reason = _CODED_NAME.sub(lambda found: quoted(found[1]), error.reason)
    if (about := error.about) is None:
        return reason
    about = str(about)
    is_setting = about in SETTINGS or about in settings.parameters or own_name(settings, about)
    return f"{label_for(settings, about) if is_setting else about}: {reason}"


def _plain_label(name: str) -> str:
    *owner, own = name.replace("_", " ").split(".")
    whose = f" ({' '.join(owner)})" if len(owner) > 1 else ""
    return _LABELS.get(name) or own.capitalize() + whose
