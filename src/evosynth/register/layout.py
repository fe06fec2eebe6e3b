"""The layout of an instruction word, and of the frame that its operands index.

A word holds an opcode, its form, a target register, three operands and the lengths of two blocks. The frame holds the
registers, then the inputs, then the constants; below it lie the heap's words and each `for` loop's remaining items.
"""

from typing import Any, NamedTuple, TypeAlias

from evosynth.core.kernel import inlined

Record: TypeAlias = Any
"""One element of a NumPy structured array. Kernels pass it by reference."""

MAX_OPCODES = 4096
CAPACITY = 63
"""The most instructions in a program, so that a set of them is one word."""

SEGMENT = CAPACITY + 1
"""Function `k` of a genome starts at gene `k * SEGMENT`. The gene before a subfunction is its length."""

REGISTERS = 64
FIRST_INPUT = REGISTERS
FIRST_CONSTANT = FIRST_INPUT + 64
SLOTS = 1024
ZERO = FIRST_CONSTANT
"""The slot that unused operands name. Its word is zero, which is a value of every type."""
CALLER = -4
"""Holds the address of the running function's call table, where a program has one."""
FIRST_LOOP = -5
BELOW_FRAME = CAPACITY - FIRST_LOOP + 1

_FORM, _TARGET, _OPERANDS, _BODY, _OTHERWISE = 12, 15, 21, 51, 57
_OPERAND_BITS = 10


@inlined
def packed(opcode: int, form: int, target: int, a: int, b: int, c: int) -> int:
    operands = a | b << _OPERAND_BITS | c << 2 * _OPERAND_BITS
    return opcode | form << _FORM | target << _TARGET | operands << _OPERANDS


class Fields(NamedTuple):
    """A word taken apart, for Python."""

    opcode: int
    target: int
    operands: tuple[int, ...]
    body: int
    otherwise: int

    @staticmethod
    def of(word: int) -> "Fields":
        operands = tuple(plain(operand)(word, index) for index in range(3))
        return Fields(plain(opcode)(word), plain(target)(word), operands, plain(body)(word), plain(otherwise)(word))

    def word(self, form: int) -> int:
        return plain(with_blocks)(
            plain(packed)(self.opcode, form, self.target, *self.operands), self.body, self.otherwise
        )


def with_jumps(words: Any, jumps: Any) -> Any:
    """For Python, on a word or an array of them."""
    return words & ~((REGISTERS - 1) << _TARGET) | jumps << _TARGET


def plain(compiled: Any) -> Any:
    return compiled.py_func


@inlined
def opcode(word: int) -> int:
    return word & (MAX_OPCODES - 1)


@inlined
def form(word: int) -> int:
    return (word >> _FORM) & 7


@inlined
def target(word: int) -> int:
    return (word >> _TARGET) & (REGISTERS - 1)


@inlined
def operand(word: int, index: int) -> int:
    return (word >> (_OPERANDS + _OPERAND_BITS * index)) & (SLOTS - 1)


@inlined
def body(word: int) -> int:
    """How many of the following instructions a block governs. It never reaches past the block around it."""
    return (word >> _BODY) & CAPACITY


@inlined
def otherwise(word: int) -> int:
    return (word >> _OTHERWISE) & CAPACITY


@inlined
def with_target(word: int, register: int) -> int:
    return word ^ ((target(word) ^ register) << _TARGET)


@inlined
def with_operand(word: int, index: int, slot: int) -> int:
    return word ^ ((operand(word, index) ^ slot) << (_OPERANDS + _OPERAND_BITS * index))


@inlined
def with_blocks(word: int, body_length: int, otherwise_length: int) -> int:
    return (
        (word & ((1 << _BODY) - 1))
        | min(body_length, CAPACITY) << _BODY
        | min(otherwise_length, CAPACITY) << _OTHERWISE
    )


@inlined
def register_set(slot: int) -> int:
    return 1 << slot if slot < REGISTERS else 0


@inlined
def reads(word: int) -> int:
    return register_set(operand(word, 0)) | register_set(operand(word, 1)) | register_set(operand(word, 2))
