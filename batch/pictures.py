"""A command signs the pictures that it writes, so that it replaces those and no other file."""

import itertools
import re
from pathlib import Path

from PIL import Image

from ..agents.support.errors import InputError


def signature(command: str) -> str:
    """The text for a picture's comment."""
    return f"Written by pursuit {command}"


def is_free(path: Path, command: str) -> bool:
    """Whether there is no such file, or only one that this command wrote."""
    if path.is_symlink() or not path.is_file():
        return not (path.is_symlink() or path.exists())
    if path.suffix.lower() in (".pdf", ".svg"):
        signed = rf"/Subject \({signature(command)}\)|<dc:description>{signature(command)}<"
        return re.search(signed.encode(), path.read_bytes()) is not None
    try:
        with Image.open(path, formats=["GIF", "PNG"]) as picture:
            comment = picture.info.get("comment") or picture.info.get("Comment")
    except (OSError, ValueError, Image.DecompressionBombError):
        return False
    return comment in (signature(command), signature(command).encode())


def require_free(path: Path, suffixes: str, command: str) -> None:
    """`suffixes` lists those that are allowed, as in ".png or .pdf"."""
    if path.suffix.lower() not in re.findall(r"\.\w+", suffixes) or not path.parent.is_dir():
        raise InputError(
            f"{path} must be a {suffixes} file in a folder that exists.", about="--out"
        )
    if not is_free(path, command):
        raise InputError(
            f"{path} exists, and {command} replaces only a picture of its own. "
            "Choose another name, or delete the file.",
            about="--out",
        )


def first_free(path: Path, command: str) -> Path:
    """The path or, if another's file has it, the same with a number."""
    numbered = (path.with_stem(f"{path.stem}-{number}") for number in itertools.count(2))
    return next(each for each in itertools.chain([path], numbered) if is_free(each, command))
