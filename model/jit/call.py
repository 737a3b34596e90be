"""Call a method as compiled code, and give the objects what it has changed."""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from .errors import CannotCompile
from .functions import IS_TURNED_OFF
from .linking import link
from .numba_types import CALLBACK, Items, ObjectType, parts_of, size_of
from .packing import Packed, Packer, array_from, generator_words, number_from, widen
from .refusals import TooNarrow


class Call:
    """A bound method without arguments, compiled, with all that it can reach in words."""

    def __init__(self, method: Any) -> None:
        if IS_TURNED_OFF:
            raise CannotCompile("NUMBA_DISABLE_JIT is set.")
        while True:
            try:
                self._link_all(method)
                return
            except TooNarrow as narrow:
                widen(*narrow.attribute, narrow.wider)

    def run(self) -> None:
        """Make the call. Arrays change at once, and other attributes only at `copy_back`."""
        self._function(self._address)

    def copy_back(self) -> None:
        """Give the objects what compiled code has assigned to them. The call is then spent."""
        self._arrays = [kept for kept in self._packer.kept if isinstance(kept, np.ndarray)]
        for packed in self._packer.objects.values():
            self._copy_back(packed)

    def failed(self) -> Any:
        """The object whose callback raised, if one did: the innermost, if one called another."""
        callbacks = reversed(self._packer.callbacks)
        return next((method.__self__ for method, words in callbacks if words[2]), None)

    def _link_all(self, method: Any) -> None:
        """Compile the method and every callback that it reaches, and report all that fail."""
        self._packer = packer = Packer()
        root, faults = np.zeros(3, np.int64), dict[str, str]()
        packer.callbacks.append((method, root))
        names = set()
        for callback, words in packer.callbacks:  # the list grows as objects are packed
            owner_type, address = packer.pack(callback.__self__)
            if (title := str(callback.__self__)) in faults:
                continue
            if isinstance(linked := link(owner_type, callback.__name__, title), str):
                faults[title] = linked
                continue
            words[:2] = linked.address, address
            names.add(linked.name)
            if words is root:
                self._function, self._address = linked.call, address
        if faults:
            raise CannotCompile("\n".join(faults.values()), faults)
        packer.refuse_two_layouts()
        self.digest = " ".join(sorted(names))

    def _copy_back(self, packed: Packed) -> None:
        changed = (packed.words != packed.original).tolist()
        for name, (kind, start, _, _) in packed.owner_type.fields.items() if any(changed) else ():
            end = start + size_of(kind)
            if kind != CALLBACK and any(changed[start:end]):
                setattr(packed.thing, name, self._read(kind, packed.words[start:end]))

    def _read(self, kind: Any, words: NDArray[np.int64]) -> Any:
        if isinstance(kind, types.BaseTuple):
            parts = (
                words[start:end]
                for start, end in pairwise([0, *accumulate(map(size_of, parts_of(kind)))])
            )
            return getattr(getattr(kind, "instance_class", None), "_make", tuple)(
                map(self._read, parts_of(kind), parts)
            )
        if isinstance(kind, types.Array):
            return array_from(kind, words.tolist(), self._arrays)
        if isinstance(kind, types.NumPyRandomGeneratorType):
            generators = (
                kept for kept in self._packer.kept if isinstance(kept, np.random.Generator)
            )
            return next(rng for rng in generators if generator_words(rng)[1] == words.tolist())
        if isinstance(kind, ObjectType | Items):
            return self._packer.at[int(words[0])]
        return number_from(kind, words)
