"""`Settings`: the values of the declared settings, read as people give them, and checked."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, Self, cast, get_args

from pydantic import (
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationError,
    ValidationInfo,
    field_validator,
)

from ...agents.errors import InputError, suggestion
from ...agents.natures import Nature
from ...agents.own_settings import OwnSettings
from ...agents.pool import members_of
from ...agents.registry import REGISTRIES
from ..maps.reading import as_map
from ..text_input import Doubtful, read_number, without_doubt
from .declaration import DECLARED, OWN, SETTINGS, UNLIMITED, Declaration, settings_about
from .keys import ROLES, Key
from .kinds import parameters_taken
from .precedence import narrower, through_a_change
from .presets import preset_named, preset_values
from .teams_as_text import as_kinds


class Settings(Declaration):
    """A checked, unchangeable set of settings. Make one with `Settings.create`."""

    parameters: dict[Any, Any] = Field(default_factory=dict)
    """Classes' parameters and agents' own settings, each under its `Key`."""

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
            if given["map"].nodes:
                raise InputError("this needs a grid, and the map is a graph.", about="walls")
        for name in given:
            check_name(name)
        values = preset_values(preset, given) | {n: _plain(value) for n, value in given.items()}
        dotted = [name for name in values if Key(name).owner]
        parameters = {Key(name): without_doubt(values.pop(name)) for name in dotted}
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
        if settings.map.torus != settings.torus:  # which decides what floor is cut off
            settings = settings.model_copy(
                update={"map": replace(settings.map, torus=settings.torus)}
            )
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
        if self.turns and self.swap_captures:
            raise InputError("in turns, nobody can swap cells.", about="swap_captures")
        of_a_grid = {"diagonal": True, "torus": True, "sight_shape": "square"}
        for name, value in of_a_grid.items() if self.map.nodes else ():
            if getattr(self, name) == value:
                raise InputError(f"this needs a grid, and {self.map.name} is a graph.", about=name)
        has_range = self.capture_range or any(k.name == "capture_range" for k in self.parameters)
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
        dotted = {str(key): value for key, value in self.parameters.items()}
        return {name: getattr(self, name) for name in SETTINGS} | dotted

    def replace(self, **changes: Any) -> Self:
        """These settings with some changed. Kinds that are replaced take their parameters along."""
        plain = {name: getattr(self, name) for name in SETTINGS}
        new = self.each_checked(**_with_sizes_free(plain, changes) | changes)
        kept = through_a_change(self, new, changes)
        return self.create(**kept | new.keywords())

    def without(self, keys: Collection[str]) -> Self:
        """These settings without some of their dotted names."""
        kept = {key: value for key, value in self.parameters.items() if key not in keys}
        return self.model_copy(update={"parameters": kept})

    def differences(
        self, other: "Settings", natures: Nature | None = None
    ) -> dict[str, tuple[Any, Any]]:
        """Its value and the other's, for each name or each plain setting of some natures."""
        ours, theirs = self.keywords(), other.keywords()
        names = settings_about(natures) if natures else ours | theirs
        pairs = {name: (ours.get(name), theirs.get(name)) for name in names}
        return {
            n: pair for n, pair in pairs.items() if not (pair[0] is pair[1] or pair[0] == pair[1])
        }

    def rule_besides(self, known: Collection[Nature | str], *owns: OwnSettings) -> str | None:
        """A rule that is not at its default, and that is not among these natures and names.

        Whatever works something out from the rules asks this, and so refuses any that it does not
        know. What agents can have of their own counts only for the `owns`, under their name for it.
        """
        values = [
            (n, getattr(self, n)) for n in settings_about(Nature.RULES) if not DECLARED[n].sides
        ]
        values += [pair for own in owns for pair in own._asdict().items()]
        natures = Nature.RULES
        for nature in (each for each in known if isinstance(each, Nature)):
            natures &= ~nature
        for name, value in values:
            declared = DECLARED.get(name) or OWN[name]
            if declared.nature in natures and name not in known and value != declared.default:
                return name
        return None

    def team(self, role: str) -> tuple[Any, ...]:
        """The kind of each pursuer, or of each evader."""
        kinds = getattr(self, role)
        return kinds if isinstance(kinds, tuple) else (kinds,) * getattr(self, f"n_{role}s")

    def kinds_for(self, key: Key) -> list[Any]:
        """The kinds, in pools or not, that a name such as `evader.2.fear` is for."""
        kinds = {
            id(kind): kind
            for number, entry in enumerate(self.team(key.owner), start=1)
            for member, kind in enumerate(members_of(entry), start=1)
            if key.reaches(key.owner, number, member)
        }
        return [*kinds.values()]

    def is_parameter(self, key: Key) -> bool:
        """Whether a name such as `evader.speed` is that of a parameter of some player's class."""
        kinds = self.kinds_for(key) if key.owner in ROLES and not key.part else ()
        return any(key.name in parameters_taken(key.owner, kind) for kind in kinds)

    def own_keys(self) -> list[Key]:
        """The names among `parameters` that are sides' and agents' own settings."""
        named = (k for k in self.parameters if k.owner in ROLES and (k.part or k.name in OWN))
        return [key for key in named if not self.is_parameter(key)]

    @field_validator("*", mode="before")
    @classmethod
    def _read(cls, value: Any, info: ValidationInfo) -> Any:
        return _as_typed(info.field_name, value) if info.field_name in SETTINGS else value


def laid_over(stored: dict[str, Any], typed: Iterable[str] | dict[str, Any]) -> dict[str, Any]:
    """A file's or a run's settings, but for those that would hide one that is typed or varied."""
    values = typed if isinstance(typed, dict) else {}
    stored = _with_sizes_free(stored, values)
    of_teams = {
        name: value
        for name, value in (stored | values).items()
        if Key(name).field in ("preset", *ROLES, *settings_about(Nature.TEAMS))
    }
    settings = Settings.each_checked(**of_teams)
    gone = {key for name in typed for key in narrower(settings, Key(name))}
    return {name: value for name, value in stored.items() if Key(name) not in gone}


def _with_sizes_free(stored: dict[str, Any], typed: dict[str, Any]) -> dict[str, Any]:
    """A team that is typed sets its own size."""
    teams = [
        role for role in ROLES if role in typed and isinstance(as_kinds(role, typed[role]), tuple)
    ]
    return {name: stored[name] for name in stored if name not in [f"n_{role}s" for role in teams]}


def _as_typed(name: str, value: Any) -> Any:
    if name == "map":
        return as_map(value)
    if name in REGISTRIES:
        return as_kinds(name, value)
    if isinstance(value, bool) and SETTINGS[name].annotation is not bool:
        raise InputError(f"{value} is not a number or a name.", about=name)
    if isinstance(value, Doubtful):
        value = read_setting_number(name, str(value), decimal=".")
    elif isinstance(value, str):
        value = read_setting_number(name, value.strip().lower())
    unlimited = name == "sight_range" and value in (UNLIMITED, "none", "inf", float("inf"))
    return None if unlimited else value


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
        return _checker(setting).validate_python(_as_typed(setting, _plain(value)))
    except ValidationError as error:
        raise InputError(_explained(error).reason, about=name) from None
    except InputError as error:
        raise InputError(error.reason, about=name) from None


@cache
def _checker(setting: str) -> TypeAdapter[Any]:
    field, config = SETTINGS[setting], ConfigDict(allow_inf_nan=False)
    return TypeAdapter(cast(Any, Annotated)[field.annotation, *field.metadata], config=config)


def checked_own(key: str, value: Any) -> Any:
    """A value for an agent's or a side's setting, such as `pursuer.2.speed`."""
    name = Key(key).name
    if name == "speed" and _exceeds_one(value):
        raise InputError(
            f"{value} is above 1. The fastest agent has the speed 1, so slow the others down: "
            "for one that is twice as fast, give them 0.5.",
            about=key,
        )
    return checked_as(OWN[name].name or "known_start", key, value)  # any switch, for omniscient


def _exceeds_one(value: Any) -> bool:
    try:
        return float(read_number(value) if isinstance(value, str) else value) > 1
    except (TypeError, ValueError):
        return False


def check_name(name: str) -> None:
    """Refuse a name that is neither a setting nor an extension's parameter."""
    if name not in SETTINGS and name not in ("preset", "walls") and not Key(name).owner:
        hint = suggestion(name, [*SETTINGS, "preset"])
        if near := re.fullmatch(rf"(?:(pursuer|evader)s?[._]?(\d*)[._])?({'|'.join(OWN)})", name):
            key = ".".join(filter(None, [near[1] or "pursuer", near[2], near[3]]))
            hint = f"Did you mean {key!r}?"
        raise InputError(f"{name!r} is not a setting. {hint}")


def _plain(value: Any) -> Any:
    """A NumPy scalar as a Python one, so that `np.linspace` can supply settings."""
    return value.item() if type(value).__module__ == "numpy" and value.shape == () else value


def _explained(error: ValidationError) -> InputError:
    first = error.errors()[0]
    if isinstance(cause := first.get("ctx", {}).get("error"), InputError):
        return cause
    demand = first["msg"].replace("Input should", "it must").split(", unable")[0]
    about = next(iter(first["loc"]), None)
    return InputError(f"{first['input']!r} is not allowed; {demand}.", about)
