"""What whoever started the server has decided, and no visitor can change."""

import threading
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

from ..agents.registry import REGISTRIES
from ..batch.opening import load_run
from ..model.maps.reading import BUILT_IN
from ..model.pursuit_model import PursuitModel
from ..model.settings.declaration import ENGINES, Settings, kinds_label
from ..model.settings.setup import GIB, too_much_memory


class Host:
    """What each tab opens with, which files and code it may use, and the memory that tabs share."""

    def __init__(self) -> None:
        self._run: Path | None = None
        self._keywords: dict[str, Any] = {}
        self._settings = Settings.create()
        self.opening_bytes = 0
        self._claims: WeakKeyDictionary[object, int] = WeakKeyDictionary()
        self._lock = threading.Lock()

    def configure(self, run: Path | None, keywords: dict[str, Any]) -> None:
        """Set what tabs open with. It is tried once now, so that a mistake stops the command."""
        self._run = run
        self._keywords = keywords if run else Settings.create(**keywords).keywords()
        model = self.open()
        self._settings, self.opening_bytes = model.current_settings(), model.check_memory()
        model.release()

    def open(self) -> PursuitModel:
        return (
            load_run(self._run, **self._keywords) if self._run else PursuitModel(**self._keywords)
        )

    def choices(self, current: Settings) -> dict[str, dict[str, Any]]:
        """The values that a visitor may pick, by label. No path or code is ever taken from them."""
        offered: dict[str, dict[str, Any]] = {
            "map": {name: name for name in BUILT_IN},
            "engine": {name: name for name in ENGINES},
        }
        for name, registry in REGISTRIES.items():
            offered[name] = {kind: kind for kind in registry.names()}
        for settings in (self._settings, current):
            for name in offered:
                offered[name][label_of(settings, name)] = getattr(settings, name)
        return offered

    def claim(self, tab: object, needed: int) -> None:
        """Reserve memory for a tab, in place of what it had."""
        with self._lock:
            total = needed + sum(n for other, n in self._claims.items() if other is not tab)
            if total > (limit := self._settings.max_memory) * GIB:
                advice = "Close another tab, or start the server with a smaller map"
                raise too_much_memory("this, with the other tabs,", total, limit, advice)
            self._claims[tab] = needed

    def release(self, tab: object) -> None:
        with self._lock:
            self._claims.pop(tab, None)


def label_of(settings: Settings, name: str) -> str:
    """How a choice is shown. It gives away no path on the server."""
    value = getattr(settings, name)
    if name == "map":
        return value.name if value.is_built_in or value.name not in BUILT_IN else f"{value.name}*"
    return kinds_label(value)


HOST = Host()
