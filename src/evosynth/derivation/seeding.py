"""A register machine that derives programs before some attempts, with more effort each time."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evosynth.core.blas import one_blas_thread
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Genomes
from evosynth.core.types import Type, Value
from evosynth.core.workers import Workers
from evosynth.derivation import kernels, strategies
from evosynth.derivation.assembly import DoesNotFitError, assemble
from evosynth.derivation.goal import Goal, hashable
from evosynth.derivation.landmarks import with_landmarks
from evosynth.derivation.scope import Runtime, Scope
from evosynth.derivation.solver import Breed, Effort, derive
from evosynth.derivation.terms import Argument, Literal, Term
from evosynth.problem.examples import Example, Examples
from evosynth.problem.measures import Measure
from evosynth.register.calendar_names import CALENDAR_NAMES
from evosynth.register.language import Language
from evosynth.register.layout import CAPACITY
from evosynth.register.machine import Backend, RegisterMachine
from evosynth.register.program import Program, flattened
from evosynth.register.variants import Form
from evosynth.search.judge import Judge


class Stage(NamedTuple):
    work: int
    steps: int
    depth: int
    leniency: float
    breeds: bool = False


STAGES = {
    0: Stage(10_000_000, 250, 1, 0.5),
    2: Stage(50_000_000, 1000, 2, 0.7),
    9: Stage(50_000_000, 2500, 2, 1.0, breeds=True),
    24: Stage(200_000_000, 3500, 3, 1.2, breeds=True),
}
"""By attempt."""
_FAVOURED = {0: 0, 2: 50}
"""The stages whose solutions are favoured, each with the size of another solution from which it is tried."""

_MOST_ROWS, _MOST_ITEMS, _LONGEST_ROW = 400, 20_000, 400
_MOST_COST = 700
_MARGINS = {Type.STR: 0.8, "choose": 0.8, "sequence_equal": 0.6, "bit_or": 0.4}
"""Text, tests and bit fields offer accidents to lean on, so a rival to these must be smaller by this factor."""
_WORK_FOR_AN_EXECUTION, _SHARE_OF_A_BUDGET = 20, 0.1


class DerivingMachine(RegisterMachine):
    def __init__(
        self,
        language: Language,
        examples: Examples,
        measures: Sequence[Measure],
        backend: Backend,
        key: Key,
        executions: float,
        breed: Breed,
    ) -> None:
        """No stage spends much of a budget of `executions`, since what it spends is counted only when it ends."""
        super().__init__(language, examples, measures, backend)
        self._key, self._rows = key, _short_rows(examples.rows, key)
        self._most_executions = executions * _SHARE_OF_A_BUDGET
        self._stages = {
            attempt: stage
            for attempt, stage in STAGES.items()
            if stage.work < self._most_executions * _WORK_FOR_AN_EXECUTION
        }
        self._breed = breed
        kernels.load(self.dispatch)
        self._seeds: dict[int, tuple[Genomes, int]] = {}

    def seeds(self, attempt: int, workers: Workers) -> tuple[Genomes, int] | None:
        if attempt in self._stages and attempt not in self._seeds and len(self._rows) > 1:
            self._seeds[attempt] = self.derived(self._stages[attempt], self._key.child(attempt), workers)
        return self._seeds.get(attempt)

    def favourite(self, solution: Genomes, workers: Workers) -> tuple[Genomes, float] | None:
        """A derived solution to set beside any other, and the size to beat."""
        judge = Judge(self, workers)
        for attempt, least_size in _FAVOURED.items():
            seeded = self.seeds(attempt, workers) if self.sizes(solution)[0] >= least_size else None
            if seeded and len(seeded[0]) and not judge.check(seeded[0]).any(axis=1).all():
                steps = flattened(self.program(judge.champion.genome).instructions)
                names = {"choose" if step.variant.form is Form.IF else step.variant.operation.name for step in steps}
                margins = [_MARGINS.get(each, 1) for each in (*names, *self.output_types)]
                return judge.champion.genome, int(min(margins) * judge.champion.size)
        return None

    def derived(self, stage: Stage, key: Key, workers: Workers) -> tuple[Genomes, int]:
        effort = Effort(
            strategies.by_type(),
            stage.work,
            stage.steps,
            stage.depth,
            stage.leniency,
            key,
            workers,
            self._breed if stage.breeds else None,
            self._most_executions,
        )
        with one_blas_thread(), np.errstate(all="ignore"):  # a fit that overflows is just one that fails its check
            terms = list(self._terms(effort))
        genomes = Genomes(np.zeros((2, CAPACITY), np.int64), np.zeros(2, np.int64))
        count = 0
        for lifts in (True, False) if any(terms) else ():
            with contextlib.suppress(DoesNotFitError, InputError):  # the second, when there is no slot for a constant
                genome = self._genome_of(assemble(terms, self.language.model, lifts))
                genomes.genes[count], genomes.lengths[count] = genome.genes[0], genome.lengths[0]
                count += 1
        return genomes[:count], effort.executions

    def _terms(self, effort: Effort) -> Iterator[Term | None]:
        """One for each output. Those that are found are given to the later ones."""
        language, rows, steps = self.language, self._rows, effort.steps
        scope = scope_of(self, rows)
        for position, (column, measure) in enumerate(zip(language.signature.outputs, self.measures, strict=True)):
            decimals = language.model.decimals.get(position)
            absolute = measure.absolute if decimals is None else 0.5 * 10.0**-decimals * (1 + 1e-6)
            goal = Goal.of(column.type, [row.outputs[position] for row in rows], absolute, measure.relative)
            effort.steps, effort.whole = steps, goal if len(self.measures) == 1 else None
            term, is_right = derive(scope, goal, language.candidates, effort, _MOST_COST, effort.depth)
            if term and is_right:
                effort.outputs.append(term)
                scope = replace(scope, givens={**scope.givens, term: scope.words(term)[0]})
            yield term

    def _genome_of(self, program: Program) -> Genomes:
        steps, features = list(flattened(program.instructions)), self.language.features
        if len(steps) > CAPACITY or any(features.emphasis(step.variant, 0) < 1 for step in steps):
            raise DoesNotFitError
        self.language.admit(program.instructions)
        return self.genome(program)


def scope_of(machine: RegisterMachine, rows: Sequence[Example]) -> Scope:
    language = machine.language
    longest = max(_length(value) for row in rows for value in (*row.inputs, *row.outputs))
    runtime = Runtime(language, machine.dispatch, machine.characters, 2 * longest + 32)
    scope = Scope(runtime, {}, np.ones(len(rows), np.int64))
    givens = {
        Argument(position, column.type): runtime.store.encode([row.inputs[position] for row in rows], column.type)
        for position, column in enumerate(language.signature.inputs)
    }
    names = [
        Literal(each.constant, Type.STRS, 2)
        for each in language.candidates
        if hashable(each.constant.value) in CALENDAR_NAMES
    ]
    return with_landmarks(replace(scope, givens=givens | {each: scope.words(each)[0] for each in names}))


def _length(value: Value) -> int:
    return len(value) if isinstance(value, str | list) else 1


def _size(value: Value) -> int:
    """Its items, and the characters in them."""
    has_texts = isinstance(value, list) and value and isinstance(value[0], str)
    return _length(value) + (sum(map(len, value)) if has_texts else 0)


def _short_rows(rows: Sequence[Example], key: Key) -> list[Example]:
    """Different examples, at random, as many as can be worked on quickly."""
    chosen: dict[object, Example] = {}
    room = _MOST_ITEMS
    for index in key.generator().permutation(len(rows))[: 4 * _MOST_ROWS].tolist():
        row = rows[index]
        size = sum(map(_size, (*row.inputs, *row.outputs)))
        if size <= min(room, _LONGEST_ROW) and len(chosen) < _MOST_ROWS:
            chosen.setdefault(tuple(map(hashable, row.inputs)), row)
            room -= size
    return list(chosen.values())
