"""What numba has no word for: zeroing, copying, prefetching and streaming memory."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types

from backburn.wildfire.kernel.compiler import machine_code
from backburn.wildfire.kernel.plain import PlainArray, PlainRecord, array_at

_WORD = ir.IntType(64)
_LINE = 64


def _zero(target: PlainArray | PlainRecord) -> None:
    target.raw()[:] = 0


def _copy_out(address: int, source: PlainArray, start: int, copied: int, size: int) -> None:
    target = array_at(address, np.dtype(np.uint8), size).raw()
    target[:copied], target[copied:] = source[start : start + copied].raw(), 0


def _copy(target: PlainArray | PlainRecord, source: PlainArray | PlainRecord) -> None:
    target.raw()[:] = source.raw()


def _nothing(*_: Any) -> None:
    """What a hint to the processor is in plain Python."""


@machine_code(lambda array, start, stop: _zero(array[start:stop]))
def erase(_: Any, array: Any, start: Any, stop: Any) -> Any:
    """Zero `array[start:stop]`, with no wrapping of negative indices."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(signature.args[0])(context, builder, arguments[0])
        first, last = arguments[1], arguments[2]
        last = builder.select(builder.icmp_signed("<", last, view.nitems), last, view.nitems)
        valid = builder.and_(
            builder.icmp_signed("<", first, last), builder.icmp_signed(">=", first, _WORD(0))
        )
        with builder.if_then(valid):
            size = builder.mul(builder.sub(last, first), view.itemsize)
            cgutils.memset(builder, builder.gep(view.data, [first]), size, 0)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), generate


@machine_code(_zero)
def erase_record(_: Any, target: Any) -> Any:
    """Zero every field of a record."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.memset(builder, arguments[0], _WORD(signature.args[0].size), 0)
        return context.get_dummy_value()

    return types.none(target), generate


@machine_code(lambda target, source, start, stop: _copy(target[start:stop], source[start:stop]))
def copy(_: Any, target: Any, source: Any, start: Any, stop: Any) -> Any:
    """`target[start:stop] = source[start:stop]`, for two arrays of one type and length."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        to, of = (
            context.make_array(signature.args[n])(context, builder, arguments[n]) for n in (0, 1)
        )
        first, last = arguments[2], arguments[3]
        with builder.if_then(builder.icmp_signed("<", first, last)):
            to_data, of_data = builder.gep(to.data, [first]), builder.gep(of.data, [first])
            cgutils.raw_memcpy(builder, to_data, of_data, builder.sub(last, first), to.itemsize)
        return context.get_dummy_value()

    return types.none(target, source, types.int64, types.int64), generate


@machine_code(_copy)
def copy_record(_: Any, target: Any, source: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        cgutils.raw_memcpy(builder, *arguments, _WORD(signature.args[0].size), 1)
        return context.get_dummy_value()

    return types.none(target, source), generate


@machine_code(_copy_out)
def stream(_: Any, address: Any, source: Any, start: Any, copied: Any, size: Any) -> Any:
    """Write `size` bytes to an address: `copied` of them from `source[start:]`, and then zeros.

    All are multiples of 16. The writes bypass the cache, which the worlds need more.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        block = ir.VectorType(_WORD, 2)
        view = context.make_array(signature.args[1])(context, builder, arguments[1])
        origin = builder.bitcast(builder.gep(view.data, [arguments[2]]), block.as_pointer())
        target = builder.inttoptr(arguments[0], block.as_pointer())
        middle, end = (builder.ashr(count, _WORD(4)) for count in arguments[3:])
        bypass = builder.module.add_metadata([ir.IntType(32)(1)])
        for first, last in ((_WORD(0), middle), (middle, end)):
            with cgutils.for_range(builder, last, start=first) as loop:
                value = block([0, 0])
                if last is middle:
                    value = builder.load(builder.gep(origin, [loop.index]), align=1)
                store = builder.store(value, builder.gep(target, [loop.index]), align=16)
                store.set_metadata("nontemporal", bypass)
        return context.get_dummy_value()

    return types.none(types.int64, source, types.int64, types.int64, types.int64), generate


@machine_code(_nothing)
def finish_streams(_: Any) -> Any:
    """Make what was streamed visible to other threads."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.fence("seq_cst")
        return context.get_dummy_value()

    return types.none(), generate


def _prefetch(builder: Any, address: Any) -> None:
    number = ir.IntType(32)
    shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
    hint = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
    builder.call(hint, [builder.inttoptr(address, cgutils.voidptr_t), *map(number, (0, 3, 1))])


@machine_code(_nothing)
def prefetch(_: Any, array: Any, start: Any, stop: Any) -> Any:
    """Start to bring `array[start:stop]` into the cache. Any indices are harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(signature.args[0])(context, builder, arguments[0])
        first, last = (builder.ptrtoint(builder.gep(view.data, [i]), _WORD) for i in arguments[1:])
        first = builder.and_(first, _WORD(-_LINE))
        with cgutils.for_range_slice(builder, first, last, _WORD(_LINE), _WORD) as (address, _):
            _prefetch(builder, address)
        return context.get_dummy_value()

    return types.none(array, types.int64, types.int64), generate


@machine_code(_nothing)
def prefetch_item(_: Any, array: Any, index: Any) -> Any:
    """The same for the line in which one element begins. It is one instruction, with no loop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        view = context.make_array(signature.args[0])(context, builder, arguments[0])
        _prefetch(builder, builder.ptrtoint(builder.gep(view.data, [arguments[1]]), _WORD))
        return context.get_dummy_value()

    return types.none(array, types.int64), generate


@machine_code(_nothing)
def prefetch_record(_: Any, target: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = builder.ptrtoint(arguments[0], _WORD)
        for offset in range(0, signature.args[0].size + _LINE - 8, _LINE):
            _prefetch(builder, builder.add(first, _WORD(offset)))
        return context.get_dummy_value()

    return types.none(target), generate
