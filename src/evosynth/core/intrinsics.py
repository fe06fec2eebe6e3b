"""Raw pointers and single processor instructions, for use inside kernels.

Pointers are indexed like arrays, with no bounds check, no negative indices and no reference count.
"""

from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic as numba_intrinsic

Pointer: TypeAlias = Any

intrinsic: Callable[[Callable[..., Any]], Any] = numba_intrinsic

WORD = ir.IntType(64)


def instruction(signature: Any, build: Callable[..., Any]) -> tuple[Any, Callable[..., Any]]:
    """What an intrinsic returns, given a function from an LLVM builder and arguments to a value."""
    return signature, lambda context, builder, _, arguments: build(builder, *arguments)


@intrinsic
def data(_: Any, array: Any) -> Any:
    """A pointer to the first element of a contiguous array, which the caller keeps alive."""
    if array.layout != "C":
        return None
    return types.CPointer(array.dtype)(
        array
    ), lambda context, builder, _, arguments: context.make_array(array)(context, builder, arguments[0]).data


@intrinsic
def advance(_: Any, pointer: Any, count: Any) -> Any:
    return instruction(pointer(pointer, types.int64), lambda builder, base, step: builder.gep(base, [step]))


@intrinsic
def address(_: Any, pointer: Any) -> Any:
    return instruction(types.int64(pointer), lambda builder, value: builder.ptrtoint(value, WORD))


@intrinsic
def pointer_at(_: Any, location: Any, element: Any) -> Any:
    """The address as a pointer to a NumPy scalar type, such as `np.int64`."""
    result = types.CPointer(element.instance_type)
    return result(types.int64, element), lambda context, builder, _, arguments: builder.inttoptr(
        arguments[0], context.get_value_type(result)
    )


@intrinsic
def local(_: Any, count: Any, element: Any) -> Any:
    """Uninitialised room for a constant number of elements, valid until the calling function returns."""
    if not isinstance(count, types.IntegerLiteral):
        return None

    def build(context: Any, builder: Any, *_: Any) -> Any:
        with builder.goto_entry_block():
            return builder.alloca(context.get_data_type(element.instance_type), size=count.literal_value)

    return types.CPointer(element.instance_type)(count, element), build


@intrinsic
def move(_: Any, target: Any, source: Any, count: Any) -> Any:
    """Copy `count` elements. The runs may overlap."""
    if target != source:
        return None

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        cgutils.raw_memmove(builder, *arguments, context.get_abi_sizeof(context.get_data_type(target.dtype)))

    return types.void(target, source, types.int64), build


@intrinsic
def as_float(_: Any, word: Any) -> Any:
    return instruction(types.float64(types.int64), lambda builder, value: builder.bitcast(value, ir.DoubleType()))


@intrinsic
def as_word(_: Any, number: Any) -> Any:
    return instruction(types.int64(types.float64), lambda builder, value: builder.bitcast(value, WORD))


@intrinsic
def shift_down(_: Any, word: Any, count: Any) -> Any:
    """Shift right, filling with zeros."""
    return instruction(types.int64(types.int64, types.int64), ir.IRBuilder.lshr)


@intrinsic
def wrapping_add(_: Any, a: Any, b: Any) -> Any:
    return instruction(types.int64(types.int64, types.int64), ir.IRBuilder.add)


@intrinsic
def wrapping_multiply(_: Any, a: Any, b: Any) -> Any:
    return instruction(types.int64(types.int64, types.int64), ir.IRBuilder.mul)


@intrinsic
def count_ones(_: Any, word: Any) -> Any:
    return instruction(types.int64(types.int64), ir.IRBuilder.ctpop)


@intrinsic
def trailing_zeros(_: Any, word: Any) -> Any:
    return instruction(types.int64(types.int64), lambda builder, value: builder.cttz(value, cgutils.false_bit))


@intrinsic
def leading_zeros(_: Any, word: Any) -> Any:
    return instruction(types.int64(types.int64), lambda builder, value: builder.ctlz(value, cgutils.false_bit))


@intrinsic
def fused_multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    return instruction(types.float64(types.float64, types.float64, types.float64), ir.IRBuilder.fma)


def _with_overflow(method: Callable[..., Any]) -> Any:
    """An intrinsic that gives the wrapped result of two words, and whether it overflowed."""
    result = types.Tuple((types.int64, types.boolean))
    return intrinsic(lambda _, a, b: instruction(result(types.int64, types.int64), method))


add_with_overflow = _with_overflow(ir.IRBuilder.sadd_with_overflow)
subtract_with_overflow = _with_overflow(ir.IRBuilder.ssub_with_overflow)
multiply_with_overflow = _with_overflow(ir.IRBuilder.smul_with_overflow)
