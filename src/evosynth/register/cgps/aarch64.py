"""Slots for AArch64: words in the general registers, and anything in the NEON registers."""

from evosynth.register.cgps.assembler import SCRATCH, SPECIAL, TOTAL, Assembler, Base, Memory, Source
from evosynth.register.cgps.dialect import SHIFTS, Op

_BASES = {Base.LEVEL: 11, Base.CASES: 12, Base.END: 13, Base.OUT: 14, Base.CONSTANTS: 15}
_CALLEE, _LINK = 16, 30
_FIRST_VECTOR = 16
"""A callee need not preserve the vector registers from here on."""

_NOP, _PUSH, _POP = 0xD503201F, 0xF81F0FE0, 0xF84107E0
_LOAD = 1 << 22
_STORES = {4: 0xBD000000, 8: 0xFD000000, 16: 0x3D800000}
_STORE_WORD, _STORE_ADDRESS = 0xB9000000, 0xF9000000
_DOUBLE = 1 << 22

_FLOAT = {
    Op.ADD: 0x1E202800,
    Op.SUBTRACT: 0x1E203800,
    Op.MULTIPLY: 0x1E200800,
    Op.DIVIDE: 0x1E201800,
    Op.SQUARE_ROOT: 0x1E21C000,
}
_PACKED_FLOATS = {
    Op.ADD: 0x4E20D400,
    Op.SUBTRACT: 0x4EA0D400,
    Op.MULTIPLY: 0x6E20DC00,
    Op.DIVIDE: 0x6E20FC00,
    Op.SQUARE_ROOT: 0x6EA1F800,
}
_WORD = {
    Op.ADD: 0x0B000000,
    Op.SUBTRACT: 0x4B000000,
    Op.MULTIPLY: 0x1B007C00,
    Op.SHIFT_LEFT: 0x1AC02000,
    Op.SHIFT_RIGHT: 0x1AC02400,
    Op.XOR: 0x4A000000,
    Op.AND: 0x0A000000,
    Op.OR: 0x2A000000,
}
_PACKED_WORDS = {
    Op.ADD: 0x4EA08400,
    Op.SUBTRACT: 0x6EA08400,
    Op.MULTIPLY: 0x4EA09C00,
    Op.SHIFT_LEFT: 0x6EA04400,
    Op.SHIFT_RIGHT: 0x6EA04400,  # the same shift, by a negative count
    Op.XOR: 0x6E201C00,
    Op.AND: 0x4E201C00,
    Op.OR: 0x4EA01C00,
}


def _code(*words: int) -> bytes:
    return b"".join(word.to_bytes(4, "little") for word in words)


def _general(opcode: int, target: int, first: int, second: int = 0) -> bytes:
    return _code(opcode | second << 16 | first << 5 | target)


def _vector(opcode: int, *registers: int) -> bytes:
    return _general(opcode, *(_FIRST_VECTOR + register for register in registers))


def _access(opcode: int, register: int, place: Memory, size: int) -> bytes:
    return _general(opcode | place.offset // size << 10, register, _BASES[place.base])


class _AArch64(Assembler):
    RETURN = _code(0xD65F03C0)
    ALIGNMENT = 4

    def clear_total(self) -> bytes:
        return _vector(_PACKED_WORDS[Op.XOR], TOTAL, TOTAL, TOTAL)

    def store_total(self, place: Memory) -> bytes:
        return _access(_STORES[self.stride], _FIRST_VECTOR + TOTAL, place, self.stride)

    def load_total(self, place: Memory) -> bytes:
        return _access(_STORES[self.stride] | _LOAD, _FIRST_VECTOR + TOTAL, place, self.stride)

    def call_compiled(self, place: Memory, result: Memory, number: int) -> bytes:
        level = _BASES[Base.LEVEL]
        places = enumerate((result.offset, result.offset, 0))
        arguments = b"".join(_general(0x91000000 | offset << 10, register, level) for register, offset in places)
        before = _code(0xD2800003 | number << 5, _PUSH | level)
        return arguments + before + self.call(place) + _code(_POP | level)

    def point(self, base: Base, place: Memory) -> bytes:
        add_or_subtract = 0x91000000 if place.offset >= 0 else 0xD1000000
        return _general(add_or_subtract | abs(place.offset) << 10, _BASES[base], _BASES[place.base])

    def load_base(self, base: Base, place: Memory) -> bytes:
        return _access(_STORE_ADDRESS | _LOAD, _BASES[base], place, 8)

    def store_base(self, place: Memory, base: Base) -> bytes:
        return _access(_STORE_ADDRESS, _BASES[base], place, 8)

    def call(self, place: Memory) -> bytes:
        branch = 0xD63F0000 | _CALLEE << 5
        return _access(_STORE_ADDRESS | _LOAD, _CALLEE, place, 8) + _code(_PUSH | _LINK, branch, _POP | _LINK)

    def repeat(self, body: bytes) -> bytes:
        tested = body + _general(0xEB000000, 31, _BASES[Base.CASES], _BASES[Base.END])
        return tested + _code(0x54000001 | (-len(tested) // 4 & 0x7FFFF) << 5)

    def function(self, body: bytes) -> bytes:
        return _general(0xAA000000, _BASES[Base.LEVEL], 31, 0) + body + self.RETURN

    def padded(self, code: bytes, width: int) -> bytes:
        return code + _code(_NOP) * ((width - len(code)) // 4)

    def _loaded(self, source: Source) -> tuple[bytes, int]:
        return (b"", source) if isinstance(source, int) else (self.move(SCRATCH, source), SCRATCH)

    def _float(self, operation: Op, *registers: int) -> bytes:
        return _vector((_PACKED_FLOATS if self.lanes > 1 else _FLOAT)[operation] | self._precision, *registers)

    def _add_float_square(self, register: int) -> bytes:
        return self._float(Op.MULTIPLY, register, register, register) + self._float(Op.ADD, TOTAL, TOTAL, register)

    @property
    def _precision(self) -> int:
        return _DOUBLE if self.item == 8 else 0


class Vectors(_AArch64):
    """Vectors of words or floats, or single floats."""

    def operate(self, operation: Op, target: int, register: int, source: Source) -> bytes:
        code, second = self._loaded(source)
        if operation is Op.SQUARE_ROOT:
            return code + self._float(operation, target, second)
        if self.dialect.is_float:
            code += self._float(operation, target, register, second)
            if operation is Op.DIVIDE:  # target += target * 0
                opcode = 0x4E20CC00 if self.lanes > 1 else 0x1F000000 | (_FIRST_VECTOR + target) << 10
                code += _vector(opcode | self._precision, target, target, SPECIAL)
            return code
        if operation in SHIFTS and isinstance(source, int):
            code, second = self.operate(Op.AND, SCRATCH, source, SPECIAL), SCRATCH
        if operation is Op.SHIFT_RIGHT:
            code += _vector(0x6EA0B800, SCRATCH, SCRATCH)
        return code + _vector(_PACKED_WORDS[operation], target, register, second)

    def move(self, target: int, source: Source) -> bytes:
        if isinstance(source, int):
            return _vector(_PACKED_WORDS[Op.OR], target, source, source)
        return _access(_STORES[self.stride] | _LOAD, _FIRST_VECTOR + target, source, self.stride)

    def store(self, place: Memory, register: int) -> bytes:
        return _access(_STORES[self.stride], _FIRST_VECTOR + register, place, self.stride)

    def add_square(self, register: int) -> bytes:
        to_float = b"" if self.dialect.is_float else _vector(0x4E21D800, register, register)
        return to_float + self._add_float_square(register)


class Words(_AArch64):
    def operate(self, operation: Op, target: int, register: int, source: Source) -> bytes:
        code, second = self._loaded(source)
        return code + _general(_WORD[operation], target, register, second)

    def move(self, target: int, source: Source) -> bytes:
        if target == SPECIAL:  # these shifts mask their own counts
            return b""
        if isinstance(source, int):
            return _general(_WORD[Op.OR], target, 31, source)
        return _access(_STORE_WORD | _LOAD, target, source, 4)

    def store(self, place: Memory, register: int) -> bytes:
        return _access(_STORE_WORD, register, place, 4)

    def add_square(self, register: int) -> bytes:
        return _general(0x1E220000, _FIRST_VECTOR + SCRATCH, register) + self._add_float_square(SCRATCH)
