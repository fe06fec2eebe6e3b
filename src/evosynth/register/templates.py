"""The table of slots: for each opcode, its machine code and the holes that copying it must fill."""

import functools
import platform
import struct
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evosynth.primitives.catalogue import addresses
from evosynth.primitives.operation import Operation
from evosynth.register import aarch64, x86_64
from evosynth.register.layout import MAX_OPCODES
from evosynth.register.processor import Field, Processor, slot
from evosynth.register.steps import DESTINATION, JUMP, TARGET, A, B, C
from evosynth.register.variants import VARIANTS, Variant, variants_with

PROCESSORS: dict[str, Processor] = {"x86_64": x86_64, "aarch64": aarch64}
HOST = PROCESSORS.get(platform.machine())

HEADER, FOOTER = range(JUMP - 2, JUMP)
FAULT = DESTINATION + 1
MAX_SLOT_BYTES = 320
JUMP_SHIFT = 2
"""A distance is shifted down by this much after it is shifted up, as a field may drop its lowest bits."""

SLOT_HOLES = {"a": A, "b": B, "c": C, "target": TARGET}
_SOURCES = {**SLOT_HOLES, "destination": DESTINATION, "fault": FAULT}
_IMMEDIATES = ("item", "address")
_MAX_HOLES = 15
_NARROW, _WIDE = struct.Struct("<I"), struct.Struct("<Q")
_HOLE = np.dtype(
    [
        ("offset", np.int16),
        ("source", np.int8),  # the column of the step that fills it
        ("shift", np.int8),
        ("mask", np.int32),
        ("word", np.int32),  # the 32 bits at its offset, when its value is zero
    ]
)
_ROW = np.dtype(
    [("size", np.int16), ("hole_count", np.int16), ("holes", _HOLE, _MAX_HOLES), ("code", np.uint8, MAX_SLOT_BYTES)]
)
_CODE_AT = _ROW.itemsize - MAX_SLOT_BYTES


class _Hole(NamedTuple):
    name: str
    offset: int
    field: Field

    def fill(self, code: bytearray, value: int, start: int = 0) -> None:
        word, place = _word(self.field), start + self.offset
        word.pack_into(code, place, word.unpack_from(code, place)[0] | self.field.place(value))


@functools.lru_cache(16)
def slot_table(added: tuple[tuple[Operation, int], ...] = ()) -> NDArray[np.void]:
    """For this processor; empty where there is no native code. `added` is as for the interpreter's table."""
    return (
        table_for(HOST, addresses() | dict(added), variants_with(tuple(dict(added))))
        if HOST
        else np.frombuffer(bytearray(), _ROW)
    )


def table_for(
    processor: Processor, entries: Mapping[Operation, int], variants: Sequence[Variant] = VARIANTS
) -> NDArray[np.void]:
    """`entries` holds the address at which each operation is called."""
    rows = bytearray(MAX_OPCODES * _ROW.itemsize)
    for opcode, source in sources(processor, variants).items():
        row, immediates = _row(processor, source)
        start = opcode * _ROW.itemsize
        rows[start : start + len(row)] = row
        for hole in immediates:
            operation, item = variants[opcode][:2]
            hole.fill(rows, operation.kind(item) if hole.name == "item" else entries[operation], start + _CODE_AT)
    return np.frombuffer(rows, _ROW)


def sources(processor: Processor, variants: Sequence[Variant] = VARIANTS) -> dict[int, str]:
    """The assembly of each opcode."""
    fixed = {HEADER: processor.HEADER, FOOTER: processor.FOOTER, **processor.CONTROL}
    return {opcode: slot(processor, variant) for opcode, variant in enumerate(variants)} | fixed


def assemble(processor: Processor, source: str, **values: int) -> bytes:
    """Code in which every hole is a label or has a value."""
    code, holes = _assemble(processor, source)
    for hole in holes:
        hole.fill(code, values[hole.name])
    return bytes(code)


def holes_of(processor: Processor, source: str) -> dict[int, str]:
    """The name of each hole, by the offset of its instruction."""
    holes, offset = {}, 0
    for line in source.split(";"):
        encoded, name, field = _encode(processor, line)
        if field:
            holes[offset] = name
        offset += len(encoded)
    return holes


@functools.cache
def _row(processor: Processor, source: str) -> tuple[bytes, list[_Hole]]:
    """A row of the table, and the holes for a called operation's address and item type."""
    code, holes = _assemble(processor, source)
    patches = [_patch(hole, code) for hole in holes if hole.name not in _IMMEDIATES]
    assert len(code) <= MAX_SLOT_BYTES and len(patches) <= _MAX_HOLES
    head = struct.pack("<hh", len(code), len(patches)) + b"".join(patches)
    return head.ljust(_CODE_AT, b"\0") + code, [hole for hole in holes if hole.name in _IMMEDIATES]


def _patch(hole: _Hole, code: bytearray) -> bytes:
    field = hole.field
    shift = field.position - field.dropped + (3 if hole.name in SLOT_HOLES else JUMP_SHIFT)
    word = _NARROW.unpack_from(code, hole.offset)[0] | field.place(0)
    return struct.pack("<hbbII", hole.offset, _SOURCES[hole.name], shift, field.mask, word)


def _assemble(processor: Processor, source: str) -> tuple[bytearray, list[_Hole]]:
    code = bytearray()
    labels, holes = {}, []
    for line in source.split(";"):
        encoded, name, field = _encode(processor, line)
        code += encoded
        if field:
            holes.append(_Hole(name, len(code) - _word(field).size, field))
        elif name:
            labels[name] = len(code)
    for hole in holes:
        if hole.name in labels:
            hole.fill(code, labels[hole.name] - hole.offset)
    return code, [hole for hole in holes if hole.name not in labels]


@functools.cache
def _encode(processor: Processor, line: str) -> tuple[bytes, str, Field | None]:
    """The bytes of an instruction with the name and field of its hole; or no bytes and the name of a label."""
    line = line.strip()
    if not line or line.endswith(":"):
        return b"", line[:-1], None
    name = line.partition("<")[2].partition(">")[0]
    line = line.replace(f"<{name}>", "<>")
    encoded = bytes.fromhex(processor.ENCODINGS[line])
    if not name:
        return encoded, "", None
    kind = "slot" if name in SLOT_HOLES else name if name in _IMMEDIATES else "jump"
    field = processor.FIELDS.get(line) or processor.FIELDS[kind]
    return encoded + bytes(_word(field).size * field.appended), name, field


def _word(field: Field) -> struct.Struct:
    return _WIDE if field.bits > 32 else _NARROW
