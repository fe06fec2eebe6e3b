"""Executable memory, and the pass that copies a program's slots into it."""

import functools
import mmap
import os
import sys
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import types
from numpy.typing import NDArray

from evosynth.core.intrinsics import WORD, data, instruction, intrinsic, local, move, pointer_at
from evosynth.core.kernel import inlined, inner
from evosynth.register import x86_64
from evosynth.register.layout import Record
from evosynth.register.processor import Processor
from evosynth.register.steps import DESTINATION, MAX_STEPS, OPCODE
from evosynth.register.templates import FOOTER, HEADER, HOST, JUMP_SHIFT, MAX_SLOT_BYTES, assemble

MAX_PROGRAM_BYTES = (MAX_STEPS + 2) * MAX_SLOT_BYTES
CODE_BYTES = 1 << 20
PRELUDE_BYTES = 192
"""Code memory starts with the exit that every fault takes, then the routine that `synchronise` calls."""

SYNCHRONISE_AT = 64
TESTED = HOST is x86_64
"""Whether the tests have run on a real processor of this kind. If not, native code is used only when asked for."""

_OFFSETS = MAX_STEPS + 1


def prelude(processor: Processor) -> bytes:
    leave, synchronise = assemble(processor, processor.FAULT_EXIT), assemble(processor, processor.SYNCHRONISE)
    assert len(leave) <= SYNCHRONISE_AT and len(synchronise) <= PRELUDE_BYTES - SYNCHRONISE_AT
    return leave.ljust(SYNCHRONISE_AT, b"\0") + synchronise


class CodeMemory:
    """One memory mapped twice, so that no page is both writable and executable."""

    def __init__(self, size: int = CODE_BYTES) -> None:
        assert HOST is not None
        descriptor = os.memfd_create("evosynth-code")
        try:
            os.ftruncate(descriptor, size)
            os.write(descriptor, prelude(HOST))  # before the mapping, so that the system synchronises this part
            self.buffer, self._code = (
                mmap.mmap(descriptor, size, prot=mmap.PROT_READ | right) for right in (mmap.PROT_WRITE, mmap.PROT_EXEC)
            )
        finally:
            os.close(descriptor)
        self.writable, self.executable = (np.frombuffer(m, np.uint8).ctypes.data for m in (self.buffer, self._code))
        self.process = os.getpid()

    def unmap_executable(self, start: int, stop: int) -> None:
        """Until they next run. A page that is resident in both mappings counts twice towards the process's size."""
        start -= start % mmap.PAGESIZE
        self._code.madvise(mmap.MADV_DONTNEED, start, stop - start)


@functools.cache
def why_unavailable() -> str | None:
    if sys.platform != "linux" or HOST is None:
        return "native code needs Linux on x86-64 or AArch64"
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


@intrinsic
def synchronise(_: Any, executable: Any, start: Any, stop: Any) -> Any:
    """Let this thread run the code that it has written between two offsets in code memory."""
    routine = ir.FunctionType(ir.VoidType(), [WORD, WORD]).as_pointer()

    def build(builder: Any, executable: Any, *offsets: Any) -> None:
        entry = builder.inttoptr(builder.add(executable, WORD(SYNCHRONISE_AT)), routine)
        builder.call(entry, [builder.add(executable, offset) for offset in offsets])

    return instruction(types.void(types.int64, types.int64, types.int64), build)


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
        for number in range(template.hole_count):
            hole = template.holes[number]
            place = offsets[index] + hole.offset
            if hole.source < DESTINATION:
                bits = step[hole.source] << hole.shift
            else:
                distance = (offsets[step[DESTINATION]] if hole.source == DESTINATION else 0) - place
                bits = (distance << hole.shift >> JUMP_SHIFT) & hole.mask
            pointer_at(writable + place, np.int32)[0] = hole.word + bits
    return _copy(slots[FOOTER], writable, offsets[linked.count])
