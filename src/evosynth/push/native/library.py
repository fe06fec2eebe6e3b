"""Routines of the C library, and wide arithmetic, for kernels."""

from typing import Any

from llvmlite import ir
from numba.core import types

from evosynth.core.intrinsics import WORD, instruction, intrinsic

# Pointers are passed as addresses.
memchr = types.ExternalFunction("memchr", types.int64(types.int64, types.int32, types.int64))
memcmp = types.ExternalFunction("memcmp", types.int32(types.int64, types.int64, types.int64))
strtod = types.ExternalFunction("strtod", types.float64(types.int64, types.int64))

LANES = 64


@intrinsic
def where_equal(_: Any, chars: Any, char: Any) -> Any:
    """A bit for each of the next `LANES` bytes, set where it is the character."""

    def build(builder: Any, chars: Any, char: Any) -> Any:
        byte, index = ir.IntType(8), ir.IntType(32)
        lanes = ir.VectorType(byte, LANES)
        first = builder.insert_element(lanes(None), builder.trunc(char, byte), index(0))
        wanted = builder.shuffle_vector(first, first, ir.VectorType(index, LANES)(None))
        found = builder.load(builder.bitcast(chars, lanes.as_pointer()), align=1)
        return builder.bitcast(builder.icmp_unsigned("==", found, wanted), WORD)

    return instruction(types.int64(chars, types.int64), build)


@intrinsic
def scale_to_odd(_: Any, high: Any, low: Any, factor: Any) -> Any:
    """The top word of an unsigned two-word number times a word, made odd if the product is inexact."""

    def build(builder: Any, *words: Any) -> Any:
        high, low, factor = (builder.zext(word, ir.IntType(128)) for word in words)
        shift = factor.type(64)
        product = builder.add(builder.mul(high, factor), builder.lshr(builder.mul(low, factor), shift))
        inexact = builder.icmp_unsigned(">", builder.trunc(product, WORD), WORD(1))
        return builder.or_(builder.trunc(builder.lshr(product, shift), WORD), builder.zext(inexact, WORD))

    return instruction(types.int64(types.int64, types.int64, types.int64), build)
