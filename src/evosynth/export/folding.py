"""Rules that make one expression plainer and keep its value and its faults."""

from dataclasses import replace

from evosynth.core.types import Type
from evosynth.export import ir
from evosynth.export.effects import Use, is_atom, may_inline, may_raise, uses

_OPPOSITES = {"equal": "unequal", "unequal": "equal"}
_REVERSED_OPPOSITES = {
    "less": "at_most",
    "at_most": "less",
    "float_less": "float_at_most",
    "float_at_most": "float_less",
}
_OTHER_SIGN = {"add": "subtract", "subtract": "add", "float_add": "float_subtract", "float_subtract": "float_add"}
_SYMMETRIC = {
    *("add", "float_add", "multiply", "float_multiply", "equal", "unequal", "float_equal", "sequence_equal"),
    *("bit_and", "bit_or", "bit_xor", "minimum", "maximum", "gcd", "lcm", "distance"),
}
_NEUTRAL = {"add": 0, "subtract": 0, "multiply": 1, "floor_divide": 1, "power": 1, "drop": 0, "stride": 1}
_CONSTANT_FOLDED = (
    "add",
    "subtract",
    "negate",
    "to_float",
    "float_negate",
    "singleton",
    "concatenate",
    "append",
    "prepend",
)
_SMALL = 2**31


def fold(expression: ir.Expression) -> ir.Expression:
    return ir.rewrite(expression, _fold_node)


def negated(condition: ir.Expression) -> ir.Expression:
    if isinstance(condition, ir.Apply):
        name = condition.operation.name
        if name == "negation":
            return condition.arguments[0]
        if name in _OPPOSITES:
            return ir.apply(_OPPOSITES[name], *condition.arguments, item=condition.item)
        if name in _REVERSED_OPPOSITES:
            return ir.apply(_REVERSED_OPPOSITES[name], *condition.arguments[::-1], item=condition.item)
    return ir.apply("negation", condition)


def _fold_node(node: ir.Expression) -> ir.Expression:
    if isinstance(node, ir.Comprehension):
        return _fused(node)
    if not isinstance(node, ir.Apply):
        return node
    name, (first, *rest) = node.operation.name, node.arguments
    if name == "copy":
        return first
    if name == "negation":
        return negated(first)
    if name == "choose":
        return _choice(node)
    if name in ("join_two", "surround", "integer_in_text"):
        middle = rest[0] if rest[0].type is Type.STR else ir.apply("integer_text", rest[0])
        front = _fold_node(ir.apply("concatenate", first, middle, item=Type.CHAR))
        return _fold_node(ir.apply("concatenate", front, rest[1], item=Type.CHAR))
    if name == "compress":
        unused = min(0, *(part.number for part in ir.walk(node) if isinstance(part, ir.Variable)), 0) - 2
        item, kept = ir.Variable(unused, node.item), ir.Variable(unused + 1, Type.BOOL)
        return _fused(ir.Comprehension(item, (item, kept), node.arguments, kept))
    if name == "size" and isinstance(first, ir.Comprehension) and first.condition and is_atom(first.element):
        return ir.apply("count_true", ir.Comprehension(first.condition, first.variables, first.sources))
    if name == "total" and isinstance(first, ir.Comprehension) and ir.is_call(first.element, "truth_value"):
        truths = ir.Comprehension(ir.children(first.element)[0], first.variables, first.sources, first.condition)
        return ir.apply("count_true", truths)
    if name == "total" and isinstance(first, ir.Comprehension) and (filtered := _without_zeros(first)):
        return ir.apply("total", filtered)
    if name == "join_integers" and isinstance(first, ir.Comprehension):
        return ir.apply("join", replace(first, element=ir.apply("integer_text", first.element)), rest[0])
    values = [argument.value for argument in node.arguments if isinstance(argument, ir.Literal)]
    if len(values) == len(node.arguments):
        return _evaluated(node, values)
    if name in _SYMMETRIC and _goes_after(first, rest[0]):
        return _fold_node(ir.Apply(node.operation, node.item, node.arguments[::-1]))
    if name == "concatenate" and isinstance(first, ir.Literal) and not first.value:
        return rest[0]
    if name == "concatenate" and node.item is not Type.CHAR and _is_display(first) and _is_display(rest[0]):
        *others, last = ir.children(rest[0])
        whole = _fold_node(ir.apply(name, first, *others, item=node.item)) if others else first
        return ir.apply("append", whole, last, item=node.item)
    if name == "concatenate" and node.item is Type.CHAR and (ending := _shared_ending(first, rest[0])):
        return ending
    if name == "subtract" and first == ir.Literal(0, Type.INT):
        return ir.apply("negate", rest[0])
    if name == "contains" and node.item is Type.CHAR and isinstance(rest[0], ir.Literal) and len(rest[0].value) == 1:
        return _fold_node(ir.apply("equal", first, ir.Literal(rest[0].value, Type.CHAR), item=Type.CHAR))
    if name == "equal" and ir.is_call(first, "first_place") and rest == [ir.Literal(0, Type.INT)]:
        return ir.apply("starts_with", *ir.children(first))
    if len(rest) == 1 and isinstance(rest[0], ir.Literal) and name not in ("less", "at_most"):
        return _with_literal(node, first, rest[0])
    if name in ("less", "at_most") and node.item is Type.INT:
        if ir.is_call(first, "subtract") and rest == [ir.Literal(0, Type.INT)]:
            return _fold_node(ir.apply(name, *ir.children(first)))
        if ir.is_call(rest[0], "subtract") and first == ir.Literal(0, Type.INT):
            return _fold_node(ir.apply(name, *ir.children(rest[0])[::-1]))
        return _with_rounder_bound(node)
    if name in ("add", "float_add") and rest == [first]:
        return ir.apply(name.replace("add", "multiply"), first, ir.Literal(first.type.zero + 2, first.type))
    if name == "multiply" and rest == [first]:
        return ir.apply("power", first, ir.Literal(2, Type.INT))
    if name in ("between", "range_between") and node.arguments[-2] == ir.Literal(0, Type.INT):
        return ir.apply("take", first, rest[1], item=node.item) if name == "between" else ir.apply("range_to", rest[0])
    return node


def _without_zeros(terms: ir.Comprehension) -> ir.Comprehension | None:
    """`x if c else 0 for x in xs` as `x for x in xs if c`, for a sum."""
    if terms.condition is None and ir.is_call(terms.element, "choose"):
        test, chosen, other = ir.children(terms.element)
        if other == ir.Literal(0, Type.INT):
            return replace(terms, element=chosen, condition=test)
    return None


def _shared_ending(text: ir.Expression, end: ir.Expression) -> ir.Expression | None:
    """`("A" if early else "P") + "M"` as a choice of whole words."""
    if ir.is_call(text, "concatenate") and (last := _shared_ending(ir.children(text)[1], end)):
        return ir.apply("concatenate", ir.children(text)[0], last, item=Type.CHAR)
    if ir.is_call(text, "choose") and isinstance(end, ir.Literal) and len(end.value) < 4 and end.value.isalpha():
        test, *parts = ir.children(text)
        words = [ir.Literal(part.value + end.value, Type.STR) for part in parts if isinstance(part, ir.Literal)]
        return ir.apply("choose", test, *words, item=Type.STR) if len(words) == 2 else None
    return None


def _is_display(node: ir.Expression) -> bool:
    """Whether it is written as items between brackets."""
    return ir.is_call(node, "singleton") or (ir.is_call(node, "append") and _is_display(ir.children(node)[0]))


def _goes_after(a: ir.Expression, b: ir.Expression) -> bool:
    """Of two operands that may change places, a literal goes last, and variables go in their order."""
    if isinstance(a, ir.Variable) and isinstance(b, ir.Variable):
        return a.number > b.number
    return isinstance(a, ir.Literal)


def _with_rounder_bound(comparison: ir.Apply) -> ir.Expression:
    """`n <= 999` as `n < 1000`."""
    is_strict = comparison.operation.name == "less"
    for side, bound in enumerate(comparison.arguments):
        if isinstance(bound, ir.Literal) and abs(bound.value) < _SMALL:
            other = ir.Literal(bound.value + (1 if bool(side) != is_strict else -1), Type.INT)
            if other.value % 10 == 0:
                operands = (comparison.arguments[0], other) if side else (other, comparison.arguments[1])
                return ir.apply("at_most" if is_strict else "less", *operands)
    return comparison


def _with_literal(node: ir.Apply, value: ir.Expression, constant: ir.Literal) -> ir.Expression:
    name = node.operation.name
    if _NEUTRAL.get(name) == constant.value or (name == "concatenate" and not constant.value):
        return value
    if name in ("equal", "unequal") and constant.type is Type.BOOL:
        return value if constant.value == (name == "equal") else negated(value)
    if name == "stride" and constant.value == -1:
        return ir.apply("reverse", value, item=node.item)
    if name in _OTHER_SIGN and -(2**63) < constant.value < 0:
        return _fold_node(ir.apply(_OTHER_SIGN[name], value, ir.Literal(-constant.value, constant.type)))
    if name in ("add", "subtract") and isinstance(value, ir.Apply) and ir.is_call(value, "add", "subtract"):
        inner = value.arguments[1]
        if isinstance(inner, ir.Literal) and max(abs(inner.value), constant.value) < _SMALL:
            total = sum(
                k.value if ir.is_call(step, "add") else -k.value for step, k in ((value, inner), (node, constant))
            )
            return _fold_node(ir.apply("add", value.arguments[0], ir.Literal(total, Type.INT)))
    return node


def _evaluated(node: ir.Apply, values: list[object]) -> ir.Expression:
    if node.operation.name not in _CONSTANT_FOLDED:
        return node
    names = (parameter.name for parameter in node.operation.parameters)
    scope = {
        name: list(value) if isinstance(value, tuple) else value for name, value in zip(names, values, strict=True)
    }
    # The text is the operation's own spelling; the values only fill its names.
    value = eval(node.operation.spelling(node.item), {}, scope)
    return node if node.type in (Type.INT, Type.FLOAT) and abs(value) >= _SMALL else ir.literal(value, node.type)


def _choice(node: ir.Apply) -> ir.Expression:
    condition, chosen, other = node.arguments
    if isinstance(condition, ir.Literal):
        return chosen if condition.value else other
    if condition in (chosen, other):
        return ir.apply("both", condition, chosen) if condition == other else ir.apply("either", condition, other)
    if ir.is_call(condition, "negation") and not ir.is_call(
        ir.children(condition)[0], "contains", "occurs", "is_multiple"
    ):
        return _choice(ir.apply("choose", negated(condition), other, chosen, item=node.item))
    if node.item is Type.BOOL and isinstance(other, ir.Literal):
        if isinstance(chosen, ir.Literal) and chosen != other:
            return condition if chosen.value else negated(condition)
        return ir.apply("either", negated(condition), chosen) if other.value else ir.apply("both", condition, chosen)
    if node.item is Type.BOOL and isinstance(chosen, ir.Literal):
        return ir.apply("either", condition, other) if chosen.value else ir.apply("both", negated(condition), other)
    if ir.is_call(chosen, "choose") and not ir.is_call(other, "choose"):  # a chain reads best in the else part
        return ir.apply("choose", negated(condition), other, chosen, item=node.item)
    return node


def _fused(outer: ir.Comprehension) -> ir.Expression:
    """Merge equal sources, and pull comprehensions among the sources into this one."""
    for later, source in enumerate(outer.sources):
        earlier = outer.sources.index(source)
        if earlier < later:
            return _fused(_replaced(outer, later, outer.variables[earlier], None))
    for index, inner in enumerate(outer.sources):
        if isinstance(inner, ir.Comprehension) and _may_fuse(outer, index, inner):
            return _fused(_replaced(outer, index, inner.element, inner))
    if outer.condition is None and outer.variables == (outer.element,):
        return outer.sources[0]
    if len(outer.sources) == 2 and not isinstance(outer.sources[0], ir.Literal) and _goes_after(*outer.sources):
        return ir.Comprehension(outer.element, outer.variables[::-1], outer.sources[::-1], outer.condition)
    return outer


def _may_fuse(outer: ir.Comprehension, index: int, inner: ir.Comprehension) -> bool:
    others = [source for place, source in enumerate(outer.sources) if place != index]
    if others and inner.condition:
        return False
    variable = outer.variables[index]
    found = list(uses(outer.condition, variable)) if outer.condition else []
    found += uses(outer.element, variable, Use.SOMETIMES if outer.condition else Use.ALWAYS)
    if may_raise(inner.element) and any(_roots(other) != _roots(inner) for other in others):
        return False  # a shorter source would end the loop before the fault
    is_small = len(found) == 2 and not may_raise(inner.element) and all(map(is_atom, ir.children(inner.element)))
    return may_inline(inner.element, found) or (is_small and Use.REPEATEDLY not in found)


def _roots(source: ir.Expression) -> set[ir.Expression]:
    """The sequences whose shortest length is that of the source."""
    if isinstance(source, ir.Comprehension) and source.condition is None:
        return set().union(*map(_roots, source.sources))
    return {source}


def _replaced(
    outer: ir.Comprehension, index: int, value: ir.Expression, inner: ir.Comprehension | None
) -> ir.Comprehension:
    """Without one of its sources, and with that source's own sources, if it has any, in its place."""
    values = {outer.variables[index]: value}
    condition = outer.condition and fold(ir.substitute(outer.condition, values))
    if inner and inner.condition:
        condition = ir.apply("both", inner.condition, condition) if condition else inner.condition
    return ir.Comprehension(
        fold(ir.substitute(outer.element, values)),
        (*outer.variables[:index], *(inner.variables if inner else ()), *outer.variables[index + 1 :]),
        (*outer.sources[:index], *(inner.sources if inner else ()), *outer.sources[index + 1 :]),
        condition,
    )
