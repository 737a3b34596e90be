"""Train, sweep and serve with whatever `pursuit` is installed beside this interpreter."""

import json
import os
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path

import pursuit.model

PURSUIT = Path(sys.executable).with_name("pursuit")


def result_of(line: str) -> dict:
    return json.loads(subprocess.check_output([PURSUIT, *line.split(), "--json"]))


if "--editable" not in sys.argv:
    package = Path(pursuit.model.__file__).parents[1]
    assert package.is_relative_to(Path(sys.prefix).absolute()), f"{package} is not installed"
    assert not os.access(package, os.W_OK), "the package should be read-only"
    listing = ["git", "ls-files", "agents", "model", "batch", "server"]
    for file in subprocess.check_output(listing, cwd=Path(__file__).parents[1], text=True).split():
        assert (package / file).exists(), f"{file} was not installed"

assert result_of("train --map rooms --episodes 100 --out run")["engine"] == "compiled"
sweep = result_of("sweep --vary map=maze,ring --episodes 50 --seeds 2 --workers 2 --out sweep")
assert (sweep["runs"], sweep["failed"]) == (4, 0)

with socket.create_server(("127.0.0.1", 0)) as probe:
    port = probe.getsockname()[1]
with subprocess.Popen([PURSUIT, "serve", "run", "--no-open", "--port", str(port)]) as server:
    try:
        for _ in range(120):
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.5)
        with urllib.request.urlopen(f"http://127.0.0.1:{port}", timeout=120) as page:
            assert b"sarsa-pursuit" in page.read()
    finally:
        server.terminate()
