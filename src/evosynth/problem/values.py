"""A column's cells as values of exactly one type."""

import contextlib
import itertools
import math
from collections.abc import Sequence

from evosynth.core.errors import InputError
from evosynth.core.types import Type, Value, is_value
from evosynth.problem.cells import (
    BOOLEANS,
    GROUPED,
    INTEGER,
    NUMBERS,
    are_integers,
    evident_list,
    exact_integer,
    json_lists,
    read_cell,
)
from evosynth.problem.limits import MOST_ITEMS
from evosynth.problem.table import Spelling, Table, Unreadable, shown

SCALARS = {int: Type.INT, float: Type.FLOAT, bool: Type.BOOL, str: Type.STR}
_WANTED = {
    Type.INT: "an integer",
    Type.FLOAT: "a number",
    Type.BOOL: "true or false",
    Type.CHAR: "one character",
    Type.STR: "a string",
    Type.INTS: "a list of integers, such as [1, 2]",
    Type.FLOATS: "a list of numbers, such as [1.5, 2]",
    Type.BOOLS: "a list of booleans, such as [true, false]",
    Type.STRS: 'a list of strings, such as ["a", "b"]',
}


def check_readable(table: Table, column: int) -> None:
    cells = table.columns[column]
    if Unreadable in set(map(type, cells)):
        row = [type(cell) for cell in cells].index(Unreadable)
        raise InputError(f"{table.locate(row, column)}: {cells[row]}")


def column_values(table: Table, column: int, kind: Type) -> Sequence[Value]:
    check_readable(table, column)
    cells = table.columns[column]
    is_number = kind in (Type.INT, Type.FLOAT) and not table.spelling.is_typed
    mark = "."
    if is_number and any(map("".join(cells).__contains__, ",.")):
        mark = decimal_mark(table, column) or _presumed_mark(table, cells, kind)
    if (quick := _plain_values(table, cells, kind, mark)) is not None:
        return quick
    values = []
    for row, cell in enumerate(cells):
        value = cell
        try:
            value = _parsed(cell, kind, table.spelling, mark)
            values.append(_exactly(value, kind))
        except (ValueError, OverflowError):
            as_text = table.option(column, "str")
            complaint = flaw(value, as_text) or f"{shown(cell)} is not {_WANTED[kind]}; correct it"
            if kind is Type.INT and isinstance(value, str) and len(value) > 19 and INTEGER.fullmatch(value):
                complaint = _too_large(value, as_text)  # Python refuses to parse the longest
            raise InputError(f"{table.locate(row, column)}: {complaint}") from None
    return values


def flaw(value: object, as_text: str) -> str | None:
    """What no type can hold, and what to do about it. `as_text` is the option that would make the column text."""
    if isinstance(value, str | list) and len(value) > MOST_ITEMS:
        return f"{len(value):,} characters or items, and the limit is {MOST_ITEMS:,}; use a shorter example"
    if isinstance(value, list):
        if any(isinstance(item, list) for item in value):
            return f"lists cannot be nested; use a column for each inner list, or if this is text give {as_text}"
        return next(filter(None, (flaw(item, as_text) for item in value)), None)
    if value is None:
        return "a value is missing; fill it in, or delete the row"
    if type(value) not in SCALARS:
        return f"{shown(value)} is not an integer, float, boolean, string or list of those; convert it to one"
    if isinstance(value, float) and not math.isfinite(value):
        return f"{value} is not a finite number; correct it, or delete the row"
    if type(value) is int and not is_value(value, Type.INT):
        return _too_large(value, as_text)
    return None


def _too_large(value: object, as_text: str) -> str:
    return f"{shown(value)} does not fit in 64 bits; if the digits are text, give {as_text}"


def decimal_mark(table: Table, column: int) -> str | None:
    """The mark that the column shows beyond doubt, or else that the other columns of numbers do."""
    if own := _evident_marks(table.columns[column]):
        return min(own)
    marks = set().union(*map(_evident_marks, table.columns))
    return marks.pop() if len(marks) == 1 else None


def marks_fitting(cell: str) -> set[str]:
    """The decimal marks under which the cell is a number."""
    return {mark for mark in ".," if NUMBERS[mark].fullmatch(cell) or GROUPED[mark].fullmatch(cell)}


def _evident_marks(cells: Sequence[str]) -> set[str]:
    if are_integers(cells):
        return set()
    for mark, pattern in NUMBERS.items():
        if all(map(pattern.fullmatch, cells)):
            return {mark} if any(len(marks_fitting(cell)) == 1 for cell in cells) else set()
    marks: set[str] = set()
    for cell in filter(None, cells):
        if not (fitting := marks_fitting(cell)):
            return set()
        if len(fitting) == 1:
            marks |= fitting
    return marks if len(marks) == 1 else set()


def _presumed_mark(table: Table, cells: Sequence[str], kind: Type) -> str:
    """With semicolons, 1.234 and 1,234 are both in use: a fraction in a float, and thousands in an integer."""
    if table.separator != ";":
        return "."
    return "," if any("," in cell for cell in cells) == (kind is Type.FLOAT) else "."


def _plain_values(table: Table, cells: Sequence[Value], kind: Type, mark: str) -> Sequence[Value] | None:
    """The usual columns, without a Python call for each cell."""
    values: Sequence[Value] | None = None
    with contextlib.suppress(ValueError, KeyError):
        if table.spelling.is_typed:
            values = cells
        elif kind > Type.STR:
            values = json_lists(cells)
        elif kind is Type.STR and table.spelling is Spelling.TEXT:
            values = list(map(str, cells))
        elif kind is Type.BOOL:
            values = list(map(BOOLEANS.__getitem__, map(str.lower, cells)))
        elif kind is Type.INT and are_integers(cells):
            values = list(map(int, cells))
        elif kind is Type.FLOAT and all(map(NUMBERS[mark].fullmatch, cells)):
            values = [float(cell.replace(mark, ".")) for cell in cells]
    return values if values is not None and _are_exactly(values, kind) else None


def _are_exactly(values: Sequence[Value], kind: Type) -> bool:
    classes = set(map(type, values))
    if kind > Type.STR and (element := kind.element) is not None:
        if classes != {list} or max(map(len, values)) > MOST_ITEMS:
            return False
        return _are_exactly(list(itertools.chain.from_iterable(values)), element)
    if set(map(SCALARS.get, classes)) != {kind}:
        return False
    if kind is Type.STR:
        return max(map(len, values)) <= MOST_ITEMS
    if kind is Type.FLOAT:
        return all(map(math.isfinite, values))
    return is_value(min(values), kind) and is_value(max(values), kind)


def _parsed(cell: Value, kind: Type, spelling: Spelling, mark: str) -> Value:
    if spelling is Spelling.JSON and kind is Type.STR and type(cell) is int:
        return str(cell)
    if spelling is Spelling.PYTHON or not isinstance(cell, str):
        return cell
    if spelling is Spelling.PSB and kind is Type.STR:
        return cell.replace("\\n", "\n")
    if kind > Type.STR and (items := evident_list(cell)) is not None:
        is_text_of_others = kind is Type.STRS and not all(isinstance(item, str | list) for item in items)
        if not is_text_of_others:
            return items
    return read_cell(cell, kind, mark)


def _exactly(value: Value, kind: Type) -> Value:
    if isinstance(value, str | list) and len(value) > MOST_ITEMS:
        raise ValueError
    if isinstance(value, list) and kind > Type.STR and (element := kind.element) is not None:
        if element is Type.INT and set(map(type, value)) == {int} and max(map(int.bit_length, value)) < 64:
            return value
        return [_exactly(item, element) for item in value]
    if kind is Type.FLOAT and type(value) is int:
        value = float(value)
    elif kind is Type.INT and type(value) is float:
        value = exact_integer(value)
    if not is_value(value, kind):
        raise ValueError
    return value
