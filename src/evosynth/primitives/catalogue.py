"""Every operation by name, and the address of its compiled code."""

import functools
import inspect
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numpy.typing import NDArray

from evosynth.core.intrinsics import WORD, data, instruction, intrinsic
from evosynth.core.kernel import inlined, kernel
from evosynth.core.types import Type
from evosynth.primitives import aggregates, characters, floats, integers, logic, numerals, sequences, text, wrapping
from evosynth.primitives.operation import Operation

OPERATIONS = {
    value.name: value
    for module in (logic, integers, floats, sequences, aggregates, characters, text, numerals, wrapping)
    for value in vars(module).values()
    if isinstance(value, Operation)
}

_HEAP = types.CPointer(types.int64)
_RESULT = ir.LiteralStructType([WORD, WORD])
_ENTRY = ir.FunctionType(_RESULT, [WORD.as_pointer(), WORD, WORD, WORD, WORD])
"""(heap, a, b, c, kind) -> (value, fault), all in processor registers."""


@functools.cache
def addresses() -> dict[Operation, int]:
    table = np.empty(len(OPERATIONS), np.int64)
    _list_addresses(table)
    return dict(zip(OPERATIONS.values(), table.tolist(), strict=True))


@intrinsic
def call(_: Any, entry: Any, heap: Any, a: Any, b: Any, c: Any, kind: Any) -> Any:
    """Call the operation at an address, giving its value and its fault."""

    def build(builder: Any, entry: Any, *arguments: Any) -> Any:
        pair = builder.call(builder.inttoptr(entry, _ENTRY.as_pointer()), arguments)
        return _pair(builder, ir.ArrayType(WORD, 2), builder.extract_value(pair, 0), builder.extract_value(pair, 1))

    return instruction(types.UniTuple(types.int64, 2)(types.int64, _HEAP, *[types.int64] * 4), build)


@kernel
def _list_addresses(table: NDArray[np.int64]) -> None:
    _store_addresses(data(table))


@intrinsic
def _store_addresses(_: Any, table: Any) -> Any:
    """One module holds every entry point, so that a warm start loads one cache file."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        for index, operation in enumerate(OPERATIONS.values()):
            entry = _entry_point(context, builder.module, operation)
            builder.store(builder.ptrtoint(entry, WORD), builder.gep(arguments[0], [WORD(index)]))

    return types.void(table), build


def _entry_point(context: Any, module: Any, operation: Operation) -> Any:
    entry = ir.Function(module, _ENTRY, f"evosynth_{operation.name}")
    entry.linkage = "internal"
    builder = ir.IRBuilder(entry.append_basic_block())
    heap, *operands, kind = entry.args
    given = {"heap": (_HEAP, heap), "kind": (types.int64, kind)}
    for parameter, word in zip(operation.parameters, operands, strict=False):
        is_float = parameter.type is Type.FLOAT
        given[parameter.name] = (
            (types.float64, builder.bitcast(word, ir.DoubleType())) if is_float else (types.int64, word)
        )
    kinds, arguments = zip(*(given[name] for name in inspect.signature(operation.function).parameters), strict=True)
    signature = (types.float64 if operation.result is Type.FLOAT else types.int64)(*kinds)
    dispatcher: Any = inlined(operation.function)
    compiled = dispatcher.get_compile_result(signature)
    context.add_linking_libs([compiled.library])
    status, value = context.call_internal_no_propagate(builder, compiled.fndesc, signature, arguments)
    builder.ret(_pair(builder, _RESULT, builder.bitcast(value, WORD), builder.zext(status.code, WORD)))
    return entry


def _pair(builder: Any, shape: Any, first: Any, second: Any) -> Any:
    return builder.insert_value(builder.insert_value(shape(ir.Undefined), first, 0), second, 1)
