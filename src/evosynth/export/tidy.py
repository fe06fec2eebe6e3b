"""From one statement for each instruction to code that a person would write, with the same values and faults."""

from collections import Counter
from dataclasses import replace

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.effects import Use, may_inline, may_raise, uses
from evosynth.export.folding import fold, negated
from evosynth.export.webs import separate

_MAX_NODES = 18
"""An expression larger than this keeps a name."""


def tidy(function: ir.Function) -> ir.Function:
    previous, function = None, replace(function, helpers=tuple(map(tidy, function.helpers)))
    while function != previous:
        previous = function
        function = separate(replace(function, body=ir.map_expressions(function.body, fold)))
        function = separate(replace(function, body=_Tidier(function).block(function.body)))
    return function


class _Tidier:
    """One sweep of the rules over a function, with counts of each variable's reads and writes kept current."""

    def __init__(self, function: ir.Function) -> None:
        self._parameters = function.parameters
        self._writes = Counter([*function.parameters, *ir.writes(function.body)])
        self._reads = Counter(ir.reads(function.body))

    def block(self, block: ir.Block) -> ir.Block:
        index = 0
        block = tuple(ir.with_blocks(statement, self.block) for statement in block)
        while index < len(block):
            rewritten = self._rewritten(block[index], block[index + 1 :])
            if rewritten is None:
                index += 1
            else:
                self._count(block[index:], -1)
                self._count(rewritten, 1)
                block = block[:index] + rewritten
        return block

    def _count(self, block: ir.Block, step: int) -> None:
        for counts, variables in ((self._reads, ir.reads(block)), (self._writes, ir.writes(block))):
            for variable in variables:
                counts[variable] += step

    def _rewritten(self, first: ir.Statement, rest: ir.Block) -> ir.Block | None:
        """A plainer form of these statements, if a rule applies at the first."""
        match first:
            case ir.Assign(target, value) if target == value:
                return rest
            case ir.Assign():
                return self._inlined(first, rest) or _merged_default(first, rest) or self._reused(first, rest)
            case ir.If(condition, (), ()) if not may_raise(condition):
                return rest
            case ir.If(condition, (), otherwise) if otherwise:
                return (ir.If(negated(condition), otherwise), *rest)
            case ir.If(condition, (ir.If(second, body, ()),), ()):
                return (ir.If(ir.apply("both", condition, second), body), *rest)
            case ir.If(condition, (ir.Assign(target, chosen),), (ir.Assign(same, other),)) if target == same:
                return (ir.Assign(target, ir.apply("choose", condition, chosen, other, item=target.type)), *rest)
            case ir.For(item, _, body) if self._writes[item] == 1 and ir.reads(body).count(item) == self._reads[item]:
                taken = ir.enumerated(first)
                is_own = (
                    taken and self._writes[taken[0]] == 1 and ir.reads(body).count(taken[0]) == self._reads[taken[0]]
                )
                gathered = _gathered(first, taken if is_own else None)
                if not gathered and taken and self._reads[item] == 1:  # the place only serves to take the item
                    return (ir.For(*taken, body[1:]), *rest)
                return (gathered, *rest) if gathered else None
        return None

    def _inlined(self, assignment: ir.Assign, rest: ir.Block) -> ir.Block | None:
        variable, value = assignment.target, assignment.value
        is_passed_on = any(variable in ir.heads(statement) for statement in ir.statements(rest))
        if self._writes[variable] > 1 or (not is_passed_on and _size(value) > _MAX_NODES):
            return None
        readers = [index for index, statement in enumerate(rest) if variable in ir.reads((statement,))]
        if not readers or ir.reads(rest).count(variable) != self._reads[variable]:
            return None
        last = rest[readers[-1]]
        # A statement's own expression is evaluated before it writes, except for the test of a `while`.
        is_head = not isinstance(last, ir.While) and not any(variable in ir.reads(inner) for inner in ir.blocks(last))
        if set(ir.reads((assignment,))) & set(ir.writes(rest[: readers[-1] + (not is_head)])):
            return None
        if may_raise(value) and _may_not_arrive(rest[: readers[-1] + 1], variable):
            return None  # the fault might never come
        if not may_inline(value, _uses(rest, variable, Use.ALWAYS)):
            return None
        return ir.map_expressions(rest, lambda expression: ir.substitute(expression, {variable: value}))

    def _reused(self, copy: ir.Assign, rest: ir.Block) -> ir.Block | None:
        """Go on with a parameter itself, rather than with its only copy."""
        source = copy.value
        if not isinstance(source, ir.Variable) or source not in self._parameters or self._reads[source] > 1:
            return None
        if self._writes[source] > 1 or ir.reads(rest).count(copy.target) != self._reads[copy.target]:
            return None
        if not (rest and isinstance(rest[-1], ir.Return)):
            return None
        return ir.renamed(rest, {copy.target: source})


def _size(value: ir.Expression) -> int:
    """Text that is put together from many small parts still reads easily."""
    if ir.is_call(value, "concatenate") and value.type is Type.STR:
        return max(map(_size, ir.children(value)))
    return len(list(ir.walk(value)))


def _may_not_arrive(block: ir.Block, variable: ir.Variable) -> bool:
    """Whether a `while`, a jump or a subfunction can run before the last statement reads the variable."""
    passed = list(ir.statements(block[:-1]))
    if any(isinstance(statement, ir.While | ir.Jump) for statement in passed):
        return True
    nodes = (node for statement in (*passed, block[-1]) for head in ir.heads(statement) for node in ir.walk(head))
    calls = (node for node in nodes if isinstance(node, ir.Apply) and node.operation.callee is not None)
    return any(variable not in ir.walk(call) for call in calls)


def _uses(block: ir.Block, variable: ir.Variable, context: Use) -> list[Use]:
    found: list[Use] = []
    for statement in block:
        for head in ir.heads(statement):
            found += uses(head, variable, Use.REPEATEDLY if isinstance(statement, ir.While) else context)
        for inner in ir.blocks(statement):
            found += _uses(
                inner, variable, max(context, Use.SOMETIMES if isinstance(statement, ir.If) else Use.REPEATEDLY)
            )
    return found


def _merged_default(default: ir.Assign, rest: ir.Block) -> ir.Block | None:
    """After `x = a`, write `if c: x = b` as `x = b if c else x`, into which `a` can then be inlined."""
    variable = default.target
    for index, statement in enumerate(rest):
        if variable in ir.writes((statement,)):
            match statement:
                case ir.If(condition, (ir.Assign(_, chosen),), ()):
                    merged = ir.Assign(variable, ir.apply("choose", condition, chosen, variable, item=variable.type))
                    return (default, *rest[:index], merged, *rest[index + 1 :])
            return None
    return None


def _gathered(loop: ir.For, taken: tuple[ir.Variable, ir.Expression] | None) -> ir.Assign | None:
    """A loop that only adds to a total or to the end of a sequence, as one assignment."""
    body, condition = loop.body[bool(taken) :], None
    if len(body) == 1 and isinstance(guard := body[0], ir.If) and not guard.otherwise:
        body, condition = guard.body, guard.value
    if len(body) != 1 or not isinstance(step := body[0], ir.Assign) or not isinstance(call := step.value, ir.Apply):
        return None
    total, name = step.target, call.operation.name
    if len(call.arguments) != 2 or total not in call.arguments[: 2 if name == "add" else 1]:
        return None
    each = call.arguments[call.arguments[0] == total]
    if total in ir.walk(each) or (condition and total in ir.walk(condition)):
        return None
    if name not in ("add", "append") and not (name == "concatenate" and total.type is Type.STR):
        return None
    variables, sources = zip((loop.target, loop.value), *filter(None, [taken]), strict=True)
    parts = ir.Comprehension(each, variables, sources, condition)
    if name == "add":
        return ir.Assign(total, ir.apply("add", total, ir.apply("total", parts)))
    added = parts if name == "append" else ir.apply("join", parts, ir.Literal("", Type.STR))
    return ir.Assign(total, ir.apply("concatenate", total, added, item=call.item))
