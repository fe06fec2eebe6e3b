"""Terms that anyone would look at first: the fields of a text and the summaries of a list. They cost little."""

import re
from collections.abc import Iterator
from dataclasses import replace

from evosynth.core.types import Type
from evosynth.derivation.lines import plus
from evosynth.derivation.scope import Scope
from evosynth.derivation.terms import Argument, Element, Term, call, is_call, lifted, literal, on_numbers
from evosynth.register.variants import Form

_MOST, _MOST_FIELDS, _MOST_MARKS = 24, 6, 3
_CONVINCING = 8
_SUMMARIES = ("size", "total", "lowest", "highest", "mean")
_DIGITS = re.compile(r"-?[0-9]+")
_DECIMAL = re.compile(r"-?[0-9]+(\.[0-9]+)?")
_RUNS = re.compile(r"[0-9]+|[^\W\d_]+")


def with_landmarks(scope: Scope) -> Scope:
    """Only those are added that have a value on every row, and that differ from row to row and from the others."""
    givens = dict(scope.givens)
    own = [term for term in givens if isinstance(term, Argument | Element) and getattr(term, "level", 0) == scope.level]
    seen = {repr(scope.values(term)) for term in own}
    for term in (landmark for given in own for landmark in _landmarks(given, scope)):
        values = scope.values(term)
        if None not in values and repr(values) not in seen and values.count(values[0]) < len(values):
            seen.add(repr(values))
            givens[term] = scope.words(term)[0]
        if len(givens) >= len(scope.givens) + _MOST:
            break
    return replace(scope, givens=givens)


def _landmarks(given: Term, scope: Scope) -> Iterator[Term]:
    if (item := given.type.element) is Type.INT or item is Type.FLOAT:
        summaries = {name: replace(call(name, given, item=item), cost=3) for name in _SUMMARIES}
        yield from summaries.values()
        yield replace(on_numbers("subtract", summaries["highest"], summaries["lowest"]), cost=4)
    if isinstance(given, Element) and is_call(given.source, "positions"):
        whole, item = given.source.operands[0], given.source.variant.item
        yield from (replace(call(name, whole, given, item=item), cost=3) for name in ("drop", "take"))
        yield from (replace(call(name, whole, plus(given, 1), item=item), cost=4) for name in ("drop", "take"))
    if given.type is not Type.STR:
        return
    if isinstance(given, Element):
        yield from (replace(call("item", given, literal(end, Type.INT), item=Type.CHAR), cost=3) for end in (0, -1))
    texts = scope.values(given)
    if len(set(texts)) <= min(_MOST_FIELDS, len(texts) // 3):
        for label in sorted(set(texts)):
            yield replace(call("sequence_equal", given, literal(label, Type.STR), item=Type.CHAR), cost=3)
    fields = list(_fields(given, texts))
    for field in (given, *fields):
        yield field
        values = [each or "" for each in scope.values(field)] if field.type is Type.STR else [""]
        if all(map(_DECIMAL.fullmatch, values)):
            yield replace(call("read_integer" if all(map(_DIGITS.fullmatch, values)) else "read_float", field), cost=2)
    if all(re.search("[0-9]", text) for text in texts):
        digits = replace(lifted("char_is_digit", Form.KEEP, given), cost=3)
        yield from (digits, replace(call("read_integer", digits), cost=4))


def _fields(text: Term, values: list[str]) -> Iterator[Term]:
    marks = [mark for mark in dict.fromkeys("".join(values)) if not mark.isalnum()]
    marks = [mark for mark in marks if 2 * sum(mark in value for value in values) > len(values)]
    layouts = {tuple(run.span() for run in _RUNS.finditer(value)) for value in values}
    if len(layouts) == 1 and len(marks) != 1:
        for start, stop in layouts.pop()[:_MOST_FIELDS]:
            yield replace(
                call("between", text, literal(start, Type.INT), literal(stop, Type.INT), item=Type.CHAR), cost=2
            )
    for mark in marks[:_MOST_MARKS]:
        is_spaced = mark == " " and all(value.split() == value.split(" ") for value in values if value)
        parts = replace(call("words", text) if is_spaced else call("split", text, literal(mark, Type.STR)), cost=2)
        yield parts
        counts = {value.count(mark) + 1 for value in values}
        is_fixed = len(counts) == 1 and max(counts) <= _MOST_FIELDS
        # A few examples may have the same number of fields by chance, and then the last is the likelier meaning.
        last = max(counts) - 1 if len(values) >= _CONVINCING else -1
        for place in (*range(max(counts) - 1), last) if is_fixed else (0, -1):
            yield replace(call("item", parts, literal(place, Type.INT), item=Type.STR), cost=2 if is_fixed else 4)
