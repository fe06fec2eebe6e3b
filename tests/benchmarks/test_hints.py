"""The hints, as the Push engine reads them."""

import pytest

from evosynth import benchmarks
from evosynth.core.workers import Workers
from evosynth.problem.hints import Source
from evosynth.push import Program
from evosynth.push.encoding import as_literal
from evosynth.push.memory import Limits
from evosynth.push.native.memory import STACKS
from evosynth.push.scoring import Scorer
from evosynth.push.task import Task
from evosynth.push.tree import Call


def answering(problem, outputs):
    """A program that leaves these outputs where the problem looks for them."""
    items = []
    for index, (value, column) in enumerate(zip(outputs, problem.signature.outputs, strict=True)):
        stack, source = STACKS[column.type], problem.hints.sources[index]
        delivery = {Source.PRINTED: [f"print_{stack}"], Source.SLOT: [f"output_{stack}{index + 1}"], Source.STACK: []}
        items += [as_literal(value, stack), *map(Call, delivery[source])]
    return Program(tuple(items))


@pytest.mark.parametrize("problem", benchmarks.select(["psb1", "psb2"]), ids=lambda problem: problem.name)
def test_an_answer_has_no_error_only_where_it_is_the_expected_one(problem):
    hints, train = problem.hints, problem.cases(1).train
    scorer = Scorer(Task(train, hints.sources, hints.measures, Limits(hints.step_limit), hints.binding))
    errors = scorer.errors([answering(problem, outputs) for _, outputs in train.rows], Workers())
    passed = (errors.reshape(len(train), len(train), -1) == 0).all(axis=2)
    assert passed.tolist() == [
        [all(map(problem.accepts, given.outputs, wanted.outputs)) for wanted in train.rows] for given in train.rows
    ]
