"""Rows of values as text that the readers take back unchanged."""

import decimal
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Literal

from evosynth.core.types import Value
from evosynth.problem.table import log

# Quoted is whatever has a separator, a space at either end, or the look of something other than text.
_BARE = re.compile(r'(?!(?i:true|false|n/?a|null|none|nan|inf|infinity)\Z|sep=)[^\W\d][^,;|"\t\r\n]*(?<![\s:])')
_FORMULA = re.compile(r"\s*(?:[=@]|[-+].*[A-Za-z(])", re.DOTALL)
_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def format_rows(names: Sequence[str], rows: Iterable[Sequence[Value]], format: Literal["csv", "jsonl"]) -> str:
    """None, for a row that has no result, is an empty cell or null."""
    if format == "jsonl":
        keys = list(map(_encode, names))
        pairs = (", ".join(f"{key}: {_encode(value)}" for key, value in zip(keys, row, strict=True)) for row in rows)
        # A lone surrogate has no UTF-8, and its backslash spelling is JSON's own.
        return "".join(f"{{{line}}}\n" for line in pairs).encode(errors="backslashreplace").decode()
    table = [names, *rows]
    formulas = (value for row in table for value in row if isinstance(value, str) and _FORMULA.match(value))
    if formula := next(formulas, None):
        # The usual guard, a leading apostrophe, would change the value for every other reader.
        log.warning("A spreadsheet would run %.40r as a formula. Import this CSV with its columns as text.", formula)
    return "".join(",".join(map(_cell, row)) + "\n" for row in table)


def _cell(value: Value) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else _encode(value)
    is_bare = _BARE.fullmatch(text) if isinstance(value, str) else not isinstance(value, list)
    return text if is_bare else '"{}"'.format(text.replace('"', '""'))


def _encode(value: Value) -> str:
    """As JSON, which has no infinity or NaN. Python's own encoder also refuses the longest integers."""
    if isinstance(value, list):
        return f"[{', '.join(map(_encode, value))}]"
    if isinstance(value, float) and not math.isfinite(value):
        return "null" if math.isnan(value) else "1e999" if value > 0 else "-1e999"
    return str(decimal.Decimal(value)) if type(value) is int else _as_json(value)
