"""Calls of a program's own functions.

A call names a place in its function's call table, never an address, so it is valid wherever crossover puts it. It is
an ordinary called operation: no processor needs a slot for it, and it lifts over lists like any other.
"""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numba.core import types
from numpy.typing import NDArray

from evosynth.core.intrinsics import WORD, data, intrinsic, local, pointer_at, trailing_zeros
from evosynth.core.kernel import inlined, inner, kernel
from evosynth.core.population import Indices
from evosynth.primitives.catalogue import address_lister
from evosynth.primitives.heap import CHARACTERS, FUEL, RAISED, TOP, Heap, limit, require, spend
from evosynth.primitives.linked.external import External
from evosynth.primitives.operation import MAX_ARGUMENTS, Int, Operation, operation
from evosynth.register.features import CALL_FUEL, MAX_SUBFUNCTIONS
from evosynth.register.interpreter import DISPATCH_ROW, interpret
from evosynth.register.language import Language
from evosynth.register.layout import (
    BELOW_FRAME,
    CALLER,
    CAPACITY,
    FIRST_INPUT,
    FIRST_LOOP,
    MAX_OPCODES,
    REGISTERS,
    SLOTS,
    Record,
)
from evosynth.register.native import CODE_BYTES, MAX_PROGRAM_BYTES, PRELUDE_BYTES, CodeMemory, emit, run, synchronise
from evosynth.register.segments import called, segment_at
from evosynth.register.steps import LINKED, OPCODE, TARGET, link

MAX_CALL_DEPTH = 200
"""Well within Python's own limit, though each level of the export may take a few frames."""

_MOST_SAVED = MAX_ARGUMENTS + REGISTERS + CAPACITY
_DEPTH, _CALLS_LEFT, _BUDGET, _DISPATCH, _OFFSET = range(5)
_FUNCTION = np.dtype(
    [
        ("callees", np.int64, MAX_SUBFUNCTIONS + 1),  # the address of each one's record; 0 where it may not be called
        ("shared", np.int64),  # the address of the words that all functions share
        ("frame", np.int64),
        ("entry", np.int64),  # of its machine code, or 0 to interpret it
        ("result", np.int64),
        ("saved_count", np.int64),
        ("saved", np.int64, _MOST_SAVED),  # the slots that it writes, which a call of it must put back
        ("linked", LINKED),
    ]
)


class CallTables:
    """One thread's frame, call table and code for each function. The main function's serve when it is itself called."""

    def __init__(self, language: Language, dispatch: NDArray[np.void], characters: int, is_native: bool) -> None:
        count = len(language.functions)
        self._tables, self._dispatch = language.all_tables, dispatch
        self._code = CodeMemory() if is_native else None
        self._records = records = np.zeros(count, _FUNCTION)
        self._frames = frames = np.zeros((count, BELOW_FRAME + SLOTS), np.int64)
        self._shared = np.array([0, 0, language.features.call_budget, dispatch.ctypes.data, PRELUDE_BYTES], np.int64)
        addresses = records.ctypes.data + records.itemsize * np.arange(count)
        for index, function in enumerate(language.functions):
            frames[index, BELOW_FRAME:] = function.frame
            records["frame"][index] = frames[index, BELOW_FRAME:].ctypes.data
            records["result"][index] = function.tables[0]["results"][0]
            records["callees"][index, :count] = addresses * [language.features.may_call(index, k) for k in range(count)]
        records["shared"] = self._shared.ctypes.data
        frames[:, BELOW_FRAME + CALLER], frames[:, BELOW_FRAME + CHARACTERS] = addresses, characters
        self.main = int(addresses[0])

    def arguments(self, slots: NDArray[np.void]) -> tuple[Any, ...]:
        """What `load_functions` takes after the genome."""
        mappings = (self._code.writable, self._code.executable) if self._code else (0, 0)
        return self._tables, slots, self._records, self._shared, *mappings


@inner
def load_functions(
    genes: Indices,
    lengths: Indices,
    slot: int,
    tables: NDArray[np.void],
    slots: NDArray[np.void],
    records: NDArray[np.void],
    shared: Indices,
    writable: int,
    executable: int,
) -> None:
    """Link one genome's functions, as far as they can be called, and write their code."""
    if shared[_OFFSET] + len(records) * (MAX_PROGRAM_BYTES + 64) > CODE_BYTES:
        shared[_OFFSET] = PRELUDE_BYTES
    first, wanted, done = shared[_OFFSET], 0, 0
    while wanted & ~done or not done:
        function = trailing_zeros(wanted & ~done) if done else 0
        record, (words, count) = records[function], segment_at(genes, lengths, slot, function)
        link(words, count, tables[function], record.linked)
        for index in range(record.linked.count):
            wanted |= called(tables[function], record.linked.steps[index, OPCODE])
        done |= 1 << function
    for function in range(len(records)):
        if wanted >> function & 1:
            _list_saved(records[function])
            if executable:
                records[function].entry = executable + shared[_OFFSET]
                shared[_OFFSET] = (emit(records[function].linked, slots, writable, shared[_OFFSET]) + 63) & -64
    if shared[_OFFSET] > first:
        synchronise(executable, first, shared[_OFFSET])


@inlined
def _list_saved(record: Record) -> None:
    for index in range(MAX_ARGUMENTS):
        record.saved[index] = FIRST_INPUT + index
    record.saved_count, registers = MAX_ARGUMENTS, 0
    for index in range(record.linked.count):
        written = record.linked.steps[index, TARGET]
        if written <= FIRST_LOOP or (written < REGISTERS and not registers >> written & 1):
            registers |= 1 << written if written >= 0 else 0
            record.saved[record.saved_count] = written
            record.saved_count += 1


@intrinsic
def _array_at(_: Any, location: Any, count: Any, dtype: Any) -> Any:
    """Like `numba.carray`, which needs reference counts."""
    result = types.Array(dtype.dtype, 1, "C")

    def build(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
        array, size = context.make_array(result)(context, builder), WORD(dtype.dtype.size)
        first = builder.inttoptr(arguments[0], array.data.type)
        context.populate_array(array, data=first, shape=[arguments[1]], strides=[size], itemsize=size, meminfo=None)
        return array._getvalue()

    return result(types.int64, types.int64, dtype), build


@operation("")
def _call(heap: Heap, kind: int, a: Int, b: Int, c: Int) -> Int:
    """Call the function at place `kind` of the running function's table. An empty place gives zero."""
    spend(heap, CALL_FUEL)
    location = _array_at(heap[CALLER], 1, _FUNCTION)[0].callees[kind]
    if location == 0:
        return 0
    callee = _array_at(location, 1, _FUNCTION)[0]
    shared, frame = pointer_at(callee.shared, np.int64), pointer_at(callee.frame, np.int64)
    shared[_CALLS_LEFT] = (shared[_CALLS_LEFT] if shared[_DEPTH] else shared[_BUDGET]) - 1
    limit(shared[_CALLS_LEFT] >= 0 and shared[_DEPTH] < MAX_CALL_DEPTH)
    kept = local(_MOST_SAVED, np.int64)
    for index in range(callee.saved_count):  # an earlier call of it may still be running
        kept[index] = frame[callee.saved[index]]
    frame[FIRST_INPUT], frame[FIRST_INPUT + 1], frame[FIRST_INPUT + 2] = a, b, c
    frame[TOP], frame[FUEL] = heap[TOP], heap[FUEL]
    shared[_DEPTH] += 1
    if callee.entry:
        fault = run(callee.entry, frame)
    else:
        fault = interpret(callee.linked, _array_at(shared[_DISPATCH], MAX_OPCODES, DISPATCH_ROW), frame)
    shared[_DEPTH] -= 1
    require(fault != RAISED)
    limit(fault == 0)
    value, heap[TOP], heap[FUEL] = frame[callee.result], frame[TOP], frame[FUEL]
    for index in range(callee.saved_count):
        frame[callee.saved[index]] = kept[index]
    return value


_store_address = address_lister([_call])


@kernel
def _list_address(table: Indices) -> None:
    _store_address(data(table))


def with_addresses(added: Sequence[Operation]) -> tuple[tuple[Operation, int], ...]:
    """A language's own operations, each with the address at which it is called."""
    return tuple((each, each.address if isinstance(each, External) else _call_address()) for each in added)


@functools.cache
def _call_address() -> int:
    table = np.empty(1, np.int64)
    _list_address(table)
    return int(table[0])
