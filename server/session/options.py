"""What whoever started the server has decided, and the memory that all tabs share."""

import threading
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, Self
from weakref import WeakKeyDictionary

from ...agents.registry import REGISTRIES
from ...batch.runs.loader import load_run
from ...model.maps.generating import generate
from ...model.maps.map import BUILT_IN
from ...model.maps.reading import load_map
from ...model.pursuit_model import PursuitModel
from ...model.settings.keys import ROLES
from ...model.settings.kinds import all_in, kinds_label
from ...model.settings.memory import GIB, too_much_memory
from ...model.settings.settings import Settings
from ...model.subclasses import game_class
from .own_fields import own_name, state_keys

_BESIDES_THE_MODEL = 2**-8  # GiB, for a run's figures and its checkpoint's header
_RECIPES = "maze:21x21:1", "rooms:24x24:1", "scatter:32x32:1", "streets:100:1"
_generated = cache(generate)


class MemoryPool:
    """Keeps what is reserved within `max_memory`, by freeing what is idle or else refusing."""

    def __init__(self, max_memory: float) -> None:
        self.max_memory = max_memory
        self.lock = threading.RLock()
        self.idle: dict[object, Callable[[], None]] = {}
        """The owners that may be freed, first to last, and how to free each."""
        self._reserved: WeakKeyDictionary[object, int] = WeakKeyDictionary()

    def reserve(self, owner: object, needed: int) -> None:
        """Reserve memory for an owner, in place of what it had."""
        with self.lock:
            others = {other: n for other, n in self._reserved.items() if other is not owner}
            in_use = needed + sum(n for other, n in others.items() if other not in self.idle)
            if in_use > self.max_memory * GIB:
                advice = "Close another tab, or start the server with a smaller map"
                raise too_much_memory("this, with the other tabs,", in_use, self.max_memory, advice)
            self._reserved[owner] = needed
            while self.idle and sum(self._reserved.values()) > self.max_memory * GIB:
                self.free_first_idle()

    def shrink(self, owner: object, needed: int) -> None:
        """Take back what an owner has to spare. Unlike a reservation, this is never refused."""
        with self.lock:
            self._reserved[owner] = min(needed, self._reserved.get(owner, 0))

    def free_first_idle(self) -> None:
        with self.lock:
            owner = next(iter(self.idle))
            self.idle.pop(owner)()
            self.release(owner)

    def release(self, owner: object) -> None:
        with self.lock:
            self._reserved.pop(owner, None)


class ServerOptions:
    """What each tab opens with, which files and code it may use, and the memory that tabs share.

    Attributes:
        open: makes the model for a new tab.
        game, settings, opening_bytes: that model's class, settings and memory.
        files: the room for uploads on their way. A run's file is a little larger than its model.
        frees_models: whether a model that is replaced is spent. A notebook may still hold it.
    """

    def __init__(self, open_model: Callable[[], PursuitModel], sample: PursuitModel) -> None:
        self.open, self.game = open_model, type(sample)
        self.settings, self.opening_bytes = sample.current_settings(), sample.check_memory()
        self.memory = MemoryPool(self.settings.max_memory)
        self.files = MemoryPool(self.settings.max_memory + _BESIDES_THE_MODEL)
        self.frees_models = True

    @classmethod
    def for_model(cls, model: PursuitModel) -> Self:
        """For one page, which works on this very model."""
        options = cls(lambda: model, model)
        options.frees_models = False
        return options

    @classmethod
    def of(cls, run: Path | None, keywords: dict[str, Any], game: str | None = None) -> Self:
        """For a run, or for settings. They are tried now, so that a mistake shows early."""
        if run:
            open_model = partial(load_run, run, game=game, **keywords)
        else:
            open_model = partial(game_class(game), **Settings.create(**keywords).keywords())
        options = cls(open_model, sample := open_model())
        sample.release()
        return options

    def with_own_functions(self, settings: Settings) -> Settings:
        """The server's own `Policy`, if picked again, needs its function, which no form holds."""
        for role in ROLES:
            own = {
                key: value
                for key, value in self.settings.parameters.items()
                if key.owner == role and not own_name(self.settings, key)
            }
            picked = {*all_in(getattr(self.settings, role))} <= {*all_in(getattr(settings, role))}
            if picked and any(map(callable, own.values())):
                needed = {key: value for key, value in own.items() if settings.is_parameter(key)}
                settings = settings.replace(**needed | settings.parameters)
        return settings

    def choices(self, current: Settings) -> dict[str, dict[str, Any]]:
        """The maps and kinds that a visitor may pick, by label. No path is ever taken from them."""
        offered: dict[str, dict[str, Any]] = {"map": {name: name for name in BUILT_IN}}
        offered["map"] |= {recipe: _generated(recipe) for recipe in _RECIPES}
        for name, registry in REGISTRIES.items():
            offered[name] = {kind: kind for kind in registry.names()}
        for settings in (self.settings, current):
            for name in offered:
                offered[name][label_of(settings, name)] = getattr(settings, name)
            for state in (settings.parameters[key] for key in state_keys(settings)):
                offered["state"][kinds_label(state)] = state
        return offered


def label_of(settings: Settings, name: str) -> str:
    """How a map or a kind is shown. It gives away no path on the server."""
    value = getattr(settings, name)
    if name == "map":
        is_borrowed = value.name in BUILT_IN and value != load_map(value.name)
        return value.name + "*" * is_borrowed
    return kinds_label(value)
