"""A connection between the browser and our own server that a test can really cut."""

import socket
from contextlib import contextmanager, suppress
from threading import Thread


class Relay:
    def __init__(self, port):
        self._port, self._open, self._up = port, [], True
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self._listener.getsockname()[1]}"
        Thread(target=self._accept, daemon=True).start()

    @contextmanager
    def cut(self):
        self._up = False
        for connection in self._open:
            hang_up(connection)
        yield
        self._up = True

    def close(self):
        with self.cut():
            hang_up(self._listener)

    def _accept(self):
        with suppress(OSError):
            while near := self._listener.accept()[0]:
                if not self._up:
                    hang_up(near)
                    continue
                far = socket.create_connection(("127.0.0.1", self._port))
                self._open += [near, far]
                for ends in ((near, far), (far, near)):
                    Thread(target=pass_on, args=ends, daemon=True).start()


def pass_on(source, target):
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    hang_up(target)


def hang_up(connection):
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
