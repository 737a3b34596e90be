"""Numba's types for Python objects that have been copied into 64-bit words."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import models, register_model
from numba.np.random.generator_core import NumPyRandomGeneratorTypeModel

WORD = ir.IntType(64)
ARRAY_HEAD = 5  # Numba's array starts with its owner, parent, size, item size and data
GENERATOR_WORDS = 9
_LOOSE: Any = {"strict": False}  # or Numba would want the same annotations on a lambda

NATIVE: dict[Any, Any] = {}
"""Functions that are not to be translated, each with the overload that Numba has for it."""
intrinsic: Callable[[Any], Any] = extending.intrinsic  # typed loosely, as it drops an argument
overload = partial(extending.overload, jit_options={"forceinline": True}, **_LOOSE)
overload_method = partial(extending.overload_method, **_LOOSE)


class Field(NamedTuple):
    """An attribute: its type, and the first of its words."""

    type: Any
    offset: int
    assigned: bool
    """Whether any compiled code assigns to an attribute of this name."""
    width: int
    """The length of an array's last axis, if that is fixed; otherwise 0."""


class ObjectType(types.Type):
    """An object. The name holds a digest of its fields and its code, and so identifies it."""

    def __init__(
        self,
        name: str,
        fields: dict[str, Field],
        methods: dict[str, Any],
        unusable: dict[str, str],
    ) -> None:
        self.fields, self.methods, self.unusable = fields, methods, unusable
        self.title = name.rpartition("_")[0]
        super().__init__(name)


class Items(types.IterableType):
    """A sequence of things of one type: its length, and then the things."""

    def __init__(self, item: Any, length: int | None) -> None:
        self.dtype, self.length = item, length
        super().__init__(f"sequence of {item}" + (f" × {length}" if length else ""))

    @property
    def iterator_type(self) -> Any:
        return ItemsIterator(self)


class ItemsIterator(types.SimpleIteratorType):
    def __init__(self, items: Items) -> None:
        self.items = items
        super().__init__(f"iterator over a {items}", items.dtype)


class Row(types.Array):
    """An array, where Python has a list. `checks` refuses what the two would do differently."""

    def __init__(self, dtype: Any, layout: Any) -> None:
        super().__init__(dtype, 1, layout, readonly=True, name=f"list({dtype}, {layout})")

    def copy(self, *args: Any, **changes: Any) -> Any:
        """A slice of a row is a row. A new array that is made from one is not."""
        array = super().copy(*args, **changes)
        return Row(array.dtype, array.layout) if array.ndim == 1 and not array.mutable else array


class Listable(types.Array):
    """An array that is about to be asked for `tolist`, which Numba's own lack."""

    def __init__(self, array: Any) -> None:
        readonly = not array.mutable
        super().__init__(array.dtype, array.ndim, array.layout, readonly, f"listable {array}")


class Generator(types.NumPyRandomGeneratorType):
    """NumPy's generator, as a type of our own to which methods can be added."""


GENERATOR = Generator("Generator")
GENERATOR.name = "Generator"
register_model(Row)(models.ArrayModel)
register_model(Listable)(models.ArrayModel)
register_model(Generator)(NumPyRandomGeneratorTypeModel)


class Callback(types.Callable):
    """A bound method without arguments: the code's address, the object's, and "it has failed".

    The code is compiled apart, so its caller need not know the object's class.
    """

    def get_call_type(self, context: Any, args: Any, kws: Any) -> Any:
        return None if args or kws else types.none().replace(recvr=self)

    def get_call_signatures(self) -> Any:
        return [], False

    def get_impl_key(self, sig: Any) -> Any:
        return Callback


CALLBACK = Callback("callback")


@register_model(ObjectType)
@register_model(Items)
@register_model(Callback)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, WORD.as_pointer())


@register_model(ItemsIterator)
class _Iterator(models.StructModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        members = [("items", numba_type.items), ("index", types.EphemeralPointer(types.intp))]
        super().__init__(manager, numba_type, members)


def size_of(kind: Any) -> int:
    """How many words a value of this type takes."""
    if isinstance(kind, types.BaseTuple):
        return sum(map(size_of, parts_of(kind)))
    if isinstance(kind, types.Array):
        return ARRAY_HEAD + 2 * kind.ndim
    if isinstance(kind, types.NumPyRandomGeneratorType):
        return GENERATOR_WORDS
    return 3 if kind == CALLBACK else 1


def word_at(builder: Any, pointer: Any, offset: Any) -> Any:
    return builder.gep(pointer, [WORD(offset) if isinstance(offset, int) else offset], True)


def parts_of(kind: Any) -> tuple[Any, ...]:
    """The types of a tuple's items. Any other type has none."""
    return getattr(kind, "types", ())


def _parts(builder: Any, kind: Any, pointer: Any) -> Iterator[tuple[Any, Any]]:
    for part in parts_of(kind):
        yield part, pointer
        pointer = word_at(builder, pointer, size_of(part))


def _typed(context: Any, builder: Any, kind: Any, pointer: Any) -> Any:
    return builder.bitcast(pointer, context.get_data_type(kind).as_pointer())


def load(context: Any, builder: Any, kind: Any, pointer: Any, changes: bool) -> Any:
    """Generate code that reads a value. One that never changes can be read once, outside a loop.

    An array that is never assigned is Python's, and outlives the call. Saying at compile time that
    it has no owner lets LLVM drop all counting of references to it, which is most of the speed.
    """
    if isinstance(kind, types.BaseTuple):
        parts = [load(context, builder, *part, changes) for part in _parts(builder, kind, pointer)]
        return context.make_tuple(builder, kind, parts)
    if kind == CALLBACK:
        return pointer
    data = builder.load(_typed(context, builder, kind, pointer))
    if not changes:
        data.set_metadata("invariant.load", builder.module.add_metadata([]))
    value = context.data_model_manager[kind].from_data(builder, data)
    if isinstance(kind, types.NumPyRandomGeneratorType) or (
        isinstance(kind, types.Array) and not changes
    ):
        struct = cgutils.create_struct_proxy(kind)(context, builder, value)
        struct.meminfo = cgutils.get_null_value(struct.meminfo.type)
        return struct._getvalue()
    return value


def store(context: Any, builder: Any, kind: Any, pointer: Any, value: Any) -> None:
    """Generate code that writes a value."""
    if isinstance(kind, types.BaseTuple):
        for index, part in enumerate(_parts(builder, kind, pointer)):
            store(context, builder, *part, builder.extract_value(value, index))
    else:
        context.pack_value(builder, kind, value, _typed(context, builder, kind, pointer))
