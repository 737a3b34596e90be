"""Every setting, declared once. Keywords, TOML, flags, the page and the manual come from here."""

import re
from collections.abc import Collection
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from ...agents.errors import InputError, suggestion
from ...agents.pool import members_of
from ...agents.registry import REGISTRIES
from ..maps.map import Map
from ..maps.reading import as_map
from ..text_input import Doubtful, read_number, without_doubt
from .keys import (
    DOTTED,
    HANDED_ON,
    MEMBER,
    OF_LEARNING,
    OF_THE_AGENT,
    OWN,
    is_of_use,
    kept_as_own,
    parts_of,
)
from .kinds import ROLES, as_kinds, parameters_taken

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
UNLIMITED = "unlimited"
PRACTICAL = ("episodes", "engine", "max_memory")
"""The settings that do not change what happens in an episode."""
OF_THE_PLAYERS = (*ROLES, "state", "share_q", *OF_LEARNING)
"""The settings that say who plays, and that a trained player brings along."""
FROZEN_EPISODES = 2000
COMMON_STEP_LIMIT = 200
"""The step limit of frozen play in a sweep whose runs were trained under different ones."""

Share = Annotated[float, Field(ge=0, le=1)]
Count = Annotated[int, Field(ge=1, le=1000)]


def _setting(default: Any, description: str, **limits: Any) -> Any:
    return Field(default, description=description, **limits)


class Settings(BaseModel):
    """A checked, unchangeable set of settings. Make one with `Settings.create`."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    map: Map = _setting(
        "thesis", "A map's name, a file, or a recipe such as maze:32x32:7.", validate_default=True
    )
    pursuer: Any = _setting("sarsa", "How pursuers choose their moves.")
    evader: Any = _setting("flee", "How evaders choose their moves.")
    state: Any = _setting("last_seen", "What a pursuer's Q-table is indexed by.")
    n_pursuers: Count = _setting(1, "The number of pursuers.")
    n_evaders: Count = _setting(1, "The number of evaders.")
    alpha: Share = _setting(0.95, "The learning rate α at the start.")
    gamma: Share = _setting(0.95, "The discount γ at the start of each episode.")
    epsilon: Share = _setting(0.85, "The chance ε of a random action, at the start.")
    step_limit: int = _setting(200, "The most steps in an episode.", ge=1, le=1_000_000)
    episodes: int = _setting(10_000, "The number of episodes in a run.", ge=1, le=100_000_000)
    alpha_decay: Share = _setting(0.9995, "α is multiplied by this after each episode.")
    alpha_min: Share = _setting(0.2, "α decays no further than this.")
    epsilon_decay: Share = _setting(0.998, "ε is multiplied by this after each episode.")
    epsilon_min: Share = _setting(0.02, "ε decays no further than this.")
    gamma_decay: Share = _setting(1.0, "γ is multiplied by this at each late step of an episode.")
    gamma_decay_after: int = _setting(75, "The last step, from 0, with the full γ.", ge=0, le=10**9)
    trace_decay: Share = _setting(0.8, "λ, for sarsa_lambda.")
    wander: Share = _setting(0.5, "The chance that flee or dodge acts at random when out of sight.")
    sight_range: float | None = _setting(None, "How far agents see, between cell centres.", ge=0)
    capture_range: int = _setting(0, "A seen evader is caught this many moves away.", ge=0, le=1000)
    evader_speed: Share = _setting(1.0, "The chance that an evader's move is carried out.")
    swap_captures: bool = _setting(False, "A pursuer and an evader that swap cells collide.")
    diagonal: bool = _setting(
        False, "Agents may also move diagonally, where no wall is in the way."
    )
    stay: bool = _setting(False, "Agents may also choose to stay where they are.")
    blocking: bool = _setting(False, "Teammates never share or swap cells.")
    captors: Count = _setting(1, "How many pursuers must have an evader in their grasp at once.")
    surround: bool = _setting(False, "An evader is caught when pursuers close all its ways out.")
    detection: Share = _setting(1.0, "The chance that an opponent in the line of sight is noticed.")
    known_start: bool = _setting(True, "Everyone knows where everyone starts.")
    step_reward: float = _setting(-1.0, "What a step without a capture pays the pursuers.")
    capture_reward: float = _setting(10.0, "What each capture pays, in place of the step's reward.")
    shared_reward: bool = _setting(
        True, "A capture pays the whole team, and not its captors alone."
    )
    shaping: float = _setting(0.0, "A learning pursuer's bonus for each move nearer to its target.")
    share_sight: bool = _setting(True, "What one pursuer sees, all pursuers see.")
    share_q: bool = _setting(False, "All learning pursuers use one Q-table.")
    seed: int | None = _setting(
        None, "The seed of all random numbers; by default a new one.", ge=0, lt=2**63
    )
    engine: Literal["auto", "compiled", "mesa"] = _setting(
        "auto", "What plays the game; auto takes the compiled engine where it can."
    )
    max_memory: float = _setting(4.0, "The most memory for tables, in GiB.", gt=0)
    parameters: dict[str, Any] = Field(default_factory=dict)
    """Classes' parameters and agents' own settings, by names such as `evader.2.speed`."""

    @classmethod
    def create(cls, **given: Any) -> Self:
        """Lay the given settings over a `preset`. A fault is an `InputError` that names it."""
        settings = cls.each_checked(**given)
        settings._refuse_contradictions()
        return settings

    @classmethod
    def each_checked(cls, **given: Any) -> Self:
        """As `create`, for settings that are yet to meet others with which they must agree."""
        preset = preset_named(given.pop("preset", None))
        if (walls := given.pop("walls", None)) is not None:
            if "map" not in given:
                raise InputError(
                    "this lists the marks in a map's file, so give map too.", about="walls"
                )
            given["map"] = as_map(given["map"], walls=walls)
        for name in given:
            check_name(name)
        values = preset_values(preset, given) | {
            name: _plain(value) for name, value in given.items()
        }
        parameters = {
            re.sub(r"\.0+(?=\d)", ".", name): without_doubt(values.pop(name))
            for name in list(values)
            if "." in name
        }
        try:
            settings = cls(**values, parameters=parameters)
        except ValidationError as error:
            raise _explained(error) from None
        for role in ROLES:
            team, count = getattr(settings, role), f"n_{role}s"
            if isinstance(team, tuple):
                if count in given and getattr(settings, count) != len(team):
                    raise InputError(
                        f"{len(team)} kinds, but {count} is {given[count]}.", about=role
                    )
                settings = settings.model_copy(update={count: len(team)})
        return settings

    def _refuse_contradictions(self) -> None:
        if self.captors > self.n_pursuers:
            raise InputError(
                f"{self.captors} are needed, but n_pursuers is {self.n_pursuers}.", about="captors"
            )
        for name in ("captors", "capture_range", "swap_captures") if self.surround else ():
            if getattr(self, name) != SETTINGS[name].default:
                raise InputError(
                    f"it alone decides a capture, so {name} cannot be set.", about="surround"
                )
        has_range = self.capture_range or any(n.endswith(".capture_range") for n in self.parameters)
        if self.blocking and self.captors > 1 and not has_range:
            raise InputError(
                "teammates never share a cell, so several captors need a capture_range.",
                about="blocking",
            )

    def __setattr__(self, name: str, value: Any) -> None:
        raise InputError(
            f"settings cannot be changed. Use settings.replace({name}=...).", about=name
        )

    def keywords(self) -> dict[str, Any]:
        """The keywords that make these settings again."""
        return {name: getattr(self, name) for name in SETTINGS} | self.parameters

    def replace(self, **changes: Any) -> Self:
        """These settings with some changed.

        A new kind leaves the old one's parameters behind, but not the agents' own settings, if
        it has a use for them. A new `wander` or `trace_decay` takes the place of any value that an
        agent had of its own.
        """
        kept = self.keywords()
        for name in self.parameters:
            owner, *_, parameter = name.split(".")
            if parameter in changes and HANDED_ON.get(parameter) == owner:
                del kept[name]
        for setting in REGISTRIES.keys() & changes.keys():
            kind = getattr(self.create(**{setting: changes[setting]}), setting)
            if kind != kept[setting]:
                for name in filter(re.compile(rf"{setting}\.").match, self.parameters):
                    value = kept.pop(name, None)
                    if name in self.own_keys() and is_of_use(name, kind):
                        kept[kept_as_own(name, kind)] = value
            if isinstance(kind, tuple):
                del kept[f"n_{setting}s"]
        return self.create(**kept | changes)._without_absent_agents(changes)

    def _without_absent_agents(self, typed: Collection[str]) -> Self:
        """Agents that a smaller team lacks take their settings and parameters with them."""

        def is_absent(key: str) -> bool:
            owner, number, _, _ = parts_of(key)
            return owner in ROLES and (number or 0) > len(self.team(owner)) and key not in typed

        kept = {key: value for key, value in self.parameters.items() if not is_absent(key)}
        return self.model_copy(update={"parameters": kept})

    def overriding(self, name: str) -> list[str]:
        """The own settings that keep a plain or a side's setting from everyone, if they do."""
        owner, dot, rest = name.partition(".")
        own = rest if dot else next((n for n in OWN if OWN[n] == name), "")
        if own not in OWN or not any(key.endswith(f".{own}") for key in self.parameters):
            return []
        alone = {"evader_speed": ["evader"], "state": ["pursuer"], "capture_range": ["pursuer"]}
        keys = [key for key in self.own_keys() if key.endswith(f".{own}") and key != name]
        found = []
        for role in [owner] if dot else alone.get(name, ROLES):
            for number, kind in enumerate(self.team(role), start=1):
                mine = [key for key in keys if parts_of(key)[:2] in ((role, None), (role, number))]
                if not mine and is_of_use(f"{role}.{own}", kind):
                    return []
                found += mine
        return [*dict.fromkeys(found)]

    def kinds_for(self, key: str) -> tuple[Any, ...]:
        """The kinds, in pools or not, that a name such as `evader.2.fear` is for."""
        role, number, part, _ = parts_of(key)
        team = self.team(role) if number is None else self.team(role)[number - 1 : number]
        place = int(part.removeprefix(MEMBER)) if part.startswith(MEMBER) else None
        which = slice(place - 1, place) if place else slice(None)
        return tuple(member for kind in team for member in members_of(kind)[which])

    def is_parameter(self, key: str) -> bool:
        """Whether a name such as `evader.speed` is that of a parameter of some player's class."""
        role, _, part, name = parts_of(key)
        kinds = () if part in OF_THE_AGENT else self.kinds_for(key)
        return any(name in parameters_taken(role, kind) for kind in kinds)

    def own_keys(self) -> list[str]:
        """The names among `parameters` that are sides' and agents' own settings."""
        return [
            key
            for key, (role, _, part, name) in zip(
                self.parameters, map(parts_of, self.parameters), strict=True
            )
            if role in ROLES
            and (part in OF_THE_AGENT or name in OWN)
            and not self.is_parameter(key)
        ]

    def team(self, role: str) -> tuple[Any, ...]:
        """The kind of each pursuer, or of each evader."""
        kinds = getattr(self, role)
        return kinds if isinstance(kinds, tuple) else (kinds,) * getattr(self, f"n_{role}s")

    @field_validator("*", mode="before")
    @classmethod
    def _read(cls, value: Any, info: ValidationInfo) -> Any:
        name = info.field_name or ""
        if name == "map":
            return as_map(value)
        if name in REGISTRIES:
            return as_kinds(name, value)
        if isinstance(value, bool) and cls.model_fields[name].annotation is not bool:
            raise InputError(f"{value} is not a number or a name.", about=name)
        if isinstance(value, Doubtful):
            value = read_setting_number(name, str(value), decimal=".")
        elif isinstance(value, str):
            value = read_setting_number(name, value.strip().lower())
        unlimited = name == "sight_range" and value in (UNLIMITED, "none", "inf", float("inf"))
        return None if unlimited else value


SETTINGS = {name: field for name, field in Settings.model_fields.items() if name != "parameters"}
ENGINES: tuple[str, ...] = get_args(SETTINGS["engine"].annotation)


def preset_named(typed: Any) -> str:
    if (preset := str(typed or "standard").strip().lower()) not in PRESETS:
        raise InputError(f"{preset!r} is unknown. {suggestion(preset, PRESETS)}", about="preset")
    return preset


def preset_values(preset: Any, given: dict[str, Any]) -> dict[str, Any]:
    """What a preset sets, but for a side's own settings that the given kinds have no use for."""

    def applies(name: str) -> bool:
        role, dot, _ = name.partition(".")
        return not (dot and role in given) or is_of_use(name, as_kinds(role, given[role]))

    return {name: value for name, value in PRESETS[preset_named(preset)].items() if applies(name)}


def read_setting_number(name: str, text: str, decimal: str | None = None) -> str:
    """A setting's text, with a number in Python's spelling. See `read_number`."""
    kind, limits = float, []
    if field := SETTINGS.get(name):
        kind, limits = (*get_args(field.annotation), field.annotation)[0], field.metadata
    if kind not in (int, float):
        return text
    most = min((limit.le for limit in limits if hasattr(limit, "le")), default=float("inf"))
    try:
        return read_number(text, kind is int, most, decimal)
    except InputError as error:
        raise InputError(f"{error}", about=name) from None


def checked_as(setting: str, name: str, value: Any) -> Any:
    """A value that obeys a setting's rules, though it goes by another name."""
    try:
        return getattr(Settings.each_checked(**{setting: value}), setting)
    except InputError as error:
        raise InputError(error.reason, about=name) from None


def checked_own(key: str, value: Any) -> Any:
    """A value for an agent's or a side's setting, such as `pursuer.2.speed`."""
    name = key.rpartition(".")[2]
    if name == "speed" and _exceeds_one(value):
        raise InputError(
            f"{value} is above 1. The fastest agent has the speed 1, so slow the others down: "
            "for one that is twice as fast, give them 0.5.",
            about=key,
        )
    return checked_as(OWN[name] or "known_start", key, value)  # any switch will do for omniscient


def _exceeds_one(value: Any) -> bool:
    try:
        return float(read_number(value) if isinstance(value, str) else value) > 1
    except (TypeError, ValueError):
        return False


def laid_over(stored: dict[str, Any], typed: dict[str, Any]) -> dict[str, Any]:
    """The stored settings, but for own ones that would keep a typed value from reaching anyone."""
    if not any("." in name and name.rpartition(".")[2] in OWN for name in stored):
        return stored
    both = stored | typed
    of_teams = {n: both[n] for n in both if n.removeprefix("n_").startswith((*ROLES, "preset"))}
    for role in (role for role in ROLES if role in typed and f"n_{role}s" not in typed):
        if isinstance(as_kinds(role, typed[role]), tuple):
            of_teams.pop(f"n_{role}s", None)
    settings = Settings.each_checked(**of_teams)
    gone = {key for name in typed for key in settings.overriding(name)}
    return {name: value for name, value in stored.items() if name not in gone}


def check_name(name: str) -> None:
    """Refuse a name that is neither a setting nor an extension's parameter."""
    if name not in SETTINGS and name not in ("preset", "walls") and not DOTTED.fullmatch(name):
        hint = suggestion(name, [*SETTINGS, "preset"])
        if near := re.fullmatch(rf"(?:(pursuer|evader)s?[._]?(\d*)[._])?({'|'.join(OWN)})", name):
            key = ".".join(filter(None, [near[1] or "pursuer", near[2], near[3]]))
            hint = f"Did you mean {key!r}?"
        raise InputError(f"{name!r} is not a setting. {hint}")


def tidy_name(name: str) -> str:
    """A setting's name as people may type it: in either case, with hyphens or underscores."""
    owner, dot, parameter = name.strip().replace("-", "_").partition(".")
    return owner.lower() + dot + parameter


def _plain(value: Any) -> Any:
    """A NumPy scalar as a Python one, so that `np.linspace` can supply settings."""
    return value.item() if type(value).__module__ == "numpy" and value.shape == () else value


def _explained(error: ValidationError) -> InputError:
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return cause
    demand = first["msg"].replace("Input should", "it must").split(", unable")[0]
    return InputError(f"{first['input']!r} is not allowed; {demand}.", about=first["loc"][0])
