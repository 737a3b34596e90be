"""A combination's settings, packed for a worker."""

import io
import pickle
from typing import Any, NamedTuple, Self

import cloudpickle

from ...agents.support.contents import View, is_view, owner_of


class _Pickler(cloudpickle.Pickler):
    """A view stays a view of its array, where pickle would give it memory of its own."""

    def reducer_override(self, obj: Any) -> Any:
        if is_view(obj) and owner_of(obj).flags.writeable and owner_of(obj).flags.forc:
            return View.on, (View.of(obj, owner := owner_of(obj)), owner)
        return super().reducer_override(obj)


class PickledSettings(NamedTuple):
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

        _Pickler(file := io.BytesIO(), buffer_callback=stays_inside).dump(keywords)
        return cls(file.getvalue(), tables)

    def opened(self) -> dict[str, Any]:
        return pickle.loads(self.pickled, buffers=self.tables)
