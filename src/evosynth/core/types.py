"""The types of values, and the signature of a function over them."""

import math
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, TypeAlias

Value: TypeAlias = Any
"""An int, float, bool or str, or a list of one of those. A character is a string of length one."""


class Type(IntEnum):
    """A string is the list of characters, so each of the first five types has a sequence type."""

    INT = 0
    FLOAT = 1
    BOOL = 2
    CHAR = 3
    STR = 4
    INTS = 5
    FLOATS = 6
    BOOLS = 7
    STRS = 8

    @property
    def element(self) -> "Type | None":
        return _ELEMENTS.get(self)

    @property
    def sequence(self) -> "Type | None":
        return _SEQUENCES.get(self)

    @property
    def hint(self) -> str:
        """The Python type hint."""
        if self > Type.STR:
            return f"list[{_ELEMENTS[self].hint}]"
        return "str" if self is Type.CHAR else self.name.lower()

    @property
    def zero(self) -> Value:
        """The value whose word is zero."""
        return [] if self > Type.STR else (0, 0.0, False, "\0", "")[self]


_SEQUENCES = {
    Type.INT: Type.INTS,
    Type.FLOAT: Type.FLOATS,
    Type.BOOL: Type.BOOLS,
    Type.CHAR: Type.STR,
    Type.STR: Type.STRS,
}
_ELEMENTS = {sequence: element for element, sequence in _SEQUENCES.items()}


def is_value(value: object, kind: Type) -> bool:
    """Whether a word can hold it as that type."""
    if isinstance(value, list):
        return kind > Type.STR and all(is_value(item, _ELEMENTS[kind]) for item in value)
    if isinstance(value, str):
        return kind is Type.STR or (kind is Type.CHAR and len(value) == 1)
    if isinstance(value, float):
        return kind is Type.FLOAT and math.isfinite(value)
    if isinstance(value, bool):
        return kind is Type.BOOL
    return isinstance(value, int) and kind is Type.INT and -(2**63) <= value < 2**63


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    type: Type


@dataclass(frozen=True, slots=True)
class Signature:
    inputs: tuple[Column, ...]
    outputs: tuple[Column, ...]

    def __str__(self) -> str:
        arguments = ", ".join(f"{column.name}: {column.type.hint}" for column in self.inputs)
        return f"({arguments}) -> {', '.join(column.type.hint for column in self.outputs)}"
