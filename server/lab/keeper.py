"""Keeps each tab's lab while the tab reloads, is away, or has lost its connection."""

import secrets
from dataclasses import dataclass
from functools import partial

from .host import Host
from .lab import Lab

_MOST_IDLE = 50
_GONE = (
    "This tab's model is gone, so here is a new one. Either the server was restarted, or the model "
    "was freed while you were away, to make room for another."
)


@dataclass(eq=False)
class Visit:
    """One page's hold on a lab. It is lost when another page comes with the same key."""

    key: str
    lab: Lab
    lost: bool = False


class Keeper:
    """The labs, each reached only by its own unguessable key."""

    def __init__(self, host: Host) -> None:
        self._host, self._budget = host, host.budget
        self._visits: dict[str, Visit] = {}  # the latest to each lab

    def enter(self, key: str) -> Visit:
        """Come back to the lab that has this key or, if none has, open a new one."""
        if visit := self._return_to(key):
            with visit.lab.lock:  # a file that was on its way has lost its other end
                visit.lab.stop_aside()
                visit.lab.upload = None
            return visit
        visit = Visit(secrets.token_urlsafe(24), Lab(self._host))
        self._visits[visit.key] = visit
        if key:
            visit.lab.note(_GONE)
        return visit

    def leave(self, visit: Visit) -> None:
        """The page has gone. Its lab stays until the room is needed."""
        with self._budget.lock:
            if visit.lost:
                return
            idle, free = self._budget.idle, {visit.lab: partial(self._free, visit)}
            self._budget.idle = idle | free if visit.lab.has_work else free | idle
            if len(self._budget.idle) > _MOST_IDLE:
                self._budget.free_first_idle()

    def _return_to(self, key: str) -> Visit | None:
        with self._budget.lock:
            if earlier := self._visits.get(key):
                earlier.lost = True
                self._budget.idle.pop(earlier.lab, None)
                self._visits[key] = Visit(key, earlier.lab)
            return self._visits.get(key)

    def _free(self, visit: Visit) -> None:
        del self._visits[visit.key]
        visit.lab.close()
