"""Values that come from a user's code or keyboard during a run, held to a signature that is already known."""

import ast
import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from evosynth.core.errors import InputError
from evosynth.core.types import Column, Signature, Type, Value
from evosynth.problem.examples import Example, Examples
from evosynth.problem.objects import python_table
from evosynth.problem.table import Spelling, Table, shown
from evosynth.problem.values import column_values

Inputs: TypeAlias = tuple[Value, ...]


def typed_rows(rows: Sequence[Any], columns: Sequence[Column], source: str) -> list[tuple[Value, ...]]:
    """In each row a tuple means several values, and anything else is one."""
    spread = [tuple(row) if len(columns) > 1 and isinstance(row, list) else row for row in rows]
    for number, row in enumerate(spread, 1):
        if (len(row) if isinstance(row, tuple) else 1) != len(columns):
            names = ", ".join(column.name for column in columns)
            raise InputError(f"{source}, row {number}: {shown(row)} is not one value for each of: {names}")
    return _typed(python_table([(row, ()) for row in spread])[0], range(len(columns)), columns, source) if rows else []


def python_inputs(given: Any, signature: Signature) -> list[Inputs]:
    """From rows, dicts, a data frame or an array. Columns that have names are found by name."""
    columns, source = signature.inputs, "the inputs"
    rows = None if hasattr(given, "columns") else given.tolist() if hasattr(given, "tolist") else list(given)
    if rows == []:
        raise InputError(f"{source}: there are none")
    if rows is not None and not isinstance(rows[0], Mapping):
        is_table = getattr(given, "ndim", 1) == 2 and columns[0].type <= Type.STR
        return typed_rows(list(map(tuple, rows)) if is_table else rows, columns, source)
    table = python_table(given if rows is None else rows)[0]
    for column in columns:
        if column.name not in table.names:
            raise InputError(f"{source}: no column is called {column.name!r}")
    return _typed(table, [table.names.index(column.name) for column in columns], columns, source)


def _typed(table: Table, places: Sequence[int], columns: Sequence[Column], source: str) -> list[tuple[Value, ...]]:
    cells = [table.columns[place] for place in places]
    table = replace(table, source=source, unit="row", names=[column.name for column in columns], columns=cells)
    return list(zip(*(column_values(table, at, column.type) for at, column in enumerate(columns)), strict=True))


def typed_text(text: str, column: Column) -> Value:
    """As a cell of a file is read, except that text may also be quoted as in Python."""
    if column.type is Type.STR:
        with contextlib.suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            if text.startswith(("'", '"')) and isinstance(quoted := ast.literal_eval(text), str):
                return quoted
        return text
    try:
        return column_values(Table("", [column.name], [[text.strip()]], [1], Spelling.TEXT), 0, column.type)[0]
    except InputError:
        raise InputError(f"{shown(text)} is not of the type {column.type.hint}") from None


def unlabelled(signature: Signature, inputs: Sequence[Inputs]) -> Examples:
    """For a machine to run. The outputs only hold their places."""
    blank = tuple(column.type.zero for column in signature.outputs)
    return Examples(signature, [Example(row, blank) for row in inputs])


def as_row(output: Value) -> tuple[Value, ...]:
    return output if isinstance(output, tuple) else (output,)


def as_result(outputs: tuple[Value, ...]) -> Value:
    """What a function returns."""
    return outputs[0] if len(outputs) == 1 else outputs
