"""The table of slots: for each opcode, its machine code and the holes that copying it must fill."""

import functools

import numpy as np
from numpy.typing import NDArray

from evosynth.primitives.catalogue import addresses
from evosynth.register import x86_64
from evosynth.register.layout import MAX_OPCODES
from evosynth.register.steps import DESTINATION, JUMP, TARGET, A, B, C
from evosynth.register.variants import VARIANTS

HEADER, FOOTER, FAULT_EXIT, SYNCHRONISE = range(JUMP - 4, JUMP)
FAULT = DESTINATION + 1
MAX_SLOT_BYTES = 320

_SOURCES = {"a": A, "b": B, "c": C, "target": TARGET, "destination": DESTINATION, "fault": FAULT}
_MAX_HOLES = 15
_ROW = np.dtype(
    [
        ("size", np.int16),
        ("hole_count", np.int16),
        ("holes", np.int16, (_MAX_HOLES, 2)),  # the offset of each, and the column of the step that fills it
        ("code", np.uint8, MAX_SLOT_BYTES),
    ]
)


@functools.cache
def slot_table() -> NDArray[np.void]:
    fixed = {HEADER: x86_64.HEADER, FOOTER: x86_64.FOOTER, FAULT_EXIT: x86_64.FAULT_EXIT}
    fixed |= {SYNCHRONISE: x86_64.SYNCHRONISE, **x86_64.CONTROL}
    rows = bytearray(MAX_OPCODES * _ROW.itemsize)
    entries = addresses()
    for opcode, source in (*enumerate(map(x86_64.slot, VARIANTS)), *fixed.items()):
        row, immediates = _assemble(source)
        start = opcode * _ROW.itemsize
        rows[start : start + len(row)] = row
        for name, offset in immediates:
            variant = VARIANTS[opcode]
            value = (
                variant.item.to_bytes(4, "little")
                if name == "item"
                else entries[variant.operation].to_bytes(8, "little")
            )
            rows[start + offset : start + offset + len(value)] = value
    return np.frombuffer(rows, _ROW)


@functools.cache
def _assemble(source: str) -> tuple[bytes, list[tuple[str, int]]]:
    """A row of the table, and the places in it of a called operation's address and item type."""
    code = bytearray()
    labels, holes = {}, []
    for line in source.split(";"):
        encoded, name = _encode(line)
        code += encoded
        if name and not encoded:
            labels[name] = len(code)
        elif name:
            holes.append((name, len(code)))
            code += bytes(8 if name == "address" else 4)
    for name, offset in holes:
        if name in labels:
            code[offset : offset + 4] = (labels[name] - offset - 4).to_bytes(4, "little", signed=True)
    patches = [number for name, offset in holes if name in _SOURCES for number in (offset, _SOURCES[name])]
    assert len(code) <= MAX_SLOT_BYTES and len(patches) <= 2 * _MAX_HOLES
    head = np.array([len(code), len(patches) // 2, *patches], np.int16).tobytes().ljust(4 + 4 * _MAX_HOLES, b"\0")
    return head + code, [(name, len(head) + offset) for name, offset in holes if name in ("item", "address")]


@functools.cache
def _encode(line: str) -> tuple[bytes, str]:
    """The bytes of an instruction and the name of its hole; or no bytes and the name of a label."""
    line = line.strip()
    if not line or line.endswith(":"):
        return b"", line[:-1]
    name = line.partition("<")[2].partition(">")[0]
    return bytes.fromhex(x86_64.ENCODINGS[line.replace(f"<{name}>", "<>")]), name
