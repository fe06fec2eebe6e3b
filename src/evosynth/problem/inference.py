"""The type of a column. Where a guess could lose information, the user is asked."""

import re
from collections.abc import Sequence

from evosynth.core.errors import InputError
from evosynth.core.types import Type, Value
from evosynth.problem.cells import (
    BOOLEANS,
    DIGITS,
    GROUPED,
    INTEGER,
    NUMBERS,
    are_integers,
    evident_list,
    first_match,
    is_bracketed,
    is_scalar,
    json_lists,
)
from evosynth.problem.table import Quoted, Spelling, Table, log, shown
from evosynth.problem.values import SCALARS, check_readable, decimal_mark, flaw, marks_fitting

_MISSING = re.compile(r"\s*+(?:|-+|\?|n/?a|null|none|[-+]?(?:nan|inf|infinity)|#[A-Z/0]+[!?]?)\s*", re.IGNORECASE)
_CODE_OR_POWER = re.compile(r"\s*[0-9]+[eE][0-9]+\s*")
_SHORTENED = re.compile(r"-?[1-9][.,][0-9]{1,5}E\+1[1-9]")
_PADDED = re.compile("  ")
_GROUPS = re.compile(r"\+?[0-9]+(?:(?: [0-9]+)+|(?:\.[0-9]+){2,})")
"""As in phone numbers and addresses."""
_WORD = re.compile(r"[^\W\dtTfF]")
"""A quick way to pass over most text."""
_AMOUNT = re.compile(r"[-(]?[$€£¥] ?-?[0-9][0-9.,]*\)?|-?[0-9][0-9.,]*\s?[%$€£¥]|\([0-9][0-9.,]*\)")
# Text in up to this share of a column's cells is taken for a slip. Outputs such as FizzBuzz's mix more freely.
_INPUT_SLIPS = 0.4
_OUTPUT_SLIPS = 0.25


def infer_type(table: Table, column: int, texts: Sequence[int] | None = None) -> Type | None:
    """None for a column of empty lists. For an output, `texts` are the input columns that hold text."""
    check_readable(table, column)
    cells = table.columns[column]
    if table.spelling.is_typed:
        return _common_type(table, column, cells)
    if (flat := json_lists(cells)) is not None:
        return _common_type(table, column, flat)
    if all(map(is_bracketed, cells)) and None not in (lists := list(map(evident_list, cells))):
        return _common_type(table, column, lists)
    if _is_marked_as_text(table, column):
        return Type.STR
    if all(cell.strip().lower() in BOOLEANS for cell in cells):
        return Type.BOOL
    if table.spelling is Spelling.PSB:
        if any(cell != cell.strip() for cell in cells) or not all(map(NUMBERS["."].fullmatch, cells)):
            return Type.STR
    elif texts and _is_cut_from_text(table, column, texts):
        return Type.STR
    is_whole = are_integers(cells)
    if not is_whole and table.spelling is Spelling.TEXT and not _holds_floats(table, column):
        _check_text(table, column, _OUTPUT_SLIPS if texts is not None else _INPUT_SLIPS)
        return Type.STR
    if (row := first_match(_PADDED, cells)) is not None:
        as_text = table.option(column, "str")
        log.warning(
            "%s: the spaces before the number are dropped. To keep them, give %s.", table.locate(row, column), as_text
        )
    return Type.INT if is_whole else Type.FLOAT


def _common_type(table: Table, column: int, values: Sequence[Value]) -> Type | None:
    classes = set(map(type, values))
    is_list = classes == {list}
    if is_list:
        classes = {type(item) for value in values for item in value}
        if not classes:
            return None
    if classes == {int, float}:
        classes = {float}
    if len(classes) == 1 and (kind := SCALARS.get(classes.pop())) is not None:
        return kind.sequence if is_list else kind
    as_text = table.option(column, "str")
    for row, value in enumerate(values):
        if complaint := flaw(value, as_text):
            raise InputError(f"{table.locate(row, column)}: {complaint}")
    first: tuple[int, tuple[bool, Type]] | None = None
    for row, value in enumerate(values):
        for item in value if is_list else [value]:
            family = (type(item) is list, SCALARS.get(float if type(item) is int else type(item), Type.STR))
            first = first or (row, family)
            if family != first[1]:
                other = "" if first[0] == row else f", after {shown(values[first[0]])} in {table.place(first[0])}"
                raise InputError(
                    f"{table.locate(row, column)}: {shown(value)} mixes types{other}; give the column one type"
                )
    raise AssertionError("a column with no flaw and no mixture has a type")


def _is_marked_as_text(table: Table, column: int) -> bool:
    """Quotes around a number say that it is text, unless the separator forced them."""
    cells = table.columns[column]
    if Quoted not in set(map(type, cells)):
        return False
    quoted = [cell for cell in cells if type(cell) is Quoted and (table.separator or "\n") not in cell]
    if not any(not cell or is_scalar(cell) for cell in quoted):
        return False
    if table.spelling is Spelling.TEXT and all(map(marks_fitting, cells)):
        _note_digits(table, column, f"{shown(quoted[0])} is {'quoted' if table.separator else 'stored as text'}")
    return True


def _note_digits(table: Table, column: int, reason: str) -> None:
    option = table.option(column, "int" if are_integers(table.columns[column]) else "float")
    log.warning(
        "%s: column %r is text, since %s. For numbers, give %s.", table.source, table.names[column], reason, option
    )


def _is_cut_from_text(table: Table, column: int, texts: Sequence[int]) -> bool:
    """Digits that are copied out of text, like a part of a phone number, may start with 0 in the next row."""
    cells = table.columns[column]
    for row, cell in enumerate(cells):
        if cell and not marks_fitting(cell):
            return False
        text = " ".join(table.columns[index][row] for index in texts)
        if cell.strip() not in text and (len(cell) < 3 or cell not in re.sub(r"\D", "", text)):
            return False
    if max(len(cell.strip()) for cell in cells) < 2:
        return False
    _note_digits(table, column, "its digits are copied from the input")
    return True


def _holds_floats(table: Table, column: int) -> bool:
    """Refuses numbers that have two readings."""
    cells = table.columns[column]
    is_pointed = all(map(NUMBERS["."].fullmatch, cells))
    if all(cell.endswith(".") for cell in cells):  # 1. and 2. number a list
        return False
    if not (is_pointed or all(map(NUMBERS[","].fullmatch, cells)) or all(map(marks_fitting, cells))):
        return False
    others = [(row, cell) for row, cell in enumerate(cells) if not INTEGER.fullmatch(cell)]

    def ask(row: int, doubt: str, *hints: str) -> InputError:
        options = " or ".join(table.option(column, hint) for hint in (*hints, "str"))
        return InputError(f"{table.locate(row, column)}: {shown(cells[row])} {doubt}; say which with {options}")

    if all(_CODE_OR_POWER.fullmatch(cell) for _, cell in others):
        raise ask(others[0][0], "may be a number or a code", "float")
    if len(others) < len(cells) and all(_SHORTENED.fullmatch(cell) for _, cell in others):
        raise ask(others[0][0], "may be a float, or an integer that a spreadsheet cut short", "float")
    if is_pointed and table.separator != ";":
        return True
    mark = decimal_mark(table, column)
    if table.separator != ";" and all(map(_GROUPS.fullmatch, cells)):
        return False
    for row, cell in others:
        if mark is not None and NUMBERS[mark].fullmatch(cell):
            continue
        if not any(pattern.fullmatch(cell) for pattern in GROUPED.values()):
            raise InputError(
                f"{table.locate(row, column)}: {shown(cell)} does not share its decimal mark with the rest; "
                f"use one mark throughout, or give {table.option(column, 'str')}"
            )
        if mark is None and table.separator == ";":
            raise ask(row, "may have a thousands separator or a decimal mark", "int", "float")
        is_whole = not any((mark or ".") in cell for cell in cells)
        raise ask(row, "may be text or have a thousands separator", "int" if is_whole else "float")
    if mark == "," and table.separator == ",":
        raise ask(others[0][0], "may be text or have a decimal comma", "float")
    return True


def _check_text(table: Table, column: int, slips: float) -> None:
    """Refuses a column that is text only through a gap or a slip, and says so where that is possible."""
    cells, name = table.columns[column], table.names[column]
    strays = [
        row
        for row, cell in enumerate(cells)
        if _WORD.match(cell) or not (is_scalar(cell) or evident_list(cell) is not None)
    ]
    if not strays:
        strays = [row for row, cell in enumerate(cells) if _family(cell) != _family(cells[0])]
    if not strays or len(strays) == len(cells):
        if all(map(_AMOUNT.fullmatch, cells)):
            log.warning("%s: %s is read as text. For a number, remove its symbol.", table.locate(0, column), cells[0])
        return
    words = [row for row in strays if not DIGITS.fullmatch(cells[row]) or is_scalar(cells[row])]
    row = (words or strays)[0]
    found = f"{table.locate(row, column)}: {shown(cells[row]) if cells[row] else 'an empty cell'}"
    is_gap = all(_MISSING.fullmatch(cells[row]) or cells[row].strip() == name for row in strays)
    is_slip = len(words) == len(strays) <= slips * len(cells)
    if (is_gap or is_slip) and table.spelling is Spelling.TEXT:
        usual = _family(cells[min(set(range(len(strays) + 1)) - set(strays))])
        raise InputError(
            f"{found} is among {usual}; correct it or delete the row, or for text give {table.option(column, 'str')}"
        )
    if 2 * len(strays) <= len(cells) or not words:
        log.warning("%s makes the whole column text.", found)


def _family(cell: str) -> str:
    return "lists" if is_bracketed(cell) else "booleans" if cell.strip().lower() in BOOLEANS else "numbers"
