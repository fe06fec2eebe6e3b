"""Valid, distinct and telling names for a function's variables."""

import builtins
import itertools
import keyword
import re
import unicodedata
from collections.abc import Iterable, Iterator

from evosynth.core.errors import InputError
from evosynth.core.types import Type
from evosynth.export import ir

MODULES = ("itertools", "math", "statistics")

_ITEMS = {Type.INT: "xyz", Type.FLOAT: "xyz", Type.BOOL: ("flag",), Type.CHAR: "cde", Type.STR: "stu"}
_BY_TYPE = (
    ("number", "amount"),
    ("value", "amount"),
    ("flag",),
    ("char", "letter"),
    ("text", "piece", "rest"),
    ("numbers", "items"),
    ("values", "items"),
    ("flags",),
    ("parts", "pieces"),
)
_BY_OPERATION = {
    "length": ("size",),
    "words": ("words",),
    "total": ("total", "add", "float_add"),
    "count": ("count", "count_true", "occurrences"),
    "index": ("index_of", "first_place", "last_place"),
    "item": ("item", "letter"),
    "smallest": ("lowest", "minimum", "float_minimum"),
    "largest": ("highest", "maximum", "float_maximum"),
    "ordered": ("ascending", "descending", "by_length"),
    "backwards": ("reverse",),
    "totals": ("running_total",),
    "remainder": ("modulo",),
    "quotient": ("floor_divide",),
    "ratio": ("divide", "float_divide"),
    "difference": ("subtract", "float_subtract"),
    "product": ("multiply", "float_multiply"),
    "head": ("take", "before_first", "before_last"),
    "tail": ("drop", "after_first", "after_last"),
    "digits": ("integer_text",),
    "mean": ("mean",),
}
_RANGES = ("range_to", "range_between", "range_by", "positions")


def check_function_name(name: str) -> None:
    if not isinstance(name, str) or identifier(name) != name or keyword.iskeyword(name):
        raise InputError(f"{name!r} cannot be the name of a Python function")
    if name in MODULES or hasattr(builtins, name):
        raise InputError(f"a function named {name!r} would hide Python's own; choose another name")


def identifier(text: str) -> str:
    """The text itself where Python accepts it, else its letters and digits in snake case."""
    text = unicodedata.normalize("NFKC", text)
    if text.isidentifier():
        return text
    kept = "".join(c if f"_{c}".isidentifier() else " " for c in text.lower())
    name = unicodedata.normalize("NFKC", re.sub(" +", "_", kept.strip()))
    return name if name.isidentifier() else f"column_{name}".rstrip("_")


def choose_names(function: ir.Function, reserved: Iterable[str]) -> dict[ir.Variable, str]:
    """`reserved` holds the global names that the function's text needs."""
    taken = {*reserved, *keyword.kwlist, "__debug__"}
    names: dict[ir.Variable, str] = {}

    def claim(variable: ir.Variable, wishes: Iterable[str], unavailable: set[str]) -> None:
        names[variable] = next(name for name in _with_fallbacks(list(wishes)) if name not in unavailable)
        unavailable.add(names[variable])

    for parameter, text in function.parameters.items():
        name = identifier(text)
        claim(parameter, [name] if name in names.values() else [name, f"{name}_"], taken)
    statements = list(ir.statements(function.body))
    read, returned = set(ir.reads(function.body)), ir.heads(function.body[-1])
    for statement in statements:
        if isinstance(statement, ir.Assign) and statement.target not in names:
            claim(statement.target, ["result"] if returned == (statement.target,) else _wishes(statement), taken)
        elif isinstance(statement, ir.For) and statement.target not in names:
            claim(statement.target, _item_wishes(statement.target, statement.value, read), taken)
            if (found := ir.enumerated(statement)) and found[0] not in names:
                claim(found[0], _item_wishes(*found, read), taken)

    def name_items(expression: ir.Expression, around: set[str]) -> None:
        inside = set(around)
        if isinstance(expression, ir.Comprehension):
            for variable, source in zip(expression.variables, expression.sources, strict=True):
                claim(variable, _item_wishes(variable, source, read), inside)
        for child in ir.children(expression):
            name_items(child, inside)

    for statement in statements:
        for head in ir.heads(statement):
            name_items(head, taken)
    return names


def _wishes(assignment: ir.Assign) -> Iterator[str]:
    if ir.is_call(assignment.value, "item", "letter") and isinstance(
        index := ir.children(assignment.value)[1], ir.Literal
    ):
        yield {0: "first", 1: "second", 2: "third", -1: "last"}.get(index.value, "item")
    yield from (name for name, operations in _BY_OPERATION.items() if ir.is_call(assignment.value, *operations))
    if isinstance(assignment.value, ir.Comprehension) and ir.is_call(assignment.value.condition, "char_is_digit"):
        yield "digits"
    yield from _BY_TYPE[assignment.target.type]
    if isinstance(assignment.value, ir.Comprehension):
        yield "kept" if assignment.value.condition else "mapped"
    yield _BY_TYPE[assignment.target.type][0]  # the last wish is the one that gets a number


def _item_wishes(variable: ir.Variable, source: ir.Expression, read: set[ir.Variable]) -> Iterator[str]:
    if variable not in read:
        yield "_"
    if ir.is_call(source, "words", "split"):
        yield "word" if ir.is_call(source, "words") else "part"
    yield from "ijk" if ir.is_call(source, *_RANGES) else _ITEMS[variable.type]


def _with_fallbacks(wishes: list[str]) -> Iterator[str]:
    yield from wishes
    yield from (f"{wishes[-1].rstrip('_')}_{number}" for number in itertools.count(2))
