"""The machine's state: one array of words, `m`, that describes regions of raw memory.

Every value is one word. A float is its bits. A string or vector is an address above a 16-bit length, and is never
changed once written; a string's elements are bytes. An item of the exec stack is an address or operand above a 16-bit
opcode. A literal's opcode is its stack, and it points to its value. A block points to a header and its items, last
first.

Each region has `SLACK` words beyond its capacity. That covers what `SLICE` steps can add in small pieces, so only bulk
writes test for room, and the interpreter looks at every region between slices. A run that fills a region is given up,
to be repeated with more memory.
"""

import numpy as np

from evosynth.core.intrinsics import Pointer, address, advance, pointer_at, shift_down
from evosynth.core.kernel import inlined

STACKS = (
    *("integer", "float", "boolean", "char", "string"),
    *("vector_integer", "vector_float", "vector_boolean", "vector_string", "exec"),
)
"""The first nine are in the order of `core.types.Type`."""

INTEGER, FLOAT, BOOLEAN, CHAR, STRING, VECTOR_INTEGER, VECTOR_FLOAT, VECTOR_BOOLEAN, VECTOR_STRING, EXEC = range(10)
CODE, VECTORS, TEXT, TAGS, PRINTED = range(10, 15)
REGIONS = 15
BLOCK, EMPTY_VECTOR, FIRST_INSTRUCTION = EXEC, 10, 11

# Fields of `m`. `m[region]` is how much of a region is in use. A run begins with the first `CLEARED` at zero.
STEPS, FULL, READ_INPUT, FILE_OPENED, SLOTS = range(15, 20)
SLOT_COUNT = 4
CLEARED = 24
STOP, MAX_POINTS, INPUTS, INPUT_COUNT, UNREAD, NAMES, RESULT, OWN_STEPS = range(24, 32)
BASE, CAPACITY, FIELDS = 32, 48, 64

COUNT, POINTS, NESTING, HEADER = range(4)

LOW_BITS = 16
LOW = 2**LOW_BITS - 1
MAX_LENGTH = 5000
"""Of a string or vector that an instruction lengthens, and of all that is printed."""
SLICE = 4096
SLACK = 4 * 2**LOW_BITS

BYTE, WORD = np.uint8, np.int64
Width = type[np.integer]


@inlined
def low(word: int) -> int:
    """The length of a sequence, or the opcode of an item."""
    return word & LOW


@inlined
def operand_of(item: int) -> int:
    """It is stored plus one, so an instruction that has none gives -1."""
    return shift_down(item, LOW_BITS) - 1


@inlined
def cells(word: int, width: Width) -> Pointer:
    return pointer_at(shift_down(word, LOW_BITS), width)


@inlined
def pack(first: Pointer, low_bits: int) -> int:
    return (address(first) << LOW_BITS) | low_bits


@inlined
def floor(m: Pointer, region: int) -> Pointer:
    return pointer_at(m[BASE + region], WORD)


@inlined
def push(m: Pointer, stack: int, word: int) -> None:
    depth = m[stack]
    pointer_at(m[BASE + stack], WORD)[depth] = word
    m[stack] = depth + 1


@inlined
def has_room(m: Pointer, region: int, count: int) -> bool:
    """If not, the run is given up after this step."""
    if count <= m[CAPACITY + region] - m[region]:
        return True
    m[FULL] |= 1 << region
    m[STOP] = 0
    return False


@inlined
def is_text(width: Width) -> bool:
    return address(advance(pointer_at(0, width), 1)) == 1


@inlined
def frontier(m: Pointer, width: Width) -> Pointer:
    """Where the next string or vector will be."""
    region = TEXT if is_text(width) else VECTORS
    return advance(pointer_at(m[BASE + region], width), m[region])


@inlined
def claim(m: Pointer, count: int, width: Width) -> int:
    """The sequence whose elements have been written at the frontier. The slack holds any one of them."""
    sequence, region = pack(frontier(m, width), count), TEXT if is_text(width) else VECTORS
    has_room(m, region, count)
    m[region] += count
    return sequence
