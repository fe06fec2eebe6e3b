"""Run exported source within a budget of work, so that no input can make it hang or fill the memory."""

import ast
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from evosynth.core.types import Value

_MAX_BITS = 4096
_ELEMENTS_PER_STEP = 64


class OverBudgetError(Exception):
    pass


class Bounded:
    """Each operation and each turn of a loop costs a step, and a long result costs more."""

    def __init__(self, source: str, name: str, steps: int, length: int, **given: Any) -> None:
        """`given` holds globals that the source needs."""
        self._steps = self._left = steps
        self._length = length
        # No identifier holds a space, so these cannot meet a name in the source.
        scope: dict[str, Any] = {"a value": self._value, "a loop": self._loop, "a product": self._product}
        scope |= given
        scope["range"] = lambda *bounds: self._value(range(*bounds))
        exec(compile(ast.fix_missing_locations(_Meter().visit(ast.parse(source))), f"<{name}>", "exec"), scope)
        self._function = scope[name]

    def __call__(self, arguments: Sequence[Value]) -> Value:
        self._left = self._steps
        return self._function(*arguments)

    def _value(self, value: Value) -> Value:
        length = len(value[: self._length + 1]) if isinstance(value, range) else 0
        length = len(value) if isinstance(value, str | list) else length
        self._left -= 1 + length // _ELEMENTS_PER_STEP
        if self._left < 0 or length > self._length or (isinstance(value, int) and value.bit_length() > _MAX_BITS):
            raise OverBudgetError
        return value

    def _loop(self, items: Iterable[Value]) -> Iterator[Value]:
        return map(self._value, items)

    def _product(self, left: Value, right: Value) -> Value:
        for sequence, times in ((left, right), (right, left)):
            if isinstance(sequence, str | list) and len(sequence) * times > self._length:
                raise OverBudgetError
        return self._value(left * right)


class _Meter(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        match node:
            case ast.AugAssign(ast.Name(name) as target, operator, value):
                return ast.Assign([target], _metered(ast.BinOp(ast.Name(name, ast.Load()), operator, value)))
            case ast.BinOp() | ast.Call() | ast.JoinedStr() | ast.List(ctx=ast.Load()):
                return _metered(node)
            case ast.FormattedValue(format_spec=ast.Call(args=[specification])):
                node.format_spec = specification
            case ast.For() | ast.comprehension():
                node.iter = _call("a loop", node.iter)
            case ast.While():
                node.test = _metered(node.test)
        return node


def _metered(node: ast.expr) -> ast.expr:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult):
        return _call("a product", node.left, node.right)
    return _call("a value", node)


def _call(name: str, *arguments: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
