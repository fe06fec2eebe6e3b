"""A function in the structured form as a Python module."""

import ast
import subprocess
from collections.abc import Mapping, Set

from ruff.__main__ import find_ruff_bin

from evosynth.core.types import Type
from evosynth.export import ir, python_linked
from evosynth.export.effects import may_raise
from evosynth.export.names import MODULES, choose_names
from evosynth.export.python_expressions import Placeholder, condition, expression, iterable, name_of
from evosynth.export.python_memory import growing_lists, private_memories, write_in_place
from evosynth.export.python_tables import hoist_tables
from evosynth.primitives.linked.external import CFunction, External, python_name

LINE_LENGTH = 100

_ONE_LINE_CHOICE = 14
"""A returned choice of more nodes than this, or a chain of choices, becomes `if` statements."""


def write_python(function: ir.Function, name: str) -> str:
    """Valid source, which `lay_out` makes fit for people."""
    linked = [operation for operation in ir.operations(function) if isinstance(operation, External)]
    # Calls are spelled with these names, of which the main function may have taken one.
    renamed = {name: f"{name}_", "helper_0": name}
    named = {renamed.get(f"helper_{k}", f"helper_{k}"): each for k, each in enumerate((function, *function.helpers))}
    written = [_definition(each, own, renamed) for own, each in reversed(named.items())]
    modules = [module for module in MODULES if any(module in needed for _, needed in written)]
    modules[:0] = ["ctypes"] * any(isinstance(each.origin, CFunction) for each in linked)
    preamble = [*(f"import {module}" for module in modules), *map(python_linked.definition, linked)]
    preamble += [f"{name}_ = {name}" for each in linked if python_name(each.symbol) == name]
    module = ast.parse("\n".join(preamble))
    definitions: list[ast.stmt] = [definition for definition, _ in written]
    tables = hoist_tables(definitions, ast.Module(module.body + definitions, []), LINE_LENGTH)
    above, below = (ast.unparse(ast.fix_missing_locations(ast.Module(part, []))) for part in (module.body, definitions))
    return _without_spare_brackets("\n\n".join(filter(None, (above, tables, below))) + "\n")


def _definition(function: ir.Function, name: str, renamed: Mapping[str, str]) -> tuple[ast.FunctionDef, set[str]]:
    """With the global names that it needs."""
    body = _block(function.body, private_memories(function))
    nodes = [node for statement in body for node in ast.walk(statement)]
    for called in {id(node.func): node.func for node in nodes if isinstance(node, ast.Call)}.values():
        if type(called) is ast.Name:
            called.id = renamed.get(called.id, called.id)
    needed = {node.id for node in nodes if type(node) is ast.Name}
    bound = {
        n.id
        for node in nodes
        if isinstance(node, ast.comprehension)
        for n in ast.walk(node.target)
        if type(n) is ast.Name
    }
    names = choose_names(function, needed - bound)
    for node in nodes:
        if isinstance(node, Placeholder):
            node.id, node.__class__ = names[node.variable], ast.Name  # type: ignore[assignment]
    parameters = ", ".join(f"{names[parameter]}: {parameter.type.hint}" for parameter in function.parameters)
    hints = [value.type.hint for value in ir.heads(function.body[-1])]
    result = hints[0] if len(hints) == 1 else f"tuple[{', '.join(hints)}]"
    definition = ast.parse(f"def {name}({parameters}) -> {result}: pass").body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.body = body
    return definition, needed


def _without_spare_brackets(source: str) -> str:
    """`ast.unparse` writes `sum((x for x in xs))` and `return (a, b)`, and ruff leaves them."""
    spare: set[tuple[int | None, int]] = set()
    for node in ast.walk(ast.parse(source)):
        match node:
            case ast.Call(args=[ast.GeneratorExp() as inner], keywords=[]) | ast.Return(ast.Tuple() as inner):
                spare |= {(inner.lineno, inner.col_offset), (inner.end_lineno, (inner.end_col_offset or 0) - 1)}
    lines = enumerate(source.encode().split(b"\n"), 1)
    kept = (bytes(byte for column, byte in enumerate(line) if (row, column) not in spare) for row, line in lines)
    return b"\n".join(kept).decode()


def lay_out(source: str) -> str:
    command = [find_ruff_bin(), "format", "--isolated", "--no-cache", f"--line-length={LINE_LENGTH}", "-"]
    # In a session of its own, so that Ctrl-C at the terminal does not reach it.
    done = subprocess.run(
        command, input=source, capture_output=True, encoding="utf-8", check=True, start_new_session=True
    )
    return done.stdout


def _block(block: ir.Block, memories: Set[ir.Variable]) -> list[ast.stmt]:
    written = []
    for index, statement in enumerate(block):
        growing = growing_lists(block[:index], statement) if isinstance(statement, ir.For | ir.While) else set()
        written += _statement(statement, memories | growing)
    return written


def _statement(statement: ir.Statement, memories: Set[ir.Variable]) -> list[ast.stmt]:
    body, *otherwise = [_block(block, memories) for block in ir.blocks(statement)] or [[]]
    body = body or [ast.Pass()]
    match statement:
        case ir.Assign() if in_place := write_in_place(statement, memories):
            return in_place
        case ir.Jump(keyword, ()):
            return [ast.Break() if keyword == "break" else ast.Continue()]
        case ir.Assign(target, value):
            written = expression(value)
            # Lists are left alone, because `+=` would change the caller's own.
            is_update = isinstance(written, ast.BinOp) and getattr(written.left, "variable", None) == target
            if isinstance(written, ast.BinOp) and is_update and target.type <= Type.STR:
                return [ast.AugAssign(name_of(target), written.op, written.right)]
            return [ast.Assign([name_of(target)], written)]
        case ir.If(value):
            return [ast.If(condition(value), body, *otherwise)]
        case ir.While(value):
            return [ast.While(condition(value), body, [])]
        case ir.For(target, value) if found := ir.enumerated(statement):
            item, whole = found
            pair = ast.Tuple([name_of(target), name_of(item)], ast.Store())
            return [
                ast.For(pair, ast.Call(ast.Name("enumerate"), [expression(whole)], []), body[1:] or [ast.Pass()], [])
            ]
        case ir.For(target, value):
            # A generator would see what the loop assigns, so it is kept only if the loop assigns nothing that it reads.
            is_stable = not set(ir.walk(value)) & {target, *ir.writes(statement.body)}
            may_leave = any(isinstance(inner, ir.Jump) for inner in ir.statements(statement.body))
            is_lazy = is_stable and not isinstance(value, ir.Comprehension) and not (may_leave and may_raise(value))
            return [ast.For(name_of(target), iterable(value) if is_lazy else expression(value), body, [])]
    return _returned(statement.values)


def _returned(values: tuple[ir.Expression, ...], in_chain: bool = False) -> list[ast.stmt]:
    if len(values) > 1:
        return [ast.Return(ast.Tuple([expression(value) for value in values], ast.Load()))]
    (value,) = values
    if ir.is_call(value, "choose") and not ir.table_of(value):
        test, chosen, other = ir.children(value)
        if in_chain or ir.is_call(other, "choose") or len(list(ir.walk(value))) > _ONE_LINE_CHOICE:
            return [ast.If(condition(test), _returned((chosen,)), []), *_returned((other,), in_chain=True)]
    return [ast.Return(expression(value))]
