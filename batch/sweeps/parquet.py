"""A run's Parquet file: its episodes, and in the metadata its row of runs.csv.

Parquet's own checksums cover the pages of episodes, for any reader. They leave out the footer,
which holds the metadata and says where each column is, so the metadata has a checksum of the footer
too. Files of format 1 have neither.
"""

import json
import re
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from ...agents.errors import InputError

_METRICS = b"pursuit.figures"
_CURVE = b"pursuit.frozen_curve"
_TABLES = b"pursuit.q_tables"
_BLANK = b"crc32:00000000"
_CHECKSUM = re.compile(rb"crc32:[0-9a-f]{8}")


def to_parquet(
    columns: dict[str, Any], metrics: dict[str, Any], curve: Sequence[Any] = (), tables: str = ""
) -> bytes:
    metadata = {_METRICS: json.dumps(metrics)} | ({_CURVE: json.dumps(curve)} if curve else {})
    metadata |= {_TABLES: tables} if tables else {}
    table, sink = pa.table(columns, metadata=metadata), pa.BufferOutputStream()
    options = {"compression": "zstd", "use_dictionary": False, "write_page_checksum": True}
    with pq.ParquetWriter(sink, table.schema, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata({b"pursuit.footer": _BLANK})
    pages, footer = _split(sink.getvalue().to_pybytes())
    return pages + _signed(footer)


def read_metrics(path: Path) -> dict[str, Any]:
    with _opened(path) as file:
        return _metrics(file)


def read_frozen_curve(path: Path) -> list[dict[str, Any]]:
    with _opened(path) as file:
        return json.loads(file.schema_arrow.metadata.get(_CURVE, "[]"))


def checksum_of(tables: Iterable[NDArray[Any]]) -> str:
    return " ".join(f"{zlib.crc32(table.ravel().data):08x}" for table in tables)


def read_checksum(path: Path) -> str:
    """That of the Q-tables which the run ended with, or nothing if the file has none."""
    with _opened(path) as file:
        return file.schema_arrow.metadata.get(_TABLES, b"").decode()


def read_episodes(path: Path, columns: list[str] | None = None) -> pa.Table:
    with _opened(path) as file:
        table = file.read(columns, use_threads=False)
        if len(table) != _metrics(file)["episodes"]:
            raise ValueError("episodes are missing")
        return table


@contextmanager
def _opened(path: Path) -> Iterator[pq.ParquetFile]:
    data = path.read_bytes()
    try:
        _, footer = _split(data)
        if footer != _signed(footer):
            raise ValueError("the footer's checksum is wrong")
        yield pq.ParquetFile(pa.BufferReader(data), page_checksum_verification=True)
    except (pa.ArrowException, OSError, ValueError, LookupError, TypeError) as error:
        raise InputError("the file is damaged. Delete it to run it again.", about=path) from error


def _metrics(file: pq.ParquetFile) -> dict[str, Any]:
    return json.loads(file.schema_arrow.metadata[_METRICS])


def _split(data: bytes) -> tuple[bytes, bytes]:
    """The pages and the footer. A file ends with the footer's length and the letters PAR1."""
    start = -8 - int.from_bytes(data[-8:-4], "little")
    return data[:start], data[start:]


def _signed(footer: bytes) -> bytes:
    """The footer with its checksum filled in, which is taken while that place is blank."""
    return _CHECKSUM.sub(b"crc32:%08x" % zlib.crc32(_CHECKSUM.sub(_BLANK, footer)), footer)
