"""Executable memory, and the pass that copies a program's slots into it."""

import functools
import mmap
import os
import platform
import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numpy.typing import NDArray

from evosynth.core.intrinsics import WORD, Pointer, data, instruction, intrinsic, local, move, pointer_at
from evosynth.core.kernel import inlined, inner
from evosynth.register.layout import Record
from evosynth.register.steps import DESTINATION, MAX_STEPS, OPCODE
from evosynth.register.templates import FAULT_EXIT, FOOTER, HEADER, MAX_SLOT_BYTES, SYNCHRONISE

MAX_PROGRAM_BYTES = (MAX_STEPS + 2) * MAX_SLOT_BYTES
CODE_BYTES = 1 << 20
PRELUDE_BYTES = 128
"""Code memory starts with the exit that every fault takes, then the routine that `synchronise` calls."""

_SYNCHRONISE_AT = 64
_OFFSETS = MAX_STEPS + 1


class CodeMemory:
    """One memory mapped twice, so that no page is both writable and executable."""

    def __init__(self) -> None:
        descriptor = os.memfd_create("evosynth-code")
        try:
            os.ftruncate(descriptor, CODE_BYTES)
            self._views = [
                np.frombuffer(mmap.mmap(descriptor, CODE_BYTES, prot=mmap.PROT_READ | right), np.uint8)
                for right in (mmap.PROT_WRITE, mmap.PROT_EXEC)
            ]
        finally:
            os.close(descriptor)
        self.writable, self.executable = (view.ctypes.data for view in self._views)


@functools.cache
def why_unavailable() -> str | None:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return "native code needs Linux on x86-64"
    try:
        CodeMemory()
    except OSError as error:
        return f"this system refuses executable memory ({error})"
    return None


@intrinsic
def run(_: Any, entry: Any, frame: Any) -> Any:
    """Call the program at an address. It gives 0, or 1 after a fault."""
    function = ir.FunctionType(WORD, [WORD.as_pointer()]).as_pointer()
    return instruction(
        types.int64(types.int64, frame),
        lambda builder, entry, frame: builder.call(builder.inttoptr(entry, function), [frame]),
    )


@inlined
def _copy(template: Record, writable: int, offset: int) -> int:
    move(pointer_at(writable + offset, np.uint8), data(template.code), template.size)
    return offset + template.size


@inner
def write_prelude(slots: NDArray[np.void], writable: int) -> None:
    _copy(slots[FAULT_EXIT], writable, 0)
    _copy(slots[SYNCHRONISE], writable, _SYNCHRONISE_AT)


@inlined
def synchronise(executable: int, frame: Pointer) -> None:
    run(executable + _SYNCHRONISE_AT, frame)


@inner
def emit(linked: Record, slots: NDArray[np.void], writable: int, offset: int) -> int:
    """Write a program at an offset in code memory, and give the offset after it."""
    offsets = local(_OFFSETS, np.int64)
    offsets[0] = _copy(slots[HEADER], writable, offset)
    for index in range(linked.count):
        offsets[index + 1] = offsets[index] + slots[linked.steps[index, OPCODE]].size
    for index in range(linked.count):
        step = linked.steps[index]
        template = slots[step[OPCODE]]
        _copy(template, writable, offsets[index])
        for hole in range(template.hole_count):
            place, source = offsets[index] + template.holes[hole, 0], template.holes[hole, 1]
            if source < DESTINATION:
                value = 8 * step[source]
            else:
                value = (offsets[step[DESTINATION]] if source == DESTINATION else 0) - (place + 4)
            pointer_at(writable + place, np.int32)[0] = value
    return _copy(slots[FOOTER], writable, offsets[linked.count])
