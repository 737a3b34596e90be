"""The memory that all tabs share."""

import threading
from collections.abc import Callable
from weakref import WeakKeyDictionary

from ...model.settings.setup import GIB, too_much_memory


class Budget:
    """Keeps the claims within `max_memory`, by freeing what is idle or else refusing."""

    def __init__(self, max_memory: float) -> None:
        self.max_memory = max_memory
        self.lock = threading.RLock()
        self.idle: dict[object, Callable[[], None]] = {}
        """The owners that may be freed, first to last, and how to free each."""
        self._claims: WeakKeyDictionary[object, int] = WeakKeyDictionary()

    def claim(self, owner: object, needed: int) -> None:
        """Reserve memory for an owner, in place of what it had."""
        with self.lock:
            others = {other: n for other, n in self._claims.items() if other is not owner}
            in_use = needed + sum(n for other, n in others.items() if other not in self.idle)
            if in_use > self.max_memory * GIB:
                advice = "Close another tab, or start the server with a smaller map"
                raise too_much_memory("this, with the other tabs,", in_use, self.max_memory, advice)
            self._claims[owner] = needed
            while self.idle and sum(self._claims.values()) > self.max_memory * GIB:
                self.free_first_idle()

    def free_first_idle(self) -> None:
        with self.lock:
            owner = next(iter(self.idle))
            self.idle.pop(owner)()
            self.release(owner)

    def release(self, owner: object) -> None:
        with self.lock:
            self._claims.pop(owner, None)
