"""What moving an expression may change: whether it can raise, and whether it would still be evaluated."""

import ast
import functools
from collections.abc import Iterator
from enum import IntEnum

from evosynth.export import ir

_SHORT_CIRCUITS = ("choose", "both", "either")


class Use(IntEnum):
    ALWAYS = 0
    SOMETIMES = 1
    REPEATEDLY = 2
    """For each item of a sequence, which may have none."""


def may_raise(expression: ir.Expression) -> bool:
    return any(isinstance(node, ir.Apply) and _raises(node) for node in ir.walk(expression))


def _raises(call: ir.Apply) -> bool:
    guard = call.operation.raises
    if isinstance(guard, bool):
        return guard
    argument = call.arguments[[parameter.name for parameter in call.operation.parameters].index(guard)]
    return not (isinstance(argument, ir.Literal) and argument.value > argument.type.zero)


def is_atom(expression: ir.Expression) -> bool:
    return isinstance(expression, ir.Variable | ir.Literal)


def is_cheap(expression: ir.Expression) -> bool:
    """Whether it takes constant time, so that it may be computed again for each item."""
    if ir.is_call(expression, "size", "has_items"):
        return all(map(is_atom, ir.children(expression)))
    if isinstance(expression, ir.Apply):
        return all(argument.type.element is None and is_cheap(argument) for argument in expression.arguments) and (
            expression.type.element is None or expression.operation.name == "singleton"
        )
    return is_atom(expression)


def uses(expression: ir.Expression, variable: ir.Variable, context: Use = Use.ALWAYS) -> Iterator[Use]:
    """How the variable is evaluated at each place where it will be written out."""
    match expression:
        case ir.Variable() if expression == variable:
            yield context
        case ir.Apply() if table := ir.table_of(expression):
            yield from uses(table[1], variable, context)
        case ir.Apply(operation, item, arguments):
            for index, (parameter, argument) in enumerate(zip(operation.parameters, arguments, strict=True)):
                inner = max(context, Use.SOMETIMES) if index and operation.name in _SHORT_CIRCUITS else context
                yield from list(uses(argument, variable, inner)) * _mentions(operation.spelling(item), parameter.name)
        case ir.Comprehension(sources=sources):
            for index, child in enumerate(ir.children(expression)):
                yield from uses(child, variable, context if index < len(sources) else Use.REPEATEDLY)


def may_inline(value: ir.Expression, found: list[Use]) -> bool:
    """Whether a value may stand in for a variable with these uses, with no fault lost and no work repeated."""
    if is_atom(value):
        return True
    if may_raise(value):
        return found == [Use.ALWAYS]
    if len(found) > 1:
        return len(found) == 2 and ir.is_call(value, "size", "to_float") and is_atom(ir.children(value)[0])
    return Use.REPEATEDLY not in found or is_cheap(value)


@functools.cache
def _mentions(spelling: str, name: str) -> int:
    return sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(ast.parse(spelling)))
