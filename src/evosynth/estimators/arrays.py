"""From scikit-learn's `X` and `y` to rows of values, and back."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evosynth.core.errors import InputError
from evosynth.core.types import Column, Type, Value
from evosynth.problem.objects import frame_columns, is_frame

_DTYPES = {Type.INT: np.int64, Type.FLOAT: np.float64, Type.BOOL: np.bool_}


@dataclass(frozen=True, slots=True)
class Side:
    """The inputs or the outputs."""

    rows: list[tuple[Value, ...]]
    names: Sequence[str]
    """Empty if the columns have none."""
    is_flat: bool
    """Whether it was one value a row, and not a table."""

    def ordered(self, names: Sequence[str]) -> list[tuple[Value, ...]]:
        """By name where both have names, and otherwise as they are."""
        if not (names and self.names) or list(names) == list(self.names):
            return self.rows
        if missing := [name for name in names if list(self.names).count(name) != 1 or list(names).count(name) > 1]:
            raise InputError(f"fit had the columns {list(names)}, but {list(self.names)} has no single {missing[0]!r}")
        places = list(map(self.names.index, names))
        return [tuple(row[place] for place in places) for row in self.rows]


def side_of(given: Any, what: str) -> Side:
    """In `X` a list is a row, as scikit-learn has it. In `y` it is one value, and a tuple is several."""
    if is_frame(given):
        names = list(given.columns) if all(isinstance(name, str) for name in given.columns) else []
        return Side(list(zip(*frame_columns(given), strict=True)), names, False)
    if hasattr(given, "toarray"):
        given = given.toarray()
    elif hasattr(given, "__array__") and not isinstance(given, Iterable):
        given = np.asarray(given)
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable) or getattr(given, "ndim", 1) == 0:
        raise InputError(f"{what} must be a table, or a sequence with an item for each row, not {type(given).__name__}")
    items = given.to_list() if hasattr(given, "to_list") else list(given)
    if hasattr(given, "to_list") or getattr(given, "ndim", None) == 1:
        is_flat = True
    else:
        several = (tuple, list, np.ndarray) if what == "X" or getattr(given, "ndim", 1) > 1 else tuple
        is_flat = not all(isinstance(item, several) for item in items)
    rows = [(item,) if is_flat else tuple(item) for item in items]
    if len(set(map(len, rows))) > 1:
        raise InputError(
            f"the rows of {what} differ in length; for a column of lists, use a frame, or rows like [[1, 2]]"
        )
    name = getattr(given, "name", None)
    return Side(rows, [name] if name and isinstance(name, str) else [], is_flat)


def as_array(rows: Sequence[tuple[Value, ...]], columns: Sequence[Column]) -> NDArray[Any]:
    """Of objects, unless the columns are all of one kind of number."""
    dtypes = {_DTYPES.get(column.type, np.object_) for column in columns}
    array: NDArray[Any] = np.empty((len(rows), len(columns)), dtypes.pop() if len(dtypes) == 1 else np.object_)
    for index, row in enumerate(rows):
        for place, value in enumerate(row):
            array[index, place] = value
    return array
