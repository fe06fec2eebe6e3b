"""Opening a file of examples, and telling its format."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from evosynth.core.errors import InputError, unknown_name
from evosynth.problem.delimited import delimited_table
from evosynth.problem.guards import has_guards, unguarded
from evosynth.problem.limits import MOST_BYTES, limited, too_large
from evosynth.problem.table import Quoted, Spelling, Table, keyed_table
from evosynth.problem.workbook import workbook_table

_DIALECTS = ("psb", "no-header")
_FENCED = re.compile(r"\s*```\w*(\r?\n.*\n)```\s*", re.DOTALL)
_JSON_START = re.compile(r'\s*(?:\[\s*)?\{\s*"')
_NOT_SPACE = re.compile(r"\S")
# An object becomes a tuple of pairs, which keeps keys that are repeated.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple)


def read_table(path: Path, dialect: str | None, most: int, expected: Sequence[str] = ()) -> Table:
    if dialect is not None and dialect not in _DIALECTS:
        raise unknown_name("dialect", dialect, _DIALECTS)
    source = "standard input" if str(path) == "-" else str(path)
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    if suffix in (".xls", ".ods", ".numbers", ".parquet"):
        raise InputError(f"{source}: {suffix} files cannot be read; save it as xlsx or CSV")
    data, headerless = _read_bytes(path, source), dialect == "no-header"
    if data.startswith(b"PK\x03\x04") or suffix == ".xlsx":
        return workbook_table(source, data, most, expected, headerless)
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f'{source} is not UTF-8 text; save it as UTF-8 (in Excel, "CSV UTF-8")') from None
    if fenced := _FENCED.fullmatch(text):  # as it is copied from Markdown
        text = fenced[1]
    if suffix in (".json", ".jsonl", ".ndjson") or (suffix not in (".csv", ".tsv") and _JSON_START.match(text)):
        return _json_table(source, text, most)
    spelling = Spelling.PSB if dialect == "psb" else Spelling.TEXT
    table = delimited_table(source, text, spelling, most, expected, headerless)
    return _without_guards(table) if has_guards(data) else table


def _without_guards(table: Table) -> Table:
    columns = [[Quoted(unguarded(cell)) if type(cell) is Quoted else cell for cell in cells] for cells in table.columns]
    return replace(table, names=list(map(unguarded, table.names)), columns=columns)


def _read_bytes(path: Path, source: str) -> bytes:
    try:
        if str(path) == "-":
            data = sys.stdin.buffer.read(MOST_BYTES + 1)
        else:
            if path.stat().st_size > MOST_BYTES:
                raise too_large(source)
            with path.open("rb") as file:
                data = file.read(MOST_BYTES + 1)
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(MOST_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"cannot read {source}: {getattr(error, 'strerror', None) or error}") from None
    if len(data) > MOST_BYTES:
        raise too_large(source)
    return data


def _json_table(source: str, text: str, most: int) -> Table:
    records, unit = limited(_json_values(source, text), most, source), "line"
    if len(records) == 1 and (items := _listed_objects(records[0][1])) is not None:
        records, unit = limited(enumerate(items, 1), most, source), "item"
    for number, record in records:
        if not isinstance(record, tuple):
            raise InputError(
                f'{source}, {unit} {number}: an example must be an object, such as {{"x": 2, "output": 4}}'
            )
    return keyed_table(source, records, Spelling.JSON, unit)


def _listed_objects(document: Any) -> list[Any] | None:
    """The document if it is an array, or the one array of objects in it, as in {"examples": [...]}."""
    if not isinstance(document, tuple):
        return document if isinstance(document, list) else None
    arrays = [value for _, value in document if isinstance(value, list) and value and isinstance(value[0], tuple)]
    return arrays[0] if len(arrays) == 1 else None


def _json_values(source: str, text: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, and the line that it starts on."""
    line, start, end = 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            place = f"line {error.lineno}, character {error.colno}"
            raise InputError(f"{source}, {place}: not valid JSON ({error.msg.removesuffix(' at')})") from None
        except (ValueError, RecursionError):
            raise InputError(f"{source}, line {line}: a number is too long, or lists are nested too deeply") from None
        yield line, value
