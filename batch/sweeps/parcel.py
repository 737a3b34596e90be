"""A combination's settings, packed for a worker."""

import pickle
from typing import Any, NamedTuple, Self

import cloudpickle


class Parcel(NamedTuple):
    pickled: bytes
    tables: list[bytes]
    """Those of trained players. They stay outside the pickle, so that parcels can share them."""

    @classmethod
    def of(cls, keywords: dict[str, Any]) -> Self:
        tables: list[bytes] = []

        def stays_inside(buffer: pickle.PickleBuffer) -> bool:
            if is_table := isinstance(owner := buffer.raw().obj, bytes):
                tables.append(owner)
            return not is_table

        return cls(cloudpickle.dumps(keywords, buffer_callback=stays_inside), tables)

    def opened(self) -> dict[str, Any]:
        return pickle.loads(self.pickled, buffers=self.tables)
