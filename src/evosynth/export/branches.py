"""Which way each `if` of a function goes on some inputs, and the function without the ways that were never taken."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import count

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.push_spellings import translate

_LETTERS = {frozenset([True]): "t", frozenset([False]): "f"}


class Watched:
    """`function` reports each of its tests to `took`, which it expects to find as a global of that name."""

    def __init__(self, function: ir.Function) -> None:
        self._ways: list[set[bool]] = []
        self.function = _changed(function, self._watch)

    def _watch(self, _: int, branch: ir.If) -> ir.Block:
        self._ways.append(set())
        test = ir.Variable(-1, Type.BOOL)
        call = translate("took(a, b)", Type.BOOL, {"a": ir.Literal(len(self._ways) - 1, Type.INT), "b": test})
        return (replace(branch, value=ir.substitute(call, {test: branch.value})),)

    def took(self, branch: int, way: bool) -> bool:
        self._ways[branch].add(bool(way))
        return way

    def ways(self) -> str:
        """A letter for each `if`: t if its test was always true, f if always false, and else b."""
        return "".join(_LETTERS.get(frozenset(ways), "b") for ways in self._ways)


def count_branches(function: ir.Function) -> int:
    return sum(isinstance(statement, ir.If) for statement in ir.statements(function.body))


def trimmed(function: ir.Function, ways: str) -> ir.Function:
    return _changed(function, lambda at, branch: {"t": branch.body, "f": branch.otherwise}.get(ways[at], (branch,)))


def _changed(function: ir.Function, change: Callable[[int, ir.If], ir.Block]) -> ir.Function:
    """Each `if` is numbered and changed after those within it."""
    numbers = count()

    def statements(block: ir.Block) -> Iterator[ir.Statement]:
        for statement in block:
            inner = ir.with_blocks(statement, lambda each: tuple(statements(each)))
            yield from change(next(numbers), inner) if isinstance(inner, ir.If) else (inner,)

    return replace(function, body=tuple(statements(function.body)))
