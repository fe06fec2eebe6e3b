"""Linked functions, called on words. A result is cut to 32 bits, and a call that fails gives 0."""

from collections.abc import Sequence

import numpy as np

from evosynth.core.errors import InputError
from evosynth.core.intrinsics import pointer_at
from evosynth.core.kernel import inlined, kernel
from evosynth.core.types import Type
from evosynth.primitives.catalogue import call
from evosynth.primitives.linked.external import External, PythonFunction
from evosynth.register.cgps.assembler import ARGUMENTS, LANES, LINKED_ADDRESSES, RECORD_HEAD
from evosynth.register.cgps.dialect import LINKED, Numbers

_FIRST_ARGUMENT = ARGUMENTS[0]


def check_linked(functions: Sequence[External], numbers: Numbers) -> None:
    if functions and numbers != "int32":
        raise InputError("the cgps engine calls linked functions only on int32; use the register engine for floats")
    if len(functions) > len(LINKED):
        raise InputError(f"the cgps engine calls at most {len(LINKED)} linked functions, not {len(functions)}")
    for function in functions:
        if isinstance(function.origin, PythonFunction) and function.origin.callback:
            raise InputError(f"the cgps engine cannot call {function.symbol}, which Numba cannot compile")
        if len(function.parameters) > 2 or {function.result, *function.operand_types(Type.INT)} != {Type.INT}:
            raise InputError(f"the cgps engine cannot call {function.declaration}: only one or two ints to an int")


@inlined
def call_linked(entry: int, a: int, b: int) -> int:
    value, fault = call(entry, pointer_at(0, np.int64), a, b, 0, 0)  # only sequences need a heap
    return 0 if fault else value


@kernel
def call_on_lanes(record: int, number: int) -> float:
    """What machine code calls, having saved its arguments in a record. The results replace the first of them."""
    words = pointer_at(record, np.int64)
    lanes = words[LANES]
    arguments = pointer_at(record + RECORD_HEAD + 4 * lanes * _FIRST_ARGUMENT, np.int32)
    for lane in range(lanes):
        arguments[lane] = call_linked(words[LINKED_ADDRESSES + number], arguments[lane], arguments[lanes + lane])
    return 0.0
