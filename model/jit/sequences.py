"""Teach Numba to treat `Items` as Python treats a tuple, and a row of an array as a list."""

import operator
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, impl_ret_borrowed, iternext_impl, lower_builtin
from numba.cpython.unsafe.tuple import tuple_setitem as _tuple_setitem
from numba.np.arrayobj import populate_array

from .numba_types import (
    NATIVE,
    WORD,
    Items,
    ItemsIterator,
    Listable,
    Row,
    intrinsic,
    load,
    overload,
    overload_method,
    size_of,
    store,
    word_at,
)

tuple_setitem: Any = _tuple_setitem
_LONGEST = 16  # items in a row on the stack


def _place(builder: Any, items: Items, pointer: Any, index: Any) -> Any:
    offset = builder.mul(index, WORD(size_of(items.dtype)))
    return word_at(builder, pointer, builder.add(offset, WORD(1)))


def _count_of(builder: Any, items: Items, pointer: Any) -> Any:
    return WORD(items.length) if items.length else builder.load(pointer)


@intrinsic
def _length(_: Any, items: Any) -> Any:
    return types.intp(items), lambda _, builder, __, args: _count_of(builder, items, args[0])


@intrinsic
def item_at(_: Any, items: Any, index: Any) -> Any:
    """`items[index]`, with no check."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return load(context, builder, items.dtype, _place(builder, items, *args), not items.length)

    return items.dtype(items, types.intp), generate


@intrinsic
def put_last(_: Any, items: Any, index: Any, item: Any) -> Any:
    """Write an item, and end the sequence there. The caller must know that there is room."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        store(context, builder, items.dtype, _place(builder, items, *args[:2]), args[2])
        builder.store(builder.add(args[1], WORD(1)), args[0])

    return types.none(items, types.intp, items.dtype), generate


@intrinsic
def empty(_: Any, items: Any) -> Any:
    """Make the sequence's length 0."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        builder.store(WORD(0), args[0])

    return types.none(items), generate


@intrinsic
def of_one_type(typing: Any, numbers: Any) -> Any:
    """A sequence that can be looped over: a tuple such as `(0.5, 0)` gets one type of number."""
    is_tuple, result = isinstance(numbers, types.BaseTuple), numbers
    if is_tuple and (common := typing.unify_types(*map(types.unliteral, numbers))):
        result = types.UniTuple(common, len(numbers))
    return result(result), _hand_on


@intrinsic
def assume_within(_: Any, index: Any, shape: Any) -> Any:
    """Tell LLVM that an index has been checked against a shape, so that it drops later checks."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        for axis in range(len(index)):
            part, size = (builder.extract_value(argument, axis) for argument in args)
            builder.assume(builder.icmp_signed(">=", part, WORD(0)))
            builder.assume(builder.icmp_signed("<", part, size))

    return types.none(index, shape), generate


@intrinsic
def row_in(typing: Any, table: Any, index: Any) -> Any:
    """`table[index].tolist()`: a copy on the caller's stack, so the caller must not return it.

    Its `copy()` may be returned. To make that takes about as long as a whole step of the game.
    """
    look_up = typing.resolve_function_type(operator.getitem, (table, index), {})
    view = look_up.return_type

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        found = context.get_function(operator.getitem, look_up)(builder, args)
        source = context.make_array(view)(context, builder, found)
        with cgutils.if_unlikely(builder, builder.icmp_signed(">", source.nitems, WORD(_LONGEST))):
            context.call_conv.return_user_exc(builder, ValueError, ("the row is too long",))
        room = cgutils.alloca_once(builder, source.data.type.pointee, _LONGEST)
        cgutils.memcpy(builder, room, source.data, source.nitems)
        row = context.make_array(view)(context, builder)
        populate_array(row, room, source.shape, source.strides, source.itemsize, None)
        context.nrt.decref(builder, view, found)
        return row._getvalue()

    if isinstance(view, types.Array) and (view.ndim, view.layout) == (1, "C"):
        return Row(view.dtype, "C")(*look_up.args), generate


@intrinsic
def _as_row(_: Any, array: Any) -> Any:
    return Row(array.dtype, array.layout)(array), _hand_on


@intrinsic
def listable(_: Any, thing: Any) -> Any:
    """An array, with the method `tolist`. Anything else stays as it is."""
    return (Listable(thing) if type(thing) is types.Array else thing)(thing), _hand_on


@intrinsic
def _with_type_of(_: Any, numbers: Any, example: Any) -> Any:
    return example(example, example), _hand_on


def whole_tuple(numbers: Any, example: tuple[int, ...]) -> tuple[int, ...]:
    """Numbers cut down to whole ones, and to the example's length, or made up to it from there."""
    return (*map(int, numbers), *example[len(numbers) :])[: len(example)]


@overload(whole_tuple)
def _whole_tuple(numbers: Any, example: Any) -> Any:
    def one_by_one(numbers: Any, example: Any) -> Any:
        for index in range(min(len(numbers), len(example))):
            example = tuple_setitem(example, index, int(numbers[index]))
        return example

    if isinstance(numbers, types.BaseTuple) and len(numbers) == len(example):
        return lambda numbers, example: _with_type_of(numbers, example)
    return one_by_one


NATIVE[whole_tuple] = _whole_tuple


def _hand_on(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    """Numba has converted the argument to the type in the signature, so nothing is left to do."""
    return impl_ret_borrowed(context, builder, signature.return_type, args[0])


@overload(len)
def _len(items: Any) -> Any:
    if isinstance(items, Items):
        return lambda items: _length(items)


@overload(operator.truth)
def _truth(items: Any) -> Any:
    if isinstance(items, Items):
        return lambda items: len(items) > 0


@lower_builtin(bool, Items)
def _bool(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    return builder.icmp_signed(">", _count_of(builder, signature.args[0], args[0]), WORD(0))


@overload(operator.not_)
def _not(items: Any) -> Any:
    if isinstance(items, Items):
        return lambda items: len(items) == 0


@overload(operator.getitem)
def _index(items: Any, index: Any) -> Any:
    def item(items: Any, index: Any) -> Any:
        if not -len(items) <= index < len(items):
            raise IndexError("tuple index out of range")
        return item_at(items, index + len(items) * (index < 0))

    if isinstance(items, Items) and isinstance(index, types.Integer):
        return item
    if isinstance(items, Items) and isinstance(index, types.SliceType):
        return lambda items, index: [item for item in items][index]  # noqa: C416


@overload(operator.contains)
def _contains(items: Any, wanted: Any) -> Any:
    if isinstance(items, Items):
        return lambda items, wanted: items.count(wanted) > 0


@lower_builtin("getiter", Items)
def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    iterator = context.make_helper(builder, signature.return_type)
    iterator.items, iterator.index = args[0], cgutils.alloca_once_value(builder, WORD(0))
    return iterator._getvalue()


@lower_builtin("iternext", ItemsIterator)
@iternext_impl(RefType.UNTRACKED)
def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    items, iterator = signature.args[0].items, context.make_helper(builder, *signature.args, *args)
    index = builder.load(iterator.index)
    more = builder.icmp_signed("<", index, _count_of(builder, items, iterator.items))
    result.set_valid(more)
    with builder.if_then(more):
        place = _place(builder, items, iterator.items, index)
        result.yield_(load(context, builder, items.dtype, place, not items.length))
        builder.store(builder.add(index, WORD(1)), iterator.index)


@overload_method(Items, "count")
@overload_method(Row, "count")
def _count(items: Any, wanted: Any) -> Any:
    def count(items: Any, wanted: Any) -> int:
        found = 0
        for item in items:
            found += item == wanted
        return found

    return count


@overload_method(Items, "index")
@overload_method(Row, "index")
def _find(items: Any, wanted: Any) -> Any:
    def find(items: Any, wanted: Any) -> int:
        for index, item in enumerate(items):
            if item == wanted:
                return index
        raise ValueError("the value is not in the list")

    return find


@overload_method(Row, "copy")
def _copy(row: Any) -> Any:
    return lambda row: _as_row(np.copy(row))


@overload_method(Listable, "tolist")
def _tolist(array: Any) -> Any:
    if array.ndim == 1:
        return lambda array: [item for item in array]  # noqa: C416


def look_up(table: Any, index: Any) -> Any:
    """`table[index]`, from a square table's `shape`, `item(row, column)` and `among(row, many)`."""
    raise NotImplementedError("Only compiled code calls this.")


@overload(look_up)
def _look_up(table: Any, index: Any) -> Any:
    def row(table: Any, index: Any) -> Any:
        table.item(index, index)  # it checks the index, and may prepare the row
        return np.array([table.item(index, b) for b in range(table.shape[0])])

    if isinstance(index, types.Integer):
        return row
    forms = {
        "Integer Integer": lambda table, index: table.item(index[0], index[1]),
        "Array Integer": lambda table, index: np.array([table.item(a, index[1]) for a in index[0]]),
        "Integer Array": lambda table, index: np.array([table.item(index[0], b) for b in index[1]]),
        "Integer SliceType": lambda table, index: table[index[0]][index[1]],
        "Array Array": lambda table, index: np.array(
            [table.item(index[0][place], index[1][place]) for place in range(len(index[0]))]
        ),
    }
    parts = [types.unliteral(part) for part in getattr(index, "types", ())]
    match parts:
        case types.Integer(), types.Array(ndim=1, dtype=types.int64):
            return lambda table, index: table.among(index[0], index[1])
    if not any(getattr(part, "dtype", None) == types.boolean for part in parts):
        return forms.get(" ".join(type(part).__name__ for part in parts))


NATIVE[look_up] = _look_up
