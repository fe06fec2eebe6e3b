"""Run many programs on many cases, and measure their errors."""

import threading
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evosynth.core import words
from evosynth.core.errors import InputError
from evosynth.core.intrinsics import Pointer, address, advance, data, local, pointer_at
from evosynth.core.kernel import inlined, inner, kernel
from evosynth.core.population import Errors, Indices
from evosynth.core.types import Type
from evosynth.core.workers import Workers
from evosynth.problem.distance import BUCKETS
from evosynth.problem.hints import Source
from evosynth.problem.measures import measure_table
from evosynth.problem.text_measures import any_error
from evosynth.push.encoding import Heap
from evosynth.push.interpreter import interpret_at, interpreter_address
from evosynth.push.memory import Memory
from evosynth.push.native import memory as layout
from evosynth.push.native.code import unbox
from evosynth.push.native.memory import (
    BYTE,
    EMPTY_VECTOR,
    EXEC,
    FULL,
    PRINTED,
    STRING,
    VECTOR_STRING,
    VECTORS,
    WORD,
    cells,
    floor,
    frontier,
    has_room,
    low,
    push,
)
from evosynth.push.program import Program
from evosynth.push.task import Task

_STEPS_PER_PIECE = 4_000_000
_FROM_STACK, _FROM_SLOT, _FROM_PRINTED = range(3)
_ORIGINS = {Source.STACK: _FROM_STACK, Source.SLOT: _FROM_SLOT, Source.PRINTED: _FROM_PRINTED}
_per_thread = threading.local()


class Scorer:
    """A task, encoded. Several threads may call it at once."""

    def __init__(self, task: Task) -> None:
        self.task, wiring = task, task.wiring
        self.all_cases = np.arange(len(task.examples))
        self._heap, self._store = Heap(), words.Store()
        inputs, expected = [], []
        for index, example in enumerate(task.examples.rows):
            try:
                inputs.append([self._heap.item(value) for value in wiring.bind(example.inputs)])
                expected.append(wiring.expect(example.outputs))
            except InputError as error:
                raise InputError(f"{task.examples.place(index)}: {error}") from None
        kinds = [
            Type.STR if source is Source.PRINTED else column.type
            for source, column in zip(wiring.sources, wiring.signature.outputs, strict=True)
        ]
        self.output_types = kinds
        readings = [(_ORIGINS[wiring.sources[at]], kinds[at], wiring.place(at)) for at in range(len(kinds))]
        arguments = [
            [example.inputs[measure.argument] if measure.argument >= 0 else 0 for measure in task.measures]
            for example in task.examples.rows
        ]
        self._tables = (
            np.array(inputs, np.int64),
            self._store.table(expected, kinds),
            np.array(arguments, np.int64),
            np.array(readings, np.int64),
            measure_table(task.measures, kinds),
        )
        self._interpreter = interpreter_address()

    def piece(self, cases: Indices) -> int:
        """How many programs make a short enough job for a thread."""
        return max(1, _STEPS_PER_PIECE // max(1, len(cases) * self.task.limits.step_limit))

    def blank(self, programs: int, cases: Indices) -> Errors:
        if len(cases) and not 0 <= cases.min() <= cases.max() < len(self.all_cases):
            raise IndexError(f"there are only {len(self.all_cases)} cases")
        return np.empty((programs, len(cases) * len(self.task.measures)))

    def fill(self, errors: Errors, programs: Indices, cases: Indices) -> int:
        """Score programs, given as their words, on this thread. Returns how many steps were taken."""
        if not hasattr(_per_thread, "memory"):
            _per_thread.memory = Memory()
        memory, limits, done, steps = _per_thread.memory, self.task.limits, 0, 0
        while done < len(programs):
            memory.state[layout.MAX_POINTS] = limits.max_points
            finished, taken = _score(
                memory.state, self._interpreter, limits.step_limit, programs[done:], cases, *self._tables, errors[done:]
            )
            done, steps = done + finished, steps + taken
            memory.enlarge()
        return steps

    def errors(self, programs: Sequence[Program], workers: Workers, cases: Indices | None = None) -> Errors:
        cases = self.all_cases if cases is None else cases
        roots = np.array([program.word for program in programs], np.int64)
        errors = self.blank(len(roots), cases)
        workers.split(len(roots), lambda a, b: self.fill(errors[a:b], roots[a:b], cases), self.piece(cases))
        return errors


@kernel
def _score(
    state: Indices,
    interpreter: int,
    step_limit: int,
    programs: Indices,
    cases: Indices,
    inputs: Indices,
    expected: Indices,
    arguments: Indices,
    readings: Indices,
    measures: NDArray[np.void],
    errors: Errors,
) -> tuple[int, int]:
    """Returns how many programs it finished before one was given up for lack of room, and the steps taken."""
    m, buckets, steps = data(state), local(BUCKETS, np.int64), 0
    for bucket in range(BUCKETS):
        buckets[bucket] = 0
    m[layout.INPUT_COUNT] = inputs.shape[1]
    for program in range(len(programs)):
        for column in range(len(cases)):
            case = cases[column]
            if column == 0 or m[layout.READ_INPUT]:  # a run that read no input is the same on every case
                for field in range(layout.CLEARED):
                    m[field] = 0
                m[layout.INPUTS] = address(advance(data(inputs), case * inputs.shape[1]))
                push(m, EXEC, programs[program])
                interpret_at(interpreter, address(m), step_limit)
                steps += m[layout.STEPS]
            used = m[VECTORS]
            for index in range(len(measures)):
                output = measures[index]["output"]
                found, word = _read(m, readings[output, 0], readings[output, 1], readings[output, 2])
                if m[FULL]:
                    return program, steps
                errors[program, column * len(measures) + index] = (
                    any_error(measures[index], word, expected[case, output], arguments[case, index], buckets)
                    if found
                    else measures[index]["penalty"]
                )
                m[VECTORS] = used
    return len(programs), steps


@inlined
def _read(m: Pointer, origin: int, stack: int, place: int) -> tuple[bool, int]:
    """Whether there is an output, and its word in the form that measures read."""
    if origin == _FROM_PRINTED:
        return True, _widened(m, pointer_at(m[layout.BASE + PRINTED], BYTE), m[PRINTED])
    if origin == _FROM_SLOT:
        item = m[layout.SLOTS + place]
        if item == 0 or low(item) != stack:
            return item == EMPTY_VECTOR and stack > STRING, 0
        word = unbox(item)
    elif place < m[stack]:
        word = floor(m, stack)[m[stack] - 1 - place]
    else:
        return False, 0
    if stack <= STRING:
        return True, _widened(m, cells(word, BYTE), low(word)) if stack == STRING else word
    if stack != VECTOR_STRING or not has_room(m, VECTORS, low(word)):
        return True, words.handle(cells(word, WORD), low(word))
    texts = frontier(m, WORD)
    m[VECTORS] += low(word)
    for index in range(low(word)):
        text = cells(word, WORD)[index]
        texts[index] = _widened(m, cells(text, BYTE), low(text))
    return True, words.handle(texts, low(word))


@inner
def _widened(m: Pointer, chars: Pointer, count: int) -> int:
    if not has_room(m, VECTORS, count):
        return 0
    target = frontier(m, WORD)
    for index in range(count):
        target[index] = chars[index]
    m[VECTORS] += count
    return words.handle(target, count)
