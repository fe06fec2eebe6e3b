"""Give each web of writes and reads a variable of its own, so that a reused register is no longer one name."""

import itertools
from dataclasses import replace
from typing import TypeAlias

from evosynth.export import ir
from evosynth.export.effects import may_raise

_Reaching: TypeAlias = dict[ir.Variable, frozenset[int]]
"""For each variable, the writes whose value it may hold. Writes are numbered in the order of the text."""


def separate(function: ir.Function) -> ir.Function:
    """Also drops the assignments that nothing reads, and numbers each comprehension's variables afresh."""
    webs = _Webs(function)
    entry = {parameter: frozenset([number]) for number, parameter in enumerate(function.parameters)}
    for _ in range(2):  # the first pass joins the webs, and the second names them
        body = webs.block(function.body, dict(entry), len(entry))
    parameters = {webs.variable(number, p): name for number, (p, name) in enumerate(function.parameters.items())}
    return replace(function, parameters=parameters, body=body)


class _Webs:
    def __init__(self, function: ir.Function) -> None:
        count = len(function.parameters) + len(ir.writes(function.body))
        self._leader = list(range(count))
        self._read: set[int] = set()
        self._numbers = itertools.count(count)
        self._jumps: dict[str, _Reaching] = {}
        """What reaches the `break` and `continue` statements of the innermost loop."""

    def variable(self, write: int, old: ir.Variable) -> ir.Variable:
        while self._leader[write] != write:
            write = self._leader[write]
        return ir.Variable(write, old.type)

    def block(self, block: ir.Block, reaching: _Reaching, write: int) -> ir.Block:
        """Renamed. `reaching` is updated, and `write` is the number of the block's first write."""
        renamed = []
        for statement in block:
            if not reaching:  # every way here has jumped
                break
            new = self._statement(statement, reaching, write)
            if not isinstance(new, ir.Assign) or write in self._read or may_raise(new.value):
                renamed.append(new)
            write += len(ir.writes((statement,)))
        return tuple(renamed)

    def _statement(self, statement: ir.Statement, reaching: _Reaching, write: int) -> ir.Statement:
        new = ir.with_heads(statement, lambda head: self._expression(head, reaching, {}))
        match new:
            case ir.Assign(target, value):
                reaching[target] = frozenset([write])
                return ir.Assign(self.variable(write, target), value)
            case ir.If(value, body, otherwise):
                skipped = dict(reaching)
                later = write + len(ir.writes(body))
                new = ir.If(value, self.block(body, reaching, write), self.block(otherwise, skipped, later))
                _merge(reaching, skipped)
            case ir.Jump(keyword):
                _merge(self._jumps.setdefault(keyword, {}), reaching)
                reaching.clear()
            case ir.While() | ir.For():
                changed, outer, self._jumps = True, self._jumps, {}
                while changed:
                    inside = dict(reaching)
                    if isinstance(new, ir.For):
                        inside[new.target] = frozenset([write])
                    body = self.block(new.body, inside, write + isinstance(new, ir.For))
                    _merge(inside, self._jumps.get("continue", {}))
                    changed = _merge(reaching, inside)
                if isinstance(new, ir.For):
                    new = replace(new, target=self.variable(write, new.target), body=body)
                else:
                    new = ir.While(self._expression(ir.heads(statement)[0], reaching, {}), body)
                _merge(reaching, self._jumps.get("break", {}))
                self._jumps = outer
        return new

    def _expression(
        self, node: ir.Expression, reaching: _Reaching, bound: dict[ir.Variable, ir.Variable]
    ) -> ir.Expression:
        match node:
            case ir.Variable() if node in bound:
                return bound[node]
            case ir.Variable():
                self._read |= reaching[node]
                leaders = {self.variable(write, node).number for write in reaching[node]}
                for leader in leaders:
                    self._leader[leader] = min(leaders)
                return ir.Variable(min(leaders), node.type)
            case ir.Apply(operation, item, arguments):
                return ir.Apply(operation, item, tuple(self._expression(part, reaching, bound) for part in arguments))
            case ir.Comprehension(element, variables, sources, condition):
                fresh = {variable: ir.Variable(next(self._numbers), variable.type) for variable in variables}
                return ir.Comprehension(
                    self._expression(element, reaching, bound | fresh),
                    tuple(fresh.values()),
                    tuple(self._expression(source, reaching, bound) for source in sources),
                    condition and self._expression(condition, reaching, bound | fresh),
                )
        return node


def _merge(reaching: _Reaching, other: _Reaching) -> bool:
    before = dict(reaching)
    for variable, writes in other.items():
        reaching[variable] = reaching.get(variable, frozenset()) | writes
    return reaching != before
