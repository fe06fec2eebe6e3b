"""Every operation by name, and the address of its compiled code."""

import functools
import inspect
from collections.abc import Iterable
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numpy.typing import NDArray

from evosynth.core.intrinsics import WORD, data, instruction, intrinsic
from evosynth.core.kernel import inlined, kernel
from evosynth.core.types import Type
from evosynth.primitives import (
    aggregates,
    characters,
    floats,
    integers,
    logic,
    memory,
    numerals,
    protected,
    sequences,
    text,
    wrapping,
)
from evosynth.primitives.operation import Operation

_DEFAULT = (logic, integers, floats, sequences, aggregates, characters, text, numerals)
GROUPS = {
    module.__name__.rpartition(".")[2]: tuple(value for value in vars(module).values() if isinstance(value, Operation))
    for module in (*_DEFAULT, wrapping, protected, memory)
}
"""Operations by the module that defines them. A search uses the group `default` unless it is told otherwise."""
GROUPS["default"] = sum(list(GROUPS.values())[: len(_DEFAULT)], ())
OPERATIONS = {operation.name: operation for group in GROUPS.values() for operation in group}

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


def address_lister(operations: Iterable[Operation]) -> Any:
    """An intrinsic that compiles an entry point for each operation, and stores their addresses at a pointer."""

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        for index, operation in enumerate(operations):
            entry = _entry_point(context, builder.module, operation)
            builder.store(builder.ptrtoint(entry, WORD), builder.gep(arguments[0], [WORD(index)]))

    return intrinsic(lambda _, table: (types.void(table), build))


_store_addresses = address_lister(OPERATIONS.values())


@kernel
def _list_addresses(table: NDArray[np.int64]) -> None:
    """One module holds every entry point, so that a warm start loads one cache file."""
    _store_addresses(data(table))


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
