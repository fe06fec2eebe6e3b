"""Slots for x86-64: words in the general registers, and anything in the vector registers (AVX2 or AVX-512)."""

from evosynth.register.cgps.assembler import SCRATCH, SPECIAL, TOTAL, Assembler, Base, Memory, Source
from evosynth.register.cgps.dialect import CONSTANTS, SHIFTS, Op

_BASES = {Base.LEVEL: 10, Base.CASES: 6, Base.END: 11, Base.OUT: 12, Base.CONSTANTS: 15}
_GENERAL = (0, 1, 2, 3, 7, 5, 8, 9, 13, 14)
"""The first six need no prefix byte, which keeps slots short."""
_PRESERVED = (3, 5, 12, 13, 14, 15)
_FIRST_ARGUMENT = 7

_ZERO_UPPER = b"\xc5\xf8\x77"
_IGNORED_PREFIX, _MOST_PREFIXES = b"\x2e", 3
_NOPS = [
    bytes.fromhex(nop)
    for nop in ("", "90", "6690", "0f1f00", "0f1f4000", "0f1f440000", "660f1f440000", "0f1f8000000000")
]

# The implied prefix and the opcode map of a vector instruction.
_NONE, _66, _F3, _F2 = range(4)
_0F, _0F38 = 1, 2

_FLOAT = {Op.ADD: 0x58, Op.SUBTRACT: 0x5C, Op.MULTIPLY: 0x59, Op.DIVIDE: 0x5E, Op.SQUARE_ROOT: 0x51}
_PACKED_WORDS = {
    Op.ADD: (_0F, 0xFE),
    Op.SUBTRACT: (_0F, 0xFA),
    Op.MULTIPLY: (_0F38, 0x40),
    Op.SHIFT_LEFT: (_0F38, 0x47),
    Op.SHIFT_RIGHT: (_0F38, 0x45),
    Op.XOR: (_0F, 0xEF),
    Op.AND: (_0F, 0xDB),
    Op.OR: (_0F, 0xEB),
}
_EXTENSIONS = {Op.ADD: 0, Op.OR: 1, Op.AND: 4, Op.SUBTRACT: 5, Op.XOR: 6, Op.SHIFT_LEFT: 4, Op.SHIFT_RIGHT: 5}


def _operands(register: int, source: Source, scale: int = 1) -> tuple[int, bytes]:
    """The register that `source` names, and the ModRM byte with what follows it. A short offset counts in `scale`s."""
    field = (register & 7) << 3
    if isinstance(source, int):
        return source, bytes([0xC0 | field | source & 7])
    base, (short, rest) = _BASES[source.base], divmod(source.offset, scale)
    if source.offset == 0:
        mode, offset = 0, b""
    elif rest == 0 and -128 <= short < 128:
        mode, offset = 0x40, short.to_bytes(1, "little", signed=True)
    else:
        mode, offset = 0x80, source.offset.to_bytes(4, "little", signed=True)
    return base, bytes([mode | field | base & 7]) + b"\x24" * (base & 7 == 4) + offset


def _plain(opcode: bytes, register: int, source: Source, wide: bool = False) -> bytes:
    other, tail = _operands(register, source)
    prefix = wide << 3 | register >> 3 << 2 | other >> 3
    return (bytes([0x40 | prefix]) if prefix else b"") + opcode + tail


def _vex(
    prefix: int, table: int, opcode: int, target: int, first: int, source: Source, size: int = 16, wide: bool = False
) -> bytes:
    """A vector instruction on `size` bytes: VEX, or EVEX for 64."""
    other, tail = _operands(target, source, size if size == 64 else 1)
    high = (~target & 8) << 4 | 0x40 | (~other & 8) << 2 | table
    middle = wide << 7 | (~first & 15) << 3 | prefix
    if size == 64:
        return bytes([0x62, high | 0x10, middle | 4, 0x48, opcode]) + tail
    return bytes([0xC4, high, middle | (size == 32) << 2, opcode]) + tail


class _X86(Assembler):
    RETURN = b"\xc3"
    ALIGNMENT = 1
    CONSTANT_BIAS = CONSTANTS // 2

    def clear_total(self) -> bytes:
        return _vex(_66, _0F, 0xEF, TOTAL, TOTAL, TOTAL)

    def point(self, base: Base, place: Memory) -> bytes:
        return _plain(b"\x8d", _BASES[base], place, wide=True)

    def load_base(self, base: Base, place: Memory) -> bytes:
        return _plain(b"\x8b", _BASES[base], place, wide=True)

    def store_base(self, place: Memory, base: Base) -> bytes:
        return _plain(b"\x89", _BASES[base], place, wide=True)

    def call(self, place: Memory) -> bytes:
        return _plain(b"\xff", 2, place)

    def call_compiled(self, place: Memory, result: Memory, number: int) -> bytes:
        level, stack = _BASES[Base.LEVEL], 4
        arguments = (
            _plain(b"\x8d", 7, result, True) + _plain(b"\x8d", 6, result, True) + _plain(b"\x8b", 2, level, True)
        )
        arguments += b"\xb9" + number.to_bytes(4, "little")
        # The callee preserves rbx and rbp, which keep the record and the unaligned stack pointer meanwhile.
        before = _plain(b"\x8b", 3, level, True) + _plain(b"\x8b", 5, stack, True) + b"\x48\x83\xe4\xf0"
        after = _plain(b"\x8b", stack, 5, True) + _plain(b"\x8b", level, 3, True)
        return arguments + before + _ZERO_UPPER + self.call(place) + after

    def repeat(self, body: bytes) -> bytes:
        tested = body + _plain(b"\x3b", _BASES[Base.CASES], _BASES[Base.END], wide=True) + b"\x0f\x85"
        return tested + (-len(tested) - 4).to_bytes(4, "little", signed=True)

    def function(self, body: bytes) -> bytes:
        def each(opcode: int, registers: tuple[int, ...]) -> bytes:
            return b"".join(b"\x41" * (register > 7) + bytes([opcode | register & 7]) for register in registers)

        level = _plain(b"\x8b", _BASES[Base.LEVEL], _FIRST_ARGUMENT, wide=True)
        return each(0x50, _PRESERVED) + level + body + _ZERO_UPPER + each(0x58, _PRESERVED[::-1]) + self.RETURN

    def padded(self, code: bytes, width: int) -> bytes:
        """A few ignored prefixes cost nothing to run, unlike a no-op."""
        gap = width - len(code)
        if gap <= _MOST_PREFIXES:
            return _IGNORED_PREFIX * gap + code
        whole, rest = divmod(gap, len(_NOPS) - 1)
        return code + _NOPS[-1] * whole + _NOPS[rest]


class Vectors(_X86):
    """Vectors of words or floats, or single floats."""

    def operate(self, operation: Op, target: int, register: int, source: Source) -> bytes:
        if self.dialect.is_float:
            ignores_register = operation is Op.SQUARE_ROOT and self.lanes > 1
            code = self._float(_FLOAT[operation], target, 0 if ignores_register else register, source)
            if operation is Op.DIVIDE:  # target += target * 0
                opcode = 0xB8 if self.lanes > 1 else 0xB9
                code += _vex(_66, _0F38, opcode, target, target, SPECIAL, self.stride, self.item == 8)
            return code
        masking = b""
        if operation in SHIFTS and isinstance(source, int):
            masking, source = self.operate(Op.AND, SCRATCH, source, SPECIAL), SCRATCH
        return masking + _vex(_66, *_PACKED_WORDS[operation], target, register, source, self.stride)

    def move(self, target: int, source: Source) -> bytes:
        if isinstance(source, int):
            return _vex(_NONE, _0F, 0x28, target, 0, source, self.stride)
        return self._float(0x10, target, 0, source)

    def store(self, place: Memory, register: int) -> bytes:
        return self._float(0x11, register, 0, place)

    def add_square(self, register: int) -> bytes:
        to_float = b"" if self.dialect.is_float else _vex(_NONE, _0F, 0x5B, register, 0, register, self.stride)
        square = self._float(_FLOAT[Op.MULTIPLY], register, register, register)
        return to_float + square + self._float(_FLOAT[Op.ADD], TOTAL, TOTAL, register)

    def store_total(self, place: Memory) -> bytes:
        return self.store(place, TOTAL)

    def load_total(self, place: Memory) -> bytes:
        return self.move(TOTAL, place)

    def _float(self, opcode: int, target: int, register: int, source: Source) -> bytes:
        double = self.item == 8
        prefix = (_NONE if self.lanes > 1 else _F3) + double
        return _vex(prefix, _0F, opcode, target, register, source, self.stride, double and self.stride == 64)


class Words(_X86):
    """Single words, with constants held in the instruction."""

    def operate(self, operation: Op, target: int, register: int, source: Source) -> bytes:
        into, first = _GENERAL[target], _GENERAL[register]
        start = b"" if target == register else self.move(target, register)
        if isinstance(source, Memory) and source.base is Base.CONSTANTS:
            constant = (source.offset // self.stride).to_bytes(1, "little", signed=True)
            if operation is Op.MULTIPLY:
                return _plain(b"\x6b", into, first) + constant
            opcode = b"\xc1" if operation in SHIFTS else b"\x83"
            return start + _plain(opcode, _EXTENSIONS[operation], into) + constant
        second = _GENERAL[source] if isinstance(source, int) else source
        if operation in SHIFTS:
            assert isinstance(second, int)
            return _vex(_66 if operation is Op.SHIFT_LEFT else _F2, _0F38, 0xF7, into, second, first)
        if start and source == target:  # only a subtraction has this normal form: negate, then add
            return _plain(b"\xf7", 3, into) + _plain(b"\x03", into, first)
        opcode = b"\x0f\xaf" if operation is Op.MULTIPLY else bytes([_EXTENSIONS[operation] << 3 | 3])
        return start + _plain(opcode, into, second)

    def move(self, target: int, source: Source) -> bytes:
        if target == SPECIAL:  # these shifts mask their own counts
            return b""
        return _plain(b"\x8b", _GENERAL[target], _GENERAL[source] if isinstance(source, int) else source)

    def store(self, place: Memory, register: int) -> bytes:
        return _plain(b"\x89", _GENERAL[register], place)

    def add_square(self, register: int) -> bytes:
        to_float = _vex(_F3, _0F, 0x2A, SCRATCH, SPECIAL, _GENERAL[register])
        square = _vex(_F3, _0F, _FLOAT[Op.MULTIPLY], SCRATCH, SCRATCH, SCRATCH)
        return to_float + square + _vex(_F3, _0F, _FLOAT[Op.ADD], TOTAL, TOTAL, SCRATCH)

    def store_total(self, place: Memory) -> bytes:
        return _vex(_F3, _0F, 0x11, TOTAL, 0, place)

    def load_total(self, place: Memory) -> bytes:
        return _vex(_F3, _0F, 0x10, TOTAL, 0, place)
