"""Expressions as Python syntax trees. Values enter only as constants, so no text of a user's can become code."""

import ast
import math
import operator
from typing import Any

from evosynth.core.types import Type, Value
from evosynth.export import ir
from evosynth.export.effects import may_raise
from evosynth.primitives import wrapping

_TAKES_ITERABLE = {
    *("total", "count_true", "any_true", "all_true", "lowest", "highest", "shortest", "longest", "product"),
    *("float_product", "ascending", "descending", "by_length", "distinct", "without_repeats", "join_integers", "join"),
    *("running_total", "running_lowest", "running_highest"),
}
"""Operations whose spelling passes once over its first argument, which then need not be a list."""
_WRAPPING = tuple(name for name in vars(wrapping) if name.startswith("word_"))
_STOPS_EARLY = ("any_true", "all_true")
_MIXES_NUMBERS = ("float_add", "float_subtract", "float_multiply", "float_divide", "float_less", "float_at_most")
_TAKES_INTEGER = ("square_root", "exponential", "sine", "cosine", "real_power", "fixed_text", "float_text")
_MIRRORED: dict[type, type[ast.cmpop]] = {ast.Lt: ast.Gt, ast.LtE: ast.GtE, ast.Eq: ast.Eq, ast.NotEq: ast.NotEq}
_NEGATED: dict[type, type[ast.cmpop]] = {ast.In: ast.NotIn, ast.Eq: ast.NotEq}


class Placeholder(ast.Name):
    """A variable that is named once the whole function is known."""

    variable: ir.Variable


def name_of(variable: ir.Variable) -> Placeholder:
    node = Placeholder("_", ast.Load())
    node.variable = variable
    return node


def expression(node: ir.Expression) -> ast.expr:
    match node:
        case ir.Variable():
            return name_of(node)
        case ir.Literal(value):
            return _constant(value)
        case ir.Comprehension():
            if node.type is Type.STR:
                return _spelled("''.join(characters)", characters=iterable(node))
            return _comprehension(ast.ListComp, node)
    if table := ir.table_of(node):
        return _looked_up(*table)
    return _call(node)


def _looked_up(table: dict[Value, Value], key: ir.Expression, default: ir.Expression | None) -> ast.expr:
    pairs = ast.Dict(list(map(_constant, table)), list(map(_constant, table.values())))
    if default:
        return _spelled("pairs.get(key, default)", pairs=pairs, key=expression(key), default=expression(default))
    return ast.Subscript(pairs, expression(key), ast.Load())


def condition(node: ir.Expression) -> ast.expr:
    """An expression of which only the truth matters."""
    if isinstance(node, ir.Apply) and ir.is_call(node, "has_items"):
        return expression(node.arguments[0])
    if isinstance(node, ir.Apply) and ir.is_call(node, "both", "either"):
        return _flattened(
            _spelled(node.operation.python, a=condition(node.arguments[0]), b=condition(node.arguments[1]))
        )
    return expression(node)


def iterable(node: ir.Expression, whole: bool = True) -> ast.expr:
    """An expression that is passed over once. Unless `whole`, the pass may end early."""
    if isinstance(node, ir.Comprehension) and (whole or not may_raise(node)):
        return _comprehension(ast.GeneratorExp, node)
    if isinstance(node, ir.Comprehension):
        return _comprehension(ast.ListComp, node)
    written = expression(node)
    if isinstance(written, ast.ListComp) and whole:
        return ast.GeneratorExp(written.elt, written.generators)
    if isinstance(node, ir.Apply) and isinstance(written, ast.Call) and (whole or not may_raise(node)):
        wrapper = node.operation.spelling(node.item).partition("(")[0]
        if wrapper in ("list", "''.join"):
            return written.args[0]
    return written


def _clause(node: ir.Comprehension) -> ast.comprehension:
    names: list[ast.expr] = [name_of(variable) for variable in node.variables]
    sources = [iterable(source, whole=len(names) == 1) for source in node.sources]
    sources = [ast.ListComp(s.elt, s.generators) if isinstance(s, ast.GeneratorExp) else s for s in sources]
    if len(names) == 1:
        target, source = names[0], sources[0]
    else:
        target, source = ast.Tuple(names, ast.Store()), ast.Call(ast.Name("zip"), sources, [])
        for index in (0, 1) if len(names) == 2 else ():
            if (
                ir.is_call(node.sources[index], "positions")
                and ir.children(node.sources[index])[0] == node.sources[1 - index]
            ):
                target = ast.Tuple([names[index], names[1 - index]], ast.Store())
                source = _spelled("enumerate(xs)", xs=sources[1 - index])
    tests = [_item_first(condition(node.condition), node)] if node.condition else []
    return ast.comprehension(target, source, tests, is_async=0)


def _comprehension(kind: type[ast.ListComp | ast.GeneratorExp], node: ir.Comprehension) -> ast.expr:
    return kind(_item_first(expression(node.element), node), [_clause(node)])


def _item_first(written: ast.expr, around: ir.Comprehension) -> ast.expr:
    """`x > least for x in xs`, rather than `least < x`."""
    match written:
        case ast.Compare(left, [sign], [Placeholder(variable=item) as right]) if item in around.variables:
            if type(sign) in _MIRRORED and getattr(left, "variable", None) not in around.variables:
                return ast.Compare(right, [_MIRRORED[type(sign)]()], [left])
    return written


def _call(node: ir.Apply) -> ast.expr:
    name, operands = node.operation.name, _without_conversions(node)
    arguments = [expression(operand) for operand in operands[1:]]
    if name in _TAKES_ITERABLE:
        arguments.insert(0, iterable(operands[0], whole=name not in _STOPS_EARLY))
    else:
        arguments.insert(0, (condition if name in ("choose", "negation") else expression)(operands[0]))
    if name in _WRAPPING:
        arguments = [_unwrapped(*pair) for pair in zip(operands, arguments, strict=True)]
    names = (parameter.name for parameter in node.operation.parameters)
    written = _spelled(node.operation.spelling(node.item), **dict(zip(names, arguments, strict=True)))
    match written:
        case ast.Compare(left, [sign], [right]) if (
            type(sign) in _MIRRORED and left is arguments[0] and isinstance(operands[0], ir.Literal)
        ):
            return ast.Compare(right, [_MIRRORED[type(sign)]()], [left])
        case ast.UnaryOp(ast.Not(), ast.Compare(left, [sign], right)) if type(sign) in _NEGATED:
            return ast.Compare(left, [_NEGATED[type(sign)]()], right)
        case ast.Call(function, _) if name in ("minimum", "maximum"):
            compared = sorted(_compared(node, name), key=lambda part: getattr(part, "number", math.inf))
            return ast.Call(function, list(map(expression, compared)), [])
        case ast.BinOp(ast.Name() as left, ast.Mult(), ast.Constant(2) as two) if node.type.element is None:
            return ast.BinOp(two, ast.Mult(), left)
        case ast.List([ast.Starred(ast.ListComp() as front), last]):
            return ast.BinOp(front, ast.Add(), ast.List([last], ast.Load()))
        case ast.List(elements):
            return ast.List([item for element in elements for item in _spread(element)], ast.Load())
    if node.type is Type.STR and name in ("concatenate", "append", "prepend"):
        return _as_template(written)
    return _number_format(name, arguments) or _flattened(written)


def _spread(element: ast.expr) -> list[ast.expr]:
    """`[*[a], b]` is `[a, b]`."""
    return element.value.elts if isinstance(element, ast.Starred) and isinstance(element.value, ast.List) else [element]


def _number_format(name: str, arguments: list[ast.expr]) -> ast.expr | None:
    match name, arguments:
        case "fixed_text", [number, ast.Constant(int(places))]:
            specification = f".{places}f"
        case "grouped_fixed_text", [number, ast.Constant(int(places))]:
            specification = f",.{places}f"
        case "grouped_integer_text", [number]:
            specification = ","
        case "zero_fill", [ast.Call(ast.Name("str"), [number]), ast.Constant(int(width))] if width:
            specification = f"0{width}"
        case _:
            return None
    field = ast.FormattedValue(number, -1, ast.JoinedStr([ast.Constant(specification)]))
    return ast.JoinedStr([field]) if _fits_braces(number) else None


def _compared(node: ir.Expression, name: str) -> list[ir.Expression]:
    """The operands of nested calls of `min`, or of `max`."""
    return (
        [part for child in ir.children(node) for part in _compared(child, name)] if ir.is_call(node, name) else [node]
    )


def _unwrapped(operand: ir.Expression, written: Any) -> ast.expr:
    """A word operation reads only the low 32 bits of its operands, so a nest of them needs to wrap only once."""
    return written.left.left.left if ir.is_call(operand, *_WRAPPING) else written


def _without_conversions(node: ir.Apply) -> list[ir.Expression]:
    """Python converts an integer by itself where it meets a float."""
    operands = list(node.arguments)
    for index, operand in enumerate(operands):
        if ir.is_call(operand, "to_float"):
            is_mixed = ir.is_call(node, *_MIXES_NUMBERS) and operands[1 - index].type is Type.FLOAT
            if is_mixed or ir.is_call(node, "float_divide", *_TAKES_INTEGER):
                operands[index] = ir.children(operand)[0]
    for index, operand in enumerate(operands if ir.is_call(node, *_MIXES_NUMBERS) else ()):
        is_mixed = operands[1 - index].type is Type.FLOAT or ir.is_call(node, "float_divide")
        if is_mixed and isinstance(operand, ir.Literal) and _is_whole_float(operand):
            operands[index] = ir.Literal(int(operand.value), Type.INT)
    return operands


def _is_whole_float(number: ir.Literal) -> bool:
    """Whether an integer would convert to exactly this float."""
    value = number.value
    return number.type is Type.FLOAT and value.is_integer() and abs(value) < 1e15 and repr(value) != "-0.0"


def _flattened(node: ast.expr) -> ast.expr:
    """Without the brackets of `(a and b) and c`, and with `a < b and b < c` as a chain."""
    if not isinstance(node, ast.BoolOp):
        return node
    groups = (v.values if isinstance(v, ast.BoolOp) and type(v.op) is type(node.op) else [v] for v in node.values)
    values = [value for group in groups for value in group]
    if isinstance(node.op, ast.And) and len(values) == 2:
        first, second = map(_ascending, values)
        if first and second and _is_same(first.comparators[-1], second.left):
            return ast.Compare(first.left, first.ops + second.ops, first.comparators + second.comparators)
    return ast.BoolOp(node.op, values)


def _ascending(node: ast.expr) -> ast.Compare | None:
    match node:
        case ast.Compare(ops=[*_, ast.Lt() | ast.LtE()]):
            return node
        case ast.Compare(left, [ast.Gt() | ast.GtE() as sign], [right]):
            return ast.Compare(right, [ast.Lt() if isinstance(sign, ast.Gt) else ast.LtE()], [left])
    return None


def _is_same(a: ast.expr, b: ast.expr) -> bool:
    variables = ([getattr(part, "variable", None) for part in ast.walk(side)] for side in (a, b))
    return ast.dump(a) == ast.dump(b) and operator.eq(*variables)


def _as_template(total: ast.expr) -> ast.expr:
    """A sum of strings as an f-string, where that drops a call of `str` or joins three parts around a literal."""
    terms = _terms(total)
    parts: list[ast.expr] = []
    for term in terms:
        match term:
            case ast.Constant() | ast.FormattedValue():
                parts.append(term)
            case ast.Call(ast.Name("str"), [value]) if _fits_braces(value):
                parts.append(ast.FormattedValue(value, -1))
            case _ if _fits_braces(term):
                parts.append(ast.FormattedValue(term, -1))
            case _:
                return _summed(total)
    converts = any(isinstance(t, ast.FormattedValue) or _is_str_call(t) for t in terms)
    literals = [term.value for term in terms if isinstance(term, ast.Constant)]
    is_plain = all(isinstance(text, str) and text.isprintable() and not set(text) & set("'\"\\") for text in literals)
    return ast.JoinedStr(parts) if literals and is_plain and (converts or len(terms) > 2) else _summed(total)


def _is_str_call(node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and isinstance(node.func, ast.Name) and node.func.id == "str"


def _terms(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _terms(node.left) + _terms(node.right)
    return list(node.values) if isinstance(node, ast.JoinedStr) else [node]


def _summed(node: ast.expr) -> ast.expr:
    """`a + (b + c)` of strings as `a + b + c`."""
    match node:
        case ast.BinOp(left, ast.Add(), ast.BinOp(middle, ast.Add(), right)):
            return ast.BinOp(_summed(ast.BinOp(left, ast.Add(), middle)), ast.Add(), right)
    return node


def _fits_braces(node: ast.expr) -> bool:
    """Short, and free of the quotes that Python 3.11 cannot nest."""
    inside = list(ast.walk(node))
    awkward = ast.JoinedStr | ast.IfExp | ast.comprehension
    return len(inside) < 25 and not any(
        isinstance(part, awkward) or (isinstance(part, ast.Constant) and isinstance(part.value, str)) for part in inside
    )


def _constant(value: Value) -> ast.expr:
    if isinstance(value, tuple) and len(value) > 3 and len(set(map(repr, value))) == 1:
        return ast.BinOp(_constant(value[:1]), ast.Mult(), ast.Constant(len(value)))
    if isinstance(value, tuple):
        return ast.List([_constant(element) for element in value], ast.Load())
    if isinstance(value, int | float) and math.copysign(1, value) < 0:
        return ast.UnaryOp(ast.USub(), _constant(-value))
    return _spelled("math.pi") if value == math.pi else ast.Constant(value)


def _spelled(spelling: str, /, **arguments: ast.expr) -> ast.expr:
    class Filler(ast.NodeTransformer):
        def visit_Name(self, node: ast.Name) -> ast.expr:
            return arguments.get(node.id, node)

    return Filler().visit(ast.parse(spelling, mode="eval").body)
