"""Examples that are already Python objects: pairs, dicts, arrays and data frames."""

import itertools
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from evosynth.core.errors import InputError
from evosynth.core.types import Type, Value
from evosynth.problem.limits import MOST_EXAMPLES, limited
from evosynth.problem.table import Spelling, Table, keyed_table, shown

_SOURCE = "the examples"
_PLAIN = frozenset({int, float, bool, str})
_NAMES = {
    Type.INT: "n",
    Type.FLOAT: "x",
    Type.BOOL: "flag",
    Type.STR: "text",
    Type.INTS: "numbers",
    Type.FLOATS: "numbers",
    Type.BOOLS: "flags",
    Type.STRS: "words",
}


def python_table(examples: Any) -> tuple[Table, bool, int | None]:
    """The table, whether the user named its columns, and for pairs the number of inputs."""
    if is_frame(examples):
        return _table([str(name) for name in examples.columns], frame_columns(examples)), True, None
    if getattr(getattr(examples, "dtype", None), "names", None):
        return _table(examples.dtype.names, [examples[name].tolist() for name in examples.dtype.names]), True, None
    if getattr(examples, "ndim", None) == 2:
        limited(range(len(examples)), MOST_EXAMPLES, _SOURCE)
        return _table(_positions("column ", examples.shape[1]), examples.T.tolist()), False, None
    if isinstance(examples, str | bytes | os.PathLike | Mapping) or not isinstance(examples, Iterable):
        fix = "; for a dict from inputs to outputs, pass its .items()" if isinstance(examples, Mapping) else ""
        raise InputError(f"examples must be (inputs, outputs) pairs or a table, not {type(examples).__name__}{fix}")
    rows = limited(examples, MOST_EXAMPLES, _SOURCE)
    if rows and all(isinstance(row, Mapping) for row in rows):
        records = [[(str(name), _plain(value)) for name, value in row.items()] for row in rows]
        return keyed_table(_SOURCE, list(enumerate(records, 1)), Spelling.PYTHON, "example"), True, None
    return _paired(rows)


def is_frame(given: Any) -> bool:
    return hasattr(given, "shape") and hasattr(given, "columns")


def frame_columns(frame: Any) -> list[list[Any]]:
    """Of a pandas or Polars frame."""
    limited(range(frame.shape[0]), MOST_EXAMPLES, _SOURCE)
    series = frame.get_columns() if hasattr(frame, "get_columns") else [cells for _, cells in frame.items()]
    return [cells.to_list() for cells in series]


def _paired(rows: Sequence[Any]) -> tuple[Table, bool, int]:
    flat, shape = [], (0, 0)
    for number, row in enumerate(rows, 1):
        if not isinstance(row, tuple | list) or len(row) != 2:
            raise InputError(
                f"example {number}: {shown(row)} is not an (inputs, outputs) pair; "
                "put several inputs in a tuple, as in ((2, 3), 5)"
            )
        inputs, outputs = (side if isinstance(side, tuple) else (side,) for side in row)
        if number == 1:
            shape = (len(inputs), len(outputs))
        if (len(inputs), len(outputs)) != shape:
            raise InputError(
                f"example {number} has {len(inputs)} inputs and {len(outputs)} outputs, but example 1 has "
                f"{shape[0]} and {shape[1]}; a tuple means several values, so write a sequence as a list"
            )
        flat.append(inputs + outputs)
    names = _positions("input", shape[0]) + _positions("output", shape[1])
    return _table(names, list(zip(*flat, strict=True))), False, shape[0]


def _positions(stem: str, count: int) -> list[str]:
    return [stem.strip()] if count == 1 else [f"{stem}{number}" for number in range(1, count + 1)]


def _table(names: Sequence[str], columns: Sequence[Sequence[Any]]) -> Table:
    if not columns or not columns[0]:
        raise InputError("there are no examples; give some (inputs, outputs) pairs")
    plain = [cells if set(map(type, cells)) <= _PLAIN else list(map(_plain, cells)) for cells in columns]
    return Table(_SOURCE, names, plain, range(1, len(columns[0]) + 1), Spelling.PYTHON, "example")


def _plain(value: Any, is_item: bool = False) -> Value:
    """Built-in values in place of NumPy's and of subclasses, with lists copied."""
    if type(value) in _PLAIN:
        return value
    if getattr(getattr(value, "dtype", None), "kind", "") in ("m", "M"):  # tolist() can turn a time into an int
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    elif hasattr(value, "to_list"):
        value = value.to_list()
    if isinstance(value, list | tuple | range):
        return [] if is_item else [_plain(item, is_item=True) for item in value]  # nesting is refused later
    if isinstance(value, str):
        return str.__str__(value)
    return next((kind(value) for kind in (bool, int, float) if isinstance(value, kind)), value)


def renamed(table: Table, columns: Sequence[int], names: Sequence[str]) -> Table:
    if isinstance(names, str) or len(names) != len(columns):
        raise InputError(f"the examples have {len(columns)} inputs, so give a list of as many names, not {names!r}")
    new = dict(zip(columns, names, strict=True))
    return replace(table, names=[new.get(index, name) for index, name in enumerate(table.names)])


def default_names(kinds: Sequence[Type]) -> list[str]:
    """`a, b, c` for several numbers, and otherwise a word for the type, numbered where it is repeated."""
    numbers = sum(kind in (Type.INT, Type.FLOAT) for kind in kinds)
    letters = iter("abcdefgh") if 1 < numbers <= 8 else iter(())
    words = [next(letters, _NAMES[kind]) if kind in (Type.INT, Type.FLOAT) else _NAMES[kind] for kind in kinds]
    counts, counters = Counter(words), {word: itertools.count(1) for word in words}
    return [f"{word}{next(counters[word])}" if counts[word] > 1 else word for word in words]
