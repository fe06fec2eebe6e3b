"""What a program computes, without its registers or its dead code."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.operation import Operation
from evosynth.register.cgps.dialect import CALLS, LINKED, UNARY, Dialect, Functions, Op, Step

INPUT, CONSTANT, CALL, EXTERNAL = "input", "constant", "call", "external"
"""The kinds of node that are not operations."""


class Node(NamedTuple):
    kind: str
    """The name of an operation, or one of the kinds above."""
    operands: tuple[int, ...] = ()
    """Earlier nodes."""
    value: Any = 0
    """The input's position, the constant, or the function that is called."""


Nodes: TypeAlias = tuple[Node, ...]
"""A function. Its last node is the result."""
Formula: TypeAlias = tuple[Nodes, ...]
"""The main function, then subfunctions of two inputs, each of which calls only later ones."""


def operation_of(op: Op, dialect: Dialect) -> Operation:
    name = op.name.lower()
    return OPERATIONS[name if op in UNARY else f"float_{name}" if dialect.is_float else f"word_{name}"]


def formula_of(functions: Functions, dialect: Dialect) -> Formula:
    formula: Formula = ()
    for place in reversed(range(len(functions))):
        formula = (_function(functions[place], place, formula, dialect), *formula)
    return without_uncalled(formula)


def _function(steps: Sequence[Step], place: int, later: Formula, dialect: Dialect) -> Nodes:
    arity = 2 if place else dialect.inputs
    nodes = [Node(INPUT, (), position) for position in range(arity)]
    held = [number % arity for count in (dialect.registers, dialect.inputs) for number in range(count)]
    for op, target, register, operand in steps:
        if operand >= len(held):
            nodes.append(Node(CONSTANT, (), dialect.constants[operand - len(held)]))
        operands = held[register], held[operand] if operand < len(held) else len(nodes) - 1
        distance = CALLS.index(op) if op in CALLS else -1
        if op is Op.COPY or distance >= len(later):
            held[target] = operands[op is Op.COPY]
            continue
        if op in CALLS:
            # An argument that is never read is dead code too, and computing it could raise in an export.
            nodes.append(Node(CONSTANT, (), 0.0 if dialect.is_float else 0))
            read = (
                given if Node(INPUT, (), n) in later[distance] else len(nodes) - 1 for n, given in enumerate(operands)
            )
            nodes.append(Node(CALL, tuple(read), place + 1 + distance))
        elif op in LINKED:
            function = dialect.linked[LINKED.index(op)]
            nodes.append(Node(EXTERNAL, operands[: len(function.parameters)], function))
        else:
            nodes.append(Node(operation_of(op, dialect).name, operands[op in UNARY :]))
        held[target] = len(nodes) - 1
    return pruned(nodes, held[0])


def pruned(nodes: Sequence[Node], result: int, replaced: Mapping[int, int] | None = None) -> Nodes:
    """Only what the result needs, with equal nodes merged. `replaced` maps a node to an earlier one to use instead."""
    replaced = replaced or {}
    result = replaced.get(result, result)
    live = {result}
    for index in range(result, -1, -1):
        if index in live:
            live.update(replaced.get(operand, operand) for operand in nodes[index].operands)
    kept: list[Node] = []
    places: dict[int, int] = {}
    for index in sorted(live):
        node = nodes[index]._replace(operands=tuple(places[replaced.get(n, n)] for n in nodes[index].operands))
        if node.kind == CONSTANT or node not in kept:  # equal constants stay apart, so that each can be fitted
            kept.append(node)
        places[index] = len(kept) - 1 if node.kind == CONSTANT else kept.index(node)
    return tuple(kept)


def without_uncalled(formula: Sequence[Nodes]) -> Formula:
    called = {0}
    for place, nodes in enumerate(formula):
        if place in called:
            called.update(node.value for node in nodes if node.kind == CALL)
    order = sorted(called)
    return tuple(
        tuple(node._replace(value=order.index(node.value)) if node.kind == CALL else node for node in formula[place])
        for place in order
    )


def size_of(formula: Formula) -> int:
    return sum(bool(node.operands) for nodes in formula for node in nodes)


def evaluate(formula: Formula, inputs: Sequence[Any], constants: Mapping[int, Any], place: int = 0) -> list[Any]:
    """Each node's values on arrays of floats. `constants` override those of this function, by node."""
    values: list[Any] = []
    for index, (kind, operands, value) in enumerate(formula[place]):
        given = [values[operand] for operand in operands]
        if kind == INPUT:
            values.append(inputs[value])
        elif kind == CONSTANT:
            values.append(constants.get(index, np.float64(value)))
        else:
            values.append(evaluate(formula, given, {}, value)[-1] if kind == CALL else _on_arrays(kind)(*given))
    return values


@functools.cache
def _on_arrays(name: str) -> Callable[..., Any]:
    """An operation's own Python spelling, with NaN where a division would raise."""
    operation = OPERATIONS[name]
    parameters = ", ".join(parameter.name for parameter in operation.parameters)
    spelling = f"{operation.python} + 0 / b" if name == "float_divide" else operation.python
    return eval(f"lambda {parameters}: {spelling}", {"math": np})
