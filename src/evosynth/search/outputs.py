"""Looking at what programs give, and not only at their errors: behaviours, and a researcher's own error measure.

Both are further measures that the machine calls by address, so one execution serves all.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numba import njit
from numba.core.errors import NumbaError
from numba.extending import is_jitted

from evosynth.core.callbacks import Callback, compiled_address, raise_pending
from evosynth.core.errors import InputError
from evosynth.core.intrinsics import as_float, shift_down, wrapping_add
from evosynth.core.kernel import inlined, kernel
from evosynth.core.keys import Key, scramble
from evosynth.core.population import Errors, Genomes, Indices, Machine
from evosynth.core.types import Type, Value
from evosynth.core.words import decode, items, length
from evosynth.core.workers import Workers
from evosynth.problem.measures import WORST, Distance, Measure
from evosynth.search.generation import Behaviours

_HASH_BITS = 52
_NO_OUTPUT = -1.0
_REMEMBERED_SCALARS = 2**16


@runtime_checkable
class Measurable(Machine, Protocol):
    @property
    def measures(self) -> Sequence[Measure]: ...

    @property
    def output_types(self) -> Sequence[Type]:
        """As the measures see them."""

    def with_measures(self, measures: Sequence[Measure]) -> Machine: ...


class Inspected:
    """A machine that also gives behaviours, and whose wrong answers may be graded by `measure(actual, expected)`."""

    def __init__(self, machine: Machine, measure: Callable[[Value, Value], float] | None, tolerance: float) -> None:
        if not isinstance(machine, Measurable):
            raise InputError("this engine gives only errors, so it has no behaviours and takes no measure of your own")
        self._machine, self._tolerance, self._types = machine, tolerance, machine.output_types
        self._graders = [_grader(measure, kind) for kind in self._types] if measure else []
        self._measures = [*machine.measures, *_called([address for address, _ in self._graders], WORST)]
        self._graded = machine.with_measures(self._measures) if measure else machine

    @property
    def case_count(self) -> int:
        return self._machine.case_count

    def create(self, count: int, key: Key, workers: Workers) -> Genomes:
        return self._machine.create(count, key, workers)

    def sizes(self, genomes: Genomes) -> Indices:
        return self._machine.sizes(genomes)

    def errors(self, genomes: Genomes, cases: Indices, workers: Workers) -> Errors:
        return self._errors(self._run(self._graded, genomes, cases, workers))

    def inspect(self, genomes: Genomes, cases: Indices, workers: Workers) -> tuple[Errors, Behaviours]:
        table = self._run(self._hashing, genomes, cases, workers)
        hashes = table[:, :, len(self._measures)].astype(np.int64)
        for column in range(len(self._measures) + 1, table.shape[2]):
            hashes = (1021 * hashes + table[:, :, column].astype(np.int64)) & (2**_HASH_BITS - 1)
        return self._errors(table), hashes.astype(float)

    @functools.cached_property
    def _hashing(self) -> Machine:
        hashers = [
            _hash_word if kind < Type.STR else _hash_texts if kind is Type.STRS else _hash_run for kind in self._types
        ]
        return self._machine.with_measures(
            [*self._measures, *_called(list(map(compiled_address, hashers)), _NO_OUTPUT)]
        )

    def _run(self, machine: Machine, genomes: Genomes, cases: Indices, workers: Workers) -> Errors:
        """Programs by cases by measures. Python gains nothing from threads, and its exceptions must come back here."""
        calls_python = any(isinstance(owner, Callback) for _, owner in self._graders)
        table = machine.errors(genomes, cases, Workers(1, workers.stop) if calls_python else workers)
        raise_pending()
        return table.reshape(len(genomes), len(cases), -1)

    def _errors(self, table: Errors) -> Errors:
        """The usual measures still say which answers are right, so that a solution passes the exported check."""
        usual = self._machine.measures
        errors = table[:, :, : len(usual)]
        if self._graders:
            outputs = np.array([measure.output for measure in usual])
            wrong = np.stack(
                [(errors[:, :, outputs == at] > self._tolerance).any(axis=2) for at in range(len(self._types))], 2
            )
            grades = table[:, :, len(usual) : len(self._measures)]
            if not (grades >= 0).all():
                raise InputError("an error measure must give a number that is not negative or NaN, and not raise")
            errors = np.where(wrong, np.clip(grades, np.nextafter(max(self._tolerance, 1 / WORST), np.inf), WORST), 0.0)
        return np.ascontiguousarray(errors).reshape(len(table), -1)


def _called(addresses: Sequence[int], penalty: float) -> list[Measure]:
    return [Measure(output, Distance.DIFFERENCE, penalty, function=address) for output, address in enumerate(addresses)]


def _grader(measure: Callable[[Value, Value], float], kind: Type) -> tuple[int, object]:
    """An address, and what keeps it valid."""
    if is_jitted(measure) and kind <= Type.BOOL:
        return _compiled_grader(measure, kind)

    def grade(actual: int, expected: int) -> float:
        return float(measure(decode(actual, kind), decode(expected, kind)))

    callback = Callback(functools.lru_cache(_REMEMBERED_SCALARS)(grade) if kind < Type.STR else grade)
    return callback.address, callback


@functools.lru_cache(32)
def _compiled_grader(measure: Any, kind: Type) -> tuple[int, object]:
    value = njit(
        {Type.FLOAT: lambda word: as_float(word), Type.BOOL: lambda word: word != 0}.get(kind, lambda word: word)
    )
    grade = njit(lambda actual, expected: np.float64(measure(value(actual), value(expected))))
    try:
        return compiled_address(grade), grade
    except NumbaError as error:
        raise InputError(f"Numba cannot compile the error measure for {kind.hint} outputs: {error}") from None


@inlined
def _mixed(digest: int, word: int) -> int:
    return scramble(wrapping_add(digest, word))


@inlined
def _digest(run: int) -> int:
    digest = _mixed(1, length(run))
    for place in range(length(run)):
        digest = _mixed(digest, items(run)[place])
    return digest


@kernel
def _hash_word(actual: int, expected: int) -> float:
    return float(shift_down(scramble(actual), 64 - _HASH_BITS))


@kernel
def _hash_run(actual: int, expected: int) -> float:
    return float(shift_down(_digest(actual), 64 - _HASH_BITS))


@kernel
def _hash_texts(actual: int, expected: int) -> float:
    digest = _mixed(1, length(actual))
    for place in range(length(actual)):
        digest = _mixed(digest, _digest(items(actual)[place]))
    return float(shift_down(digest, 64 - _HASH_BITS))
