"""Named columns of cells that have no types yet: what every source of examples is first turned into."""

import logging
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import Any, TypeAlias

from evosynth.core.errors import InputError

log = logging.getLogger("evosynth")

Record: TypeAlias = tuple[int, Sequence[Any]]
"""A row's number as its author sees it, and its cells."""


class Spelling(Enum):
    TEXT = auto()
    PSB = auto()
    JSON = auto()
    PYTHON = auto()

    @property
    def is_typed(self) -> bool:
        return self in (Spelling.JSON, Spelling.PYTHON)


class Quoted(str):
    """A cell that its author marked as text."""

    __slots__ = ()


class Unreadable(str):
    """The reason why a cell has no usable value. It is an error only if the cell's column is needed."""

    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Table:
    source: str
    names: Sequence[str]
    columns: Sequence[Sequence[Any]]
    numbers: Sequence[int]
    spelling: Spelling
    unit: str = "row"
    separator: str | None = None
    empty_rows: frozenset[int] = frozenset()
    """The indices of rows that may be either spacing or examples of empty strings."""
    doubtful_header: int | None = None
    """The number of the row that gave the names, if it may as well be an example."""

    def place(self, row: int) -> str:
        return f"{self.unit} {self.numbers[row]}"

    def locate(self, row: int, column: int) -> str:
        return f"{self.source}, {self.place(row)}, column {self.names[column]!r}"

    def option(self, column: int, hint: str) -> str:
        """How the user states a column's type."""
        name = self.names[column]
        if self.spelling is Spelling.PYTHON:
            return f"types={{{name!r}: {hint!r}}}"
        setting = f"{name}={hint}"
        return f"--type {setting if f'{name}{hint}'.isidentifier() else repr(setting)}"

    def without_empty_rows(self) -> "Table":
        if not self.empty_rows:
            return self
        kept = [row for row in range(len(self.numbers)) if row not in self.empty_rows]
        numbers, *columns = ([cells[row] for row in kept] for cells in (self.numbers, *self.columns))
        return replace(self, columns=columns, numbers=numbers, empty_rows=frozenset())


def shown(value: object) -> str:
    """Short enough for a message."""
    if isinstance(value, int) and value.bit_length() > 128:  # Python refuses to print the longest
        return "the integer"
    try:
        text = repr(value)
    except (ValueError, RecursionError):
        return "the value"
    return text if len(text) <= 50 else f"{text[:47]}..."


def numbered(names: Iterable[str]) -> list[tuple[str, int]]:
    """Each name with how often it has occurred, so that columns of one name are matched in order."""
    seen: Counter[str] = Counter()
    keys = []
    for name in names:
        seen[name] += 1
        keys.append((name, seen[name]))
    return keys


def keyed_table(
    source: str, records: Sequence[tuple[int, Sequence[tuple[str, Any]]]], spelling: Spelling, unit: str
) -> Table:
    """From rows of (name, value) pairs, in any order."""
    if not records:
        raise no_rows(source)
    columns: dict[tuple[str, int], list[Any]] = {}
    names: list[str] | None = None
    targets: list[list[Any]] = []
    absent = Unreadable("the value is missing; give every row the same keys")
    for row, (_, pairs) in enumerate(records):
        if names != (found := [name for name, _ in pairs]):
            names, targets = found, [columns.setdefault(key, []) for key in numbered(found)]
        for cells, (_, value) in zip(targets, pairs, strict=True):
            # A column ends at its first gap, where it is refused if it is needed.
            if len(cells) == row:
                cells.append(value)
    for cells in columns.values():
        if len(cells) < len(records):
            cells.append(absent)
    numbers = [number for number, _ in records]
    return Table(source, [name for name, _ in columns], list(columns.values()), numbers, spelling, unit)


def no_rows(source: str) -> InputError:
    return InputError(f"{source}: there are no examples; give one a row, below a row of column names")
