"""The Python spellings of Push instructions as expressions of the structured form."""

import ast
import functools
import math
from collections.abc import Mapping
from types import CodeType
from typing import Any, TypeAlias

from evosynth.core.types import Type, Value
from evosynth.export import ir, push_answers
from evosynth.primitives.catalogue import OPERATIONS
from evosynth.primitives.operation import Operation, Parameter, Role
from evosynth.push import plain, tree

Atom: TypeAlias = ir.Variable | ir.Literal

HELPERS = {**vars(tree), **vars(plain), **vars(push_answers), "math": math}
_EVERYDAY = {
    "clamp": "{}",
    "clamp_float": "{}",
    "truncate": "int({})",
    "quotient": "int({} / {})",
    "upper": "{}.upper()",
    "lower": "{}.lower()",
    "words": "{}.split()",
    "rounded": "round({}, 10)",
}
"""What Python has in place of a helper. They differ only on huge or tiny numbers, and on unusual characters."""
_MIRRORED: dict[type, type[ast.cmpop]] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
_CONSTANT_TYPES = {int: Type.INT, float: Type.FLOAT, bool: Type.BOOL, str: Type.STR}


def wrapped(value: Value, kind: Type) -> Atom:
    if isinstance(value, ir.Variable | ir.Literal):
        return value
    return ir.Literal(_nested(value, tuple), kind)


def unwrapped(value: Any) -> Any:
    """The plain value of a literal. Anything else stays as it is."""
    return _nested(value.value, list) if isinstance(value, ir.Literal) else value


def _nested(value: Value, kind: type) -> Value:
    return kind(_nested(item, kind) for item in value) if isinstance(value, list | tuple) else value


@functools.cache
def compiled(spelling: str, mode: str = "eval") -> CodeType:
    return compile(spelling, "<spelling>", mode)


def evaluate(spelling: str, names: Mapping[str, Any]) -> Any:
    """The text is an instruction's own; a program's values only fill its names."""
    return eval(compiled(spelling), HELPERS | {name: unwrapped(value) for name, value in names.items()})


@functools.cache
def names_of(spelling: str) -> frozenset[str]:
    return frozenset(node.id for node in ast.walk(ast.parse(spelling)) if isinstance(node, ast.Name))


@functools.cache
def everyday(spelling: str) -> str:
    class Replacer(ast.NodeTransformer):
        def visit_Call(self, node: ast.Call) -> ast.AST:
            self.generic_visit(node)
            template = _EVERYDAY.get(ast.unparse(node.func))
            return _parsed(template.format(*(f"({ast.unparse(a)})" for a in node.args))) if template else node

    return ast.unparse(Replacer().visit(_parsed(spelling))).replace("len(a) > 0", "bool(a)")


def translate(spelling: str, kind: Type, names: Mapping[str, Atom]) -> ir.Expression:
    """With an operation of the catalogue where one is spelt alike, since tidying knows those."""
    if spelling in names:
        return names[spelling]
    if spelling.startswith("[") and isinstance(node := _parsed(spelling), ast.ListComp):
        (clause,), element = node.generators, kind.element
        assert element is not None
        item = ir.Variable(-1, element)
        inside = {**names, ast.unparse(clause.target): item}
        tests = [translate(ast.unparse(test), Type.BOOL, inside) for test in clause.ifs]
        source = translate(ast.unparse(clause.iter), kind, names)
        return ir.Comprehension(translate(ast.unparse(node.elt), element, inside), (item,), (source,), *tests)
    for with_constants in (False, True):
        pattern, operands = _pattern(spelling, tuple(names), with_constants)
        atoms = [names[each] if isinstance(each, str) else each for each in operands]
        if found := _catalogue().get((pattern, tuple(atom.type for atom in atoms), kind)):
            operation, item_type, places = found
            return ir.Apply(operation, item_type, tuple(atoms[place] for place in places))
    operation = _operation(spelling, tuple((name, atom.type) for name, atom in names.items()), kind)
    return ir.Apply(operation, Type.INT, tuple(names.values()))


@functools.cache
def _operation(spelling: str, operands: tuple[tuple[str, Type], ...], kind: Type) -> Operation:
    """One that is only ever written out. It does not raise, because its instruction's test comes before it."""
    parameters = tuple(Parameter(name, each, Role.VALUE) for name, each in operands)
    return Operation(spelling, evaluate, parameters, kind, spelling, None, (Type.INT,), 0.0, False)


def _parsed(spelling: str) -> ast.expr:
    return ast.parse(spelling, mode="eval").body


@functools.cache
def _pattern(spelling: str, names: tuple[str, ...], with_constants: bool) -> tuple[str, list[str | ir.Literal]]:
    """The spelling with a blank for each operand, and the operands in order."""
    operands: list[str | ir.Literal] = []

    class Blanker(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> Any:
            match node:
                case ast.Compare(left, [sign], [right]) if type(sign) in _MIRRORED:
                    return self.generic_visit(ast.Compare(right, [_MIRRORED[type(sign)]()], [left]))
                case ast.Name(name) if name in names:
                    operands.append(name)
                case ast.Constant() | ast.UnaryOp(ast.USub(), ast.Constant()) if with_constants:
                    value = ast.literal_eval(node)
                    operands.append(ir.Literal(value, _CONSTANT_TYPES[type(value)]))
                case _:
                    return self.generic_visit(node)
            return ast.Name("_")

    return ast.unparse(Blanker().visit(_parsed(spelling))), operands


@functools.cache
def _catalogue() -> dict[tuple[str, tuple[Type, ...], Type], tuple[Operation, Type, list[int]]]:
    found: dict[tuple[str, tuple[Type, ...], Type], tuple[Operation, Type, list[int]]] = {}
    for operation in OPERATIONS.values():
        names = tuple(parameter.name for parameter in operation.parameters)
        for item in operation.over:
            pattern, operands = _pattern(operation.spelling(item), names, False)
            if sorted(map(str, operands)) == sorted(names):
                types = dict(zip(names, operation.operand_types(item), strict=True))
                key = (pattern, tuple(types[str(name)] for name in operands), operation.result_type(item))
                found.setdefault(key, (operation, item, [operands.index(name) for name in names]))
    return found
