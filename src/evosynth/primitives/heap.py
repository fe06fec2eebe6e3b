"""The memory, fuel and faults of one execution."""

import math
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.core import types

from evosynth.core.intrinsics import Pointer, instruction, intrinsic, pointer_at
from evosynth.core.kernel import inlined
from evosynth.core.words import MAX_LENGTH

Heap: TypeAlias = Pointer
"""Points just past the three words below. Each word allocated costs one fuel, so fuel also bounds memory."""
TOP, FUEL, CHARACTERS = -1, -2, -3

RAISED = 1
"""The fault of a case on which Python raises."""
BEYOND = 2
"""The fault of a case beyond the machine's numbers, memory or fuel."""


def _fault_unless(fault: int) -> Any:
    def build(builder: Any, condition: Any) -> None:
        with builder.if_then(builder.not_(condition), likely=False):
            builder.ret(ir.IntType(32)(fault))  # Numba's callers pass any such status on, as for an exception

    return intrinsic(lambda _, condition: instruction(types.void(types.boolean), build))


require = _fault_unless(RAISED)
limit = _fault_unless(BEYOND)


@inlined
def spend(heap: Heap, fuel: int) -> None:
    heap[FUEL] -= fuel
    limit(heap[FUEL] >= 0)


@inlined
def allocate(heap: Heap, count: int) -> Pointer:
    limit(count <= MAX_LENGTH)
    spend(heap, count)
    heap[TOP] += 8 * count
    return pointer_at(heap[TOP] - 8 * count, np.int64)


@inlined
def finite(number: float) -> float:
    limit(math.isfinite(number))
    return number


@inlined
def fitted(result: tuple[int, bool]) -> int:
    """The result of an `..._with_overflow` intrinsic."""
    limit(not result[1])
    return result[0]
