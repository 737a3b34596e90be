"""Refuse an assignment that would do nothing, such as `model.gamma = 0.1`, and say what to write.

Each such name has a descriptor of its own, so that writing any other attribute costs nothing.
"""

import inspect
from collections.abc import Iterable
from typing import Any

from ..agents.errors import InputError
from ..agents.own_settings import Own
from ..agents.registry import STATES
from ..agents.states.encoding import StateEncoding
from ..agents.support.inspection import is_ours
from .settings.declaration import SETTINGS, Settings
from .tailoring import follow_settings

_SIZE = 'The size comes from the map, as in PursuitModel(map="maze:32x32:7").'
_ADVICE = {
    "torus": "The edges never join. Leave this out, or give the setting map for another board.",
    "width": _SIZE,
    "height": _SIZE,
    "speed": "Assign it on an agent, as in model.evaders[0].speed = 0.5.",
    "omniscient": "Assign it on an agent, as in model.pursuers[0].omniscient = True.",
    "learning": "Assign it on the PursuitModel, for all its learners at once.",
}
_BUILT_FROM = (
    *("map", "diagonal", "stay", "sight_range", "capture_range", "seed", "alpha", "epsilon"),
    *("pursuer", "evader", "state", "n_pursuers", "n_evaders", "share_q"),
    *("wander", "trace_decay", "parameters"),
)
"""The settings that are read only while a model is made."""


def _advice_on(name: str, maker: str = "PursuitModel") -> str:
    return _ADVICE.get(name, f"Give it when you make the model, as in {maker}({name}=...).")


class _Unused:
    """A name that the class never reads. A subclass may still keep an attribute under it."""

    def __init__(self, name: str, advice: str) -> None:
        self.name, self.advice = name, advice

    def __get__(self, owner: Any, cls: type) -> Any:
        if owner is None or self.name not in vars(owner):
            raise AttributeError(f"{cls.__name__!r} object has no attribute {self.name!r}")
        return vars(owner)[self.name]

    def __set__(self, owner: Any, value: Any) -> None:
        if not (self.name in vars(owner) or _is_written_by_its_subclass(owner)):
            raise InputError(
                f"assigning it on this {type(owner).__name__} would do nothing. "
                f"{self.advice} For an attribute of your own, declare it in your subclass.",
                about=self.name,
            )
        vars(owner)[self.name] = value

    def __delete__(self, owner: Any) -> None:
        self.__get__(owner, type(owner))
        del vars(owner)[self.name]


def _is_written_by_its_subclass(owner: Any) -> bool:
    """Whether this is an object of a user's class, and a method of it or its model is running."""
    writers = owner, vars(owner).get("model", owner)
    frame = None if is_ours(type(owner)) else inspect.currentframe()
    while frame := frame and frame.f_back:
        code = frame.f_code
        is_method = code.co_argcount and "." in code.co_qualname.rpartition("<locals>.")[2]
        if is_method:
            receiver = frame.f_locals.get(code.co_varnames[0])
            if any(receiver is writer for writer in writers):
                return True
    return False


def refuse_settings_on(
    cls: Any, besides: Iterable[str] = (), maker: str = "PursuitModel", **advice: str
) -> None:
    """Guard the name of each setting, but for those that `cls` has a use for."""
    unused = {
        name for name in {*SETTINGS, "preset", *_ADVICE} - {*besides} if not hasattr(cls, name)
    }
    for name in unused:
        setattr(cls, name, _Unused(name, advice.get(name) or _advice_on(name, maker)))

    def listed(owner: Any) -> list[str]:
        return [n for n in object.__dir__(owner) if n not in unused or hasattr(owner, n)]

    cls.__dir__ = listed  # a guard is no attribute: what a subclass keeps under it is its own


class SetOnce:
    """An attribute that keeps its first value. Having no `__get__`, it is read as any other is."""

    def __set_name__(self, cls: type, name: str) -> None:
        self.name = name

    def __set__(self, owner: Any, value: Any) -> None:
        self.check(vars(owner).get(self.name, value), value)
        vars(owner)[self.name] = value

    def check(self, old: Any, new: Any) -> None:
        if new != old:
            raise InputError(f"it cannot be changed. {_advice_on(self.name)}", about=self.name)


class EncodedState:
    """An agent's `state`, which shares its name with the setting that says how to encode one.

    It reads as the agent's place in its table. Assigning a kind of state gives it a new table.
    """

    def __set__(self, agent: Any, state: Any) -> None:
        if type(state) is tuple or not _is_a_kind_of_state(agent, state):
            agent.__dict__["state"] = state
        else:
            _OWN_STATE.__set__(agent, state)


_OWN_STATE = Own[Any]()
_OWN_STATE.__set_name__(object, "state")


def _is_a_kind_of_state(agent: Any, value: Any) -> bool:
    """A subclass may keep a word of its own there, such as "asleep", as Mesa's agents often do."""
    if isinstance(value, str) and value not in STATES.names():
        return not _is_written_by_its_subclass(agent)
    return isinstance(value, str | type | StateEncoding)


class BuiltFrom(SetOnce):
    """A model's `settings`, which can be replaced only where the model would follow them."""

    def __set__(self, owner: Any, value: Any) -> None:
        super().__set__(owner, value)
        follow_settings(owner)

    def check(self, old: Settings, new: Settings) -> None:
        for name in _BUILT_FROM:
            if getattr(new, name) != getattr(old, name):
                raise InputError(
                    f"this model was built from its {name}, and would not follow a "
                    "change. Make another, with PursuitModel(**settings.keywords()).",
                    about="settings",
                )
