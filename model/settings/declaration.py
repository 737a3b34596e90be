"""Every setting, declared once. Keywords, TOML, flags, the page and the manual come from here."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel, ConfigDict, Field

from ...agents.natures import Nature
from ...agents.own_settings import OwnSettings
from ..maps.map import Map
from .keys import ROLES

UNLIMITED = "unlimited"
FROZEN_EPISODES = 2000
COMMON_STEP_LIMIT = 200
"""The step limit of frozen play in a sweep whose runs were trained under different ones."""

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=1000)]


class Declared(NamedTuple):
    """What sort of setting one is."""

    nature: Nature
    default: Any
    sides: Collection[str] = ()
    """If agents can have it of their own: the sides for which the plain value holds otherwise."""
    is_fixed: bool = False
    """Whether it is read only while a model is made."""
    is_handed_on: bool = False
    """Whether it is the value of any class's parameter of its name."""
    name: str = ""


def _setting(
    nature: Nature,
    default: Any,
    description: str,
    *,
    own: Collection[str] = (),
    fixed: bool = False,
    handed_on: bool = False,
    **limits: Any,
) -> Any:
    field = Field(default, description=description, **limits)
    field.metadata.append(Declared(nature, default, own, fixed, handed_on))
    return field


class Declaration(BaseModel):
    """The fields of `Settings`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    map: Map = _setting(
        Nature.BOARD,
        "thesis",
        "A map's name, a file of a grid or a graph, or a recipe such as maze:32x32:7.",
        validate_default=True,
        fixed=True,
    )
    pursuer: Any = _setting(Nature.PLAYERS, "sarsa", "How pursuers choose their moves.", fixed=True)
    evader: Any = _setting(Nature.PLAYERS, "flee", "How evaders choose their moves.", fixed=True)
    state: Any = _setting(
        Nature.PLAYERS,
        "last_seen",
        "What a pursuer's Q-table is indexed by.",
        fixed=True,
        own=["pursuer"],
    )
    n_pursuers: Count = _setting(Nature.TEAMS, 1, "The number of pursuers.", fixed=True)
    n_evaders: Count = _setting(Nature.TEAMS, 1, "The number of evaders.", fixed=True)
    alpha: Share = _setting(
        Nature.LEARNING, 0.95, "The learning rate α at the start.", fixed=True, own=ROLES
    )
    gamma: Share = _setting(
        Nature.LEARNING, 0.95, "The discount γ at the start of each episode.", own=ROLES
    )
    epsilon: Share = _setting(
        Nature.LEARNING,
        0.85,
        "The chance ε of a random action, at the start.",
        fixed=True,
        own=ROLES,
    )
    step_limit: int = _setting(
        Nature.ENDING, 200, "The most steps in an episode.", ge=1, le=1_000_000
    )
    episodes: int = _setting(
        Nature.PRACTICAL, 10_000, "The number of episodes in a run.", ge=1, le=100_000_000
    )
    alpha_decay: Share = _setting(
        Nature.LEARNING, 0.9995, "α is multiplied by this after each episode.", own=ROLES
    )
    alpha_min: Share = _setting(Nature.LEARNING, 0.2, "α decays no further than this.", own=ROLES)
    epsilon_decay: Share = _setting(
        Nature.LEARNING, 0.998, "ε is multiplied by this after each episode.", own=ROLES
    )
    epsilon_min: Share = _setting(
        Nature.LEARNING, 0.02, "ε decays no further than this.", own=ROLES
    )
    gamma_decay: Share = _setting(
        Nature.LEARNING, 1.0, "γ is multiplied by this at each late step of an episode.", own=ROLES
    )
    gamma_decay_after: int = _setting(
        Nature.LEARNING, 75, "The last step, from 0, with the full γ.", ge=0, le=10**9, own=ROLES
    )
    trace_decay: Share = _setting(
        Nature.LEARNING, 0.8, "λ, for sarsa_lambda.", fixed=True, handed_on=True
    )
    wander: Share = _setting(
        Nature.TUNING,
        0.5,
        "The chance that flee or dodge acts at random when out of sight.",
        fixed=True,
        handed_on=True,
    )
    sight_range: float | None = _setting(
        Nature.SEEING,
        None,
        "How far agents see, between cell centres.",
        ge=0,
        fixed=True,
        own=ROLES,
    )
    sight_shape: Literal["round", "square", "moves"] = _setting(
        Nature.BOARD,
        "round",
        "How sight_range is measured: straight, by the larger offset, or in moves.",
        fixed=True,
    )
    capture_range: int = _setting(
        Nature.CATCHING,
        0,
        "A seen evader is caught this many moves away.",
        ge=0,
        le=1000,
        fixed=True,
        own=["pursuer"],
    )
    evader_speed: Share = _setting(
        Nature.MOVING, 1.0, "The chance that an evader's move is carried out.", own=["evader"]
    )
    steady: bool = _setting(Nature.MOVING, False, "A speed is kept by a beat, and not by chance.")
    turns: bool = _setting(
        Nature.MOVING, False, "The pursuers move first, and then the evaders.", fixed=True
    )
    torus: bool = _setting(Nature.BOARD, False, "Opposite edges of the map join.", fixed=True)
    swap_captures: bool = _setting(
        Nature.CATCHING, False, "A pursuer and an evader that swap cells collide."
    )
    diagonal: bool = _setting(
        Nature.BOARD,
        False,
        "Agents may also move diagonally, where no wall is in the way.",
        fixed=True,
    )
    stay: bool = _setting(
        Nature.BOARD, False, "Agents may also choose to stay where they are.", fixed=True
    )
    blocking: bool = _setting(Nature.MOVING, False, "Teammates never share or swap cells.")
    captors: Count = _setting(
        Nature.CATCHING, 1, "How many pursuers must have an evader in their grasp at once."
    )
    surround: bool = _setting(
        Nature.CATCHING, False, "An evader is caught when pursuers close all its ways out."
    )
    detection: Share = _setting(
        Nature.SEEING,
        1.0,
        "The chance that an opponent in the line of sight is noticed.",
        own=ROLES,
    )
    known_start: bool = _setting(Nature.SEEING, True, "Everyone knows where everyone starts.")
    step_reward: float = _setting(
        Nature.PAYING, -1.0, "What a step without a capture pays the pursuers."
    )
    capture_reward: float = _setting(
        Nature.PAYING, 10.0, "What each capture pays, in place of the step's reward."
    )
    shared_reward: bool = _setting(
        Nature.PAYING, True, "A capture pays the whole team, and not its captors alone."
    )
    shaping: float = _setting(
        Nature.TUNING, 0.0, "A learning pursuer's bonus for each move nearer to its target."
    )
    share_sight: bool = _setting(Nature.SEEING, True, "What one pursuer sees, all pursuers see.")
    share_q: bool = _setting(
        Nature.PLAYERS, False, "All learning pursuers use one Q-table.", fixed=True
    )
    seed: int | None = _setting(
        Nature.SEED,
        None,
        "The seed of all random numbers; by default a new one.",
        ge=0,
        lt=2**63,
        fixed=True,
    )
    engine: Literal["auto", "compiled", "mesa"] = _setting(
        Nature.PRACTICAL,
        "auto",
        "What plays the game; auto takes the compiled engine where it can.",
    )
    max_memory: float = _setting(Nature.PRACTICAL, 4.0, "The most memory for tables, in GiB.", gt=0)


SETTINGS = Declaration.model_fields
DECLARED = {
    name: each._replace(name=name)
    for name, field in SETTINGS.items()
    for each in field.metadata
    if isinstance(each, Declared)
}
CHOICES: dict[str, tuple[str, ...]] = {
    name: get_args(field.annotation)
    for name, field in SETTINGS.items()
    if get_origin(field.annotation) is Literal
}
"""The settings that take one of a few words."""
_OWN = {name.removeprefix("evader_"): each for name, each in DECLARED.items() if each.sides}
_OWN["omniscient"] = Declared(Nature.SEEING, default=False)  # it has no plain setting
OWN = {name: _OWN[name] for name in (*OwnSettings._fields, "state")}
"""The settings that a side or an agent can have, each with the declaration of the plain one."""


def settings_about(natures: Nature) -> list[str]:
    return [name for name, each in DECLARED.items() if each.nature in natures]


def nature_of(name: str) -> Nature:
    """That of a plain setting, or of one that an agent can have."""
    return (DECLARED.get(name) or OWN[name]).nature


def is_of_the_body(name: str) -> bool:
    """Whether an agent's own setting is a rule of the game, and so holds whoever plays."""
    return name in OWN and OWN[name].nature in Nature.RULES and bool(OWN[name].name)


def is_handed_on(name: str) -> bool:
    return name in DECLARED and DECLARED[name].is_handed_on
