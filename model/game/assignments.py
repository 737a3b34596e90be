"""Refuse an assignment that would do nothing, such as `model.gamma = 0.1`."""

from typing import Any, ClassVar

from mesa import Model

from ...agents.errors import InputError
from ...agents.support.overrides import is_assigned_by_a_subclass
from ..settings.declaration import DECLARED, SETTINGS
from ..settings.settings import Settings

_SIZE = 'The size comes from the map, as in PursuitModel(map="maze:32x32:7").'
_ADVICE = {
    "width": _SIZE,
    "height": _SIZE,
    "speed": "Assign it on an agent, as in model.evaders[0].speed = 0.5.",
    "omniscient": "Assign it on an agent, as in model.pursuers[0].omniscient = True.",
    "learning": "Assign it on the PursuitModel, for all its learners at once.",
    "pursuer": "Give an agent another strategy, as in model.pursuers[0].strategy = 'random'.",
    "evader": "Give an agent another strategy, as in model.evaders[0].strategy = 'random'.",
}
_GUARDED = {*SETTINGS, "preset", *_ADVICE}


def _advice_on(name: str, maker: str = "PursuitModel") -> str:
    return _ADVICE.get(name, f"Give it when you make the model, as in {maker}({name}=...).")


class GuardedModel(Model):
    """A model that takes no attribute under a setting's name, unless it has a use for one."""

    _MAKER: ClassVar[str] = "PursuitModel"
    _IN_USE: ClassVar[tuple[str, ...]] = ("learning",)

    def __setattr__(self, name: str, value: Any) -> None:
        if name in _GUARDED and name not in (*vars(self), *self._IN_USE):
            self.refuse_setting(self, name)
        super().__setattr__(name, value)

    def refuse_setting(self, owner: object, name: str) -> None:
        """Refuse a new attribute of this model or of its agent, if it is named like a setting."""
        if name not in _GUARDED or hasattr(type(owner), name):
            return
        if not is_assigned_by_a_subclass(owner, name):
            advice = _advice_on(name, self._MAKER)
            raise InputError(
                f"assigning it on this {type(owner).__name__} would do nothing. "
                f"{advice} For an attribute of your own, declare it in your subclass.",
                about=name,
            )


class SetOnce:
    """An attribute that keeps its first value. Having no `__get__`, it is read as any other is."""

    def __set_name__(self, cls: type, name: str) -> None:
        self.name = name

    def __set__(self, owner: Any, value: Any) -> None:
        if vars(owner).setdefault(self.name, value) != value:
            raise InputError(f"it cannot be changed. {_advice_on(self.name)}", about=self.name)


class BuiltFrom:
    """A model's `settings`, which can be replaced only where the model would follow them."""

    def __set__(self, model: Any, new: Settings) -> None:
        old = vars(model).setdefault("settings", new)
        for name in old.differences(new):
            if name not in DECLARED or DECLARED[name].is_fixed:
                raise InputError(
                    f"this model was built from its {name}, and would not follow a "
                    "change. Make another, with PursuitModel(**settings.keywords()).",
                    about="settings",
                )
        vars(model)["settings"] = new
        if "roster" in vars(model):
            model.roster.follow_settings()
