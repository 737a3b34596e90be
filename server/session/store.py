"""Keeps each tab's session while the tab reloads, is away, or has lost its connection."""

import secrets
from dataclasses import dataclass
from functools import partial

from .options import ServerOptions
from .session import Session

_MOST_IDLE = 50
_GONE = (
    "This tab's model is gone, so here is a new one. Either the server was restarted, or the model "
    "was freed while you were away, to make room for another."
)


@dataclass(eq=False)
class Connection:
    """One page's hold on a session. It is lost when another page comes with the same key."""

    key: str
    session: Session
    lost: bool = False


class SessionStore:
    """The sessions, each reached only by its own unguessable key."""

    def __init__(self, options: ServerOptions) -> None:
        self._options, self._memory = options, options.memory
        self._connections: dict[str, Connection] = {}  # the latest to each session

    def connect(self, key: str) -> Connection:
        """Come back to the session that has this key or, if none has, open a new one."""
        if connection := self._return_to(key):
            with connection.session.lock:  # a file on its way has lost its other end
                connection.session.stop_side_job()
                connection.session.stop_upload()
            return connection
        connection = Connection(secrets.token_urlsafe(24), Session(self._options))
        self._connections[connection.key] = connection
        if key:
            connection.session.note(_GONE)
        return connection

    def disconnect(self, connection: Connection) -> None:
        """The page has gone. Its session stays until the room is needed."""
        with self._memory.lock:
            if connection.lost:
                return
            idle, free = self._memory.idle, {connection.session: partial(self._free, connection)}
            self._memory.idle = idle | free if connection.session.has_work else free | idle
            if len(self._memory.idle) > _MOST_IDLE:
                self._memory.free_first_idle()

    def _return_to(self, key: str) -> Connection | None:
        with self._memory.lock:
            if earlier := self._connections.get(key):
                earlier.lost = True
                self._memory.idle.pop(earlier.session, None)
                self._connections[key] = Connection(key, earlier.session)
            return self._connections.get(key)

    def _free(self, connection: Connection) -> None:
        del self._connections[connection.key]
        connection.session.close()
