"""The last resort for a part of a problem: evolve a program for it, and read that as a term."""

from collections.abc import Iterator, Sequence

import numpy as np

from evosynth.core.types import Column, Signature, Type
from evosynth.derivation.solver import Task
from evosynth.derivation.terms import Argument, Call, Element, Term, choice, literal
from evosynth.problem.examples import Example, Examples
from evosynth.problem.limits import MOST_INPUTS
from evosynth.register.program import Constant, Input, Instruction, Operand, Program
from evosynth.register.variants import Form
from evosynth.register.weights import instruction_cost

_LEAST_BOUND = 25
_SIZE_FOR_A_BIT = 3
_STEPS_FOR_A_GENERATION = 3


def evolved(task: Task) -> Iterator[Term]:
    """Only for a goal that could not be split any further, and never for rows that a branch has picked."""
    effort, scope, goal = task.solver.effort, task.scope, task.goal
    is_whole = not scope.level and goal is effort.whole
    is_open = not (is_whole or task.is_served or effort.may_branch)
    if not effort.breed or not is_open or scope.level > 1 or task.bound < _LEAST_BOUND:
        return
    givens = [term for term in scope.givens if isinstance(term, Argument | Element) or term in effort.outputs]
    givens = givens[:MOST_INPUTS]
    rows = np.flatnonzero(goal.matters)
    inputs = zip(*map(scope.on(rows).values, givens), strict=True)
    signature = Signature(tuple(Column("", term.type) for term in givens), (Column("", goal.type),))
    examples = Examples(signature, [Example(own, (value,)) for own, value in zip(inputs, goal.known, strict=True)])
    effort.bred += 1
    program, generations, executions = effort.breed(examples, effort.key.child(effort.bred), effort.workers)
    effort.executions += executions
    effort.step(_STEPS_FOR_A_GENERATION * generations)
    if program:
        yield as_term(program, givens)


def as_term(program: Program, arguments: Sequence[Term]) -> Term:
    """The first output of a program without loops."""
    values: dict[Operand, Term] = {Input(position): term for position, term in enumerate(arguments)}
    values |= {register: _read(source, values) for register, source in program.initial.items()}
    return _after(program.instructions, values)[program.results[0]]


def _read(operand: Operand, values: dict[Operand, Term]) -> Term:
    return literal(operand.value, operand.type) if isinstance(operand, Constant) else values[operand]


def _after(block: Sequence[Instruction], values: dict[Operand, Term]) -> dict[Operand, Term]:
    for step in block:
        operands, variant = tuple(_read(each, values) for each in step.operands), step.variant
        if variant.form is Form.IF:
            variant = variant._replace(form=Form.PLAIN, target=Type.BOOL)
        assert variant.target is not None
        cost = instruction_cost(variant) / _SIZE_FOR_A_BIT + sum(each.cost for each in dict.fromkeys(operands))
        value = operands[0] if variant.operation.name == "copy" else Call(variant, operands, variant.target, cost)
        if step.target:
            values = {**values, step.target: value}
        else:
            chosen, other = _after(step.body, values), _after(step.otherwise, values)
            values = {key: own if own is other[key] else choice(value, own, other[key]) for key, own in chosen.items()}
    return values
