"""`cells[i] = x` and `xs.append(x)`. On the machine each gives a new list, so this must not be noticed."""

import ast
from collections.abc import Iterator, Set

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.python_expressions import expression, name_of

_WRITES = ("memory_write", "memory_add")


def private_memories(function: ir.Function) -> set[ir.Variable]:
    """The variables whose lists nothing else ever refers to."""
    shared = set(function.parameters)
    for statement in ir.statements(function.body):
        if isinstance(statement, ir.Assign | ir.For):
            shared.update(_passed_on(statement.value))
            if not (isinstance(statement.value, ir.Literal) or ir.is_call(statement.value, *_WRITES)):
                shared.add(statement.target)
    return set(ir.writes(function.body)) - shared


def growing_lists(before: ir.Block, loop: ir.Statement) -> set[ir.Variable]:
    """Those that start as a literal, and that are then only appended to until the loop ends."""
    appended = [step.target for step in ir.statements((loop,)) if isinstance(step, ir.Assign) and _is_append(step)]
    growing = set()
    for index, start in enumerate(before):
        if isinstance(start, ir.Assign) and isinstance(start.value, ir.Literal):
            rest, count = (*before[index + 1 :], loop), appended.count(start.target)
            if 0 < count == ir.reads(rest).count(start.target) == ir.writes(rest).count(start.target):
                growing.add(start.target)
    return growing


def _is_append(assignment: ir.Assign) -> bool:
    is_list = assignment.target.type is not Type.STR
    return is_list and ir.is_call(assignment.value, "append") and ir.children(assignment.value)[0] == assignment.target


def write_in_place(assignment: ir.Assign, private: Set[ir.Variable]) -> list[ast.stmt]:
    """Nothing, unless it is a write that can be spelled so."""
    target = assignment.target
    if target in private and _is_append(assignment):
        method = ast.Attribute(name_of(target), "append", ast.Load())
        return [ast.Expr(ast.Call(method, [expression(ir.children(assignment.value)[1])], []))]
    if not ir.is_call(assignment.value, *_WRITES):
        return []
    cells, index, value = ir.children(assignment.value)
    if cells != target and target in (*ir.walk(index), *ir.walk(value)):
        return []
    place = expression(ir.apply("modulo", index, ir.apply("size", target)))
    cell = ast.Subscript(name_of(target), place, ast.Store())
    is_sum = ir.is_call(assignment.value, "memory_add")
    write = ast.AugAssign(cell, ast.Add(), expression(value)) if is_sum else ast.Assign([cell], expression(value))
    if cells == target and target in private:
        return [write]
    if isinstance(cells, ir.Literal):
        return [ast.Assign([name_of(target)], expression(cells)), write]
    return [ast.Assign([name_of(target)], ast.Call(ast.Name("list"), [expression(cells)], [])), write]


def _passed_on(value: ir.Expression) -> Iterator[ir.Variable]:
    """The variables whose very list the value may be, or may go on reading."""
    if isinstance(value, ir.Variable):
        yield value
    elif value.type is Type.INTS and not ir.is_call(value, *_WRITES):
        for child in ir.children(value):
            yield from _passed_on(child)
