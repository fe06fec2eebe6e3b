"""Runs a population on cases, as machine code or in the interpreter.

A program's squared errors are summed in one order, whatever the width of the vectors. The cases are taken in chunks.
Each chunk is dealt into 16 stripes, which are summed in the program's precision; the stripes' sums, and then the few
cases left over, are added one by one in double precision.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evosynth.core.callbacks import call_at, compiled_address
from evosynth.core.intrinsics import Pointer, address, advance, data, local, pointer_at
from evosynth.core.kernel import inlined, inner, kernel
from evosynth.core.population import Errors, Indices
from evosynth.register.cgps.assembler import BODY, CALL_TABLE, LANE_CALLER, LANES, LINKED_ADDRESSES, Assembler, Base
from evosynth.register.cgps.codec import Bytes, Codec
from evosynth.register.cgps.dialect import CONSTANTS, MAX_SUBFUNCTIONS
from evosynth.register.cgps.interpreter import RESULT, STEP_WORDS, VALUES, interpret, unpack
from evosynth.register.cgps.linked import call_on_lanes
from evosynth.register.layout import Record
from evosynth.register.native import PRELUDE_BYTES, CodeMemory, run, synchronise

Array: TypeAlias = NDArray[Any]

STRIPES = 16
CHUNK = 4096
WORST_SQUARE = 1e290
"""The error of a program whose output or sum is not finite."""

_STATE = np.dtype(
    [(name, np.int64) for name in ("code", "code_size", "sum_errors", "store_outputs", "records", "record_bytes")]
    + [("steps", np.int32, STEP_WORDS)]
)


class Cases(NamedTuple):
    values: Array
    """Vectors by columns by lanes."""
    passes: Indices
    """For each: its first vector, the one after its last, and how many lanes hold a case."""


def aligned(array: Array) -> Array:
    """A copy that starts on a cache line, so that no vector straddles two."""
    room = np.empty(array.nbytes + 64, np.uint8)
    copy = room[-room.ctypes.data % 64 :][: array.nbytes].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def in_order(table: Array, lanes: int) -> Array:
    """Rows as vectors. The last vector is filled up with repeats."""
    rows = table[np.arange(-(-len(table) // lanes) * lanes) % len(table)]
    return aligned(rows.reshape(-1, lanes, table.shape[1]).transpose(0, 2, 1))


def in_stripes(table: Array, lanes: int) -> Cases:
    whole = len(table) - len(table) % STRIPES
    parts = [
        part.ravel()
        for start in range(0, whole, CHUNK)
        for part in np.hsplit(np.arange(start, min(start + CHUNK, whole)).reshape(-1, STRIPES), STRIPES // lanes)
    ]
    parts += [np.arange(start, min(start + lanes, len(table))) for start in range(whole, len(table), lanes)]
    bounds = np.cumsum([0, *(-(-len(part) // lanes) for part in parts)])
    passes = np.column_stack([bounds[:-1], bounds[1:], [min(lanes, len(part)) for part in parts]])
    return Cases(in_order(table[np.concatenate(parts)], lanes), passes)


def call_records(assembler: Assembler, routines: int) -> tuple[Indices, Array]:
    """A record for each level of calls, given the address of the routines; and the constants that they point to."""
    dialect, entries = assembler.dialect, assembler.routines()
    constants = aligned(np.array(dialect.constants, dialect.numbers)[:, None].repeat(assembler.lanes, axis=1))
    records = aligned(np.zeros((1 + 2 * MAX_SUBFUNCTIONS, assembler.record_bytes // 8), np.int64))
    records[:, BODY] = routines + entries.empty_body
    records[:, Base.CONSTANTS] = constants[assembler.CONSTANT_BIAS].ctypes.data
    records[:, CALL_TABLE : CALL_TABLE + len(dialect.calls)] = [routines + entry for entry in entries.headers]
    if dialect.linked:
        records[:, [LANES, LANE_CALLER]] = assembler.lanes, compiled_address(call_on_lanes)
        records[:, LINKED_ADDRESSES : LINKED_ADDRESSES + len(dialect.linked)] = [f.address for f in dialect.linked]
    return records, constants


class Workspace:
    """One thread's scratch memory and shared routines."""

    def __init__(self, codec: Codec) -> None:
        dialect, assembler = codec.dialect, codec.assembler
        self.state = np.zeros(1, _STATE)
        self.values = np.zeros(VALUES, dialect.numbers)
        self.values[:CONSTANTS] = dialect.constants
        self.sums = aligned(np.zeros(STRIPES, dialect.numbers if dialect.is_float else np.float32))
        if assembler:
            routines = assembler.routines()
            self._memory = memory = CodeMemory(PRELUDE_BYTES + len(routines.code))
            memory.buffer[PRELUDE_BYTES:] = routines.code
            first = memory.executable + PRELUDE_BYTES
            self._records, self._constants = call_records(assembler, first)
            entries = first + routines.sum_errors, first + routines.store_outputs
            records = self._records.ctypes.data, assembler.record_bytes
            self.state[0] = memory.executable, len(memory.buffer), *entries, *records, 0


@inlined
def _synchronise(layout: Record, state: Record, code: int, offset: int, start: int, stop: int) -> None:
    if code:
        synchronise(state.code, PRELUDE_BYTES, state.code_size)
        synchronise(code, offset + start * layout.row, offset + stop * layout.row)


@inlined
def _select(layout: Record, state: Record, genes: Bytes, first: int, member: int) -> None:
    """Make this the program that runs. `first` is where the population can be called."""
    if not state.code:
        unpack(layout, advance(data(genes), member * layout.row), data(state.steps))
        return
    for function in range(layout.functions):
        record = pointer_at(state.records + function * state.record_bytes, np.int64)
        record[BODY] = first + member * layout.row + function * layout.share


@inlined
def _call(state: Record, routine: int, cases: Pointer, end: Pointer, out: Pointer) -> None:
    record = pointer_at(state.records, np.int64)
    record[Base.CASES.value], record[Base.END.value] = address(cases), address(end)
    record[Base.OUT.value] = address(out)
    run(routine, record)


@inner
def _interpret_sum(layout: Record, state: Record, values: Pointer, case: Pointer, count: int, sums: Pointer) -> None:
    sums[0] = 0
    for _ in range(count):
        interpret(layout, data(state.steps), values, case)
        values[RESULT] -= case[layout.inputs]
        sums[1] = values[RESULT]
        sums[0] += sums[1] * sums[1]
        case = advance(case, layout.inputs + 1)


@kernel
def sum_errors(
    layouts: NDArray[np.void],
    states: NDArray[np.void],
    values: Array,
    sums: Array,
    cases: Array,
    passes: Indices,
    totals: Errors,
    genes: Bytes,
    code: int,
    offset: int,
    start: int,
    stop: int,
) -> None:
    layout, state, vector = layouts[0], states[0], cases.shape[1] * cases.shape[2]
    _synchronise(layout, state, code, offset, start, stop)
    for member in range(start, stop):
        _select(layout, state, genes, code + offset, member)
        total = 0.0
        for index in range(len(passes)):
            first, count = advance(data(cases), passes[index, 0] * vector), passes[index, 1] - passes[index, 0]
            if code:
                _call(state, state.sum_errors, first, advance(first, count * vector), data(sums))
            else:
                _interpret_sum(layout, state, data(values), first, count, data(sums))
            for lane in range(passes[index, 2]):
                total += data(sums)[lane]
        totals[member, 0] = total if total < WORST_SQUARE else WORST_SQUARE


@kernel
def store_outputs(
    layouts: NDArray[np.void],
    states: NDArray[np.void],
    values: Array,
    cases: Array,
    outputs: Array,
    genes: Bytes,
    code: int,
    offset: int,
    start: int,
    stop: int,
) -> None:
    """A row of outputs for each program from `start` to `stop`."""
    layout, state = layouts[0], states[0]
    _synchronise(layout, state, code, offset, start, stop)
    for member in range(start, stop):
        _select(layout, state, genes, code + offset, member)
        row = advance(data(outputs), (member - start) * outputs.shape[1])
        if code:
            _call(state, state.store_outputs, data(cases), advance(data(cases), cases.size), row)
            continue
        for case in range(len(cases)):
            interpret(layout, data(state.steps), data(values), advance(data(cases), case * cases.shape[1]))
            row[case] = values[RESULT]


@kernel
def square_errors(outputs: Array, expected: Array, scaled: bool, errors: Errors) -> None:
    """If `scaled`, each program's outputs first get the slope and intercept that suit them best."""
    count, difference = len(expected), local(1, outputs.dtype.type)
    for member in range(len(errors)):
        given, row = outputs[member], errors[member]
        slope, intercept = _best_line(given, expected) if scaled else (1.0, 0.0)
        for case in range(count):
            difference[0] = given[case] - expected[case]  # words wrap here too
            error = slope * given[case] + intercept - expected[case] if scaled else float(difference[0])
            row[case] = error * error if error * error < WORST_SQUARE else WORST_SQUARE


@kernel
def call_measure(function: int, outputs: Indices, expected: Indices, results: Errors) -> None:
    for member in range(len(results)):
        for case in range(len(expected)):
            results[member, case] = call_at(function, outputs[member, case], expected[case])


@inlined
def _best_line(given: Array, expected: Array) -> tuple[float, float]:
    given_mean = expected_mean = spread = shared = 0.0
    for case in range(len(expected)):
        given_mean += given[case]
        expected_mean += expected[case]
    given_mean, expected_mean = given_mean / len(expected), expected_mean / len(expected)
    for case in range(len(expected)):
        spread += (given[case] - given_mean) ** 2
        shared += (given[case] - given_mean) * (expected[case] - expected_mean)
    slope = shared / spread if spread > 0 else 0.0
    return slope, expected_mean - slope * given_mean
