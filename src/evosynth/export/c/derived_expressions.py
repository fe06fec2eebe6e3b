"""The expressions of an operation's Python source as C, with the meaning that Numba gives them."""

import ast
import builtins
import functools
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from evosynth.export.c import syntax
from evosynth.export.c.definitions import (
    Callee,
    Definitions,
    UntranslatableError,
    by_hand,
    common_type,
    members,
    tuple_type,
)
from evosynth.export.c.syntax import BOOL, FLOAT, NARROW, WORD, Binding, Code

HEAP = "heap"
"""The parameter that C does without: its words are variables of the thread."""

_SIGNS = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.RShift: ">>",
    ast.BitAnd: "&",
    ast.BitOr: "|",
    ast.BitXor: "^",
}
_UNLIKE_C = {ast.FloorDiv: "floor_divide", ast.Mod: "modulo", ast.LShift: "shift_up"}
_COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
_IN_MATH = ("sqrt", "exp", "expm1", "log", "log1p", "log2", "log10", "pow", "hypot", "copysign", "fabs", "erf")
_ANGLES = ("sin", "cos", "tan", "asin", "acos", "atan", "atan2", "sinh", "cosh", "tanh")
LIBRARY = {
    **{getattr(math, name): name for name in (*_IN_MATH, *_ANGLES, "isfinite", "isnan", "isinf")},
    **{getattr(np, name): name for name in ("floor", "ceil", "rint", "trunc", "fmod")},
}
"""Python's functions that C's library has too."""
_CASTS = {int: WORD, np.int64: WORD, float: FLOAT, np.float64: FLOAT}


class Expressions:
    """Those of one function. `variables` holds the type of each local name that has been assigned so far."""

    def __init__(self, function: Any, definitions: Definitions, callee: Callable[[Any, str], Callee]) -> None:
        self._globals = vars(builtins) | function.__globals__
        self._locals = set(function.__code__.co_varnames)
        self._definitions, self._callee = definitions, callee
        self.variables: dict[str, str] = {}
        self.temporaries: dict[str, str] = {}

    def temporary(self, kind: str) -> Code:
        name = f"kept_{len(self.temporaries) + 1}_"
        self.temporaries[name] = WORD if kind == NARROW else kind
        return Code(name, self.temporaries[name])

    def value(self, node: ast.expr) -> Code:
        if self._is_constant(node):
            return self._constant(node)
        match node:
            case ast.Name(name) if name in self.variables:
                return Code(local_name(name), self.variables[name])
            case ast.BinOp(left, sign, right):
                return binary(self.value(left), sign, self.value(right))
            case ast.UnaryOp(ast.Not(), operand):
                return syntax.negation(self.condition(operand))
            case ast.UnaryOp(ast.USub() | ast.Invert() as sign, operand):
                given = _widened(self.value(operand))
                symbol = "-" if isinstance(sign, ast.USub) else "~"
                return Code(symbol + given.within(Binding.ATOM), given.type, Binding.UNARY)
            case ast.BoolOp():
                return self._deciding_operand(node)
            case ast.Compare():
                return self._chain(node)
            case ast.IfExp(test, chosen, other):
                first, second = self.value(chosen), self.value(other)
                return syntax.choice(self.condition(test), first, second, common_type(first.type, second.type))
            case ast.Subscript(whole, index):
                return self._subscript(whole, index)
            case ast.Tuple(elements):
                parts = [self.value(element) for element in elements]
                kind = tuple_type(WORD if part.type == NARROW else part.type for part in parts)
                return Code(f"({kind}){{{', '.join(part.text for part in parts)}}}", kind)
            case ast.Call(function, arguments, []):
                return self._call(function, arguments)
        raise UntranslatableError(ast.unparse(node))

    def condition(self, node: ast.expr) -> Code:
        if isinstance(node, ast.BoolOp):
            return syntax.logical("&&" if isinstance(node.op, ast.And) else "||", [*map(self.condition, node.values)])
        return _truth(self.value(node))

    def evaluate(self, node: ast.expr) -> Any:
        """The value of an expression of global names. It is the project's own source."""
        return eval(compile(ast.Expression(node), "<operation>", "eval"), self._globals)

    def _is_constant(self, node: ast.expr) -> bool:
        return not any(
            (isinstance(part, ast.Name) and part.id in self._locals)
            or (isinstance(part, ast.Call) and ast.unparse(part.func) not in ("len", "ord"))
            or isinstance(part, ast.Tuple)
            for part in ast.walk(node)
        )

    def _constant(self, node: ast.expr) -> Code:
        value = self.evaluate(node)
        if isinstance(node, ast.Name | ast.Attribute):
            return self._definitions.constant(ast.unparse(node).removesuffix(".value"), value)
        if not isinstance(value, int | float):
            raise UntranslatableError(ast.unparse(node))
        return syntax.number(value)

    def _once(self, value: Code) -> tuple[Code, Code]:
        """An expression that computes a value, and one that gives it again."""
        if len(syntax.tokens(value.text)) == 1:
            return value, value
        kept = self.temporary(value.type)
        return Code(f"({kept.text} = {value.text})", kept.type), kept

    def _chain(self, node: ast.Compare) -> Code:
        left, terms = self.value(node.left), []
        for sign, operand in zip(node.ops, node.comparators, strict=True):
            if type(sign) not in _COMPARISONS:
                raise UntranslatableError(ast.unparse(node))
            right = self.value(operand)
            right, again = (right, right) if operand is node.comparators[-1] else self._once(right)
            terms.append(syntax.comparison(left, _COMPARISONS[type(sign)], right))
            left = again
        return syntax.logical("&&", terms)

    def _deciding_operand(self, node: ast.BoolOp) -> Code:
        """Python's `and` and `or` give an operand, which only for truth values is C's 0 or 1."""
        *earlier, result = operands = [self.value(operand) for operand in node.values]
        is_and, kind = isinstance(node.op, ast.And), common_type(*(operand.type for operand in operands))
        if kind == BOOL:
            return syntax.logical("&&" if is_and else "||", operands)
        for tested, again in map(self._once, reversed(earlier)):
            result = syntax.choice(_truth(tested), *((result, again) if is_and else (again, result)), kind)
        return result

    def _subscript(self, whole: ast.expr, index: ast.expr) -> Code:
        if ast.unparse(whole) == HEAP:
            name = f"rt_{ast.unparse(index).lower()}"
            if name not in self._definitions.texts:
                raise UntranslatableError(f"runtime.c does not define {name}")
            return Code(name)
        base = self.value(whole)
        if kinds := members(base.type):
            place = self.evaluate(index) % len(kinds)
            return Code(f"{base.within(Binding.ATOM)}.at_{place}", kinds[place])
        return Code(f"{base.within(Binding.ATOM)}[{self.value(index).text}]", FLOAT if FLOAT in base.type else WORD)

    def _call(self, node: ast.expr, given: list[ast.expr]) -> Code:
        function = self.evaluate(node)
        # Every pointer is to words.
        arguments = [self.value(argument) for argument in given if ast.unparse(argument) not in (HEAP, "np.int64")]
        if function in LIBRARY:
            name = LIBRARY[function]
            result = syntax.call(name, arguments, FLOAT)
            return _truth(result._replace(type=NARROW)) if name.startswith("is") else result
        if function in _CASTS:
            return syntax.cast(arguments[0], _CASTS[function])
        if function is bool:
            return _truth(arguments[0])
        if function in (abs, min, max):
            is_float = FLOAT in (argument.type for argument in arguments)
            if function is abs:
                return syntax.call("fabs", arguments, FLOAT) if is_float else by_hand("abs")(*arguments)
            return functools.reduce(by_hand(function.__name__ + "_float" * is_float).__call__, arguments)
        return self._callee(function, ast.unparse(node).rpartition(".")[2])(*arguments)


def local_name(name: str) -> str:
    return f"{name}_" if name in itertools.chain(syntax.RESERVED, LIBRARY.values()) else name


def binary(left: Code, sign: ast.operator, right: Code) -> Code:
    kind = common_type(left.type, right.type)
    if type(sign) in _UNLIKE_C:
        return by_hand(_UNLIKE_C[type(sign)])(left, right)
    if isinstance(sign, ast.Pow) and left.type == FLOAT == right.type:
        return syntax.call("pow", (left, right), FLOAT)
    if type(sign) not in _SIGNS or kind == syntax.POINTER:
        raise UntranslatableError(f"{type(sign).__name__} of {left.text} and {right.text}")
    symbol = _SIGNS[type(sign)]
    if symbol == "/" and kind != FLOAT:
        left, kind = syntax.cast(left, FLOAT), FLOAT
    elif symbol == ">>" or (kind in (BOOL, NARROW) and symbol not in "&|^"):
        left, kind = _widened(left), WORD
    return syntax.arithmetic(left, symbol, right, kind)


def _widened(value: Code) -> Code:
    return syntax.cast(value, WORD) if value.type in (BOOL, NARROW) else value


def _truth(value: Code) -> Code:
    return value if value.type == BOOL else syntax.comparison(value, "!=", Code("0"))
