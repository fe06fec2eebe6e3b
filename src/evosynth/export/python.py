"""A function in the structured form as a Python module."""

import ast
import subprocess

from ruff.__main__ import find_ruff_bin

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.names import MODULES, choose_names
from evosynth.export.python_expressions import Placeholder, condition, expression, iterable, name_of

LINE_LENGTH = 100

_ONE_LINE_CHOICE = 14
"""A returned choice of more nodes than this, or a chain of choices, becomes `if` statements."""


def write_python(function: ir.Function, name: str) -> str:
    """Valid source, which `lay_out` makes fit for people."""
    body = _block(function.body)
    nodes = [node for statement in body for node in ast.walk(statement)]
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
    module = ast.parse("".join(f"import {module}\n" for module in MODULES if module in needed))
    definition = ast.parse(f"def {name}({parameters}) -> {result}: pass").body[0]
    assert isinstance(definition, ast.FunctionDef)
    definition.body = body
    module.body.append(definition)
    return _without_spare_brackets(ast.unparse(ast.fix_missing_locations(module)) + "\n")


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


def _block(block: ir.Block) -> list[ast.stmt]:
    return [written for statement in block for written in _statement(statement)]


def _body(block: ir.Block) -> list[ast.stmt]:
    return _block(block) or [ast.Pass()]


def _statement(statement: ir.Statement) -> list[ast.stmt]:
    match statement:
        case ir.Assign(target, value):
            written = expression(value)
            # Lists are left alone, because `+=` would change the caller's own.
            is_update = isinstance(written, ast.BinOp) and getattr(written.left, "variable", None) == target
            if isinstance(written, ast.BinOp) and is_update and target.type <= Type.STR:
                return [ast.AugAssign(name_of(target), written.op, written.right)]
            return [ast.Assign([name_of(target)], written)]
        case ir.If(value, body, otherwise):
            return [ast.If(condition(value), _body(body), _block(otherwise))]
        case ir.While(value, body):
            return [ast.While(condition(value), _body(body), [])]
        case ir.For(target, value, body):
            # A generator would see what the loop assigns, so it is kept only if the loop assigns nothing that it reads.
            is_stable = not set(ir.walk(value)) & {target, *ir.writes(body)}
            is_lazy = is_stable and not isinstance(value, ir.Comprehension)
            return [ast.For(name_of(target), iterable(value) if is_lazy else expression(value), _body(body), [])]
    return _returned(statement.values)


def _returned(values: tuple[ir.Expression, ...], in_chain: bool = False) -> list[ast.stmt]:
    if len(values) > 1:
        return [ast.Return(ast.Tuple([expression(value) for value in values], ast.Load()))]
    (value,) = values
    if ir.is_call(value, "choose"):
        test, chosen, other = ir.children(value)
        if in_chain or ir.is_call(other, "choose") or len(list(ir.walk(value))) > _ONE_LINE_CHOICE:
            return [ast.If(condition(test), _returned((chosen,)), []), *_returned((other,), in_chain=True)]
    return [ast.Return(expression(value))]
