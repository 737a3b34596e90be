"""Write commands that a user can paste."""

import os
import re
import shlex
import subprocess


def quoted(word: str, for_windows: bool = os.name == "nt") -> str:
    """One word of a command. On Windows it must do for both PowerShell and the Command Prompt."""
    if not for_windows:
        return shlex.quote(word)
    if re.fullmatch(r"[\w./\\:=+-]+", word):
        return word
    # This puts quotes only round a word with a space in it, where a shell also heeds | and &.
    return subprocess.list2cmdline([f" {word}"]).replace(" ", "", 1)


def command_line(*words: object) -> str:
    return " ".join(quoted(str(word)) for word in ("pursuit", *words))
