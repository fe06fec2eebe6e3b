"""Programs that trade error for size."""

import contextlib
from dataclasses import replace

import numpy as np

from evosynth.api.evidence import Alternative
from evosynth.api.program import Program, Score
from evosynth.api.stage import Stage
from evosynth.core.errors import InputError
from evosynth.core.keys import Key
from evosynth.core.population import Genomes, Regressor, joined
from evosynth.core.types import Type
from evosynth.core.workers import StoppedError, Workers
from evosynth.problem.examples import Examples
from evosynth.search.judge import Judge

_OPERATIONS_FOR_A_ROW = 2
"""A special case for one row takes more operations than this, so it never pays."""
_MOST_CHECKED = 3
"""For each alternative that is wanted."""


def find_alternatives(
    stage: Stage, program: Program, examples: Examples, key: Key, workers: Workers
) -> tuple[Alternative, ...]:
    """By size, each better than all before it. `program` is among them unless one is both smaller and as good."""
    try:
        genome = stage.engine.genome(program.code)
    except InputError:
        genome = stage.machine.create(1, key, Workers())
        program = stage.program(stage.engine.code(genome))
    outputs, wanted = examples.signature.outputs, stage.settings.alternatives
    by_error = stage.settings.engine == "cgps" or [column.type for column in outputs] == [Type.FLOAT]
    front = _front(stage, genome, by_error, key, workers)
    front = front[_spread(len(front), _MOST_CHECKED * wanted)]
    programs = [program, *(stage.program(stage.engine.code(front[[row]])) for row in range(len(front)))]
    sizes = stage.machine.sizes(joined([genome, front])).tolist()
    scores = [each.check(examples, stage.settings.tolerance) for each in programs]

    def cost(score: Score) -> float:
        return (np.inf if score.rms_error is None else score.rms_error) if by_error else len(score.failures)

    kept: list[Alternative] = []
    for each in sorted(map(Alternative, programs, sizes, scores), key=lambda each: (each.size, cost(each.train))):
        if not kept or cost(each.train) < cost(kept[-1].train):
            kept.append(each)
    offered = (kept[place] for place in _spread(len(kept), wanted))
    return tuple(replace(each, program=each.program.marked(each.train)) for each in offered)


def plainest(stage: Stage, genome: Genomes, key: Key, workers: Workers) -> tuple[Genomes, list[int]]:
    """The simplest account of the examples that fails no more than `wrong_rows`, and the rows that it fails.

    The first program within that number may be wrong on good rows, or have a special case for a bad one.
    """
    front = joined([genome, _front(stage, genome, False, key, workers)])
    failed = Judge(stage.machine, Workers(), stage.engine.tolerance).check(front)
    if isinstance(stage.machine, Regressor):  # whose errors only guide the search
        for row in range(len(front)):
            score = stage.program(stage.engine.code(front[[row]])).check(stage.examples, stage.settings.tolerance)
            places = {failure.place for failure in score.failures}
            failed[row] = [stage.examples.place(index) in places for index in range(score.total)]
    counts = failed.sum(axis=1)
    costs = stage.machine.sizes(front) + _OPERATIONS_FOR_A_ROW * stage.engine.operation_size * counts
    best = int(np.lexsort((counts, costs, counts > stage.settings.wrong_rows))[0])
    return front[[best]], np.flatnonzero(failed[best]).tolist()


def _front(stage: Stage, genome: Genomes, by_error: bool, key: Key, workers: Workers) -> Genomes:
    latest = genome
    with contextlib.suppress(StoppedError):
        for front in stage.neighbourhood(key, workers, most_cases=500).front(genome, by_error):
            latest = front
    return latest


def _spread(count: int, most: int) -> list[int]:
    """Evenly spaced places, with the last."""
    return sorted({round(place) for place in np.linspace(count - 1, 0, min(count, most))})
