"""The register machine bound to a set of examples: what the search loop calls."""

import copy
import os
import threading
from collections.abc import Iterator, Sequence
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from evosynth.core.callbacks import raise_pending
from evosynth.core.errors import InputError
from evosynth.core.intrinsics import address, advance, data, local
from evosynth.core.kernel import kernel
from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices
from evosynth.core.types import Type, Value
from evosynth.core.words import Store, decode
from evosynth.core.workers import Workers
from evosynth.primitives.heap import CHARACTERS, FUEL, TOP
from evosynth.primitives.unicode import character_table
from evosynth.problem.distance import BUCKETS
from evosynth.problem.examples import Examples
from evosynth.problem.measures import Measure, measure_error, measure_table
from evosynth.register import native
from evosynth.register.calls import CallTables, load_functions, with_addresses
from evosynth.register.drafting import size_of
from evosynth.register.flow import prune
from evosynth.register.interpreter import dispatch_table, interpret
from evosynth.register.language import Language
from evosynth.register.layout import BELOW_FRAME, CALLER, CAPACITY, FIRST_INPUT, SLOTS
from evosynth.register.mutation import Mutation
from evosynth.register.native import CODE_BYTES, MAX_PROGRAM_BYTES, PRELUDE_BYTES, emit, run, synchronise
from evosynth.register.program import Program
from evosynth.register.segments import assembled, from_segments, reached, segment, whole_lengths
from evosynth.register.steps import LINKED, link
from evosynth.register.structure import within
from evosynth.register.templates import slot_table

Backend: TypeAlias = Literal["auto", "native", "interpreter"]

_BATCH = 64
_FUEL, _USUAL_FUEL, _FUEL_FOR_CHECKS = 3000, 20_000, 3_000_000
_FUEL_PER_CALL = 2 * 10**8
"""A kernel call is given no more work than this, were every execution to use all its fuel."""
_SCRATCH = np.dtype([("linked", LINKED), ("buckets", np.int64, BUCKETS), ("fault", np.int64), ("offset", np.int64)])


def errors_of(program: Program, examples: Examples, measures: Sequence[Measure]) -> Errors:
    """Examples by measures, for a finished program. It gets far more fuel than in the search."""
    machine = RegisterMachine(Language(program), examples, measures, "interpreter", _FUEL_FOR_CHECKS)
    return machine.errors(machine.genome(program), np.arange(len(examples)), Workers()).reshape(len(examples), -1)


class RegisterMachine:
    def __init__(
        self, language: Language, examples: Examples, measures: Sequence[Measure], backend: Backend, fuel: int = _FUEL
    ) -> None:
        obstacle = native.why_unavailable()
        if backend == "native" and obstacle:
            raise InputError(f"backend 'native' cannot be used: {obstacle}")
        self.native = backend == "native" or (backend == "auto" and native.TESTED and not obstacle)
        self.language = language
        self.case_count = len(examples)
        signature = examples.signature
        self._store = Store()
        self._inputs = self._store.table([row.inputs for row in examples.rows], [c.type for c in signature.inputs])
        self._expected = self._store.table([row.outputs for row in examples.rows], [c.type for c in signature.outputs])
        self.measures, self.output_types = measures, [column.type for column in signature.outputs]
        self._measures = measure_table(measures, self.output_types)
        columns = list(_sequence_columns(examples))
        self._fuel = language.features.fuel(fuel + _fuel_for(columns, len(examples)))
        texts = [values for kind, values in columns if kind in (Type.CHAR, Type.STR, Type.STRS)]
        self._characters = character_table(_characters([*texts, *(f.constants for f in language.functions)]))
        self.characters: int = self._characters.ctypes.data
        self.added = with_addresses(language.added)
        self._slots, self.dispatch = slot_table(self.added), dispatch_table(self.added)
        self._local = threading.local()

    @property
    def lightness(self) -> float:
        """1 for examples of usual size, and less in proportion as they take longer to run on."""
        return min(1.0, _USUAL_FUEL / float(self._fuel.mean()))

    def with_measures(self, measures: Sequence[Measure]) -> "RegisterMachine":
        other = copy.copy(self)
        other.measures, other._measures = measures, measure_table(measures, self.output_types)
        return other

    def create(self, count: int, key: Key, workers: Workers) -> Genomes:
        empty = Genomes(np.zeros((1, CAPACITY), np.int64), np.zeros(1, np.int64))
        segments = [empty.blank(count) for _ in self.language.functions]
        for index, function in enumerate(self.language.functions):
            grow = within(Mutation(function, again=0.5, growth=0), function)
            grow(empty, np.zeros((count, 2), np.int64), segments[index], key.child(index) if index else key, workers)
        return from_segments(segments)

    def errors(self, genomes: Genomes, cases: Indices, workers: Workers) -> Errors:
        errors = np.empty((len(genomes), len(cases) * len(self._measures)))
        fuel = int(self._fuel[cases].sum())
        if fuel > _FUEL_PER_CALL and len(cases) > 1:
            halves = np.array_split(cases, 2)
            return np.concatenate([self.errors(genomes, half, workers) for half in halves], axis=1, out=errors)
        workers.split(len(genomes), lambda *span: self._score(genomes, cases, errors, *span), _FUEL_PER_CALL // fuel)
        return errors

    def whole_lengths(self, genomes: Genomes) -> Indices:
        return whole_lengths(genomes) if self.language.subfunctions else genomes.lengths

    def sizes(self, genomes: Genomes) -> Indices:
        if not self.language.subfunctions:
            return self._sizes(genomes, self.language)
        each = [self._sizes(segment(genomes, index), part) for index, part in enumerate(self.language.functions)]
        return (np.stack(each, axis=1) * reached(genomes, self.language)).sum(axis=1)

    def _sizes(self, genomes: Genomes, function: Language) -> Indices:
        sizes = np.empty(len(genomes), np.int64)
        _measure_sizes(genomes.genes, genomes.lengths, function.tables, self._workspace().scratch, sizes)
        return sizes

    def outputs(self, genome: Genomes, case: int) -> tuple[Value, ...] | int:
        """What one program gives on one case, or its fault. Only the interpreter tells the kinds of fault apart."""
        self._score(genome, np.array([case]), np.empty((1, len(self._measures))), 0, 1)
        space = self._workspace()
        words = space.memory[BELOW_FRAME + self.language.tables[0]["results"]].tolist()
        kinds = [column.type for column in self.language.signature.outputs]
        return int(space.scratch[0]["fault"]) or tuple(map(decode, words, kinds))

    def program(self, genome: Genomes) -> Program:
        functions, linked = [], self._workspace().scratch[0]["linked"]
        for index, function in enumerate(self.language.functions):
            self._sizes(segment(genome[:1], index), function)  # leaves the live words in the scratch
            functions.append(function.program(linked["words"][: linked["count"]].tolist()))
        return assembled(self.language, functions)

    def genome(self, program: Program) -> Genomes:
        pairs = zip(self.language.functions, program.functions, strict=True)
        each = [language.words(function.instructions) for language, function in pairs]
        return from_segments([Genomes(np.array([w + [0] * (CAPACITY - len(w))]), np.array([len(w)])) for w in each])

    def _score(self, genomes: Genomes, cases: Indices, errors: Errors, start: int, stop: int) -> None:
        space = self._workspace()
        arguments = (
            genomes.genes,
            genomes.lengths,
            cases,
            self._inputs,
            self._expected,
            self._fuel,
            self._measures,
            self.language.tables,
            self._slots,
            self.dispatch,
            space.scratch,
            space.memory,
            space.code.writable if space.code else 0,
            space.code.executable if space.code else 0,
            errors,
        )
        if space.calls:
            _score_with_calls(arguments, space.calls.arguments(self._slots), start, stop)
        else:
            _score(*arguments, start, stop)
        raise_pending()  # such as Ctrl-C inside a linked function

    def _workspace(self) -> "_Workspace":
        space = getattr(self._local, "space", None)
        if space is None or space.process != os.getpid():  # code memory stays shared across a fork
            space = self._local.space = _Workspace(int(self._fuel.max()), self.native)
            space.memory[BELOW_FRAME + CHARACTERS] = self.characters
            if any(operation.callee is not None for operation in self.language.added):
                space.calls = CallTables(self.language, self.dispatch, self.characters, self.native)
                space.memory[BELOW_FRAME + CALLER] = space.calls.main
        if space.slot_count != (count := self.language.slot_count):
            space.memory[BELOW_FRAME : BELOW_FRAME + SLOTS], space.slot_count = self.language.frame, count
        return space


class _Workspace:
    """One thread's frame, heap and code."""

    def __init__(self, fuel: int, is_native: bool) -> None:
        self.process = os.getpid()
        self.scratch = np.zeros(1, _SCRATCH)
        self.memory = np.empty(BELOW_FRAME + SLOTS + fuel + 1, np.int64)  # the heap is written before it is read
        self.memory[:BELOW_FRAME] = 0
        self.slot_count = 0
        self.code = native.CodeMemory() if is_native else None
        self.calls: CallTables | None = None


def _sequence_columns(examples: Examples) -> Iterator[tuple[Type, list[Value]]]:
    for side, columns in enumerate((examples.signature.inputs, examples.signature.outputs)):
        for index, column in enumerate(columns):
            if column.type.element is not None or column.type is Type.CHAR:
                yield column.type, [row[side][index] for row in examples.rows]


def _fuel_for(columns: Sequence[tuple[Type, list[Value]]], count: int) -> Indices:
    """For each example, enough for some thirty passes over its data, or a pass for each item while it is small."""
    sizes = np.zeros(count, np.int64)
    for kind, values in columns:
        sizes += np.fromiter(map(len, values), np.int64, count)
        if kind is Type.STRS:
            sizes += np.fromiter((sum(map(len, value)) for value in values), np.int64, count)
    return 30 * sizes + np.minimum(sizes, 100) ** 2


def _characters(values: Sequence[Value]) -> set[str]:
    found: set[str] = set()
    for value in values:
        if isinstance(value, str):
            if not value.isascii():
                found.update(value)
        elif isinstance(value, list | tuple):
            found |= _characters(value)
    return found


@kernel
def _score(
    genes: Indices,
    lengths: Indices,
    cases: Indices,
    inputs: Indices,
    expected: Indices,
    fuel: Indices,
    measures: NDArray[np.void],
    tables: NDArray[np.void],
    slots: NDArray[np.void],
    dispatch: NDArray[np.void],
    scratches: NDArray[np.void],
    memory: Indices,
    writable: int,
    executable: int,
    errors: Errors,
    start: int,
    stop: int,
) -> None:
    language, scratch = tables[0], scratches[0]
    linked, frame, entries = scratch["linked"], advance(data(memory), BELOW_FRAME), local(_BATCH, np.int64)
    buckets, arity = data(scratch["buckets"]), inputs.shape[1]
    while start < stop:
        count = 1
        if executable:
            # Writing near code that is running stalls the processor, so write a batch, and only then run it.
            offset, count = scratch["offset"], 0
            if offset == 0 or offset + MAX_PROGRAM_BYTES > CODE_BYTES:
                offset = PRELUDE_BYTES
            first = offset
            while count < min(_BATCH, stop - start) and offset + MAX_PROGRAM_BYTES <= CODE_BYTES:
                link(advance(data(genes), (start + count) * genes.shape[1]), lengths[start + count], language, linked)
                entries[count] = executable + offset
                offset = (emit(linked, slots, writable, offset) + 63) & -64
                count += 1
            scratch["offset"] = offset
            synchronise(executable, first, offset)
        else:
            link(advance(data(genes), start * genes.shape[1]), lengths[start], language, linked)
        for member in range(count):
            row = advance(data(errors), (start + member) * errors.shape[1])
            for place in range(len(cases)):
                case = data(cases)[place]
                position = 0
                while position < arity:
                    frame[FIRST_INPUT + position] = data(inputs)[case * arity + position]
                    position += 1
                frame[TOP], frame[FUEL] = address(advance(frame, SLOTS)), data(fuel)[case]
                fault = scratch["fault"] = (
                    run(entries[member], frame) if executable else interpret(linked, dispatch, frame)
                )
                for index in range(len(measures)):
                    measure = measures[index]
                    actual, wanted = frame[language["results"][measure["output"]]], expected[case, measure["output"]]
                    error = measure["penalty"] if fault else measure_error(measure, actual, wanted, buckets)
                    row[place * len(measures) + index] = error
        start += count


@kernel
def _score_with_calls(arguments: Any, call_tables: Any, start: int, stop: int) -> None:
    """One program at a time, since the call tables hold only one's functions."""
    for slot in range(start, stop):
        load_functions(*(arguments[:2] + (slot,) + call_tables))  # noqa: RUF005 - Numba cannot unpack into a tuple
        _score(*(arguments + (slot, slot + 1)))  # noqa: RUF005


@kernel
def _measure_sizes(
    genes: Indices, lengths: Indices, tables: NDArray[np.void], scratches: NDArray[np.void], sizes: Indices
) -> None:
    language, linked = tables[0], scratches[0]["linked"]
    words = data(linked["words"])
    for slot in range(len(sizes)):
        row = advance(data(genes), slot * CAPACITY)
        linked["count"] = prune(row, lengths[slot], language["outputs"], linked["flow"], words)
        sizes[slot] = size_of(words, linked["count"], language)
