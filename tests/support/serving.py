"""Start a real server, and wait until it answers."""

import urllib.request
from contextlib import contextmanager

from commands import free_port, running, wait_until


def ready(address):
    try:
        urllib.request.urlopen(f"{address}/readyz", timeout=180).close()
    except OSError:
        return False
    return True


@contextmanager
def serving(*command, name="127.0.0.1", **options):
    port = free_port()
    address = f"http://{name}:{port}"
    with running([*command, "--no-open", "--port", port], **options) as server:
        wait_until(lambda: server.poll() is not None or ready(address))
        assert server.poll() is None, "the server did not start"
        yield address
