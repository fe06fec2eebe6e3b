"""Other short programs that fit the examples, and the inputs that tell them from the chosen one."""

import functools
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from evosynth.api.evidence import Evidence, Question, Rival
from evosynth.api.examiner import Examiner
from evosynth.api.program import Fault, Program
from evosynth.api.stage import Stage
from evosynth.core.bulk import bulk
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Indices
from evosynth.core.types import Value, is_value
from evosynth.core.workers import Workers
from evosynth.problem.examples import Example, Examples
from evosynth.problem.given import Inputs, as_row
from evosynth.problem.measures import WORST
from evosynth.problem.tolerance import absolute_floor, matches
from evosynth.search.judge import Judge

COMPARED = 200
"""Fresh inputs on which programs are compared."""
_MOST_COSTLY = 40
_FEW_EXAMPLES, _FURTHER_OPERATIONS = 10, (1.6, 1.0)
"""How much larger than the chosen program a rival may be, with few examples and with more. Larger ones abound."""
_FEWEST_CHECKED, _CHECK_EXECUTIONS = 12, 100_000


def find_rivals(
    stage: Stage, program: Program, fresh: Iterable[Inputs], examiner: Examiner | None, key: Key, workers: Workers
) -> Evidence:
    probes = sorted(fresh, key=bulk) if stage.cost <= _MOST_COSTLY else []
    if not probes:
        return Evidence()
    answers = program.outcomes(probes)
    faults = tuple(row for row, answer in zip(probes, answers, strict=True) if isinstance(answer, Fault))
    try:
        genome = stage.engine.genome(program.code)
        comparison = _Comparison(stage, probes, answers, genome, workers)
    except InputError:  # the machine cannot hold the simplified program, or one of these inputs
        return Evidence(faults=faults)
    judge = Judge(stage.machine, workers, stage.engine.tolerance)
    if not comparison.rows or judge.check(genome).any():  # as where only fitted constants make it fit
        return Evidence(faults=faults)
    largest = int(
        stage.machine.sizes(genome)[0]
        + _FURTHER_OPERATIONS[len(stage.examples) > _FEW_EXAMPLES] * stage.engine.operation_size
    )
    candidates, differs = comparison.distinct(stage.neighbourhood(key, workers).fitting(genome, largest))
    checked = np.arange(len(candidates))[: max(_FEWEST_CHECKED, _CHECK_EXECUTIONS // len(judge.all_cases))]
    fit = checked[~judge.check(candidates[checked]).any(axis=1)] if len(checked) else checked
    agree = functools.partial(matches, tolerance=stage.settings.tolerance, floor=absolute_floor(stage.examples))
    rivals, columns = [], []
    for row in _unlike_each_other(fit, differs)[: stage.settings.rivals]:
        rival = stage.program(stage.engine.code(candidates[[row]]))
        if examiner and examiner.objects_to(rival, probes):
            continue
        outcomes = rival.outcomes(probes)
        if differences := sum(_differ(*pair, agree) for pair in zip(answers, outcomes, strict=True)):
            rivals.append(Rival(rival, differences))
            columns.append(outcomes)
    questions = list(map(Question, probes, zip(answers, *columns, strict=True)))
    return Evidence(len(probes), tuple(rivals), tuple(_telling(questions, len(rivals), agree)), faults)


class _Comparison:
    """The program's answers serve as the expected ones, so another program's errors are its behaviour."""

    def __init__(
        self, stage: Stage, probes: Sequence[Inputs], answers: Sequence[Value], genome: Genomes, workers: Workers
    ) -> None:
        signature, self._workers, self._tolerance = stage.examples.signature, workers, stage.engine.tolerance
        kinds = [column.type for column in signature.outputs]
        pairs = zip(probes, map(as_row, answers), strict=True)
        self.rows = [Example(inputs, outputs) for inputs, outputs in pairs if all(map(is_value, outputs, kinds))]
        if self.rows:
            self._machine = stage.engine.machine_for(Examples(signature, self.rows))
            # The export may differ from its own genome, as where it needs no rounding.
            self._cases = np.flatnonzero(self._errors(genome, np.arange(len(self.rows)))[0] <= self._tolerance)
            self.rows = [self.rows[case] for case in self._cases]

    def _errors(self, genomes: Genomes, cases: Indices) -> NDArray[np.float64]:
        return self._machine.errors(genomes, cases, self._workers).reshape(len(genomes), len(cases), -1).sum(axis=2)

    def distinct(self, genomes: Genomes) -> tuple[Genomes, NDArray[np.bool_]]:
        """The smallest of each behaviour that gives other answers, by size, and where it does."""
        genomes = genomes[np.argsort(self._machine.sizes(genomes), kind="stable")]
        errors = self._errors(genomes, self._cases)
        differs = (errors > self._tolerance) & (errors < WORST)
        behaviours: dict[bytes, int] = {}
        for row in np.flatnonzero(differs.any(axis=1)).tolist():
            behaviours.setdefault(errors[row].tobytes(), row)
        rows = np.array(list(behaviours.values()), np.int64)
        return genomes[rows], differs[rows]


def _unlike_each_other(rows: Indices, differs: NDArray[np.bool_]) -> list[int]:
    """Programs that raise a new doubt go before those that differ only where a smaller one does."""
    new, rest, doubted = list[int](), list[int](), np.zeros(differs.shape[1], bool)
    for row in rows.tolist():
        (new if (differs[row] & ~doubted).any() else rest).append(row)
        doubted |= differs[row]
    return new + rest[: max(0, 2 - len(new))]


def _differ(ours: Value, theirs: Value, agree: Callable[[Value, Value], bool]) -> bool:
    return not isinstance(theirs, Fault) and (isinstance(ours, Fault) or not agree(theirs, ours))


def _telling(questions: Sequence[Question], rivals: int, agree: Callable[[Value, Value], bool]) -> Iterator[Question]:
    """A few that tell every rival from the function. Each settles the most, and is of a usual length."""
    middle = bulk(questions[len(questions) // 2].inputs)
    questions = sorted(questions, key=lambda q: (isinstance(q.answers[0], Fault), abs(bulk(q.inputs) - middle)))
    splits = [{at for at in range(rivals) if _differ(q.answers[0], q.answers[1 + at], agree)} for q in questions]
    left = set(range(rivals))
    while left:
        best = max(range(len(questions)), key=lambda place: len(splits[place] & left))
        left -= splits[best]
        yield questions[best]
