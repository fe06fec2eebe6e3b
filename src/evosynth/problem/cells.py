"""How numbers, booleans and lists are spelt in a cell of text. A cell that cannot be read raises ValueError."""

import ast
import itertools
import json
import re
import warnings
from collections.abc import Sequence

from evosynth.core.types import Type, Value

_EXPONENT = r"(?:[eE][-+]?[0-9]+)?"
_WHOLE = r"(?:0|[1-9][0-9]*)"
_GAPS = " '’_\u00a0\u202f"

INTEGER = re.compile(rf"\s*[-−]?{_WHOLE}\s*")
NUMBERS = {mark: re.compile(rf"\s*[-−]?(?:{_WHOLE}(?:[{mark}][0-9]*)?|[{mark}][0-9]+){_EXPONENT}\s*") for mark in ".,"}
"""By decimal mark, the spellings that lose nothing by being numbers. 007 and +44 are not among them."""
GROUPED = {
    mark: re.compile(rf"\s*[-−+]?[1-9][0-9]{{0,2}}([{others}])[0-9]{{3}}(?:\1[0-9]{{3}})*(?:[{mark}][0-9]+)?\s*")
    for mark, others in ((".", f",{_GAPS}"), (",", f".{_GAPS}"))
}
"""By decimal mark, numbers with thousands separators."""
DIGITS = re.compile(rf"\s*[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+){_EXPONENT}\s*")
"""Whatever can be a number when the column is known to hold numbers."""
BOOLEANS = {"true": True, "false": False}

_STATED_BOOLEANS = BOOLEANS | {"yes": True, "no": False, "1": True, "0": False}
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'"""
_STRING_OR_REST = re.compile(rf"(?<![^\s,;])(?:{_STRING}|[\"'].*)", re.DOTALL)
_SPACED_INTEGERS = re.compile(rf"\[(?:-?{_WHOLE} )++-?{_WHOLE}\]")
_ITEMS = {
    gap: re.compile(rf"\s*+({_STRING}|[^{gap}\"'\[\]][^{gap}\[\]]*+)(?:\s*+\Z|\s*[{gap}])", re.DOTALL)
    for gap in (",", ";", r"\s")
}
_BARE_INTEGERS = re.compile(rf"(?:-?{_WHOLE},)*+")
_FLAT_LIST = re.compile(r'\[(?:[^\[\]"]++|"(?:[^"\\]++|\\.)*+")*+\]')
_JSON = json.JSONDecoder(strict=False)


def read_cell(cell: str, kind: Type, mark: str = ".") -> Value:
    """The cell as a value of a known type, where `mark` is the decimal mark."""
    if kind in (Type.STR, Type.CHAR):
        return str(cell)
    if kind is Type.BOOL:
        if (word := cell.strip().lower()) not in _STATED_BOOLEANS:
            raise ValueError(cell)
        return _STATED_BOOLEANS[word]
    if kind.element is None:
        return _read_number(cell, kind, mark)
    inner = cell.strip()[1:-1] if is_bracketed(cell) else cell
    if not cell.strip():
        raise ValueError(cell)
    items = _split(inner)
    if kind is Type.STRS:
        return [_unquote(item) if item[0] in "\"'" else item for item in items]
    return [read_cell(item, kind.element, _item_mark(item)) for item in items]


def is_bracketed(cell: str) -> bool:
    cell = cell.strip()
    return cell.startswith("[") and cell.endswith("]")


def evident_list(cell: str) -> list[Value] | None:
    """The list, if the cell is one beyond doubt: `[1 2]` and `['a']` are, and `[draft]` is text."""
    if not is_bracketed(cell):
        return None
    try:
        return _JSON.decode(cell.replace(" ", ",") if _SPACED_INTEGERS.fullmatch(cell) else cell)
    except (ValueError, RecursionError):
        pass
    try:
        return [_evident_item(item) for item in _split(cell.strip()[1:-1])]
    except ValueError:
        return None


def json_lists(cells: Sequence[str]) -> list[list[Value]] | None:
    """Each cell's `evident_list`, all read at once, if every one is a flat list in JSON."""
    try:
        return _JSON.decode(f"[{','.join(cells)}]") if all(map(_FLAT_LIST.fullmatch, cells)) else None
    except (ValueError, RecursionError):
        return None


def are_integers(cells: Sequence[str]) -> bool:
    """Whether each is an `INTEGER`. Bare digits are told by one match for the whole column."""
    if not cells or not INTEGER.fullmatch(cells[0]):
        return not cells
    joined = ",".join(cells) + ","
    is_bare = joined.count(",") == len(cells) and _BARE_INTEGERS.fullmatch(joined)
    return bool(is_bare) or all(map(INTEGER.fullmatch, cells))


def first_match(pattern: re.Pattern[str], cells: Sequence[str]) -> int | None:
    """The index of the first cell that starts with it."""
    return next(itertools.compress(itertools.count(), map(pattern.match, cells)), None)


def is_scalar(cell: str) -> bool:
    """Whether it looks like a number or a boolean."""
    return bool(NUMBERS["."].fullmatch(cell) or NUMBERS[","].fullmatch(cell)) or cell.strip().lower() in BOOLEANS


def _read_number(cell: str, kind: Type, mark: str) -> int | float:
    if grouped := GROUPED[mark].fullmatch(cell):
        cell = cell.replace(grouped[1], "")
    cell = cell.replace(mark, ".").replace("−", "-").strip()
    if not DIGITS.fullmatch(cell):
        raise ValueError(cell)
    if kind is Type.FLOAT:
        return float(cell)
    return int(cell) if cell.lstrip("+-").isdigit() else exact_integer(float(cell))


def exact_integer(number: float) -> int:
    if not number.is_integer() or abs(number) >= 2**53:
        raise ValueError(number)
    return int(number)


def _split(inner: str) -> list[str]:
    """The items between a list's brackets, which semicolons, commas or else spaces divide."""
    inner = inner.strip()
    bare = _STRING_OR_REST.sub("", inner)
    pattern = _ITEMS[";" if ";" in bare else "," if "," in bare else r"\s"]
    items, position = [], 0
    while position < len(inner):
        if not (match := pattern.match(inner, position)):
            raise ValueError(inner)
        items.append(match[1].rstrip())
        position = match.end()
    return items


def _item_mark(item: str) -> str:
    """An item can hold a comma only in a list that semicolons divide, and there it is a decimal comma."""
    return "," if "," in item else "."


def _evident_item(item: str) -> Value:
    if item[0] in "\"'":
        return _unquote(item)
    if item.lower() in BOOLEANS:
        return BOOLEANS[item.lower()]
    if item.lower() in ("nan", "inf", "-inf", "none"):  # so that the list is refused, and not taken for text
        return None if item.lower() == "none" else float(item)
    if not is_scalar(item):
        raise ValueError(item)
    return _read_number(item, Type.INT if INTEGER.fullmatch(item) else Type.FLOAT, _item_mark(item))


def _unquote(item: str) -> str:
    """A string as JSON, Clojure or Python prints it."""
    if "\\" not in item:
        return item[1:-1]
    try:
        return _JSON.decode(item)
    except ValueError:
        pass
    with warnings.catch_warnings(action="ignore"):  # an unknown escape keeps its backslash
        try:
            return ast.literal_eval(item)
        except SyntaxError:
            raise ValueError(item) from None
