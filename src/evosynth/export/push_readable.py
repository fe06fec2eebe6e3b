"""A Push program as ordinary Python, where that can be shown to behave like the machine."""

import ast
import contextlib
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from random import Random
from typing import get_args

from evosynth.core.types import Value
from evosynth.export import ir
from evosynth.export.bounded import Bounded, OverBudgetError
from evosynth.export.branches import Watched, trimmed
from evosynth.export.from_push import Join, Peel, Style, lower
from evosynth.export.pruning import prune
from evosynth.export.push_faithful import answers
from evosynth.export.push_helpers import with_helpers
from evosynth.export.push_paths import UnreadableError
from evosynth.export.push_spellings import evaluate
from evosynth.export.python import write_python
from evosynth.export.similar import similar_inputs
from evosynth.export.tidy import tidy
from evosynth.problem.examples import Examples
from evosynth.problem.tolerance import matches
from evosynth.push import Program, run
from evosynth.push.encoding import as_literal
from evosynth.push.task import Wiring
from evosynth.push.tree import Item

SIMILAR_INPUTS = 500
MAX_STATEMENTS = 40
_FEW_STATEMENTS = 10
"""A form this short keeps every branch."""
_MOST_SHRINKING = 4
_MAX_UNTRIMMED_STATEMENTS = 1000
_WORK_PER_STEP, _MAX_LENGTH = 100, 20_000
_ROUNDING = 1e-12
_FAULTS = (ArithmeticError, LookupError, ValueError)


def write_readable(program: Item, wiring: Wiring, style: Style, name: str) -> str:
    """Valid source, which `lay_out` makes fit for people. Raises `UnreadableError`."""
    return _written(_tidied(lower(program, wiring, style)), name)


def checked_style(program: Program, wiring: Wiring, examples: Examples) -> Style | None:
    """That of a short form which does what the machine does, on the examples and on inputs like them."""
    referee = _Referee(program, wiring, examples)
    for exact in (False, True):
        whole = _functions(program.tree, wiring, (0, 1, 2), exact)
        style = referee.best(whole, _FEW_STATEMENTS) or referee.best(whole | referee.trim(whole), MAX_STATEMENTS)
        # A loop that is written out is never trimmed: that would leave a table of the counts that were tried.
        if style := style or referee.best(_functions(program.tree, wiring, ("all",), exact), MAX_STATEMENTS):
            return style
    return None


def bounded(source: str, wiring: Wiring, **given: Value) -> Bounded:
    """`source` defines `solution`."""
    return Bounded(source, "solution", _WORK_PER_STEP * wiring.limits.step_limit, _MAX_LENGTH, **given)


def halts(function: Bounded, arguments: Sequence[Value]) -> bool:
    try:
        _outcome(function, arguments)
    except OverBudgetError:
        return False
    return True


def _functions(program: Item, wiring: Wiring, peels: Sequence[Peel], exact: bool) -> dict[Style, ir.Function]:
    found: dict[Style, ir.Function] = {}
    for join, peel in itertools.product(get_args(Join), peels):
        with contextlib.suppress(UnreadableError, RecursionError):
            function = lower(program, wiring, style := Style(join, peel, exact))
            if _size(function) <= _MAX_UNTRIMMED_STATEMENTS and function not in found.values():
                found[style] = function
    return found


class _Referee:
    def __init__(self, program: Program, wiring: Wiring, examples: Examples) -> None:
        self._wiring = wiring
        self._inputs = [row.inputs for row in examples.rows] + similar_inputs(examples, SIMILAR_INPUTS, Random(0))
        machine = functools.partial(_on_machine, program, wiring)
        self._expected = functools.cache(lambda index: _outcome(machine, self._inputs[index]))

    def best(self, functions: Mapping[Style, ir.Function], most_statements: int) -> Style | None:
        sources: dict[str, Style] = {}
        for style, function in functions.items():
            with contextlib.suppress(UnreadableError):
                sources.setdefault(_written(_tidied(function, most_statements), "solution"), style)
        return next((sources[s] for s in sorted(sources, key=len) if self._accepts(bounded(s, self._wiring))), None)

    def trim(self, functions: Mapping[Style, ir.Function]) -> dict[Style, ir.Function]:
        """Without the branches that no input takes."""
        found = {}
        for style, function in functions.items():
            with contextlib.suppress(SyntaxError, RecursionError):  # nested deeper than Python allows
                watched = Watched(function)
                if self._accepts(bounded(_written(watched.function, "solution"), self._wiring, took=watched.took)):
                    found[replace(style, ways=watched.ways())] = prune(trimmed(function, watched.ways()))
        return found

    def _accepts(self, function: Bounded) -> bool:
        try:
            return all(_agree(_outcome(function, each), self._expected(at)) for at, each in enumerate(self._inputs))
        except OverBudgetError:
            return False


def _tidied(function: ir.Function, most_statements: int = MAX_STATEMENTS) -> ir.Function:
    if _size(function) > _MOST_SHRINKING * most_statements or _size(function := tidy(function)) > most_statements:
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
