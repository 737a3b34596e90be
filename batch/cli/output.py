"""How commands speak: results on standard output, and all else on standard error."""

import codecs
import io
import json
import math
import sys
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from typing import Any

import click

from ...agents.errors import InputError, PursuitWarning

BAD_INPUT, FAILED, INTERRUPTED = 2, 1, 130
_STDOUT = "pursuit.stdout"


class Commands(click.Group):
    """Turns what is not a bug into a short message and an exit code."""

    def main(self, *args: Any, **options: Any) -> Any:
        spell_out_symbols()
        return super().main(*args, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except InputError as error:
            _leave(f"Error: {error}", error, BAD_INPUT)
        except (OSError, MemoryError) as error:
            _leave(f"Error: {str(error) or 'Out of memory'}", error, FAILED)
        except KeyboardInterrupt as error:
            _leave("Stopped.", error, INTERRUPTED)


class Command(click.Command):
    """Keeps standard output for the result, whatever an extension may print."""

    def invoke(self, ctx: click.Context) -> Any:
        ctx.meta[_STDOUT] = sys.stdout
        with redirect_stdout(sys.stderr):
            return super().invoke(ctx)


def _leave(message: str, error: BaseException, code: int) -> None:
    click.echo("\n".join([message, *getattr(error, "__notes__", [])]), err=True)
    sys.exit(code)


def _show_warning(message: Any, category: type[Warning], *where: Any, **_: Any) -> None:
    ours = issubclass(category, PursuitWarning)
    text = f"Note: {message}" if ours else warnings.formatwarning(message, category, *where[:2])
    click.echo(text, err=True)


@contextmanager
def advice_if_stopped(advice: str) -> Iterator[None]:
    """Say how to carry on after Ctrl-C or a full disk."""
    try:
        yield
    except (KeyboardInterrupt, OSError) as error:
        error.add_note(advice)
        raise


def say(*lines: str) -> None:
    click.echo("\n".join(lines), file=click.get_current_context().meta[_STDOUT])


def say_json(result: dict[str, Any]) -> None:
    say(json.dumps(_finite(result), indent=2, default=str))


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {key: _finite(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_finite(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value


def say_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """The first `left` columns are aligned left, and the rest right."""
    from rich import box
    from rich.console import Console
    from rich.table import Column, Table

    columns = (
        Column(name, justify="left" if place < left else "right", overflow="fold")
        for place, name in enumerate(header)
    )
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for row in rows:
        table.add_row(*map(str, row))
    console = Console(file=click.get_current_context().meta[_STDOUT], markup=False, emoji=False)
    console.width = console.width if console.is_terminal else 200
    console.print(table)


_SPELLINGS = {
    "α": "alpha",
    "γ": "gamma",
    "δ": "delta",
    "ε": "epsilon",
    "λ": "lambda",
    "−": "-",
    "×": "x",
    "±": "+/-",
    "…": "...",
    "′": "'",
}


def spell_out_symbols() -> None:
    """From now on, a character that the output cannot hold is spelt out, or else escaped."""
    codecs.register_error("pursuit.spell", _spell)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="pursuit.spell")


def _spell(error: UnicodeError) -> tuple[bytes, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(str.maketrans(_SPELLINGS))
    return text.encode("ascii", "backslashreplace"), error.end
