"""The plain way to run steps. It calls each operation's one definition, and native code must agree with it."""

import functools

import numpy as np
from numpy.typing import NDArray

from evosynth.core.intrinsics import Pointer, pointer_at, trailing_zeros
from evosynth.core.kernel import inlined, inner
from evosynth.core.words import MAX_LENGTH, handle, items, length, view
from evosynth.primitives.catalogue import addresses, call
from evosynth.primitives.heap import BEYOND, FUEL, TOP
from evosynth.primitives.operation import Operation
from evosynth.register.layout import Record
from evosynth.register.steps import DESTINATION, JUMP, LOOP_FUEL, NEXT, OPCODE, REPEAT, TARGET, A, B, C
from evosynth.register.variants import Form, variants_with

DISPATCH_ROW = np.dtype([(name, np.int64) for name in ("address", "item", "form", "lifted")])


@functools.lru_cache(16)
def dispatch_table(added: tuple[tuple[Operation, int], ...] = ()) -> NDArray[np.void]:
    """`added` holds a language's own operations, each with its address."""
    entries = addresses() | dict(added)
    rows = [
        (entries[v.operation], v.operation.kind(v.item), v.form, sum(1 << i for i in v.lifted))
        for v in variants_with(tuple(dict(added)))
    ]
    return np.array(rows, DISPATCH_ROW)


@inner
def interpret(linked: Record, dispatch: NDArray[np.void], frame: Pointer) -> int:
    """Run to the end and give 0, or stop at a fault and give its kind."""
    place = 0
    while place < linked.count:
        step = linked.steps[place]
        place += 1
        if step[OPCODE] == JUMP or step[OPCODE] == REPEAT:
            place = step[DESTINATION]
            frame[FUEL] -= LOOP_FUEL * (step[OPCODE] == REPEAT)
            if frame[FUEL] < 0:
                return BEYOND
            continue
        a, b, c = frame[step[A]], frame[step[B]], frame[step[C]]
        if step[OPCODE] == NEXT:
            if length(a):
                frame[step[TARGET]], frame[step[A]] = items(a)[0], view(a, 1, length(a) - 1)
            else:
                place = step[DESTINATION]
            continue
        entry = dispatch[step[OPCODE]]
        value, fault = perform(entry, frame, a, b, c)
        if fault:
            return fault
        if entry.form != Form.IF and entry.form != Form.WHILE:
            frame[step[TARGET]] = value
        elif not value:
            place = step[DESTINATION]
    return 0


@inlined
def perform(entry: Record, frame: Pointer, a: int, b: int, c: int) -> tuple[int, int]:
    """The value and the fault of one row of the dispatch table."""
    return _each(entry, frame, a, b, c) if entry.lifted else call(entry.address, frame, a, b, c, entry.item)


@inlined
def _each(entry: Record, frame: Pointer, a: int, b: int, c: int) -> tuple[int, int]:
    lifted = entry.lifted
    count = min(
        length(a) if lifted & 1 else MAX_LENGTH,
        length(b) if lifted & 2 else MAX_LENGTH,
        length(c) if lifted & 4 else MAX_LENGTH,
    )
    frame[FUEL] -= count
    if frame[FUEL] < 0:
        return 0, BEYOND
    out, kept = pointer_at(frame[TOP], np.int64), 0
    frame[TOP] += 8 * count
    for index in range(count):
        x = items(a)[index] if lifted & 1 else a
        y = items(b)[index] if lifted & 2 else b
        z = items(c)[index] if lifted & 4 else c
        value, fault = call(entry.address, frame, x, y, z, entry.item)
        if fault:
            return 0, fault
        out[kept] = value if entry.form == Form.LIFT else (x, y, z)[trailing_zeros(lifted)]
        kept += 1 if entry.form == Form.LIFT else value ^ (entry.form == Form.DROP)
    return handle(out, kept), 0
