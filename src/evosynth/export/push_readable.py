"""A Push program as ordinary Python, where that can be shown to behave like the machine."""

import ast
import contextlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import get_args

from evosynth.core.types import Value
from evosynth.export import ir
from evosynth.export.bounded import Bounded, OverBudgetError
from evosynth.export.from_push import Join, Peel, Style, lower
from evosynth.export.push_faithful import answers
from evosynth.export.push_helpers import with_helpers
from evosynth.export.push_paths import UnreadableError
from evosynth.export.push_spellings import evaluate
from evosynth.export.python import write_python
from evosynth.export.similar import similar_inputs
from evosynth.export.tidy import tidy
from evosynth.problem.examples import Examples
from evosynth.problem.measures import matches
from evosynth.push import Program, run
from evosynth.push.encoding import as_literal
from evosynth.push.task import Wiring
from evosynth.push.tree import Item

SIMILAR_INPUTS = 500
MAX_STATEMENTS = 40
_MAX_UNTIDY_STATEMENTS = 150
_WORK_PER_STEP, _MAX_LENGTH = 100, 20_000
_ROUNDING = 1e-12
_FAULTS = (ArithmeticError, LookupError, ValueError)


def write_readable(program: Item, wiring: Wiring, style: Style, name: str) -> str:
    """Valid source, which `lay_out` makes fit for people. Raises `UnreadableError`."""
    return _written(_tidied(lower(program, wiring, style)), name)


def checked_style(program: Program, wiring: Wiring, examples: Examples) -> Style | None:
    """That of the shortest form which does what the machine does, on the examples and on inputs like them."""
    inputs = [example.inputs for example in examples.rows] + similar_inputs(examples, SIMILAR_INPUTS, Random(0))
    expected: list[Value] = []
    for style, source in _candidates(program.tree, wiring):
        expected = expected or [_outcome(lambda each: _on_machine(program, wiring, each), each) for each in inputs]
        function = bounded(source, wiring)
        with contextlib.suppress(OverBudgetError):
            if all(_agree(_outcome(function, each), wanted) for each, wanted in zip(inputs, expected, strict=True)):
                return style
    return None


def bounded(source: str, wiring: Wiring) -> Bounded:
    """`source` defines `solution`."""
    return Bounded(source, "solution", _WORK_PER_STEP * wiring.limits.step_limit, _MAX_LENGTH)


def halts(function: Bounded, arguments: Sequence[Value]) -> bool:
    try:
        _outcome(function, arguments)
    except OverBudgetError:
        return False
    return True


def _candidates(program: Item, wiring: Wiring) -> Iterator[tuple[Style, str]]:
    for exact in (False, True):
        sources: dict[str, Style] = {}
        for join, peel in itertools.product(get_args(Join), get_args(Peel)):
            style = Style(join, peel, exact)
            with contextlib.suppress(UnreadableError):
                sources.setdefault(write_readable(program, wiring, style, "solution"), style)
        yield from ((sources[source], source) for source in sorted(sources, key=len))


def _tidied(function: ir.Function) -> ir.Function:
    if _size(function) > _MAX_UNTIDY_STATEMENTS or _size(function := tidy(function)) > MAX_STATEMENTS:
        raise UnreadableError
    return function


def _size(function: ir.Function) -> int:
    return len(list(ir.statements(function.body)))


def _written(function: ir.Function, name: str) -> str:
    module = ast.parse(with_helpers(write_python(function, "_"), name))
    definition = module.body[-1]
    assert isinstance(definition, ast.FunctionDef)
    definition.name = name
    return ast.unparse(module) + "\n"


def _on_machine(program: Program, wiring: Wiring, arguments: Sequence[Value]) -> Value:
    limits = wiring.limits
    state = run(program, wiring.bind(arguments), step_limit=limits.step_limit, max_points=limits.max_points)
    names = {f"{stack}_stack": values[::-1] for stack, values in state.stacks.items()}
    slots = {slot: as_literal(value) for slot, value in enumerate(state.outputs) if value is not None}
    return evaluate(answers(wiring), {**names, "output": state.output, "slots": slots})


def _outcome(function: Callable[[Sequence[Value]], Value], arguments: Sequence[Value]) -> Value:
    """`None` where there is no output."""
    try:
        return function(arguments)
    except _FAULTS:
        return None


def _agree(found: Value, wanted: Value) -> bool:
    return found is wanted if found is None or wanted is None else matches(found, wanted, _ROUNDING)
