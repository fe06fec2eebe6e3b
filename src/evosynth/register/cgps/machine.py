"""Straight-line programs bound to numeric examples: what the search loop calls."""

import copy
import functools
import os
import threading
from collections.abc import Callable, Sequence

import numpy as np

from evosynth.core.keys import Key
from evosynth.core.population import Errors, Genomes, Indices, Verdict
from evosynth.core.types import Type
from evosynth.core.workers import Workers
from evosynth.problem.examples import Examples
from evosynth.problem.measures import Distance, Measure
from evosynth.problem.tolerance import absolute_floor
from evosynth.register.cgps.arena import Pool, Population
from evosynth.register.cgps.breeding import randomise
from evosynth.register.cgps.codec import Codec
from evosynth.register.cgps.fitting import Fitter
from evosynth.register.cgps.formula import Formula, formula_of, size_of
from evosynth.register.cgps.scoring import (
    Array,
    Workspace,
    call_measure,
    in_order,
    in_stripes,
    square_errors,
    store_outputs,
    sum_errors,
)

_STEPS_PER_CALL = 10**8
_OUTPUTS_PER_CALL = 2**17
_CODE_PER_CALL = 2**22
"""A population larger than this keeps only so much of its second, executable mapping resident."""
_REMEMBERED_FITS = 1024


class CgpsMachine:
    """An error is a squared difference. Between words, the difference wraps too."""

    def __init__(self, codec: Codec, examples: Examples, tolerance: float, fits_constants: bool = False) -> None:
        self.codec, self.case_count, self.fits_constants = codec, len(examples), fits_constants
        self.pool = Pool(codec)
        dialect = codec.dialect
        self.measures: Sequence[Measure] = (Measure(0, Distance.DIFFERENCE),)
        self.output_types = (Type.FLOAT if dialect.is_float else Type.INT,)
        table = np.array([(*row.inputs, *row.outputs) for row in examples.rows], np.float64)
        self.fitter = Fitter(
            table, tolerance, absolute_floor(examples), rounds=examples.signature.outputs[0].type is Type.INT
        )
        self._table = table.astype(dialect.numbers)
        self._lanes = codec.assembler.lanes if codec.assembler else 1
        self._all_cases = np.arange(len(table))
        self._striped, self._ordered = in_stripes(self._table, self._lanes), in_order(self._table, self._lanes)
        self._steps = dialect.max_length * (1 + dialect.max_length // 4) ** dialect.subfunctions
        self._judged = functools.lru_cache(_REMEMBERED_FITS)(self._judge)
        self._local = threading.local()

    def create(self, count: int, key: Key, workers: Workers) -> Genomes:
        genomes = self.pool.blank(count)
        randomise(self.codec, genomes, key, workers)
        return genomes

    def sizes(self, genomes: Genomes) -> Indices:
        return genomes.lengths

    def total_errors(self, genomes: Genomes, workers: Workers) -> Errors:
        totals = np.empty((len(genomes), 1))

        def score(space: Workspace, population: Population, code: int, start: int, stop: int) -> None:
            given = self.codec.layout, space.state, space.values, space.sums, *self._striped, totals
            sum_errors(*given, population.genes, code, population.offset, start, stop)

        self._each_piece(genomes, score, workers, _STEPS_PER_CALL // (self._steps * self.case_count))
        return totals

    def with_measures(self, measures: Sequence[Measure]) -> "CgpsMachine":
        """The first stays the squared difference. Each of the others is a function to call."""
        other = copy.copy(self)
        other.measures = measures
        return other

    def errors(self, genomes: Genomes, cases: Indices, workers: Workers) -> Errors:
        errors, expected = np.empty((len(self.measures), len(genomes), len(cases))), self._table[cases, -1]

        def measure(rows: slice, outputs: Array) -> None:
            square_errors(outputs, expected, self.fits_constants, errors[0, rows])
            for place, each in enumerate(self.measures[1:], 1):
                call_measure(each.function, _words(outputs), _words(expected), errors[place, rows])
                errors[place, rows][~np.isfinite(outputs[:, : len(cases)])] = each.penalty

        self._each_outputs(genomes, cases, workers, measure)
        return np.ascontiguousarray(errors.transpose(1, 2, 0)).reshape(len(genomes), len(cases) * len(self.measures))

    def _each_outputs(
        self, genomes: Genomes, cases: Indices, workers: Workers, use: Callable[[slice, Array], object]
    ) -> None:
        """Call `use(rows, outputs)` on pieces of the population. A row of outputs may be longer than `cases`."""
        is_whole = np.array_equal(cases, self._all_cases)
        vectors = self._ordered if is_whole else in_order(self._table[cases], self._lanes)

        def score(space: Workspace, population: Population, code: int, start: int, stop: int) -> None:
            outputs = np.empty((stop - start, len(vectors) * self._lanes), self._table.dtype)
            given = self.codec.layout, space.state, space.values, vectors, outputs
            store_outputs(*given, population.genes, code, population.offset, start, stop)
            use(slice(start, stop), outputs)

        if len(cases):
            most = min(_OUTPUTS_PER_CALL, _STEPS_PER_CALL // self._steps) // len(cases)
            self._each_piece(genomes, score, workers, most)

    def verdict(self, genome: Genomes) -> Verdict:
        formula = formula_of(self.codec.decode(genome), self.codec.dialect)
        if self.codec.dialect.is_float:
            return self._judged(formula)[1]
        errors = self.errors(genome[:1], self._all_cases, Workers())
        return Verdict(int(np.count_nonzero(errors)), float(errors.sum()), size_of(formula))

    def formula(self, genome: Genomes) -> Formula:
        """What the verdict is about."""
        formula = formula_of(self.codec.decode(genome), self.codec.dialect)
        return self._judged(formula)[0] if self.fits_constants else formula

    def _judge(self, formula: Formula) -> tuple[Formula, Verdict]:
        forms = (formula, self.fitter.scaled_and_fitted(formula)) if self.fits_constants else (formula,)
        return min(((form, self.fitter.verdict(form)) for form in forms), key=lambda judged: judged[1].rank)

    def _each_piece(
        self,
        genomes: Genomes,
        score: Callable[[Workspace, Population, int, int, int], None],
        workers: Workers,
        most: int,
    ) -> None:
        population = self.pool.runnable(genomes)
        memory, row = population.memory, self.codec.row

        def piece(start: int, stop: int) -> None:
            score(self._workspace(), population, memory.executable if memory else 0, start, stop)
            if memory and len(population) * row > _CODE_PER_CALL:
                memory.unmap_executable(population.offset + start * row, population.offset + stop * row)

        workers.split(len(population), piece, min(most, _CODE_PER_CALL // row))

    def _workspace(self) -> Workspace:
        process, space = getattr(self._local, "space", (None, None))
        if process != os.getpid() or space is None:  # code memory stays shared across a fork
            space = Workspace(self.codec)
            self._local.space = os.getpid(), space
        return space


def _words(numbers: Array) -> Indices:
    """Zero stands in for what is not finite."""
    if numbers.dtype.kind == "i":
        return numbers.astype(np.int64)
    return np.where(np.isfinite(numbers), numbers, 0).astype(np.float64).view(np.int64)
