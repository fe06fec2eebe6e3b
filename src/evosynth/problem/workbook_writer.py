"""Rows of values as an xlsx workbook, in which text is never a formula, a number or a date."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any

import openpyxl
from openpyxl.cell import WriteOnlyCell

from evosynth.core.errors import InputError
from evosynth.core.types import Value
from evosynth.problem.workbook import MOST_SHEET_ROWS
from evosynth.problem.writers import encode

_MOST_CHARACTERS = 32_767
_EXACT_INTEGERS = 10**15
_UNSPELT = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def workbook_bytes(names: Sequence[str], rows: Sequence[Sequence[Value]]) -> bytes:
    if len(rows) >= MOST_SHEET_ROWS:
        raise InputError(f"a workbook holds {MOST_SHEET_ROWS - 1:,} rows, not {len(rows):,}; write CSV or JSON Lines")
    spelt = [[_spelt(value, number) for value in row] for number, row in enumerate((names, *rows), 1)]
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in spelt:
        sheet.append([_cell(sheet, *each) for each in row])
    book.save(file)
    return file.getvalue()


def _spelt(value: Value, number: int) -> tuple[Value, str]:
    """With its kind of cell. A spreadsheet would round an integer of over 15 digits, so that is text."""
    if value is None or isinstance(value, bool):
        return value, "b"
    if abs(value) < _EXACT_INTEGERS if isinstance(value, int) else isinstance(value, float) and math.isfinite(value):
        return repr(value), "n"
    text = _UNSPELT.sub(lambda match: f"_x{ord(match[0]):04X}_", value if isinstance(value, str) else encode(value))
    if len(text) > _MOST_CHARACTERS:
        raise InputError(f"row {number}: a workbook's cell holds {_MOST_CHARACTERS:,} characters; write JSON Lines")
    return text, "s"


def _cell(sheet: Any, value: Value, kind: str) -> Any:
    if kind == "b":
        return value
    cell = WriteOnlyCell(sheet, value)
    cell.data_type = kind
    if kind == "s":
        cell.number_format = "@"  # so that it stays text when it is edited
    return cell
