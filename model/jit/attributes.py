"""Teach Numba to use a packed object as Python would: attributes, methods and indexing."""

import operator
from functools import cache
from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.imputils import (
    lower_builtin,
    lower_getattr_generic,
    lower_setattr_generic,
)
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, AttributeTemplate, infer_getattr

from .numba_types import (
    CALLBACK,
    WORD,
    Callback,
    ObjectType,
    intrinsic,
    load,
    overload,
    store,
    word_at,
)


@infer_getattr
class _Attributes(AttributeTemplate):
    key = ObjectType

    def generic_resolve(self, owner_type: ObjectType, name: str) -> Any:
        if name in owner_type.fields:
            return owner_type.fields[name].type
        if name not in owner_type.methods:
            why = owner_type.unusable.get(name, "does not exist. Give it a first value in __init__")
            raise TypingError(f"{owner_type.title}.{name} {why}.")
        method = owner_type.methods[name]
        if isinstance(method, property):
            return _signature(method.fget, (owner_type,), {}).return_type
        if isinstance(method, staticmethod):
            return types.Dispatcher(method.__func__)
        return types.BoundFunction(_template(method), owner_type)


def _signature(function: Any, args: Any, keywords: Any) -> Any:
    args = tuple(map(types.unliteral, args))  # or each constant argument would compile it anew
    return types.Dispatcher(function).get_call_type(cpu_target.typing_context, args, keywords)


def _call(context: Any, builder: Any, function: Any, signature: Any, args: Any) -> Any:
    call = context.get_function(types.Dispatcher(function), signature)
    context.add_linking_libs(getattr(call, "libs", ()))
    return call(builder, args)


@cache
def _template(method: Any) -> type:
    """What Numba needs to type a call of a method, and to generate it."""

    class Template(AbstractTemplate):
        key = ("method", method)

        def generic(self, args: Any, kws: Any) -> Any:
            return _signature(method, (self.this, *args), kws).as_method()  # pyright: ignore

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return _call(context, builder, method, signature, args)

    definition = generate, Template.key, (ObjectType, types.VarArg(types.Any))
    target: Any = cpu_target.target_context
    target.insert_func_defn([definition])
    return Template


@lower_getattr_generic(ObjectType)
def _get(context: Any, builder: Any, owner_type: ObjectType, pointer: Any, name: str) -> Any:
    if isinstance(owner_type.methods.get(name), staticmethod):
        return context.get_dummy_value()  # its type says which function it is
    if name not in owner_type.fields:
        getter = owner_type.methods[name].fget
        return _call(context, builder, getter, _signature(getter, (owner_type,), {}), [pointer])
    kind, offset, assigned, width = owner_type.fields[name]
    value = load(context, builder, kind, word_at(builder, pointer, offset), assigned)
    if assigned:
        context.nrt.incref(builder, kind, value)
    return _with_width(context, builder, kind, value, width) if width else value


def _with_width(context: Any, builder: Any, kind: Any, value: Any, width: int) -> Any:
    """An array in C order, with constants for the length and the stride of its last axis."""
    array = context.make_array(kind)(context, builder, value)
    array.itemsize = WORD(kind.dtype.bitwidth // 8)
    array.shape = builder.insert_value(array.shape, WORD(width), kind.ndim - 1)
    array.strides = builder.insert_value(array.strides, array.itemsize, kind.ndim - 1)
    return array._getvalue()


@lower_setattr_generic(ObjectType)
def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    kind, offset, _, _ = signature.args[0].fields[name]
    pointer = word_at(builder, args[0], offset)
    old = load(context, builder, kind, pointer, changes=True)
    context.nrt.incref(builder, kind, args[1])
    store(context, builder, kind, pointer, args[1])
    context.nrt.decref(builder, kind, old)


@overload(operator.getitem)
def _index(thing: Any, index: Any) -> Any:
    if isinstance(thing, ObjectType):
        return lambda thing, index: thing.__getitem__(index)


@overload(operator.contains)
def _contains(thing: Any, item: Any) -> Any:
    if isinstance(thing, ObjectType):
        return lambda thing, item: thing.__contains__(item)


@lower_builtin(Callback, CALLBACK)
def _call_back(context: Any, builder: Any, _: Any, args: Any) -> Any:
    """Call with Numba's own convention, so that an exception passes up to Python."""
    words = [word_at(builder, args[0], offset) for offset in range(3)]
    code, owner = (load(context, builder, types.intp, word, changes=False) for word in words[:2])
    convention = context.call_conv
    function_type = convention.get_function_type(types.none, [types.intp])
    function = builder.inttoptr(code, function_type.as_pointer())
    status, _ = convention.call_function(builder, function, types.none, [types.intp], [owner])
    with cgutils.if_unlikely(builder, status.is_error):
        builder.store(WORD(1), words[2])
        convention.return_status_propagate(builder, status)
    return context.get_dummy_value()


@intrinsic
def object_at(_: Any, owner_type: Any, address: Any) -> Any:
    """The object whose words start at an address."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.inttoptr(args[1], WORD.as_pointer())

    return owner_type.instance_type(owner_type, address), generate
