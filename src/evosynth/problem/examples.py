"""Typed input/output examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evosynth.core.types import Signature, Value


class Example(NamedTuple):
    inputs: tuple[Value, ...]
    outputs: tuple[Value, ...]


@dataclass(frozen=True, slots=True)
class Examples:
    """Rows whose values are known to have the signature's types."""

    signature: Signature
    rows: Sequence[Example]
    places: Sequence[str] = ()
    """Where each row came from, such as "row 3", for messages."""

    def __len__(self) -> int:
        return len(self.rows)

    def place(self, index: int) -> str:
        return self.places[index] if self.places else f"example {index + 1}"
