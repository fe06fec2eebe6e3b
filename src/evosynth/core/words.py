"""Every value as one 64-bit word.

A float is its bits and a character its code point. A string or list is a handle: the address of a run of words, and
its length. Runs are never changed once written, so a slice is only another handle, and zero is every empty sequence.
"""

import ctypes
import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import Pointer, address, pointer_at, shift_down
from evosynth.core.kernel import inlined
from evosynth.core.types import Type, Value

LENGTH_BITS = 19
MAX_LENGTH = 2**LENGTH_BITS - 1


@inlined
def length(sequence: int) -> int:
    return sequence & MAX_LENGTH


@inlined
def items(sequence: int) -> Pointer:
    return pointer_at(shift_down(sequence, LENGTH_BITS) << 3, np.int64)


@inlined
def handle(first: Pointer, count: int) -> int:
    return (address(first) << (LENGTH_BITS - 3)) | count


@inlined
def view(sequence: int, start: int, count: int) -> int:
    return ((shift_down(sequence, LENGTH_BITS) + start) << LENGTH_BITS) | count


class Store:
    """Turns values into words, and owns the memory that their handles point to."""

    def __init__(self) -> None:
        self._runs: list[NDArray[np.int64]] = []

    def encode(self, values: Sequence[Value], kind: Type) -> NDArray[np.int64]:
        if kind is Type.FLOAT:
            return np.array(values, np.float64).view(np.int64)
        if kind is Type.CHAR:
            return np.frombuffer("".join(values).encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)
        if kind.element is None:
            return np.array(values, np.int64)
        run = self.encode(values if kind is Type.STR else list(itertools.chain.from_iterable(values)), kind.element)
        self._runs.append(run)
        lengths = np.fromiter(map(len, values), np.int64, len(values))
        return ((run.ctypes.data // 8 + lengths.cumsum() - lengths) << LENGTH_BITS) | lengths

    def table(self, rows: Sequence[Sequence[Value]], kinds: Sequence[Type]) -> NDArray[np.int64]:
        """A row of words for each row of values."""
        words = np.empty((len(rows), len(kinds)), np.int64)
        for index, kind in enumerate(kinds):
            words[:, index] = self.encode([row[index] for row in rows], kind)
        return words


def decode(word: int, kind: Type) -> Value:
    """The value of a word, whose memory must still be alive."""
    if kind is Type.FLOAT:
        return float(np.int64(word).view(np.float64))
    if kind is Type.CHAR:
        return chr(word)
    if kind.element is None:
        return bool(word) if kind is Type.BOOL else word
    run = (ctypes.c_int64 * (word & MAX_LENGTH)).from_address((word % 2**64 >> LENGTH_BITS) * 8)[:]
    if kind is Type.STR:
        return "".join(map(chr, run))
    return run if kind is Type.INTS else [decode(element, kind.element) for element in run]
