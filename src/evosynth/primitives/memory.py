"""Indexed memory: a row of integer cells, read and written at computed addresses that wrap around.

A memory is a value like any other list, so a write gives a new one and nothing has a side effect.
"""

from typing import Annotated, TypeAlias

from evosynth.core.intrinsics import add_with_overflow, move
from evosynth.core.kernel import inlined, inner
from evosynth.core.types import Type
from evosynth.core.words import handle, items, length
from evosynth.primitives.heap import Heap, allocate, fitted, require
from evosynth.primitives.operation import Int, Ints, Role, Small, operation

Cells: TypeAlias = Annotated[int, Type.INTS, Role.VALUE]
Address: TypeAlias = Annotated[int, Type.INT, Role.SUBJECT]


@inlined
def _place(cells: int, index: int) -> int:
    require(length(cells) > 0)
    return index % length(cells)


@inner
def _written(heap: Heap, cells: int, place: int, value: int) -> int:
    out = allocate(heap, length(cells))
    move(out, items(cells), length(cells))
    out[place] = value
    return handle(out, length(cells))


@operation("cells[index % len(cells)]", weight=6, raises=True)
def memory_read(cells: Ints, index: Int) -> Int:
    return items(cells)[_place(cells, index)]


@operation("[*cells[: index % len(cells)], value, *cells[index % len(cells) + 1 :]]", weight=12, raises=True)
def memory_write(heap: Heap, cells: Cells, index: Address, value: Int) -> Ints:
    return _written(heap, cells, _place(cells, index), value)


@operation(
    "[*cells[: index % len(cells)], cells[index % len(cells)] + value, *cells[index % len(cells) + 1 :]]",
    weight=12,
    raises=True,
)
def memory_add(heap: Heap, cells: Cells, index: Address, value: Small) -> Ints:
    place = _place(cells, index)
    return _written(heap, cells, place, fitted(add_with_overflow(items(cells)[place], value)))
