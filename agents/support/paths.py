"""The one door through which every path that a user gives comes in."""

import os
from pathlib import Path


def given_path(path: str | os.PathLike[str], base: Path | None = None) -> Path:
    """`~` is the home folder, and a relative path starts from `base`."""
    # Path's own method raises an error for the home of a user who does not exist.
    return Path(*map(os.path.expanduser, [str(base or ""), os.fspath(path)]))
