"""An xlsx workbook's cells, as the text that a CSV file would hold."""

import datetime
import io
import itertools
import re
import warnings
import zipfile
from collections.abc import Iterator, Sequence
from typing import Any

from evosynth.core.errors import InputError
from evosynth.problem.cells import BOOLEANS
from evosynth.problem.grid import SAMPLE_ROWS, grid_table, split_header
from evosynth.problem.limits import MOST_BYTES, limited, too_large
from evosynth.problem.table import Quoted, Record, Spelling, Table, Unreadable, log

_DATE = Unreadable("the cell is a date or time, whose spelling the file does not fix; enter it as text")
_UNCALCULATED = Unreadable("the formula has no saved result; open the file in a spreadsheet and save it again")
MOST_SHEET_ROWS = 2**20


def workbook_table(source: str, data: bytes, most: int, expected: Sequence[str], headerless: bool) -> Table:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which do not matter here
            rows = _read_rows(source, data)
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever its zip and XML parsers raise
        raise InputError(f"{source} is not a readable xlsx workbook ({error}); save it as xlsx or CSV") from None
    header, below = split_header(source, iter(rows), expected, headerless)
    width = len(header[1])
    filled = ((number, [*cells, *[""] * (width - len(cells))]) for number, cells in below)
    return grid_table(source, header, filled, Spelling.TEXT, most)


def _read_rows(source: str, data: bytes) -> list[Record]:
    import openpyxl

    if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MOST_BYTES:
        raise too_large(source)
    book = openpyxl.load_workbook(io.BytesIO(data), read_only=True)
    visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    sheets = [sheet for sheet in visible if _holds_table(sheet)] or visible[:1]
    if not sheets:
        return []
    sheet = next((sheet for sheet in sheets if sheet is book.active), sheets[0])
    if len(sheets) > 1:
        log.warning("%s has several sheets. Reading %r; for another, save the file with it open.", source, sheet.title)
    rows = limited(([_text(cell) for cell in row] for row in _rows(sheet)), MOST_SHEET_ROWS, source)
    if any(_UNCALCULATED in row for row in rows):
        # openpyxl gives either the formulas or their saved results, and a missing result looks like an empty cell.
        results = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)[sheet.title]
        for row, cells in zip(rows, _rows(results), strict=True):
            for index, cell in enumerate(cells):
                if row[index] is _UNCALCULATED and (cell.value is not None or cell.data_type == "str"):
                    row[index] = _text(cell)
    return list(enumerate(rows, 1))


def _holds_table(sheet: Any) -> bool:
    """Unlike a cover sheet, it has at least two rows of several cells."""
    rows = itertools.islice(_rows(sheet), SAMPLE_ROWS)
    return sum(sum(cell.value is not None for cell in row) > 1 for row in rows) > 1


def _rows(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some programs state a wrong size
    return sheet.iter_rows()


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "f":
        return _UNCALCULATED
    if cell.data_type == "e":
        return Unreadable(f"the cell holds the error {value}; correct it, or delete the row")
    if isinstance(value, str):
        from openpyxl.utils.escape import unescape

        return value if value.strip().lower() in BOOLEANS or not value else Quoted(unescape(value))
    if isinstance(value, bool):
        return str(value).upper()
    style = cell.number_format.replace("\\", "").lower()
    if isinstance(value, int | float):
        is_code = isinstance(value, int) and value >= 0 and re.fullmatch("00+", style)
        return Quoted(str(value).zfill(len(style))) if is_code else repr(value)
    if isinstance(value, datetime.date) and style.removesuffix(";@") == "yyyy-mm-dd":
        return value.isoformat()[:10]
    return _DATE
