"""Rows of values as text that the readers take back unchanged."""

import decimal
import itertools
import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Literal

from evosynth.core.errors import InputError
from evosynth.core.files import write_atomically
from evosynth.core.types import Value
from evosynth.problem.guards import MARK, needs_guard
from evosynth.problem.table import log

# Quoted is whatever has a separator, a space at either end, or the look of something other than text.
_BARE = re.compile(r'(?!(?i:true|false|n/?a|null|none|nan|inf|infinity)\Z|sep=)[^\W\d][^,;|"\t\r\n]*(?<![\s:])')
_NOT_TEXT = {int, float, bool, list, type(None)}
_ORDINARY = 1e300
_as_json = json.JSONEncoder(ensure_ascii=False, default=str).encode


def check_format(path: Path, as_json: bool) -> None:
    suffixes = (".jsonl",) if as_json else (".csv", ".jsonl", ".xlsx")
    if path.suffix.lower() not in suffixes:
        raise InputError(f"cannot write {path}: its name must end in {' or '.join(suffixes)}")


def write_rows(names: Sequence[str], rows: Sequence[Sequence[Value]], path: Path | None, as_json: bool) -> None:
    """To the path, in the format of its suffix, or else to standard output."""
    suffix = path.suffix.lower() if path else ".jsonl" if as_json else ".csv"
    if path and suffix == ".xlsx":
        from evosynth.problem.workbook_writer import workbook_bytes

        write_atomically(path, workbook_bytes(names, rows))
        return
    # A file may be opened in a spreadsheet, while a pipe leads to a program that wants each value as it is.
    is_file = path is not None or (sys.stdout.seekable() and not sys.stdout.isatty())
    text = format_rows(names, rows, "jsonl" if suffix == ".jsonl" else "csv", guarded=is_file)
    if path:
        write_atomically(path, text.encode(errors="backslashreplace"))
    else:
        sys.stdout.write(text)


def format_rows(
    names: Sequence[str], rows: Iterable[Sequence[Value]], format: Literal["csv", "jsonl"], guarded: bool = False
) -> str:
    """None, for a row that has no result, is an empty cell or null."""
    columns: Sequence[Sequence[Value]] = list(zip(*rows, strict=True))
    if format == "jsonl":
        line = "{" + ", ".join(f"{encode(name).replace('%', '%%')}: %s" for name in names) + "}\n"
        lines = map(line.__mod__, zip(*(_spelt(column, encode) for column in columns), strict=True))
        # A lone surrogate has no UTF-8, and its backslash spelling is JSON's own.
        return "".join(lines).encode(errors="backslashreplace").decode()
    start = ""
    texts = zip(*(column for column in columns if not set(map(type, column)) <= _NOT_TEXT), strict=True)
    if formula := next(filter(_is_formula, itertools.chain(names, itertools.chain.from_iterable(texts))), None):
        if guarded:
            names, *columns = ([f"'{v}" if _is_formula(v) else v for v in values] for values in (names, *columns))
            start = MARK
            advice = "so such text has an apostrophe before it. Write .xlsx or .jsonl to keep it as it is"
        else:
            advice = "so import this CSV with its columns as text"
        log.warning("A spreadsheet would run %.40r as a formula, %s.", formula, advice)
    cells = zip(*(_spelt(column, _cell) for column in columns), strict=True)
    return start + "\n".join([",".join(map(_cell, names)), *map(",".join, cells), ""])


def _spelt(column: Sequence[Value], spell: Callable[[Value], str]) -> Iterable[str]:
    """Ordinary numbers are spelt alike in every format, and need no Python call each."""
    is_ordinary = set(map(type, column)) <= {int, float} and all(map(_ORDINARY.__gt__, map(abs, column)))
    return map(repr if is_ordinary else spell, column)


def _is_formula(value: Value) -> bool:
    return isinstance(value, str) and needs_guard(value)


def _cell(value: Value) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else encode(value)
    is_bare = _BARE.fullmatch(text) if isinstance(value, str) else not isinstance(value, list)
    return text if is_bare else '"{}"'.format(text.replace('"', '""'))


def encode(value: Value) -> str:
    """As JSON, which has no infinity or NaN. Python's own encoder also refuses the longest integers."""
    if isinstance(value, list):
        return f"[{', '.join(_spelt(value, encode))}]"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float) and not math.isfinite(value):
        return "null" if math.isnan(value) else "1e999" if value > 0 else "-1e999"
    return str(decimal.Decimal(value)) if type(value) is int else _as_json(value)
