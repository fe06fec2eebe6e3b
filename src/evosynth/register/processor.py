"""What a processor's module must define, and how its pieces of assembly make the slot of an instruction.

Instructions are separated by `;`. `<name>` is a hole, filled when the slot is copied, or a label within the slot.
"""

import functools
from collections.abc import Hashable
from typing import NamedTuple, Protocol

from evosynth.register.variants import Form, Variant


class Field(NamedTuple):
    """Where an instruction holds the value of a hole: `bits` bits of `(value + bias) >> dropped`, from bit `position`.

    The value is a slot's distance in bytes from the frame, a jump's from the field's 32-bit word, or a plain number.
    """

    bits: int
    position: int = 0
    dropped: int = 0
    bias: int = 0
    appended: bool = False
    """Whether it follows the instruction's bytes, rather than lying within them."""

    @property
    def mask(self) -> int:
        return ((1 << self.bits) - 1) << self.position

    def place(self, value: int) -> int:
        return ((value + self.bias) >> self.dropped << self.position) & self.mask


class Processor(Hashable, Protocol):
    TITLE: str
    CAPSTONE: tuple[str, str]
    """The names of its architecture and mode in Capstone."""

    HEADER: str
    FOOTER: str
    FAULT_EXIT: str
    SYNCHRONISE: str
    """A function of two addresses, after which the code newly written between them may run."""
    CONTROL: dict[int, str]
    """The steps that no instruction names."""

    ARGUMENTS: tuple[str, str, str]
    LOAD: str
    LOAD_ITEM: str
    """Replace the sequence in a register with its current item."""
    INLINE: dict[str, str]
    CALL: str
    """For each operation that is not in `INLINE`."""
    STORE: str
    BRANCH: str
    """Go to the destination if the result is false."""

    EACH: str
    """The loop over lifted operands. It does `shorten` once and `body` for each item; the output has `count` items."""
    SHORTEN: str
    PUT: str
    KEEP: str
    """Add the first argument to the output if the result is true."""
    INVERT: str
    LENGTH: str
    KEPT: str

    FIELDS: dict[str, Field]
    """For a hole that holds a "slot", "jump", "item" or "address"; or for one instruction, where that differs."""
    ENCODINGS: dict[str, str]
    """The bytes of each instruction that is used above."""


def slot(processor: Processor, variant: Variant) -> str:
    """The code of one instruction."""
    operation = processor.INLINE.get(variant.operation.name, processor.CALL)
    return _slot(processor, operation, len(variant.operands), variant.form, variant.lifted)


@functools.cache
def _slot(processor: Processor, operation: str, arity: int, form: Form, lifted: tuple[int, ...]) -> str:
    loads = (_load(processor, index, index, index in lifted) for index in range(arity))
    compute = ";".join((*loads, operation))
    if form in (Form.IF, Form.WHILE):
        return f"{compute}; {processor.BRANCH}"
    if not lifted:
        return f"{compute}; {processor.STORE}"
    store, count = processor.PUT, processor.LENGTH
    if form is not Form.LIFT:
        invert = processor.INVERT if form is Form.DROP else ""
        store, count = f"{invert}; {_load(processor, 0, lifted[0], True)}; {processor.KEEP}", processor.KEPT
    shorten = ";".join(processor.SHORTEN.format(operand="abc"[index]) for index in lifted)
    return f"{processor.EACH.format(shorten=shorten, body=f'{compute}; {store}', count=count)}; {processor.STORE}"


def _load(processor: Processor, argument: int, operand: int, lifted: bool) -> str:
    piece = f"{processor.LOAD}; {processor.LOAD_ITEM}" if lifted else processor.LOAD
    return piece.format(register=processor.ARGUMENTS[argument], operand="abc"[operand])
