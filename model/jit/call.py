"""Call a method as compiled code, and give the objects what it has changed."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate, chain, pairwise
from typing import Any

import numpy as np
from numba import types
from numpy.typing import NDArray

from ...agents.support.contents import are_the_same, attributes_of
from .errors import CannotCompile
from .functions import IS_TURNED_OFF
from .hooks import is_trusted
from .linking import link
from .numba_types import CALLBACK, Items, ObjectType, parts_of, size_of
from .packing import Packed, Packer, array_from, generator_words, number_reader, widen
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
        """Give the objects what compiled code has assigned to them."""
        self._arrays = [*self._given_arrays, *self._made_arrays.values()]
        for changing in self._changing.values():
            changing.copy_back()
        self._attributes = self._read_attributes()

    def copy_in(self, *things: Any) -> None:
        """Give compiled code the numbers that Python has since assigned to some trusted objects."""
        for thing in things:
            self._changing[id(thing)].copy_in()

    def is_current(self) -> bool:
        """Whether the other objects have the attributes that they had when last copied."""
        return are_the_same(self._read_attributes(), self._attributes)

    def _read_attributes(self) -> list[Any]:
        attributes = [value for thing in self.objects for value in attributes_of(thing).values()]
        return [*attributes, *chain.from_iterable(self._lists)]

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
        self._prepare_copying()

    def _prepare_copying(self) -> None:
        packer = self._packer
        everything = packer.objects.values()
        self.objects = [packed.thing for packed in everything if not is_trusted(type(packed.thing))]
        """Those that are not the engine's own."""
        self._lists = [each for each in packer.at.values() if isinstance(each, list)]
        self._given_arrays = [kept for kept in packer.kept if isinstance(kept, np.ndarray)]
        self._made_arrays: dict[int, Any] = {}  # by the address of the attribute that has each
        self._changing = {
            id(packed.thing): _Changing(packed, self._reader)
            for packed in everything
            if any(field.assigned for field in packed.owner_type.fields.values())
        }
        self._attributes = self._read_attributes()

    def _reader(self, kind: Any, words: NDArray[np.int64]) -> Callable[[], Any]:
        """A function that gives the Python value of what is in these words."""
        if isinstance(kind, types.BaseTuple):
            ends = pairwise([0, *accumulate(map(size_of, parts_of(kind)))])
            parts = [*map(self._reader, parts_of(kind), (words[start:end] for start, end in ends))]
            make = getattr(getattr(kind, "instance_class", None), "_make", tuple)
            return lambda: make([read() for read in parts])
        if isinstance(kind, types.Array):
            return partial(self._take_array, kind, words)
        if isinstance(kind, types.NumPyRandomGeneratorType):
            known = [kept for kept in self._packer.kept if isinstance(kept, np.random.Generator)]
            return lambda: next(rng for rng in known if generator_words(rng)[1] == words.tolist())
        if isinstance(kind, ObjectType | Items):
            return lambda: self._packer.at[words.item(0)]
        return number_reader(kind, words)

    def _take_array(self, kind: Any, words: NDArray[np.int64]) -> NDArray[Any]:
        array = self._made_arrays[words.ctypes.data] = array_from(
            kind, words.tolist(), self._arrays
        )
        words[0] = 0  # Python owns it from now on
        return array


class _Changing:
    """An object that has attributes which compiled code may assign."""

    def __init__(self, packed: Packed, reader: Callable[..., Callable[[], Any]]) -> None:
        self._thing, self._words, self._known = packed.thing, packed.words, packed.words.tolist()
        self._floats = packed.words.view(np.float64)
        self._fields, self._numbers = [], []
        for name, (kind, start, assigned, _) in packed.owner_type.fields.items():
            where = slice(start, start + size_of(kind))
            if assigned and kind != CALLBACK:
                self._fields.append((name, where, reader(kind, packed.words[where])))
                if isinstance(kind, types.Number | types.Boolean | types.UniTuple):
                    words = self._floats if kind == types.float64 else self._words
                    self._numbers.append((name, words, where if parts_of(kind) else start))

    def copy_back(self) -> None:
        if (now := self._words.tolist()) != (known := self._known):
            for name, where, read in self._fields:
                if now[where] != known[where]:
                    setattr(self._thing, name, read())
            self._known = self._words.tolist()

    def copy_in(self) -> None:
        for name, words, where in self._numbers:
            words[where] = getattr(self._thing, name)
        self._known = self._words.tolist()
