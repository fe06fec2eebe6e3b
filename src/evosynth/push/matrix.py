"""The error matrix of some programs on some examples, for callers who bring their own search."""

import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from evosynth.core.errors import InputError
from evosynth.core.population import Errors
from evosynth.core.types import Column, Signature, Type, Value
from evosynth.core.workers import Workers
from evosynth.problem.distance import MAX_COMPARED
from evosynth.problem.examples import Example, Examples
from evosynth.problem.hints import Source
from evosynth.problem.measures import Distance, Measure, default_measures
from evosynth.push.encoding import as_literal
from evosynth.push.memory import Limits
from evosynth.push.native.memory import STACKS
from evosynth.push.program import Program, parse
from evosynth.push.scoring import Scorer
from evosynth.push.task import Task


def errors(
    programs: Iterable[Program | str],
    examples: Iterable[tuple[Any, Any]] | Examples,
    printed: Sequence[int] = (),
    step_limit: int = Limits().step_limit,
    max_points: int = Limits().max_points,
    threads: int = 1,
    penalty: float = 1000,
) -> Errors:
    """A row for each program, with each case's errors side by side.

    An example is `(inputs, outputs)`, where a tuple means several values. `printed` lists the outputs that are read
    from the printed text; the rest come from the stack of their type, and cost `penalty` when missing.
    """
    if isinstance(programs, str | Program):
        raise InputError("programs must be a list; put a single one in brackets")
    if not isinstance(threads, int) or threads < 1:
        raise InputError(f"threads must be at least 1, not {threads!r}")
    task = task_of(examples, printed, Limits(step_limit, max_points), penalty)
    return Scorer(task).errors([parse(program) for program in programs], Workers(threads))


def task_of(
    examples: Iterable[tuple[Any, Any]] | Examples, printed: Sequence[int], limits: Limits, penalty: float
) -> Task:
    typed = examples if isinstance(examples, Examples) else _typed(examples)
    outputs = range(len(typed.signature.outputs))
    if not set(printed) <= set(outputs):
        raise InputError(f"printed must list outputs from 0 to {len(outputs) - 1}, not {list(printed)}")
    sources = tuple(Source.PRINTED if output in printed else Source.STACK for output in outputs)
    measures = tuple(_measure(usual, typed, printed, penalty) for usual in default_measures(typed))
    return Task(typed, sources, measures, limits)


def _measure(usual: Measure, examples: Examples, printed: Sequence[int], penalty: float) -> Measure:
    """As in Clojush's problems, vectors of numbers differ element by element."""
    numbers = examples.signature.outputs[usual.output].type is Type.INTS
    distance = Distance.EDITS if usual.output in printed else Distance.DIFFERENCE if numbers else usual.distance
    return dataclasses.replace(usual, distance=distance, penalty=penalty, most_compared=MAX_COMPARED)


def _typed(pairs: Iterable[tuple[Any, Any]]) -> Examples:
    rows = []
    for pair in pairs:
        if not isinstance(pair, tuple | list) or len(pair) != 2:
            raise InputError(f"example {len(rows) + 1} is not a pair of inputs and outputs")
        rows.append(Example(*(side if isinstance(side, tuple) else (side,) for side in pair)))
    if not rows:
        raise InputError("there are no examples")
    inputs, outputs = zip(*rows, strict=True)
    return Examples(Signature(_columns("input", inputs), _columns("output", outputs)), rows)


def _columns(side: str, rows: Sequence[tuple[Value, ...]]) -> tuple[Column, ...]:
    if len(set(map(len, rows))) > 1:
        raise InputError(f"the examples differ in their number of {side}s")
    columns = []
    for number, values in enumerate(zip(*rows, strict=True), 1):
        stacks = {as_literal(value).stack for value in values} - {"vector"} or {"vector_integer"}
        stacks -= {stack.replace("float", "integer") for stack in stacks if "float" in stack}
        if len(stacks) > 1:
            raise InputError(f"{side} {number} mixes {' and '.join(sorted(stacks))}")
        columns.append(Column(f"{side}{number}", Type(STACKS.index(stacks.pop()))))
    return tuple(columns)
